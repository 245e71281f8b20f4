"""Who this laptop is, and the fragment numbers that it has given. Both live outside the season, which crews copy."""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fieldsex.errors import FieldsexError
from fieldsex.season.file import PATIENCE, transaction

_LETTERS = "BCDFGHJKLMNPQRSVWXZ"  # no vowels, so no words; no T, which marks numbers that came by a table


def home() -> Path:
    """The folder for this laptop's identity and logs."""
    if chosen := os.environ.get("FIELDSEX_HOME"):
        return Path(chosen)
    from platformdirs import user_data_path

    return user_data_path("fieldsex", appauthor=False)


def identity() -> str:
    """Such as "KMRD-4f1c09a2e7b3", made on first use."""
    with _record() as record:
        return record.execute("SELECT identity FROM laptop").fetchone()[0]


def prefix(laptop: str) -> str:
    return laptop.partition("-")[0]


def take_numbers(count: int, above: int) -> range:
    """Numbers that this laptop has never given in any season, and will not give again."""
    with _record() as record:
        record.execute("UPDATE laptop SET numbered = max(numbered, ?) + ?", (above, count))
        last = record.execute("SELECT numbered FROM laptop").fetchone()[0]
    return range(last - count + 1, last + 1)


@contextmanager
def _record() -> Iterator[sqlite3.Connection]:
    path = home() / "laptop.db"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=PATIENCE, isolation_level=None)) as record, transaction(record):
            record.execute("CREATE TABLE IF NOT EXISTS laptop (identity TEXT NOT NULL, numbered INTEGER NOT NULL)")
            if not record.execute("SELECT 1 FROM laptop").fetchone():
                letters = "".join(secrets.choice(_LETTERS) for _ in range(4))
                record.execute("INSERT INTO laptop VALUES (?, 0)", (f"{letters}-{secrets.token_hex(6)}",))
            yield record
    except (OSError, sqlite3.Error) as error:
        raise FieldsexError(
            f"Cannot keep this laptop's fragment numbers in {path}: {getattr(error, 'strerror', error)}.",
            "Nothing was changed. Free some space, or set FIELDSEX_HOME to a folder that you may write to.",
        ) from error
