from concurrent.futures import ThreadPoolExecutor

import pytest

from gui_gym.errors import ServiceError
from gui_gym.rewards.getters import downloads
from gui_gym.rewards.getters.downloads import download
from tests.endpoints import Answer, endpoint, in_turn, trickle

CUT = Answer(b"half", headers={"Content-Length": "8"})


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("GUI_GYM_DOWNLOADS", str(tmp_path))
    monkeypatch.setattr(downloads, "_PAUSES", (0, 0, 0))
    return tmp_path


def test_a_file_is_fetched_once_and_named_by_us(cache):
    with endpoint(lambda asked: Answer(asked.path.encode())) as (origin, asked):
        urls = [f"{origin}/a/gold.xlsx", f"{origin}/b/gold.xlsx", f"{origin}/..%2F..%2Fx"]
        paths = [download(url) for url in urls * 2]
    assert len(asked) == 3
    assert paths[1].read_bytes() == b"/b/gold.xlsx"
    assert sorted(cache.iterdir()) == sorted(set(paths))


def test_envs_that_fetch_at_once_all_get_the_whole_file(cache):
    content = bytes(range(256)) * 8000
    with endpoint(lambda _: Answer(content)) as (origin, _), ThreadPoolExecutor(6) as pool:
        assert set(pool.map(lambda url: download(url).read_bytes(), [origin] * 6)) == {content}
    assert len(list(cache.iterdir())) == 1


def test_a_cut_or_failed_download_is_tried_again():
    with endpoint(in_turn(CUT, Answer(status=503), Answer(b"whole"))) as (origin, _):
        assert download(origin).read_bytes() == b"whole"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (CUT, "connection failed"),
        (Answer(status=404), "answered 404"),
        (Answer(b"<p>Quota", headers={"Content-Type": "text/html"}), "web page"),
        (Answer(bytes(2000)), "it is over"),
        (Answer(trickle), "too long"),
        (None, "too long"),
    ],
)
def test_a_failure_leaves_nothing_and_shows_no_secret(answer, cause, cache, monkeypatch):
    monkeypatch.setattr(downloads, "MOST_BYTES", 1000)
    monkeypatch.setenv("GUI_GYM_DOWNLOAD_TIMEOUT", "0.3" if cause == "too long" else "300")
    with (
        endpoint(lambda _: answer) as (origin, _),
        pytest.raises(ServiceError, match=cause) as raised,
    ):
        download(origin.replace("//", "//me:secret@") + "/a.xlsx?token=secret")
    assert "secret" not in str(raised.value).replace(str(cache), "")
    assert not list(cache.iterdir())
