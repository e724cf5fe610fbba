"""The package as a user installs it, away from the checkout."""

import os
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from functools import partial
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
NOBODY = 65534
EPISODES = """
import sys, gymnasium as gym, gui_gym
assert gui_gym.__file__.startswith(sys.prefix), gui_gym.__file__
for name in sys.argv[1:]:
    with gym.make(f"gui/{name}-v0") as env:
        env.reset(seed=0)
        assert [env.step(action) for action in env.unwrapped.solution()][-1][4]["success"], name
"""
NO_EXTRAS = """
import importlib.util, gymnasium as gym, gui_gym
assert not importlib.util.find_spec("torch")
for name, arguments, extra in (
    ("MiniWoB-click-test", {}, "miniwob"),
    ("LibreOffice-calc", {}, "office"),
    ("Web-form", {"ray": "auto"}, "ray"),
    ("Web-form", {"server": "127.0.0.1:1"}, "serve"),
):
    try:
        gym.make(f"gui/{name}-v0", **arguments).reset()
    except gui_gym.SetupError as error:
        assert f"[{extra}]" in str(error), error
    else:
        raise AssertionError(name)
"""
UPDATE = """
from pathlib import Path
from gui_gym.training import train
from gui_gym.training.tiny import save_tiny_model
save_tiny_model("qwen2_5", Path("model"))
brief = {"updates": 1, "num_generations": 2, "num_envs": 2, "heldout_episodes": 1, "beta": 0.01}
results = train("cpu.yaml", model="model", output_dir="run", **brief)
assert len(results.history) == 1 and not results.interrupted
assert Path(results.adapter, "adapter_model.safetensors").is_file()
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
def test_an_install_plays_and_trains_for_an_ordinary_user(wheel, source):
    with tempfile.TemporaryDirectory() as home:
        run(sys.executable, "-m", "venv", "--without-pip", f"{home}/venv")
        pip = [sys.executable, "-m", "pip", "--python", f"{home}/venv/bin/python", "install"]
        package = wheel if source == "wheel" else f"git+{ROOT.as_uri()}"
        run(*pip, "--constraint", ROOT / "constraints.txt", package)
        user = {"cwd": home, "env": {"HOME": home, "PATH": os.defpath}}
        if os.geteuid() == 0:
            os.chown(home, NOBODY, NOBODY)
            user |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        script = partial(run, f"{home}/venv/bin/python", "-c", **user)
        script(EPISODES, "Web-form", "Web-shop", "WAA-notepad")
        script(NO_EXTRAS)
        assert "needs an extra" in run(f"{home}/venv/bin/gui-gym", "list", **user)
        refusal = subprocess.run(
            [f"{home}/venv/bin/gui-gym", "train", "--config", "cpu.yaml"],
            capture_output=True,
            text=True,
            **user,
        )
        assert ".[train]" in refusal.stderr

        # The extras take gigabytes, so ours are lent. They come after the install's own packages.
        [packages] = Path(home).glob("venv/lib/*/site-packages")
        (packages / "extras.pth").write_text(sysconfig.get_path("purelib"))
        script(EPISODES, "MiniWoB-login-user", "LibreOffice-calc", "LibreOffice-writer")
        script(UPDATE)
