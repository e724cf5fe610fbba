import pytest

from gui_gym import SetupError, load_tasks
from gui_gym.agents.protocol import Reply
from gui_gym.runs.rollout import Job, play
from tests.endpoints import completion, in_turn, judged_by
from tests.envs.files.samples import played_on_paper, scores, write
from tests.rewards.getters.guests import on_paper

SEEN = """
name: Type Hello
evaluate: [{check: screenshot, description: Hello is typed}]
milestones:
  - {name: "A menu, open", check: screenshot, description: A menu is open}
  - {name: Typed, check: screenshot, description: Hello is typed}
"""


@pytest.mark.parametrize(
    ("check", "right", "near"),
    [
        ("command, run: ask, expect: True", "True\n", "True!"),
        ("command, run: ask, expect: cleared, match: contains", "It is cleared.", "not_cleared"),
        (r"command, run: ask, expect: '^a\d$', match: regex", "a1\n", "a12"),
        ("command, run: ask, expect: Hello World, match: fuzzy", "Hello Word", "Hello"),
        ("command, run: ask Get-Process | Count, expect: 1", "12\n", "0\n"),
        ("python, code: ask()", "True\n", "False\n"),
    ],
)
def test_commands(check, right, near, make, guest, tmp_path):
    played = played_on_paper(
        make, write(tmp_path / "a.yaml", f"evaluate: [{{check: {check}}}]"), guest
    )
    for printed, score in ((right, 1), (near, 0)):
        guest.printed = {}
        played.reset()
        guest.printed = {"ask": printed}
        assert scores(played)[0] == score


def test_set_up_and_a_file_that_must_go(make, guest, tmp_path):
    write(tmp_path / "input.txt", "x")
    task = """
setup:
  - download: {url: input.txt, dest: ~/a.txt}
  - echo a | more
  - execute: powershell -c 'Stop-Process x'
  - launch: notepad C:\\a.txt
  - open: ~/a.txt
  - sleep: 1
  - {type: close_all}
evaluate: [{check: file, path: ~/a.txt, exists: false}]
"""
    played = played_on_paper(make, write(tmp_path / "a.yaml", task), guest)
    assert guest.log == [
        ("run", "echo a | more", True),
        ("run", "powershell -c 'Stop-Process x'", False),
        ("launch", "notepad C:\\a.txt", True),
        ("open", "~/a.txt"),
        ("pause", 1),
        ("request", "/setup/close_all", {}),
    ]
    assert scores(played)[0] == 0
    played.reset()
    guest.place("~/a.txt").unlink()
    assert scores(played)[0] == 1


def test_screens_on_the_way_stay_paid_and_the_last_does_not(make, guest, tmp_path, monkeypatch):
    true_now = []
    with judged_by(
        lambda asked: completion("YES" if any(x in asked.body for x in true_now) else "NO"),
        monkeypatch,
    ) as asked:
        played = played_on_paper(make, write(tmp_path / "a.yaml", SEEN), guest)
        played.do("wait()", "wait()")
        assert len(asked) == 2
        for seen, progress in ((b"A menu", 0.5), (b"Hello is", 1), (b"nothing at all", 0.5)):
            true_now[:] = [seen]
            played.env.unwrapped.state.controller.pixels += 1
            assert played.do("wait()").info["progress"] == progress
        assert scores(played)[0] == 0


def test_a_missing_judge_is_found_at_reset(make, guest, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GUI_GYM_JUDGE_URL", raising=False)
    with pytest.raises(SetupError, match="GUI_GYM_JUDGE_URL"):
        played_on_paper(make, write(tmp_path / "a.yaml", SEEN), guest)


class Finisher:
    """Changes the screen, and says that it is done."""

    def act(self, turns):
        for turn in turns:
            turn.env.unwrapped.state.controller.pixels += 1
        return [Reply("done()") for _ in turns]


def test_a_judge_that_stops_answering_leaves_the_episode_unscored(
    make, guest, tmp_path, monkeypatch
):
    [task] = load_tasks(write(tmp_path / "a.yaml", SEEN.partition("milestones")[0]))
    env = make("gui/Task-v0", task=on_paper(task, guest), size=(8, 8))

    class Impatient(Finisher):
        def act(self, turns):
            monkeypatch.setenv("GUI_GYM_JUDGE_TIMEOUT", "0.2")
            return super().act(turns)

    with judged_by(in_turn(completion("NO"), None), monkeypatch):
        [episode] = play([env], Impatient(), [Job(0)])
    assert "did not answer in time" in episode.unscored
    assert (len(episode.replies), episode.rewards) == (1, [])
