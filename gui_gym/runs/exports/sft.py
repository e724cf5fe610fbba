"""A Hugging Face dataset of prompts and completions, with one row for each step."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import gymnasium as gym
from datasets import Dataset, Features, Image, List, Value  # type: ignore[import-untyped]

from gui_gym.agents.prompt import PromptStyle
from gui_gym.agents.protocol import Reply, Turn
from gui_gym.elements import Element, parse_tree
from gui_gym.errors import ConfigError
from gui_gym.runs.folder import RunFolder, read_file
from gui_gym.runs.records import EpisodeRecord

_ROWS_PER_FILE = 1000
_MESSAGES = List({"role": Value("string"), "content": Value("string")})


class _StoredTurn(Turn):
    @property
    def elements(self) -> Sequence[Element]:
        return parse_tree(self.observation["a11y"])


def write_vision(folder: RunFolder, episodes: Iterable[EpisodeRecord], out: Path) -> None:
    """Write rows for a vision model, with the screenshot."""
    _write(_rows(folder, episodes, with_images=True), out, images=List(Image()))


def write_text(folder: RunFolder, episodes: Iterable[EpisodeRecord], out: Path) -> None:
    """Write rows for a text model, with the tree alone."""
    _write(_rows(folder, episodes, with_images=False), out)


def _write(rows: Iterator[dict[str, Any]], out: Path, **further_columns: Any) -> None:
    features = Features(prompt=_MESSAGES, completion=_MESSAGES, **further_columns)
    for number, part in enumerate(iter(lambda: list(islice(rows, _ROWS_PER_FILE)), [])):
        Dataset.from_list(part, features).to_parquet(out / f"train-{number:05}.parquet")


def _rows(
    folder: RunFolder, episodes: Iterable[EpisodeRecord], *, with_images: bool
) -> Iterator[dict[str, Any]]:
    for episode in episodes:
        first = episode.steps[0]
        if (first.frame if with_images else first.a11y) is None:
            lacking, other = ("screenshots", "sft-text") if with_images else ("tree", "sft")
            raise ConfigError(f"this run observed no {lacking}; use the format {other}")
        has_points = any(step.points and "id=" not in step.action for step in episode.steps)
        style = PromptStyle(screenshot=with_images, tree=first.a11y is not None, boxes=has_points)
        replies: list[Reply] = []
        for before, step in pairwise(episode.steps):
            seen = {"instruction": episode.instruction, "last_error": before.error}
            observation = {**seen, "a11y": before.a11y, "screenshot": None}
            prompt = style.prompt(_StoredTurn(observation, replies, 0, gym.Env()))
            replies.append(Reply(step.action))
            if step.error:
                continue
            row: dict[str, Any] = {
                "prompt": [_said("system", prompt.system), _said("user", prompt.text)],
                "completion": [_said("assistant", step.action)],
            }
            if with_images:
                png = read_file(folder.frame_file(str(before.frame)))
                row["images"] = [{"bytes": png, "path": None}]
            yield row


def _said(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}
