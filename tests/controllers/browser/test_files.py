"""Downloads and uploads."""

from dataclasses import replace
from pathlib import Path

import pytest

from gui_gym import ConfigError, Page, TaskError
from gui_gym.controllers.browser import Response
from tests.pages import ORIGIN, Played, page_task, same, sampled

pytestmark = pytest.mark.usefixtures("each_browser")

TABLE = b"a,b\n1,2\n"
FILES = {"cv.pdf": b"%PDF\x00\xff", "notes.txt": b"Notes"}
FIELD = """<input type=file aria-label=Attach {} oncancel="seen = 'cancelled'"
    onchange="seen = [...this.files].map((file) => `${{file.name}} ${{file.type}} ${{file.size}}`)">"""


@pytest.fixture
def site(make):
    """Show HTML on a site that has a report to download, and that keeps what is posted to it."""

    def show(html, **page):
        def answer(request):
            posted.append(request.body)
            if request.path != "/report.csv":
                return Response(html.encode())
            return Response(
                TABLE, content_type="text/csv", headers={"Content-Disposition": "attachment"}
            )

        posted = []
        start = Page(f"{ORIGIN}/", {ORIGIN: answer}, probe="window.seen", **page)
        played = Played(
            make("gui/Task-v0", task=replace(page_task(""), start=start), size=(400, 300))
        )
        played.posted = posted
        return played

    return show


def downloads(page):
    return page.env.unwrapped.state.controller.downloads


@sampled(
    "html",
    [
        "<a href=/report.csv>Get</a>",
        "<a href=/report.csv download>Get</a>",
        "<a href=/report.csv target=_blank>Get</a>",
        "<form action=/report.csv method=post><button>Get</button></form>",
        r"""<button onclick="setTimeout(() => Object.assign(document.createElement('a'),
            { download: 'report.csv', href: window.URL.createObjectURL(new Blob(['a,b\n1,2\n'])) }).click(), 99)">Get</button>""",
    ],
    every=2,
)
def test_a_download_is_seen_in_its_own_step_and_gone_at_reset(site, html):
    page = site(html)
    first = page.observation
    assert page.do('click(name="Get")').names() == ["Downloaded report.csv", "Get"]
    assert page.pixels[-5, 5].max() < 99
    assert downloads(page.do('click(name="Get")')) == {"report.csv": TABLE, "report (1).csv": TABLE}
    assert page.do("wait()").names() == ["Get"]
    folder = Path(page.env.unwrapped.state.controller.tab.browser.folder)
    assert [
        path for path in folder.glob("*/*") if "profile" not in path.parts and path.is_file()
    ] == []
    assert same(page.reset().observation, first)
    assert downloads(page) == {}


def test_downloads_past_the_limit_are_refused(site, monkeypatch):
    monkeypatch.setattr("gui_gym.controllers.browser.downloads.MAX_FILE_BYTES", len(TABLE) + 1)
    page = site("<a href=/report.csv>Get</a>").do('click(name="Get")', 'click(name="Get")')
    assert page.names("status") == ["report.csv is too large to download"]
    assert list(downloads(page)) == ["report.csv"]


def test_a_file_too_large_to_serve_is_refused_and_spares_the_browser(make, show, tmp_path):
    (tmp_path / "a.html").write_text("<a href=film.bin>Get</a>")
    with (tmp_path / "film.bin").open("wb") as film:
        film.truncate(1 << 32)
    neighbour = show("Hello")
    page = Played(make("gui/Web-page-v0", url=tmp_path / "a.html", instruction="Get."))
    with pytest.raises(TaskError, match=r"film\.bin is larger than 64 MB"):
        page.do('click(name="Get")')
    assert (page.reset().names(), neighbour.do("wait()").names()) == (["Get"], ["Hello"])


@pytest.mark.parametrize(
    ("attribute", "actions", "seen"),
    [
        ("", ['click(name="notes.txt")', 'click(name="cv.pdf")', 'click(name="Open")'], ["cv.pdf application/pdf 6"]),
        ("", ['click(name="notes.txt", count=2)'], ["notes.txt text/plain 5"]),
        ("", [r'type(text="/etc/hostname\n")', r'type(text="notes.txt\n")'], ["notes.txt text/plain 5"]),
        ("", ['click(name="Open")', 'click(name="cv.pdf")', 'key(keys="escape")'], "cancelled"),
        ("multiple", ['click(name="notes.txt")', 'click(name="cv.pdf")', 'key(keys="enter")'],
         ["notes.txt text/plain 5", "cv.pdf application/pdf 6"]),
    ],
)  # fmt: skip
def test_the_chooser_offers_the_tasks_files(site, attribute, actions, seen):
    page = site(FIELD.format(attribute), files=FILES).do('click(name="Attach")')
    assert page.names("option") == list(FILES)
    assert (page.do(*actions).seen, page.names()) == (seen, ["Attach"])


def test_a_download_can_be_uploaded_through_a_hidden_field(site):
    page = site("""<a href=/report.csv>Get</a><form method=post enctype=multipart/form-data>
        <label>Attach<input type=file name=f hidden onchange="form.submit()"></label></form>""")
    assert page.do('click(name="Attach")').names("dialog") == ["Choose a file: there are none"]
    page.do('click(name="Cancel")', 'click(name="Get")', 'click(name="Attach")')
    page.do('click(name="report.csv", count=2)')
    assert any(b'filename="report.csv"' in body and TABLE in body for body in page.posted)
    assert page.do('click(name="Attach")').reset().do('click(name="Attach")').names("option") == []


def test_a_long_list_of_files_scrolls(make, tmp_path):
    (tmp_path / "a.html").write_text(FIELD.format(""))
    arguments = {"url": tmp_path / "a.html", "instruction": "Attach.", "size": (400, 300)}
    files = {f"{number:02}.html": tmp_path / "a.html" for number in range(30)}
    page = Played(make("gui/Web-page-v0", **arguments, files=files)).do('click(name="Attach")')
    assert page.find("button", "Open").point[1] < 300
    page.do("scroll(amount=99)", 'click(name="29.html", count=2)')
    assert page.find("button").value == "29.html"
    with pytest.raises(ConfigError, match=r"cannot read none\.txt"):
        make("gui/Web-page-v0", **arguments, files={"a": "none.txt"})
