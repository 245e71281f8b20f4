"""Read and append revisions. Every read is one short statement, since a reader holds up writers."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from fieldsex.storage.database import explain_errors, transaction

# The SQLModel class in `schema` is the one declaration of a revision's columns, and the type checker goes by it.
# At run time the columns come from the table itself, since importing SQLModel would double the time to the app's
# first screen.
if TYPE_CHECKING:
    from fieldsex.storage.schema import RevisionRow as _Columns
else:

    class _Columns:
        def __init__(self, **columns):
            self.__dict__ = columns


StoredFields = dict[str, Any]
BURIALS_PER_QUERY = 25

# This order is the same on every laptop, and puts each change after those that its author had seen.
revision_order = attrgetter("depth", "change", "owner", "header")


class Revision(_Columns):
    """A row of the table, with its two JSON columns decoded when they are first needed."""

    _fields_by_record: dict[str, StoredFields] | None = None

    @property
    def fields_by_record(self) -> dict[str, StoredFields]:
        """The fields that this revision sets. `cached_property` would take a lock for every revision."""
        if self._fields_by_record is None:
            self._fields_by_record = orjson.loads(self.records)
        return self._fields_by_record

    def list_replaced(self, record_id: str, field: str) -> Sequence[str]:
        """Return the changes whose value of this field it replaces. A deletion lists all that its author had seen."""
        return self._replaced_changes.get(record_id, {}).get(field, ())

    @cached_property
    def _replaced_changes(self) -> dict[str, dict[str, list[str]]]:
        return orjson.loads(self.replaces)


class RevisionLog:
    """The table of revisions in one database. `arrival` is a revision's place in this file."""

    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self.database = database
        self.path = path

    def find_last_arrival(self) -> int:
        """Return the last arrival. Reading only up to it gives one moment's state, whatever is added later."""
        return self._query("SELECT coalesce(max(arrival), 0) FROM revision")[0][0]

    def find_greatest_depth(self) -> int:
        return self._query("SELECT coalesce(max(depth), 0) FROM revision")[0][0]

    def compute_fingerprint(self) -> str:
        """Return a checksum that is the same in any two files that hold the same changes."""
        changes = self._query("SELECT DISTINCT change FROM revision INDEXED BY revision_identity ORDER BY change")
        return hashlib.sha256(orjson.dumps(changes)).hexdigest()

    def find_highest_number(self, laptop: str) -> int:
        """Return the highest bag number that a laptop has given in this season."""
        return self._query("SELECT coalesce(max(numbered), 0) FROM revision WHERE laptop = ?", laptop)[0][0]

    def find_numbers_given_twice(self, laptop: str) -> list[int]:
        """Return the bag numbers that a laptop and a clone of it have both given."""
        query = "SELECT numbered FROM revision WHERE laptop = ? AND numbered GROUP BY 1"
        return [row[0] for row in self._query(f"{query} HAVING count(DISTINCT change) > 1", laptop)]

    def read_headers(self, after: int, end: int) -> list[Revision]:
        """Return the revisions of burials' and sites' own fields that arrived in this span."""
        return self._select("header = 1 AND arrival > ? AND arrival <= ?", after, end)

    def read_contents(self, owners: Sequence[str], after: int, end: int) -> list[Revision]:
        """Return the revisions of what these burials hold that arrived in this span."""
        among = ", ".join("?" * len(owners))
        return self._select(f"owner IN ({among}) AND header = 0 AND +arrival BETWEEN ? AND ?", *owners, after + 1, end)

    def read_change(self, change: str) -> list[Revision]:
        """Return the revisions of one change."""
        return self._select(
            "arrival IN (SELECT arrival FROM revision INDEXED BY revision_identity WHERE change = ?)", change
        )

    def read_missing_from(self, other: "RevisionLog") -> list[Revision]:
        """Return the revisions that the other log lacks."""
        query = "SELECT owner, header, change, depth, arrival FROM revision"
        held = {row[:4] for row in other._query(query)}
        lacking = [row[4] for row in self._query(query) if row[:4] not in held]
        return self._select("arrival IN (SELECT value FROM json_each(?))", orjson.dumps(lacking).decode())

    def find_changed_owners(self, after: int, end: int) -> set[str]:
        """Return the burials and sites of the revisions that arrived in this span."""
        rows = self._query("SELECT owner FROM revision WHERE arrival > ? AND arrival <= ?", after, end)
        return {row[0] for row in rows}

    def find_contestable_owners(self) -> set[str]:
        """Return the burials that were written more than once, or to which a catalogue brought a conflict.

        One import writes a burial twice if two of its files speak of it.
        """
        edited = self._query(
            "SELECT owner FROM revision GROUP BY owner "
            "HAVING min(change) < max(change) OR count(*) > count(DISTINCT header)"
        )
        return {row[0] for row in edited}.union(self.find_owners_mentioning('"conflict"'))

    def find_owners_mentioning(self, text: str) -> list[str]:
        """Return the burials whose revisions hold this text, the most lately changed first."""
        rows = self._query("SELECT owner FROM revision WHERE instr(records, ?) ORDER BY arrival DESC", text)
        return list(dict.fromkeys(row[0] for row in rows))

    def find_imported_owners(self, summary: str) -> list[str]:
        """Return the burials and sites that an import with this summary created or changed."""
        query = "SELECT owner FROM revision WHERE header = 1 AND action = 'import' AND summary = ?"
        return [row[0] for row in self._query(query, summary)]

    def walk_back(self, laptop: str) -> Iterator[tuple[str, str, str]]:
        """Yield a laptop's changes from the latest back, each as (change, action, the change that it reverses)."""
        query = "SELECT depth, change, action, reverses FROM revision WHERE laptop = ? AND depth"
        below = self.find_greatest_depth() + 1
        while last := self._query(f"{query} < ? ORDER BY depth DESC LIMIT 1", laptop, below):
            below = last[0][0]
            yield from sorted({row[1:] for row in self._query(f"{query} = ?", laptop, below)})

    def append(self, revisions: Iterable[Revision]) -> None:
        """Store all of the revisions, or none. Those that the log has already are passed over."""
        names = self._column_names
        query = f"INSERT INTO revision ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
        with explain_errors(self.path), transaction(self.database):
            rows = (tuple(map(vars(revision).get, names)) for revision in revisions)
            self.database.executemany(f"{query} ON CONFLICT DO NOTHING", rows)

    @cached_property
    def _column_names(self) -> list[str]:
        """All but `arrival`, which differs from file to file."""
        return [row[1] for row in self._query("PRAGMA table_info(revision)") if row[1] != "arrival"]

    def _query(self, query: str, *values: object) -> list[Any]:
        with explain_errors(self.path):
            return self.database.execute(query, values).fetchall()

    def _select(self, condition: str, *values: object) -> list[Revision]:
        names = self._column_names
        rows = self._query(f"SELECT {', '.join(names)} FROM revision WHERE {condition}", *values)
        return [Revision(**dict(zip(names, row, strict=True))) for row in rows]
