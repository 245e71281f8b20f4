from pathlib import Path
from typing import Annotated

import typer

from fieldsex.bulk import in_bulk
from fieldsex.cli.console import SEASON, Db, app, progress_bar, tell


@app.command()
@in_bulk()
def export(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A .pdf, .xlsx or .csv file.")],
    burial: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Only this burial; as a PDF, its sheet with plots.")
    ] = None,
    site: Annotated[str | None, typer.Option(metavar="CODE", help="Only this site, or the burial's site.")] = None,
    paper: Annotated[str, typer.Option(metavar="SIZE", help="A4 or Letter.")] = "A4",
    db: Db = SEASON,
) -> None:
    """Write the season's catalogue as PDF, Excel or CSV.

    Example: fieldsex export catalogue.pdf
    """
    from fieldsex import reports
    from fieldsex.reports.selection import check_output, select
    from fieldsex.season import Season
    from fieldsex.words import counted

    check_output(out, db, paper)
    with progress_bar(f"Writing {out.name}") as progress:
        with Season.open(db) as season:
            burials = season.burials()
        findings = select(burials, burial, site)
        warnings = reports.export(findings, out, burial_sheet=burial is not None, paper=paper, progress=progress)
    for warning in warnings:
        tell(warning)
    tell(f"Wrote {out}: {counted(len(findings), 'burial')}.")
