"""Key components, matched by the real OCR models on rendered screens."""

import subprocess
import sys

import pytest

from gui_gym.errors import ConfigError
from gui_gym.rewards.trajectories import ocr
from gui_gym.rewards.trajectories.ocr import missing_components
from tests.spa import plain, screen

ENGLISH = screen("Wembley Stadium", "Tonight · 1 guest", "Alarm 8:30 AM", "Add to", "wishlist")
CHINESE = screen("汇率换算", "港币 HKD 100", "欧元 EUR 11.72", "价格：５９元", dark=True)


def test_english_is_matched_whatever_its_case_spaces_and_line_breaks():
    wanted = ["1", "guest", "WEMBLEY stadium", "8:30", "add to wishlist", "checkout", "9"]
    assert missing_components(wanted, [ENGLISH]) == ["checkout", "9"]


def test_chinese_is_matched_on_a_dark_screen_and_a_like_character_is_not():
    wanted = ["汇率换算", "港币", "欧元", "100", "hkd", "价格:59", "美元", "汇率换篮"]
    assert missing_components(wanted, [CHINESE]) == ["美元", "汇率换篮"]


def test_all_must_be_on_one_screenshot():
    assert missing_components(["guest", "港币", "欧元"], [ENGLISH, CHINESE]) == ["guest"]


def test_the_search_runs_from_the_end_and_reads_a_screen_once(monkeypatch):
    read, read_text = [], ocr.read_text
    monkeypatch.setattr(ocr, "read_text", lambda x: read.append(x.shape) or read_text(x))
    full_size, blank = screen("朋友圈 Moments", size=(1080, 2400)), plain(255)
    assert missing_components([], [ENGLISH]) == []
    assert missing_components(["朋友圈", "moments"], [ENGLISH, full_size, blank, blank]) == []
    assert read == [blank.shape, full_size.shape]


@pytest.mark.parametrize("size", [(3000, 2), (2, 3000)])
def test_a_sliver_of_a_screen_is_refused(size):
    with pytest.raises(ConfigError, match="too narrow"):
        missing_components(["8"], [plain(0, size)])


def test_reading_opens_no_connection_and_turns_telemetry_off_first():
    program = """if True:
        import os, sys
        from gui_gym.rewards.trajectories.ocr import read_text
        from tests.spa import screen
        os.environ.pop("ORT_DISABLE_TELEMETRY", None)
        def watch(event, arguments):
            assert event not in ("socket.connect", "socket.getaddrinfo")
            if event == "import" and arguments[0].startswith("onnxruntime"):
                assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
        assert "onnxruntime" not in sys.modules
        sys.addaudithook(watch)
        print(*read_text(screen("Alarm", size=(400, 400))))
    """
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.returncode) == ("Alarm\n", 0), done.stderr
