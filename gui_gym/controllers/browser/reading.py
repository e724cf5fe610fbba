"""What checks read from pages: the agent's own, or another in a hidden tab."""

from collections.abc import Callable, Sequence
from typing import Any

from gui_gym.controllers.browser import runtime
from gui_gym.controllers.browser.devtools import Message
from gui_gym.controllers.browser.tab import Tab
from gui_gym.controllers.browser.tabs import Tabs
from gui_gym.errors import ApplicationLostError, ServiceError, TaskError

SETTLING_MILLISECONDS = 3000
_STATUS = "performance.getEntriesByType('navigation')[0]?.responseStatus"


class ScriptError(TaskError):
    """A check's expression threw, or gave something that is not JSON."""


def evaluate(
    tab: Tab, expression: str, prepare: Sequence[str], pass_time: Callable[[int], None]
) -> Any:
    """Run the `prepare` scripts, whatever they throw, and return the expression's value."""
    for script in prepare:
        _run(tab, script, by_value=False)
        pass_time(SETTLING_MILLISECONDS)
    reply = _run(tab, expression, by_value=True)
    if "error" in reply:
        raise ScriptError(f"{expression!r:.200} gave no value: {reply['error']['message']}")
    if failure := reply["result"].get("exceptionDetails"):
        thrown = failure.get("exception", {}).get("description") or failure["text"]
        raise ScriptError(f"{expression!r:.200} threw {thrown.splitlines()[0]:.200}")
    return reply["result"]["result"].get("value")


def evaluate_elsewhere(
    tabs: Tabs, url: str, expression: str, prepare: Sequence[str], carry: str, *, any_status: bool
) -> Any:
    """Load `url` in the hidden tab, and `evaluate` there."""
    if not tabs.gate.admits(url):
        raise TaskError(f"a check reads {url!r:.200}, which is outside the task's origins")
    tab = tabs.hidden

    def pass_time(milliseconds: int) -> None:
        tabs.shared.renew_patience()
        runtime.run_clocks(tabs.shared, lambda: [tab], milliseconds // 2)
        tab.draw(screenshot=False)  # Some pages load what a frame shows to be in view.
        runtime.run_clocks(tabs.shared, lambda: [tab], milliseconds // 2)

    try:
        tab.install({"carry": carry})
        _navigate(tab, "about:blank")
        tab.await_loading()
        navigation = _navigate(tab, url)
        # An error status with no body still shows a page, and a check may want to know of it.
        if (error := navigation.get("errorText")) not in (
            None,
            "net::ERR_HTTP_RESPONSE_CODE_FAILURE",
        ):
            raise ServiceError(f"a check could not open {url!r:.200} ({error})")
        pass_time(SETTLING_MILLISECONDS)
        if not any_status and (status := evaluate(tab, _STATUS, (), pass_time) or 0) >= 500:
            raise ServiceError(f"a check could not open {url!r:.200} (status {status})")
        return evaluate(tab, expression, prepare, pass_time)
    except ApplicationLostError as lost:
        tab.close()
        raise ServiceError(f"a check could not read {url!r:.200}: {lost}") from lost
    finally:
        if not tab.browser.connection.failure:
            tab.post(("Page.navigate", {"url": "about:blank"}))


def _navigate(tab: Tab, url: str) -> Message:
    return tab.run(("Page.navigate", {"url": url}))[0]


def _run(tab: Tab, script: str, *, by_value: bool) -> Message:
    parameters = {"expression": script, "returnByValue": by_value, "awaitPromise": by_value}
    return tab.replies(tab.send(("Runtime.evaluate", parameters)))[0]
