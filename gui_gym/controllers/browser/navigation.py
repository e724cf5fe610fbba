"""What the browser does, and not the page: addresses, history, and the tab strip."""

from collections.abc import Callable
from functools import partial
from urllib.parse import urlsplit

from gui_gym import actions
from gui_gym.controllers.browser.devtools import Command
from gui_gym.controllers.browser.page import Page
from gui_gym.controllers.browser.sites import Folder, origin_of
from gui_gym.controllers.browser.tab import Tab
from gui_gym.controllers.browser.tabs import Tabs
from gui_gym.elements import Box, Element
from gui_gym.errors import ActionError

_WIDEST_TAB = 240


class Navigator:
    """One episode's way between pages and tabs."""

    def __init__(self, tabs: Tabs, page: Page) -> None:
        self._tabs = tabs
        self._page = page

    @property
    def strip(self) -> list[Element]:
        """The tab strip, with ids from 1. There is none for a single tab."""
        tabs, height = self._tabs, self._tabs.strip_height
        if not height:
            return []
        width = min(_WIDEST_TAB, tabs.display.size.width // len(tabs.listed))
        cross = min(height, width // 2)
        strip = [Element(1, "tablist", "Tabs", Box(0, 0, tabs.display.size.width, height))]
        for place, tab in enumerate(tabs.listed):
            name, left = tab.title or urlsplit(tab.url).path[:100] or "New tab", place * width
            box, states = Box(left, 0, width, height), ("selected",) * (tab is tabs.front)
            anchor = (left + (width - cross) // 2, height // 2)
            strip.append(Element(len(strip) + 1, "tab", name, box, "", states, 1, anchor))
            box = Box(left + width - cross, 0, cross, height)
            strip.append(Element(len(strip) + 1, "button", f"Close {name}", box, depth=2))
        return strip

    def perform(self, action: actions.Action, chord: Callable[[str], frozenset[str]]) -> bool:
        """Do an action if it is the browser's, and return whether it was."""
        match action:
            case actions.Goto() | actions.Back() | actions.Home() if not self._page.navigable:
                raise ActionError(f"{action.verb} is not allowed in this task")
            case actions.Goto():
                self._go_to(action.url)
            case actions.Home():
                self._go_to(self._page.url)
            case actions.Back():
                self._step_through_history(-1)
            case actions.Key() if self._page.navigable and chord(action.keys) in _SHORTCUTS:
                _SHORTCUTS[chord(action.keys)](self)
            case actions.PointerAction() if action.point[1] < self._tabs.strip_height:
                self._use_strip(action)
            case _:
                return False
        return True

    def _go_to(self, url: str) -> None:
        gate = self._tabs.gate
        # A folder may hold files that no page links to.
        is_open = gate.admits(url) and not isinstance(gate.sites.get(str(origin_of(url))), Folder)
        if not is_open and url not in (self._page.url, *self._page.more_tabs):
            raise ActionError(f"{url!r:.200} is outside this task")
        self._send(("Page.navigate", {"url": url}))

    def _step_through_history(self, offset: int) -> None:
        [history] = self._tabs.front.run(("Page.getNavigationHistory", {}))
        place = history["currentIndex"] + offset
        if not 0 <= place < len(history["entries"]):
            raise ActionError(f"there is no {'earlier' if offset < 0 else 'later'} page")
        self._send(("Page.navigateToHistoryEntry", {"entryId": history["entries"][place]["id"]}))

    def _reload(self) -> None:
        self._send(("Page.reload", {}))

    def _send(self, command: Command) -> None:
        """An address that the browser cannot read is answered with an error, and does nothing."""
        tab = self._tabs.front
        tab.replies(tab.send(command))

    def _use_strip(self, action: actions.PointerAction) -> None:
        if not isinstance(action, actions.Click) or action.button == "right":
            return
        strip = self.strip
        for tab, label, cross in zip(self._tabs.listed, strip[1::2], strip[2::2], strict=True):
            if label.box.contains(*action.point):
                closes = cross.box.contains(*action.point) or action.button == "middle"
                self._close(tab) if closes else self._tabs.bring_to_front(tab)

    def _open_tab(self) -> None:
        if len(self._tabs.listed) >= self._tabs.most:
            raise ActionError(f"at most {self._tabs.most} tabs can be open")
        self._tabs.bring_to_front(self._tabs.add())
        self._go_to(self._page.url)
        self._tabs.front.await_loading()
        self._tabs.front.post(("Page.resetNavigationHistory", {}))

    def _close(self, tab: Tab | None = None) -> None:
        if len(self._tabs.listed) == 1:
            raise ActionError("the only tab cannot be closed")
        (tab or self._tabs.front).close()

    def _turn(self, offset: int) -> None:
        listed = self._tabs.listed
        self._tabs.bring_to_front(listed[(listed.index(self._tabs.front) + offset) % len(listed)])


_BY_NAME: dict[str, Callable[[Navigator], None]] = {
    "alt+left": partial(Navigator._step_through_history, offset=-1),
    "alt+right": partial(Navigator._step_through_history, offset=1),
    "f5 ctrl+f5 ctrl+r ctrl+shift+r": Navigator._reload,
    "ctrl+t": Navigator._open_tab,
    "ctrl+w ctrl+f4": Navigator._close,
    "ctrl+tab ctrl+pagedown": partial(Navigator._turn, offset=1),
    "ctrl+shift+tab ctrl+pageup": partial(Navigator._turn, offset=-1),
}
_SHORTCUTS = {
    frozenset(chord.split("+")): act for names, act in _BY_NAME.items() for chord in names.split()
}
