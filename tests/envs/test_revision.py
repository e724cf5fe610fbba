"""What holds for every Notepad, Writer and Impress task, with no application running."""

import itertools
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gui_gym.envs.libreoffice import impress, writer
from gui_gym.envs.prose import Report
from gui_gym.envs.revision import Revision, facts_of
from gui_gym.envs.task import Draw
from gui_gym.envs.waa import notepad
from gui_gym.settings import Settings
from tests.envs.revisions import passes

SUITES = {
    "notepad": notepad.suite(Settings()),
    "writer": writer.suite(),
    "impress": impress.suite(),
}
each_template = pytest.mark.parametrize(
    "template",
    [
        pytest.param(template, id=f"{name}-{template.name}")
        for name, suite in SUITES.items()
        for template in suite.templates
    ],
)


def facts(lines):
    return facts_of((line, {}) for line in lines)


@given(st.permutations("abcd"), st.lists(st.sampled_from("abcde"), max_size=7))
def test_only_the_same_texts_in_the_same_order_have_the_same_facts(goal, other):
    assert (facts(goal) == facts(other)) == (goal == other)
    assert facts(goal) != facts([*goal, *other, goal[-1]])
    assert facts(goal) != facts([goal[0], *other, *goal])


def test_empty_lines_count_except_at_the_end():
    assert facts(["a ", "b", "", " "]) == facts("ab")
    assert facts(["a", "", "b"]) != facts("ab") != facts(["", "a", "b"])


@each_template
def test_a_seed_gives_one_start_and_seeds_differ(template, count):
    for seed in range(count(1, 20)):
        first, again, other = (template.draw(each, template.split) for each in (seed, seed, ~seed))
        assert (first.start, first.instruction) == (again.start, again.instruction)
        assert first.instruction != other.instruction or first.start != other.start


@each_template
def test_the_goal_passes_and_the_start_and_broken_files_do_not(template, count):
    for seed, split in itertools.product(range(count(1, 30)), (None, template.split)):
        task = template.draw(seed, split)
        assert task.milestones
        assert task.guards
        if not isinstance(revision := task.evaluator, Revision):
            continue
        needs_more = any(edit.milestones for edit in revision.edits)
        assert passes(task, revision.goal) != needs_more
        start = task.start.files.get(revision.path)
        for wrong in (start, None, b"", revision.goal[: len(revision.goal) // 2], b"\xff\xfe\0"):
            assert not passes(task, wrong)


@each_template
def test_milestones_do_not_name_what_is_expected(template):
    for milestone in template.draw(0).milestones:
        assert re.fullmatch(r"[a-z]+( \d)?", milestone.name)


@pytest.mark.parametrize("suite", SUITES.values(), ids=SUITES)
def test_each_template_is_in_one_split(suite):
    assert {template.split for template in suite.templates} == {"train", "test"}


def test_the_splits_share_no_names():
    def names(split):
        reports = [Report(Draw(seed, split), sections=5) for seed in range(100)]
        people = {section.person for each in reports for section in each.sections}
        return people.union(*({r.project, r.company, r.city, *r.chores} for r in reports))

    assert not names("train") & names("test")
