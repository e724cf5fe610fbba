"""The stepped clock shows what a real one would settle on, and the same every time."""

import contextlib
import random
import time
from dataclasses import replace

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from gui_gym.actions import Click, Drag, Key, Scroll, Type
from gui_gym.controllers.desktop import environment, pace
from tests.controllers.desktop.desktops import busy_cores, calc, notepad, task_for, writer
from tests.pages import same

ACTIONS_PER_EPISODE = 50
REAL_QUIET_TENTHS = 10
ESCAPE = Key(keys="escape")
STARTS = {
    "calc": calc,
    "writer": lambda: writer(*(f"Paragraph {n} has a few words." for n in range(60))),
    "notepad": lambda: notepad("A line of text.\n" * 60),
}
DIALOGS = {"calc": ["ctrl+1", "ctrl+h"], "writer": ["ctrl+h", "ctrl+f12"], "notepad": ["ctrl+h"]}
EPISODES = ["calc"] * 14 + ["writer"] * 4 + ["notepad"] * 2


def mixed_actions(name, seed, count):
    rng, actions = random.Random(seed), []
    while len(actions) < count:
        x, y = rng.randrange(300, 700), rng.randrange(280, 600)
        actions += rng.choice(
            [
                [Click(x=x, y=y)],
                [Click(x=x, y=y), Type(text=f"{rng.randrange(1000)}\n")],
                [Type(text=rng.choice(["é你 a\n", "=1+2\n", "one\ttwo\n"]))],
                [Key(keys=rng.choice(["down", "shift+right", "ctrl+b", "ctrl+z", "delete"]))],
                [Key(keys=rng.choice(["pagedown", "pageup", "ctrl+home", "ctrl+s"]))],
                [Scroll(x=x, y=y, direction=rng.choice(["up", "down"]))],
                [Drag(x=x, y=y, to_x=x + 90, to_y=y + 45)],
                [Click(x=x, y=y, button="right"), ESCAPE],
                [Click(x=rng.choice([18, 55, 150]), y=29), Key(keys="down"), ESCAPE],
                [Key(keys=rng.choice(DIALOGS[name])), ESCAPE],
            ]
        )
    return actions[:count]


def play(application, actions, thinking=0):
    observations = [application.observation]
    for action in actions:
        time.sleep(thinking)
        observations.append(application.do(action).observation)
    return observations


def differing(actions, firsts, seconds):
    steps = enumerate(zip(["reset", *actions], firsts, seconds, strict=True))
    return [f"{n}: {action}" for n, (action, first, second) in steps if not same(first, second)]


@contextlib.contextmanager
def real_time():
    """Desktops without libfaketime, which are waited for until a second passes with no change."""

    def hop_to(self, milliseconds):
        time.sleep(min(max(milliseconds - self._clock.milliseconds, 0), 250) / 1000)
        self._clock.set(milliseconds)
        self.catch_up()

    def settle(self, is_working):
        """Each tenth waits for the work that fell due in it, so load only makes the wait longer."""
        self._display.remember()
        quiet = 0
        while quiet < REAL_QUIET_TENTHS or is_working():
            time.sleep(0.1)
            self.catch_up()
            quiet = 0 if self._display.has_changed() else quiet + 1
        return True

    frozen_time = environment.frozen_time
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(environment, "frozen_time", lambda box: frozen_time(box) | {"LD_PRELOAD": ""})
        patch.setattr(pace.Pace, "hop_to", hop_to)
        patch.setattr(pace.Pace, "settle", settle)
        yield


@pytest.mark.parametrize(
    "episode", [0, *(pytest.param(n, marks=pytest.mark.full) for n in range(1, len(EPISODES)))]
)
def test_observations_are_those_of_a_real_time_clock(launch, count, episode):
    start = STARTS[EPISODES[episode]]()
    actions = mixed_actions(EPISODES[episode], episode, count(5, ACTIONS_PER_EPISODE))
    with real_time():
        real = play(launch(start), actions)
    for load in count([busy_cores], [contextlib.nullcontext, busy_cores]):
        application = launch(start)
        with load():
            assert differing(actions, play(application, actions), real) == []


def test_a_replay_is_identical_whatever_the_thinking_time(launch, count):
    now = Type(text='=TEXT(NOW();"YYYY-MM-DD HH:MM:SS.00")\t=RAND()\n')
    actions = [
        now,
        Click(name="A1"),
        Key(keys="ctrl+c"),
        *mixed_actions("calc", 99, count(3, 6)),
        Key(keys="f9"),
    ]
    sheet = launch(calc())
    hasty = play(sheet, actions)
    assert 'value="2025-01-06 09:00:00.25"' in hasty[1]["a11y"]
    assert differing(actions, play(sheet.reset(), actions, thinking=count(0.1, 0.4)), hasty) == []


def test_reading_the_tree_and_the_document_changes_no_pixel(launch, count):
    start, actions = calc(), mixed_actions("calc", 98, count(6, 12))
    read = play(launch(start), actions)
    unread = play(launch(replace(start, probe=""), observe="screenshot"), actions)
    for first, second in zip(read, unread, strict=True):
        assert np.array_equal(first["screenshot"], second["screenshot"])


@pytest.mark.full
def test_it_passes_gymnasiums_checker(make):
    check_env(make("gui/Task-v0", task=task_for(notepad("text"))).unwrapped)
