"""Print each speed budget beside the measured figure, on simulated inputs. Needs Linux or macOS.

python scripts/benchmark.py [--scale 10] [AREA ...]
"""

import argparse
import compileall
import os
import pkgutil
import tempfile
from importlib import import_module
from pathlib import Path

import fieldsex
from scripts import budgets

MEMORY_BUDGET = 500  # MB


def format_duration(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds:.2f} s" if seconds >= 0.2 else f"{seconds * 1000:.3g} ms"


def main() -> int:
    areas = [module.name.removeprefix("time_") for module in pkgutil.iter_modules(budgets.__path__)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", default=areas, help=", ".join(areas))
    parser.add_argument("--scale", type=int, nargs="+", default=[1, 10], help="multiples of the usual size")
    options = parser.parse_args()
    compileall.compile_dir(fieldsex.__path__[0], quiet=1)  # as installing does, even if Python is told not to write
    missed = 0
    print("| Work | Through | Measured | Budget | Peak memory | |\n|---|---|---|---|---|---|")
    for area in options.areas:
        for scale in options.scale:
            with tempfile.TemporaryDirectory() as scratch:
                os.environ["FIELDSEX_HOME"] = str(Path(scratch, "home"))
                for row in import_module(f"scripts.budgets.time_{area}").run_timings(Path(scratch), scale):
                    over = bool(row.budget and (row.seconds > row.budget or (row.megabytes or 0) > MEMORY_BUDGET))
                    missed += over
                    memory = f"{row.megabytes:.0f} MB" if row.megabytes else ""
                    verdict = "over" if over else ""
                    cells = (
                        row.work,
                        row.interface,
                        format_duration(row.seconds),
                        format_duration(row.budget),
                        memory,
                        verdict,
                    )
                    print("| " + " | ".join(cells) + " |", flush=True)
    return int(missed > 0)


if __name__ == "__main__":
    raise SystemExit(main())
