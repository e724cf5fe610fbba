"""The report, opened as a file in a real browser."""

import pytest
from playwright.sync_api import expect, sync_playwright

from gui_gym.agents.protocol import Reply
from gui_gym.controllers.browser.process import find_browser
from gui_gym.runs.evaluation import evaluate
from gui_gym.runs.rollout import Job, play
from gui_gym.settings import Settings
from tests.switchboard import switch_env, switch_task, toggle

MARKUP = "</script><img src=x onerror='document.title=1'><!-- $data"
expect.set_options(timeout=30_000)


class EveryTenth:
    def reply(self, turn):
        solves = turn.env.unwrapped.np_random_seed % 10 == 0
        route = ["click(x=30, y=10)", toggle("a"), toggle("b") if solves else MARKUP, "done()"]
        return Reply(route[len(turn.replies)], text=MARKUP)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser(Settings()))


@pytest.fixture(scope="module")
def episodes(count):
    return count(120, 1000)


@pytest.fixture(scope="module")
def run_folder(tmp_path_factory, episodes):
    folder = tmp_path_factory.mktemp("run")
    task = switch_task(name=MARKUP, instruction=MARKUP)
    evaluate("Task", EveryTenth(), folder, episodes=episodes, num_envs=1, task=task, size=(40, 20))
    return folder


@pytest.fixture
def report(browser, run_folder):
    with browser.new_page() as page:
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", errors.append)
        page.goto((run_folder / "report.html").as_uri())
        yield page
        assert errors == []
        assert all(url.startswith(run_folder.as_uri()) for url in requests)
        assert sum("replays/" in url for url in requests) <= 2


def test_many_episodes_are_summed_up_and_filtered(report, episodes):
    expect(report.locator("#cards b").first).to_have_text("10%")
    expect(report.locator("#episodes a")).to_have_count(100)
    report.get_by_label("Outcome").select_option("success")
    expect(report.get_by_role("status")).to_have_text(f"{episodes // 10} of {episodes} episodes")
    report.locator("#episodes a").nth(3).click()
    expect(report.locator("#episode-facts")).to_contain_text("seed 30")
    report.get_by_label("Search").fill("nothing like it")
    expect(report.locator("#episodes a")).to_have_count(0)


def test_a_replay_draws_the_action_and_lights_milestones_up(report):
    expect(report.locator("#gesture circle")).to_have_attribute("cx", "30")
    expect(report.locator("#canvas")).to_have_attribute("viewBox", "0 0 40 20")
    expect(report.locator("#milestones .success")).to_have_count(0)
    report.get_by_label("Next step").click()
    report.keyboard.press("ArrowRight")
    expect(report.locator("#milestones .success")).to_have_text(["a"])
    expect(report.locator("#earned")).to_contain_text("0.25")
    expect(report.locator("#tree")).to_contain_text('switch "a"')


def test_text_from_pages_and_models_stays_text(report):
    expect(report.locator("#instruction")).to_have_text(MARKUP)
    expect(report.locator("#words")).to_have_text(MARKUP)
    expect(report.locator("img")).to_have_count(0)


def test_an_episode_and_an_env_display_themselves(browser):
    env = switch_env(switch_task(instruction=MARKUP))
    [episode] = play([env], type("Quitter", (), {"reply": lambda *_: "done()"})(), [Job(0)])
    with browser.new_page() as page:
        page.set_content(episode._repr_html_() + env._repr_html_())
        replay = page.frame_locator("iframe")
        expect(replay.locator("#instruction")).to_have_text(MARKUP)
        expect(replay.locator("#canvas")).to_have_attribute("viewBox", "0 0 4 3")
        expect(page.locator("b")).to_have_text(MARKUP)
        expect(page.locator("img")).to_have_count(1)
