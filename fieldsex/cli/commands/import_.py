from pathlib import Path
from typing import Annotated

import typer

from fieldsex.bulk import in_bulk
from fieldsex.cli.console import SEASON, ConditionOption, Db, DryRun, ElementOption, SideOption, app, progress_bar
from fieldsex.cli.opening import read_asking, season_to_add_to
from fieldsex.words import some


@app.command("import")
def import_(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tables, meshes or folders of meshes.")],
    dry_run: DryRun = False,
    update: Annotated[bool, typer.Option("--update", help="Where a value differs, the file is right.")] = False,
    condition: ConditionOption = "",
    element: ElementOption = "",
    side: SideOption = "",
    db: Db = SEASON,
) -> None:
    """Add tables or scans to the season, all or nothing. Twice is the same as once.

    Example: fieldsex import graves.xlsx --condition calcined
    """

    with in_bulk():
        inputs = read_asking(files, condition, element, side)
        burials, failed = inputs.burials, bool(inputs.failures)
        del inputs  # the files' cells would otherwise stay in memory
    summary = f"Import {some((file.name for file in files), 3)}"
    with season_to_add_to(db, not db.exists(), dry_run) as season, progress_bar("Importing") as progress:
        outcome = season.import_burials(burials, update=update, dry_run=dry_run, progress=progress, summary=summary)
    print(outcome)
    if failed:
        raise typer.Exit(2)
