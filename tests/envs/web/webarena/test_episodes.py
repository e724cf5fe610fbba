"""Small tasks in WebArena's format, played in the real browser."""

import contextlib
import json
import socket
from types import SimpleNamespace

import pytest

from gui_gym import BackendError, SetupError, load_tasks
from gui_gym.controllers.vm import AlreadyPlayedError
from gui_gym.envs.web.webarena.files import RULES
from gui_gym.errors import ConfigError, ServiceError
from gui_gym.runs.capacity import usable_envs
from gui_gym.runs.upstream import upstream_report
from tests.damage import damaged, fuzz, reshaped
from tests.endpoints import Answer, completion, judged_by
from tests.envs.web.webarena.stand_ins import SECRET, literal_judge, page
from tests.pages import Played, sampled

pytestmark = pytest.mark.usefixtures("warm_browser")

FORM = '<form method=post><input aria-label=Bio name="product[bio]" value="{}"><button>Save</button></form>'
FIELD = "document.querySelector('[name=\"product[bio]\"').value"
TYPE_IT = ('click(name="Bio")', 'type(text="robot")')


def written(checks, **fields):
    kinds = {
        "reference_answers": "string_match",
        "reference_url": "url_match",
        "program_html": "program_html",
    }
    return {
        "task_id": 1000,
        "sites": ["reddit"],
        "intent": "Do it.",
        "start_url": "__REDDIT__",
        "storage_state": "./.auth/reddit_state.json",
        "eval": {"eval_types": [kinds[key] for key in checks if key in kinds], **checks},
        **fields,
    }


def showing(url, locator="", **wanted):
    contents = wanted or {"must_include": ["robot"]}
    return {"program_html": [{"url": url, "locator": locator, "required_contents": contents}]}


QUESTION = {"reference_answers": {"must_include": ["12"]}}
JUDGED = {"reference_answers": {"fuzzy_match": ["7 min"]}}
IMPOSSIBLE = {"reference_answers": {"fuzzy_match": "N/A"}, "string_note": "it is locked"}
BIO = showing("__REDDIT__/me", "document.querySelector('p').outerText", exact_match="robot")


@pytest.fixture
def file(tmp_path):
    def file(*tasks):
        (path := tmp_path / "tasks.json").write_text(json.dumps(tasks))
        return path

    return file


@pytest.fixture
def arena(make, sites, file):
    def arena(checks, settings=None, **fields):
        path = file(written(checks, **fields))
        arguments = {"size": (400, 300), "observe": "a11y", **sites.settings, **(settings or {})}
        return make("gui/WebArena-v0", tasks=path, **arguments)

    return arena


@pytest.fixture
def profile(sites, tmp_path):
    """A form at the front page, which saves to a file that `/me` shows."""
    (saved := tmp_path / "reddit.bio").write_text("")

    def form(asked):
        if asked.body:
            saved.write_text(asked.body.decode().partition("=")[2])
        return FORM.format(saved.read_text())

    sites["__REDDIT__"] = form
    sites["__REDDIT__/me"] = lambda _: f"<p>{saved.read_text()}</p>"
    return saved


def scores(played):
    return played.info["score"], played.env.unwrapped.steps[-1].upstream_score


def test_saved_work_passes_and_the_check_leaves_the_agents_page_alone(arena, profile, sites):
    played = Played(arena(BIO))
    assert played.observation["instruction"] == f"Do it.\n\n{RULES}"
    assert played.info["backend"] == "chromium, sites not reset between tasks"
    played.do(*TYPE_IT, 'click(name="Save")', "done()")
    assert (scores(played), played.reward) == ((1, 1), 1)
    assert played.env.unwrapped.state.controller.browser.url == sites.at("__REDDIT__/")
    checked = [x.headers["cookie"] for x in sites.asked["reddit"] if x.path == "/me"]
    assert checked == [f"id={SECRET}"] * 2, "once at reset and once at the end, signed in"


