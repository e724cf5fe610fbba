"""The catalogue of ids. It imports no backend, so that `import gui_gym` stays quick."""

from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import gymnasium as gym

from gui_gym.config import unknown
from gui_gym.errors import ConfigError

_ENTRY_POINT = "gui_gym.envs.env:GuiEnv"
_MINIWOB_PAGES = Path(__file__).parent / "web" / "miniwob" / "pages.txt"
_SITES = {
    "shop": "A seeded online shop",
    "mail": "A seeded mail client",
    "admin": "A seeded back office",
    "calendar": "A seeded calendar",
}

WAA_DOMAINS = (
    *("chrome", "clock", "file_explorer", "libreoffice_calc", "libreoffice_writer"),
    *("microsoft_paint", "msedge", "notepad", "settings", "vlc", "vs_code", "windows_calc"),
)
ANDROID_APPS = ("settings", "contacts", "clock", "messages", "files")
OSWORLD_DOMAINS = ("libreoffice_calc", "libreoffice_impress", "libreoffice_writer", "os")


class MissingDomainError(ConfigError):
    """The task files that an id was given are all of other domains, or of another benchmark."""


class Entry(NamedTuple):
    """One id, and the function under `gui_gym.envs` that makes its suite."""

    id: str
    suite: str
    description: str
    arguments: Mapping[str, str] = {}
    needs: str = ""
    """The arguments without which it cannot be made."""

    deterministic: bool = True
    unproved_on: str = ""
    """The platform for which its tasks are meant, if they have not been run on it."""

    @property
    def is_local(self) -> bool:
        """Whether it plays with no file, site or machine of the user's."""
        return self.deterministic and not self.needs


def catalogue() -> Iterator[Entry]:
    """Yield every id that gui-gym offers."""
    for page in _MINIWOB_PAGES.read_text().split():
        yield Entry(f"gui/MiniWoB-{page}-v0", "web.miniwob:suite", "MiniWoB++", {"page": page})
    yield Entry("gui/Web-form-v0", "web.form:suite", "Seeded multi-step forms")
    for site, description in _SITES.items():
        yield Entry(f"gui/Web-{site}-v0", f"web.sites.{site}.tasks:suite", description)
    yield Entry("gui/Web-page-v0", "web.any_page:suite", "Any page", needs="url=, instruction=")
    yield Entry(
        "gui/WebArena-v0",
        "web.webarena:suite",
        "WebArena's task files",
        needs="tasks=",
        deterministic=False,
    )
    for program in ("calc", "writer", "impress"):
        suite = f"libreoffice.{program}:suite"
        yield Entry(f"gui/LibreOffice-{program}-v0", suite, f"LibreOffice {program.title()}")
    yield Entry(
        "gui/LibreOffice-document-v0",
        "libreoffice.document:suite",
        "A copy of any document",
        needs="file=, instruction=",
    )
    yield Entry("gui/WAA-notepad-v0", "waa.suite:notepad", "Our Notepad tasks, or WAA's at tasks=")
    for domain in WAA_DOMAINS:
        if domain != "notepad":
            yield _imported("WAA", domain, needs="tasks=, url=")
    for domain in OSWORLD_DOMAINS:
        yield _imported("OSWorld", domain, needs="tasks=, url=" if domain == "os" else "tasks=")
    for app in ANDROID_APPS:
        yield _android(f"gui/Android-{app}-v0", app, f"Our tasks for Android's {app.title()}")
    yield _android("gui/SPA-v0", "spa", "SPA-Bench's CSVs", needs="tasks=")
    yield Entry("gui/Task-v0", "own:suite", "Your own tasks", needs="task=")


def _android(env_id: str, module: str, description: str, needs: str = "") -> Entry:
    suite = f"android.{module}:suite"
    return Entry(env_id, suite, description, {}, needs, deterministic=False, unproved_on="Android")


def _imported(benchmark: str, domain: str, needs: str) -> Entry:
    suite, description = f"files.benchmark:{benchmark.lower()}", f"{benchmark}'s task files"
    env_id = f"gui/{benchmark}-{domain}-v0"
    return Entry(env_id, suite, description, {"domain": domain}, needs, deterministic=False)


def register_ids() -> None:
    """Make every id known to `gym.make` and `gym.make_vec`."""
    for entry in catalogue():
        gym.register(
            entry.id,
            entry_point=_ENTRY_POINT,
            vector_entry_point="gui_gym.envs.vector:GuiVectorEnv",
            # The env checks its own order of calls, and a wrapper would hide it from notebooks.
            order_enforce=False,
            disable_env_checker=True,
            nondeterministic=not entry.deterministic,
            kwargs={"suite": f"gui_gym.envs.{entry.suite}", **entry.arguments},
        )


def matching_ids(patterns: Iterable[str]) -> list[str]:
    """Expand ids and shell-style patterns. `gui/`, `-v0` and letter case do not matter."""
    ids = [name for name, spec in gym.registry.items() if spec.entry_point == _ENTRY_POINT]
    matches: list[str] = []
    for pattern in patterns:
        found = [each for each in ids if fnmatchcase(_bare(each), _bare(pattern))]
        if not found:
            raise ConfigError(unknown("id", pattern, ids))
        matches += found
    return list(dict.fromkeys(matches))


def _bare(env_id: str) -> str:
    return env_id.lower().removeprefix("gui_gym:").removeprefix("gui/").removesuffix("-v0")
