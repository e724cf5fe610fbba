import json

import pytest
from typer.testing import CliRunner

from gui_gym import ConfigError
from gui_gym.agents.protocol import Reply
from gui_gym.cli import make_app
from gui_gym.rewards import Step
from gui_gym.runs.cost import estimate
from gui_gym.runs.episode import Episode, Job
from gui_gym.runs.folder import RunFolder
from gui_gym.runs.records import RunRecord


def test_an_evaluation_scales_by_its_scored_episodes(tmp_path):
    steps = [Step({"instruction": "Go."}), Step({}, "done()", ending="done")]
    played = {"steps": steps, "replies": [Reply("done()", cost=0.02)], "rewards": [0]}
    with RunFolder.writing(tmp_path, RunRecord(agent={}, jobs=[])) as folder:
        folder.add(Episode(Job(0), seconds=12, **played))
        folder.add(Episode(Job(1), seconds=24, **played))
        folder.add(Episode(Job(2), seconds=999, unscored="it broke"))
    options = ["--episodes", "4000", "--price", "1.5", "--num-envs", "2"]
    assert CliRunner().invoke(make_app(), ["cost", str(tmp_path), *options]).stdout == (
        "4,000 episodes: 10.0 hours and $95.00 ($15.00 for the machines, $80.00 for the agent's model)\n"
    )
    with pytest.raises(ConfigError, match="--num-envs"):
        estimate(tmp_path, 1, 1)


def test_a_training_run_scales_by_its_whole_time(tmp_path):
    (tmp_path / "summary.json").write_text(json.dumps({"seconds": 360, "training_episodes": 100}))
    assert estimate(tmp_path, 5000, 2) == pytest.approx((5, 10, 0))
