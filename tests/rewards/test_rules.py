"""The rules of reward, on any task and any way of playing it."""

import functools
import math

import pytest
from hypothesis import strategies as st

from gui_gym import ConfigError, Guard, Milestone, TaskError
from gui_gym.actions import Type
from gui_gym.envs.parts import route
from gui_gym.rewards import Dense, Potential, rewards_of
from tests.rewards.fuzzing import for_all
from tests.switchboard import Switchboard, is_on, switch_env, switch_task, toggle

SWITCHES = "abcd"
milestone_lists = st.lists(
    st.tuples(st.sampled_from(SWITCHES), st.floats(0.01, 100), st.booleans()),
    unique_by=lambda m: m[0],
).map(lambda rows: [Milestone(name, is_on(name), weight, sticky) for name, weight, sticky in rows])
tasks = st.builds(
    switch_task,
    start=st.builds(Switchboard, st.frozensets(st.sampled_from("cd"))),
    milestones=milestone_lists,
    pass_at=st.sampled_from([0.5, 1]),
    max_steps=st.integers(1, 12),
)
work = st.lists(
    st.sampled_from([*map(toggle, SWITCHES + "abx"), "nonsense", "wait()"]), max_size=10
)
endings = st.sampled_from(["done()", "fail()"])
always = functools.partial(for_all, sample=30, full=300)


def play(task, actions, **arguments):
    """Return the rewards, the last info, and the record."""
    env = switch_env(task, **arguments)
    info, rewards = env.reset(seed=0)[1], []
    for action in actions:
        _, reward, terminated, truncated, info = env.step(action)
        rewards.append(reward)
        if terminated or truncated:
            break
        assert (info["success"], info["score"]) == (False, 0.0)
    return rewards, info, env.unwrapped.steps


@always(tasks, work, endings)
def test_success_returns_1_and_a_failure_at_most_half(task, actions, ending):
    rewards, info, steps = play(task, [*actions, ending])
    assert math.fsum(rewards) == pytest.approx(1 if info["success"] else info["progress"] / 2)
    assert all(0 <= step.progress <= 1 for step in steps)
    assert info["success"] == (info["score"] >= task.pass_at)


@always(tasks, work)
def test_progress_is_the_weighted_share_of_what_was_not_there_at_reset(task, actions):
    counted = [each for each in task.milestones if each.name not in task.start.on_at_reset]
    on, ever = set(task.start.on_at_reset), set()
    for step in play(task, actions, max_steps=99)[2][1:]:
        on ^= {switch for switch in SWITCHES + "x" if step.action == toggle(switch)}
        ever |= on
        held = [each for each in counted if each.name in (ever if each.sticky else on)]
        share = sum(each.weight for each in held) / (sum(each.weight for each in counted) or 1)
        assert step.progress == pytest.approx(0 if "x" in on else share)
        assert step.milestones == tuple(each.name for each in held)


@always(tasks, work, st.sampled_from(SWITCHES + "x"), st.integers(1, 10))
def test_loops_earn_nothing(task, actions, switch, loops):
    once = [*actions, toggle(switch), toggle(switch)]
    rewards, _, _ = play(task, once + [toggle(switch)] * 2 * loops, max_steps=99)
    assert math.fsum(rewards[len(once) :]) == pytest.approx(0)


@always(tasks, work)
def test_fail_on_a_feasible_task_returns_0(task, actions):
    rewards, info, _ = play(task, [*actions, "fail()"], max_steps=99)
    assert (math.fsum(rewards), info["success"], info["progress"]) == (pytest.approx(0), False, 0)


@always(work, endings)
def test_an_infeasible_task_succeeds_only_on_fail_with_its_guards_whole(actions, ending):
    rewards, info, _ = play(switch_task(milestones=[], feasible=False), [*actions, ending])
    is_right = ending == "fail()" and actions.count(toggle("x")) % 2 == 0
    assert (sum(rewards), info["success"]) == (is_right, is_right)


