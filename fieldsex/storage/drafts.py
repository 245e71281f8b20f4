"""A change in the making: fields to set, burial by burial, which become revisions that name what they replace.

Nothing is locked while a change is drafted. What another program stores meanwhile is, like another laptop's work,
simply not named, and so is never overwritten.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

import orjson

from fieldsex.storage.laptop import Laptop, laptop_prefix
from fieldsex.storage.merged_state import MergedState
from fieldsex.storage.revisions import Revision, RevisionLog, StoredFields
from fieldsex.storage.stored_fields import BURIAL, SITE

_NAMING = ("site", "label", "deleted")  # go to each owner of a burial, so that they stay one


class Draft:
    """What a change does to one burial or site. New records go to the first of `owners`."""

    def __init__(self, ledger: MergedState, owners: Sequence[str]) -> None:
        self.ledger = ledger
        self.owners = list(owners)
        self.records: dict[str, StoredFields] = {}
        self.replaces: dict[str, dict[str, list[str]]] = defaultdict(dict)

    def offer(self, record: str, fields: StoredFields) -> None:
        """Set fields without replacing anything: where one holds another value, the two are in dispute."""
        if fields:
            self.records[record] = self.records[record] | fields if record in self.records else fields

    def set(self, record: str, fields: StoredFields) -> None:
        self.offer(record, fields)
        for name in fields:
            if earlier := {revision.change for revision, _ in self.ledger.given(record, name)}:
                self.replaces[record][name] = sorted(earlier)

    def delete(self, record: str) -> None:
        self.offer(record, {"deleted": True})
        seen = {
            revision.change for part in self.ledger.family(record) for revision, _ in self.ledger.entries.get(part, ())
        }
        self.replaces[record]["deleted"] = sorted(seen)

    def keep(self, record: str) -> None:
        """Overrule a deletion, or the undoing of a record's making."""
        fields = self.ledger.values[record] if record in self.ledger.unmade else {}
        self.offer(record, {name: value for name, value in fields.items() if not self.ledger.given(record, name)})
        self.set(record, {"deleted": False})

    def by_owner(self) -> dict[tuple[str, bool], dict[str, StoredFields]]:
        """A record stays with the owner that made it, and so goes with that one if a burial comes apart again."""
        found: dict[tuple[str, bool], dict[str, StoredFields]] = defaultdict(dict)
        homes = {}
        if len(self.owners) > 1:
            homes = {record: revision.owner for revision in reversed(self.ledger.revisions) for record in revision.sets}
        for record, fields in self.records.items():
            if record not in (BURIAL, SITE):
                home = homes.get(record) or homes.get(fields.get("fragment", "")) or self.owners[0]
                found[home, False][record] = fields
                continue
            found[self.owners[0], True][record] = fields
            naming = fields if record in self.ledger.unmade else {n: fields[n] for n in _NAMING if n in fields}
            if naming:
                for owner in self.owners[1:]:
                    found[owner, True][record] = naming
        return found


class Step:
    """One change by this laptop: stored whole or not at all, and undone as one."""

    def __init__(self, log: RevisionLog, laptop: Laptop, summary: str, action: str = "edit") -> None:
        self.laptop, self.author, self.action = laptop, laptop.identity, action
        self.summary = summary.encode(errors="replace").decode()
        self.change = os.urandom(8).hex()
        self.depth = log.depth() + 1
        self.made_at = datetime.now().isoformat(" ", "seconds")
        self.numbered = 0
        self.revisions: list[Revision] = []

    def numbers(self, count: int) -> list[str]:
        taken = self.laptop.take_numbers(count)
        self.numbered = taken[-1]
        return [f"{laptop_prefix(self.author)}{number}" for number in taken]

    def add(self, draft: Draft) -> list[Revision]:
        depth = max([self.depth, *(r.depth + 1 for r in draft.ledger.revisions[-1:])])  # one step may draft twice
        added = []
        for (owner, header), records in draft.by_owner().items():
            replaces = {record: fields for record, fields in draft.replaces.items() if record in records}
            added.append(self._revision(owner, header, depth, "", replaces, records))
        self.revisions += added
        return added

    def reverse(self, revisions: Sequence[Revision]) -> None:
        for owner, header in dict.fromkeys((revision.owner, revision.header) for revision in revisions):
            self.revisions.append(self._revision(owner, header, self.depth, revisions[0].change, {}, {}))

    def _revision(self, owner: str, header: bool, depth: int, reverses: str, replaces: dict, records: dict) -> Revision:
        stamp = self.author, self.numbered, self.made_at, self.summary
        texts = orjson.dumps(replaces).decode(), orjson.dumps(records).decode()
        return Revision(owner, header, self.change, depth, self.action, reverses, *stamp, *texts)
