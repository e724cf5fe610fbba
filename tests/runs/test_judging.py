"""Making a run now and judging it later, and judging what SPA-Bench's own runner recorded."""

import csv
import json
import os

import jsonschema
import pytest
from PIL import Image
from typer.testing import CliRunner

from gui_gym.cli import make_app
from gui_gym.errors import ConfigError, ServiceError, SetupError
from gui_gym.model_api import ModelSettings
from gui_gym.rewards.trajectories.judging import JudgedBy
from gui_gym.rewards.trajectories.rubric import Method, Rubric
from gui_gym.runs.evaluation import evaluate
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.judging import judge_run
from tests.endpoints import Answer, completion, in_turn, judged_by
from tests.spa import (
    CROSS,
    HEADER,
    SPLIT,
    BrightIsDone,
    middle_of_the_red,
    pictures_in,
    plain,
    words_in,
)
from tests.switchboard import switch_env, switch_task, toggle


def judged_task(number):
    rubric = Rubric(f"Light it, number {number}.", golden_steps=2)
    evaluator = JudgedBy(rubric, Method())
    return switch_task(name=f"t{number}", rubric=rubric, evaluator=evaluator, milestones=[])


TASKS = [judged_task(number) for number in range(30)]
FOUR = TASKS[:4]


class Evens:
    """Does the tasks with an even number, in three actions."""

    def __init__(self):
        self.turns = 0

    def reply(self, turn):
        self.turns += 1
        is_even = int(turn.env.unwrapped.task.name[1:]) % 2 == 0
        route = [toggle("a"), "wait()", "wait()", "done()"] if is_even else ["done()"]
        return route[len(turn.replies)]


@pytest.fixture(autouse=True)
def _no_judge_of_the_users(monkeypatch):
    monkeypatch.setitem(ModelSettings.model_config, "env_file", None)
    for name in [name for name in os.environ if name.startswith("GUI_GYM_JUDGE")]:
        monkeypatch.delenv(name)


@pytest.fixture
def run(tmp_path):
    def run(agent=None, tasks=FOUR, out=tmp_path, **arguments):
        return evaluate("Task", agent or Evens(), out, task=tasks, size=(40, 30), **arguments)

    return run


def command(*arguments):
    return CliRunner().invoke(make_app(), list(map(str, arguments)), catch_exceptions=False)


def rows(folder):
    with (folder / "results.csv").open(encoding="utf-8", newline="") as file:
        return {row["task"]: row for row in csv.DictReader(file)}


def test_with_no_judge_a_whole_run_is_kept_unscored_and_not_played_again(run, tmp_path):
    summary = run(tasks=TASKS)
    assert (summary.scored, summary.success_rate, summary.judging.awaiting) == (0, None, 30)
    assert summary.failures == {}
    row = rows(tmp_path)["t0"]
    assert (row["success"], row["score"], row["ending"], row["steps"]) == ("", "", "done", "4")
    assert row["unscored"].startswith("awaiting judgement: no judge model is set")
    run(agent := Evens(), TASKS)
    assert agent.turns == 0


def test_the_two_commands_make_and_judge_a_run(tmp_path, monkeypatch):
    arguments = "--with", f"task={__name__}:FOUR", "--with", "size=40x30", "--out", tmp_path
    made = command("eval", "Task", "--agent", f"{__name__}:Evens", *arguments)
    assert (made.exit_code, "4 awaiting judgement" in made.stdout) == (0, True)
    with pytest.raises(SetupError, match="GUI_GYM_JUDGE_URL"):
        command("judge", tmp_path)
    monkeypatch.setenv("GUI_GYM_JUDGE_INPUT_PRICE", "10000")
    with judged_by(BrightIsDone(), monkeypatch):
        judged = command("judge", tmp_path, "--action-mode", "text_action")
    assert judged.exit_code == 0
    for words in ("50%", "successes: 1.50", "(direct, text_action)", "36 tokens, $0.28"):
        assert words in judged.stdout
    wanted = "success", "reward", "step_ratio", "reason", "unscored"
    assert [rows(tmp_path)["t0"][key] for key in wanted] == ["True", "1.0", "1.5", "It is lit.", ""]
    assert "It is dark." in (tmp_path / "report.html").read_text()
    schema = json.loads((tmp_path / "schema.json").read_text()) | {"$ref": "#/$defs/EpisodeRecord"}
    for file in tmp_path.glob("episodes/*"):
        jsonschema.validate(json.loads(file.read_text()), schema)
        assert '"unscored": ""' in (tmp_path / "replays" / f"{file.stem}.js").read_text()


