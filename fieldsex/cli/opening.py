"""Opening what a command works on: the files that it names, or the season."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from fieldsex.cli.console import progress_bar, tell
from fieldsex.errors import FieldsexError

if TYPE_CHECKING:
    from fieldsex.importers.inputs import Inputs
    from fieldsex.records.burial import Burial
    from fieldsex.storage import Season


def read_asking(files: list[Path], condition: str, element: str = "", side: str = "", age: str = "") -> "Inputs":
    """Asks where the files do not say whether the bone is burnt. Tells how they were read, and which meshes failed."""
    from fieldsex.importers.inputs import read_files
    from fieldsex.importers.tables import ConditionNeeded

    try:
        with progress_bar("Reading") as progress:
            inputs = read_files(files, condition=condition, age=age, element=element, side=side, progress=progress)
    except ConditionNeeded as need:
        if not _can_ask():
            raise
        tell(need.problem)
        if not (condition := _asked_condition()):
            raise
        return read_asking(files, condition, element, side, age)
    tell(*inputs.notes, *inputs.failures)
    return inputs


def _can_ask() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def region_named(text: str) -> str:
    """As the references spell it; an error if there is no such region."""
    from fieldsex.assessment.settings import validate_site
    from fieldsex.records.site import Site

    return validate_site(Site(region=text)).region


def ask_region() -> str:
    """Blank if there is no terminal to ask at, or the user gives no answer."""
    from fieldsex.anatomy import REGIONS

    if not _can_ask():
        return ""
    tell(f"People differ in size from region to region. The regions are: {', '.join(REGIONS)}.")
    while True:
        print("Which region are these burials from (Enter if none fits)? ", end="", file=sys.stderr, flush=True)
        try:
            return region_named(sys.stdin.readline().strip())
        except FieldsexError as error:
            tell(str(error))


def _asked_condition() -> str:
    """Blank if the user gives no answer."""
    from fieldsex.parsing.words import parse_condition

    while True:
        print("Where the file does not say, is it unburnt, charred or calcined? ", end="", file=sys.stderr, flush=True)
        if not (answer := sys.stdin.readline().strip()):
            return ""
        if condition := parse_condition(answer):
            return condition


def season_burials(db: Path) -> "list[Burial]":
    from fieldsex.storage import Season

    with Season.open(db) as season:
        return season.burials()


def season_to_add_to(db: Path, is_new: bool, dry_run: bool) -> "Season":
    """A new season is started, but for a dry run only in memory."""
    from fieldsex.storage import Season

    if is_new and dry_run:
        return Season.rehearsal()
    season = Season.open(db, create=is_new)
    if is_new:
        tell(f"Started the season {db}.")
    return season