@always(tasks, work, endings)
def test_sparse_and_potential_agree_on_the_return(task, actions, ending):
    sparse, info, _ = play(task, [*actions, ending], reward="sparse")
    potential, _, _ = play(task, [*actions, ending], reward="potential")
    assert math.fsum(potential) == pytest.approx(float(info["success"]), abs=1e-9)
    potential, _, _ = play(task, [*actions, ending], reward=Potential(0.9))
    assert sparse == [0] * (len(sparse) - 1) + [info["success"]]
    discounted = [sum(r * 0.9**t for t, r in enumerate(each)) for each in (sparse, potential)]
    assert discounted[0] == pytest.approx(discounted[1], abs=1e-9)


@pytest.mark.parametrize(("max_steps", "last"), [(9, ["done()"]), (2, [])])
def test_a_solution_ends_its_episode_even_if_its_route_does_not(max_steps, last):
    env = switch_env(
        switch_task(solution=route(Type(text="a"), Type(text="b"))), max_steps=max_steps
    )
    env.reset(seed=0)
    played = [(action, env.step(action)[-1]["success"]) for action in env.unwrapped.solution()]
    assert [action for action, _ in played] == [toggle("a"), toggle("b"), *last]
    assert played[-1][1]


def refusal_penalty(steps):
    return Dense(0.2)(steps) - 0.1 * bool(steps[-1].error)


@always(
    tasks,
    work,
    st.sampled_from(
        ["dense", "sparse", "potential", refusal_penalty, f"{__name__}:refusal_penalty"]
    ),
)
def test_a_record_is_scored_as_the_live_episode_was(task, actions, reward):
    assert rewards_of(play(task, actions)[2], reward) == play(task, actions, reward=reward)[0]


def test_ticking_every_box_earns_nothing():
    rewards, info, _ = play(switch_task(), [*map(toggle, "abcdx"), "done()"])
    assert (sum(rewards), info["success"], info["score"]) == (0, False, 0)


def test_half_of_the_work_is_progress_and_not_success():
    _, info, _ = play(switch_task(), [toggle("a"), "done()"])
    assert (info["success"], info["progress"], info["score"], info["milestones"]) == (
        False,
        0.5,
        0.5,
        "a",
    )


def test_running_out_of_steps_is_scored():
    rewards, info, steps = play(switch_task(), map(toggle, "ab"), max_steps=2)
    assert (rewards, info["success"], steps[-1].ending) == ([0.25, 0.75], True, "budget")


@pytest.mark.parametrize(
    ("given_score", "score"), [(7, 1.0), (-1, 0.0), (True, 1.0), (0.999, 0.999)]
)
def test_a_score_is_clipped(given_score, score):
    _, info, _ = play(switch_task(evaluator=lambda _: given_score), ["done()"])
    assert (info["score"], type(info["score"]), info["success"]) == (score, float, score == 1)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"evaluator": lambda _: math.nan}, "not a number"),
        ({"evaluator": lambda _: None}, "not a number"),
        ({"guards": [Guard("never", lambda _: False)]}, "must hold at reset"),
        ({"feasible": False}, "cannot have milestones"),
        ({"pass_at": 0}, "pass_at"),
        ({"milestones": [Milestone("a", is_on("a"))] * 2}, "two milestones"),
    ],
)
def test_a_task_that_would_give_wrong_rewards_is_an_error(fields, cause):
    with pytest.raises(TaskError, match=cause):
        play(switch_task(**fields), ["done()"])


@pytest.mark.parametrize(
    ("reward", "cause"),
    [
        ("dence", "did you mean 'dense'"),
        ("math:nothing", "cannot load"),
        (lambda _: math.nan, "finite"),
    ],
)
def test_a_bad_shaping_is_an_error(reward, cause):
    with pytest.raises(ConfigError, match=cause):
        play(switch_task(), ["done()"], reward=reward)
