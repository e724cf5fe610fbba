import csv
import json
import random
import signal
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from gui_gym import BackendError, ConfigError
from gui_gym.agents.protocol import Reply
from gui_gym.agents.solution import SolutionAgent
from gui_gym.errors import ServiceError
from gui_gym.rewards import rewards_of
from gui_gym.runs.evaluation import evaluate
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.summary import Result, compare, wilson_interval
from tests.pages import same
from tests.runs import doomed
from tests.switchboard import Switchboard, switch_task, toggle

ROOT = Path(__file__).parents[2]
A, B = toggle("a"), toggle("b")


class Routes:
    """Plays the route of the episode's seed. `None` is an outage."""

    def __init__(self, *routes):
        self.routes, self.started = routes, []

    def reply(self, turn):
        seed = turn.env.unwrapped.np_random_seed
        if not turn.replies:
            self.started.append(seed)
        if self.routes[seed] is None:
            raise ServiceError("outage")
        return Reply(
            self.routes[seed][len(turn.replies)], text="\ud800 words", input_tokens=10, cost=0.5
        )


def run(folder, agent, task=None, **options):
    options.setdefault("episodes", len(agent.routes))
    return evaluate(
        "Task", agent, folder, task=task or switch_task(max_steps=4), size=(4, 3), **options
    )


def rows(folder):
    with (folder / "results.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_unscored_episodes_are_apart_and_only_they_are_played_again(tmp_path):
    summary = run(tmp_path, Routes([A, B, "done()"], [A, "done()"], None))
    assert (summary.episodes, summary.scored, summary.unscored) == (3, 2, 1)
    assert (summary.success_rate, summary.success_rate_with_unscored_as_failures) == (0.5, 1 / 3)
    assert (summary.progress, summary.input_tokens, summary.cost) == (0.75, 50, 2.5)
    assert [(row["success"], row["progress"]) for row in rows(tmp_path)] == [
        ("True", "1.0"),
        ("False", "0.5"),
        ("", ""),
    ]
    again = Routes(None, None, [A, B, "done()"])
    assert (run(tmp_path, again).success_rate, again.started) == (2 / 3, [2])


def test_failures_are_sorted_by_kind(tmp_path):
    routes = {
        "invalid action": ["nonsense", "done()"],
        "loop": ["wait()"] * 4,
        "grounding": ["click(x=1, y=1)", A, "done()"],
        "budget": list(map(toggle, "cdef")),
        "early stop": [A, "done()"],
        "wrong result": [A, B, toggle("x"), "done()"],
        "backend": None,
    }
    run(tmp_path, Routes(*routes.values()))
    assert [row["failure"] for row in rows(tmp_path)] == list(routes)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"episodes": 2}, "task list"),
        ({"seed": 1}, "task list"),
        ({"max_steps": 9}, "env arguments"),
    ],
)
def test_another_run_in_the_same_folder_is_refused(tmp_path, change, cause):
    run(tmp_path, Routes(["done()"]))
    with pytest.raises(ConfigError, match=cause):
        run(tmp_path, Routes(["done()"]), **change)
    with pytest.raises(ConfigError, match="another agent"):
        run(tmp_path, type("Other", (Routes,), {})(["done()"]))
    assert run(tmp_path, Routes(["done()"]), timeout=99).episodes == 1


def test_a_folder_of_other_files_a_busy_one_and_a_newer_one_are_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ConfigError, match="holds other files"):
        run(tmp_path, Routes(["done()"]))
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]
    run(folder := tmp_path / "run", Routes(["done()"]))
    with (
        RunFolder.writing(folder, RunFolder(folder).run),
        pytest.raises(ConfigError, match="another run"),
    ):
        run(folder, Routes(["done()"]))
    (folder / "run.json").write_text('{"format_version": 99}')
    with pytest.raises(ConfigError, match="upgrade"):
        RunFolder(folder)


def test_text_stays_text_in_the_results(tmp_path):
    run(
        tmp_path,
        Routes(["done()"]),
        switch_task(name="../@x", instruction='=HYPERLINK("a", "b")\n'),
    )
    assert rows(tmp_path)[0]["instruction"] == '\'=HYPERLINK("a", "b")\n'


