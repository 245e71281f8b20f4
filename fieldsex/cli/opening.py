"""Opening what a command works on: the files that it names, or the season."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from fieldsex.cli.column_questions import ask_about_columns, build_mapping
from fieldsex.cli.console import print_notices, show_progress
from fieldsex.errors import FieldsexError

if TYPE_CHECKING:
    from fieldsex.importers.inputs import Inputs
    from fieldsex.importers.tables.mapping import ColumnMapping
    from fieldsex.records.burial import Burial
    from fieldsex.storage import Season


def read_inputs(
    files: list[Path],
    condition: str,
    element: str = "",
    side: str = "",
    age: str = "",
    mapping: "ColumnMapping | None" = None,
) -> "Inputs":
    """Read the files, and print how they were read. At a terminal, ask about doubtful columns, and about burning."""
    from fieldsex.importers.inputs import read_files
    from fieldsex.importers.tables import ConditionNeeded, MappingNeeded

    mapping = mapping or build_mapping()
    try:
        with show_progress("Reading") as progress:
            inputs = read_files(
                files, condition=condition, age=age, element=element, side=side, mapping=mapping, progress=progress
            )
    except MappingNeeded as doubt:
        return read_inputs(files, condition, element, side, age, ask_about_columns(doubt, mapping))
    except ConditionNeeded as need:
        if not _can_ask():
            raise
        print_notices(need.problem)
        if not (condition := _ask_condition()):
            raise
        return read_inputs(files, condition, element, side, age, mapping)
    print_notices(*inputs.notes, *inputs.failures)
    return inputs


def _can_ask() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def parse_region(text: str) -> str:
    """Return the region as the references spell it, or refuse one that there is not."""
    from fieldsex.assessment.settings import validate_site
    from fieldsex.records.site import Site

    return validate_site(Site(region=text)).region


def ask_region() -> str:
    """Return a region, or a blank if there is no terminal to ask at, or the user gives no answer."""
    from fieldsex.anatomy import REGIONS

    if not _can_ask():
        return ""
    print_notices(f"People differ in size from region to region. The regions are: {', '.join(REGIONS)}.")
    while True:
        print("Which region are these burials from (Enter if none fits)? ", end="", file=sys.stderr, flush=True)
        try:
            return parse_region(sys.stdin.readline().strip())
        except FieldsexError as error:
            print_notices(str(error))


def _ask_condition() -> str:
    """Return a condition, or a blank if the user gives no answer."""
    from fieldsex.parsing.words import parse_condition

    while True:
        print("Where the file does not say, is it unburnt, charred or calcined? ", end="", file=sys.stderr, flush=True)
        if not (answer := sys.stdin.readline().strip()):
            return ""
        if condition := parse_condition(answer):
            return condition


def load_burials(db: Path) -> "list[Burial]":
    from fieldsex.storage import Season

    with show_progress("Reading the season") as progress, Season.open(db) as season:
        return season.burials(progress=progress)


def open_season_to_add_to(db: Path, is_new: bool, dry_run: bool) -> "Season":
    """Open the season, or start it if `is_new`. A dry run starts one only in memory."""
    from fieldsex.folders import warn_of_cloud_folder
    from fieldsex.storage import Season

    if is_new and dry_run:
        return Season.open_in_memory()
    season = Season.open(db, create=is_new)
    if warning := warn_of_cloud_folder(db):
        print_notices(warning)
    if is_new:
        print_notices(f"Started the season {db}.")
    return season
