"""Whether the agent is at the address that a task wants."""

from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

from gui_gym.controllers.browser.sites import origin_of


class _Place(NamedTuple):
    host: str
    path: list[str]
    query: dict[str, set[str]]


def address_passes(address: str, reference: str, *, exactly: bool = False) -> bool:
    """Whether an address is the reference or lies below it, with at least its query.

    Paths are compared by whole segments. Letter case, the scheme and the fragment do not matter.
    """
    found, wanted = _place(address), _place(reference)
    if exactly:
        return found == wanted
    return (
        found.host == wanted.host
        and found.path[: len(wanted.path)] == wanted.path
        and all(found.query.get(key) == values for key, values in wanted.query.items())
    )


def host_of(address: str) -> str:
    """Return the host and any unusual port, in one spelling."""
    host = (origin_of(address) or "").partition("://")[2].replace("localhost:", "127.0.0.1:")
    return host.removesuffix(":80").removesuffix(":443")


def _place(address: str) -> _Place:
    parts = urlsplit(address)
    path = [unquote(segment).casefold() for segment in parts.path.split("/") if segment]
    query = {
        key: {" ".join(value.casefold().split()) for value in values}
        for key, values in parse_qs(parts.query).items()
    }
    return _Place(host_of(address), path, query)
