"""Installs the system programs that a backend needs."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from gui_gym.controllers.browser.process import DOWNLOADED_BROWSERS, find_browser
from gui_gym.controllers.desktop import PACKAGES as DESKTOP_PACKAGES
from gui_gym.errors import SetupError
from gui_gym.settings import load_settings

_FONTS = ("fonts-liberation", "fonts-dejavu-core", "fonts-noto-cjk", "fonts-noto-color-emoji")
_APPARMOR_RESTRICTION = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_APPARMOR_PROFILE = """\
abi <abi/4.0>,
profile gui-gym-browser "{folder}/*/*/*headless[-_]shell" flags=(unconfined) {{
  userns,
}}
"""


class UnsupportedSystemError(SetupError):
    """This system's programs have to be installed by hand."""


def install_web() -> None:
    """Install Chromium's headless shell, and fonts."""
    family = _linux_family()
    if "ubuntu" in family:
        apt_install(_FONTS)
        _download_browser()
    elif "debian" in family:
        apt_install(["chromium-headless-shell", "chromium-sandbox", *_FONTS])
    else:
        try:
            find_browser(load_settings())
        except SetupError:
            raise UnsupportedSystemError(
                "Install Chromium or Google Chrome. On Linux, chrome-headless-shell is faster. "
                "If it is not on the PATH, set GUI_GYM_BROWSER to its file"
            ) from None


def install_desktop() -> None:
    """Install LibreOffice, a text editor, an X server and a sandbox."""
    if not {"debian", "ubuntu"} & set(_linux_family()):
        raise UnsupportedSystemError(
            "The local desktop needs Linux, and its equivalents of these Debian packages: "
            + " ".join(DESKTOP_PACKAGES)
        )
    apt_install(DESKTOP_PACKAGES)


def install_android() -> None:
    """Install adb. Emulators come with Google's SDK, whose licence the user has to accept."""
    if shutil.which("adb"):
        return
    if not {"debian", "ubuntu"} & set(_linux_family()):
        raise UnsupportedSystemError("Install Android's platform tools, and put adb on the PATH")
    apt_install(["adb"])


INSTALLERS: dict[str, Callable[[], None]] = {
    "web": install_web,
    "desktop": install_desktop,
    "android": install_android,
}


def _linux_family() -> list[str]:
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        return []
    return [release["ID"], *release.get("ID_LIKE", "").split()]


def apt_install(packages: Sequence[str]) -> None:
    """Install those of these Debian packages that are missing."""
    query = ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", *packages]
    known = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    if missing := [package for package in packages if f"{package} installed" not in known]:
        _run_as_root("apt-get", "update", "--quiet")
        install = ("apt-get", "install", "--quiet", "--yes", "--no-install-recommends")
        _run_as_root("env", "DEBIAN_FRONTEND=noninteractive", *install, *missing)


def _download_browser() -> None:
    """Ubuntu packages Chromium only as a snap, so take the build that Playwright publishes."""
    if any(DOWNLOADED_BROWSERS.glob("*/INSTALLATION_COMPLETE")):
        return
    with tempfile.TemporaryDirectory() as tools:
        _run(sys.executable, "-m", "pip", "install", "--quiet", "--target", tools, "playwright")
        places = (f"PYTHONPATH={tools}", f"PLAYWRIGHT_BROWSERS_PATH={DOWNLOADED_BROWSERS}")
        playwright = ("env", *places, sys.executable, "-m", "playwright")
        _run(*playwright, "install-deps", "chromium-headless-shell")
        # Since 23.10, a program needs a profile to make the namespaces of Chromium's sandbox.
        if _APPARMOR_RESTRICTION.exists() and shutil.which("apparmor_parser") and os.geteuid():
            profile = Path(tools, "gui-gym-browser")
            profile.write_text(_APPARMOR_PROFILE.format(folder=DOWNLOADED_BROWSERS))
            _run_as_root("install", "--mode=644", str(profile), "/etc/apparmor.d/")
            _run_as_root("apparmor_parser", "--replace", f"/etc/apparmor.d/{profile.name}")
        _run(*playwright, "install", "chromium-headless-shell")


def _run_as_root(*command: str) -> None:
    if os.geteuid() == 0:
        _run(*command)
    elif shutil.which("sudo"):
        _run("sudo", *command)
    else:
        raise SetupError(f"sudo is missing. Ask an administrator to run: {shlex.join(command)}")


def _run(*command: str) -> None:
    if subprocess.run(command, check=False).returncode:
        raise SetupError(f"this command failed, for the reason above: {shlex.join(command)}")
