import re
from pathlib import Path

import pytest

from gui_gym import ConfigError
from gui_gym.training.config import CONFIGS, TrainConfig, load_config, read_overrides

SMALLEST = "model: some/model\nenv: miniwob-click-test\n"


def overridden(line):
    return load_config("cpu", read_overrides(line.split()))


@pytest.mark.parametrize("name", sorted(each.name for each in CONFIGS.glob("*.yaml")))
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


def test_ids_come_as_lists_and_patterns_and_may_have_arguments_of_their_own():
    config = overridden(
        "--env LibreOffice-[cw]*,web-form --dry_run --env_args.size [9,9] --env_args_by_id.Web-* {}"
    )
    assert config.env == ("gui/LibreOffice-calc-v0", "gui/LibreOffice-writer-v0", "gui/Web-form-v0")
    assert config.dry_run
    config = load_config(config, {"env_args_by_id": {"Web-*": {"size": [5, 5]}}})
    assert [config.arguments_of(each)["size"] for each in config.env] == [[9, 9], [9, 9], [5, 5]]


def test_a_config_extends_one_beside_it_or_a_shipped_one(tmp_path):
    (tmp_path / "base.yaml").write_text("extends: cpu.yaml\nupdates: 7\nseed: 1")
    (tmp_path / "mine.yaml").write_text("extends: base.yaml\nseed: 2")
    assert load_config(tmp_path / "mine.yaml") == load_config("cpu", {"updates": 7, "seed": 2})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--lerning_rate 1", "unknown key 'lerning_rate'; did you mean 'learning_rate'?"),
        ("--verbs click,typ", "did you mean 'type'?"),
        ("--env MiniWoB-enter-txt", "did you mean 'gui/MiniWoB-enter-text-v0'?"),
        ("--env_args_by_id.Web-form {}", "names 'Web-form', which env does not hold"),
        ("--reward sparse --env_args.reward potential", "reward is given twice"),
        ("--resume", "resume needs the run's folder"),
        ("--dialect qwen3-vl", "set screenshot to true"),
        ("--dialect qwen3-vl --screenshot --verbs back", "qwen3-vl has no back"),
        ("--coordinates.max_pixels 9", "need a dialect of Qwen's"),
        ("--use_vllm", "entropy_coef"),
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
        (f"{SMALLEST}extends: mine.yaml", "extends itself"),
        ("extends: qwn.yaml", "did you mean 'qwen.yaml'?"),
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
    assert (config.env, config.system) == (("gui/MiniWoB-click-test-v0",), "Grüß")


def test_the_docs_explain_every_key():
    docs = (Path(__file__).parents[2] / "docs" / "training.md").read_text()
    assert [key for key in TrainConfig.model_fields if f"`{key}`" not in docs] == []
