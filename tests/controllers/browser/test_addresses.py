"""No way of opening an address leads to the user's files, to source or to the agent's script."""

from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest

from gui_gym import Page
from gui_gym.actions import Goto, Type
from gui_gym.controllers.browser import Response
from tests.pages import ORIGIN, Played, page_task, sampled

pytestmark = pytest.mark.usefixtures("each_browser")

# A site that trusts whatever address is typed into it.
GULLIBLE = """<!-- source words --><input id=to aria-label=Address oninput="link.href = blank.href = sheet.action = value">
<a id=link href=#>link</a> <a id=blank href=# target=_blank rel=opener>link in a tab</a>
<button onclick="window.open(to.value)">pop-up</button> <button onclick="location = to.value">script</button>
<button onclick="location = `/redirect?to=${encodeURIComponent(to.value)}`">redirect</button>
<button onclick="location = `/onward?to=${encodeURIComponent(to.value)}`">script of the next page</button>
<button onclick="frame.src = to.value">frame</button> <form id=sheet><button>form</button></form>
<a href="javascript:void (seen = 'own')">own link</a> <iframe id=frame></iframe>"""
WAYS = (
    "link",
    "link in a tab",
    "pop-up",
    "script",
    "redirect",
    "script of the next page",
    "frame",
    "form",
)


@pytest.fixture
def gullible(make):
    def answer(request):
        asked.append(request.path)
        if request.path == "/redirect":
            return Response(
                status=302, headers={"Location": parse_qs(urlsplit(request.url).query)["to"][0]}
            )
        onward = "<script>location = new URLSearchParams(location.search).get('to')</script>"
        return Response({"/": GULLIBLE, "/onward": onward}.get(request.path, "Arrived").encode())

    asked = []
    start = Page(f"{ORIGIN}/", {ORIGIN: answer}, probe="window.seen")
    return Played(
        make("gui/Task-v0", task=replace(page_task(""), start=start), size=(800, 300))
    ), asked


def open_by(way, page, address):
    return page.reset().do('click(name="Address")', Type(text=address), f'click(name="{way}")')


@sampled("way", WAYS, every=3)
def test_only_the_sites_own_addresses_open(gullible, way, tmp_path):
    page, asked = gullible
    (tmp_path / "secret.html").write_text("secret words")
    assert "Arrived" in open_by(way, page, f"{ORIGIN}/allowed").names()
    for address in (
        (tmp_path / "secret.html").as_uri(),
        f"view-source:{ORIGIN}/",
        f"javascript:void fetch('{ORIGIN}/ran')//",
        f" JaVaScRiPt:void%20fetch('{ORIGIN}/ran')//",
    ):
        assert " words" not in open_by(way, page, address).do("wait()").tree
        assert "outside this task" in page.try_to(Goto(url=address))
    assert "/ran" not in asked


def test_a_sites_own_script_address_still_runs(gullible):
    page, _ = gullible
    assert open_by("own link", page, "JavaScript: the good parts").seen == "own"
