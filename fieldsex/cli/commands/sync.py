from pathlib import Path
from typing import Annotated

import typer

from fieldsex.cli.console import SEASON, Db, app, progress_bar, tell


@app.command()
def sync(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A USB stick or any shared folder.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would come in, and change nothing.")] = False,
    db: Db = SEASON,
) -> None:
    """Merge with the other laptops through a folder, and refresh the catalogue in it.

    Example: fieldsex sync E:\\
    """
    from fieldsex import sync as syncing
    from fieldsex.season import Season

    joining = not db.exists() and bool(syncing.snapshots_in(folder))
    season = Season.rehearsal() if dry_run and joining else Season.open(db, create=joining)
    with season, progress_bar("Syncing") as progress:
        if joining and not dry_run:
            tell(f"Started the season {db}.")
        summary = syncing.sync(season, folder, dry_run, progress)
    print(summary.outcome())
    for warning in summary.warnings:
        tell(warning)
