"""Calc's tasks in real LibreOffice."""

import re

import pytest
from gymnasium.utils.env_checker import check_env

from gui_gym.actions import Done, Key, Type
from gui_gym.controllers.protocol import Screen
from gui_gym.envs.libreoffice.calc import suite
from gui_gym.envs.libreoffice.calc.questions import question
from gui_gym.envs.libreoffice.calc.routes import enter, select
from gui_gym.envs.libreoffice.calc.tables import records
from gui_gym.envs.libreoffice.calc.workbooks import Book
from gui_gym.envs.libreoffice.shared import SAVE, button, fill, keys, save_as
from gui_gym.envs.parts import Part, route
from gui_gym.envs.task import Draw
from gui_gym.rewards import State, rewards_of
from gui_gym.rewards.office.cells import Area
from tests.envs.revisions import assert_proved, follow, play

ID = "gui/LibreOffice-calc-v0"
NAMES = [template.name for template in suite().templates]


def started(make, name):
    env = make(ID, task=name, max_steps=200, observe="a11y")
    env.reset(seed=0)
    return env


def summing(make):
    """Start total-column. Return the env, the cell for the total, the range above it and its sum."""
    env = started(make, "total-column")
    cell = Area.parse(re.search(r"\b[A-Z]\d+\b", env.unwrapped.task.instruction)[0])
    app = env.unwrapped.state.app
    column = [row[cell.left - 1] for row in app["sheets"][app["active"]]["values"]]
    numbers = [value for value in column if isinstance(value, float)]
    return env, cell, cell._replace(top=cell.top - len(numbers), bottom=cell.top - 1), sum(numbers)


def reached(info):
    return info["milestones"].split(",")


@pytest.mark.parametrize("name", NAMES)
def test_every_task_is_proved(make, count, name):
    assert_proved(make(ID), name, count(1, 10))


@pytest.mark.full
def test_it_keeps_gymnasiums_contract(make):
    check_env(make(ID).unwrapped)


def test_a_formula_is_judged_by_what_it_computes(make):
    env, cell, data, total = summing(make)
    first, last = data._replace(bottom=data.top), data._replace(top=data.bottom)
    rest = data._replace(top=data.top + 1)
    follow(env, route(select(data), fill("textbox", "Name Box", "Figures\n")))
    formulas = {
        f"=SUBTOTAL(9,{data})": True,
        f"{total}": False,
        f"={total}": False,
        f"=AVERAGE({data})*COUNT({data})": True,
        f"={total}+0*SUM({data})": False,
        f"=SUM({rest})+{env.unwrapped.view.find('cell', str(first)).value}": False,
        "=SUM(Figures)": True,
        f"=SUM({first}:{last})/0": False,
    }
    verdicts = {text: "total" in reached(follow(env, enter(cell, text))) for text in formulas}
    assert verdicts == formulas
    as_array = route(select(cell), Type(text=f"=SUM({data}*1)"), Key(keys="ctrl+shift+enter"))
    assert follow(env, route(as_array, SAVE, Done()))["success"]


def test_a_saved_constant_is_not_made_good_by_an_unsaved_formula(make):
    env, cell, data, total = summing(make)
    info = follow(env, route(enter(cell, f"={total}"), SAVE, enter(cell, f"=SUM({data})"), Done()))
    assert "total" in reached(info)
    assert not info["success"]


def test_scenario_16_and_19_an_answer_is_typed_data(make):
    draw = Draw(0)
    task = question(Book(draw, records(draw)), "How much is overdue?", 0, Part(route()))
    env = make("gui/Task-v0", task=task)
    env.reset(seed=0)
    answers = ["0", "$0.00", "10", "0 or 5", "", "NaN", "1-1", "=0"]
    controller = env.unwrapped.state.controller
    scores = [task.evaluator(State(controller, Screen(None, ()), answer)) for answer in answers]
    assert scores == [True, True] + [False] * 6
    assert play(env, Done(answer="$0.00"))[0] == 1


def test_scenario_17_a_file_of_a_longer_name_is_not_the_file(make):
    env, cell, data, _ = summing(make)
    name = env.unwrapped.task.start.opens.removeprefix("Documents/")
    info = follow(env, route(enter(cell, f"=SUM({data})"), save_as(f"{name}.bak.xlsx"), Done()))
    assert f"Documents/{name}.bak.xlsx" in env.unwrapped.state.controller.list_files()
    assert not info["success"]


def test_scenario_18_the_proofs_play_second_routes_too():
    routes = {name for each in suite().templates for name in each.draw(0).other_solutions}
    assert {"the keyboard", "the dialog", "another function"} <= routes


def test_scenario_19_the_answer_is_not_within_reach(make):
    env = started(make, "tally-records")
    core = env.unwrapped
    at_reset, start = core.steps[0].observation, core.task.start
    assert core.state.controller.list_files() == [start.opens]
    assert follow(env, core.task.solution)["success"]
    answer = re.compile(rf"(?<![\w.,=-]){core.state.answer}(?![\w.,-])")
    assert not answer.search(at_reset["instruction"])
    assert not answer.search(start.probe)
    assert not any(map(answer.search, re.findall(r'value="(.*?)"', at_reset["a11y"])))


def test_scenario_20_undone_and_unsaved_work_is_not_paid(make, count):
    env, cell, data, _ = summing(make)
    steps, work = env.unwrapped.steps, enter(cell, f"=SUM({data})")
    follow(env, select(cell))
    before_loops = len(steps) - 1
    for _ in range(count(2, 10)):
        assert "total" in reached(follow(env, work))
        assert "total" not in reached(follow(env, keys("ctrl+z")))
    assert sum(rewards_of(steps)[before_loops:]) == pytest.approx(0)
    earned = follow(env, work)["progress"]
    damages = Key(keys="delete"), button("Italic"), button("Percent"), button("Align Center")
    for damage in damages[: count(2, 4)]:
        assert follow(env, route(select(data), damage))["progress"] == 0
        assert follow(env, keys("ctrl+z"))["progress"] == earned > 0
    assert not play(env, Done())[1]["success"]
    assert 0 < sum(rewards_of(steps)) <= 0.5
