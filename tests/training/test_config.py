import re
from pathlib import Path

import pytest

from gui_gym import ConfigError
from gui_gym.training.config import CONFIGS, TrainConfig, load_config, read_overrides

SMALLEST = "model: some/model\nenv: miniwob-click-test\n"


def overridden(line):
    return load_config("cpu", read_overrides(line.split()))


@pytest.mark.parametrize("name", ["cpu.yaml", "cpu-vision.yaml", "qwen.yaml"])
def test_a_bare_name_is_a_shipped_config(name):
    assert load_config(name) == load_config(CONFIGS / name) == load_config(Path(name).stem)


def test_any_key_can_be_overridden():
    config = overridden(
        "--learning-rate 1e-5 --verbs click,done --targets [point] --boxes=true --output_dir 2027 "
        "--max_episode_steps null --env_args.size [320,240] --env_args.reward sparse --system a:b"
    )
    assert (config.learning_rate, config.boxes, config.max_episode_steps) == (1e-5, True, None)
    assert (config.verbs, config.targets) == (("click", "done"), ("point",))
    assert (config.output_dir, config.system) == (Path("2027"), "a:b")
    assert config.env_args == {"size": [320, 240], "reward": "sparse"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--lerning_rate 1", "unknown key 'lerning_rate'; did you mean 'learning_rate'?"),
        ("--verbs click,typ", "did you mean 'type'?"),
        ("--env MiniWoB-enter-txt", "did you mean 'gui/MiniWoB-enter-text-v0'?"),
        ("--env MiniWoB-*", "name one"),
        ("--num_generations 1", "num_generations: Input should be greater than or equal to 2"),
        ("--learning_rate .inf", "learning_rate: Input should be a finite number"),
        ("--tree false", "the model would see nothing"),
        ("--env_args.split test", "env_args cannot hold split"),
        ("--updates --seed 1", "--updates needs a value"),
        ("updates=3", "expected --key value"),
        ("--env_args {", "not valid YAML"),
    ],
)
def test_a_wrong_setting_is_explained(line, message):
    with pytest.raises(ConfigError, match=re.escape(message)):
        overridden(line)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{SMALLEST}num_generation: 4", "did you mean 'num_generations'?"),
        (f"{SMALLEST}updates: 4\nupdates: 5", "updates is given twice"),
        ("env: miniwob-click-test", "model: Field required"),
        ("", "must hold `key: value` lines"),
        ("model: [", "not valid YAML"),
    ],
)
def test_a_wrong_file_is_explained(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(ConfigError, match=re.escape(message)):
        load_config(tmp_path / "mine.yaml")


@pytest.mark.parametrize(("name", "message"), [("qwn.yaml", "'qwen.yaml'"), ("a/cpu.yaml", "no c")])
def test_a_missing_file_is_explained(name, message):
    with pytest.raises(ConfigError, match=message):
        load_config(name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "mine.yaml").write_text(f"{SMALLEST}system: Grüß", encoding, newline="\r\n")
    config = load_config(tmp_path / "mine.yaml")
    assert (config.env, config.system) == ("gui/MiniWoB-click-test-v0", "Grüß")


def test_the_docs_explain_every_key():
    docs = (Path(__file__).parents[2] / "docs" / "training.md").read_text()
    assert [key for key in TrainConfig.model_fields if f"`{key}`" not in docs] == []
