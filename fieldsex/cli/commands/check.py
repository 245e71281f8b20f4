import typer

from fieldsex.cli.console import SEASON, Db, Json, app, print_json, tell, wrapped
from fieldsex.formatting import make_printable
from fieldsex.progress import pause_garbage_collection


@app.command()
@pause_garbage_collection()
def check(json: Json = False, db: Db = SEASON) -> None:
    """List the season's open flags and conflicts. The status is 1 if there are any.

    Example: fieldsex check --db narde.db
    """
    from fieldsex.reports.phrases import describe_site_warnings
    from fieldsex.reports.selection import assess_selection
    from fieldsex.storage import Season

    with Season.open(db) as season:
        burials, conflicts = season.burials(), season.conflicts()
    findings = assess_selection(burials)
    found: list[dict[str, object]] = [
        {"site": c.site, "burial": c.burial, "kind": "conflict", "message": c.message, "choices": c.choices}
        for c in conflicts
    ]
    found += [
        {"site": each.burial.site.code, "burial": each.burial.label, "kind": flag.kind, "message": flag.message}
        for each in findings
        for flag in each.open_flags
    ]
    if json:
        print_json(found)
    else:
        for item in found:
            line = f"{item['site']} {item['burial']}  {item['kind']}  {item['message']}".strip()
            print(wrapped(make_printable(line), "    "))
    for said in describe_site_warnings(findings):
        if not any(conflict.message in said for conflict in conflicts):
            tell(said)
    tell(f"{len(found):,} to settle: open the app with `fieldsex`." if found else "No open flags and no conflicts.")
    raise typer.Exit(1 if found else 0)
