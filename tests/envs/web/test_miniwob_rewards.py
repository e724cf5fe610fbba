import math
import re

import pytest

from gui_gym.envs.registry import catalogue
from gui_gym.envs.web.miniwob import suite
from gui_gym.envs.web.miniwob.guides import GUIDES
from gui_gym.envs.web.miniwob.rules import RULES
from gui_gym.runs.verify import verify
from tests.pages import sampled

pytestmark = pytest.mark.usefixtures("warm_browser")

PAGES = [entry.arguments["page"] for entry in catalogue() if "page" in entry.arguments]
TIMED_GAMES = {"chase-circle", "hover-shape", "moving-items"}
SUBMIT = 'click(name="Submit")'
# Variants of a page share its guide, so the default run proves one page for each.
SAMPLED = {guide: page for page, guide in reversed(GUIDES.items())}.values()


class Episode:
    def __init__(self, env):
        self.env, self.view = env, env.unwrapped.view

    def start(self, seed=0, asking=""):
        """Begin at the first seed, from `seed` on, whose instruction matches."""
        for each in range(seed, seed + 200):
            self.instruction = self.env.reset(seed=each)[0]["instruction"]
            if found := re.search(asking, self.instruction):
                self.seed, self.asked, self.total = each, found.groups(), 0
                return self
        raise AssertionError(f"no instruction matches {asking!r}")

    def again(self):
        return self.start(self.seed, "")

    def do(self, *actions):
        for action in actions:
            observation, reward, self.is_over, _, self.info = self.env.step(str(action))
            assert observation["last_error"] == ""
            self.total += reward
        return self

    def succeeds(self, *actions):
        self.do(*actions)
        assert self.is_over
        return self.info["success"]

    def dots(self):
        return [each.box.center for each in self.view.find_all("graphics-symbol", "circle")]


@pytest.fixture
def play(make):
    def start(page, asking="", **arguments):
        env = make(f"gui/MiniWoB-{page}-v0", **{"observe": "a11y", **arguments})
        return Episode(env).start(asking=asking)

    return start


def at(verb, x, y):
    return f"{verb}(x={round(x)}, y={round(y)})"


def test_the_tables_name_real_pages():
    assert {*GUIDES, *RULES} <= set(PAGES)
    outlines = [suite(page).templates[0].outline() for page in PAGES]
    assert sum(all(outline) for outline in outlines) == len(GUIDES) >= 24


@pytest.mark.parametrize(
    "page",
    [page if page in SAMPLED else pytest.param(page, marks=pytest.mark.full) for page in GUIDES],
)
def test_every_solution_is_proved(make, count, page):
    env = make(f"gui/MiniWoB-{page}-v0", observe=count("a11y", ("screenshot", "a11y")))
    for seed in range(count(1, 20)):
        proof = verify(env, page, seed)
        assert proof.has_solution
        assert proof.problems == ()


@sampled("page", PAGES, every=2)
def test_doing_nothing_earns_nothing_and_never_times_out(play, count, page):
    episode = play(page, max_steps=2)
    assert len(episode.instruction) > 10
    episode.do("wait(seconds=60)")
    assert episode.is_over == (page in TIMED_GAMES)
    if not episode.is_over:
        episode.do("wait(seconds=1)")
    assert (episode.total, episode.info["score"], episode.info["success"]) == (0, 0, False)
    for seed in range(count(1, 100)):
        assert not episode.start(seed).succeeds("done()")
        assert (episode.total, episode.info["milestones"]) == (0, "")


def test_a_slow_answer_loses_nothing(play):
    episode = play("enter-text").do(*["wait(seconds=60)"] * 3)
    for action in episode.env.unwrapped.solution():
        episode.do(action)
    assert (episode.total, episode.info["score"]) == (pytest.approx(1), 1)


def test_the_first_result_stands(play):
    episode = play("enter-text", '"(.*)"').do("click(id=2)")
    assert not episode.succeeds(f'type(text="\\t \\t{episode.asked[0]}")')
    assert episode.info["milestones"] == "text focused"
    assert play("click-test").succeeds('click(name="Click Me!", count=3)')


