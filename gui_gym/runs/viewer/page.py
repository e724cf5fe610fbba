"""Filling the viewer in. All data goes in as JSON, which its script shows only as text."""

import base64
import html
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from string import Template
from typing import Any

from gui_gym.runs.folder import RunFolder
from gui_gym.runs.records import EpisodeRecord
from gui_gym.runs.summary import Result, Summary

MOST_LISTED_EPISODES = 100_000
"""A browser cannot open a page with many more."""

_HERE = Path(__file__).parent


def write_report(folder: RunFolder, results: Sequence[Result], summary: Summary) -> None:
    """Write `report.html`, and for each episode a script that it loads when that is opened."""
    results = results[:MOST_LISTED_EPISODES]
    for result in results:
        record = folder.path / "episodes" / f"{result.episode}.json"
        replay = folder.path / "replays" / f"{result.episode}.js"
        # A page opened from a file may load scripts, but cannot fetch JSON.
        if not replay.exists() or replay.stat().st_mtime_ns <= record.stat().st_mtime_ns:
            episode = folder.episode(result.episode).model_dump(mode="json")
            call = f"showEpisode({json.dumps(result.episode)}, {json.dumps(episode)})"
            folder.write(f"replays/{replay.name}", call.encode())
    run = {
        "name": folder.path.resolve().name,
        "agent": folder.run.agent,
        "summary": summary.model_dump(mode="json"),
        "results": [result._asdict() for result in results],
    }
    folder.write("report.html", _page({"run": run}).encode())


def episode_html(episode: EpisodeRecord, read_frame: Callable[[str], bytes]) -> str:
    """Return one episode's replay as a frame for a notebook, with its pictures inside."""
    frames = {
        name: f"data:image/png;base64,{base64.b64encode(read_frame(name)).decode()}"
        for name in {step.frame for step in episode.steps if step.frame}
    }
    page = _page({"episode": episode.model_dump(mode="json"), "frames": frames})
    style = "width:100%;height:560px;border:0"
    return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


def _page(data: dict[str, Any]) -> str:
    def read(*names: str) -> str:
        return "\n".join((_HERE / name).read_text(encoding="utf-8") for name in names)

    return Template(read("viewer.html")).substitute(
        style=read("viewer.css"),
        script=read("parts.js", "replay.js", "overview.js"),
        data=json.dumps(data).replace("<", "\\u003c"),
    )
