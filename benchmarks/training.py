"""An update's forward and backward passes, against the same rows through stock TRL's scoring.

Run as `python -m benchmarks.training`, since it shares stock TRL's side with the tests.
"""

import argparse
import contextlib
import tempfile
import time

import torch

from gui_gym.training.config import load_config
from gui_gym.training.tasks import make_env
from tests.training.stock import play_group, stock_scores, take_gradient, trainer_for

GROUP_SIZES = {"cpu.yaml": 32, "cpu-vision.yaml": 16}
STOCK_BATCH = 4


def timed_gradient(model, accumulate):
    start = time.perf_counter()
    accumulate()
    return time.perf_counter() - start, take_gradient(model)


def compare(name, episodes):
    config = load_config(name)
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        trainer = trainer_for(name, folder, verbs=config.verbs)
        envs = [
            stack.enter_context(make_env(config, "train", *config.env)) for _ in range(episodes)
        ]
        played, samples, prompts = play_group(trainer, envs)
    prompt_of = dict(zip(map(id, samples), prompts, strict=True))
    weighing = trainer.weigh(played)
    rows = weighing.rows(played)

    def stock(masked):
        for first in range(0, len(rows), STOCK_BATCH):
            part = rows[first : first + STOCK_BATCH]
            asked = [prompt_of[id(row.sample)] for row in part]
            scores = stock_scores(trainer, [row.sample for row in part], asked, masked=masked)
            gains = torch.cat([row.gains for row in part])
            (-(gains * scores).sum() / weighing.divisor).backward()

    masked_seconds, theirs = timed_gradient(trainer.model, lambda: stock(masked=True))
    # Stock TRL takes the grammar as a list of allowed ids, which is slow for free text.
    unmasked_seconds, _ = timed_gradient(trainer.model, lambda: stock(masked=False))
    seconds, ours = timed_gradient(trainer.model, lambda: trainer.learn(rows, weighing.divisor))
    print(
        f"{name}: {len(samples)} steps, {len(rows)} distinct rows with a gradient. "
        f"Ours {seconds:.1f} s; stock {masked_seconds:.1f} s ({masked_seconds / seconds:.1f}x), "
        f"or {unmasked_seconds:.1f} s ({unmasked_seconds / seconds:.1f}x) without the grammar. "
        f"Gradients differ by {(ours - theirs).norm() / theirs.norm():.0e} of their norm, "
        f"and by at most {(ours - theirs).abs().max():.0e}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", nargs="*", default=GROUP_SIZES, help=" or ".join(GROUP_SIZES))
    for name in parser.parse_args().configs:
        compare(name, GROUP_SIZES[name])


if __name__ == "__main__":
    main()
