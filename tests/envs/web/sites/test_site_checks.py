"""The checks and the data, with no browser."""

import random
import re
from dataclasses import dataclass, fields, replace
from datetime import date, time

import pytest

from gui_gym.envs import words
from gui_gym.envs.web.sites.calendar.data import Event, side_by_side
from gui_gym.envs.web.sites.changes import Prose, added, edited, has_side_effect, removed
from gui_gym.envs.web.sites.listing import Listing
from gui_gym.envs.web.sites.tables import Table
from tests.envs.web.sites.visitor import SUITES, TEMPLATES, broken_guards, sites_of, state

TWINS = {
    "add-sold-out-colour": "add-to-cart",
    "cancel-shipped-order": "cancel-order",
    "forward-missing-invoice": "forward-invoice",
    "ship-cancelled-order": "ship-order",
    "move-others-event": "move-event",
}


@dataclass(frozen=True)
class Note:
    text: str
    colour: str = "red"


A, B = Note("a"), Note("b")


@pytest.fixture
def notes():
    return Table([A, B])


def test_an_edit_may_be_made_by_deleting_and_adding_in_either_order(notes):
    change = edited("", notes, A, colour="blue")
    notes.add(Note("a", "blue"))
    assert (change.holds(), has_side_effect(notes, [change])) == (False, False)
    notes.remove(1)
    assert (change.holds(), has_side_effect(notes, [change])) == (True, False)


def test_a_wrong_value_is_no_side_effect_but_another_field_is(notes):
    change = edited("", notes, A, colour="blue")
    notes.change(1, colour="green")
    assert (change.holds(), has_side_effect(notes, [change])) == (False, False)
    notes.change(1, colour="blue", text="z")
    assert (change.holds(), has_side_effect(notes, [change])) == (False, True)


def test_adding_every_candidate_is_a_side_effect(notes):
    change = added("", notes, text="c")
    notes.add(Note("c"))
    assert (change.holds(), has_side_effect(notes, [change])) == (True, False)
    notes.add(Note("c"))
    assert has_side_effect(notes, [change])


def test_editing_a_row_does_not_pass_for_removing_or_adding_one(notes):
    notes.change(1, text="c")
    assert has_side_effect(notes, [removed("", notes, A)])
    assert has_side_effect(notes, [added("", notes, text="c")])


def test_damage_that_is_mended_is_forgotten(notes):
    notes.remove(2)
    assert has_side_effect(notes, [])
    notes.add(B)
    assert not has_side_effect(notes, [])


@pytest.mark.parametrize(
    ("wanted", "typed", "fits"),
    [
        ("PX123", "px123", True),
        ("PX123", "PX1234", False),
        ("PX123", "PX123.", False),
        ("Onyx kickoff", "Onyx  kickoff", True),
        ("Onyx kickoff", '"Onyx kickoff"', False),
        ("a@example.com", "a@example.com.bak", False),
        (Prose("See you"), "See you.\n", True),
        (Prose("TK1"), "TK1 or TK2", False),
    ],
)
def test_texts_are_compared_whole(notes, wanted, typed, fits):
    notes.add(Note(typed))
    assert added("", notes, text=wanted).holds() == fits


def test_a_search_prefers_the_phrase_to_its_words():
    rows = Table(map(Note, ["Lars Larsen", "Ada Larsen", "Larsen and Ada", "Nevada"]))

    def found(search):
        return [row.text for _, row in Listing(rows, search, lambda row: row.text, 1).rows]

    assert found("lars larsen") == ["Lars Larsen"]
    assert found("Larsen, Ada") == ["Ada Larsen", "Larsen and Ada"]
    assert found("ada") == ["Ada Larsen", "Larsen and Ada"]
    assert len(found(" (")) == 4


def test_overlapping_events_share_their_column():
    hours = [(9, 11), (9, 10), (10, 12), (12, 13)]
    events = [Event("", date(2025, 1, 6), time(start), time(end)) for start, end in hours]
    assert side_by_side(events) == [(0, 2), (1, 2), (1, 2), (0, 1)]


