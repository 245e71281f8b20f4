import typer

from fieldsex.bulk import in_bulk
from fieldsex.cli.console import SEASON, Db, Json, app, print_json, tell, wrapped
from fieldsex.words import printable


@app.command()
@in_bulk()
def check(json: Json = False, db: Db = SEASON) -> None:
    """List the season's open flags and conflicts. The status is 1 if there are any.

    Example: fieldsex check --db narde.db
    """
    from fieldsex.reports.selection import select
    from fieldsex.reports.wording import site_doubts
    from fieldsex.season import Season

    with Season.open(db) as season:
        burials, conflicts = season.burials(), season.conflicts()
    findings = select(burials)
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
            print(wrapped(printable(line), "    "))
    for said in site_doubts(findings):
        if not any(conflict.message in said for conflict in conflicts):
            tell(said)
    tell(f"{len(found):,} to settle: open the app with `fieldsex`." if found else "No open flags and no conflicts.")
    raise typer.Exit(1 if found else 0)
