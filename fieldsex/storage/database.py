"""The SQLite file: recognising it, making it, copying it, and saying in plain words what went wrong with it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from fieldsex.errors import FieldsexError
from fieldsex.files import write_atomically

APPLICATION_ID = int.from_bytes(b"FSEX")
FORMAT = "0002"  # the last migration
LOCK_TIMEOUT = 5.0  # seconds to wait for another program's transaction

UPDATE_ADVICE = "Install the same version of fieldsex on every laptop."
_RESTORE_ADVICE = "Run `fieldsex restore` to see its backups."
_EXPLANATIONS = {
    "BUSY": ("is in use by another program", "Nothing was changed. Wait for that program to finish, then try again."),
    "FULL": ("cannot grow: the disk is full", "Nothing was changed. Free some space, then try again."),
    "READONLY_DBMOVED": ("was moved or replaced while it was open", "Nothing was changed. Open it again."),
    "READONLY": ("is read-only", "Nothing was changed. Allow writing to it and its folder, or work on a copy."),
    "CANTOPEN": ("cannot be opened", "Check that its drive is there, and that you may read and write in its folder."),
    "IOERR": ("cannot be read or written", "Check that its drive is there and has room, then try again."),
    "CORRUPT": ("is damaged", _RESTORE_ADVICE),
    "NOTADB": ("is not a fieldsex season, or is damaged", f"Name a season file with --db. {_RESTORE_ADVICE}"),
}


@contextmanager
def explain_errors(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into the user's."""
    try:
        yield
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
        known = (fault for code, fault in _EXPLANATIONS.items() if name.startswith(code))
        cause, remedy = next(known, (f"cannot be used: {error}", _RESTORE_ADVICE))
        raise FieldsexError(f"{path} {cause}.", remedy) from error


def connect(path: Path) -> sqlite3.Connection:
    """Open a season file. A missing one is not made, and another program's is not touched."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises in a folder that may not be read)
        raise FieldsexError(
            f"There is no season file at {path}.",
            "Name one with --db, or start one with `fieldsex` or `fieldsex import FILE`.",
        )
    place = quote(os.fsencode(path.absolute().as_posix()))
    uri = f"file://{place}" if place.startswith("/") else f"file:///{place}"
    with explain_errors(path):
        # A look that takes no lock and replays no journal. It may catch a season halfway through a write.
        with closing(sqlite3.connect(f"{uri}?immutable=1", uri=True)) as peek:
            peek.execute("PRAGMA writable_schema = ON")  # tolerates a file that is shorter than its header says
            _refuse_foreign(peek, path)
        database = sqlite3.connect(f"{uri}?mode=rw", uri=True, timeout=LOCK_TIMEOUT, isolation_level=None)
        try:
            # The default rollback journal stays: with a write-ahead log, a copy of the one file would lack work.
            for setting in ("synchronous = EXTRA", "fullfsync = ON", "foreign_keys = ON", "cache_spill = OFF"):
                database.execute(f"PRAGMA {setting}")
            is_current(database, path)
        except BaseException:
            database.close()
            raise
    return database


def _refuse_foreign(database: sqlite3.Connection, path: Path) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise FieldsexError(f"{path} is not a fieldsex season.", "Name a season file, or a new name, with --db.")


def is_current(database: sqlite3.Connection, path: Path) -> bool:
    """Say whether a season is in this version's format, and not an older one. Refuse a file that it cannot read."""
    _refuse_foreign(database, path)
    version = str(database.execute("SELECT coalesce(max(version_num), '') FROM alembic_version").fetchone()[0])
    if version > FORMAT:
        raise FieldsexError(f"{path} was written by a newer fieldsex.", UPDATE_ADVICE)
    return version == FORMAT


def migrate(database: sqlite3.Connection, path: Path) -> None:
    """Bring a season up to this version's format."""
    from fieldsex.storage.migration import upgrade

    try:
        upgrade(database)
    except Exception as error:
        raise FieldsexError(
            f"{path} could not be brought up to this version's format: {getattr(error, 'orig', error)}.",
            "It is unchanged, and still opens in the version that wrote it.",
        ) from error


def create_in_memory(source: sqlite3.Connection | None = None) -> sqlite3.Connection:
    """Return a database in memory: a copy of a season, or an empty season."""
    database = sqlite3.connect(":memory:", isolation_level=None)
    if source:
        database.deserialize(source.serialize())
    else:
        from fieldsex.storage.migration import create_tables

        database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        create_tables(database, FORMAT)
    return database


def copy_database(database: sqlite3.Connection, path: Path) -> None:
    """Write a consistent copy, whole or not at all."""
    with write_atomically(path) as scratch, explain_errors(path):
        database.execute("VACUUM INTO CAST(? AS TEXT)", (os.fsencode(scratch.absolute()),))


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    """Commit what is done inside, or roll it back at any error."""
    database.execute("BEGIN IMMEDIATE")
    try:
        yield
        database.execute("COMMIT")
    except BaseException:
        with suppress(sqlite3.Error):  # some errors have rolled back already
            database.execute("ROLLBACK")
        raise
