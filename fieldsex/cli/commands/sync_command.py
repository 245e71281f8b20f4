"""`fieldsex sync`: merging with other laptops."""

from pathlib import Path
from typing import Annotated

import typer

from fieldsex.cli.console import print_notices, show_progress
from fieldsex.cli.opening import open_season_to_add_to
from fieldsex.cli.shared_options import DEFAULT_SEASON, DryRunOption, SeasonOption, program

_SAFE = "The records are safe in the folder. Refreshing the catalogue; Ctrl+C here loses nothing."


@program.command()
def sync(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A USB stick or any shared folder.")],
    dry_run: DryRunOption = False,
    db: SeasonOption = DEFAULT_SEASON,
) -> None:
    """Merge with the other laptops through a folder, and refresh the catalogue in it.

    Example: fieldsex sync E:\\
    """
    from fieldsex import sync as syncing
    from fieldsex.storage.snapshot_merge import list_snapshots

    joining = not db.exists() and bool(list_snapshots(folder))
    season = open_season_to_add_to(db, joining, dry_run)
    is_safe, said = dry_run, set[str]()

    def say_what_is_new(summary: syncing.SyncSummary) -> None:
        for line in summary.outcome().splitlines():
            if line not in said:
                print(line, flush=True)
        print_notices(*(warning for warning in summary.warnings if warning not in said))
        said.update(summary.outcome().splitlines(), summary.warnings)

    def say_records_are_safe(summary: syncing.SyncSummary) -> None:
        nonlocal is_safe
        is_safe = True
        say_what_is_new(summary)
        print_notices(_SAFE)

    try:
        with show_progress("Syncing") as progress, season:  # closing makes a backup, which takes a moment too
            summary = syncing.sync(season, folder, dry_run, progress, say_records_are_safe)
    except KeyboardInterrupt:
        if not is_safe:
            print_notices("This laptop's latest work may not be in the folder yet: sync again.")
        raise
    say_what_is_new(summary)
