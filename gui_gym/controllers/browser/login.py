"""Starting signed in, from a Playwright auth file. No message here quotes what the file holds."""

import json
import time
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, SecretStr, ValidationError

from gui_gym.controllers.browser.devtools import CommandError, Message
from gui_gym.controllers.browser.sites import Response, origin_of
from gui_gym.controllers.browser.tabs import Tabs
from gui_gym.errors import ConfigError, SetupError

MAX_AUTH_FILE_BYTES = 32 << 20
_HOW = "Save one with Playwright's `context.storage_state(path=...)`"


class _Item(BaseModel):
    name: str
    value: SecretStr


class _Cookie(_Item):
    domain: str | None = None
    url: str | None = None
    path: str = "/"
    expires: float = -1
    httpOnly: bool = False  # noqa: N815
    secure: bool = False
    sameSite: Literal["Strict", "Lax", "None"] | None = None  # noqa: N815

    def for_devtools(self) -> Message:
        fields = self.model_dump(
            exclude_none=True, exclude={"expires"} if self.expires < 0 else None
        )
        return {**fields, "value": self.value.get_secret_value()}


class _Origin(BaseModel):
    origin: str
    localStorage: list[_Item] = []  # noqa: N815
    indexedDB: list[Any] = []  # noqa: N815


class Login(BaseModel):
    """The content of an auth file."""

    cookies: list[_Cookie] = []
    origins: list[_Origin] = []


def read_login(file: str | Path) -> Login:
    """Read an auth file, or raise an error that says what is wrong with it."""
    login, fault = Login(), "it has neither `cookies` nor `origins`"
    try:
        with Path(file).expanduser().open("rb") as opened:
            content = opened.read(MAX_AUTH_FILE_BYTES + 1)
    except OSError as error:
        raise SetupError(f"the auth file {file} cannot be read: {error.strerror}. {_HOW}") from None
    if len(content) > MAX_AUTH_FILE_BYTES:
        raise ConfigError(f"the auth file {file} has over {MAX_AUTH_FILE_BYTES >> 20} MB. {_HOW}")
    try:
        login = Login.model_validate(json.loads(content))
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc'])) or 'its top level'}: {first['msg']}"
    except (ValueError, RecursionError) as error:
        fault = f"it is not JSON (line {getattr(error, 'lineno', 1)})"
    # Raised out here, since the errors above carry the file's content.
    if not login.model_fields_set:
        raise ConfigError(f"{file} is not an auth file: {fault}. {_HOW}")
    if any(each.indexedDB for each in login.origins):
        raise ConfigError(f"{file} holds IndexedDB data; only cookies and localStorage can be used")
    has_expired = login.cookies and all(0 <= each.expires < time.time() for each in login.cookies)
    if has_expired and not any(each.localStorage for each in login.origins):
        raise SetupError(f"every cookie in {file} has expired. Sign in again. {_HOW}")
    return login


def sign_in(tabs: Tabs, file: str | Path) -> None:
    """Give a new context the file's cookies, and its local storage for the task's origins."""
    login, tab, gate = read_login(file), tabs.front, tabs.gate
    tabs.shared.has_stored = True
    try:
        tabs.call("Storage.setCookies", cookies=[each.for_devtools() for each in login.cookies])
    except CommandError:
        raise ConfigError(f"the browser refuses a cookie in {file}. {_HOW}") from None
    sites = gate.sites
    for each in login.origins:
        if not (each.localStorage and gate.admits(each.origin)):
            continue
        # Storage can only be written from a page of its origin. The server is not asked for one.
        gate.sites = {
            str(origin_of(each.origin)): lambda _: Response(headers={"Cache-Control": "no-store"})
        }
        tab.run(("Page.navigate", {"url": each.origin}))
        tab.await_loading()
        gate.sites = sites
        items = json.dumps(
            [(item.name, item.value.get_secret_value()) for item in each.localStorage]
        )
        script = f"for (const item of {items}) localStorage.setItem(...item)"
        if "exceptionDetails" in tab.run(("Runtime.evaluate", {"expression": script}))[0]:
            raise ConfigError(f"the localStorage of {each.origin} in {file} is too large")
        tab.run(("Page.navigate", {"url": "about:blank"}))
        tab.await_loading()
