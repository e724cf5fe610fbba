"""Getters of the guest's files and folders."""

import contextlib
import importlib
import io
import json
import lzma
import re
import struct
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from gui_gym.config import require_extra
from gui_gym.rewards.getters.given import Paths, chosen
from gui_gym.rewards.getters.look import Look, as_text
from gui_gym.rewards.office.files import MOST_BYTES, Archive, UnreadableError, parsing

DESKTOP, DOCUMENTS, DOWNLOADS = "~/Desktop", "~/Documents", "~/Downloads"
_MOST_SHORTCUTS = 200
_LINK_HEADER = 76
_HAS_TARGETS, _HAS_LOCATION, _HAS_DESCRIPTION, _IS_UNICODE = 0x01, 0x02, 0x04, 0x80


def spelt(holds: object) -> str:
    """Give a truth as the text that many tasks expect."""
    return "true" if holds else "false"


def guest_files(
    look: Look,
    *,
    path: Paths,
    dest: Paths | None = None,
    gives: Sequence[int] = (0,),
    time_suffix: bool = False,
    time_format: str = "%Y_%m_%d",
) -> Any:
    """One or more files. With `time_suffix`, today's date stands before each extension."""
    stamp = datetime.now().strftime(time_format) if time_suffix else ""
    paths = [re.sub(r"(\.\w+)?$", lambda end: stamp + end[0], each, count=1) for each in path]
    return chosen(look, [look.file(each) for each in paths], dest, gives)


def file_at(windows: str, linux: str) -> Callable[[Look], bytes | None]:
    """A file whose path depends on the platform."""
    return lambda look: look.file(windows if look.guest.platform == "windows" else linux)


def kept_output(look: Look, *, path: str) -> bytes | None:
    """What an `execute` step stored under this name."""
    return look.kept.get(path)


def tree(look: Look, *, path: str) -> dict[str, Any] | None:
    """A folder and all below it."""
    if (entries := look.names(path, recursive=True)) is None:
        return None
    folders: dict[PurePosixPath, list[Any]] = {PurePosixPath(): []}
    for entry in entries:
        place = PurePosixPath(entry)
        node: dict[str, Any] = {"type": "file", "name": place.name}
        if entry.endswith("/"):
            node |= {"type": "directory", "children": folders.setdefault(place, [])}
        folders.setdefault(place.parent, []).append(node)
    name = PurePosixPath(path).name
    return {"type": "directory", "name": name, "children": folders[PurePosixPath()]}


def has_content(look: Look, *, folder_name: str, file_name: str) -> float:
    """1.0 if a file is there and not empty."""
    return float(bool(look.file(f"{folder_name}/{file_name}")))


def folder_in_documents(look: Look, *, folder_name: str) -> bool:
    """Whether Documents holds a folder."""
    return look.has(DOCUMENTS, f"{folder_name}/")


def on_desktop(look: Look, *, file_name: str) -> bool:
    """Whether the Desktop holds a file."""
    return look.has(DESKTOP, file_name)


def on_desktop_spelt(look: Look, *, filename: str) -> str:
    """The same, as text."""
    return spelt(look.has(DESKTOP, filename))


def desktop_file_says(look: Look, *, filename: str, textcontent: str) -> str:
    """Whether a file has the text: whole, and not among guesses with other numbers."""
    text = look.text(f"{DESKTOP}/{filename}") or ""
    if look.is_upstream:
        return spelt(textcontent in text)
    any_numbers = r"\d+".join(map(re.escape, re.split(r"\d+", textcontent)))
    return spelt(set(re.findall(rf"(?<!\w)(?<!\d[.,]){any_numbers}(?!\w)", text)) == {textcontent})


def lists_pngs(look: Look, *, folder_path: str, file_path: str) -> str:
    """Whether a file's lines are the names of a folder's PNG files."""
    if (text := look.text(file_path)) is None:
        return spelt(False)
    pictures = {name for name in look.names(folder_path) or () if name.lower().endswith(".png")}
    if look.is_upstream:
        return spelt(set(text.splitlines()) == pictures)
    return spelt(pictures and set(filter(None, map(str.strip, text.splitlines()))) == pictures)


