"""The desktop's time. libfaketime reads it from a file, so it stands still until we move it."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

EPOCH = datetime(2025, 1, 6, 9, tzinfo=UTC)


class Clock:
    """Writes the file. Move it only while the desktop is idle."""

    def __init__(self, path: Path, milliseconds: int) -> None:
        self._file = path.open("wb", buffering=0)
        self.set(milliseconds)

    def set(self, milliseconds: int) -> None:
        """Show this many milliseconds after `EPOCH`."""
        self.milliseconds = milliseconds
        self.reading = f"{EPOCH + timedelta(milliseconds=milliseconds):%Y-%m-%d %H:%M:%S.%f}"
        self._file.seek(0)
        # To libfaketime the second line is a comment. LibreOffice maps it into its environment.
        self._file.write(f"{self.reading}\n#FAKETIME={self.reading}\0".encode())

    def close(self) -> None:
        """Let go of the file."""
        self._file.close()
