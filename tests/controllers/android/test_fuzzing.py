"""Whatever a device or its console sends gives a value or one of our errors."""

import contextlib
import io
import struct
from types import SimpleNamespace

import pytest
from hypothesis import strategies as st

from gui_gym.controllers.android import Android, console
from gui_gym.controllers.android.adb import Link
from gui_gym.controllers.android.frames import capture
from gui_gym.controllers.android.tree import Fields, parse_dump, read_tree
from gui_gym.controllers.vm import Completed
from gui_gym.elements import Box, Size
from gui_gym.envs.android import contacts, files
from gui_gym.errors import BackendError, SetupError
from tests.controllers.android import screens
from tests.damage import damaged, fuzz


class Recording(contextlib.nullcontext):
    """A socket that gives these bytes, whatever it is sent."""

    def __init__(self, content):
        super().__init__(self)
        self._content = content

    def makefile(self, _):
        return io.BufferedRWPair(io.BytesIO(self._content), io.BytesIO())


def link_that_gives(content):
    link = Link(None, "recorded")
    link.open = lambda _: Recording(content)
    return link


def test_a_dump(count):
    widgets = [screens.field("Name"), screens.button("", print), screens.Widget("a", checked=True)]
    size = Size(360, 800)

    @fuzz(count(30, 1000), damaged([screens.dump(size, "a", widgets, None, by_server=True)]))
    def _(xml):
        with contextlib.suppress(BackendError):
            for each in read_tree(parse_dump(xml), size, Fields())[0]:
                assert Box(0, 0, *size).contains(*each.point)


def test_a_frame(count):
    word = st.integers(0, 6) | st.integers(0, 2**32 - 1)
    header = st.tuples(word, word, word).map(lambda words: struct.pack("<3I", *words))

    @fuzz(count(30, 1000), header | st.binary(max_size=12), st.integers(0, 40))
    def _(header, length):
        with contextlib.suppress(BackendError):
            frame = capture(link_that_gives(header + bytes(length)))
            assert frame.pixels().shape == (*frame.size[::-1], 3)


def test_a_shells_packets(count):
    packets = b"\1\2\0\0\0ok\2\1\0\0\0!\3\1\0\0\0\7"
    assert link_that_gives(packets).run(["a"]) == ("ok", "!", 7)

    @fuzz(count(20, 700), damaged([packets]))
    def _(content):
        with contextlib.suppress(BackendError):
            link_that_gives(content).run(["a"])


def test_what_programs_print(count):
    printed = [
        f"Row: 0 raw_contact_id=1, mimetype={contacts.PHONE}, data1=555\n",
        f"drwx 4096 {files.ROOT}\n-rw- 9 {files.ROOT}/a\n",
        "a=1\n  mCurrentFocus=Window{1 u0 a.b/.C}\n  a.b/.C\n",
        "YWJj\n",
    ]
    readers = [contacts.read_contacts, files.read_entries, Android.launchers, Android.is_locked]
    readers += [lambda it: it.settings("global"), lambda it: it.read_file("a")]

    @fuzz(count(20, 700), damaged(printed))
    def _(text):
        link = SimpleNamespace(serial="a", run=lambda _: Completed(text, "", 0))
        for read in readers:
            with contextlib.suppress(BackendError):
                read(Android(link, None, []))


@pytest.fixture
def snapshots_in(monkeypatch):
    def snapshots_in(content):
        monkeypatch.setattr(console, "open_socket", lambda *_: Recording(content))
        return console.Console("recorded:1", "token", 1).snapshots()

    return snapshots_in


def test_a_consoles_reply(snapshots_in, count):
    reply = b"Authentication required\r\nOK\r\nOK\r\nID TAG\r\n-- clean 68M\r\nOK\r\n"
    assert snapshots_in(reply) == ["clean"]

    @fuzz(count(20, 700), damaged([reply], ["KO", "OK\n"]))
    def _(content):
        with contextlib.suppress(BackendError, SetupError):
            snapshots_in(content)


@pytest.mark.parametrize("piece", [b"x", b"x" * 99 + b"\n"], ids=["one line", "many"])
def test_a_consoles_reply_over_the_limit_is_refused(snapshots_in, piece):
    flood = piece * (console.MAX_REPLY_BYTES // len(piece) + 1)
    with pytest.raises(BackendError, match="over 1048576 bytes"):
        snapshots_in(flood + b"\nOK\nOK\n")