@pytest.mark.parametrize("locator", [FIELD, ""])
def test_text_that_was_typed_but_never_saved_fails(arena, sites, locator):
    echo = '<p oninput="lastChild.textContent = firstChild.value"><input aria-label=Bio name="product[bio]"> </p>'
    sites["__REDDIT__"] = echo
    assert scores(Played(arena(showing("last", locator))).do(*TYPE_IT, "done()")) == (0, 1)


def test_milestones_follow_the_agents_page_and_load_nothing(arena, sites):
    sites["__REDDIT__/contact"] = "<input aria-label=Bio>"
    checks = {
        "reference_url": "__REDDIT__/contact",
        **showing("last", "document.querySelector('input').value"),
    }
    played = Played(arena(checks))
    sites.asked["reddit"].clear()
    assert played.do(f'goto(url="{sites.at("__REDDIT__/contact")}")').info["progress"] == 0.5
    assert played.do(*TYPE_IT).info["milestones"] == "at the address,page check 1"
    assert [x.path for x in sites.asked["reddit"] if "icon" not in x.path] == ["/contact"]
    assert played.do('key(keys="backspace")').reward == -0.25
    assert played.do('type(text="t")', "done()").info["success"]


def test_an_error_page_is_not_the_page_that_was_wanted(arena, sites):
    sites["__REDDIT__/robot"] = page("There is no robot here", 404)
    assert scores(Played(arena(showing("__REDDIT__/robot"))).do("done()")) == (0, 1)
    played = Played(arena({"reference_url": "__REDDIT__/robot"}))
    assert scores(played.do(f'goto(url="{sites.at("__REDDIT__/robot")}")', "done()")) == (0, 1)


def test_the_agents_address_is_never_run_and_its_errors_are_its_own(arena, sites):
    checks = showing("func:reddit_get_post_url('__last_url__')", "document.body.outerText")
    sites["__REDDIT__/f/a/1"] = page("robot", 500)
    played = Played(arena(checks))
    played.do(f"goto(url=\"{sites.at('__REDDIT__/f/a/1/')}x'+str(1/0)+'\")", "done()")
    assert played.info["score"] == 0


def test_an_open_dialog_is_scored(arena, sites):
    sites["__REDDIT__"] = "<button onclick=alert(1)>Go</button>"
    played = Played(arena({**QUESTION, "reference_url": "__REDDIT__"}))
    assert played.do('click(name="Go")', 'done(answer="12")').info["score"] == 1


def test_only_the_tasks_sites_can_be_reached_and_their_addresses_are_told(arena, sites):
    played = Played(arena(QUESTION, sites=["reddit", "gitlab"]))
    assert f"gitlab is at {sites.at('__GITLAB__')};" in played.observation["instruction"]
    errors = [
        played.try_to(f'goto(url="{sites.addresses[x]}")')
        for x in ("gitlab", "wikipedia", "shopping")
    ]
    assert [bool(each) for each in errors] == [False, False, True]
    more = Played(arena(QUESTION, {"more_origins": f"{sites.at('__SHOPPING__, __MAP__')}"}))
    more.do(f'goto(url="{sites.addresses["shopping"]}")')


def test_giving_up_needs_the_right_reason(arena, monkeypatch):
    endings = {
        'fail(reason="I see that it is locked")': (1, 1),
        'fail(reason="it is too hard")': (0, 1),
        'fail(reason="N/A")': (0, 1),
        "fail()": (0, 1),
        'done(answer="N/A")': (0, 1),
        'done(answer="it is locked")': (0, 1),
        "done()": (0, 0),
    }
    with judged_by(literal_judge, monkeypatch) as asked:
        played = Played(arena(IMPOSSIBLE))
        assert {x: scores(played.reset().do(x)) for x in endings} == endings
        assert len(asked) == 3
        assert scores(Played(arena(JUDGED)).do('fail(reason="7 min")')) == (0, 0)
        none = Played(arena({"reference_answers": {"fuzzy_match": ["no phone"]}}, old_task_id=313))
        for ending in ('fail(reason="no phone")', 'done(answer="no phone")'):
            assert scores(none.reset().do(ending)) == (1, 1)


