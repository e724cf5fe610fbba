"""The installer's commands, with a recorder in place of the system's package tools."""

import subprocess

import pytest

from gui_gym import SetupError
from gui_gym.runs import install


@pytest.fixture
def commands_on(monkeypatch, tmp_path):
    def commands_on(system, user=0, installed="", sudo=True):
        ran = []

        def run(command, **_):
            ran.append(" ".join(command))
            return subprocess.CompletedProcess(command, 0, installed)

        monkeypatch.setattr(install, "DOWNLOADED_BROWSERS", tmp_path)
        monkeypatch.setattr("platform.freedesktop_os_release", lambda: system)
        monkeypatch.setattr("os.geteuid", lambda: user)
        monkeypatch.setattr("shutil.which", lambda name: name if name == "sudo" and sudo else None)
        monkeypatch.setattr("subprocess.run", run)
        install.install_web()
        return [command for command in ran if not command.startswith("dpkg-query")]

    return commands_on


@pytest.mark.parametrize(("user", "start"), [(0, "env "), (1000, "sudo env ")])
def test_debian_installs_only_what_is_missing(commands_on, user, start):
    _, installing = commands_on({"ID": "debian"}, user, installed="fonts-liberation installed\n")
    assert installing.startswith(start)
    assert "chromium-headless-shell" in installing
    assert "fonts-liberation" not in installing


def test_ubuntu_and_its_kin_get_no_snap(commands_on):
    commands = commands_on({"ID": "linuxmint", "ID_LIKE": "ubuntu debian"})
    assert not any("apt-get" in command and "chromium" in command for command in commands)
    assert commands[-1].endswith("playwright install chromium-headless-shell")


def test_elsewhere_or_without_sudo_it_says_what_to_do(commands_on):
    with pytest.raises(SetupError, match="Install Chromium or Google Chrome"):
        commands_on({"ID": "fedora"})
    with pytest.raises(SetupError, match="Ask an administrator to run: apt-get"):
        commands_on({"ID": "debian"}, user=1000, sudo=False)
