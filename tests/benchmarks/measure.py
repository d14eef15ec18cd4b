"""Times whole processes."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

PROGRAM = str(Path(sys.executable).with_name("expert-shell"))


def run(*command, allowed=(0,)):
    """Return a command's seconds and its peak memory in MB."""
    started = time.perf_counter()
    quiet = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
    }
    process = subprocess.Popen([*map(str, command)], **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in allowed:
        sys.exit(f"This failed: {' '.join(map(str, command))}")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def side_by_side(commands, rounds):
    """Run the commands in turn, so that a slow spell hits them all. Return median (s, MB)."""
    runs = [[run(*command) for command in commands.values()] for _ in range(rounds)]
    return {
        name: (median(each[i][0] for each in runs), max(each[i][1] for each in runs))
        for i, name in enumerate(commands)
    }
