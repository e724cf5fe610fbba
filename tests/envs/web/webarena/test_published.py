"""The 966 published tasks, on pages that stand in for their sites."""

import json
import re
import shutil
from collections import Counter, defaultdict

import pytest

from gui_gym import load_tasks
from gui_gym.actions import Done, Fail, Goto
from gui_gym.envs.files.source import TaskFile
from gui_gym.envs.web.webarena.files import read as read_written
from gui_gym.envs.web.webarena.files import scorer_for
from gui_gym.rewards.webarena.addresses import address_passes
from gui_gym.rewards.webarena.text import answer_passes, page_passes
from tests.endpoints import Answer, judged_by
from tests.envs.web.webarena.stand_ins import Built, literal_judge

FILES = ("webarena.raw.json", "webarena-lite-v2.raw.json")


@pytest.fixture(scope="module")
def published(data):
    return [task for name in FILES for task in read_written(TaskFile(data / "webarena" / name))]


def right_text(wanted):
    items = [wanted.exact_match or "", *wanted.must_include]
    return ", ".join(filter(None, [*(x.split(" |OR| ")[0] for x in items), *wanted.fuzzy_match]))


def nearly(text):
    """Change the last letter or digit."""
    return re.sub(r"[^\W_](?=[\W_]*$)|\?$", lambda last: "8" if last[0] == "9" else "9", text)


def test_all_load(data, make):
    tasks = load_tasks(data / "webarena")
    assert Counter(task.max_steps for task in tasks) == {30: 812, 15: 154}
    assert sum(not task.feasible for task in tasks) == 36
    assert sum(task.start.needs_judge for task in tasks) == 118 + 43
    assert sum(len(task.start.tabs) > 1 for task in tasks) == 5
    assert sum(bool(task.milestones) for task in tasks) == 279
    assert sum(task.start.is_lasting for task in tasks) == 441
    path = data / "webarena" / FILES[0]
    test, train = (
        {
            x.draw(0).start.family
            for x in make("gui/WebArena-v0", tasks=path, split=s).unwrapped.templates
        }
        for s in ("test", "train")
    )
    assert (len(test | train), test & train) == (190, set())
    assert len(make("gui/WebArena-v0", tasks=path, site="reddit").unwrapped.task_names) == 106


def test_every_reference_passes_its_check_and_a_near_miss_fails(published, sites):
    counted = Counter()
    for task in published:
        checks = scorer_for(task, sites.addresses).mended
        if (wanted := checks.answer) and (wanted.exact_match or wanted.must_include):
            right = right_text(wanted.model_copy(update={"fuzzy_match": []}))
            wrong = re.sub(r"(\.\d\d\d)\d*$", r"\1", right)
            verdicts = [answer_passes(x, wanted, task.intent) for x in (right, nearly(wrong), "")]
            assert verdicts == [True, False, False], task.name
            counted["answers"] += 1
        for address in checks.addresses:
            wrong = re.sub(r"/?(\?|$)", r"2\1", address, count=1)
            assert [address_passes(x, address) for x in (address, wrong)] == [True, False]
            counted["addresses"] += 1
        for wanted in (check.required_contents for check in checks.pages):
            if not wanted.fuzzy_match:
                right = right_text(wanted)
                last = (wanted.exact_match or wanted.must_include[-1]).split(" |OR| ")[0]
                wrong = re.sub(re.escape(last), lambda x: nearly(x[0]), right, flags=re.IGNORECASE)
                assert [page_passes(x, wanted) for x in (right, wrong)] == [True, False], task.name
                counted["pages"] += 1
    assert counted == {"answers": 259, "addresses": 270, "pages": 725}


