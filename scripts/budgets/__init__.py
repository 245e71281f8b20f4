"""Each module here has `run_timings(scratch, scale)`, which times some work at `scale` times the usual size."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple


class Timing(NamedTuple):
    work: str
    interface: str  # app, command line or Python
    seconds: float
    budget: float | None = None  # seconds
    megabytes: float | None = None  # peak, for a whole process


# A child inherits its parent's peak memory, so a small process stands between the benchmark and the command.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(status, time.perf_counter() - start, peak)
"""


def time_command(work: str, budget: float | None, *arguments: object, repeats: int = 3) -> Timing:
    """Time a whole fieldsex process: the median of `repeats` runs."""
    line = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "fieldsex", *map(str, arguments)]
    runs = []
    for _ in range(repeats):
        done = subprocess.run(line, capture_output=True, text=True, check=True, env=os.environ)
        status, seconds, megabytes = map(float, done.stdout.split())
        if status > 1:  # 1 only says that there is something to settle
            raise RuntimeError(f"{work}: {done.stderr}")
        runs.append((seconds, megabytes))
    seconds, megabytes = sorted(runs)[len(runs) // 2]
    return Timing(work, "command line", seconds, budget, megabytes)


def time_call(work: str, budget: float | None, function: Callable[[], object], repeats: int = 3) -> Timing:
    """Time a Python call: the median of `repeats` runs."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        runs.append(time.perf_counter() - start)
    return Timing(work, "Python", sorted(runs)[len(runs) // 2], budget)
