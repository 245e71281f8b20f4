"""`fieldsex sort`: proposals for mixed bones."""

from pathlib import Path
from typing import Annotated

import typer

from fieldsex.cli.column_questions import MapOption, ProfileOption, build_mapping
from fieldsex.cli.console import print_json, print_notices, print_table, show_progress
from fieldsex.cli.opening import load_burials, read_inputs
from fieldsex.cli.shared_options import (
    DEFAULT_SEASON,
    AgeOption,
    ConditionOption,
    ElementOption,
    JsonOption,
    SeasonOption,
    SiteOption,
    program,
)
from fieldsex.progress import pause_garbage_collection


@program.command()
@pause_garbage_collection()
def sort(
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="A table or a folder of scans; else the season.")
    ] = None,
    burial: Annotated[str | None, typer.Option(metavar="LABEL", help="Only this burial.")] = None,
    site: SiteOption = None,
    across: Annotated[bool, typer.Option("--across", help="Only rank pairs, seeking them in the whole site.")] = False,
    json: JsonOption = False,
    condition: ConditionOption = "",
    age: AgeOption = "",
    map_options: MapOption = None,
    profile: ProfileOption = None,
    element: ElementOption = "",
    db: SeasonOption = DEFAULT_SEASON,
) -> None:
    """Propose how mixed bones split into individuals, and rank left-right pairs. Nothing is changed.

    Example: fieldsex sort ossuary.xlsx --burial 112
    """
    from fieldsex.assessment.ranked_pairs import rank_pairs
    from fieldsex.assessment.sorting import needs_sorting, sort_burial
    from fieldsex.reports.phrases import describe_site_warnings
    from fieldsex.reports.selection import assess_selection, replace_missing_references, select_burials
    from fieldsex.reports.sorting_tables import convert_sortings, tabulate_sortings

    mapping = build_mapping(map_options, profile)
    burials = read_inputs([file], condition, element, age=age, mapping=mapping).burials if file else load_burials(db)
    chosen, sortings = select_burials(replace_missing_references(burials), burial, site), []
    print_notices(*describe_site_warnings(chosen))
    if across:
        with show_progress("Ranking pairs") as progress:
            pairs = rank_pairs(chosen, among=burials, progress=progress)
    else:
        with show_progress("Estimating") as progress:
            findings = assess_selection(burials, burial, site, progress)
        mixed = [found.burial for found in findings if len(findings) == 1 or needs_sorting(found)]
        if len(mixed) < len(findings):
            print_notices(f"Burials with nothing to sort: {len(findings) - len(mixed):,} of {len(findings):,}.")
        with show_progress("Sorting") as progress:
            for one in mixed:
                sortings.append(sort_burial(one))
                progress(len(sortings), len(mixed))
            pairs = rank_pairs(mixed, within_burials=True)
    if json:
        print_json(convert_sortings(sortings, pairs))
        return
    for heading, headers, rows in tabulate_sortings(sortings, pairs):
        print(heading)
        print_table(headers, rows)
        print()
    if across and not pairs:
        print_notices("No pairs to rank: that takes an adult's left and right bone with a measurement in common.")
