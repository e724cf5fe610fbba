import imagecodecs
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gui_gym import Box, Element
from gui_gym.controllers.protocol import Screen
from gui_gym.elements import Size
from gui_gym.envs.remote.packing import Packer, Unpacker

ELEMENTS = [
    Element(1, "button", "Go", Box(0, 0, 2, 2)),
    Element(2, "cell", "é\n👍", Box(1, 1, 1, 1), "7", ("selected",), 2, (1, 1)),
]
LOOKS = st.tuples(
    st.none() | st.integers(0, 2),
    st.booleans(),
    st.none() | st.lists(st.sampled_from(ELEMENTS), max_size=4).map(tuple),
    st.booleans(),
)


@given(st.builds(Size, st.integers(1, 9), st.integers(1, 9)), st.lists(LOOKS, max_size=6))
def test_any_run_of_screens_arrives_whole(size, looks):
    packer, unpacker = Packer(size), Unpacker(size)
    for frame, has_png, elements, gets_ready in looks:
        pixels = png = None
        if frame is not None:
            pixels = np.random.default_rng(frame).random((size.height, size.width, 3)) < 0.1
            pixels = pixels.astype(np.uint8)
            png = bytes(imagecodecs.spng_encode(pixels)) if has_png else None
        if gets_ready:
            unpacker.get_ready()
        arrived = unpacker.unpack(packer.pack(Screen(pixels, elements, png=png)))
        assert (arrived.elements, arrived.png) == (elements, png)
        assert np.array_equal(arrived.screenshot, pixels)
        if frame is not None:
            arrived.screenshot[:] = 9  # Which must not reach the next frame.


def test_a_small_change_is_a_small_message():
    packer = Packer(Size(1280, 720))
    pixels = np.random.default_rng(0).integers(256, size=(720, 1280, 3), dtype=np.uint8)
    elements = [Element(n, "cell", f"A{n}", Box(0, n, 9, 1)) for n in range(1, 700)]
    packer.pack(Screen(pixels.copy(), tuple(elements)))
    pixels[100:110, 100:110], elements[5] = 0, elements[5]._replace(value="7")
    scene = packer.pack(Screen(pixels, tuple(elements)))
    assert len(scene.pixels) + len(scene.elements) < 500
