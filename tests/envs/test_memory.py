import gc
import weakref

import pytest

IDS = ["MiniWoB-login-user", "Web-form", "Web-shop", "WAA-notepad"]
IDS += [f"LibreOffice-{name}" for name in ("calc", "writer", "impress")]


@pytest.mark.parametrize("name", IDS)
def test_a_finished_episode_is_freed_without_the_collector(make, name):
    """The collector counts objects and not bytes, so hundreds of frames could wait for it."""
    env = make(f"gui/{name}-v0")
    env.reset(seed=0)
    gc.disable()
    try:
        env.step("done()")
        last_step = weakref.ref(env.unwrapped.steps[-1])
        env.reset(seed=1)
        env.step("wait()")
        assert last_step() is None
    finally:
        gc.enable()
