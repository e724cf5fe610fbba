import shutil

import pytest

from tests.pages import browser_kept_open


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
