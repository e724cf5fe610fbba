"""A backend in memory whose screen is new noise after every different action."""

import zlib

import numpy as np

from gui_gym import Task
from gui_gym.controllers.protocol import Screen


class Slides:
    backend = "slides"

    def __init__(self, seed):
        self.seed = seed

    def make_controller(self, size, settings):
        controller = Slides(self.seed)
        controller.size = size
        return controller

    def prepare(self, start):
        pass

    def reset(self, start):
        self.seed = start.seed

    def perform(self, action):
        self.seed = zlib.crc32(str(action).encode(), self.seed)

    def observe(self, *, screenshot, tree):
        shape = self.size.height, self.size.width, 3
        return Screen(np.random.default_rng(self.seed).integers(256, size=shape, dtype="u1"), ())

    def close(self):
        pass


def slides_task(draw):
    seed = draw.randrange(2**31)
    return Task(start=Slides(seed), instruction=f"Find slide {seed}.", evaluator=lambda _: 0)
