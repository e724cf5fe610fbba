"""Getters of commands, the registry, windows and the server's own routes."""

from collections.abc import Callable
from datetime import time
from typing import Any

from gui_gym.errors import BackendError
from gui_gym.rewards.getters.look import CANNOT_START, Look, json_of

WINDOWS = r"HKCU\Software\Microsoft\Windows\CurrentVersion"
_STORAGE_SENSE = rf"{WINDOWS}\StorageSense\Parameters\StoragePolicy"
_NIGHT_LIGHT = (
    rf"{WINDOWS}\CloudStore\Store\DefaultAccount\Current"
    r"\default$windows.data.bluelightreduction.settings"
    r"\windows.data.bluelightreduction.settings\Data"
)
_SUNSET_TO_SUNRISE = 202


def printed(stream: str) -> Callable[..., str]:
    """What a command prints, whatever its exit code."""

    def read(look: Look, *, command: str | list[str], shell: bool = False) -> str:
        completed = look.run(command, shell)
        # A shell's 127 may be the agent's doing, such as a program that it did not install.
        if completed.returncode == CANNOT_START and not shell:
            raise BackendError(f"the check's command cannot be run: {completed.stderr:.200}")
        return str(getattr(completed, stream))

    return read


def powershell(line: str, convert: Callable[[str], object] = str) -> Callable[[Look], object]:
    """What a line of PowerShell prints. It must succeed."""

    def read(look: Look) -> object:
        completed = look.run(["powershell", "-NoProfile", "-Command", line])
        if completed.returncode:
            raise BackendError(f"{line} failed: {completed.stderr:.200}")
        return convert(completed.stdout.strip())

    return read


def registry(look: Look, path: str) -> Any:
    """Return a value of the registry, or `None` if it is not set."""
    return look.inside("windows", "registry", path)


def registry_is(path: str, wanted: object) -> Callable[[Look], str]:
    """Whether a value of the registry is `wanted`, as "True" or "False"."""

    def read(look: Look) -> str:
        value = registry(look, path)
        return str(value == wanted or (look.is_upstream and value is None and wanted == ""))

    return read


def storage_sense_days(look: Look) -> str | None:
    """How often Storage Sense runs, if it is on."""
    is_on = registry(look, rf"{_STORAGE_SENSE}\01") == 1
    return str(registry(look, rf"{_STORAGE_SENSE}\2048")) if is_on else None


def night_light(look: Look) -> list[object] | bool:
    """False, or [True] and the hours that are set, if any."""
    data: list[int] = registry(look, _NIGHT_LIGHT) or []

    def moment(place: int) -> time:
        return time(data[place], data[place + 2] if data[place + 1] else 0)

    try:
        if data[24] != 1:
            return False
        if data[28] == _SUNSET_TO_SUNRISE:
            return [True]
        start = moment(28)
        return [True, f"{start:%I:%M %p}", f"{moment(35 if start.minute else 33):%I:%M %p}"]
    except IndexError, ValueError:
        return False


def active_title(look: Look) -> str:
    """The title of the window in front. Only some builds of Explorer add their name to it."""
    title = [*look.once(look.guest.window_titles), ""][0].strip()
    return title if look.is_upstream else title.removesuffix(" - File Explorer")


def _says_yes(look: Look, route: str, **fields: object) -> bool:
    reply = look.route(route, **fields)
    if reply.status == 200:
        return True
    # A "no" and a request that was not understood are both 400.
    if reply.status != 400 or "error" in json_of(reply, route):
        raise BackendError(f"{route} answered {reply.status} {reply.content!r:.80}")
    return False


def _says_yes_of(look: Look, folder: str, route: str, **fields: object) -> bool:
    """A folder that the agent removed is a "no", though it might make the server fail."""
    return look.names(folder) is not None and _says_yes(look, route, **fields)


def in_details_view(look: Look, *, folder_path: str) -> bool:
    """Whether Explorer shows a folder's details."""
    return _says_yes_of(look, folder_path, "/is_details_view", path=folder_path)


def sorted_by_date(look: Look, *, directory: str) -> bool:
    """Whether Explorer sorts a folder by date."""
    return _says_yes_of(look, directory, "/are_files_sorted_by_modified_time", directory=directory)


def read_only_for(look: Look, *, directory: str, user: str) -> bool:
    """Whether a user may read a folder and no more."""
    route = "/is_directory_read_only_for_user"
    return _says_yes_of(look, directory, route, directory=directory, user=user)


def images_tagged(look: Look, *, directory: str, tag: str) -> bool:
    """Whether a folder has photos, and each has a tag."""
    photos = (".jpg", ".jpeg", ".tiff")
    has_photos = any(name.lower().endswith(photos) for name in look.names(directory) or ())
    if not (has_photos or look.is_upstream):
        return False
    return _says_yes_of(look, directory, "/are_all_images_tagged", directory=directory, tag=tag)


def timer_runs(look: Look, *, hours: Any, minutes: Any, seconds: Any) -> str:
    """Whether Clock shows such a timer running."""
    length = {"hours": hours, "minutes": minutes, "seconds": seconds}
    return str(_says_yes(look, "/check_if_timer_started", **length))


def has_world_clock(look: Look, *, city: str, country: str) -> str:
    """Whether Clock shows a city."""
    return str(_says_yes(look, "/check_if_world_clock_exists", city=city, country=country))


def library_folders(look: Look, *, library_name: str) -> Any:
    """The folders of one of Explorer's libraries, in the order of their names."""
    reply = look.route("/library_folders", library_name=library_name)
    folders = json_of(reply, "/library_folders").get("output")
    return (
        folders if look.is_upstream or not isinstance(folders, list) else sorted(folders, key=str)
    )


def terminal_text(look: Look) -> Any:
    """The text of the active terminal."""
    return json_of(look.once(look.guest.request, "/terminal", method="GET"), "/terminal").get(
        "output"
    )


def wallpaper(look: Look) -> bytes | None:
    """The desktop's picture."""
    # Without one, WAA's route answers as if it were broken.
    if look.guest.platform == "windows":
        path = registry(look, r"HKCU\Control Panel\Desktop\WallPaper")
        return look.file(path) if path else None
    reply = look.route("/wallpaper")
    return reply.content if reply.status == 200 else None


def accessibility_tree(look: Look) -> str:
    """The server's XML."""
    return look.once(look.guest.accessibility_xml)
