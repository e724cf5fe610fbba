import pytest
from typer.testing import CliRunner

from gui_gym import actions
from gui_gym.agents.solution import SolutionAgent
from gui_gym.cli import make_app
from gui_gym.model_api import Completion
from gui_gym.runs.demonstrations import Library, ReplayAgent, describe_with_model
from gui_gym.runs.evaluation import evaluate
from tests.pages import page_task
from tests.switchboard import switch_task, toggle

pytestmark = pytest.mark.usefixtures("warm_browser")

PARTS = [
    "<p>City</p><input id=city>",
    "<p>Country</p><input id=country>",
    "<p><button onclick='sent = 1'>Send</button>",
]
SPOT = "<div style='position:absolute;left:{}px;top:250px;width:30px;height:30px;background:#00f'></div>"
LISTENER = "<script>onclick = e => window.spot ||= e.target.tagName == 'DIV'</script>"
SWITCHES = switch_task()


def layout(parts, spot_at):
    def solution(view):
        yield from (view.click("textbox"), actions.Type(text="Oslo"), actions.Click(id=99))
        yield from (actions.Click(x=spot_at + 15, y=265), view.click("button"), actions.Done())

    return page_task(
        "".join(parts) + SPOT.format(spot_at) + LISTENER,
        probe="[city.value, window.spot, window.sent]",
        evaluator=lambda state: state.app == ["Oslo", True, 1],
        solution=solution,
    )


class Describer:
    calls = 0

    def chat(self, messages):
        self.calls += 1
        return Completion("the blue\nsquare")


def find_blue(screenshot, description):
    assert description == "the blue square"
    rows, columns = (screenshot == (0, 0, 255)).all(axis=2).nonzero()
    return int(columns.mean()), int(rows.mean())


def test_a_demonstration_is_described_and_passes_on_another_layout(tmp_path):
    evaluate("Task", SolutionAgent(), tmp_path / "demos", task=layout(PARTS, 20), size=(400, 300))
    model = Describer()
    assert (
        [describe_with_model(tmp_path / "demos", model) for _ in range(2)]
        == [model.calls, 0]
        == [1, 0]
    )
    library = Library(tmp_path / "demos")
    assert str(library.closest("Try.")).splitlines()[1:] == [
        '1. click the textbox after "City"',
        '2. type(text="Oslo")',
        "3. click the blue square",
        '4. click the button "Send"',
        "5. done()",
    ]
    other = {"task": layout(PARTS[::-1], 500), "size": (640, 400)}
    assert (
        evaluate("Task", ReplayAgent(library, find_blue), tmp_path / "found", **other).success_rate
        == 1
    )
    assert evaluate("Task", ReplayAgent(library), tmp_path / "lost", **other).steps == 3


def test_the_closest_demonstration_is_retrieved(tmp_path):
    instructions = [
        "Turn on the lamp in the hall.",
        "Turn on the oven.",
        "Open the door in the hall.",
    ]
    tasks = [switch_task(name=text, instruction=text) for text in instructions]
    evaluate("Task", SolutionAgent(), tmp_path, task=tasks, size=(4, 3))
    library = Library(tmp_path)
    asked = ["Please turn on the big OVEN", "open a door", instructions[0]]
    assert [library.closest(each).instruction for each in asked] == [
        instructions[i] for i in (1, 2, 0)
    ]


class Copycat:
    def reply(self, turn):
        shown = [each for each in map(toggle, "ab") if each in turn.observation["instruction"]]
        return [*shown, "done()"][len(turn.replies)]


def test_one_command_compares_an_agent_with_and_without(tmp_path):
    evaluate("Task", SolutionAgent(), tmp_path / "demos", task=SWITCHES, size=(4, 3))
    options = f"--episodes 6 --with size=4x3 --with task={__name__}:SWITCHES --baseline".split()
    folders = ["--demos", str(tmp_path / "demos"), "--out", str(tmp_path / "out")]
    result = CliRunner().invoke(
        make_app(),
        ["eval", "Task", "--agent", f"{__name__}:Copycat", *options, *folders],
        catch_exceptions=False,
    )
    assert "without: 0.0%, better on 0 seeds" in result.stdout
    assert "with: 100.0%, better on 6 seeds" in result.stdout
