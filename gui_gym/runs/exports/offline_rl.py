"""A Minari dataset, with exact pixels."""

from collections.abc import Iterable
from pathlib import Path

import minari
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_storage import MinariStorage

from gui_gym.elements import Size
from gui_gym.envs import spaces
from gui_gym.errors import ConfigError
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.records import EpisodeRecord


def write(folder: RunFolder, episodes: Iterable[EpisodeRecord], out: Path) -> None:
    """Write a dataset that `minari.MinariDataset(out / "data")` opens."""
    storage = None
    for episode in episodes:
        reset, *steps = folder.steps(episode)
        pixels = reset.observation.get("screenshot")
        size = Size(1, 1) if pixels is None else Size(*pixels.shape[1::-1])
        space = spaces.observation_space(size, reset.observation)
        if storage is None:
            storage = MinariStorage.new(
                out / "data", space, spaces.ActionSpace(size), jpeg_encoding=False
            )
            name = {"dataset_id": f"{out.name}-v0", "minari_version": minari.__version__}
            storage.update_metadata(name)
        elif storage.observation_space != space:
            raise ConfigError("a Minari dataset has one screen size; evaluate each id on its own")
        seen = [step.observation for step in (reset, *steps)]
        buffer = EpisodeBuffer(
            seed=episode.job.seed,
            options={"task": episode.task},
            observations={key: [each[key] for each in seen] for key in space},
            actions=[step.action for step in steps],
            rewards=[step.reward for step in episode.steps[1:]],
            terminations=[step.ending not in (None, "budget") for step in steps],
            truncations=[step.ending == "budget" for step in steps],
            infos={"progress": [step.progress for step in episode.steps]},
        )
        storage.update_episodes([buffer])
