"""A change before it is stored: the fields to set, burial by burial, and the earlier changes that they replace.

Nothing is locked meanwhile. Whatever another program stores in that time is not among the replaced changes, just
like another laptop's work, and so it is never overwritten.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

import orjson

from fieldsex.storage.laptop import Laptop, find_bag_prefix
from fieldsex.storage.merged_state import MergedState
from fieldsex.storage.revisions import Revision, RevisionLog, StoredFields
from fieldsex.storage.stored_fields import BURIAL, SITE

_NAMING_FIELDS = ("site", "label", "deleted")  # these go to every owner of a burial, so that the owners stay one burial


class Draft:
    """What a change does to one burial or site. New records go to the first of its `owners` (see `burial_index`)."""

    def __init__(self, state: MergedState, owners: Sequence[str]) -> None:
        self.state = state
        self.owners = list(owners)
        self.records: dict[str, StoredFields] = {}
        self.replaces: dict[str, dict[str, list[str]]] = defaultdict(dict)  # changes, by record and field

    def add(self, record_id: str, fields: StoredFields) -> None:
        """Set fields without replacing anything. Where a field holds another value, the two will be in conflict."""
        if fields:
            self.records[record_id] = self.records[record_id] | fields if record_id in self.records else fields

    def overwrite(self, record_id: str, fields: StoredFields) -> None:
        """Set fields in place of every value that they are known to have."""
        self.add(record_id, fields)
        for name in fields:
            if earlier := {revision.change for revision, _ in self.state.list_versions(record_id, name)}:
                self.replaces[record_id][name] = sorted(earlier)

    def delete(self, record_id: str) -> None:
        """Delete a record, noting every edit of it and of its children that is known now."""
        self.add(record_id, {"deleted": True})
        family = self.state.list_with_descendants(record_id)
        seen = {revision.change for member in family for revision, _ in self.state.edits.get(member, ())}
        self.replaces[record_id]["deleted"] = sorted(seen)

    def keep(self, record_id: str) -> None:
        """Overrule a deletion, or the undoing of a record's creation."""
        fields = self.state.records[record_id] if record_id in self.state.undone_creations else {}
        self.add(
            record_id, {name: value for name, value in fields.items() if not self.state.list_versions(record_id, name)}
        )
        self.overwrite(record_id, {"deleted": False})

    def split_by_owner(self) -> dict[tuple[str, bool], dict[str, StoredFields]]:
        """Return the records for each revision, by its owner and by whether it is of the owner's own fields.

        A record stays with the owner that created it, and so goes with that one if the burial comes apart again.
        """
        split: dict[tuple[str, bool], dict[str, StoredFields]] = defaultdict(dict)
        creators = {}
        if len(self.owners) > 1:
            creators = {
                record_id: one.owner for one in reversed(self.state.revisions) for record_id in one.fields_by_record
            }
        for record_id, fields in self.records.items():
            if record_id not in (BURIAL, SITE):
                owner = creators.get(record_id) or creators.get(fields.get("fragment", "")) or self.owners[0]
                split[owner, False][record_id] = fields
                continue
            split[self.owners[0], True][record_id] = fields
            if record_id not in self.state.undone_creations:
                fields = {name: fields[name] for name in _NAMING_FIELDS if name in fields}
            if fields:
                for owner in self.owners[1:]:
                    split[owner, True][record_id] = fields
        return split


class PendingChange:
    """One change by this laptop, to any number of burials. It is stored whole or not at all, and undone as one."""

    def __init__(self, log: RevisionLog, laptop: Laptop, summary: str, action: str, recorder: str) -> None:
        self.summary = summary.encode(errors="replace").decode()
        self.revisions: list[Revision] = []
        self._laptop, self._author, self._action = laptop, laptop.identity, action
        self._recorder = recorder.encode(errors="replace").decode()
        self._id = os.urandom(8).hex()
        self._depth = log.find_greatest_depth() + 1
        self._made_at = datetime.now().isoformat(" ", "seconds")
        self._highest_number = 0

    def take_numbers(self, count: int) -> list[str]:
        """Return new bag numbers, such as "KMRD12"."""
        numbers = self._laptop.take_numbers(count)
        self._highest_number = numbers[-1]
        return [f"{find_bag_prefix(self._author)}{number}" for number in numbers]

    def add(self, draft: Draft) -> list[Revision]:
        """Turn a draft into revisions, and return them."""
        # An import may draft one burial twice, and the second draft comes after the first.
        depth = max([self._depth, *(revision.depth + 1 for revision in draft.state.revisions[-1:])])
        added = []
        for (owner, header), records in draft.split_by_owner().items():
            replaces = {record_id: fields for record_id, fields in draft.replaces.items() if record_id in records}
            added.append(self._make_revision(owner, header, depth, "", replaces, records))
        self.revisions += added
        return added

    def reverse(self, revisions: Sequence[Revision]) -> None:
        """Make this change the undoing of the one that these revisions belong to."""
        for owner, header in dict.fromkeys((revision.owner, revision.header) for revision in revisions):
            self.revisions.append(self._make_revision(owner, header, self._depth, revisions[0].change, {}, {}))

    def _make_revision(
        self, owner: str, header: bool, depth: int, reverses: str, replaces: dict, records: dict
    ) -> Revision:
        return Revision(
            owner=owner,
            header=header,
            change=self._id,
            depth=depth,
            action=self._action,
            reverses=reverses,
            laptop=self._author,
            numbered=self._highest_number,
            recorder=self._recorder,
            made_at=self._made_at,
            summary=self.summary,
            replaces=orjson.dumps(replaces).decode(),
            records=orjson.dumps(records).decode(),
        )
