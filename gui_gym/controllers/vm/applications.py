"""The applications that tasks need: how to find each in a VM, and how to install it."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from gui_gym.controllers.vm.remote import RemoteGuest
from gui_gym.errors import SetupError

_POLL_SECONDS = 0.5
_STORE = "%LOCALAPPDATA%/Packages"
_PROGRAMS = "%SystemDrive%/Program Files*"


class Package(NamedTuple):
    """An application on one platform."""

    signs: Sequence[str]
    """Programs on the search path, or patterns of paths. One is enough."""

    name: str | None = None
    """What winget or apt calls it, if it has it."""


APPLICATIONS: dict[str, dict[str, Package]] = {
    "7zip": {
        "windows": Package([f"{_PROGRAMS}/7-Zip/7z.exe"], "7zip.7zip"),
        "linux": Package(["7z"], "p7zip-full"),
    },
    "calculator": {
        "windows": Package([f"{_STORE}/Microsoft.WindowsCalculator_*"], "9WZDNCRFHVN5"),
        "linux": Package(["gnome-calculator"], "gnome-calculator"),
    },
    "chrome": {
        "windows": Package(
            ["chrome", f"{_PROGRAMS}/Google/Chrome/Application/chrome.exe"], "Google.Chrome"
        ),
        "linux": Package(["google-chrome", "chromium"]),
    },
    "clock": {"windows": Package([f"{_STORE}/Microsoft.WindowsAlarms_*"], "9WZDNCRFJ3PR")},
    "gimp": {
        "windows": Package([f"{_PROGRAMS}/GIMP*/bin/gimp-*.exe"], "GIMP.GIMP"),
        "linux": Package(["gimp"], "gimp"),
    },
    "libreoffice": {
        "windows": Package(
            [f"{_PROGRAMS}/LibreOffice/program/soffice.exe"], "TheDocumentFoundation.LibreOffice"
        ),
        "linux": Package(["soffice", "libreoffice"], "libreoffice"),
    },
    "msedge": {
        "windows": Package([f"{_PROGRAMS}/Microsoft/Edge/Application/msedge.exe"], "Microsoft.Edge")
    },
    "notepad": {
        "windows": Package(["notepad"], "9MSMLRH6LZF3"),
        "linux": Package(["mousepad"], "mousepad"),
    },
    "paint": {"windows": Package(["mspaint", f"{_STORE}/Microsoft.Paint_*"], "9PCFS5B6T72H")},
    "thunderbird": {
        "windows": Package(
            [f"{_PROGRAMS}/Mozilla Thunderbird/thunderbird.exe"], "Mozilla.Thunderbird"
        ),
        "linux": Package(["thunderbird"], "thunderbird"),
    },
    "vlc": {
        "windows": Package([f"{_PROGRAMS}/VideoLAN/VLC/vlc.exe"], "VideoLAN.VLC"),
        "linux": Package(["vlc"], "vlc"),
    },
    "vscode": {
        "windows": Package(
            ["code", "%LOCALAPPDATA%/Programs/Microsoft VS Code/Code.exe"],
            "Microsoft.VisualStudioCode",
        ),
        "linux": Package(["code"]),
    },
}


def missing_applications(guest: RemoteGuest, names: Sequence[str]) -> list[str]:
    """Return those of the applications that the guest lacks."""
    none = Package(())
    signs = {name: APPLICATIONS[name].get(guest.platform, none).signs for name in names}
    return list(guest.on_system("missing", signs)) if signs else []


def install(guest: RemoteGuest, name: str, seconds: float, password: str | None = None) -> None:
    """Install an application. On Linux, `password` is the guest user's, for sudo."""
    package = APPLICATIONS[name].get(guest.platform, Package(())).name
    if package is None:
        raise SetupError(
            f"{name} has no package for {guest.platform}. Install it in the VM by hand"
        )
    if guest.platform == "windows":
        agree = ("--accept-package-agreements", "--accept-source-agreements")
        command = ["winget", "install", "--exact", "--id", package, "--silent", *agree]
    else:
        apt = 'apt-get update; DEBIAN_FRONTEND=noninteractive apt-get install -y "$0"'
        command = ["sudo", "--stdin" if password else "--non-interactive", "sh", "-c", apt, package]
    # The server ends any command after two minutes, so this one is left to run by itself.
    log, done = (f"{guest.own_folder}/install.{kind}" for kind in ("log", "done"))
    guest.on_chores("run_detached", command, password or "", log, done)
    deadline = time.monotonic() + seconds
    while guest.read_file(done) is None and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    if guest.read_file(done) is None or missing_applications(guest, [name]):
        said = (guest.read_file(log) or b"").decode(errors="replace").strip()[-300:]
        raise SetupError(f"{name} was not installed. {command[0]} said: {said!r}")
