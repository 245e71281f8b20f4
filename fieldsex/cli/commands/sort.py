from pathlib import Path
from typing import Annotated

import typer

from fieldsex.cli.console import (
    SEASON,
    AgeOption,
    ConditionOption,
    Db,
    ElementOption,
    Json,
    SiteOption,
    app,
    print_json,
    print_table,
    progress_bar,
    tell,
)
from fieldsex.cli.opening import read_asking, season_burials


@app.command()
def sort(
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="A table or a folder of scans; else the season.")
    ] = None,
    burial: Annotated[str | None, typer.Option(metavar="LABEL", help="Only this burial.")] = None,
    site: SiteOption = None,
    across: Annotated[bool, typer.Option("--across", help="Only rank pairs, seeking them in the whole site.")] = False,
    json: Json = False,
    condition: ConditionOption = "",
    age: AgeOption = "",
    element: ElementOption = "",
    db: Db = SEASON,
) -> None:
    """Propose how mixed bones split into individuals, and rank left-right pairs. Nothing is changed.

    Example: fieldsex sort ossuary.xlsx --burial 112
    """
    from fieldsex.assessment.ranked_pairs import rank_pairs
    from fieldsex.assessment.sorting import needs_sorting, sort_burial
    from fieldsex.reports.phrases import describe_site_warnings
    from fieldsex.reports.selection import assess_selection
    from fieldsex.reports.sorting_tables import sorting_json, sorting_sections

    burials = read_asking([file], condition, element, age=age).burials if file else season_burials(db)
    findings, sortings = assess_selection(burials, burial, site), []
    tell(*describe_site_warnings(findings))
    if across:
        pairs = rank_pairs([found.burial for found in findings], among=burials)
    else:
        mixed = [found.burial for found in findings if len(findings) == 1 or needs_sorting(found)]
        if len(mixed) < len(findings):
            tell(f"Burials with nothing to sort: {len(findings) - len(mixed):,} of {len(findings):,}.")
        with progress_bar("Sorting") as progress:
            for one in mixed:
                sortings.append(sort_burial(one))
                progress(len(sortings), len(mixed))
        pairs = [pair for one in mixed for pair in rank_pairs([one])]
    if json:
        print_json(sorting_json(sortings, pairs))
        return
    for heading, table in sorting_sections(sortings, pairs):
        print(heading)
        print_table(table[0], table[1:])
        print()
    if across and not pairs:
        tell("No pairs to rank: that takes an adult's left and right bone with a measurement in common.")
