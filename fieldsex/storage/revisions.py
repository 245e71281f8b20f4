"""Revisions, and the log that holds them. Every read is one short statement, since a reader holds up writers."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any

import orjson

from fieldsex.storage.database import faults, transaction

StoredFields = dict[str, Any]
CHUNK = 200  # burials to a statement


@dataclass(eq=False)
class Revision:
    """A row of `schema.RevisionRow`, without the cost of importing SQLModel or of building its objects."""

    owner: str
    header: bool
    change: str
    depth: int
    action: str
    reverses: str
    laptop: str
    numbered: int
    made_at: str
    summary: str
    replaces: str
    records: str

    @cached_property
    def sets(self) -> dict[str, StoredFields]:
        return orjson.loads(self.records)

    @cached_property
    def _replaces(self) -> dict[str, dict[str, list[str]]]:
        return orjson.loads(self.replaces)

    def replaced(self, record: str, field: str) -> Sequence[str]:
        """The changes whose value of this field it replaces. A deletion names all that its author had seen."""
        return self._replaces.get(record, {}).get(field, ())


revision_order = attrgetter("depth", "change", "owner", "header")  # the same on every laptop, and causes before effects
_NAMES = [field.name for field in fields(Revision)]
_COLUMNS = ", ".join(_NAMES)
_row = attrgetter(*_NAMES)


class RevisionLog:
    """The table of revisions in one database."""

    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self.database = database
        self.path = path

    def _rows(self, query: str, *values: object) -> list[Any]:
        with faults(self.path):
            return self.database.execute(query, values).fetchall()

    def _revisions(self, where: str, *values: object) -> list[Revision]:
        return [Revision(*row) for row in self._rows(f"SELECT {_COLUMNS} FROM revision WHERE {where}", *values)]

    def end(self) -> int:
        """The place of the last arrival. Reading only up to it gives one moment's state, whatever is added later."""
        return self._rows("SELECT coalesce(max(arrival), 0) FROM revision")[0][0]

    def depth(self) -> int:
        return self._rows("SELECT coalesce(max(depth), 0) FROM revision")[0][0]

    def fingerprint(self) -> str:
        """The same in any two files that hold the same changes."""
        changes = self._rows("SELECT DISTINCT change FROM revision INDEXED BY revision_identity ORDER BY change")
        return hashlib.sha256(orjson.dumps(changes)).hexdigest()

    def highest_number(self, laptop: str) -> int:
        return self._rows("SELECT coalesce(max(numbered), 0) FROM revision WHERE laptop = ?", laptop)[0][0]

    def numbers_given_twice(self, laptop: str) -> list[int]:
        query = (
            "SELECT numbered FROM revision WHERE laptop = ? AND numbered GROUP BY 1 HAVING count(DISTINCT change) > 1"
        )
        return [row[0] for row in self._rows(query, laptop)]

    def headers(self, after: int, end: int) -> list[Revision]:
        return self._revisions("header = 1 AND arrival > ? AND arrival <= ?", after, end)

    def owners(self, after: int, end: int) -> set[str]:
        return {
            row[0] for row in self._rows("SELECT owner FROM revision WHERE arrival > ? AND arrival <= ?", after, end)
        }

    def contents(self, owners: Sequence[str], after: int, end: int) -> list[Revision]:
        among = ", ".join("?" * len(owners))
        return self._revisions(
            f"owner IN ({among}) AND header = 0 AND +arrival BETWEEN ? AND ?", *owners, after + 1, end
        )

    def owners_mentioning(self, text: str) -> list[str]:
        """The burials whose revisions hold this text, the most lately changed first."""
        rows = self._rows("SELECT owner FROM revision WHERE instr(records, ?) ORDER BY arrival DESC", text)
        return list(dict.fromkeys(row[0] for row in rows))

    def imported_as(self, summary: str) -> list[str]:
        """The burials and sites that an import with this summary made or changed."""
        query = "SELECT owner FROM revision WHERE header = 1 AND action = 'import' AND summary = ?"
        return [row[0] for row in self._rows(query, summary)]

    def steps(self, laptop: str) -> Iterator[tuple[str, str, str]]:
        """A laptop's changes from the latest back: (change, action, the change that it reverses)."""
        query = "SELECT depth, change, action, reverses FROM revision WHERE laptop = ? AND depth"
        below = self.depth() + 1
        while last := self._rows(f"{query} < ? ORDER BY depth DESC LIMIT 1", laptop, below):
            below = last[0][0]
            yield from sorted({row[1:] for row in self._rows(f"{query} = ?", laptop, below)})

    def of_change(self, change: str) -> list[Revision]:
        return self._revisions(
            "arrival IN (SELECT arrival FROM revision INDEXED BY revision_identity WHERE change = ?)", change
        )

    def missing_from(self, other: "RevisionLog") -> list[Revision]:
        query = "SELECT owner, header, change, depth, arrival FROM revision"
        held = {row[:4] for row in other._rows(query)}
        lacking = [row[4] for row in self._rows(query) if row[:4] not in held]
        return self._revisions("arrival IN (SELECT value FROM json_each(?))", orjson.dumps(lacking).decode())

    def append(self, revisions: Iterable[Revision]) -> None:
        """All or none."""
        query = f"INSERT INTO revision ({_COLUMNS}) VALUES ({', '.join('?' * len(_NAMES))}) ON CONFLICT DO NOTHING"
        with faults(self.path), transaction(self.database):
            self.database.executemany(query, map(_row, revisions))
