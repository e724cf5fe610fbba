"""`gui-gym play` as a person uses it, in a real browser."""

import contextlib
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from gui_gym.controllers.browser.process import find_browser
from gui_gym.runs.demonstrations import Library, ReplayAgent
from gui_gym.runs.evaluation import evaluate
from gui_gym.runs.folder import RunFolder
from gui_gym.settings import Settings

ENV = "gui/MiniWoB-enter-text-v0"
expect.set_options(timeout=30_000)


@contextlib.contextmanager
def playground(out, *options):
    command = [
        Path(sys.executable).with_name("gui-gym"),
        "play",
        ENV,
        "--no-open",
        "--out",
        out,
        *options,
    ]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process,
        sync_playwright() as playwright,
    ):
        try:
            address = next(line.strip() for line in process.stdout if line.startswith("http"))
            page = playwright.chromium.launch(executable_path=find_browser(Settings())).new_page()
            page.goto(address)
            expect(page.get_by_role("application")).to_have_attribute("viewBox", "0 0 160 210")
            yield page, address, process
        finally:
            process.send_signal(signal.SIGINT)


def click_on(page, role):
    line = next(
        line for line in page.locator("#tree span").all_inner_texts() if line.startswith(role)
    )
    x, y, width, height = map(int, line.split("box=")[1].split()[0].split(","))
    frame = page.locator("#frame").bounding_box()
    zoom = frame["width"] / 160
    page.mouse.click(frame["x"] + (x + width / 2) * zoom, frame["y"] + (y + height / 2) * zoom)


class Hasty:
    def reply(self, turn):
        return ["click(id=2)", 'type(text="wrong")', 'click(name="Submit")'][len(turn.replies)]


def test_a_person_takes_over_a_failure_and_the_retry_uses_the_correction(tmp_path):
    assert evaluate(ENV, Hasty(), tmp_path / "failed", seed=4).success_rate == 0
    [file] = (tmp_path / "failed").glob("episodes/*")
    with playground(tmp_path / "demos", "--take-over", file, "--step", "2") as (page, _, _):
        expect(page.locator("#steps code")).to_have_text(["click(id=2)"])
        wanted = page.get_by_label("Instruction").input_value().split('"')[1]
        page.get_by_role("application").focus()
        page.keyboard.type(f"{wanted}x")
        page.keyboard.press("Backspace")
        expect(page.locator("#milestones .success")).to_have_count(2)
        click_on(page, "button")
        expect(page.get_by_role("status")).to_have_text("success")
        expect(page.locator("#save")).to_have_text("Saved")
    assert (
        evaluate(
            ENV, ReplayAgent(Library(tmp_path / "demos")), tmp_path / "retry", seed=4
        ).success_rate
        == 1
    )


def test_an_agent_is_watched_and_only_the_page_with_the_token_is_obeyed(tmp_path):
    with playground(tmp_path, "--agent", "solution") as (page, address, process):
        assert {each.laddr.ip for each in psutil.Process(process.pid).net_connections()} == {
            "127.0.0.1"
        }
        origin = address.split("/#")[0]
        with requests.Session() as stranger:
            stranger.trust_env = False
            for headers in ({}, {"X-Token": "guess"}):
                assert (
                    stranger.post(
                        f"{origin}/act", json={"action": "fail()"}, headers=headers
                    ).status_code
                    == 403
                )
            assert (
                "frame-ancestors 'none'" in stranger.get(origin).headers["Content-Security-Policy"]
            )
        page.get_by_role("button", name="Run the agent").click()
        expect(page.get_by_role("status")).to_have_text("success")
        page.get_by_label("Instruction").fill("<b>Do something else</b>")
        page.get_by_role("button", name="Run the agent").click()
        expect(page.get_by_role("status")).to_have_text("Over")
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.locator("#save")).to_have_text("Saved")
    first, second = RunFolder(tmp_path).episodes()
    assert (first.success, second.success, second.instruction) == (
        True,
        False,
        "<b>Do something else</b>",
    )
    assert pytest.approx(1) == first.total_reward
