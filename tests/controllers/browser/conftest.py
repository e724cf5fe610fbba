import shutil

import pytest

from tests.pages import browser_kept_open
from tests.ports import reserved_port


@pytest.fixture
def own_port():
    """For a server that stops: no other test's can take its place."""
    with reserved_port() as port:
        yield port


@pytest.fixture(
    scope="module",
    params=["chromium-headless-shell", pytest.param("chromium", marks=pytest.mark.full)],
)
def each_browser(request):
    if not shutil.which(request.param) and request.param == "chromium":
        pytest.skip("ordinary Chromium is not installed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GUI_GYM_BROWSER", shutil.which(request.param) or "")
        with browser_kept_open():
            yield
