import math
import re

import pytest

from gui_gym.controllers.browser import Request
from gui_gym.envs import words
from gui_gym.envs.web.form import suite
from gui_gym.envs.web.form.site import Field, Form, FormSite
from gui_gym.runs.verify import verify

ID = "gui/Web-form-v0"
TEMPLATES = {template.name: template for template in suite().templates}
SAMPLED = ("edit-supplier", "report-missing-depot")
MARKUP = '"><button>Pay</button>&amp;'


@pytest.fixture
def env(make, count):
    return make(ID, observe=count("a11y", ("screenshot", "a11y")))


def play(env, actions):
    """Return the rewards, and the last info."""
    outcomes = [env.step(str(action)) for action in actions]
    assert not any(observation["last_error"] for observation, *_ in outcomes)
    return [outcome[1] for outcome in outcomes], outcomes[-1][4]


def solve_until(env, button):
    """Follow the solution up to its click on a button."""
    for action in env.unwrapped.solution():
        if f'name="{button}"' in action:
            return env.unwrapped.steps[-1]
        env.step(action)
    raise AssertionError(f"the solution never pressed {button}")


def site_of(task):
    [site] = task.start.sites.values()
    return site


def test_every_solution_ends_in_success(env):
    for name in TEMPLATES:
        env.reset(seed=1, options={"task": name})
        rewards, info = play(env, env.unwrapped.solution())
        assert (math.fsum(rewards), info["success"]) == (pytest.approx(1), True)


@pytest.mark.parametrize(
    "name",
    [name if name in SAMPLED else pytest.param(name, marks=pytest.mark.full) for name in TEMPLATES],
)
def test_every_form_is_proved(env, count, name):
    for seed in range(count(1, 20)):
        proof = verify(env, name, seed)
        assert proof.has_solution
        assert proof.problems == ()


def test_finishing_at_once_earns_nothing(env, count):
    for name in TEMPLATES:
        for seed in range(count(1, 100)):
            env.reset(seed=seed, options={"task": name})
            rewards, info = play(env, ["done()"])
            assert (rewards, info["success"], info["milestones"]) == ([0], False, "")


def test_a_filled_form_that_is_never_saved_fails(env):
    env.reset(seed=0, options={"task": "edit-profile"})
    assert solve_until(env, "Save changes").progress == 1
    _, info = play(env, ["done()"])
    assert not info["success"]


def test_damage_to_another_field_takes_progress_until_it_is_mended(env):
    env.reset(seed=0, options={"task": "edit-profile"})
    solve_until(env, "Save changes")
    email = next(each for each in env.unwrapped.elements if "@" in each.value)
    rewards, info = play(env, [f"click(id={email.id})", 'type(text="x")'])
    assert (math.fsum(rewards), info["progress"]) == (-0.5, 0)
    _, info = play(env, ['key(keys="backspace")', 'click(name="Save changes")'])
    assert info["success"]


def test_going_back_through_the_pages_keeps_the_work(env):
    env.reset(seed=0, options={"task": "order"})
    solve_until(env, "Place order")
    rewards, _ = play(env, ['click(name="Back")'] * 3 + ['click(name="Next")'] * 3)
    assert rewards == [0] * 6
    assert play(env, ['click(name="Place order")'])[1]["success"]


def test_no_address_is_a_shortcut(env):
    env.reset(seed=0, options={"task": "order"})
    visits = [f'goto(url="https://forms.test/{path}")' for path in ("9", "../site.py", "3")]
    rewards, info = play(env, [*visits, 'click(name="Place order")'])
    assert (rewards, info["success"]) == ([0] * 4, False)


def test_typed_markup_stays_text(env):
    env.reset(seed=0, options={"task": "order"})
    for field in env.unwrapped.view.find_all("textbox"):
        play(env, [f"click(id={field.id})", f"type(text={MARKUP!r})"])
    play(env, ['click(name="Next")', 'click(name="Back")'])
    assert {field.value for field in env.unwrapped.view.find_all("textbox")} == {MARKUP}
    play(env, ['goto(url="https://forms.test/3")'])
    assert len(env.unwrapped.view.find_all("cell", MARKUP)) == 2


def test_every_text_of_a_form_is_escaped():
    fields = [Field(kind, MARKUP, [MARKUP]) for kind in ("text", "select", "radio")]
    site = FormSite(Form(MARKUP, MARKUP, {MARKUP: fields}, MARKUP, "ocean"))
    assert b"<button>Pay" not in site(Request("GET", "https://forms.test/")).body


def test_the_page_holds_no_text_that_is_to_be_typed():
    for seed in range(20):
        task = TEMPLATES["order"].draw(seed)
        pages = [site_of(task)(Request("GET", f"https://forms.test/{n}")) for n in ("", 1, 2, 3)]
        served = task.start.probe + "".join(page.body.decode() for page in pages)
        typed = re.findall(r'"([^" ]+@[^"]+|\d+ [^"]+)"', task.instruction)
        assert len(typed) == 2
        assert not any(text in served for text in typed)


def test_the_splits_share_no_template_and_no_word():
    def used(split):
        templates = [each for each in TEMPLATES.values() if each.split == split]
        text = " ".join(t.draw(seed, split).instruction for t in templates for seed in range(50))
        vocabulary = (*words.GIVEN_NAMES, *words.FAMILY_NAMES, *words.CITIES, *words.STREETS)
        return {word for word in vocabulary if re.search(rf"\b{word}\b", text)}

    assert {each.split for each in TEMPLATES.values()} == {"train", "test"}
    assert len(used("test")) > 20
    assert not used("train") & used("test")
