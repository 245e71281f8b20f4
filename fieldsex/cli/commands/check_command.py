"""`fieldsex check`: what is still to be settled."""

import typer

from fieldsex.cli.console import print_json, print_notices, show_progress, wrap_for_terminal
from fieldsex.cli.shared_options import DEFAULT_SEASON, JsonOption, SeasonOption, program
from fieldsex.formatting import make_printable
from fieldsex.progress import pause_garbage_collection, split_progress


@program.command()
@pause_garbage_collection()
def check(json: JsonOption = False, db: SeasonOption = DEFAULT_SEASON) -> None:
    """List the season's open flags and conflicts. The status is 1 if there are any.

    Example: fieldsex check --db narde.db
    """
    from fieldsex.reports.open_items import list_open_items
    from fieldsex.reports.selection import assess_selection, warn_of_missing_references
    from fieldsex.storage import Season

    with show_progress("Checking") as progress:
        reading, assessing = split_progress(progress, 1, 2)
        with Season.open(db) as season:
            burials, conflicts = season.burials(progress=reading), season.site_conflicts()
            conflicts += [conflict for one in burials if one.unsettled for conflict in season.conflicts(one.id)]
        findings = assess_selection(burials, progress=assessing)
    found = list_open_items(conflicts, findings)
    if json:
        print_json(found)
    else:
        for item in found:
            line = f"{item['site']} {item['burial']}  {item['kind']}  {item['message']}".strip()
            print(wrap_for_terminal(make_printable(line), "    "))
    print_notices(*warn_of_missing_references(burials))
    print_notices(
        f"{len(found):,} to settle: open the app with `fieldsex`." if found else "No open flags and no conflicts."
    )
    raise typer.Exit(1 if found else 0)
