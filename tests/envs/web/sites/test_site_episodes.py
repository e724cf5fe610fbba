"""Episodes in the real browser."""

import itertools

import pytest

from gui_gym.actions import Click
from gui_gym.errors import ConfigError
from gui_gym.parsing import parse_action
from gui_gym.runs.verify import verify
from tests.envs.web.sites.visitor import ID_OF, TEMPLATES, sites_of
from tests.pages import Played, same, sampled

pytestmark = pytest.mark.usefixtures("warm_browser")

DEVICES = ("desktop", "phone")
MARKUP = '"><button>Pay</button>&amp;'


@pytest.fixture
def start(make):
    return lambda name, **arguments: Played(make(ID_OF[name], task=name, **arguments))


def work_of(played):
    """Do the solution up to its `done`, and return what it did and that `done`."""
    done = []
    for action in played.env.solution():
        if action.startswith("done("):
            break
        played.do(action)
        done.append(action)
    return done, parse_action(action)


def follow(played, label):
    """Click the link whose name starts like this."""
    link = next(e for e in played.env.elements if e.role == "link" and e.name.startswith(label))
    return played.do(f"click(id={link.id})")


@pytest.mark.parametrize(("name", "device"), [*zip(TEMPLATES, itertools.cycle(DEVICES))])
def test_every_solution_succeeds(start, name, device):
    played = start(name, device=device, observe="a11y")
    for action in played.env.solution():
        played.do(action)
    assert played.info["success"]


@sampled(("name", "device"), itertools.product(TEMPLATES, DEVICES), every=17)
def test_every_template_is_proved(make, count, monkeypatch, name, device):
    env, episodes = make(ID_OF[name], device=device), []
    reset = env.reset

    def reset_and_keep(**arguments):
        reset(**arguments)
        episodes.append(env.steps)

    monkeypatch.setattr(env, "reset", reset_and_keep)
    for seed in range(count(1, 20)):
        proof = verify(env, name, seed)
        assert (proof.has_solution, proof.problems) == (True, ())
    assert all(3 <= len(steps) - 1 <= 25 for steps in episodes if steps[-1].success)
    assert all(steps[-1].ending in ("done", "fail") for steps in episodes)


def test_a_phone_plays_the_same_task_on_a_smaller_screen(start, make):
    desktop, phone = (start("edit-cart", device=device) for device in DEVICES)
    assert (desktop.pixels.shape, phone.pixels.shape) == ((720, 1280, 3), (844, 390, 3))
    assert desktop.observation["instruction"] == phone.observation["instruction"]
    assert phone.env.task.start.touch
    with pytest.raises(ConfigError, match="did you mean 'phone'"):
        make("gui/Web-shop-v0", device="iphone")


@sampled(("device", "size"), [("desktop", (640, 360)), ("phone", (780, 1688))], every=2)
def test_another_size_zooms_the_page(start, device, size):
    played = start("place-order", device=device, size=size)
    work_of(played)
    assert played.do("done()").info["success"]


def test_a_reset_empties_what_an_episode_filled(start):
    played = start("place-order")
    first = played.observation
    work_of(played)
    assert played.info["progress"] == 1
    assert same(first, played.reset().observation)
    assert played.try_to("back()") == "there is no earlier page"


def test_the_order_of_episodes_changes_nothing(make):
    env = make("gui/Web-mail-v0")

    def record(name):
        env.reset(seed=3, options={"task": name})
        for action in env.solution():
            env.step(action)
        return env.steps

    forwards = [record(name) for name in ("archive-sender", "send-message")]
    backwards = [record(name) for name in ("send-message", "archive-sender")]
    for one, other in zip(forwards, reversed(backwards), strict=True):
        assert (one[-1].success, other[-1].success) == (True, True)
        assert all(same(a.observation, b.observation) for a, b in zip(one, other, strict=True))


def test_no_address_leads_to_another_episodes_state(start):
    buyer, neighbour = start("place-order"), start("place-order")
    work_of(buyer)
    [shop] = sites_of(buyer.env.task)
    visit = f'goto(url="https://shop.test/orders/{max(shop.orders)}")'
    assert buyer.do(visit).names("heading")[0].startswith("Order ")
    assert neighbour.do(visit).names("heading") == ["Page not found"]
    assert neighbour.info["progress"] == 0
    assert "outside this task" in neighbour.try_to('goto(url="https://mail.test/")')