@pytest.mark.parametrize("reward", ["dense", "potential"])
def test_judging_later_asks_and_records_what_judging_at_once_does(
    run, tmp_path, monkeypatch, reward
):
    run(out=tmp_path / "later", reward=reward)
    with judged_by(BrightIsDone(), monkeypatch) as asked_later:
        judge_run(tmp_path / "later")
    with judged_by(BrightIsDone(), monkeypatch) as asked_now:
        assert run(out=tmp_path / "now", reward=reward).success_rate == 0.5
    assert sorted(x.body for x in asked_now) == sorted(x.body for x in asked_later)
    timings = {"seconds": True, "verdict": {"seconds"}}
    now, later = (
        [episode.model_dump(exclude=timings) for episode in RunFolder(tmp_path / name).episodes()]
        for name in ("now", "later")
    )
    assert now == later


@pytest.mark.parametrize("answer", [Answer({}, 400), Answer({}, 401), completion("Well done!")])
def test_a_provider_error_leaves_the_played_episode_unscored(run, tmp_path, monkeypatch, answer):
    with judged_by(lambda _: answer, monkeypatch):
        summary = run()
        env = switch_env(TASKS[0])
        env.reset()
        with pytest.raises(ServiceError):
            env.step("done()")
    assert (summary.scored, summary.judging.awaiting) == (0, 4)
    with judged_by(BrightIsDone(), monkeypatch):
        assert judge_run(tmp_path).success_rate == 0.5


def test_an_episode_that_was_cut_short_is_played_again_and_never_judged(run, tmp_path, monkeypatch):
    class Cut(Evens):
        description = {"agent": "cut"}  # noqa: RUF012

        def reply(self, turn):
            if turn.replies:
                raise ServiceError("the agent's model is down")
            return super().reply(turn)

    run(Cut())
    with judged_by(BrightIsDone(), monkeypatch) as asked:
        summary = judge_run(tmp_path)
    assert (len(asked), summary.unscored, summary.judging.awaiting) == (2, 2, 0)
    assert [job.task for job in RunFolder(tmp_path).unfinished()] == ["t0", "t2"]


def test_it_stops_when_the_judge_is_down_and_resumes(run, tmp_path, monkeypatch):
    run(tasks=TASKS)
    judge = BrightIsDone()
    judge.answers_left = 5
    with judged_by(judge, monkeypatch) as asked:
        with pytest.raises(ServiceError, match=r"10 episodes in a row.*out of order"):
            judge_run(tmp_path, workers=1)
        assert json.loads((tmp_path / "summary.json").read_text())["scored"] == 5
        judge.answers_left, asked[:] = 100, []
        summary = judge_run(tmp_path)
        assert (len(asked), summary.scored, summary.success_rate) == (25, 30, 0.5)
        assert (judge_run(tmp_path), len(asked)) == (summary, 25)


def test_verdicts_of_two_judges_are_never_mixed_or_lost(run, tmp_path, monkeypatch):
    other = Method(action_mode="no_action")
    with judged_by(BrightIsDone(), monkeypatch):
        run()
        with pytest.raises(ConfigError, match=r"with_action.*no_action.*--again"):
            judge_run(tmp_path, other)
    with judged_by(in_turn(completion("Result: 0"), Answer({}, 400)), monkeypatch):
        summary = judge_run(tmp_path, other, again=True, workers=1)
    assert (summary.scored, summary.judging.judges) == (1, ["scripted (direct, no_action)"])
    assert list(RunFolder(tmp_path).demonstrated()) == []
    with judged_by(BrightIsDone(), monkeypatch) as asked:
        assert (judge_run(tmp_path, again=True).success_rate, len(asked)) == (0.5, 1)


