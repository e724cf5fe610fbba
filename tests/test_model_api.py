import gzip
import logging
import threading
import traceback

import numpy as np
import pytest

from gui_gym.errors import ConfigError, ServiceError, SetupError
from gui_gym.model_api import ModelClient, load_model_settings, message
from tests.endpoints import Answer, completion, endpoint, in_turn

KEY = "made-up-key-123"
HELLO = [message("user", "Hello")]


def client(origin, **settings):
    return ModelClient(load_model_settings(url=f"{origin}/v1", model="m", **settings))


def test_a_chat_carries_text_and_pixels_and_counts_tokens():
    with endpoint(lambda _: completion("Hi")) as (origin, asked):
        reply = client(origin, key=f"{KEY}\n").chat(
            [message("user", "Look", np.zeros((2, 2, 3), np.uint8))], temperature=0
        )
    assert reply == ("Hi", 7, 2)
    assert asked[0].path == "/v1/chat/completions"
    assert asked[0].headers["authorization"] == f"Bearer {KEY}"
    assert asked[0].json["messages"][0]["content"][1]["image_url"]["url"].startswith("data:image/")


def test_there_is_no_default_endpoint(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GUI_GYM_API_URL", raising=False)
    with pytest.raises(SetupError, match="GUI_GYM_API_URL"):
        load_model_settings(model="m")
    with pytest.raises(ConfigError, match="GUI_GYM_API_URL"):
        load_model_settings(url="localhost", model="m")


def test_neither_ambient_credentials_nor_a_proxy_are_used_on_loopback(monkeypatch):
    with (
        endpoint(lambda _: Answer(status=503)) as (proxy, proxied),
        endpoint(lambda _: completion("Hi")) as (origin, asked),
    ):
        for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
            monkeypatch.setenv(name, KEY)
        for name in ("HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, proxy)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        client(origin).chat(HELLO)
    assert not proxied
    assert KEY not in str(asked)


@pytest.mark.parametrize("failure", [Answer(status=429), Answer(status=502), Answer(b"{cut")])
def test_a_passing_failure_is_retried(failure, monkeypatch):
    monkeypatch.setattr("gui_gym.model_api._FIRST_PAUSE", 0.001)
    with endpoint(in_turn(failure, completion("Hi"))) as (origin, asked):
        assert client(origin).chat(HELLO).text == "Hi"
    assert len(asked) == 2


@pytest.mark.parametrize(
    "answer",
    [None, Answer(status=500), Answer(status=429, headers={"Retry-After": "90"})],
)
def test_one_deadline_covers_all_retries(answer):
    with endpoint(lambda _: answer) as (origin, _), pytest.raises(ServiceError):
        client(origin, timeout=0.3).chat(HELLO)


@pytest.mark.parametrize(
    ("piece", "timeout", "cause"),
    [(b" " * 2**20, 120, "over 33554432 bytes"), (b" ", 0.1, "in time")],
    ids=["flood", "drip"],
)
def test_a_reply_with_no_end_is_given_up_and_no_longer_read(piece, timeout, cause):
    is_writing, was_hung_up = threading.Event(), threading.Event()

    def write(file):
        is_writing.set()
        try:
            while True:
                file.write(piece)
                was_hung_up.wait(0.001)
        finally:
            was_hung_up.set()

    with endpoint(lambda _: Answer(write)) as (origin, _):
        model = client(origin, timeout=timeout)
        while not is_writing.is_set():  # On a slow machine, time is up before anything is sent.
            with pytest.raises(ServiceError, match=cause):
                model.chat(HELLO)
        assert was_hung_up.wait(60)


def test_the_limit_counts_a_reply_as_it_is_unpacked():
    packed = Answer(gzip.compress(b" " * 2**26), headers={"Content-Encoding": "gzip"})
    with endpoint(lambda _: packed) as (origin, _), pytest.raises(ServiceError, match="over 3355"):
        client(origin).chat(HELLO)


@pytest.mark.parametrize(
    "body",
    [{}, {"choices": []}, [], {"choices": [{"message": 1}]}, pytest.param(b"[" * 10**5, id="deep")],
)
def test_a_reply_that_is_no_completion_is_an_error(body):
    with endpoint(lambda _: Answer(body)) as (origin, _), pytest.raises(ServiceError):
        client(origin, timeout=0.2).chat(HELLO)


@pytest.mark.parametrize(("status", "error"), [(401, SetupError), (400, ServiceError)])
def test_a_refusal_is_not_retried_and_never_shows_the_key(status, error, caplog):
    caplog.set_level(logging.DEBUG)
    refusal = Answer({"error": {"message": f"Bad key {KEY}"}}, status)
    with endpoint(lambda _: refusal) as (origin, asked):
        model = client(origin, key=KEY)
        with pytest.raises(error, match="Bad key") as raised:
            model.chat(HELLO)
    assert len(asked) == 1
    shown = [*traceback.format_exception(raised.value), caplog.text, repr(model.settings)]
    assert KEY not in "".join(shown)
