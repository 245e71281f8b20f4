"""Copies of a season in a folder beside it: making them, thinning them out, and putting one back."""

import re
import sqlite3
from contextlib import closing, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from fieldsex.errors import FieldsexError
from fieldsex.files import retry_while_held
from fieldsex.progress import postpone_ctrl_c
from fieldsex.storage.database import (
    connect,
    copy_database,
    explain_errors,
)

KEPT = 10  # the latest backups, and as many days' last ones
_ROLLING_OCCASIONS = ("closing", "before sync")
_FILE_NAME = re.compile(r"(\d+)_(\d{4}-\d\d-\d\d)_(\d\d)(\d\d)_([a-z-]+)\.db")


class Backup(NamedTuple):
    """A backup, as its file's name describes it."""

    number: int  # counts up, whatever the clock says
    day: str
    time: str
    occasion: str
    path: Path


def find_folder(season: Path) -> Path:
    """Return the folder in which a season's backups are."""
    return season.absolute().with_name(f"{season.name}.backups")


def list_backups(season: Path) -> list[Backup]:
    """Return a season's backups, newest first."""
    named = ((_FILE_NAME.fullmatch(path.name), path) for path in find_folder(season).glob("*.db"))
    found = (Backup(int(m[1]), m[2], f"{m[3]}:{m[4]}", m[5].replace("-", " "), path) for m, path in named if m)
    return sorted(found, reverse=True)


def _make_next_path(season: Path, occasion: str) -> Path:
    try:
        find_folder(season).mkdir(exist_ok=True)
    except OSError as error:
        raise FieldsexError(
            f"Cannot make a backup in {find_folder(season)}: {error.strerror}.",
            "Free some space, or copy the season to a folder that you may write to.",
        ) from error
    number = max((backup.number for backup in list_backups(season)), default=0) + 1
    return find_folder(season) / f"{number:04}_{datetime.now():%Y-%m-%d_%H%M}_{occasion.replace(' ', '-')}.db"


def back_up(database: sqlite3.Connection, season: Path, occasion: str) -> None:
    """Make a backup. Those made on closing and before a sync are skipped if nothing is new, and thinned out."""
    latest = next(iter(list_backups(season)), None)
    if occasion in _ROLLING_OCCASIONS and latest and _holds_same_changes(latest.path, database):
        if (latest.occasion, occasion) == ("closing", "before sync"):  # which is the name that a user looks for
            with suppress(OSError):
                latest.path.rename(latest.path.with_name(latest.path.name.replace("_closing", "_before-sync")))
        return
    copy_database(database, _make_next_path(season, occasion))
    rolling = [backup for backup in list_backups(season) if backup.occasion in _ROLLING_OCCASIONS]
    last_of_day = {backup.day: backup for backup in reversed(rolling)}
    for backup in set(rolling[KEPT:]) - set(sorted(last_of_day.values())[-KEPT:]):
        with suppress(OSError):
            backup.path.unlink()


def _holds_same_changes(backup: Path, database: sqlite3.Connection) -> bool:
    query = "SELECT arrival, change FROM revision ORDER BY arrival DESC LIMIT 1"
    with suppress(FieldsexError, sqlite3.Error), closing(connect(backup)) as copy:
        return copy.execute(query).fetchall() == database.execute(query).fetchall()
    return False


def read_last_change(backup: Path) -> str:
    """Return the summary of the last change that a backup holds."""
    try:
        with closing(connect(backup)) as copy, explain_errors(backup):
            last = copy.execute("SELECT action, summary FROM revision ORDER BY arrival DESC LIMIT 1").fetchall()
    except FieldsexError:
        return "(cannot be read)"
    return "".join(f"{action.capitalize()}: {text}" if action in ("undo", "redo") else text for action, text in last)


def restore(season: Path, number: int) -> Path | None:
    """Put a backup in the season's place. The file that was there, even a damaged one, becomes the backup returned."""
    chosen = next((backup for backup in list_backups(season) if backup.number == number), None)
    if chosen is None:
        raise FieldsexError(f"{season} has no backup {number}.", "Run `fieldsex restore` to list them.")
    ready, kept = find_folder(season) / "restoring.part", _make_next_path(season, "before restore")
    with closing(connect(chosen.path)) as backup:
        with explain_errors(chosen.path):
            sound = backup.execute("PRAGMA quick_check").fetchone()[0] == "ok"
        if not sound:
            raise FieldsexError(f"{chosen.path} is damaged.", "Choose another backup.")
        try:
            copy_database(backup, ready)
            with postpone_ctrl_c():
                _put_in_place(ready, season, kept)
        finally:
            ready.unlink(missing_ok=True)
    return kept if kept.exists() else None


def _put_in_place(ready: Path, season: Path, kept: Path) -> None:
    """Move the season to `kept` and `ready` to the season, or leave the season where it was."""
    # A journal left by a crash belongs to the old file, and would ruin the new.
    moves = [(Path(f"{season}{suffix}"), Path(f"{kept}{suffix}")) for suffix in ("", "-journal")]
    try:
        for old, new in moves:
            with suppress(FileNotFoundError):
                retry_while_held(partial(old.rename, new))
        retry_while_held(lambda: ready.rename(season))
    except OSError as error:
        for old, new in moves:
            with suppress(OSError):
                retry_while_held(partial(new.rename, old))
        raise FieldsexError(f"Cannot replace {season}: {error.strerror}.", "Close fieldsex, then try again.") from error
