"""Warm-start: `python training/train_sft.py --config cpu.yaml [--key value ...]`."""

import sys

from gui_gym.cli import main

if __name__ == "__main__":
    sys.argv.insert(1, "warm-start")
    main()
