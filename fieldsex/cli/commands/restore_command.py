"""`fieldsex restore`: listing backups and putting one back."""

from typing import Annotated

import typer

from fieldsex.cli.console import print_notices, print_table, show_progress
from fieldsex.cli.shared_options import DEFAULT_SEASON, SeasonOption, program


@program.command()
def restore(
    number: Annotated[int | None, typer.Argument(metavar="[NUMBER]", help="The backup to put back.")] = None,
    db: SeasonOption = DEFAULT_SEASON,
) -> None:
    """List the season's backups, or put one back. The file that it replaces becomes a backup itself.

    Example: fieldsex restore 12
    """
    from fieldsex.storage import backups

    if number is not None:
        with show_progress("Restoring"):
            kept = backups.restore(db, number)
        print(f"Restored backup {number} as {db}." + (f" The file that was there is now {kept}." if kept else ""))
    elif found := backups.list_backups(db):
        rows = ((b.number, f"{b.day} {b.time}", b.occasion, backups.read_last_change(b.path)) for b in found)
        print_table(("Backup", "Made", "When", "Last change"), rows)
        print_notices("Put one back with `fieldsex restore NUMBER`.")
    else:
        print_notices(f"There are no backups in {backups.find_folder(db)}.")
