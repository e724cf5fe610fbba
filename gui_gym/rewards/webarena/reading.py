"""Reading what a task's page checks ask for, once for each step and address."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from gui_gym.controllers.browser import BrowserController, ScriptError
from gui_gym.errors import ServiceError
from gui_gym.rewards.webarena.sites import Shop
from gui_gym.rewards.webarena.spec import AGENTS_PAGE, PageCheck, call_in

_STATUS = 'performance.getEntriesByType("navigation")[0].responseStatus'
_WHOLE_PAGE = "document.documentElement.outerHTML"
_MEMBER_ROLE = """
[...document.querySelectorAll("td[data-label=Account] .gl-avatar-labeled-sublabel")]
  .find(label => label.outerText === {}).closest("tr").querySelector(".col-max-role span").outerText
"""
# A missing element is the agent's failure. A selector or method that cannot exist is the task's.
_ATTEMPT = """(() => {{
  try {{ return {{value: ({}
  ) ?? null}} }}
  catch (error) {{
    return /of (null|undefined)/.test(error.message) ? {{}} : {{broken: String(error)}}
  }}
}})()"""


class Visit(NamedTuple):
    """One look at a page."""

    url: str
    status: int
    """That of HTTP, or 0 if no page was loaded."""

    values: dict[str, Any]
    """By locator, without those whose element is missing."""

    @property
    def is_sound(self) -> bool:
        """Whether it is a page of the site, and not an error's."""
        return 200 <= self.status < 400


def visit(
    browser: BrowserController,
    url: str | None = None,
    locators: Sequence[str] = (),
    prepare: Sequence[str] = (),
) -> Visit:
    """Read the agent's own page or, given a `url`, a hidden tab."""
    attempts = ",".join(_ATTEMPT.format(_script_of(each)) for each in locators)
    expression = f"[location.href, {_STATUS}, [{attempts}]]"
    try:
        address, status, results = browser.evaluate(expression, url, prepare, any_status=True)
    except ScriptError as error:
        if "SyntaxError" in str(error):
            raise ServiceError(f"a locator of this task is broken: {error}") from error
        # A dialog stops the agent's page, which must have loaded to show one.
        return Visit(url, 0, {}) if url else Visit(browser.url, 200, {})
    for locator, result in zip(locators, results, strict=True):
        if "broken" in result:
            raise ServiceError(f"the locator {locator!r} is broken: {result['broken']}")
    values = {x: each["value"] for x, each in zip(locators, results, strict=True) if each}
    return Visit(address, status, values)


def _script_of(locator: str) -> str:
    if member := call_in(locator).argument:
        return _MEMBER_ROLE.format(json.dumps(f"@{member}"))
    return locator.rstrip(";") or _WHOLE_PAGE


def asks_the_shop(check: PageCheck) -> bool:
    """Whether its text comes from the shop's API, and not from a page."""
    return call_in(check.locator).name.startswith("shopping_")


class Reader:
    """What one step's checks have read."""

    def __init__(self, browser: BrowserController, shop: Shop, checks: Sequence[PageCheck]) -> None:
        self._browser, self._shop, self._checks = browser, shop, checks
        self._visits: dict[object, Visit] = {}
        self.here = self._visit(AGENTS_PAGE, None, ())
        """The agent's page."""

    def read(self, check: PageCheck, *, saved: bool = False) -> Visit:
        """Return the look that holds a check's value. `saved` loads the agent's page anew."""
        if asks_the_shop(check):
            name, sku = call_in(check.locator)
            is_author = name.endswith("author")
            ask = self._shop.latest_review_author if is_author else self._shop.latest_review_rating
            return Visit("", 200, {check.locator: ask(sku)})
        helper = call_in(check.url).name
        if helper == "reddit_get_post_url":
            return self._visit(check.url, _post_of(self.here), check.prep_actions)
        if check.url == AGENTS_PAGE:
            url = self.here.url if saved and self.here.is_sound else None
            return self._visit(check.url, url, check.prep_actions)
        if not (url := self._shop.latest_order_url() if helper else check.url):
            return Visit("", 404, {})
        # The agent did not choose this address, so it is not to blame for the server's error.
        found = self._visit(check.url, url, check.prep_actions)
        if not 0 < found.status < 500:
            raise ServiceError(f"{url} could not be checked: its status is {found.status}")
        return found

    def _visit(self, named: str, url: str | None, prepare: tuple[str, ...]) -> Visit:
        if (key := (named, url, prepare)) not in self._visits:
            locators = [
                check.locator
                for check in self._checks
                if (check.url, check.prep_actions) == (named, prepare) and not asks_the_shop(check)
            ]
            self._visits[key] = visit(self._browser, url, locators, prepare)
        return self._visits[key]


def _post_of(page: Visit) -> str | None:
    """Return the address of the forum post that a page belongs to, if it does."""
    parts = urlsplit(page.url)
    path = parts.path.split("/")
    if len(path) < 4 or path[1] != "f" or not page.is_sound:
        return None
    return f"{parts.scheme}://{parts.netloc}/f/{path[2]}/{path[3]}/"