@sampled("reply", [completion("It is partially correct"), Answer({}, 500)], every=2)
def test_a_judge_that_gives_no_verdict_gives_no_score(arena, monkeypatch, reply):
    with judged_by(lambda _: reply, monkeypatch, timeout=1), pytest.raises(ServiceError):
        Played(arena(JUDGED)).do('done(answer="7 min")')


@sampled("action", ['done(answer="12")', 'done(answer="3")', "fail()", "home()"], every=3)
def test_a_site_that_is_down_gives_no_score(arena, sites, action):
    played = Played(arena(QUESTION))
    sites.is_down = True
    with pytest.raises(ServiceError, match="status 502"):
        played.do(action)
    with pytest.raises(ServiceError, match="status 502"):
        played.reset()
    sites.is_down = False
    assert played.reset().do('done(answer="12")').info["success"]


def test_a_check_that_cannot_be_made_gives_no_score(arena, sites):
    played = Played(arena(BIO))
    sites["__REDDIT__/me"] = page("Oops", 503)
    with pytest.raises(ServiceError, match="could not be checked"):
        played.do("done()")
    played.env.close()
    for locator in ("document.querySelector('[').value", "document.find('p')", "document.body.("):
        with (
            arena(showing("__REDDIT__", locator)) as env,
            pytest.raises(ServiceError, match="broken"),
        ):
            env.reset()
    rating = showing("last", "func:shopping_get_sku_latest_review_rating('B1')")
    sites["__SHOPPING__/rest/V1/products/B1/reviews"] = Answer({"message": "moved"})
    with arena(rating) as env, pytest.raises(ServiceError, match="garbled"):
        env.reset()
    with pytest.raises(SetupError, match="refuses the admin login"):
        arena(rating, {"webarena_shop_login": "admin:other"}).reset()


def test_what_is_missing_is_named_at_reset(arena, sites, tmp_path):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        with pytest.raises(BackendError, match="cannot be reached"):
            arena(
                QUESTION, {"webarena_reddit": "http://{}:{}".format(*refusing.getsockname())}
            ).reset()
    for env, error, words in [
        (arena(QUESTION, {"webarena_reddit": None}), SetupError, "GUI_GYM_WEBARENA_REDDIT"),
        (arena(QUESTION, {"webarena_reddit": "forum:9999"}), ConfigError, "plain address"),
        (arena(QUESTION, {"webarena_auth": tmp_path}), SetupError, "needs the login"),
        (arena(QUESTION, start_url=sites.at("__MAP__")), SetupError, "test.raw.json"),
        (arena(JUDGED), SetupError, "GUI_GYM_JUDGE_URL"),
    ]:
        with pytest.raises(error, match=words):
            env.reset()
    assert sites.asked["map"] == []


@pytest.mark.parametrize("site", ["reddit", "gitlab"])
def test_a_lapsed_login_starts_no_episode(arena, sites, site):
    sites.session = "another"
    env = arena(
        QUESTION, sites=[site], start_url=f"__{site.upper()}__", storage_state=f"{site}_state.json"
    )
    with pytest.raises(SetupError, match=f"no longer signs in to {site}") as refusal:
        env.reset()
    assert SECRET not in str(refusal.value)


def test_without_a_reset_a_task_that_changes_its_site_is_played_once(arena, profile, tmp_path):
    with arena(BIO) as env:
        played = Played(env).do("wait()", "move(x=1, y=1)", "done()").reset()
        assert played.do(*TYPE_IT, 'click(name="Save")', "done()").info["success"]
    for same in ({}, {"task_id": 3, "old_task_id": 1000}):
        with (
            arena(BIO, **same) as env,
            pytest.raises(AlreadyPlayedError, match="already played") as refusal,
        ):
            env.reset()
    [record] = (tmp_path / "state").rglob("*.played")
    assert str(refusal.value).endswith(str(record))
    record.unlink()
    with arena(BIO) as env:
        with pytest.raises(AlreadyPlayedError, match="already passes"):
            env.reset()
        profile.write_text("")
        assert not Played(env).do("done()").info["success"]


