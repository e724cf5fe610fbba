import re
from pathlib import Path

import pytest

from gui_gym import ConfigError, SetupError
from gui_gym.agents.loading import load_agent
from tests.agents.scripted import no_ambient_endpoint  # noqa: F401

# Making an agent contacts nothing, so nothing needs to listen here.
CHAT = "agent: chat\nmodel: m\nurl: http://127.0.0.1:9/v1\n"
MINE = "tests.agents.test_loading:Mine"
MANUAL = Path(__file__).parents[2] / "docs" / "agents.md"


class Mine:
    def __init__(self, answer="none"):
        self.description = {"agent": "mine", "answer": answer}

    def reply(self, turn):
        return "done()"


def loaded(text, encoding="utf-8"):
    Path("agent.yaml").write_text(text, encoding)
    return load_agent("agent.yaml")


def test_names_classes_and_files_make_agents(monkeypatch):
    assert load_agent("Solution").description == {"agent": "solution"}
    assert load_agent(MINE).description["answer"] == "none"
    assert loaded(f"agent: {MINE}\nanswer: 3").description["answer"] == 3
    monkeypatch.setenv("GUI_GYM_API_URL", "http://127.0.0.1:9/v1")
    monkeypatch.setenv("GUI_GYM_API_MODEL", "m")
    assert load_agent("chat").description == loaded(CHAT).description


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same_agent(encoding):
    assert loaded(CHAT.replace("\n", "\r\n\r\n"), encoding).description == loaded(CHAT).description


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must hold `key: value` lines"),
        ("model: m", "needs a line such as `agent: chat`"),
        ("agent: caht", "did you mean 'chat'"),
        (CHAT + "dialekt: qwen3-vl", "agent.yaml: unknown key 'dialekt'; did you mean 'dialect'"),
        (CHAT + "dialect: qwen3vl", "did you mean 'qwen3-vl'"),
        (CHAT + "prices: {inptu: 1}", "prices: unknown key 'inptu'; did you mean 'input'"),
        (CHAT + "prices: {input: -1}", "prices: input: Input should be greater"),
        (CHAT + "coordinates: {scal: 1}", "did you mean 'scale'"),
        (CHAT + "temperature: 0", "under `parameters:`"),
        (CHAT + "parameters: {stream: true}", "stream is set by the agent"),
        (CHAT + "dialect: qwen3-vl\nboxes: true", "boxes are in screen pixels"),
        (CHAT + "model: n", "model is given twice"),
        (CHAT + "api_key: secret", "belongs in a variable or in .env"),
        (CHAT.replace("http://", ""), "URL"),
        (CHAT.replace("chat", "planner"), "grounder: Field required"),
        (f"agent: {MINE}\nanser: 3", "did you mean 'answer'"),
        ("agent: random\nsyntax: {}", "cannot be given settings"),
        ("agent: pathlib:PurePath", "needs a method"),
        ("agent: no_such_module:Agent", "cannot load"),
        ("agent: local\nadapter: .", "not a finished training run"),
        ("agent: local\nadapter: .\nhistory: 1", "history is set by the run"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(ConfigError, match=re.escape(message)) as refusal:
        loaded(text)
    assert "secret" not in str(refusal.value)


def test_what_is_missing_is_named():
    with pytest.raises(ConfigError, match=r"cannot read absent\.yaml"):
        load_agent("absent.yaml")
    with pytest.raises(SetupError, match="GUI_GYM_API_URL"):
        load_agent("chat")
    with pytest.raises(SetupError, match="GUI_GYM_ANTHROPIC_MODEL"):
        load_agent("anthropic")


def test_the_manuals_files_load(monkeypatch):
    monkeypatch.setenv("GUI_GYM_ANTHROPIC_URL", "http://127.0.0.1:9")
    files = re.findall(r"```yaml\n(agent: (?!local).*?)```", MANUAL.read_text(), re.DOTALL)
    assert [loaded(each).description["agent"] for each in files] == ["chat", "anthropic", "planner"]
