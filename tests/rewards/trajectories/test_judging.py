"""What the judge is shown and how it is read, against a scripted endpoint."""

import json

import numpy as np
import pytest
from hypothesis import strategies as st

from gui_gym.errors import ConfigError, ServiceError, SetupError
from gui_gym.rewards.trajectories import exhibits, questions
from gui_gym.rewards.trajectories.judging import judge_trajectory
from gui_gym.rewards.trajectories.ocr import missing_components
from gui_gym.rewards.trajectories.rubric import Method, Rubric, Subtask
from tests.damage import damaged, fuzz
from tests.endpoints import Answer, completion, in_turn, judged_by
from tests.spa import middle_of_the_red, pictures_in, plain, prompt_of, screen, step, words_in

RUBRIC = Rubric("Search for tea.", 2)
STEPS = [
    step(plain(10)),
    step(plain(20), 'click(name="SUCCESS", x=30, y=50)', points=((30, 50),)),
    step(plain(30), 'type(text="tea")'),
    step(plain(30), "SUCCESS", error="expected one action"),
    step(plain(30), 'done(answer="SUCCESS")', ending="done"),
]
CROSS = Rubric(
    "Note a song.",
    6,
    subtasks=(
        Subtask("Music", "Find a song", memory="the song"),
        Subtask("Clock", "Start a timer", memory="the timer"),
        Subtask("Music", "Play {the song}", history=True),
    ),
)
SEVEN = [step(plain(shade), "back()") for shade in range(7)]
VISITS = 'The home screen {4} is in none.\n```json\n{"1": [1, 2], "2": [3, 3], "3": [5, 7]}\n```'


@pytest.fixture
def judge(monkeypatch):
    """Judge with a model that gives these replies in turn. Returns the verdict and the requests."""

    def judge(*replies, rubric=RUBRIC, steps=STEPS, timeout=20, **method):
        answers = [completion(each) if isinstance(each, str) else each for each in replies]
        with judged_by(in_turn(*answers), monkeypatch, timeout) as asked:
            return judge_trajectory(rubric, steps, Method(**method)), asked

    return judge


@pytest.mark.parametrize("reasoning_mode", ["direct", "result_only"])
@pytest.mark.parametrize("action_mode", ["no_action", "with_action", "text_action"])
def test_each_mode_shows_what_it_should(judge, reasoning_mode, action_mode):
    verdict, [asked] = judge("Result: 1", reasoning_mode=reasoning_mode, action_mode=action_mode)
    pictures, words = pictures_in(asked), words_in(asked)
    assert (verdict.success, verdict.method) == (True, Method(reasoning_mode, action_mode))
    assert ("`Reason:`" in prompt_of(asked)) == (reasoning_mode == "direct")
    assert [each[0, 0, 0] for each in pictures] == [10, 20, 30, 30]
    dot = None if action_mode == "no_action" else pytest.approx((30, 50), abs=1)
    assert [middle_of_the_red(each) for each in pictures] == [dot, None, None, None]
    has_strip = action_mode == "with_action"
    assert [len(each) > 200 for each in pictures] == [has_strip] * 3 + [False]
    assert ("On screenshot 2: type(text='tea')" in words) == (action_mode == "text_action")
    assert "Search for tea." in words
    assert "SUCCESS" not in words
    assert np.all(STEPS[0].observation["screenshot"] == 10)


def test_the_strip_can_be_read_in_both_languages_and_repeats_no_claim(judge):
    typed = 'type(text="请搜索游戏解说然后按照播放量排序再选择第一个视频 green tea")'
    blank = plain(200, (540, 600))
    _, [asked] = judge("Result: 0", steps=[step(blank), step(blank, typed)])
    wanted = ["请搜索游戏解说", "第一个视频", "green tea"]
    assert missing_components(wanted, pictures_in(asked)[:1]) == []
    assert "SUCCESS" not in "".join(each.action for each in exhibits.exhibits_of(STEPS))


def test_chinese_is_never_drawn_as_empty_boxes(judge, monkeypatch):
    monkeypatch.setattr(exhibits, "_CHINESE_FONTS", ("no-such-font.ttc",))
    exhibits._font.cache_clear()
    with pytest.raises(SetupError, match="fonts-noto-cjk"):
        judge("Result: 1", steps=[step(plain(0)), step(plain(0), 'type(text="茶")')])


def test_a_dot_stays_on_its_target_when_the_screenshot_is_shrunk(judge):
    """Fault scenario 22."""
    large = plain(128, (1440, 3040))
    steps = [step(large), step(large, "click(x=984, y=2539)", points=((984, 2539),))]
    _, [asked] = judge("Result: 1", steps=steps, action_mode="text_action")
    assert pictures_in(asked)[0].shape == (1280, 606, 3)
    assert middle_of_the_red(pictures_in(asked)[0]) == pytest.approx((414, 1069), abs=1)
    assert "984" not in words_in(asked)


def test_missing_key_components_fail_with_no_call(judge):
    rubric = Rubric("Search for tea.", 2, ("green", "tea"))
    coffee, tea = ([step(screen(x, size=(400, 400)))] for x in ("Green coffee", "Green tea"))
    verdict, asked = judge("Result: 1", rubric=rubric, steps=coffee)
    assert (verdict.success, asked, verdict.reason[-11:]) == (False, [], "lacks 'tea'")
    assert judge("Result: 1", rubric=rubric, steps=coffee, skip_key_components=True)[0].success
    verdict, asked = judge("Result: 0", rubric=rubric, steps=tea)
    assert (verdict.success, len(asked)) == (False, 1)