def tenfold(steps):
    return 10.0 * steps[-1].success


def test_a_shaping_that_the_folder_names_is_not_run_unasked(run, tmp_path, monkeypatch):
    run(reward=tenfold)
    with judged_by(BrightIsDone(), monkeypatch):
        with pytest.raises(ConfigError, match=f"--reward {__name__}:tenfold"):
            judge_run(tmp_path)
        judge_run(tmp_path, reward=tenfold)
    assert rows(tmp_path)["t0"]["reward"] == "10.0"


def test_a_lost_frame_leaves_its_episode_unscored(run, tmp_path, monkeypatch):
    run(tasks=TASKS[:2])
    folder = RunFolder(tmp_path)
    folder.frame_file(next(folder.episodes()).steps[-1].frame).write_bytes(b"\x89PNG")
    with judged_by(BrightIsDone(), monkeypatch):
        assert judge_run(tmp_path).scored == 1
    assert "missing or damaged" in rows(tmp_path)["t0"]["unscored"]


def test_a_run_of_other_tasks_is_refused(run, tmp_path):
    run(tasks=switch_task(name="t1"))
    with pytest.raises(ConfigError, match="no episode of a task that is judged"):
        judge_run(tmp_path)


TAP = {"step": 1, "action": ["tap", {"detail_type": "coordinates", "detail": [30.5, 50]}]}
TYPE = {"step": 2, "action": ["type", {"detail_type": "string", "detail": "泡茶"}]}
TOTALS = {
    "total_steps": 2,
    "finish_signal": 1,
    "elapsed_time_initial": 1.5,
    "elapsed_time_exec": 8,
    "total_prompt_tokens": 1000,
    "total_completion_tokens": 100,
}


def record(folder, shades, log=(TAP, TYPE, TOTALS), mode="RGBA", suffix="png"):
    folder.mkdir(parents=True, exist_ok=True)
    for number, shade in enumerate(shades):
        Image.fromarray(plain(shade)).convert(mode).save(folder / f"{number}.{suffix}")
    if log:
        (folder / "log.json").write_text(json.dumps(log))


@pytest.fixture
def session(tmp_path):
    lines = [f"{HEADER},Big-Agent_completion"]
    lines += [f"lamp_{n},lamp,,ENG,Light lamp {n}.,1,4,[],a.b,a.b.C,N,{'YN'[n == 9]}" for n in range(10)]  # fmt: skip
    (tmp_path / "results.csv").write_text("\n".join(lines))
    return tmp_path


def test_each_agent_of_a_session_gets_a_run_and_the_session_is_left_alone(session, monkeypatch):
    record(session / "lamp_0" / "Big-Agent", [0, 0, 99])
    record(session / "lamp_0" / "Big-Agent" / "tap_only", [0, 0, 0])
    record(session / "lamp_1" / "Big-Agent", [0] * 3, [TAP, TYPE, TOTALS | {"finish_signal": 0}])
    record(session / "lamp_0" / "Small", [0] * 10 + [99], mode="P")
    record(session / "lamp_2", [0, 99], log=None, mode="L", suffix="jpg")
    record(session / "lamp_2" / "tap_and_text", [0])
    before = {file: file.read_bytes() for file in session.rglob("*") if file.is_file()}
    with judged_by(BrightIsDone(), monkeypatch) as asked:
        result = command("judge", session, "--action-mode", "text_action", "--workers", 1)
    assert (result.exit_code, "Big-Agent has 2 of the 10 tasks" in result.stdout) == (0, True)
    assert all(file.read_bytes() == content for file, content in before.items())
    assert [len(pictures_in(each)) for each in asked] == [3, 3, 11, 2]
    assert middle_of_the_red(pictures_in(asked[0])[0]) == pytest.approx((30, 50), abs=1)
    assert "On screenshot 2: type: 泡茶" in words_in(asked[0])
    runs = {each.name: json.loads((each / "summary.json").read_text()) for each in (session / "gui-gym").iterdir()}  # fmt: skip
    figures = {name: (x["success_rate"], x["judging"]["step_ratio"]) for name, x in runs.items()}
    assert figures == {"Big-Agent": (0.5, 0.5), "Small": (1, 2.5), "trajectories": (1, 0.25)}
    big = runs["Big-Agent"]
    assert (big["seconds"], big["input_tokens"], big["cost"]) == (9.5, 2000, pytest.approx(0.013))


