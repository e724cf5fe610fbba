"""The demonstrations of a run folder, and finding the closest one."""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from gui_gym.actions import Action
from gui_gym.elements import parse_tree
from gui_gym.errors import ConfigError
from gui_gym.model_api import ModelClient, message
from gui_gym.parsing import parse_action
from gui_gym.runs.demonstrations.places import Place
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.records import EpisodeRecord, StepRecord

_QUESTION = "Name the part of the screen at the middle of the red ring, in under twelve words."
_MOST_DESCRIPTION_CHARACTERS = 200
_AIMING = {"name", "id", "x", "y", "to_x", "to_y"}


@dataclass(frozen=True)
class Target:
    """Where a step pointed."""

    place: Place | None
    description: str


@dataclass(frozen=True)
class Move:
    """One step of a demonstration."""

    action: Action
    targets: tuple[Target, ...]

    def __str__(self) -> str:
        if not self.targets:
            return str(self.action)
        details = self.action.model_dump(exclude=_AIMING, exclude_defaults=True)
        how = "".join(f", {key} {value}" for key, value in details.items())
        return f"{self.action.verb} {' to '.join(each.description for each in self.targets)}{how}"


@dataclass(frozen=True)
class Demonstration:
    """How one task was done, without its refused actions."""

    instruction: str
    moves: tuple[Move, ...]

    @classmethod
    def of(cls, episode: EpisodeRecord, folder: RunFolder) -> Demonstration:
        """Describe an episode from its trees, and from what `describe_with_model` has added."""
        moves = [
            Move(parse_action(step.action), tuple(_targets(before, step, folder)))
            for before, step in pairwise(episode.steps)
            if not step.error
        ]
        return cls(episode.instruction, tuple(moves))

    def __str__(self) -> str:
        lines = (f"{number}. {move}" for number, move in enumerate(self.moves, 1))
        return "\n".join([f"Task: {self.instruction}", *lines])


class Library:
    """A run folder's successful episodes, and those that a person saved."""

    def __init__(self, run: str | Path) -> None:
        folder = RunFolder(run)
        self.demonstrations = [Demonstration.of(each, folder) for each in folder.demonstrated()]
        if not self.demonstrations:
            raise ConfigError(f"{run} has no demonstration; record one with `gui-gym play --out`")
        self._words = [_words(each.instruction) for each in self.demonstrations]
        self._uses = Counter(word for words in self._words for word in words)

    @property
    def fingerprint(self) -> str:
        """Changes whenever a demonstration does."""
        return hashlib.sha256("\n".join(map(str, self.demonstrations)).encode()).hexdigest()[:16]

    def closest(self, instruction: str) -> Demonstration:
        """Return the one whose instruction shares the most and rarest words; on a tie, the last."""
        wanted = _words(instruction)

        def likeness(index: int) -> tuple[bool, float, int]:
            words = self._words[index]
            shared = self._weight(words & wanted) / (self._weight(words | wanted) or 1)
            return self.demonstrations[index].instruction == instruction, shared, index

        return self.demonstrations[max(range(len(self._words)), key=likeness)]

    def _weight(self, words: set[str]) -> float:
        total = len(self._words) + 2
        return math.fsum(math.log(total / (1 + self._uses[word])) for word in words)


def describe_with_model(run: str | Path, client: ModelClient) -> int:
    """Have a model name each target that the tree does not, once. Returns how many it named."""
    folder, named = RunFolder(run), 0
    for episode in folder.demonstrated():
        for before, step in pairwise(episode.steps):
            for point in step.points:
                name = _description_file(before, point)
                is_known = Place.of(point, parse_tree(before.a11y or "")) is not None
                if is_known or (folder.path / name).exists():
                    continue
                if (pixels := folder.frame(before)) is None:
                    continue
                picture = Image.fromarray(pixels)
                ImageDraw.Draw(picture).circle(point, 14, outline="red", width=3)
                answer = client.chat([message("user", np.array(picture), _QUESTION)]).text
                words = " ".join(answer.split())[:_MOST_DESCRIPTION_CHARACTERS]
                folder.write(name, words.encode(errors="replace"))
                named += 1
    return named


def _targets(before: StepRecord, step: StepRecord, folder: RunFolder) -> Iterator[Target]:
    for point in step.points:
        place = Place.of(point, parse_tree(before.a11y or ""))
        file = folder.path / _description_file(before, point)
        described = file.read_text(encoding="utf-8") if file.exists() else ""
        yield Target(place, str(place or described or f"the point {point}"))


def _description_file(step: StepRecord, point: tuple[int, int]) -> str:
    return f"descriptions/{Path(step.frame or '').stem}-{point[0]}-{point[1]}.txt"


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