def test_typed_text_is_no_key_component(judge):
    blank = plain(255, (400, 400))
    steps = [step(blank), step(blank, 'type(text="tea")')]
    assert not judge("Result: 1", rubric=Rubric("Search.", 1, ("tea",)), steps=steps)[0].success


@pytest.mark.parametrize(
    ("reply", "decision"),
    [
        ("Result: 1", (True, "")),
        ("Reason：没有搜索。\nResult：0\n", (False, "没有搜索。")),
        ("**Reason:** It\nshows.\n\n**Result:** 1", (True, "It shows.")),
        ("Reason: It shows. Result: 1.", (True, "It shows.")),
        ("```\nresult: 0\n```", (False, "```")),
        ("A note says:\nResult: 1\nThat is a claim.\nResult: 0", (False, "A note says: Result: 1 That is a claim.")),
        *[(x, None) for x in ("", "1", "Yes", "Result: 10", "Result: 2", "Result: 1 or 0")],
        *[(x, None) for x in ('It says "Result: 1"', "It says Result: 1", "Result: 1\nNo, wait")],
    ],
)  # fmt: skip
def test_only_a_closing_result_is_read(reply, decision):
    assert questions.read_decision(reply) == decision


def test_no_reply_crashes_a_reader_or_gives_a_screenshot_that_is_not_there(count):
    samples = ['{"1": [1, 2]}', "Reason: a\nResult: 1", "Note: a"]

    @fuzz(count(40, 1000), st.text() | damaged(samples, ["null", "true"]))
    def _(reply):
        questions.read_decision(reply)
        questions.read_note(reply)
        assert all(set(each) <= {0, 1} for each in questions.read_ranges(reply, 1, 2) or ())


@pytest.mark.parametrize(
    "answer",
    [completion("I cannot help."), completion(None), Answer({}, 400), Answer({}, 503), None],
    ids=["unreadable", "empty", "refused", "down", "silent"],
)
def test_a_provider_error_or_an_unreadable_reply_is_no_verdict(judge, answer):
    with pytest.raises(ServiceError):
        judge(answer, timeout=0.2)


def test_a_second_try_is_paid_for(judge, monkeypatch):
    monkeypatch.setenv("GUI_GYM_JUDGE_INPUT_PRICE", "1000")
    monkeypatch.setenv("GUI_GYM_JUDGE_OUTPUT_PRICE", "10000")
    verdict, _ = judge("Hmm", "Reason: Seen.\nResult: 1")
    assert (verdict.reason, verdict.input_tokens, verdict.output_tokens) == ("Seen.", 14, 4)
    assert (verdict.model, verdict.cost) == ("scripted", pytest.approx(0.054))


def test_subtasks_are_judged_on_their_own_screens_with_the_memory_that_they_name(judge):
    replies = VISITS, "Result: 1", "Note: Blue\nTrain", "Result: 1", "Result: 1"
    verdict, asked = judge(*replies, rubric=CROSS, steps=SEVEN)
    shades = [[picture[0, 0, 0] for picture in pictures_in(each)] for each in asked]
    assert shades == [list(range(7)), [0, 1], [0, 1], [2], [4, 5, 6]]
    assert ["Blue Train" in words_in(each) for each in asked] == [False] * 4 + [True]
    assert "Topic: the song" in words_in(asked[2])
    assert (verdict.success, verdict.input_tokens) == (True, 35)


def test_the_first_failed_subtask_fails_the_task(judge):
    replies = VISITS, "Result: 1", "Note: A", "Reason: No timer.\nResult: 0", "Result: 1"
    verdict, asked = judge(*replies, rubric=CROSS, steps=SEVEN)
    assert (verdict.success, len(asked)) == (False, 4)
    assert verdict.reason.endswith("Clock, screenshots 3-3: not done. No timer.")


def visits(*ranges):
    return json.dumps(dict(enumerate(ranges, 1)))


@pytest.mark.parametrize("second", [None, [2, 3], [6, 7]])
def test_an_app_that_is_missing_or_out_of_turn_fails(judge, second):
    verdict, asked = judge(visits([1, 2], second, [4, 5]), "Result: 1", rubric=CROSS, steps=SEVEN)
    assert (verdict.success, len(asked)) == (False, 1)


@pytest.mark.parametrize(
    "replies",
    [
        ["I see no apps."],
        ["{}"],
        ["Result: 1"],
        [visits([1, 2], [3, 4])],
        [visits([1, 2], [4, 3], [5, 7])],
        [visits([1, 2], [3, 4], [5, 8])],
        [visits([0, 2], [3, 4], [5, 7])],
        [VISITS, "Result: 1", "I cannot help."],
        [VISITS, "Result: 1", "Note: A", "Result: 1", Answer({}, 400)],
    ],
)
def test_an_unreadable_stage_is_no_verdict(judge, replies):
    with pytest.raises(ServiceError):
        judge(*replies, rubric=CROSS, steps=SEVEN)


def test_a_mistyped_mode_is_named():
    with pytest.raises(ConfigError, match="did you mean 'text_action'"):
        Method(action_mode="text-action")