def test_only_new_and_changed_trajectories_are_judged_again(session, monkeypatch):
    for task in ("lamp_0", "lamp_1"):
        record(session / task / "A", [0, 0, 0])
    with judged_by(BrightIsDone(), monkeypatch):
        command("judge", session)
    for task in ("lamp_1", "lamp_2"):
        record(session / task / "A", [0, 0, 99])
    with judged_by(BrightIsDone(), monkeypatch) as asked:
        command("judge", session)
    assert len(asked) == 2
    assert [x["success"] for x in rows(session / "gui-gym/A").values()] == ["False", "True", "True"]


def test_a_damaged_trajectory_is_unscored_with_its_cause(session, monkeypatch):
    folders = [session / f"lamp_{number}" / "Big-Agent" for number in range(10)]
    for folder in folders:
        record(folder, [] if folder is folders[1] else [1, 2, 3])
    (folders[2] / "1.png").unlink()
    (folders[3] / "1.png").write_text("<html>")
    (folders[4] / "1.png").write_bytes((folders[4] / "0.png").read_bytes()[:60])
    (folders[5] / "log.json").write_text("[{")
    (folders[6] / "log.json").write_text(json.dumps([TOTALS | {"elapsed_time_exec": "long"}]))
    odd = {"action": ["tap", {"detail_type": "coordinates", "detail": [float("nan"), 1]}]}
    (folders[7] / "log.json").write_text(json.dumps([odd, {"action": None}]))
    with judged_by(BrightIsDone(), monkeypatch):
        assert command("judge", session).exit_code == 1
    causes = [row["unscored"] for row in rows(session / "gui-gym" / "Big-Agent").values()]
    wanted = ["", "0 screenshots", "one screenshot 1", "not a PNG", "truncated", "not JSON"]
    wanted += ["elapsed_time_exec", "", "", "did not run to its end"]
    for cause, words in zip(causes, wanted, strict=True):
        assert (words in cause, bool(cause)) == (True, bool(words)), cause


def test_a_cross_app_session_takes_its_splits_from_beside_the_tasks(tmp_path, monkeypatch):
    data, session = tmp_path / "data", tmp_path / "session"
    record(session / "Share_0_ENG" / "A", [1, 2, 3])
    (data / "cross-app-split").mkdir(parents=True)
    (data / "cross-app-split" / "Share_0_ENG.json").write_text(json.dumps(SPLIT))
    replies = '{"1": [1, 2], "2": [3, 3]}', "Result: 1", "Note: Blue Train", "Result: 1"
    with judged_by(in_turn(*map(completion, replies)), monkeypatch) as asked:
        with pytest.raises(ConfigError, match=r"neither a run\.json nor .* --tasks"):
            command("judge", session)
        for file in (data / "cross.csv", session / "results.csv"):
            file.write_text(CROSS)
        with pytest.raises(ConfigError, match=r"cross-app-split.*--tasks"):
            command("judge", session)
        command("judge", session, "--tasks", data / "cross.csv", "--out", tmp_path / "out")
    assert "Blue Train" in words_in(asked[-1])
    assert rows(tmp_path / "out" / "A")["ENG/Share_0_ENG"]["success"] == "True"
