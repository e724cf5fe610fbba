"""The user's copies of WebArena's sites: finding them, signing in, and keeping them honest."""

import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import quote

import platformdirs

from gui_gym.actions import Action, Move, Wait
from gui_gym.controllers.browser.sites import origin_of
from gui_gym.controllers.machines import Lease
from gui_gym.controllers.protocol import Screen
from gui_gym.controllers.vm import AlreadyPlayedError
from gui_gym.controllers.vm.restoring import once_answering, run_reset_command
from gui_gym.elements import Size
from gui_gym.envs.web.live import LiveController
from gui_gym.errors import BackendError, ConfigError, ServiceError, SetupError
from gui_gym.rewards.judge import shared_judge
from gui_gym.rewards.webarena.addresses import address_passes, host_of
from gui_gym.rewards.webarena.reading import visit
from gui_gym.rewards.webarena.scoring import Scorer
from gui_gym.rewards.webarena.sites import Shop, SiteServer
from gui_gym.settings import Settings

_CHANGEABLE = ("gitlab", "reddit", "shopping", "shopping_admin")
SITES = (*_CHANGEABLE, "map", "wikipedia")
PLACEHOLDER = re.compile(f"__({'|'.join(SITES).upper()})__")

_BEHIND_THE_LOGIN = {
    "gitlab": ("/-/profile", ""),
    "reddit": ("/user/MarvelsGrantMan136/account", "Delete"),
    "shopping": ("/wishlist/", ""),
    "shopping_admin": ("/dashboard", "Dashboard"),
}
"""A page that needs the login, and a word that it then shows. Without a word, it redirects."""

_HOW_TO_RESET = "Give a command that resets a site as GUI_GYM_WEBARENA_RESET_COMMAND"


@dataclass(frozen=True, kw_only=True)
class ArenaStart:
    """Where a WebArena task starts, with placeholders for the sites' addresses."""

    name: str
    source_id: int
    """Its id in WebArena, which Lite-v2's form of it shares."""

    family: int
    """Tasks that differ only in their values share this."""

    sites: tuple[str, ...]
    tabs: tuple[str, ...]
    login: str
    """The name of its auth file, or nothing."""

    checks_pages: bool
    needs_judge: bool

    @property
    def changeable_sites(self) -> list[str]:
        """Those of its sites that an agent can change."""
        return [site for site in self.sites if site in _CHANGEABLE]

    @property
    def is_lasting(self) -> bool:
        """Whether what one episode leaves on a site could make the next pass."""
        return self.checks_pages and bool(self.changeable_sites)

    def make_controller(self, size: Size, settings: Settings) -> ArenaController:
        return ArenaController(size, settings)

    @classmethod
    def usable_at_once(
        cls, starts: Sequence[Self], settings: Settings, repeats: bool
    ) -> int | None:
        lasting = next((start for start in starts if start.is_lasting), None)
        if lasting and repeats and not settings.webarena_reset_command:
            raise SetupError(
                f"{lasting.name} changes its site, so one episode would make the next pass. "
                f"{_HOW_TO_RESET}, or play only the other tasks with read_only=True"
            )
        return 1 if any(_sites_to_hold(start, settings) for start in starts) else None


@dataclass(frozen=True)
class _Site:
    name: str
    url: str

    @property
    def identity(self) -> str:
        return host_of(self.url)

    @property
    def record(self) -> Path:
        """Lists the tasks that were played on it since its last reset, for every process."""
        folder = platformdirs.user_state_path("gui-gym") / "webarena"
        return folder / f"{quote(self.identity, safe='')}.played"

    def has_seen(self, start: ArenaStart) -> bool:
        return self.record.exists() and str(start.source_id) in self.record.read_text().split()

    def note(self, start: ArenaStart) -> None:
        try:
            self.record.parent.mkdir(parents=True, exist_ok=True)
            with self.record.open("a") as file:
                file.write(f"{start.source_id}\n")
        except OSError as error:
            raise SetupError(f"{error}. Set XDG_STATE_HOME to a folder that can be kept") from None


def placed(text: str, addresses: Mapping[str, str]) -> str:
    """Put the addresses that are known in place of their placeholders."""
    return PLACEHOLDER.sub(lambda name: addresses.get(name[1].lower(), name[0]), text)


def _sites_to_hold(start: ArenaStart, settings: Settings) -> Iterable[str]:
    command = settings.webarena_reset_command
    if command and start.changeable_sites and "{site}" not in command:
        return _CHANGEABLE
    return start.changeable_sites if command or start.is_lasting else ()


