"""`gui/SPA-v0` through real adb on the test device, with real OCR and a scripted judge."""

import pytest

from gui_gym.runs.evaluation import evaluate
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.judging import judge_run
from tests.controllers.android.fixtures import adb, plug_in  # noqa: F401
from tests.controllers.android.screens import Widget, button
from tests.endpoints import completion, judged_by
from tests.spa import SINGLE, middle_of_the_red, pictures_in, words_in


@pytest.fixture
def timer(plug_in):  # noqa: F811
    def first_screen(phone):
        return [Widget("Timers"), button("New", lambda: phone.show([Widget("泡茶 8:00")]))]

    phone = plug_in(size=(1080, 2400))
    phone.install("org.example.timer", first_screen, activity=".Main")
    return phone


@pytest.fixture
def tasks(tmp_path):
    (tmp_path / "tasks.csv").write_text("\n".join(SINGLE.splitlines()[:3]), encoding="utf-8")
    return tmp_path / "tasks.csv"


def test_a_task_is_paid_when_its_last_step_is_judged(timer, tasks, make, monkeypatch):
    env = make("gui/SPA-v0", tasks=tasks, task="CHN/timer_0", **timer.settings)
    with judged_by(lambda _: completion("Result: 1"), monkeypatch) as asked:
        env.reset()
        assert (env.step("done()")[1], asked) == (0, [])
        env.reset()
        assert env.step("click(x=300, y=110)")[1] == 0
        _, reward, terminated, _, info = env.step("done()")
    assert (reward, terminated, info["success"]) == (1, True, True)
    assert words_in(asked[0]).startswith("Task: 设置一个")
    # Fault scenario 22: the device is twice the size of what the agent and the judge see.
    assert timer.taps[-1] == pytest.approx((600, 220), abs=2)
    assert middle_of_the_red(pictures_in(asked[0])[0]) == pytest.approx((300, 110), abs=1)


class NeverDone:
    def reply(self, turn):
        return "wait(seconds=0)" if turn.replies else 'click(name="New")'


def test_a_run_is_judged_later_with_no_device_and_no_task_file(timer, tasks, tmp_path, monkeypatch):
    out = tmp_path / "run"
    arguments = {"judge": "later", "action_mode": "no_action", "size": (270, 600), **timer.settings}
    with judged_by(lambda _: completion("Result: 1"), monkeypatch) as asked:
        summary = evaluate("SPA", NeverDone(), out, tasks=tasks, **arguments)
        assert (summary.scored, summary.judging.awaiting, asked) == (0, 2, [])
        tasks.unlink()
        commands = len(timer.commands)
        summary = judge_run(out)
    outcomes = [(x.task, x.actions, x.ending, x.success) for x in RunFolder(out).episodes()]
    assert outcomes == [("ENG/timer_0", 9, "budget", False), ("CHN/timer_0", 7, "budget", True)]
    assert (summary.judging.judges, len(asked)) == (["scripted (direct, no_action)"], 1)
    assert len(timer.commands) == commands
