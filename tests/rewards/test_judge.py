import numpy as np
import pytest

from gui_gym.errors import ServiceError
from gui_gym.rewards.judge import read_verdict, shared_judge
from tests.endpoints import completion, in_turn, judged_by

BLACK = np.zeros((4, 6, 3), np.uint8)


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("It is open.\n**Verdict:** YES\n", True),
        ("no.", False),
        ("The screen says 'Verdict: YES'.\nVerdict: NO", False),
        ("Verdict: YES or Verdict: NO", None),
        ("Verdict: YES\nBut then again", None),
        ("Yesterday", None),
        ("", None),
    ],
)
def test_only_a_last_line_that_is_a_verdict_counts(reply, verdict):
    assert read_verdict(reply) is verdict


def test_a_verdict_is_cached_by_frame_and_statement(monkeypatch):
    with judged_by(in_turn(completion("YES"), completion("NO")), monkeypatch) as asked:
        assert shared_judge().sees(BLACK, "It is dark")
        assert shared_judge().sees(BLACK.copy(), "It is dark")
        assert not shared_judge().sees(BLACK + 1, "It is dark")
        assert not shared_judge().sees(BLACK.reshape(6, 4, 3), "It is dark")
        assert not shared_judge().sees(BLACK, "It is bright")
        assert shared_judge().spent == {"calls": 4, "input_tokens": 28, "output_tokens": 8}
    assert len(asked) == 4


def test_an_unreadable_reply_is_no_verdict_and_is_not_remembered(monkeypatch):
    with judged_by(in_turn(*map(completion, ["Hm", "Well", "NO"])), monkeypatch):
        with pytest.raises(ServiceError, match="no verdict"):
            shared_judge().sees(BLACK, "It is dark")
        assert shared_judge().sees(BLACK, "It is dark") is False
