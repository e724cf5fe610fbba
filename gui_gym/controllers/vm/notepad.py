"""The local desktop's Notepad start, on a VM: real Notepad on Windows, mousepad on Linux."""

from collections.abc import Callable
from functools import partial
from importlib import resources
from typing import Any

from gui_gym.controllers.desktop import Application
from gui_gym.controllers.vm.guest import Guest, Platform
from gui_gym.controllers.vm.remote import RemoteGuest
from gui_gym.controllers.vm.start import VmStart
from gui_gym.controllers.vm.tree import parse_tree, text_area_of
from gui_gym.errors import ApplicationLostError, ConfigError

_WINDOW_CLASSES: dict[Platform, str] = {"windows": "Notepad", "linux": "mousepad.Mousepad"}
_REOPENED_TABS = "AppData/Local/Packages/Microsoft.WindowsNotepad_8wekyb3d8bbwe/LocalState/TabState"
_MOUSEPAD_SETTINGS = ("glib-2.0/settings/keyfile", "gtk-3.0/settings.ini")


def on_vm(application: Application) -> VmStart:
    """Return a start with the same files and `state.app`, which cleans up after itself."""
    if application.name != "notepad":
        raise ConfigError(f"only Notepad tasks can be moved to a VM, not {application.name} tasks")
    return VmStart(
        "notepad",
        partial(_open, application),
        ("notepad",),
        clean_up=_clean_up,
        probe=_read,
        window_classes=_WINDOW_CLASSES,
    )


def _open(application: Application, guest: Guest) -> None:
    assert isinstance(guest, RemoteGuest)
    # Another process may have died before it could do this.
    _clean_up(guest)
    guest.on_chores("take_stock", guest.own_folder, list(application.files))
    is_windows = guest.platform == "windows"
    for path, content in application.files.items():
        guest.write_file(f"{guest.home}/{path}", content)
    files = [f"{guest.home}/{application.opens}"] if application.opens else []
    if is_windows:
        command, variables = ["notepad", *(each.replace("/", "\\") for each in files)], {}
    else:
        command, variables = ["mousepad", "--disable-server", *files], _mousepad_profile(guest)
    kind = _WINDOW_CLASSES[guest.platform]
    guest.on_screen("open_program", command, variables, kind, guest.patience)


def _mousepad_profile(guest: RemoteGuest) -> dict[str, str]:
    profile = resources.files("gui_gym.controllers.desktop") / "profile" / "config"
    folder = f"{guest.own_folder}/mousepad"
    files = {f"{folder}/{name}": (profile / name).read_text() for name in _MOUSEPAD_SETTINGS}
    guest.on_chores("write_anew", folder, files)
    return {"XDG_CONFIG_HOME": folder, "XDG_DATA_HOME": folder, "GSETTINGS_BACKEND": "keyfile"}


def _clean_up(guest: Guest) -> None:
    assert isinstance(guest, RemoteGuest)
    guest.on_screen("kill_class", _WINDOW_CLASSES[guest.platform], guest.patience)
    guest.on_chores("sweep", guest.own_folder, [_REOPENED_TABS])


def _read(guest: Guest, xml: Callable[[], str]) -> dict[str, str]:
    assert isinstance(guest, RemoteGuest)
    kind = _WINDOW_CLASSES[guest.platform]
    state: Any = guest.on_screen("edited", kind) if guest.platform == "windows" else _in_tree(xml())
    if state is None and not guest.on_screen("has_class", kind):
        raise ApplicationLostError("the editor was closed")
    if state is None:
        raise guest.server.failure("shows the editor, but its tree does not")
    # Windows 11's Notepad ends its lines with CR alone.
    return {**state, "text": state["text"].replace("\r\n", "\n").replace("\r", "\n")}


def _in_tree(xml: str) -> dict[str, str] | None:
    for window in parse_tree(xml).iterfind("application[@name='mousepad']/frame"):
        if (area := text_area_of(window)) is not None:
            return {"title": window.get("name", ""), "text": area.text or ""}
    return None
