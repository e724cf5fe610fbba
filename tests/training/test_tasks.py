from collections import Counter

import pytest

from gui_gym import ConfigError
from gui_gym.training.config import load_config
from gui_gym.training.tasks import Curriculum, Source, choose_tasks, demonstration_seeds, spread
from tests.switchboard import switch_task

TASKS = [Source("A", "one"), Source("A", "two"), Source("A", "three"), Source("B")]


def drawn_tasks(curriculum):
    jobs = (job for update in range(300) for job in curriculum.jobs(update))
    return Counter(job.task for job in jobs if job.attempt % 2 == 0)


def curriculum_of(**settings):
    settings |= {"groups_per_update": 2, "num_generations": 2}
    return Curriculum(TASKS, load_config("cpu", settings))


def test_every_id_has_its_share_of_each_update_and_a_group_is_one_problem():
    curriculum = curriculum_of()
    assert [(job.env, job.seed % 100) for job in curriculum.jobs(3)] == [("A", 6)] * 2 + [
        ("B", 7)
    ] * 2
    assert drawn_tasks(curriculum) == pytest.approx(
        {None: 300, "one": 100, "two": 100, "three": 100}, abs=25
    )


def test_a_curriculum_favours_tasks_with_signal_and_forgets_none():
    fixed, adapting = curriculum_of(), curriculum_of(curriculum=True)
    for _ in range(9):
        for each in (fixed, adapting):
            each.hear({"signal/A/one": 0, "signal/A/two": 1})
    assert drawn_tasks(fixed) == drawn_tasks(curriculum_of())
    drawn = drawn_tasks(adapting)
    assert 0 < drawn["one"] < drawn["two"] / 5
    for _ in range(4):
        adapting.hear({"signal/A/one": 1})
    assert drawn_tasks(adapting)["one"] > 70


def test_heldout_episodes_are_spread_over_ids_and_then_tasks():
    assert Counter(job.task for job in spread(TASKS, range(12))) == {
        **dict.fromkeys(("one", "two", "three"), 2),
        None: 6,
    }


def test_no_seed_serves_two_purposes_at_the_largest_run():
    most = dict.fromkeys(("updates", "sft_episodes", "heldout_episodes"), 10**6)
    config = load_config("cpu", most | {"groups_per_update": 256})
    curriculum, taught = Curriculum(TASKS, config), demonstration_seeds(config)
    assert config.heldout_episodes <= curriculum.jobs(0)[0].seed
    assert curriculum.jobs(config.updates - 1)[-1].seed < taught[0]
    assert taught[-1] < curriculum_of(seed=1).jobs(0)[0].seed


def names(**settings):
    chosen = choose_tasks(load_config("cpu", {"env": "Web-form", **settings}))
    return [{each.task for each in tasks} for tasks in chosen]


def test_tasks_are_chosen_by_split_and_by_name():
    trained, tested = names()
    assert "contact" in trained - tested
    assert "book-room" in tested - trained
    assert names(task_names="edit-*") == [{"edit-profile"}, {"edit-supplier"}]
    assert names(task_names="contact", heldout_split="train") == [{"contact"}] * 2
    assert names(heldout_task_names="order", heldout_split="train") == [
        trained - {"order"},
        {"order"},
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"task_names": ["edit-*", "contakt"]}, "did you mean 'contact'"),
        ({"task_names": "contact"}, "none of these tasks is in the test split"),
        ({"task_names": "book-room"}, "every chosen task is held out"),
    ],
)
def test_a_choice_that_leaves_nothing_is_explained(settings, message):
    with pytest.raises(ConfigError, match=message):
        names(**settings)


def test_a_task_that_no_seed_changes_is_not_passed_off_as_held_out(caplog):
    names()
    names(env="MiniWoB-enter-text")
    assert not caplog.text
    names(env="Task", env_args={"task": switch_task()})
    assert "their held-out episodes are those of training: Task" in caplog.text
