"""Metrics of a browser's tabs and profile."""

import collections
import json
import re
from typing import Any

from gui_gym.rewards.metrics.metric import Rules, choose, measured
from gui_gym.rewards.metrics.upstream import Quirk
from gui_gym.rewards.office.files import parsing

_ADDRESS = re.compile(r"([^:/?#]+://|)(?:www\.)?([^/?#]*)(?:/(?=[?#]|\Z))?(.*)", re.I | re.DOTALL)
_SHORTCUT_RULES = {"name": "name", "description": "description", "url": "url_content"}

Rows = list[Any] | None


def _address(url: str) -> tuple[str, str, str]:
    scheme, host, rest = _ADDRESS.findall(url)[0]
    return scheme.lower(), host.lower(), rest


def _listed(rules: Rules, keys: dict[str, str]) -> list[Any]:
    """Return the list that the rule's `type` calls for."""
    return rules.typed(choose("type", rules["type"], keys), list)


def active_tab(result: dict[str, str] | str | None, rules: Rules) -> bool:
    """The tab is at `url`."""
    wanted = rules.typed(choose("type", rules["type"], {"url": "url"}), str)
    url = result.get("url") if isinstance(result, dict) else result
    return _address(measured(url, str)) == _address(wanted)


def open_tabs(result: Rows, rules: Rules) -> bool:
    """The tabs are those of `urls`, in any order."""
    wanted = collections.Counter(map(_address, _listed(rules, {"url": "urls"})))
    return collections.Counter(_address(tab["url"]) for tab in measured(result, list)) == wanted


def bookmarked(result: dict[str, Any] | None, rules: Rules) -> bool:
    """The bookmarks bar has these addresses, or these folders."""
    keys = {"bookmark_bar_websites_urls": "urls", "bookmark_bar_folders_names": "names"}
    wanted = _listed(rules, keys)
    kind, field = ("url", "url") if keys[rules["type"]] == "urls" else ("folder", "name")
    with parsing(None, AttributeError):
        entries = measured(result or None, dict).get("bookmark_bar", {}).get("children", ())
        found = {entry.get(field) for entry in entries if entry.get("type") == kind}
    return set(wanted) <= found


def no_cookies(result: Rows, rules: Rules) -> bool:
    """No cookie is left for any of `domains`."""
    domains = [_address(domain)[1] for domain in _listed(rules, {"domains": "domains"})]
    hosts = [_address(row[1])[1] for row in measured(result, list)]
    if Quirk.EXACT_COOKIE_HOST.applies:
        return not set(domains) & set(hosts)
    endings = tuple("." + domain.lstrip(".") for domain in domains)
    return not any(f".{host}".endswith(endings) for host in hosts)


def no_visits(result: Rows, rules: Rules) -> bool:
    """No address in the history has one of `keywords`."""
    keywords = _listed(rules, {"keywords": "keywords"})
    return not any(keyword in row[0] for row in measured(result, list) for keyword in keywords)


def experiments(result: Rows, rules: Rules) -> bool:
    """The flags in `names` are enabled. A stored flag ends in the number of its choice."""
    wanted, flags = _listed(rules, {"names": "names"}), measured(result, list)
    if Quirk.EXPERIMENT_LIST.applies:
        return [str(flag).partition("@")[0] for flag in flags] == wanted
    return all(name in flags or f"{name}@1" in flags for name in wanted)


def font_size(result: dict[str, Any] | None, rules: Rules, *, includes_min: bool) -> bool:
    """The default font size is `value`, or lies between `min` and `max`."""
    keys = choose("type", rules["type"], {"value": ("value", "value"), "range": ("min", "max")})
    low, high = (rules.typed(key, float) for key in keys)
    size = measured(result, dict).get("default_font_size", 16)
    if not isinstance(size, int | float):
        return False
    return low < size < high or (size == low and (includes_min or rules["type"] == "value"))


def shortcut(result: dict[str, str] | None, rules: Rules) -> bool:
    """Some shortcut has this name, description or address."""
    wanted = rules.typed(choose("type", rules["type"], _SHORTCUT_RULES), str)
    contents = measured(result, dict).values()
    if rules["type"] == "description":
        with parsing(None, AttributeError):
            links = [json.loads(content) for content in contents if content.startswith("{")]
            return any(wanted in (link.get("data", {}).get("description") or "") for link in links)
    return any((f"Name={wanted}\n" if rules["type"] == "name" else wanted) in x for x in contents)


def page_has(result: dict[str, str] | None, rules: Rules) -> bool:
    """The page's HTML has each of `items`."""
    items = rules.typed("items", list)
    content = measured(measured(result, dict).get("content"), str)
    return all(item in content for item in items)
