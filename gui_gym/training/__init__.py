"""Training with GRPO. torch is imported only when a run begins."""

import logging

from gui_gym.training.comparison import Comparison, compare_rewards
from gui_gym.training.results import HeldOut, Results
from gui_gym.training.run import train, warm_start

__all__ = ["Comparison", "HeldOut", "Results", "compare_rewards", "train", "warm_start"]

# On import, bitsandbytes warns that it lacks a CPU kernel which `load_base_model` turns off anyway.
logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)
