import json
from types import SimpleNamespace

from gui_gym.runs.upstream import upstream_report
from tests.envs.files.samples import arena_task, write

SETTINGS = {"max_steps": 50, "size": (1440, 900)}


def episode(task, score, unscored=""):
    return SimpleNamespace(task=task, backend="VM", unscored=unscored, upstream_score=score)


def test_the_score_is_out_of_every_task_whether_played_or_not(tmp_path):
    for name in ("vlc/a", "vlc/b", "clock/a", "clock/b"):
        write(tmp_path / f"{name}.json", arena_task())
    episodes = [
        *(episode("vlc/a", score) for score in (1, 0.5, None)),
        episode("vlc/a", None, unscored="dead"),
        episode("vlc/b", 1),
        episode("clock/a", 1, unscored="dead"),
        episode("write-note", None),
    ]
    report = upstream_report(episodes, tmp_path, **SETTINGS)
    assert json.loads(json.dumps(report)) == {
        "score": 0.375,
        "points": 1.5,
        "tasks": 4,
        "domains": {
            "clock": {"score": 0, "points": 0, "tasks": 2},
            "vlc": {"score": 0.75, "points": 1.5, "tasks": 2},
        },
        "is_complete": False,
        "unscored": ["clock/a"],
        "not_played": ["clock/b"],
        "max_steps": 50,
        "size": [1440, 900],
        "backends": ["VM"],
        "tasks_sha256": report["tasks_sha256"],
    }
    assert upstream_report(episodes[-1:], tmp_path, **SETTINGS) is None


def test_the_hash_follows_the_tasks_and_not_their_layout(tmp_path):
    def hash_of(content):
        write(tmp_path / "vlc" / "a.json", content)
        return upstream_report([episode("vlc/a", 1)], tmp_path, **SETTINGS)["tasks_sha256"]

    assert hash_of(arena_task()) == hash_of("\ufeff" + json.dumps(arena_task()) + "\r\n")
    assert hash_of(arena_task()) != hash_of(arena_task(conj="or"))
