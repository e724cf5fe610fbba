"""The browser getters and steps, against a real Chromium with a debugging port of its own."""

import contextlib
import shutil
import subprocess

import pytest

from gui_gym.envs.files.steps import STEPS, Stage, _Visit
from gui_gym.rewards.getters import Look
from gui_gym.rewards.getters.inside.devtools import Browser
from gui_gym.rewards.office.pdf import Pdf
from tests.controllers.vm.machine import wait_until
from tests.endpoints import Answer, endpoint
from tests.rewards.getters.guests import PaperGuest, read


def site(asked):
    page = f"<title>{asked.path}</title><p>Cart of {asked.headers.get('cookie')} {'é' * 70_000}"
    headers = {"Content-Type": "text/html; charset=utf-8", "Set-Cookie": "user=ann; Max-Age=999"}
    return Answer(page.encode() if asked.path == "/cart" else page[:40].encode(), headers=headers)


@contextlib.contextmanager
def chromium(guest):
    profile = guest.place("~/.config/google-chrome")
    announced = profile / "DevToolsActivePort"
    announced.unlink(missing_ok=True)
    command = [
        *(
            shutil.which("chromium"),
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--no-first-run",
        ),
        *("--remote-debugging-port=0", f"--user-data-dir={profile}", "--password-store=basic"),
        *("--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
        *("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "about:blank"),
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as browser:
        try:
            wait_until(lambda: announced.exists() and "\n" in announced.read_text(), 60)
            guest.port = int(announced.read_text().split()[0])
            yield Stage(Look(guest, guest.port))
            # It may hang up before it replies.
            gone = contextlib.suppress(ConnectionError, ValueError)
            with contextlib.closing(Browser(guest.port)) as line, gone:
                line.call("Browser.close")
            browser.wait(60)
        finally:
            browser.terminate()
            guest.port = None


@pytest.fixture
def guest(tmp_path):
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    return PaperGuest(tmp_path, "linux")


def test_tabs_pages_cookies_and_history(guest):
    with endpoint(site) as (origin, _), chromium(guest) as stage:
        assert read(guest, "cookie_data") == []
        STEPS["chrome_open_tabs"](
            stage, urls_to_open=[f"{origin}/{x}" for x in ("a", "b?q=1", "c")]
        )
        STEPS["chrome_close_tabs"](stage, urls_to_close=[f"{origin}/c"])
        assert "Cart of user=ann" in read(guest, "page_info", url=f"{origin}/cart")["content"]
        assert "Cart of" in Pdf(read(guest, "pdf_from_url", path=f"{origin}/d")).text
        assert [tab["title"] for tab in read(guest, "open_tabs_info")] == ["/b?q=1", "/a"]
        assert read(guest, "active_tab_url_parse", parse_keys=["q"]) == {"q": "1"}
        assert read(guest, "cookie_data") == [(0, "127.0.0.1")]
    assert f"{origin}/a" in [row[0] for row in read(guest, "history")]
    assert read(guest, "chrome_font_size") == {"default_font_size": 16}
    visit = _Visit(url="https://videos.test/", title="Клип", visit_time_from_now_in_seconds=60)
    STEPS["update_browse_history"](stage, history=[visit])
    assert [row[:2] for row in read(guest, "history")] == [("https://videos.test/", "Клип")]


@pytest.mark.full
def test_the_browser_keeps_a_history_that_was_filled_in(guest):
    with endpoint(site) as (origin, _), chromium(guest) as stage:
        STEPS["chrome_open_tabs"](stage, urls_to_open=[origin])
    STEPS["update_browse_history"](
        stage, history=[_Visit(url="https://videos.test/", title="Clip")]
    )
    with endpoint(site) as (origin, _), chromium(guest) as stage:
        STEPS["chrome_open_tabs"](stage, urls_to_open=[f"{origin}/later"])
    assert {row[0] for row in read(guest, "history")} == {"https://videos.test/", f"{origin}/later"}