def test_a_reset_command_lets_it_be_played_again(arena, profile):
    played = Played(arena(BIO, {"webarena_reset_command": f": > {profile.parent}/{{site}}.bio"}))
    assert played.info["backend"] == "chromium"
    assert played.do(*TYPE_IT, 'click(name="Save")', "done()").info["success"]
    assert not played.reset().do("done()").info["success"]
    played.env.close()
    with pytest.raises(ServiceError, match="ended with 3"):
        arena(BIO, {"webarena_reset_command": "exit 3"}).reset()


def test_two_envs_share_a_site_only_to_read_it(arena, profile):
    first, second = Played(arena(BIO)), arena(BIO, task_id=1001)
    with pytest.raises(SetupError, match="reddit is in use"):
        second.reset()
    assert Played(arena(QUESTION)).do('done(answer="12")').info["success"]
    first.env.close()
    second.reset()


def test_runs_get_as_many_envs_as_is_safe(make, file):
    path = file(written(BIO), written(QUESTION, task_id=1))

    def usable(repeats, **arguments):
        return usable_envs(make("gui/WebArena-v0", tasks=path, **arguments), 8, repeats=repeats)

    assert usable(False) == usable(True, webarena_reset_command="true") == 1
    assert usable(True, read_only="True") == usable(True, task="reddit/1") == 8
    with pytest.raises(SetupError, match="would make the next pass"):
        usable(True)


def test_loaded_tasks_play_in_the_env_for_any_task(make, sites, file):
    [task] = load_tasks(file(written(QUESTION)))
    played = Played(make("gui/Task-v0", task=task, **sites.settings))
    assert scores(played.do('done(answer="112")')) == (0, 1)


def test_the_upstream_report_is_out_of_every_task(file):
    path = file(written(QUESTION), written(QUESTION, task_id=1))
    episode = SimpleNamespace(task="reddit/1", backend="chromium", unscored="", upstream_score=1)
    report = upstream_report([episode], path, max_steps=30, size=(1280, 720))
    assert (report["domains"]["reddit"]["score"], report["not_played"]) == (0.5, ["reddit/1000"])


@pytest.mark.parametrize(
    ("task", "words"),
    [
        (
            written(showing("func:__import__('os').system('true')")),
            r"program_html\[0\].url: unknown helper",
        ),
        (written(showing("func:reddit_get_post_url(exit())")), "does not take the arguments"),
        (
            written(showing("last", "func:gitlab_get_project_member_role(__page__, 'a')")),
            "did you mean",
        ),
        (written(showing("last", "lambda: 1")), "a locator is empty, or"),
        (written(showing("file:///tmp/page.html")), "must begin with http"),
        (written({"reference_url": "http://[::1/a"}), "is not an address"),
        (written(showing("last", one_of=["a"])), "unknown key 'one_of'"),
        (written(showing("last", must_include=[])), "any page would pass"),
        (written({"reference_answers": {"must_include": ["a |OR| "]}}), "must not be empty"),
        (written({"reference_answers": None}), "asks for nothing"),
        (written({"reference_answers": {"fuzzy_match": "N/A"}}), "string_note"),
        (written(QUESTION, start_url="__CLASSIFIEDS__"), "unknown site 'classifieds'"),
        (written(QUESTION, intent=None), r"\[0\].intent: this is missing"),
    ],
)
def test_a_mistake_is_refused_on_loading(file, task, words):
    with pytest.raises(ConfigError, match=words):
        load_tasks(file(task))


def test_any_task_is_loaded_or_refused(file, count):
    helpers = showing(
        "func:reddit_get_post_url('__last_url__')",
        "func:gitlab_get_project_memeber_role(__page__, 'ada')",
    )
    sound = [
        written(each) for each in (QUESTION, IMPOSSIBLE, {**helpers, "reference_url": "http://a/"})
    ]
    texts = damaged([json.dumps(each) for each in sound], ["func:", " |OR| ", "__MAP__"])

    @fuzz(count(100, 3000), reshaped(sound).map(json.dumps) | texts)
    def check(text):
        (path := file()).write_text(text)
        with contextlib.suppress(ConfigError):
            assert load_tasks(path)