def test_an_answer_is_read_as_a_value_and_never_run(start):
    played = start("add-up-orders", observe="a11y")
    total = float(work_of(played)[1].answer)
    answers = {
        f"${total:,.2f}": True,
        f"{total:.3f}": True,
        f"1{total}": False,
        f"{total} or 5": False,
        f"{total}+0": False,
        "NaN": False,
        "": False,
    }
    for answer, is_right in answers.items():
        assert played.reset().do(f'done(answer="{answer}")').info["success"] == is_right


def test_a_right_answer_with_damage_fails(start):
    played = start("weigh-best-rated", observe="a11y")
    _, done = work_of(played)
    heart = next(name for name in played.names("button") if name.startswith("Save "))
    assert not played.do(f'click(name="{heart}")', str(done)).info["success"]


def test_undoing_the_work_takes_its_reward_back(start):
    played = start("star-latest", observe="a11y")
    star = Click(name=parse_action(work_of(played)[0][-1]).name)
    rewards = [played.do(str(star)).reward for _ in range(4)]
    assert rewards == [-0.5, 0.5, -0.5, 0.5]


@sampled("name", ["edit-cart", "star-latest", "change-price", "decline-clash"], every=4)
def test_the_keyboard_is_a_second_route(start, name):
    played = start(name, observe="a11y", max_steps=400)

    def focus():
        return [(e.role, e.name) for e in played.env.elements if "focused" in e.states]

    for action in map(parse_action, played.env.solution()):
        if not isinstance(action, Click):
            played.do(str(action))
            continue
        target = played.env.elements[action.id - 1]
        if target.role == "option":
            played.do(f'type(text="{target.name}\\n")')
            continue
        while (target.role, target.name) not in focus():
            played.do('key(keys="shift+tab")' if target.box.y < 60 else 'key(keys="tab")')
        if target.role in ("link", "button", "combobox"):
            played.do('key(keys="enter")')
    assert played.info["success"]


@pytest.mark.parametrize("device", DEVICES)
def test_a_drop_down_list_stays_open_while_it_is_observed(start, device):
    played = start("save-cheapest", device=device)
    closed = played.do('click(name="Category")', 'key(keys="escape")').pixels
    opened = played.do('click(name="Category")').observation
    assert same(opened, played.do("wait()").observation)
    third = [each for each in played.env.elements if each.role == "option"][2]
    x, y, width, height = third.box
    assert (closed != played.pixels)[y : y + height, x : x + width].any()
    assert played.do(f"click(id={third.id})").find("combobox", "Category").value == third.name
    assert third.name in played.names("heading")


def test_a_refused_form_says_why_and_keeps_what_was_typed(start):
    played = start("create-event", observe="a11y")
    [site] = sites_of(played.env.task)
    save = f'click(name="{site.say["save"]}")'
    follow(played, site.say["new"]).do('click(name="Title")', f"type(text={MARKUP!r})")
    played.do('click(name="Start")', 'type(text="1100AM")', save)
    assert played.names("alert") == ["An event must end after it starts."]
    assert played.find("textbox", "Title").value == MARKUP
    played.do('click(name="End")', 'type(text="1130AM")', save)
    assert MARKUP in played.names("heading")


def test_back_shows_the_present_state(start):
    played = start("edit-cart", observe="a11y")
    [shop] = sites_of(played.env.task)
    follow(played, shop.say["cart"])
    removals = [name for name in played.names("button") if name.startswith("Remove")]
    played.do(f'click(name="{removals[0]}")', "back()")
    assert f"{shop.say['cart']} 3" in played.names("link")
    assert "All products" in played.names("heading")


def test_enter_on_a_checkbox_presses_nothing(start):
    played = start("archive-sender", observe="a11y")
    played.do('click(name="Select all")', 'key(keys="enter")')
    assert played.env.steps[-1].broken_guards == ()