class ArenaController(LiveController[ArenaStart]):
    """The browser on WebArena's sites, which only the user's own command can reset."""

    scorer: Scorer
    """The episode's. A loaded task is shared by all envs, so it keeps nothing itself."""

    def __init__(self, size: Size, settings: Settings) -> None:
        super().__init__(size, settings)
        self.addresses: dict[str, str] = {}
        """Of every site that has one."""
        self._sites: list[_Site] = []
        self._leases: list[Lease[_Site]] = []
        self._unrecorded: ArenaStart | None = None
        if not settings.webarena_reset_command:
            self.backend += ", sites not reset between tasks"

    def reset(self, start: ArenaStart) -> None:
        self._release()
        self.addresses = _addresses(self._settings, start)
        self._sites = [_Site(name, self.addresses[name]) for name in start.sites]
        self.shop = Shop(self.addresses.get("shopping", ""), self._settings)
        tabs = [self._on_a_site(placed(tab, self.addresses), start) for tab in start.tabs]
        if start.needs_judge:
            shared_judge()  # So that no episode is played in vain.
        self._hold(start)
        self._restore(start)
        self.require_sites_up()
        unchanging = [url for name, url in self.addresses.items() if name not in _CHANGEABLE]
        origins = [*(site.url for site in self._sites), *unchanging]
        self._open(*tabs, origins=origins, login=self._login_file(start))
        self._require_signed_in(start)
        self._unrecorded = start if start.is_lasting else None

    def perform(self, action: Action) -> None:
        if self._unrecorded and not isinstance(action, Wait | Move):
            for site in self._changeable_sites:
                site.note(self._unrecorded)
            self._unrecorded = None
        super().perform(action)

    def observe(self, *, screenshot: bool, tree: bool) -> Screen:
        screen = super().observe(screenshot=screenshot, tree=tree)
        if not 0 < visit(self.browser).status < 500:
            self.require_sites_up()
        return screen

    def close(self) -> None:
        self._release()
        super().close()

    def require_sites_up(self) -> None:
        """Raise `ServiceError` if a site of this episode is down."""
        for site in self._sites:
            SiteServer(site.url, self._settings.timeout).require_up()

    @property
    def _changeable_sites(self) -> list[_Site]:
        return [site for site in self._sites if site.name in _CHANGEABLE]

    def _on_a_site(self, url: str, start: ArenaStart) -> str:
        if host_of(url) not in (site.identity for site in self._sites):
            raise SetupError(
                f"{start.name} starts at {url}, which is not where its sites are set to be. "
                "Use test.raw.json, which has placeholders for their addresses"
            )
        return url

    def _hold(self, start: ArenaStart) -> None:
        names = [name for name in _sites_to_hold(start, self._settings) if name in self.addresses]
        sites = [_Site(name, self.addresses[name]) for name in names]
        for lease in map(Lease, {site.identity: site for site in sites}.values()):
            if not lease.take():
                self._release()
                raise SetupError(
                    f"{lease.machine.name} is in use by another env, whose work would count for "
                    f"{start.name} too. Run one env for each copy of the sites"
                )
            self._leases.append(lease)

    def _release(self) -> None:
        while self._leases:
            self._leases.pop().release()

    def _restore(self, start: ArenaStart) -> None:
        command, sites = self._settings.webarena_reset_command, self._changeable_sites
        if command and sites:
            deadline = time.monotonic() + self._settings.reset_timeout
            try:
                for line in dict.fromkeys(command.replace("{site}", site.name) for site in sites):
                    run_reset_command(line, self._settings.reset_timeout)
            except BackendError as error:
                raise ServiceError(str(error)) from error
            once_answering(self.require_sites_up, deadline)
            for lease in self._leases:
                lease.machine.record.unlink(missing_ok=True)
        elif start.is_lasting and (used := next((x for x in sites if x.has_seen(start)), None)):
            raise AlreadyPlayedError(
                f"{start.name} was already played on {used.url}, and what was done then could "
                f"make it pass. {_HOW_TO_RESET}, or reset it yourself and delete {used.record}"
            )

    def _login_file(self, start: ArenaStart) -> Path | None:
        path = self._settings.webarena_auth.expanduser() / start.login
        if start.login and not path.is_file():
            raise SetupError(
                f"{start.name} needs the login {path}. Make it with WebArena's auto_login.py, "
                "and give its folder as webarena_auth= (GUI_GYM_WEBARENA_AUTH)"
            )
        return path if start.login else None

    def _require_signed_in(self, start: ArenaStart) -> None:
        """Signed out, the agent would fail through no fault of its own."""
        for site in self._changeable_sites:
            if site.name in start.login.removesuffix("_state.json").split("."):
                path, word = _BEHIND_THE_LOGIN[site.name]
                page = visit(self.browser, site.url + path, [""])
                if not 0 < page.status < 500:
                    raise ServiceError(f"{site.url}{path} answers with status {page.status}")
                has_stayed = address_passes(page.url, site.url + path)
                if not (word in page.values.get("", "") if word else has_stayed):
                    raise SetupError(
                        f"{start.login} no longer signs in to {site.name}. Renew it with "
                        "WebArena's auto_login.py, as a reset command must after each reset"
                    )


def _addresses(settings: Settings, start: ArenaStart) -> dict[str, str]:
    addresses = {}
    for site in SITES:
        setting = f"webarena_{site}= (GUI_GYM_WEBARENA_{site.upper()})"
        if address := (getattr(settings, f"webarena_{site}") or "").strip().rstrip("/"):
            if not origin_of(address) or re.search(r"[\s\"\\@?#]", address):
                raise ConfigError(f"{setting} must be a plain address, like http://127.0.0.1:7770")
            addresses[site] = address
        elif site in start.sites:
            raise SetupError(
                f"{start.name} needs your copy of the site {site}. "
                f"Give its address as {setting}; see docs/webarena.md"
            )
    return addresses
