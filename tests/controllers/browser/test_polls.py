"""Which requests count as a poll. No browser and no real time take part."""

import itertools

import pytest

from gui_gym.controllers.browser.polls import Polls

IDS = map(str, itertools.count())


def request(url, kind="Fetch", body=""):
    return {"requestId": next(IDS), "type": kind, "request": {"url": url, "postData": body}}


def rounds_until_known(polls, make_request, *, beside=1, milliseconds=0):
    for number in range(500):
        requests = [make_request(number) for _ in range(beside)]
        if True in [polls.recognise(each) for each in requests]:
            return number
        for each in requests:
            polls.finish(each["requestId"])
        polls.pass_time(milliseconds)
    return None


@pytest.mark.parametrize(
    ("make_request", "arguments", "rounds"),
    [
        (lambda n: request(f"/p?at={n}&key=f{n:x}0"), {}, 50),
        (lambda n: request(f"/p?at={n}"), {"beside": 60}, 50),
        (lambda n: request(f"/p?at={n}"), {"milliseconds": 10}, 50),
        (lambda n: request(f"/p?at={n}"), {"milliseconds": 20}, None),
        (lambda n: request(f"/p?key={'x' * n}"), {}, 150),
        (lambda n: request(f"/p/{n}"), {}, 150),
        (lambda n: request(f"/p.gif?{n}", "Image"), {}, 50),
        (lambda n: request(f"/p/{n}.png", "Image"), {}, None),
        (lambda _: request("/p", "Document"), {}, None),
    ],
)
def test_a_poll_is_a_long_series_within_a_second(make_request, arguments, rounds):
    assert rounds_until_known(Polls(), make_request, **arguments) == rounds


def test_a_poll_leaves_the_rest_of_its_api_awaited():
    polls = Polls()
    assert rounds_until_known(polls, lambda _: request("/graphql", body="news")) == 50
    assert not polls.recognise(request("/graphql", body="save"))


@pytest.mark.parametrize(
    ("had_their_time", "follows_another", "is_poll"),
    [(True, False, True), (False, True, True), (False, False, False)],
)
def test_a_request_that_outstays_twice_is_a_poll_unless_it_came_late(
    had_their_time, follows_another, is_poll
):
    polls = Polls()
    if follows_another:
        polls.recognise(first := request("/p"))
        polls.finish(first["requestId"])
    for _ in range(2):
        assert not polls.recognise(request("/p"))
        polls.give_up(had_their_time=had_their_time)
    assert polls.recognise(request("/p")) == is_poll
