"""Starts the program, without the garbage collection that would take a tenth of a short run."""

import gc
import sys


def run() -> None:
    gc.set_threshold(100_000)  # Imports and trees make many objects, and next to no garbage.
    from expert_shell.cli import main

    status = main()
    gc.freeze()  # Python would search all of them once more as it exits.
    sys.exit(status)


if __name__ == "__main__":
    run()