def test_every_site_has_every_kind_of_task_and_both_splits():
    assert len(TEMPLATES) == sum(len(suite.templates) for suite in SUITES.values()) >= 24
    for suite in SUITES.values():
        tasks = [template.draw(0) for template in suite.templates]
        assert {template.split for template in suite.templates} == {"train", "test"}
        assert any(not task.feasible for task in tasks)
        assert any(len(sites_of(task)) == 2 for task in tasks)
        assert any("Answer with" in task.instruction for task in tasks)
        assert all(bool(task.milestones) == task.feasible for task in tasks)
        assert all(len(task.near_misses) >= 2 for task in tasks)


@pytest.mark.parametrize("name", TEMPLATES)
def test_nothing_holds_at_the_start_but_the_guards(name, count):
    template = TEMPLATES[name]
    for seed in range(count(10, 1000)):
        task = template.draw(seed, template.split if seed % 2 else None)
        assert not broken_guards(task)
        assert not any(milestone.check(state()) for milestone in task.milestones)
        assert not task.evaluator(state())


@pytest.mark.parametrize("name", TEMPLATES)
def test_damage_to_any_table_breaks_its_guard(name):
    task = TEMPLATES[name].draw(0)
    for site in sites_of(task):
        for table_name, table in site.tables.items():
            expected = [f"no side effect on {site.name} {table_name}"]
            whole = dict(table)
            table.clear()
            assert broken_guards(task) == (expected if whole else [])
            table.update(whole)
            for row in list(whole.values())[:1] * 2:
                table.add(replace(row, **{fields(row)[0].name: None}))
            assert broken_guards(task) == (expected if whole else [])
            table.clear()
            table.update(whole)


@pytest.mark.parametrize(("infeasible", "feasible"), TWINS.items())
def test_an_infeasible_request_is_worded_like_a_feasible_one(infeasible, feasible):
    def wordings(name):
        requests = (TEMPLATES[name].draw(seed).instruction for seed in range(30))
        plain = (re.sub(r'"[^"]*"|\S+@\S+|\b(cart|basket|bag)\b', "", each) for each in requests)
        first_sentences = (re.split(r" (Change|Leave|Make) ", each)[0] for each in plain)
        return {tuple(re.findall(r"\b[a-z]{2,}\b", each)) for each in first_sentences}

    assert not TEMPLATES[infeasible].draw(0).feasible
    assert TEMPLATES[infeasible].split == TEMPLATES[feasible].split
    assert wordings(infeasible) == wordings(feasible)


def test_the_splits_share_no_word():
    def used(split):
        templates = [each for each in TEMPLATES.values() if each.split == split]
        text = " ".join(t.draw(seed, split).instruction for t in templates for seed in range(10))
        vocabulary = {*words.GIVEN_NAMES, *words.FAMILY_NAMES, *words.CITIES, *words.PROJECTS}
        return vocabulary & set(re.findall(r"\w+", text))

    assert len(used("test")) > 15
    assert not used("train") & used("test")


def test_the_seed_varies_the_look_and_the_wording():
    shops = [sites_of(TEMPLATES["edit-cart"].draw(seed))[0] for seed in range(40)]
    assert len({(*shop.look, shop.hue) for shop in shops}) > 35
    assert len({tuple(link.label for link in shop.links()) for shop in shops}) > 15


def test_neither_key_nor_order_gives_the_last_row_away():
    def ranks(seed):
        table = Table(Note(str(number)) for number in range(10))
        table.start(random.Random(seed))
        [key] = table.where(text="9")
        return sorted(table).index(key), list(table).index(key)

    for column in zip(*map(ranks, range(100)), strict=True):
        assert set(column) == set(range(10))


def test_exactly_one_invitation_clashes(count):
    for seed in range(count(30, 1000)):
        [site] = sites_of(TEMPLATES["decline-clash"].draw(seed))
        clashes = [
            invitation
            for key, invitation in site.events.where(reply="Pending").items()
            for other_key, other in site.on(invitation.day)
            if other_key != key and set(other.span) & set(invitation.span)
        ]
        assert len(clashes) == 1
