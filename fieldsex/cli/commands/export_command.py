"""`fieldsex export`: the season's catalogue."""

from pathlib import Path
from typing import Annotated

import typer

from fieldsex.cli.console import print_notices, show_progress
from fieldsex.cli.opening import load_burials
from fieldsex.cli.shared_options import DEFAULT_SEASON, ForceOption, PaperOption, SeasonOption, SiteOption, program
from fieldsex.formatting import format_count
from fieldsex.progress import pause_garbage_collection


@program.command()
@pause_garbage_collection()
def export(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A .pdf, .xlsx, .csv or .sqlite file.")],
    burial: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Only this burial; as a PDF, its sheet with plots.")
    ] = None,
    site: SiteOption = None,
    paper: PaperOption = "A4",
    force: ForceOption = False,
    db: SeasonOption = DEFAULT_SEASON,
) -> None:
    """Write the season's catalogue as PDF, Excel, CSV or SQLite.

    Example: fieldsex export catalogue.pdf
    """
    from fieldsex import reports
    from fieldsex.reports.overwriting import check_replaceable
    from fieldsex.reports.selection import assess_selection, check_output

    check_output(out, db, paper)
    check_replaceable(out, force)
    burials = load_burials(db)
    with show_progress("Estimating") as progress:
        findings = assess_selection(burials, burial, site, progress)
    with show_progress(f"Writing {out.name}") as progress:
        warnings = reports.export(
            findings, out, burial_sheet=burial is not None, paper=paper, force=force, progress=progress
        )
    print_notices(*warnings, f"Wrote {out}: {format_count(len(findings), 'burial')}.")
