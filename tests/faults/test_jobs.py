"""Whole jobs are killed, stalled, interrupted and run out of room."""

import signal
import time
from random import Random

import pytest

from gui_gym import ConfigError
from gui_gym.agents.solution import SolutionAgent
from gui_gym.runs.evaluation import evaluate
from gui_gym.runs.exports import export
from gui_gym.runs.folder import RunFolder
from tests.faults.host import fill
from tests.faults.jobs import evaluation, harmed_worker, interrupted_reset
from tests.faults.processes import eventually
from tests.faults.shares import shared_out
from tests.switchboard import switch_task

STEP_SECONDS = {"web": 0.02, "editor": 0.1}
START_SECONDS = 0.5


@pytest.fixture
def dice():
    return Random(0)


@pytest.fixture
def run(host, backend, timeout, tmp_path):
    """Start `gui-gym eval` into the folder of a name."""
    return lambda name, **how: host.start(
        evaluation, backend=backend, out=tmp_path / str(name), timeout=timeout, **how
    )


@pytest.fixture
def stall(count, timeout):
    """In full, for longer than any deadline."""
    return count(0.1, timeout + 1)


def returns_in(folder):
    """Those of the scored episodes. The solution's is 1, so any other is a fault's."""
    episodes = RunFolder(folder).episodes()
    return [round(each.total_reward, 9) for each in episodes if not each.unscored]


def some_moment(dice, backend):
    at = dice.randrange(3)
    return {"at": at, "delay": dice.uniform(0, STEP_SECONDS[backend] if at else START_SECONDS)}


@shared_out("killed owner")
def test_nothing_outlives_a_killed_owner(host, run, backend, faults, dice):
    for number in range(faults):
        moment = some_moment(dice, backend)
        run(number, harm="kill", **moment).ends_with(-signal.SIGKILL)
        assert eventually(lambda: not host.processes())
        if not moment["at"] and host.files():
            run(number).ends_with(0)  # For an instant, a new folder has no watcher yet.
        host.assert_nothing_is_left()


@shared_out("killed job")
def test_the_next_start_clears_up_after_a_job_that_was_killed_whole(
    host, run, faults, dice, tmp_path
):
    for _ in range(faults):
        left = host.files()
        run("run", harm="kill everything", at=dice.choice([1, 2])).ends_with(-signal.SIGKILL)
        assert eventually(lambda: not host.processes())
        assert host.files() - left
        assert not host.files() & left
    run("run").ends_with(0)
    assert returns_in(tmp_path / "run") == [1]
    host.assert_nothing_is_left()


@shared_out("stalled owner")
def test_an_owner_that_was_stopped_goes_on(host, run, backend, faults, dice, stall, tmp_path):
    jobs = []
    for number in range(faults):
        jobs.append(run(number, harm="stall", **some_moment(dice, backend)))
        jobs[-1].await_stop()
    time.sleep(stall)
    for number, job in enumerate(jobs):
        job.process.resume()
        job.ends_with(0)
        assert returns_in(tmp_path / str(number)) == [1]
    host.assert_nothing_is_left()


@shared_out("ctrl-c in an env")
def test_after_ctrl_c_during_a_reset_the_env_plays_on(host, backend, faults, dice, timeout):
    for _ in range(faults):
        delay = dice.uniform(0, START_SECONDS)
        host.start(interrupted_reset, backend=backend, timeout=timeout, delay=delay).ends_with(0)
        host.assert_nothing_is_left()


@shared_out("ctrl-c in an evaluation")
def test_ctrl_c_during_a_reset_ends_an_evaluation_that_can_be_resumed(
    host, run, faults, dice, tmp_path
):
    for _ in range(faults):
        job = run("run", harm="ctrl-c", delay=dice.uniform(0, START_SECONDS), episodes=2)
        assert "Traceback" not in job.ends_with(130)
        host.assert_nothing_is_left()
    run("run", episodes=2).ends_with(0)
    assert returns_in(tmp_path / "run") == [1, 1]


@shared_out("killed worker")
def test_a_killed_worker_is_an_error_and_leaves_nothing(host, backend, faults, dice, timeout):
    for _ in range(faults):
        delay = dice.uniform(0, STEP_SECONDS[backend])
        host.start(harmed_worker, backend=backend, timeout=timeout, delay=delay).ends_with(0)
        host.assert_nothing_is_left()


@shared_out("stalled worker")
def test_a_stalled_worker_gives_what_its_twin_does(host, backend, faults, dice, timeout, stall):
    for _ in range(faults):
        how = {"timeout": timeout, "delay": dice.uniform(0, STEP_SECONDS[backend]), "stall": stall}
        host.start(harmed_worker, backend=backend, **how).ends_with(0)
        host.assert_nothing_is_left()


@shared_out("side by side")
def test_a_job_is_not_touched_by_the_death_and_the_start_of_others(host, run, faults, tmp_path):
    for number in range(faults):
        survivor = run(number, harm="stall", at=2)
        survivor.await_stop()
        its_files = host.files()
        run(f"other-{number}", harm="kill everything", at=1).ends_with(-signal.SIGKILL)
        assert host.files() > its_files
        newcomer = run(f"other-{number}", harm="stall", at=2)
        newcomer.await_stop()
        assert host.files() > its_files
        for job in (survivor, newcomer):
            job.process.resume()
        for job in (survivor, newcomer):
            assert "Job(seed=" not in job.ends_with(0), "it met a fault"
        assert returns_in(tmp_path / str(number)) == returns_in(tmp_path / f"other-{number}") == [1]
        host.assert_nothing_is_left()


@shared_out("full temporary disk")
def test_a_full_temporary_disk_is_named_and_is_no_score(host, run, faults, tmp_path):
    for number in range(faults):
        output = run("run", harm="fill", at=(number + 2) % 3).ends_with(1)
        assert "Traceback" not in output
        assert "the disk of /tmp is full" in output + (tmp_path / "run/results.csv").read_text()
        assert returns_in(tmp_path / "run") == []
        (host.tmp / "filler").unlink()
        host.assert_nothing_is_left()
    run("run").ends_with(0)
    assert returns_in(tmp_path / "run") == [1]


@shared_out("full run folder")
def test_a_full_run_folder_loses_no_stored_episode(host, backend, faults, dice, small_disk):
    episodes, stored = 10 * faults, 0

    def play(on_progress):
        how = {"task": switch_task(), "size": (4, 3), "episodes": episodes, "num_envs": 2}
        return evaluate("Task", SolutionAgent(), small_disk / "run", on_progress=on_progress, **how)

    for _ in range(faults):
        told = []

        def fill_up(done, _, told=told, at=stored + 1):
            told.append(done)
            if done == at:
                fill(small_disk, leaving=dice.randrange(2**14))

        with pytest.raises(ConfigError, match=r"No space left.*repeat the command"):
            play(fill_up)
        assert (told[0], returns_in(small_disk / "run")) == (stored, [1] * told[-1])
        stored = told[-1]
        (small_disk / "filler").unlink()
    assert play(lambda *_: None).scored == episodes
    assert not list(small_disk.rglob(".unfinished*"))
    fill(small_disk)
    with pytest.raises(ConfigError, match="is full"):
        export(small_disk / "run", "gif", small_disk / "gifs")
    assert {each.name for each in small_disk.iterdir()} == {"run", "filler"}
