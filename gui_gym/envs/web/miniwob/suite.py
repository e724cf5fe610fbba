"""A MiniWoB++ page as a task, scored on its raw reward."""

import importlib.util
import json
from dataclasses import replace
from pathlib import Path

from gui_gym.config import require_extra
from gui_gym.controllers.browser import Folder, Page
from gui_gym.elements import Size
from gui_gym.envs.task import Draw, Suite, Task, Template
from gui_gym.rewards import State

_ORIGIN = "https://miniwob.test"
_TASK_AREA = Size(160, 210)
_FLIGHT_AREA = Size(375, 667)
_EPISODE = (Path(__file__).parent / "episode.js").read_text()
_PROBE = """{
  utterance: core.getUtterance(), ended: WOB_DONE_GLOBAL, reward: WOB_RAW_REWARD_GLOBAL
}"""


def suite(page: str) -> Suite:
    """Play one page. The seed draws its problem."""
    is_flight = page.startswith("flight.")
    path = f"{page.replace('.', '/')}/wrapper.html" if is_flight else f"miniwob/{page}.html"
    size = _FLIGHT_AREA if is_flight else _TASK_AREA

    def build(draw: Draw) -> Task:
        seed = draw.getrandbits(52)
        start = Page(
            f"{_ORIGIN}/{path}",
            {_ORIGIN: Folder(_pages_folder())},
            script=f"({_EPISODE})({seed}, {json.dumps(draw.split or 'train')})",
            probe=_PROBE,
            seed=seed,
            layout=size,
            navigable=False,
        )
        return Task(
            start=start,
            instruction="",
            evaluator=lambda state: state.app["reward"],
            ends_when=lambda state: state.app["ended"],
            complete=_complete,
        )

    return Suite([Template(page, build)], size)


def _complete(task: Task, state: State) -> Task:
    utterance = state.app["utterance"]
    return replace(
        task, instruction=utterance if isinstance(utterance, str) else utterance["utterance"]
    )


def _pages_folder() -> Path:
    """Locate the wheel's files without importing it, which would import Selenium."""
    require_extra("miniwob", "miniwob")
    spec = importlib.util.find_spec("miniwob")
    assert spec
    return Path(str(spec.origin)).parent / "html"
