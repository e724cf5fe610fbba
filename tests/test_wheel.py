"""The package as a user installs it, away from the checkout."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
NOBODY = 65534
EPISODES = """
import importlib.util, gymnasium as gym, gui_gym
assert not importlib.util.find_spec("torch") and "site-packages" in gui_gym.__file__
for name in ("Web-form", "Web-shop", "WAA-notepad"):
    with gym.make(f"gui/{name}-v0") as env:
        env.reset(seed=0)
        assert [env.step(action) for action in env.unwrapped.solution()][-1][4]["success"], name
for name, extra in (("MiniWoB-click-test", "miniwob"), ("LibreOffice-calc", "office")):
    try:
        gym.make(f"gui/{name}-v0").reset()
    except gui_gym.SetupError as error:
        assert f"[{extra}]" in str(error), error
    else:
        raise AssertionError(name)
"""


def run(*command, **how):
    result = subprocess.run(command, capture_output=True, text=True, **how)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*-py3-none-any.whl"))


def test_the_wheel_holds_the_whole_package_and_nothing_else(wheel):
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    files = [each for each in (ROOT / "gui_gym").rglob("*") if "__pycache__" not in each.parts]
    assert packed == {str(each.relative_to(ROOT)) for each in files if each.is_file()}


@pytest.mark.full
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_base_install_plays_for_an_ordinary_user(wheel, source):
    # The system's Python, since one below root's home is closed to other users.
    python = shutil.which("python3", path=os.defpath) if os.geteuid() == 0 else sys.executable
    with tempfile.TemporaryDirectory() as home:
        run(python, "-m", "venv", "--without-pip", f"{home}/venv")
        pip = [sys.executable, "-m", "pip", "--python", f"{home}/venv/bin/python", "install"]
        package = wheel if source == "wheel" else f"git+{ROOT.as_uri()}"
        run(*pip, "--constraint", ROOT / "constraints.txt", package)
        user = {"cwd": home, "env": {"HOME": home, "PATH": os.defpath}}
        if os.geteuid() == 0:
            os.chown(home, NOBODY, NOBODY)
            user |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        run(f"{home}/venv/bin/python", "-c", EPISODES, **user)
        assert "needs an extra" in run(f"{home}/venv/bin/gui-gym", "list", **user)
        refusal = subprocess.run(
            [f"{home}/venv/bin/gui-gym", "train", "--config", "cpu.yaml"],
            capture_output=True,
            text=True,
            **user,
        )
        assert ".[train]" in refusal.stderr
