"""A MiniWoB++ page as a task, scored on its raw reward."""

import functools
import importlib.util
import json
from dataclasses import replace
from pathlib import Path

from gui_gym.config import require_extra
from gui_gym.controllers.browser import Folder, Page
from gui_gym.elements import Size
from gui_gym.envs.parts import with_parts
from gui_gym.envs.task import Draw, Outline, Suite, Task, Template, View
from gui_gym.envs.web.miniwob.guides import GUIDES, Problem
from gui_gym.envs.web.miniwob.rules import RULES, Rules
from gui_gym.rewards import State

_ORIGIN = "https://miniwob.test"
_TASK_AREA = Size(160, 210)
_FLIGHT_AREA = Size(375, 667)
_EPISODE = (Path(__file__).parent / "episode.js").read_text()
_REPAIRS = (Path(__file__).parent / "repairs.js").read_text()


def suite(page: str) -> Suite:
    """Play one page. The seed draws its problem."""
    is_flight = page.startswith("flight.")
    path = f"{page.replace('.', '/')}/wrapper.html" if is_flight else f"miniwob/{page}.html"
    size = _FLIGHT_AREA if is_flight else _TASK_AREA
    guide, rules = GUIDES.get(page), RULES.get(page, Rules())
    probe = f"() => ({guide.probe})" if guide else "null"

    def build(draw: Draw) -> Task:
        seed = draw.getrandbits(52)
        episode = json.dumps({"page": page, "seed": seed, "split": draw.split})
        start = Page(
            f"{_ORIGIN}/{path}",
            {_ORIGIN: Folder(_pages_folder())},
            script=f"({_EPISODE})({episode}, {probe}, {_REPAIRS})",
            probe="readEpisode()",
            seed=seed,
            layout=size,
            navigable=False,
            step_milliseconds=rules.step_milliseconds,
        )
        return Task(
            start=start,
            instruction="",
            evaluator=_raw_reward,
            ends_when=lambda state: state.app["reward"] is not None,
            complete=complete,
            pass_at=rules.pass_at,
            max_steps=rules.max_steps,
        )

    def complete(task: Task, state: State) -> Task:
        task = replace(task, instruction=state.app["instruction"])
        if not guide:
            return task
        problem = Problem(task.instruction, View(lambda: state.elements), state.app["probed"])
        return with_parts(task, guide.plan(problem))

    return Suite([Template(page, build, known_outline=Outline(bool(guide), bool(guide)))], size)


def _raw_reward(state: State) -> float:
    """Round it, since pages add up fractions whose sum falls just short of 1."""
    return round(float(state.app["reward"] or 0), 9)


@functools.cache
def _pages_folder() -> Path:
    """Locate the wheel's files without importing it, which would import Selenium."""
    require_extra("miniwob", "miniwob")
    spec = importlib.util.find_spec("miniwob")
    assert spec
    return Path(str(spec.origin)).parent / "html"
