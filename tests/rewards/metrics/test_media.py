import pytest

from gui_gym import TaskError
from gui_gym.rewards.metrics import upstream_rules
from tests.rewards.metrics import media
from tests.rewards.metrics.corpus import File, each_of


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("media")
    media.build(folder)
    return folder


@each_of(media.CASES)
def test_score(case, folder):
    case.verify(folder)


@each_of([case for case in media.CASES if case.score])
def test_a_corrupt_golden_raises(case, folder):
    with pytest.raises(TaskError, match="expected file"):
        case._replace(expected=File("list.txt")).run(folder)


def test_the_published_audio_score_sums_the_distance_of_every_frame(folder):
    recoded = media.case("audios", "tune.mp3", "tune.wav", 1)
    with upstream_rules("published"):
        assert recoded.run(folder) < 0.5
        assert recoded._replace(result=recoded.expected).run(folder) == 1
    with upstream_rules("desktop-env"):
        assert recoded.run(folder) > 0.9
