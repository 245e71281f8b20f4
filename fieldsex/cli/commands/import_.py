from pathlib import Path
from typing import Annotated

import typer

from fieldsex.cli.console import SEASON, ConditionOption, Db, ElementOption, SideOption, app, progress_bar, tell


@app.command("import")
def import_(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tables, meshes or folders of meshes.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would come in, and change nothing.")] = False,
    update: Annotated[bool, typer.Option("--update", help="Where a value differs, the file is right.")] = False,
    condition: ConditionOption = "",
    element: ElementOption = "",
    side: SideOption = "",
    db: Db = SEASON,
) -> None:
    """Add tables or scans to the season, all or nothing. Twice is the same as once.

    Example: fieldsex import graves.xlsx --condition calcined
    """
    from fieldsex.bulk import in_bulk
    from fieldsex.cli.asking import read_asking
    from fieldsex.season import Season
    from fieldsex.words import some

    with in_bulk():
        inputs = read_asking(files, condition, element, side)
        burials, failed = inputs.burials, bool(inputs.failures)
        del inputs  # the files' cells would otherwise stay in memory
    is_new, names = not db.exists(), some((file.name for file in files), 3)
    season = Season.rehearsal() if dry_run and is_new else Season.open(db, create=True)
    with season, progress_bar("Importing") as progress:
        if is_new and not dry_run:
            tell(f"Started the season {db}.")
        outcome = season.import_burials(
            burials, update=update, dry_run=dry_run, progress=progress, summary=f"Import {names}"
        )
    print(outcome)
    if failed:
        raise typer.Exit(2)
