"""A run's episodes in the formats of other libraries."""

import shutil
import tempfile
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from gui_gym.config import load_object, require_extra, unknown
from gui_gym.disk import full_disk_explained
from gui_gym.errors import ConfigError
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.records import EpisodeRecord

Writer = Callable[[RunFolder, Iterable[EpisodeRecord], Path], None]


class _Format(NamedTuple):
    writer: str
    needs: tuple[str, ...] = ()
    good_only: bool = False


FORMATS = {
    "sft": _Format("sft:write_vision", ("datasets",), good_only=True),
    "sft-text": _Format("sft:write_text", ("datasets",), good_only=True),
    "minari": _Format("offline_rl:write", ("minari", "h5py")),
    "openadapt": _Format("openadapt:write", ("openadapt_types",)),
    "gif": _Format("gif:write"),
}


def export(run: str | Path, kind: str, out: str | Path, only: Iterable[str] = ()) -> None:
    """Write a run's scored episodes, or those named in `only`, into the new folder `out`.

    The two `sft` formats take demonstrations alone.
    """
    if kind not in FORMATS:
        raise ConfigError(unknown("format", kind, FORMATS))
    chosen, folder, out = FORMATS[kind], RunFolder(run), Path(out)
    require_extra("export", *chosen.needs)
    if out.exists():
        raise ConfigError(f"{out} exists already; give another --out, or remove it")
    episodes: Iterable[EpisodeRecord]
    if names := list(only):
        episodes = map(folder.episode, names)
    elif chosen.good_only:
        episodes = folder.demonstrated()
    else:
        episodes = (each for each in folder.episodes() if not each.unscored)
    usable = (episode for episode in episodes if episode.actions)
    if (first := next(usable, None)) is None:
        wanted = "successful" if chosen.good_only else "scored"
        raise ConfigError(f"{folder.path} has no {wanted} episode to export")
    write: Writer = load_object(f"{__name__}.{chosen.writer}")
    out.parent.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=out.parent, prefix=".") as scratch,
        full_disk_explained(out.parent, "repeat the command"),
    ):
        (unfinished := Path(scratch, out.name)).mkdir()
        write(folder, chain([first], usable), unfinished)
        shutil.move(unfinished, out)
