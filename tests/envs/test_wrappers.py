import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env

from gui_gym.envs.wrappers import DiscreteActions, Resize, SetOfMarks
from tests.pages import Played, page_task

pytestmark = pytest.mark.usefixtures("warm_browser")

TARGET = """<body style="margin:0;height:100vh" onclick="seen = [event.clientX, event.clientY]">
<button style="position:absolute;left:720px;top:1520px;width:144px;height:152px">Go</button>"""


def test_a_click_on_a_resized_screen_lands_on_the_same_spot(make):
    page = Played(
        Resize(make("gui/Task-v0", task=page_task(TARGET), size=(1440, 3040)), (606, 1280))
    )
    assert page.pixels.shape == (1280, 606, 3)
    assert page.find("button").box == (303, 640, 61, 64)
    assert "box=303,640,61,64" in page.tree
    assert page.do("click(x=414, y=1069)").seen == pytest.approx([984, 2539], abs=1)
    assert page.do("click(x=605, y=1279)").seen == pytest.approx([1439, 3039], abs=1)
    assert page.try_to("click(x=606, y=5)") == "(606, 5) is off the 606x1280 screen"
    assert "expected one action" in page.try_to("nonsense")


def test_marks_outline_what_can_be_used_and_leave_the_record_alone(make):
    html = "<p>Words</p><button style='width:99px;height:40px'>Go</button>"
    page = Played(SetOfMarks(make("gui/Task-v0", task=page_task(html), size=(200, 200))))
    changed = (page.pixels != page.env.unwrapped.steps[0].observation["screenshot"]).any(axis=2)
    x, y, _, height = page.find("button").box
    assert changed[y : y + height, x].all()
    assert not changed[: y - 8].any()


def test_discrete_actions_can_solve_a_typing_task(make):
    page = Played(DiscreteActions(make("gui/MiniWoB-enter-text-v0")))

    def cell_of(role):
        x, y = page.find(role).box.center
        return y // 10 * 16 + x // 10

    assert page.do(cell_of("textbox"), 16 * 21, cell_of("button")).info["success"]


@pytest.mark.filterwarnings("ignore:.*is different from the unwrapped")
@pytest.mark.parametrize("wrap", [lambda env: Resize(env, (80, 105)), SetOfMarks, DiscreteActions])
def test_wrapped_envs_keep_the_contract_and_can_be_rebuilt(make, wrap):
    env = wrap(make("gui/MiniWoB-login-user-v0"))
    check_env(env)
    with gym.make(env.spec) as rebuilt:
        assert (type(rebuilt), rebuilt.observation_space) == (type(env), env.observation_space)
