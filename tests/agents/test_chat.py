import json

import numpy as np
import pytest

from gui_gym import ConfigError
from gui_gym.agents.chat import ChatAgent
from gui_gym.agents.grounder import Grounder
from gui_gym.agents.planner import PlannerAgent
from gui_gym.errors import ActionError
from gui_gym.runs.evaluation import evaluate
from tests.agents.scripted import (
    actions_of,
    episode_of,
    form_task,
    no_ambient_endpoint,  # noqa: F401
    shown,
    size_of,
)
from tests.endpoints import Answer, completion, endpoint, in_turn
from tests.switchboard import switch_env, switch_task

KEY = "made-up-key-123"


def saying(*texts):
    return endpoint(
        in_turn(*(completion(each) if isinstance(each, str) else each for each in texts))
    )


def test_a_served_model_finishes_a_browser_episode_in_its_own_coordinates(make):
    first = "Thought: The field.\nAction: click(start_box='(300,200)')\n\ntype(content='Ada')"
    with saying(first, "Action: click(start_box='(750,767)')", "Action: finished()") as (
        url,
        asked,
    ):
        agent = ChatAgent(
            url=url,
            model="m",
            dialect="ui-tars-1",
            prices={"input": 1e6, "output": 2e6},
            parameters={"top_k": 1},
        )
        episode = episode_of(agent, make("gui/Task-v0", task=form_task(), size=(400, 300)))
    assert episode.success
    assert actions_of(episode) == [
        "click(x=120, y=60)",
        'type(text="Ada")',
        "click(x=300, y=230)",
        "done()",
    ]
    assert [(each.input_tokens, each.cost) for each in episode.replies] == [
        (7, 11),
        (0, 0),
        (7, 11),
        (7, 11),
    ]
    assert episode.replies[0].text == first
    system, text, image = shown(asked[1])
    assert "(1000, 1000)" in system
    assert text == f"Task: Send Ada.\nDone so far:\n{first}"
    assert size_of(image) == (392, 308)
    assert asked[0].json["top_k"] == 1


def test_a_refusal_in_the_middle_of_an_answer_is_told_and_the_rest_is_still_done():
    with saying('click(id=9)\ntype(text="a")', "Hmm.", "done()") as (url, asked):
        episode = episode_of(ChatAgent(url=url, model="m"), switch_env())
    assert actions_of(episode) == ["click(id=9)", 'type(text="a")', "Hmm.", "done()"]
    assert 'switch "a" id=1' in shown(asked[1])[1]
    assert shown(asked[1])[1].endswith("refused: no visible element has id=9")
    assert "refused: expected one action" in shown(asked[2])[1]


def test_the_pointer_is_remembered_from_one_answer_to_the_next():
    with saying("moveTo(1, 2)", "write('a')", "dragTo(3, 0)", "DONE") as (url, _):
        episode = episode_of(ChatAgent(url=url, model="m", dialect="pyautogui"), switch_env())
    assert actions_of(episode)[2] == "drag(x=1, y=2, to_x=3, to_y=0)"


def test_a_rate_limit_is_retried_and_an_outage_is_unscored():
    with saying(
        Answer(status=429), "done()", Answer(status=503, headers={"Retry-After": "99"})
    ) as (url, _):
        agent = ChatAgent(url=url, model="m", timeout=30)
        assert actions_of(episode_of(agent, switch_env())) == ["done()"]
        assert "503" in episode_of(agent, switch_env()).unscored


def test_a_run_records_the_agent_without_its_secrets_and_refuses_another(monkeypatch, tmp_path):
    monkeypatch.setenv("GUI_GYM_API_KEY", KEY)
    monkeypatch.setenv("GUI_GYM_API_MODEL", "m")

    def run(**settings):
        agent = ChatAgent(url=f"{url}/{KEY}", resize=(8, 6), **settings)
        return evaluate("gui/Task-v0", agent, tmp_path / "run", task=switch_task(), size=(4, 3))

    with saying('type(text="a")\ntype(text="b")\ndone()') as (url, asked):
        assert run().success_rate == run(timeout=9).success_rate == 1
        for change in ({"model": "n"}, {"dialect": "openadapt"}, {"history": 1}, {"system": "Go."}):
            with pytest.raises(ConfigError, match="agent"):
                run(**change)
    [only] = asked
    assert size_of(shown(only)[2]) == (8, 6)
    assert only.headers["authorization"] == f"Bearer {KEY}"
    assert json.loads((tmp_path / "run/run.json").read_text())["agent"]["model"] == "m"
    assert not [each for each in tmp_path.rglob("*.*") if KEY.encode() in each.read_bytes()]


def test_an_env_that_lacks_what_the_agent_is_shown_is_refused():
    with saying() as (url, _), pytest.raises(ConfigError, match='add "screenshot" to observe'):
        ChatAgent(url=url, model="m").wrap(switch_env(observe="a11y"))


@pytest.mark.parametrize(
    "reply",
    [
        "(500,250)",
        "<|box_start|>(500,250)<|box_end|>",
        "<point>500 250</point>",
        "<think>Hm.</think>[400, 200, 600, 300]",
        '```json\n[{"point_2d": [500, 250], "label": "Save 2"}]\n```',
        "Thought: There.\nAction: click(start_box='(500,250)')",
    ],
)
def test_the_grounder_reads_each_way_of_giving_a_place(reply):
    with saying(reply) as (url, asked):
        grounder = Grounder(url=url, model="m", dialect="ui-tars-1")
        assert grounder.locate(np.zeros((200, 800, 3), np.uint8), "Save for $5") == (400, 50)
    assert shown(asked[0])[1] == "Task: Click on Save for $5"


@pytest.mark.parametrize("reply", ["", "I see 2 of 3.", "[-1, -1]", "Action: finished()"])
def test_the_grounder_invents_no_place(reply):
    with saying(reply) as (url, _), pytest.raises(ActionError, match="'Save' was not found"):
        Grounder(url=url, model="m", dialect="ui-tars-1").locate(
            np.zeros((9, 9, 3), np.uint8), "Save"
        )


def test_a_planner_and_a_grounder_finish_a_browser_episode(make):
    plans = (
        'click(target="a unicorn")',
        'Action: click(target="the field")\ntype(text="Ada")',
        'click(target="Go")',
        "done()",
    )
    with (
        saying(*plans) as (url, planned),
        saying("No.", "(300, 200)", "(750, 767)") as (other, grounded),
    ):
        grounder = {"url": other, "model": "g", "dialect": "qwen3-vl", "prices": {"output": 1e6}}
        agent = PlannerAgent(url=url, model="p", grounder=grounder)
        episode = episode_of(agent, make("gui/Task-v0", task=form_task(), size=(400, 300)))
    assert episode.success
    assert "'a unicorn' was not found" in shown(planned[1])[1]
    assert shown(grounded[1])[1].endswith("the field")
    assert (episode.replies[1].input_tokens, episode.replies[1].cost) == (14, 2)
    assert agent.description["grounder"]["model"] == "g"


def test_a_grounders_outage_is_not_the_planners_failure():
    with saying('click(target="a")') as (url, _), saying(Answer(status=400)) as (other, _):
        agent = PlannerAgent(
            url=url, model="p", grounder={"url": other, "model": "g", "dialect": "qwen3-vl"}
        )
        assert "400" in episode_of(agent, switch_env()).unscored
