"""What set-up steps and checks may ask of a machine."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol

from gui_gym.elements import Size

Platform = Literal["windows", "linux"]
Command = str | Sequence[str]


class Completed(NamedTuple):
    """A command that has run. Line ends are LF on every platform."""

    stdout: str
    stderr: str
    returncode: int


class Reply(NamedTuple):
    """A server's answer with a status below 500."""

    status: int
    content: bytes


class Guest(Protocol):
    """A machine's programs, files and windows.

    `None` and `False` are measurements: the thing is not there. What could not be measured raises
    `BackendError`. A path is absolute, or begins with `~/`.
    """

    @property
    def platform(self) -> Platform:
        """The operating system."""

    @property
    def home(self) -> str:
        """The user's folder, as the machine spells it."""

    @property
    def screen_size(self) -> Size:
        """The real size, before any scaling to the env's."""

    def run(self, command: Command, *, shell: bool = False) -> Completed:
        """Run a command to its end. One that cannot be started has the exit code 127."""

    def python(self, source: str, *arguments: Any) -> Any:
        """Call the `main` that `source` defines. Arguments and result travel as JSON."""

    def launch(self, command: Command, *, shell: bool = False) -> None:
        """Start a program without waiting for it."""

    def open_file(self, path: str) -> None:
        """Open a file in its default application, and wait for the window."""

    def read_file(self, path: str) -> bytes | None:
        """Return a file's content, or `None` if it is missing, huge or no regular file."""

    def write_file(self, path: str, content: bytes) -> None:
        """Write a file, and make the folders above it."""

    def list_folder(self, path: str, *, recursive: bool = False) -> list[str] | None:
        """Return sorted relative paths joined by "/", in which a folder's ends with "/"."""

    def window_titles(self) -> list[str]:
        """Return the titles of the open windows, the active one first."""

    def activate_window(self, name: str, *, strict: bool = False, by_class: bool = False) -> bool:
        """Bring the first window whose title has `name` to the front. Say whether there is one."""

    def close_window(self, name: str, *, strict: bool = False, by_class: bool = False) -> bool:
        """Ask that window to close. Say whether there is one."""

    def settle(self) -> None:
        """Wait until the screen has stopped changing."""

    def accessibility_xml(self) -> str:
        """Return the tree as the benchmark's server writes it."""

    def request(
        self,
        route: str,
        *,
        method: Literal["GET", "POST"] = "POST",
        json: Mapping[str, Any] | None = None,
        form: Mapping[str, str] | None = None,
    ) -> Reply:
        """Call one of the server's own routes, such as WAA's `/is_details_view`, once."""
