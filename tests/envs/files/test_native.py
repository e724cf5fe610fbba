"""Our own format, on the real browser and the real local desktop."""

import re
from pathlib import Path

import pytest

from gui_gym.runs.verify import verify
from tests.envs.files.samples import played_on_paper, scores, workbook, write
from tests.pages import Played

DOCS = Path(__file__).parents[3] / "docs" / "task-files.md"


def example(name, folder):
    """Write out a file that the docs show."""
    [text] = re.findall(
        rf"```\w+\n((?:#|<!--) {re.escape(name)}.*?)```", DOCS.read_text(), re.DOTALL
    )
    return write(folder / name, text)


def test_the_page_in_the_docs_is_proved(make, tmp_path):
    example("signup.html", tmp_path)
    env = make("gui/Task-v0", task=example("signup.yaml", tmp_path), size=(400, 300))
    proof = verify(env, "signup", 0)
    assert (proof.has_solution, proof.problems) == (True, ())


def test_a_page_cannot_show_the_task_file_and_an_answer_is_only_data(make, tmp_path):
    write(tmp_path / "a.html", "<a href=b.html?x=1>Next</a>")
    write(tmp_path / "b.html", "<p>One and one")
    task = """
instruction: Add.
start: {page: a.html}
success: [{answer: 2}, {url: "/b.html?x=1"}, {document: text, contains: and one}]
"""
    played = Played(
        make("gui/Task-v0", task=str(write(tmp_path / "a.yaml", task)), size=(400, 300))
    )
    for path in ("a.yaml", "a.yaml/", "a.yaml/.", "a.%79aml", "a.yaml%2Fx%2F.."):
        played.try_to(f'goto(url="https://files.test/{path}")')
        assert "success" not in played.tree
    for answer, score in (("1+1", 0), ("2 or 3", 0), ("", 0), ("2.0", 1)):
        assert (
            played.reset().do('click(name="Next")', f'done(answer="{answer}")').info["score"]
            == score
        )
    assert played.reset().do('done(answer="2")').info["score"] == 0


def test_the_sheet_in_the_docs_is_paid_cell_by_cell(make, tmp_path):
    played = Played(make("gui/Task-v0", task=example("total.yaml", tmp_path)))
    *solution, save, done = played.env.unwrapped.solution()
    assert played.do(*solution).info["milestones"] == "the sum is right,it is a formula"
    assert played.do(save, done).info["success"]


@pytest.mark.full
@pytest.mark.parametrize("application", ["writer", "notepad"])
def test_a_document_is_read_as_it_is_typed(application, make, tmp_path):
    task = f"""
instruction: Type 007.
start: {{application: {application}, files: {{Documents/A/a.txt: {{text: x}}}}}}
success: [{{document: text, equals: 007}}, {{folder: Documents, equals: [A/]}}, {{window: .}}]
"""
    played = Played(make("gui/Task-v0", task=write(tmp_path / "a.yaml", task)))
    assert played.do('type(text="007")', "done()").info["success"]


@pytest.mark.parametrize(
    ("check", "right", "near"),
    [
        ("equals: 1.5", "1.50\n", "1.55"),
        ("equals: 007", "007", "7"),
        ("equals: true", "True", "untrue"),
        ("contains: b", "abc", "ABC"),
        ("matches: ^b$", "a\r\nb\r\n", "ab"),
        (
            "metric: compare_text_file, golden: {text: a b}, options: {ignore_blanks: true}",
            "a  b",
            "ab",
        ),
        (
            "metric: compare_table, golden: gold.xlsx, options: {rules: [{type: sheet_name}]}",
            workbook(),
            workbook(sheets="B"),
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_tests_of_a_value(check, right, near, make, guest, tmp_path):
    (tmp_path / "gold.xlsx").write_bytes(workbook())
    task = f"{{instruction: Go., start: {{vm: any}}, success: {{file: a, {check}}}}}"
    played = played_on_paper(make, write(tmp_path / "a.yaml", task), guest)
    for content, score in ((near, 0), (right, 1)):
        played.reset()
        guest.write_file("~/a", content)
        assert scores(played)[0] == score


def test_the_vm_task_in_the_docs(make, guest, tmp_path):
    played = played_on_paper(make, example("dark.yaml", tmp_path), guest)
    guest.titles = ["Settings"]
    assert played.do("wait()").info["progress"] == 1
    guest.registry[
        r"HKCU\Software\Microsoft\Windows\CurrentVersion\Themes\Personalize\AppsUseLightTheme"
    ] = 0
    assert scores(played)[0] == 1
