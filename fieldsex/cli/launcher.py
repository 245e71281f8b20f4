"""What the double-click launchers run: `python -m fieldsex.cli.launcher open`, or `drop FILE...`.

They keep their window open after any exit status but 0, so that a message can be read.
"""

import sys
from itertools import count
from pathlib import Path

from fieldsex.cli import STOPPED, main
from fieldsex.cli.console import print_notices


def run_command(arguments: list[str]) -> int:
    """Run a fieldsex command, and return its exit status."""
    try:
        main(arguments)
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0


def choose_output_path(table: Path) -> Path:
    """Return a new name beside the table, since the user may have written in an earlier result."""
    endings = (f" {number}" if number > 1 else "" for number in count(1))
    paths = (table.parent / f"{table.stem} sexed{ending}.xlsx" for ending in endings)
    return next(path for path in paths if not path.exists())


def sex_dropped_files(files: list[str]) -> int:
    """Write a sexed workbook beside each file. One that fails does not stop the others."""
    if not files:
        print_notices("Drag a spreadsheet onto this launcher. A workbook with the sexes then appears beside it.")
        return 2
    statuses = []
    for table in (Path(file).absolute() for file in files):
        statuses.append(run_command(["sex", str(table), "-o", str(choose_output_path(table))]))
        if statuses[-1] == STOPPED:
            break
    return max(statuses)


def launch(action: str, arguments: list[str]) -> int:
    """Run a launcher's action. With arguments, `open` is the ordinary command line."""
    return sex_dropped_files(arguments) if action == "drop" else run_command(arguments or ["start"])


if __name__ == "__main__":
    sys.exit(launch(sys.argv[1], sys.argv[2:]))
