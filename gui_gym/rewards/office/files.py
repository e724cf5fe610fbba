"""Reading untrusted files within fixed limits, and telling whose file was at fault."""

import contextlib
import io
import os
import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from gui_gym.errors import GuiGymError

Source = str | os.PathLike[str] | bytes | None
"""A path, a file's content, or None for a file that does not exist."""

MOST_BYTES = 256 << 20
"""The limit on a file, and on all that is unpacked from it."""
MOST_MEMBERS = 10_000

_DIRECTORY_ENTRY = b"PK\1\2"
_MALFORMED = (
    *(ArithmeticError, EOFError, LookupError, RecursionError, SyntaxError, TypeError, ValueError),
    *(struct.error, zipfile.BadZipFile, zlib.error, NotImplementedError),
)


class UnreadableError(GuiGymError):
    """A file is missing, corrupt or past a limit."""

    def __init__(self, source: Source, cause: str) -> None:
        super().__init__(source, cause)
        self.source, self.cause = source, cause

    def __str__(self) -> str:
        named = isinstance(self.source, str | os.PathLike)
        return f"cannot read {self.source if named else 'the file'!s}: {self.cause}"


@contextlib.contextmanager
def parsing(source: Source, *errors: type[Exception]) -> Iterator[None]:
    """Blame `source` for what parsers raise on malformed input, and for `errors`."""
    malformed: tuple[type[Exception], ...] = (*_MALFORMED, *errors)
    try:
        yield
    except malformed as error:
        raise UnreadableError(source, f"{type(error).__name__}: {error!s:.200}") from error


def read_bytes(source: Source) -> bytes:
    """Return a file's content."""
    if source is None or not (isinstance(source, bytes) or Path(source).is_file()):
        raise UnreadableError(source, "it does not exist")
    size = len(source) if isinstance(source, bytes) else Path(source).stat().st_size
    if size > MOST_BYTES:
        raise UnreadableError(source, f"it is over {MOST_BYTES >> 20} MB")
    return source if isinstance(source, bytes) else Path(source).read_bytes()


def read_text(source: Source) -> str:
    """Return a UTF-8 file's text, with Unix line ends. Other bytes stay distinct."""
    stream = io.BytesIO(read_bytes(source))
    return io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape").read()


class Archive:
    """A zip file whose members are unpacked on demand, in memory."""

    def __init__(self, source: Source) -> None:
        self.source = source
        content = read_bytes(source)
        # Counted first, since listing millions of members would take a minute and gigabytes.
        if content.count(_DIRECTORY_ENTRY) > MOST_MEMBERS:
            raise UnreadableError(source, f"it has over {MOST_MEMBERS:,} members")
        with parsing(source):
            self._zip = zipfile.ZipFile(io.BytesIO(content))
        self.members = {member.filename: member for member in self._zip.infolist()}
        self._left = MOST_BYTES

    def read(self, name: str) -> bytes:
        """Unpack one member."""
        with parsing(self.source, RuntimeError):  # RuntimeError is zipfile's word for encrypted.
            member = self.members[name]
            self._left -= member.file_size
            if self._left < 0:
                raise UnreadableError(self.source, f"it unpacks to over {MOST_BYTES >> 20} MB")
            # Only these two methods stop at the length asked for, whatever the header claims.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise UnreadableError(self.source, f"{name} is neither stored nor deflated")
            with self._zip.open(member) as stream:
                return stream.read(member.file_size + 1)
