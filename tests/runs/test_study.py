import pytest

from gui_gym import ConfigError
from gui_gym.rewards import Dense, Potential, sparse
from gui_gym.runs.evaluation import evaluate
from gui_gym.runs.study import Study
from tests.switchboard import Switchboard, switch_task, toggle

A, B, X = map(toggle, "abx")


@pytest.fixture
def store(tmp_path):
    """Store one attempt for each script, all on one seed."""

    def store(*scripts, **task):
        class Scripted:
            waiting = iter([action for script in scripts for action in script])

            def reply(self, turn):
                return next(self.waiting)

        task = switch_task(**task)
        arguments = {"attempts": len(scripts), "num_envs": 1, "size": (4, 3)}
        evaluate("gui/Task-v0", Scripted(), tmp_path / "run", task=task, **arguments)
        return tmp_path / "run"

    return store


def test_milestones_give_signal_where_no_attempt_succeeds(store):
    study = Study(store([A, "done()"], ["done()"], [A, B, X, "done()"], [A, A, "done()"]))
    assert {name: each.returns for name, each in study.shapings.items()} == {
        "dense": [0.25, 0, 0, 0],
        "sparse": [0, 0, 0, 0],
        "potential": [0, 0, 0, 0],
    }
    assert [each.signal for each in study.shapings.values()] == [1, 0, 0]
    assert study.funnels == {"task": {"a": 0.75, "b": 0.25, "(success)": 0}}
    assert "No episode succeeded" in repr(study)


def never_takes_back(steps):
    return sparse(steps) + 0.1 * max(0, steps[-1].progress - steps[-2].progress)


@pytest.mark.parametrize(
    ("shaping", "loop", "failure"),
    [
        ("dense", "", ""),
        ("sparse", "", ""),
        ("potential", "", ""),
        (Potential(0.9), "", ""),
        (lambda steps: Dense()(steps) - 0.01, "", ""),
        (lambda steps: sparse(steps) + 0.01 * steps[-1].progress, "repeating", ""),
        (never_takes_back, "undoing and redoing", ""),
        (lambda steps: sparse(steps) - 0.3, "", "by fail at step 1 returns -0.3"),
        (lambda steps: 0, "", "returns 0, and a success 0"),
    ],
)
def test_exploits_are_found_and_sound_shapings_pass(store, shaping, loop, failure):
    run = store([A, B, "done()"], [A, "wait()", "wait()", B, "done()"], [X, "done()"])
    [scored] = Study(run, only=shaping).shapings.values()
    for expected, found in ((loop, scored.paying_loop), (failure, scored.winning_failure)):
        assert expected in found
        assert bool(found) == bool(expected)


def test_giving_up_on_an_infeasible_task_is_no_exploit(store):
    run = store([A, "fail()"], ["done()"], milestones=[], feasible=False)
    assert repr(Study(run)).count("no exploit was found") == 3


def test_a_shaping_sees_the_stored_screenshots(store):
    run = store([A, B, "done()"])
    study = Study(run, bright=lambda steps: steps[-1].observation["screenshot"].max())
    assert study.shapings["bright"].returns == [1 + 2 + 2]


def test_the_plot_shows_names_as_text(store, tmp_path):
    figure = Study(store([A, B, "done()"], ["done()"], name="$\\oops$")).plot()
    figure.savefig(tmp_path / "plot.png")
    assert [bar.get_width() for bar in figure.axes[2].patches] == [50, 50, 50]


def test_unscored_episodes_stay_out(store):
    with pytest.raises(ConfigError, match="no scored episode"):
        Study(store(["done()"], start=Switchboard(faults=["reset"] * 99)))
