"""Our tree against Chromium's own accessibility tree, on pages that others wrote."""

from collections import Counter
from pathlib import Path

import pytest

from gui_gym import Page, Task
from gui_gym.controllers.browser import Folder
from tests.pages import ORIGIN, Played
from tests.wiki import running_wiki

INTERACTIVE = {
    *("button", "link", "textbox", "searchbox", "combobox", "listbox", "option", "checkbox"),
    *("radio", "switch", "slider", "spinbutton", "tab", "treeitem", "menuitem"),
    *("menuitemcheckbox", "menuitemradio", "DisclosureTriangle", "ColorWell", "Date", "DateTime"),
}
WIDGETS = "/usr/share/doc/libjs-jquery-ui-docs/examples"
MANUAL = "/usr/share/doc/python3/html"
PAGES = {
    "?id=start": [],
    "?id=start&do=edit": [],
    "?do=media": [],
    "?do=profile": [],
    "?do=admin": [],
    "?do=admin&page=config": ["scroll(amount=30)"],
    "?do=admin&page=usermanager": [],
    "?do=admin&page=acl": [],
    "?do=search&q=welcome": [],
    f"{WIDGETS}/tabs/default.html": [],
    f"{WIDGETS}/accordion/default.html": [],
    f"{WIDGETS}/menu/icons.html": [],
    f"{WIDGETS}/controlgroup/default.html": [],
    f"{WIDGETS}/datepicker/dropdown-month-year.html": ["click(x=150, y=25)"],
    f"{WIDGETS}/dialog/modal-form.html": ['click(name="Create new user")'],
    f"{WIDGETS}/spinner/default.html": [],
    f"{MANUAL}/index.html": [],
    f"{MANUAL}/library/functions.html": [],
    f"{MANUAL}/tutorial/controlflow.html": ["scroll(amount=40)"],
}
# Visible by the browser's own measures: painted, larger than a pixel, and hit at a line's middle.
VISIBLE_POINT = """function () {
  if (!this.checkVisibility?.({ opacityProperty: true, visibilityProperty: true })) return null;
  for (const { x, y, width, height } of this.getClientRects()) {
    const point = [x + width / 2, y + height / 2];
    if (width > 1 && height > 1 && this.contains(this.getRootNode().elementFromPoint(...point))) return point;
  }
}"""
CATCH_CLICKS = """for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) {
  addEventListener(type, (event) => {
    if (type === 'pointerup') window.hit = event.composedPath();
    event.preventDefault();
    event.stopImmediatePropagation();
  }, true);
}"""
WAS_HIT = "function () { const path = window.hit; window.hit = null; return path?.includes(this) }"


def packaged_files(request):
    """Debian's jQuery UI examples look for require.js where it no longer is."""
    url = request.url.replace("nodejs/require.js", "nodejs/requirejs/require.js")
    return Folder(Path("/usr/share"))(request._replace(url=url.replace("/usr/share", "", 1)))


def call_on(tab, node, function):
    [resolved] = tab.run(("DOM.resolveNode", {"backendNodeId": node["backendDOMNodeId"]}))
    call = {"objectId": resolved["object"]["objectId"], "functionDeclaration": function}
    [result] = tab.run(("Runtime.callFunctionOn", {**call, "returnByValue": True}))
    return result["result"].get("value")


def label_of(node):
    return node["role"]["value"], " ".join(node["name"]["value"].split())


def counterpart(page, node):
    """Our element with the node's role and name, in its place."""
    point = call_on(page.env.unwrapped.state.controller.tab, node, VISIBLE_POINT)
    alike = (
        each for each in page.env.unwrapped.elements if (each.role, each.name) == label_of(node)
    )
    return next((each for each in alike if point and each.box.contains(*point)), None)


def click(page, node, ours):
    """A tooltip can open over the very element that is pointed at. A second look then helps."""
    tab = page.do(f"click(id={ours.id})").env.unwrapped.state.controller.tab
    if call_on(tab, node, WAS_HIT):
        return "landed"
    if not call_on(tab, node, VISIBLE_POINT):
        [again] = [each for each in page.env.unwrapped.elements if each.box == ours.box]
        page.do(f"click(id={again.id})")
    return "landed at the second try" if call_on(tab, node, WAS_HIT) else "missed"


def compare(page, most_clicks):
    """Return the visible interactive nodes, those that we lack, and what became of each click."""
    controller = page.env.unwrapped.state.controller
    nodes = [
        node
        for node in controller.tab.run(("Accessibility.getFullAXTree", {}))[0]["nodes"]
        if not node["ignored"] and node["role"]["value"] in INTERACTIVE
        if call_on(controller.tab, node, VISIBLE_POINT)
    ]
    found = [node for node in nodes if counterpart(page, node)]
    controller.evaluate(CATCH_CLICKS)
    clicks = []
    for node in found[:: len(found) // most_clicks + 1]:
        # Hovering over one element can hide another.
        ours = counterpart(page, node) or counterpart(page.do("move(x=0, y=719)"), node)
        clicks.append((label_of(node), click(page, node, ours)))
    return nodes, [label_of(node) for node in nodes if node not in found], clicks


def test_roles_and_names_agree_with_chromiums_and_clicks_land(make, tmp_path, count):
    if not (Path(WIDGETS).is_dir() and Path(MANUAL).is_dir()):
        pytest.skip("the pages of libjs-jquery-ui-docs and python3-doc are not installed")
    totals, faults = Counter(), {}
    with running_wiki(tmp_path) as guide:
        wiki, login = f"http://{guide.host}/doku.php", tmp_path / "auth.json"
        starts = {
            address: Page(wiki + address, storage_state=login)
            if address.startswith("?")
            else Page(f"{ORIGIN}{address}", {ORIGIN: packaged_files})
            for address in PAGES
        }
        tasks = [
            Task(name=name, start=start, instruction="Look.", evaluator=bool, max_steps=999)
            for name, start in starts.items()
        ]
        page = Played(make("gui/Task-v0", task=tasks, observe="a11y"))
        for address, actions in list(PAGES.items())[:: count(3, 1)]:
            page.env.reset(options={"task": address})
            nodes, missing, clicks = compare(page.do("wait()", *actions), count(2, 999))
            assert len(nodes) >= 3, address
            totals.update(nodes=len(nodes), missing=len(missing))
            totals.update(outcome for _, outcome in clicks)
            faults[address] = missing, [each for each in clicks if each[1] != "landed"]
    print(len(faults), "pages:", totals, {key: each for key, each in faults.items() if any(each)})
    assert totals["missing"] <= 0.05 * totals["nodes"]
    assert totals["missed"] == 0
    assert totals["landed at the second try"] <= 1
