"""Who this laptop is, and the fragment numbers that it has given. Both live outside the season, which crews copy."""

import os
import secrets
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

from fieldsex.errors import FieldsexError
from fieldsex.storage.database import PATIENCE, transaction

_LETTERS = "BCDFGHJKLMNPQRSVWXZ"  # no vowels, so no words; no T, which marks numbers that came by a table
_BLOCK = 50


def find_home_folder() -> Path:
    """The folder for this laptop's identity and logs."""
    if chosen := os.environ.get("FIELDSEX_HOME"):
        return Path(chosen)
    from platformdirs import user_data_path

    return user_data_path("fieldsex", appauthor=False)


def laptop_prefix(identity: str) -> str:
    return identity.partition("-")[0]


class Laptop:
    """Numbers are set aside a block at a time, so that entry seldom waits for a second write to the disk."""

    def __init__(self, highest_in_season: Callable[[str], int]) -> None:
        self._path = find_home_folder() / "laptop.db"
        self._highest_in_season = highest_in_season  # in case the count was put back with the rest of the disk
        self._set_aside = range(0)

    @cached_property
    def identity(self) -> str:
        """Such as "KMRD-4f1c09a2e7b3", made on first use."""
        with self._record() as record:
            return record.execute("SELECT identity FROM laptop").fetchone()[0]

    def take_numbers(self, count: int) -> range:
        """Numbers that this laptop has never given in any season, and will not give again."""
        if count > len(self._set_aside):
            self.give_back()
            size, floor = count + _BLOCK, self._highest_in_season(self.identity)
            with self._record() as record:
                record.execute("UPDATE laptop SET numbered = max(numbered, ?) + ?", (floor, size))
                last = record.execute("SELECT numbered FROM laptop").fetchone()[0]
            self._set_aside = range(last - size + 1, last + 1)
        taken, self._set_aside = self._set_aside[:count], self._set_aside[count:]
        return taken

    def give_back(self) -> None:
        """Return what is unused, unless another program has counted on from it. A gap does no harm."""
        unused, self._set_aside = self._set_aside, range(0)
        if unused:
            with self._record() as record:
                record.execute("UPDATE laptop SET numbered = ? WHERE numbered = ?", (unused[0] - 1, unused[-1]))

    def start_afresh(self) -> None:
        """Take new letters, and count from 1."""
        with self._record() as record:
            record.execute("DELETE FROM laptop")
        self._set_aside = range(0)
        self.__dict__.pop("identity", None)

    @contextmanager
    def _record(self) -> Iterator[sqlite3.Connection]:
        path = self._path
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