def test_the_annotators_own_answers_pass(data, published, sites):
    notes = [
        x["eval"] for name in FILES for x in json.loads((data / "webarena" / name).read_bytes())
    ]
    refused = []
    for task, note in zip(published, notes, strict=True):
        scorer, answer = (
            scorer_for(task, sites.addresses),
            note.get("reference_answer_raw_annotation"),
        )
        if answer and scorer.upstream.answer_passes(answer, scorer.published.answer):
            is_ours = answer_passes(answer, scorer.mended.answer, task.intent)
            refused += [] if is_ours else [answer]
    assert refused == ["DryUneven color"], "its two lines have run together"


def forms_of(task, finely):
    """The kinds of check in a task. `finely` tells all locators apart."""
    checks = task.eval
    yield task.is_lite, *checks.eval_types, len(task.tabs) > 1, len(checks.addresses) > 1
    if checks.answer:
        yield *sorted(checks.answer.model_fields_set), checks.is_impossible
    for check in checks.pages:
        locator = re.sub(r"\(.*", "", check.locator) if "func:" in check.locator else check.locator
        yield "url", re.match(r"last|func:\w+|", check.url)[0]
        yield "contents", *check.required_contents.model_fields_set, bool(check.prep_actions)
        yield (
            "locator",
            locator if finely else re.sub(r"\([^()]*\)", "", locator).rpartition(".")[2],
        )


def do_the_work(sites, checks, start, spoiled):
    """Make the sites show what the checks want, but for one, and return where the agent ends."""
    here = (checks.addresses or [f"{start}/result"])[0]
    post = f"{'/'.join(here.split('/')[:5])}/7"
    if any("reddit" in check.url for check in checks.pages if "func:" in check.url):
        here = f"{post}/title/comment/8"
    pages, review = defaultdict(Built), {"nickname": "", "ratings": [{}]}
    for check in checks.pages:
        text = "3" if check is spoiled else right_text(check.required_contents)
        if sku := re.search(r"review_(\w+)\('(\w+)", check.locator):
            target = review if sku[1] == "author" else review["ratings"][0]
            target["nickname" if sku[1] == "author" else "percent"] = text
            sites[f"__SHOPPING__/rest/V1/products/{sku[2]}/reviews"] = Answer([{}, review])
            continue
        order = "__SHOPPING__/sales/order/view/order_id/190"
        url = {"last": here, "func:r": post, "func:s": order}.get(check.url[:6], check.url)
        pages[sites.key(url)].add(check.locator, text, bool(check.prep_actions))
    sites.pages |= {key: str(built) for key, built in pages.items()}
    return here


@pytest.mark.usefixtures("warm_browser")
def test_each_kind_of_check_has_a_pass_and_a_near_miss(
    data, published, sites, make, monkeypatch, tmp_path, count
):
    first_with = {}
    for task in sorted(published, key=lambda task: len(task.eval.pages)):
        for form in forms_of(task, finely=count(False, True)):
            first_with.setdefault(form, task)
    chosen = {task.name: task for task in first_with.values()}
    assert len(chosen) == count(34, 66)
    env = make("gui/WebArena-v0", tasks=data / "webarena", observe="a11y", **sites.settings)
    results = {}
    with judged_by(literal_judge, monkeypatch):
        for task in chosen.values():
            checks = scorer_for(task, sites.addresses).mended
            for is_right in (True, False):
                sites.clear()
                shutil.rmtree(tmp_path / "state", ignore_errors=True)
                env.reset(options={"task": task.name})
                spoiled = checks.pages[-1] if checks.pages and not is_right else None
                here = do_the_work(sites, checks, sites.at(task.tabs[0]), spoiled)
                if not (is_right or checks.pages or checks.answer):
                    here = re.sub(r"/?(\?|$)", r"2\1", here, count=1)
                assert env.step(Goto(url=here))[0]["last_error"] == ""
                said = checks.string_note if checks.is_impossible else ""
                said = said or (right_text(checks.answer) if checks.answer else "")
                said = said if is_right else nearly(said)
                info = env.step(Fail(reason=said) if checks.is_impossible else Done(answer=said))[4]
                results.setdefault(task.name, []).append(info["score"])
    assert {name: scores for name, scores in results.items() if scores != [1, 0]} == {}
