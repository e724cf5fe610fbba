"""Telling the requests that a page will make for ever from those that are worth waiting for."""

import re
from collections import Counter

from gui_gym.controllers.browser.devtools import Message

_REPEATS_OF_A_POLL = 50
"""One after another, within a second of the page's time. Real time plays no part."""

_OVERSTAYS_OF_A_POLL = 2
_LENIENCE_BY_PATH = 3
"""A whole path may be a site's only API, so it takes this many times the evidence."""

_SCRIPTED_KINDS = ("XHR", "Fetch")
_COMPARED_CHARACTERS = 500
_WORD = re.compile(r"[^\W_]+")


class Polls:
    """What one tab's requests have shown in this episode."""

    def __init__(self) -> None:
        self._known: set[str] = set()
        self._overstays = Counter[str]()
        self._repeats = Counter[str]()
        self._milliseconds = 0
        self._under_way: dict[str, list[tuple[str, int, int]]] = {}
        """Of each request: its likenesses, their lenience, and its place in their series."""

    def recognise(self, request: Message) -> bool:
        """Take in a new request, and return whether it is a round of a poll."""
        series = [(key, times, self._repeats[key] + 1) for key, times in _likenesses(request)]
        self._known.update(key for key, times, nth in series if nth > times * _REPEATS_OF_A_POLL)
        if any(key in self._known for key, _, _ in series):
            return True
        self._under_way[request["requestId"]] = series
        return False

    def finish(self, request_id: str) -> None:
        """The next such request comes after this one. Those made meanwhile came beside it."""
        for key, _, nth in self._under_way.pop(request_id, ()):
            self._repeats[key] = max(self._repeats[key], nth)

    def give_up(self, *, had_their_time: bool) -> None:
        """Note that what is under way is awaited no longer. A latecomer is not to blame."""
        under_way = (each for series in self._under_way.values() for each in series)
        for key, times in {each[:2] for each in under_way if had_their_time or each[2] > 1}:
            self._overstays[key] += 1
            if self._overstays[key] >= times * _OVERSTAYS_OF_A_POLL:
                self._known.add(key)
        self._under_way.clear()

    def pass_time(self, milliseconds: int) -> None:
        """Begin every series anew once a second of the page's time has passed."""
        self._milliseconds += milliseconds
        if self._milliseconds >= 1000:
            self._milliseconds = 0
            self._repeats.clear()
            for series in self._under_way.values():
                series[:] = [(key, times, 1) for key, times, _ in series]


def _likenesses(event: Message) -> list[tuple[str, int]]:
    """What the rounds of a poll have in common: all but their counters, or else their path."""
    if event.get("type") == "Document":
        return []
    path, _, query = str(event["request"]["url"]).partition("?")
    body = event["request"].get("postData", "")[:_COMPARED_CHARACTERS]
    gist = (f"{path}?{_without_counters(f'{query} {body}')}", 1)
    is_scripted = event.get("type") in _SCRIPTED_KINDS
    return [gist, (_without_counters(path), _LENIENCE_BY_PATH)] if is_scripted else [gist]


def _without_counters(text: str) -> str:
    return _WORD.sub(lambda word: word[0] if word[0].isalpha() else "", text)
