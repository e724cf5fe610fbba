"""Judging a revision's files without an application, and playing one with it."""

from types import SimpleNamespace

from gui_gym.controllers.protocol import Screen
from gui_gym.rewards import State
from gui_gym.runs.verify import verify


def passes(task, content, others=None):
    """Whether the evaluator accepts `content` as the saved file."""
    files = {**task.start.files, task.evaluator.path: content, **(others or {})}
    return task.evaluator(state_with(files))


def state_with(files):
    """A state in which only files can be read."""
    return State(SimpleNamespace(read_file=files.get), Screen(None, ()))


def assert_proved(env, name, seeds):
    for seed in range(seeds):
        proof = verify(env, name, seed)
        assert proof.has_solution
        assert proof.problems == ()
        assert env.unwrapped.task.near_misses


def play(env, *actions):
    """Return the sum of the rewards, and the last info."""
    outcomes = [env.step(str(action)) for action in actions]
    assert [observation["last_error"] for observation, *_ in outcomes] == [""] * len(actions)
    return sum(outcome[1] for outcome in outcomes), outcomes[-1][4]


def follow(env, route, until=None):
    """Play a route, up to but without the action `until`. Return the last info."""
    for action in route(env.unwrapped.view):
        if action == until:
            break
        _, info = play(env, action)
    return info
