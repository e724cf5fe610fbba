import pytest
import yaml
from typer.testing import CliRunner

from gui_gym import ConfigError
from gui_gym.cli import make_app
from gui_gym.training import HeldOut, Results, compare_rewards, comparison
from tests.training.toy import lottery, toy, weights_in

BRIEF = {"updates": 2, "groups_per_update": 1, "heldout_every": 1, "sample_episodes": 0}


@pytest.fixture
def config(tiny_model):
    return toy(tiny_model("qwen2_5"), task_names="lively", reward="dense", **BRIEF)


def test_every_reward_gets_the_same_episodes_and_ctrl_c_loses_no_run(config, tmp_path, monkeypatch):
    train, played = comparison.train, {}

    def watched(settings):
        def note(update, episodes):
            if (settings.output_dir.name, update) == ("flat-1", 2) and not settings.resume:
                raise KeyboardInterrupt
            played.setdefault(settings.output_dir.name, []).extend(it.job for it in episodes)

        return train(settings, on_rollout=note)

    monkeypatch.setattr(comparison, "train", watched)
    arguments = config, {"my $lottery$": lottery, "flat": lambda steps: 0}
    assert compare_rewards(*arguments, seeds=2, output_dir=tmp_path).interrupted
    with pytest.raises(ConfigError, match="add --resume"):
        compare_rewards(*arguments, seeds=2, output_dir=tmp_path)
    found = compare_rewards(*arguments, seeds=2, output_dir=tmp_path, resume=True)

    assert not found.interrupted
    assert (
        played["flat-0"] == played["my-lottery--0"] != played["flat-1"] == played["my-lottery--1"]
    )
    for name, has_learned in (("my $lottery$", True), ("flat", False)):
        for run in found.runs[name]:
            assert [each.episodes for each in run.heldout] == [0, 4, 8]
            ups = [each for key, each in weights_in(run.adapter).items() if "lora_B" in key]
            assert any(each.any() for each in ups) == has_learned
    [axes] = found.plot().axes
    assert (len(axes.lines), len(axes.collections)) == (4, 4)
    legend = [each.get_text() for each in axes.get_legend().get_texts()]
    assert legend == ["my $lottery$ (2 seeds)", "flat (2 seeds)"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"rewards": ["dense", "sprase"]}, "sparse"),
        ({"rewards": {"a b": "dense", "A-B": "sparse"}}, "names differ"),
        ({"rewards": []}, "names differ"),
        ({"seeds": 0}, "one seed or more"),
        ({"reward": "sparse"}, "takes `rewards`"),
    ],
)
def test_a_mistake_is_found_before_the_first_run(config, tmp_path, arguments, cause):
    with pytest.raises(ConfigError, match=cause):
        compare_rewards(config, output_dir=tmp_path, **arguments)
    assert not any(tmp_path.iterdir())


def test_the_command_prints_each_runs_result_and_where_the_plot_is(config, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = config.as_written() | {"env_args": {"task": "tests.training.toy:TASKS"}}
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(settings))
    words = "compare-rewards --config mine.yaml --seeds 1 --updates 1 --target 1"
    result = CliRunner().invoke(make_app(), words.split(), catch_exceptions=False)
    assert [" ".join(line.split()) for line in result.stdout.splitlines()[-4:]] == [
        "Run Episodes to 100% At the end 95% interval",
        "dense-0 not in 4 0 of 4 0% to 49%",
        "sparse-0 not in 4 0 of 4 0% to 49%",
        "Learning curves: outputs/mine-comparison/comparison.png",
    ]
    assert (tmp_path / "outputs/mine-comparison/comparison.png").read_bytes()[1:4] == b"PNG"


def test_episodes_are_counted_to_the_first_playing_that_reaches_the_target():
    playings = [
        HeldOut.model_construct(episodes=episodes, successes=successes, scored=10)
        for episodes, successes in ((0, 0), (8, 6), (16, 5), (24, 9))
    ]
    run = Results.model_construct(heldout=playings)
    assert [run.episodes_to_reach(each) for each in (0.6, 0.7, 1)] == [8, 24, None]


def test_the_configs_own_output_dir_holds_the_runs(config, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = config.model_copy(update={"output_dir": tmp_path / "mine", "updates": 1})
    found = compare_rewards(config, "dense", seeds=1)
    assert found.runs["dense"][0].output_dir == tmp_path / "mine" / "dense-0"
    assert not (tmp_path / "outputs").exists()
