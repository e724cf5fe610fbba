"""Checking that a remote env cannot be told from a local one."""

from dataclasses import replace

import gymnasium as gym

from gui_gym.actions import Refused, Wait
from tests.pages import same

ODD_ACTIONS = [
    "nonsense \ud800",
    "x" * 2**21,
    "click(id=9999)",
    Wait(),
    Refused(text="t", reason="why"),
]


def trace(env):
    yield env.reset(seed=3)
    for action in ODD_ACTIONS:
        yield env.step(action)
    for action in env.unwrapped.solution():
        outcome = env.step(action)
        yield outcome
        yield {}, replace(env.unwrapped.steps[-1], observation={}), env.unwrapped.elements
    assert outcome[-1]["success"]
    yield env.reset()


def assert_alike(env_id, remote, **arguments):
    arguments = {"max_steps": 50, **arguments}
    with gym.make(env_id, **arguments) as here, gym.make(env_id, **arguments, **remote) as there:
        for (seen, *rest), (far_seen, *far_rest) in zip(trace(here), trace(there), strict=True):
            assert far_rest == rest
            assert far_seen.keys() == seen.keys()
            assert same(far_seen, seen)
            if "screenshot" in far_seen:
                far_seen["screenshot"][:] = 0  # Which must not reach the next frame.


def assert_same_steps(env_id, remote, actions, **arguments):
    """Play here and then there, since both may need one machine. Return whether they succeeded."""
    records = []
    for place in ({}, remote):
        with gym.make(env_id, **arguments, **place) as env:
            env.reset(seed=3)
            for action in actions:
                env.step(action)
            records.append(env.unwrapped.steps)
    for here, there in zip(*records, strict=True):
        assert same(here.observation, there.observation)
        assert replace(here, observation={}) == replace(there, observation={})
    return records[1][-1].success
