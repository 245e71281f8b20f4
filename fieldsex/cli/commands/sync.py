from pathlib import Path
from typing import Annotated

import typer

from fieldsex.cli.console import SEASON, Db, DryRun, app, progress_bar, tell
from fieldsex.cli.opening import season_to_add_to


@app.command()
def sync(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A USB stick or any shared folder.")],
    dry_run: DryRun = False,
    db: Db = SEASON,
) -> None:
    """Merge with the other laptops through a folder, and refresh the catalogue in it.

    Example: fieldsex sync E:\\
    """
    from fieldsex import sync as syncing

    joining = not db.exists() and bool(syncing.snapshots_in(folder))
    with season_to_add_to(db, joining, dry_run) as season, progress_bar("Syncing") as progress:
        summary = syncing.sync(season, folder, dry_run, progress)
    print(summary.outcome())
    tell(*summary.warnings)
