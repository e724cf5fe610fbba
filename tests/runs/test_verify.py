import itertools

import pytest

from gui_gym import actions
from gui_gym.runs.verify import verify
from tests.switchboard import Switchboard, switch_env, switch_task


def typing(switches, ending=actions.Done):
    return lambda view: iter([*(actions.Type(text=switch) for switch in switches), ending()])


class Drifting(Switchboard):
    resets = itertools.count()

    def make_controller(self, size, settings):
        self.size = size
        return self

    def reset(self, start):
        self.on = {f"reset {next(self.resets)}"}


def problems(**fields):
    return verify(switch_env(switch_task(**fields)), "task", 0).problems


def test_right_tasks_are_proved():
    assert (
        problems(near_misses={"half": typing("a")}, other_solutions={"reversed": typing("ba")})
        == ()
    )
    assert problems(feasible=False, milestones=[], solution=typing("", actions.Fail)) == ()


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"evaluator": lambda _: 1}, "doing nothing returns 1"),
        ({"solution": typing("a")}, "the solution returns 0.25"),
        ({"solution": lambda view: iter([view.click("button")])}, "no element with role='button'"),
        ({"solution": lambda view: iter([actions.Click(id=9)])}, "the solution is refused"),
        ({"max_steps": 2}, "does not end within the step budget"),
        ({"guards": [], "near_misses": {"everything": typing("abx")}}, "'everything' succeeds"),
        ({"other_solutions": {"keyboard": typing("b")}}, "the route 'keyboard' returns"),
        ({"start": Drifting()}, "the replay differs at step 0"),
    ],
)
def test_each_kind_of_wrong_task_is_caught(fields, problem):
    assert any(problem in each for each in problems(**fields))
