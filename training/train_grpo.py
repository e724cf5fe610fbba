"""Train with GRPO: `python training/train_grpo.py --config cpu.yaml [--key value ...]`."""

import sys

from gui_gym.cli import main

if __name__ == "__main__":
    sys.argv.insert(1, "train")
    main()
