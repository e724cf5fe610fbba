import os
import tempfile
from types import SimpleNamespace

import pytest

from gui_gym import SetupError, disk
from gui_gym.controllers.browser.process import Browser
from gui_gym.disk import Scratch
from gui_gym.errors import ApplicationLostError, ServiceError
from gui_gym.runs.rollout import Job, play
from gui_gym.settings import load_settings
from tests.switchboard import Switchboard, switch_env


@pytest.fixture(autouse=True)
def _as_a_new_process(monkeypatch, tmp_path):
    monkeypatch.setattr(disk, "_places", set())
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def test_only_our_own_abandoned_folders_are_cleared(tmp_path, tmp_path_factory, monkeypatch):
    live, abandoned = Scratch(), Scratch()
    abandoned.disown()
    with monkeypatch.context() as patch:
        patch.setattr(os, "geteuid", lambda: os.getuid() + 1)
        (another_users := Scratch()).disown()
    (elsewhere := Scratch(str(tmp_path_factory.mktemp("elsewhere")))).disown()
    (link := tmp_path / "gui-gym-link").symlink_to(elsewhere.path)
    (namesake := tmp_path / "gui-gym-notes").mkdir()
    disk._places.clear()
    with Scratch() as new:
        assert set(tmp_path.iterdir()) == {live.path, another_users.path, link, namesake, new}
    assert (new.exists(), any(elsewhere.path.iterdir())) == (False, True)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_folder_that_an_interruption_dropped_is_removed(tmp_path):
    Scratch()
    assert not any(tmp_path.iterdir())


def test_on_a_full_disk_nothing_starts_and_not_even_a_lost_application_is_scored(monkeypatch):
    def crash(*_):
        monkeypatch.setattr(disk, "LEAST_FREE_BYTES", 2**70)
        raise ApplicationLostError("the application was closed")

    monkeypatch.setattr(Switchboard, "perform", crash)
    with Scratch():
        [episode] = play([switch_env()], SimpleNamespace(reply=lambda _: "wait()"), [Job(0)])
        assert "is full" in episode.unscored
        with pytest.raises(ServiceError):
            disk.require_room()
    with pytest.raises(SetupError, match=r"the disk of .* is full"):
        Scratch()


def test_an_owner_that_dies_while_it_closes_its_browser_leaves_no_folder(tmp_path):
    program = tmp_path / "browser"
    program.write_text("#!/bin/sh\ncat <&3\n")
    program.chmod(0o755)
    browser = Browser(load_settings(browser=str(program)), 1)
    browser._kill()
    assert list(tmp_path.iterdir()) == [program]
    browser._close_pipes()
