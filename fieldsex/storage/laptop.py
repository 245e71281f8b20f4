"""Keep this laptop's identity and the bag numbers that it has given. Both live outside the season, which crews copy."""

import secrets
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property

from fieldsex.errors import FieldsexError
from fieldsex.files import find_home_folder
from fieldsex.storage.database import LOCK_TIMEOUT, transaction

_LETTERS = "BCDFGHJKLMNPQRSVWXZ"  # no vowels, so no words; no T, which marks numbers that came by a table
_RESERVED_AT_ONCE = 50


def find_bag_prefix(identity: str) -> str:
    """Return the letters with which a laptop's bag numbers begin."""
    return identity.partition("-")[0]


class Laptop:
    """This laptop. Numbers are reserved in blocks, so that entry seldom waits for a second write to the disk."""

    def __init__(self, highest_in_season: Callable[[str], int]) -> None:
        self._path = find_home_folder() / "laptop.db"
        self._highest_in_season = highest_in_season  # in case the count was put back with the rest of the disk
        self._reserved = range(0)

    @cached_property
    def identity(self) -> str:
        """The name that signs this laptop's changes, such as "KMRD-4f1c09a2e7b3". It is made on first use."""
        with self._open_database() as database:
            return database.execute("SELECT identity FROM laptop").fetchone()[0]

    def take_numbers(self, count: int) -> range:
        """Return bag numbers that this laptop has never given in any season, and will not give again."""
        if count > len(self._reserved):
            self.return_unused_numbers()
            size, floor = count + _RESERVED_AT_ONCE, self._highest_in_season(self.identity)
            with self._open_database() as database:
                database.execute("UPDATE laptop SET numbered = max(numbered, ?) + ?", (floor, size))
                last = database.execute("SELECT numbered FROM laptop").fetchone()[0]
            self._reserved = range(last - size + 1, last + 1)
        taken, self._reserved = self._reserved[:count], self._reserved[count:]
        return taken

    def return_unused_numbers(self) -> None:
        """Give back reserved numbers that were not used, unless another program has counted on from them."""
        unused, self._reserved = self._reserved, range(0)
        if unused:
            with self._open_database() as database:
                database.execute("UPDATE laptop SET numbered = ? WHERE numbered = ?", (unused[0] - 1, unused[-1]))

    def forget_identity(self) -> None:
        """Take new letters, and count from 1."""
        with self._open_database() as database:
            database.execute("DELETE FROM laptop")
        self._reserved = range(0)
        self.__dict__.pop("identity", None)

    @contextmanager
    def _open_database(self) -> Iterator[sqlite3.Connection]:
        path = self._path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with (
                closing(sqlite3.connect(path, timeout=LOCK_TIMEOUT, isolation_level=None)) as database,
                transaction(database),
            ):
                database.execute(
                    "CREATE TABLE IF NOT EXISTS laptop (identity TEXT NOT NULL, numbered INTEGER NOT NULL)"
                )
                if not database.execute("SELECT 1 FROM laptop").fetchone():
                    letters = "".join(secrets.choice(_LETTERS) for _ in range(4))
                    database.execute("INSERT INTO laptop VALUES (?, 0)", (f"{letters}-{secrets.token_hex(6)}",))
                yield database
        except (OSError, sqlite3.Error) as error:
            raise FieldsexError(
                f"Cannot keep this laptop's fragment numbers in {path}: {getattr(error, 'strerror', error)}.",
                "Nothing was changed. Free some space, or set FIELDSEX_HOME to a folder that you may write to.",
            ) from error
