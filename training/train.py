"""`python training/train.py` is `gridwar train`. The code is in `gridwar_env/learn/`."""

import sys

from gridwar_env.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