def documents_archived(look: Look, *, folder_path: str) -> str:
    """Whether the .docx files, and no others, are in the folder Archive."""

    def are_documents(folder: str) -> list[bool]:
        files = (name for name in look.names(folder) or () if not name.endswith("/"))
        return [name.lower().endswith(".docx") for name in files]

    archived = are_documents(f"{folder_path}/Archive")
    return spelt(archived and all(archived) and not any(are_documents(folder_path)))


def downloads_moved(look: Look, *, folder_name: str, file_name: str) -> str:
    """Whether a folder's file has left Downloads for OldDownloads."""
    left = "\n".join(look.names(DOWNLOADS, recursive=True) or ())
    has_left = file_name not in left or (look.is_upstream and folder_name not in left)
    return spelt(has_left and look.has(f"~/OldDownloads/{folder_name}", file_name))


def is_hidden(look: Look, *, file_path: str) -> str:
    """Whether a file is hidden."""
    return spelt(look.inside("windows", "hidden", file_path))


def locked_archive(look: Look, *, filename: str, password: str) -> str:
    """Whether a 7z file of OldProjects opens with this password only."""
    require_extra("office", "py7zr")
    py7zr = importlib.import_module("py7zr")
    errors = (py7zr.exceptions.ArchiveError, lzma.LZMAError, struct.error, OSError)
    content = look.file(filename) or b""
    with contextlib.suppress(UnreadableError), parsing(content, *errors):
        with py7zr.SevenZipFile(io.BytesIO(content), password=password) as archive:
            if "OldProjects/example.txt" not in archive.getnames():
                return spelt(False)
            if look.is_upstream:
                return spelt(archive.needs_password())
            is_small = sum(each.uncompressed for each in archive.list()) <= MOST_BYTES
            if not is_small or archive.testzip() is not None:
                return spelt(False)
        try:
            with py7zr.SevenZipFile(io.BytesIO(content)) as archive:
                return spelt(archive.needs_password())
        except py7zr.PasswordRequired:
            return spelt(True)
    return spelt(False)


def slide_audio(look: Look, *, ppt_file_path: str, slide_index: int) -> bytes | None:
    """The first sound of a slide, from inside the deck or from the file that it links to."""
    require_extra("office", "lxml")
    from gui_gym.rewards.office.package import parse_xml

    with contextlib.suppress(UnreadableError):
        deck = Archive(look.file(ppt_file_path))
        links = parse_xml(deck.read(f"ppt/slides/_rels/slide{slide_index + 1}.xml.rels"), None)
        for target in (x.get("Target", "") for x in links if "audio" in x.get("Type", "")):
            if target.startswith("file://"):
                return look.file(unquote(target.removeprefix("file://")))
            return deck.read(target.replace("../", "ppt/", 1))
    return None


def shortcuts(*extensions: str) -> Callable[[Look], dict[str, str]]:
    """The Desktop's shortcuts by name: their text or, of a .lnk file, JSON with its description."""

    def read(look: Look) -> dict[str, str]:
        names = [name for name in look.names(DESKTOP) or () if name.lower().endswith(extensions)]
        return {
            name: _describe(name, look.file(f"{DESKTOP}/{name}") or b"")
            for name in names[:_MOST_SHORTCUTS]
        }

    return read


def _describe(name: str, content: bytes) -> str:
    if not name.lower().endswith(".lnk"):
        return as_text(content) or ""

    def number(start: int, size: int) -> int:
        return int.from_bytes(content[start : start + size], "little")

    # The layout is that of [MS-SHLLINK]: two optional blocks, and then the description.
    flags, place = number(20, 4), _LINK_HEADER
    place += 2 + number(place, 2) if flags & _HAS_TARGETS else 0
    place += number(place, 4) if flags & _HAS_LOCATION else 0
    width, encoding = (2, "utf-16-le") if flags & _IS_UNICODE else (1, "cp1252")
    size = width * number(place, 2) if flags & _HAS_DESCRIPTION else 0
    description = content[place + 2 :][:size].decode(encoding, "replace")
    return json.dumps({"data": {"description": description}})