def test_a_wrong_card_has_a_score_but_no_success(play):
    episode = play("find-greatest")
    outcomes = []
    for index in range(3):
        episode.again().do(episode.view.click("generic", index=index), SUBMIT)
        outcomes.append((episode.info["score"], episode.info["success"], episode.total))
    assert sorted(outcomes) == [(0.1, False, 0), (0.1, False, 0), (1, True, 1)]


def test_one_of_two_goals_is_half_the_progress_and_no_success(play):
    episode = play("login-user", '"(.*?)"')
    episode.do(episode.view.click("textbox"), f'type(text="{episode.asked[0]}")')
    assert not episode.succeeds('click(name="Login")')
    assert episode.info["progress"] == 0.5


def test_typing_and_deleting_in_a_loop_earns_nothing(play):
    episode = play("enter-text", '"(.*)"').do("click(id=2)")
    before = episode.total
    for _ in range(9):
        assert episode.do(f'type(text="{episode.asked[0]}")').total > before
        assert episode.do('key(keys="ctrl+a")', 'key(keys="delete")').total == pytest.approx(before)


def test_every_milestone_without_submitting_is_below_success(play):
    episode = play("enter-text", '"(.*)"').do("click(id=2)")
    assert not episode.succeeds(f'type(text="{episode.asked[0]}")', "done()")
    assert episode.total == pytest.approx(0.5)


def test_ticking_every_box_earns_nothing(play):
    episode = play("click-checkboxes-large")
    boxes = episode.view.find_all("checkbox")
    assert len(boxes) > episode.instruction.count(",") + 1
    assert not episode.succeeds(*(f"click(id={box.id})" for box in boxes), SUBMIT)
    assert (episode.total, episode.info["score"]) == (pytest.approx(0), 0)


def test_the_splits_share_no_name(play):
    def names(split):
        episode = play("enter-text", split=split)
        return {episode.start(seed, '"(.*)"').asked for seed in range(15)}

    assert not names("train") & names("test")


def _bisector(vertex, *ends):
    directions = [complex(*end) - complex(*vertex) for end in ends]
    return sum(each / abs(each) for each in directions)


def _on_canvas(vertex, direction):
    """Return the farthest point of a ray that can be clicked."""
    points = (complex(*vertex) + direction / abs(direction) * far for far in range(60, 0, -1))
    return next((p.real, p.imag) for p in points if 3 < p.real < 145 and 53 < p.imag < 175)


@pytest.mark.parametrize(
    ("page", "answer"),
    [
        ("circle-center", lambda centre: centre),
        ("find-midpoint", lambda a, b: ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2)),
        ("bisect-angle", lambda *dots: _on_canvas(dots[0], _bisector(*dots))),
        ("right-angle", lambda a, b: _on_canvas(b, (complex(*a) - complex(*b)) * 1j)),
    ],
)
def test_a_well_placed_point_passes_and_a_poor_one_does_not(play, page, answer):
    episode = play(page)
    x, y = answer(*episode.dots())
    assert episode.succeeds(at("click", x, y), SUBMIT)
    nearby = [at("click", x + dx, y + dy) for dx, dy in ((8, 0), (0, -8))]
    assert not all(episode.again().succeeds(poor, SUBMIT) for poor in nearby)
    assert episode.info["score"] > 0


def test_a_close_colour_passes_and_the_next_named_one_does_not(play):
    episode = play("use-colorwheel", "gold")
    for colour, passes in ("ffd700", True), ("f8d008", True), ("ffff00", False):
        episode.again().do(episode.view.click("textbox"), 'key(keys="ctrl+a")')
        assert episode.succeeds(f'type(text="{colour}\\t\\n")') == passes


def test_a_line_through_the_dot_passes_in_one_drag(play):
    episode = play("draw-line", "horizontal")
    [(x, y)] = episode.dots()
    assert episode.succeeds(f"drag(x=5, y={y}, to_x=145, to_y={y})", SUBMIT)
    assert not episode.again().succeeds(f"drag(x={x}, y=55, to_x={x}, to_y=150)", SUBMIT)


@pytest.mark.parametrize(("corners", "passes"), [(range(9), True), (range(4), False)])
def test_only_a_whole_circle_passes(play, corners, passes):
    episode = play("draw-circle")
    [(x, y)] = episode.dots()
    angles = [corner * math.pi / 4 for corner in corners]
    first, *rest = (at("move", x + 20 * math.cos(a), y + 20 * math.sin(a)) for a in angles)
    assert episode.succeeds(first, "mouse_down()", *rest, "mouse_up()", SUBMIT) == passes


