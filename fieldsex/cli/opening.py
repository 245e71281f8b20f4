"""Opening what a command works on: the files that it names, or the season."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from fieldsex.cli.console import progress_bar, tell

if TYPE_CHECKING:
    from fieldsex.burial import Burial
    from fieldsex.inputs import Inputs
    from fieldsex.season import Season


def read_asking(files: list[Path], condition: str, element: str = "", side: str = "") -> "Inputs":
    """Asks where the files do not say whether the bone is burnt. Tells how they were read, and which meshes failed."""
    from fieldsex.inputs import read_files
    from fieldsex.tables import ConditionNeeded

    try:
        with progress_bar("Reading") as progress:
            inputs = read_files(files, condition=condition, element=element, side=side, progress=progress)
    except ConditionNeeded as need:
        if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
            raise
        tell(need.problem)
        if not (condition := _asked_condition()):
            raise
        return read_asking(files, condition, element, side)
    tell(*inputs.notes, *inputs.failures)
    return inputs


def _asked_condition() -> str:
    """Blank if the user gives no answer."""
    from fieldsex.anatomy.typed import parse_condition

    while True:
        print("Where the file does not say, is it unburnt, charred or calcined? ", end="", file=sys.stderr, flush=True)
        if not (answer := sys.stdin.readline().strip()):
            return ""
        if condition := parse_condition(answer):
            return condition


def season_burials(db: Path) -> "list[Burial]":
    from fieldsex.season import Season

    with Season.open(db) as season:
        return season.burials()


def season_to_add_to(db: Path, is_new: bool, dry_run: bool) -> "Season":
    """A new season is started, but for a dry run only in memory."""
    from fieldsex.season import Season

    if is_new and dry_run:
        return Season.rehearsal()
    season = Season.open(db, create=is_new)
    if is_new:
        tell(f"Started the season {db}.")
    return season
