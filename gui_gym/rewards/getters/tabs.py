"""Getters of what a browser shows."""

import base64
from collections.abc import Mapping
from typing import Any, Literal
from urllib.parse import parse_qs

from gui_gym.errors import BackendError
from gui_gym.rewards.getters.look import Look
from gui_gym.rewards.office.files import UnreadableError

_ADDRESS_BAR = "Address and search bar"


def open_tabs(look: Look) -> Any:
    """Each tab's title and address."""
    return look.devtools("tabs")


def page(look: Look, *, url: str) -> Any:
    """An address, loaded with the user's cookies: its title, address and HTML."""
    return look.devtools("page", url)


def printed_page(look: Look, *, path: str) -> bytes:
    """An address, printed to PDF by the guest's browser."""
    if not look.devtools("start"):
        raise BackendError("the guest's browser has no debugging port, so it cannot print")
    return base64.b64decode(look.devtools("pdf", path))


def active_address(look: Look, *, goto_prefix: str = "https://") -> str | None:
    """Where the front tab is. The address bar, where one can merely type, is a last resort."""
    if not look.is_upstream and (tabs := look.devtools("tabs")):
        return str(tabs[0]["url"])
    from gui_gym.rewards.office.package import parse_xml

    content = look.once(look.guest.accessibility_xml).encode(errors="replace")
    try:
        bars = parse_xml(content, content).findall(f".//*[@name='{_ADDRESS_BAR}']")
    except UnreadableError as error:
        raise BackendError(f"the accessibility tree is garbled: {error.cause}") from error
    if not bars:
        return None
    values = (str(value) for key, value in bars[-1].items() if str(key).endswith("}value"))
    return goto_prefix + (bars[-1].text or next(values, ""))


def active_tab(look: Look, *, goto_prefix: str = "https://") -> Any:
    """The front tab. Upstream loads the bar's text again; a tab that shows it gives the same."""
    url = active_address(look, goto_prefix=goto_prefix)
    if url and look.is_upstream:
        shown = url.removeprefix(goto_prefix).rstrip("/")
        urls = (tab["url"] for tab in look.devtools("tabs") or ())
        url = next((each for each in urls if each.rstrip("/").endswith(shown)), url)
    return url and {"url": url}


def address_query(
    look: Look,
    *,
    parse_keys: list[str],
    goto_prefix: str = "https://",
    replace: Mapping[str, str] | None = None,
    or_: Mapping[str, str] | None = None,
) -> dict[str, str] | None:
    """Values in the front tab's query. `replace` renames keys, and `or` names their fallbacks."""
    if (url := active_address(look, goto_prefix=goto_prefix)) is None:
        return None
    query = {key: values[0] for key, values in parse_qs(_query_of(url)).items()}
    return {
        (replace or {}).get(key, key): query.get(key) or query.get((or_ or {}).get(key, ""), "")
        for key in parse_keys
    }


def _query_of(url: str) -> str:
    return url.partition("#")[0].partition("?")[2]


def address_part(
    look: Look,
    *,
    part_index: int,
    goto_prefix: str = "https://",
    need_delete_id: bool = False,
    return_type: Literal["string", "json"] = "string",
    key: str = "",
) -> Any:
    """One of the pieces between the slashes of the front tab's address."""
    pieces = (active_address(look, goto_prefix=goto_prefix) or "").split("/")
    if not -len(pieces) <= part_index < len(pieces):
        return None
    piece = pieces[part_index].partition("?")[0] if need_delete_id else pieces[part_index]
    return piece if return_type == "string" else {key: piece}