def test_no_number_is_not_an_even_number(play):
    assert not play("generate-number", "even").succeeds(SUBMIT)


def test_the_delay_that_is_asked_for_passes(play):
    episode = play("button-delay", r"wait (\d)")
    wait = f"wait(seconds={episode.asked[0]})"
    assert episode.succeeds('click(name="ONE")', wait, 'click(name="TWO")')


def test_following_the_circle_passes(play):
    episode = play("chase-circle").do("wait(seconds=0)")
    while not episode.is_over:
        episode.do(at("move", *episode.dots()[0]))
    assert episode.info["success"]


def test_hovering_on_the_coloured_square_passes(play):
    episode = play("hover-shape", observe=("screenshot", "a11y")).do("wait(seconds=0)")
    squares = [each.box.center for each in episode.view.find_all("graphics-symbol")]
    while not episode.is_over:
        pixels = episode.env.unwrapped.steps[-1].observation["screenshot"]
        colours = [tuple(pixels[y, x]) for x, y in squares]
        episode.do(at("move", *squares[colours.index(min(colours, key=colours.count))]))
    assert episode.info["success"]


def test_catching_every_moving_circle_passes(play):
    episode = play("moving-items").do("wait(seconds=0)")
    while not episode.is_over:
        inside = [(x, y) for x, y in episode.dots() if 20 < x < 140]
        episode.do(at("click", *inside[0]) if inside else "wait(seconds=0.2)")
    assert (episode.info["score"], episode.info["success"]) == (1, True)


def test_the_terminal_judges_the_extension_and_shows_markup_as_text(play):
    episode = play("terminal", r"\.sh$").do('type(text="<button>Pay</button>\\n")')
    assert not episode.view.find_all("button")
    episode.do('type(text="ls\\n")')
    listing = next(each.name for each in episode.view.elements[1:] if ".sh" in each.name)
    for file in listing.split():
        assert episode.again().succeeds(f'type(text="rm {file}\\n")') == file.endswith(".sh")


@pytest.mark.parametrize(("hour", "passes"), [(10, True), (7, False)])
def test_an_event_must_begin_within_its_hours(play, hour, passes):
    episode = play("daily-calendar", r'a (?:1 hour|60 mins) event named "(.*)", between 8AM')
    episode.do(f"scroll(amount={hour - 1})")
    label = episode.view.find("text", f"{hour}am").box
    episode.do(f"drag(x=100, y={label.y + 8}, to_x=100, to_y={label.y + 30})")
    episode.do('click(name="Event name")', f'type(text="{episode.asked[0]}")')
    assert episode.succeeds('click(name="Create")') == passes


def _search_flight(episode, origin=None):
    details = dict(re.findall(r"(\w[\w ]*): ([^;.]*)", episode.instruction))

    def click(pattern, role=None):
        found = [each for each in episode.view.find_all(role) if re.match(pattern, each.name)]
        episode.do(*(f"click(id={each.id})" for each in found[:1]))

    cities = {"From": origin or details["Departure City"], "To": details["Destination City"]}
    for field, city in cities.items():
        name = city.removesuffix(" DC")
        click(field, "textbox")
        episode.do('key(keys="ctrl+a")', f'type(text="{name}")')
        click(rf"(\w\w\w - )?{name}")
    if details.get("Ticket Type") == "One-way":
        click("One-way")
    for field, key in ("Depart", "Departure Day"), ("Return", "Returning Day"):
        if key in details:
            click(field, "textbox")
            click(f"{details[key]}$", "link")
            click("Done")
    for _ in range(1, int(details.get("Passengers", 1))):
        click(r"\+")
    if details.get("Seat type") == "First":
        click("More search options")
        click("First")
    click("Find Flights|Search$", "button")
    return episode.succeeds()


@sampled("page", [page for page in PAGES if page.startswith("flight.")], every=4)
def test_a_flight_search_passes_only_from_the_right_city(play, count, page):
    episode = play(page)
    for seed in range(count(1, 20)):
        assert _search_flight(episode.start(seed))
    assert not _search_flight(episode.again(), "Anchorage")
    assert episode.info["score"] > 0.5
