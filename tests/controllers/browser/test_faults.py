import contextlib
import gc
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import gymnasium as gym
import psutil
import pytest

from gui_gym import BackendError, Milestone, SetupError
from gui_gym.controllers.browser.process import find_browser
from gui_gym.settings import Settings
from tests.pages import browser_processes, kill_browser, page_task, same, sampled

OWNER = """
import gymnasium as gym, os, sys
env = gym.make("gui_gym:gui/Web-page-v0", url=sys.argv[1], instruction="Wait.")
env.reset()
if os.fork() == 0:
    sys.stdin.read()
    os._exit(0)
print(env.unwrapped.state.controller.tab.browser.process.pid, flush=True)
sys.stdin.read()
"""


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def all_end(processes):
    deadline = time.monotonic() + 20
    while any(map(is_running, processes)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return not any(map(is_running, processes))


@sampled(
    "handler",
    [
        "for (;;);",
        "setTimeout(() => { for (;;); })",
        "(function again() { Promise.resolve().then(again) })()",
        "window.onscroll = () => { for (;;); }; window.scrollTo(0, 50)",
    ],
    every=3,
)
def test_hanging_the_page_is_the_agents_failure_and_spares_its_neighbour(
    show, monkeypatch, handler
):
    html = f"""<button onclick="seen = 1">Work</button><button onclick="{handler}">Hang</button><p style="height:900px">"""
    page, neighbour = (
        show(html, milestones=[Milestone("work", lambda s: s.app)]) for _ in range(2)
    )
    first = page.observation
    assert page.do('click(name="Work")').reward == 0.5
    with monkeypatch.context() as patch:
        patch.setattr("gui_gym.controllers.browser.tab.HANG_CPU_SECONDS", 0.2)
        assert page.try_to('click(name="Hang")') == "the page stopped responding"
    assert (page.terminated, page.reward, page.info["success"]) == (True, -0.5, False)
    assert neighbour.do('click(name="Work")').seen == 1
    assert same(page.reset().observation, first)


@pytest.mark.parametrize("victim", ["everything", "--type=renderer"])
@pytest.mark.parametrize("harm", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "stalled"])
def test_a_broken_browser_is_an_error_and_the_next_reset_recovers(show, victim, harm):
    page = show("<button>Go</button>", env={"timeout": 27})  # A browser of its own.
    first, processes = page.observation, browser_processes(page.env)
    # Only what is about to be stalled gets less time.
    shared = page.env.unwrapped.state.controller._tabs.shared
    shared.timeout = 0.2
    if victim == "everything":
        shared.browser.connection._timeout = 0.2
    for process in processes[1:]:
        with contextlib.suppress(psutil.NoSuchProcess):
            if victim == "everything" or victim in " ".join(process.cmdline()):
                process.send_signal(harm)
    with pytest.raises(BackendError):
        page.do('click(name="Go")')
    with pytest.raises(gym.error.ResetNeeded):
        page.do("done()")
    assert same(page.reset().observation, first)
    page.env.close()
    assert all_end(processes)


def test_a_browser_that_died_between_episodes_goes_unnoticed(show):
    page = show("Hello")
    kill_browser(page.env)
    assert page.reset().names() == ["Hello"]


def test_old_documents_do_not_pile_up_in_a_tab(make):
    env = make("gui/MiniWoB-click-checkboxes-v0", observe="a11y")
    for seed in range(29):
        env.reset(seed=seed)
    [counters] = env.unwrapped.state.controller.tab.run(("Memory.getDOMCounters", {}))
    assert counters["documents"] < 20


def test_envs_share_a_browser_up_to_the_limit(show):
    pages = [show("", env={"envs_per_browser": 2}) for _ in range(3)]
    first, second, third = (browser_processes(page.env)[0] for page in pages)
    assert first == second != third


def test_making_and_closing_leaves_no_process_file_or_descriptor(count, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    gc.collect()
    processes, descriptors = [], psutil.Process().num_fds()
    for _ in range(count(2, 50)):
        with gym.make("gui/Task-v0", task=page_task("Hello"), timeout=29) as env:
            env.reset()
            processes += browser_processes(env)
    assert all_end(processes)
    assert list(tmp_path.iterdir()) == []
    assert psutil.Process().num_fds() <= descriptors


@sampled("delay", [0.005, 0.05, 0.15, 0.3], every=2)
def test_ctrl_c_during_reset_leaves_a_usable_env_and_nothing_else(make, delay):
    before = set(psutil.Process().children(recursive=True))
    env = make("gui/Task-v0", task=page_task("Hello"), timeout=28)

    def reset_until_interrupted():
        while True:  # Python drops an interrupt that lands in a finaliser.
            timer = threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT))
            timer.start()
            while timer.is_alive():
                env.reset()
            env.reset()

    with pytest.raises(KeyboardInterrupt):
        reset_until_interrupted()
    assert "Hello" in env.reset()[0]["a11y"]
    env.close()
    assert all_end(set(psutil.Process().children(recursive=True)) - before)


def test_a_killed_owner_takes_its_browser_and_folder_along_and_no_other(show, tmp_path_factory):
    file = tmp_path_factory.mktemp("page") / "page.html"
    file.write_text("Hello")
    temporary, other_run = tmp_path_factory.mktemp("t"), show("Other")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = {**os.environ, "TMPDIR": str(temporary)}
    with subprocess.Popen([sys.executable, "-c", OWNER, file], env=environment, **pipes) as owner:
        launcher = psutil.Process(int(owner.stdout.readline()))
        processes = [launcher, *launcher.children(recursive=True)]
        assert list(temporary.iterdir())
        owner.kill()
        assert all_end(processes)
    assert list(temporary.iterdir()) == []
    assert other_run.do("wait()").names() == ["Other"]


@pytest.mark.parametrize(
    ("browser", "fix"), [("no-such-browser", "GUI_GYM_BROWSER"), ("false", "gui-gym setup web")]
)
def test_a_missing_or_broken_browser_is_named_by_the_first_reset(make, browser, fix):
    env = make("gui/Task-v0", task=page_task(""), browser=browser)
    with pytest.raises(SetupError, match=fix):
        env.reset()


def test_a_browser_that_has_worked_and_is_killed_as_it_starts_is_a_fault_to_retry(make, tmp_path):
    doomed, program = tmp_path / "doomed", tmp_path / Path(real := find_browser(Settings())).name
    program.write_text(f'#!/bin/sh\nrm {doomed} 2>&- && kill -9 $$\nexec {real} "$@"\n')
    program.chmod(0o755)
    first, second = (make("gui/Task-v0", task=page_task(""), browser=str(program)) for _ in "12")
    first.reset()
    first.close()
    doomed.touch()
    with contextlib.suppress(BackendError):
        second.reset()
    assert not doomed.exists()
    assert second.reset()[0]["instruction"]


@pytest.mark.parametrize(("user", "sandboxed"), [(0, False), (1000, True)])
def test_the_sandbox_is_off_only_for_root(make, monkeypatch, tmp_path, user, sandboxed):
    recorder = tmp_path / "browser"
    recorder.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/flags\n')
    recorder.chmod(0o755)
    monkeypatch.setattr("os.geteuid", lambda: user)
    with pytest.raises(SetupError):
        make("gui/Task-v0", task=page_task(""), browser=str(recorder)).reset()
    assert ("--no-sandbox" not in (tmp_path / "flags").read_text()) == sandboxed