def test_pass_at_k_and_the_interval(tmp_path):
    class SecondTry(Routes):
        def reply(self, turn):
            self.started += [] if turn.replies else [0]
            return [A, B, "done()"][len(turn.replies)] if len(self.started) == 2 else "done()"

    summary = run(tmp_path, SecondTry([]), attempts=4, num_envs=1)
    assert summary.pass_at == pytest.approx({1: 0.25, 2: 0.5, 3: 0.75, 4: 1})
    assert wilson_interval(0.5, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)


def test_runs_are_compared_by_seed(tmp_path):
    good, bad = [A, B, "done()"], ["done()"]
    run(tmp_path / "first", Routes(*[good] * 7, bad, None))
    run(tmp_path / "second", Routes(*[bad] * 6, good, bad, good))
    found = compare(
        *(map(Result.of, RunFolder(tmp_path / name).episodes()) for name in ("first", "second"))
    )
    assert (found.pairs, found.first_better, found.second_better, found.p_value) == (
        8,
        6,
        0,
        2 / 64,
    )


def test_a_real_run_is_stored_exactly_with_each_frame_once_and_fits_its_schema(tmp_path, make):
    env_id = "gui/MiniWoB-login-user-v0"
    assert evaluate(env_id, SolutionAgent(), tmp_path, attempts=2).success_rate == 1
    folder, env = RunFolder(tmp_path), make(env_id)
    episode, _ = folder.episodes()
    env.reset(seed=0)
    rewards = [env.step(step.action)[1] for step in episode.steps[1:]]
    stored = folder.steps(episode)
    assert all(
        same(a.observation, b.observation) for a, b in zip(stored, env.unwrapped.steps, strict=True)
    )
    assert rewards_of(stored) == rewards == [step.reward for step in episode.steps[1:]]
    assert len(list(tmp_path.glob("frames/*"))) == len(
        {step.observation["screenshot"].tobytes() for step in stored}
    )
    schema = json.loads((tmp_path / "schema.json").read_text())
    for kind, file in (
        ("RunRecord", tmp_path / "run.json"),
        ("EpisodeRecord", next(tmp_path.glob("episodes/*"))),
    ):
        jsonschema.validate(json.loads(file.read_text()), {**schema, "$ref": f"#/$defs/{kind}"})


def test_a_run_that_is_killed_again_and_again_ends_like_an_unbroken_one(tmp_path, count):
    kills, chance, broken = count(2, 10), random.Random(0), tmp_path / "broken"

    def stored():
        return {file.name: file.stat().st_mtime_ns for file in broken.glob("episodes/*.json")}

    finished, episodes = {}, (doomed.MOST_EPISODES + 1) * kills
    for _ in range(kills):
        words = map(str, [broken, episodes, chance.uniform(0, 0.01)])
        killed = subprocess.run([sys.executable, "-m", doomed.__name__, *words], cwd=ROOT)
        assert (killed.returncode, len(stored()) > len(finished)) == (-signal.SIGKILL, True)
        finished = stored() | finished
    for folder in (broken, tmp_path / "whole"):
        doomed.play(folder, episodes)
    assert finished.items() <= stored().items()
    ours, whole = (
        [each.model_dump(exclude={"seconds"}) for each in RunFolder(folder).episodes()]
        for folder in (broken, tmp_path / "whole")
    )
    assert ours == whole


@pytest.mark.parametrize("resets", [0, 999])
def test_a_run_stops_when_nothing_is_scored_and_goes_on_with_what_it_has_not_tried(
    tmp_path, resets
):
    task = switch_task(start=Switchboard(faults=["reset"] * resets))
    with pytest.raises(BackendError, match="25 unscored episodes in a row"):
        run(tmp_path, Routes(*[None] * 30), task, num_envs=1)
    assert [job.seed for job in RunFolder(tmp_path).unfinished()] == [*range(25, 30), *range(25)]
