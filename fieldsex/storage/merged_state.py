"""Work out a burial's present records from its revisions. The result depends only on the set of revisions.

- An undo cancels a change, and a redo cancels the undo.
- A field's value is that of the revision which no other replaces. Several such values that differ are a conflict.
- A deletion holds only if its author had seen every revision of the record and of its children. If not, it is
  contested, and the record stays until someone chooses. So does a record whose creation was undone after another
  laptop had added to it.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from fieldsex.storage.revisions import Revision, StoredFields, revision_order
from fieldsex.storage.stored_fields import BURIAL, KINDS, StoredKind

Version = tuple[Revision, Any]  # a revision, and the value that it gave to a field


class MergedState:
    """The records of one burial or site, by their ids."""

    def __init__(self, revisions: Iterable[Revision]) -> None:
        self.revisions = sorted(revisions, key=revision_order)
        self.undone_changes: set[str] = set()
        for revision in reversed(self.revisions):
            if revision.reverses and revision.change not in self.undone_changes:
                self.undone_changes.add(revision.reverses)
        self.records: dict[str, StoredFields] = {}  # deleted or not, in the order of their creation
        self.conflicts: dict[str, dict[str, list[Version]]] = {}  # by record and field
        self.deleted: set[str] = set()
        self.contested_deletions: set[str] = set()
        self.undone_creations: set[str] = set()
        self._apply_revisions()
        self._recover_undone_creations()
        self._judge_deletions()

    @cached_property
    def edits(self) -> dict[str, list[tuple[Revision, StoredFields]]]:
        """What each revision that is not undone gave to each record, oldest first."""
        edits: dict[str, list[tuple[Revision, StoredFields]]] = {}
        for revision in self._list_standing_revisions():
            for record_id, fields in revision.fields_by_record.items():
                edits.setdefault(record_id, []).append((revision, fields))
        return edits

    def kind_of(self, record: str) -> StoredKind:
        """Return the kind of a record. One that this version does not know raises KeyError."""
        return KINDS[self.records[record]["is"]]

    def exists(self, record_id: str) -> bool:
        """Say whether a record is there, leaving aside what became of its burial."""
        fields = self.records.get(record_id)
        return fields is not None and record_id not in self.deleted and fields.get("fragment") not in self.deleted

    def list_records(self, kind: str) -> list[str]:
        """Return the records of one kind that have not been deleted."""
        deleted = self.deleted
        return [
            record_id for record_id, fields in self.records.items() if fields["is"] == kind and record_id not in deleted
        ]

    def without_conflicts(self, record_id: str) -> StoredFields:
        """Return a record's fields but for those in conflict, unless the record cannot do without them."""
        fields, conflicts = self.records[record_id], self.conflicts.get(record_id)
        if not conflicts:
            return fields
        required = self.kind_of(record_id).required
        return {name: value for name, value in fields.items() if name not in conflicts or name in required}

    def list_versions(self, record_id: str, name: str) -> list[Version]:
        """Return every value that a field has or once had, oldest first."""
        return [(revision, fields[name]) for revision, fields in self.edits.get(record_id, ()) if name in fields]

    def list_current_versions(self, record_id: str, name: str) -> list[Version]:
        """Return the values that nothing replaces. A value corrected on one laptop does not return by an import."""
        replaced_changes: set[str] = set()
        current: list[Version] = []
        replaced: list[Version] = []
        for version in reversed(self.list_versions(record_id, name)):
            (replaced if version[0].change in replaced_changes else current).append(version)
            replaced_changes.update(version[0].list_replaced(record_id, name))
        current.reverse()
        fresh = [one for one in current if one[0].list_replaced(record_id, name) or not _is_reimport(one, replaced)]
        return fresh or current

    def list_deletions(self, record_id: str) -> list[Version]:
        """Return the deletions of a record that nobody has overruled."""
        return [version for version in self.list_current_versions(record_id, "deleted") if version[1]]

    @cached_property
    def children(self) -> dict[str, list[str]]:
        """Each fragment's measurements, and all that is assigned to each individual. The rest is under ""."""
        children = defaultdict(list)
        for record_id, fields in self.records.items():
            children[find_parent(fields)].append(record_id)
        return children

    def list_with_descendants(self, record_id: str, include_deleted: bool = True) -> list[str]:
        """Return a record, its children, and theirs."""
        found = [record_id]
        for child in self.children.get("" if record_id == BURIAL else record_id, ()):
            if child != BURIAL and (include_deleted or child not in self.deleted):
                found += self.list_with_descendants(child, include_deleted)
        return found

    def _list_standing_revisions(self) -> list[Revision]:
        return [revision for revision in self.revisions if revision.change not in self.undone_changes]

    def _apply_revisions(self) -> None:
        """Fill `records` and `conflicts` from the revisions that have not been undone."""
        records, changed = self.records, set[str]()
        for revision in self._list_standing_revisions():
            given = revision.fields_by_record
            changed.update(one for one in records.keys() & given.keys() if given[one] != records[one])
            records.update(given)
        for record_id in changed:
            records[record_id] = self._merge_edits(record_id)
        for record_id, fields in records.items():
            if "reading" in fields and fields["reading"][1] == "conflict":  # a catalogue brought one side of a conflict
                versions = self.list_current_versions(record_id, "reading")[:1]
                self.conflicts.setdefault(record_id, {}).setdefault("reading", versions)

    def _merge_edits(self, record_id: str) -> StoredFields:
        """Return a record's merged fields, and note a conflict for each field that has several current values."""
        merged: StoredFields = {}
        differing: dict[str, None] = {}
        for _, fields in self.edits[record_id]:
            for name, value in fields.items():
                if merged.setdefault(name, value) != value:
                    differing[name] = None
        for name in differing:
            versions: list[Version] = []
            for revision, value in self.list_current_versions(record_id, name):
                if all(value != other for _, other in versions):
                    versions.append((revision, value))
            if name == "reading":  # what a catalogue says of a value in conflict adds nothing to the conflict itself
                versions = [version for version in versions if version[1][1] != "conflict"] or versions
            merged[name] = any(value for _, value in versions) if name == "deleted" else versions[0][1]
            if len(versions) > 1 and name != "deleted" and name not in KINDS[self._find_kind_name(record_id)].quiet:
                self.conflicts.setdefault(record_id, {})[name] = versions
        return merged

    def _find_kind_name(self, record_id: str) -> str:
        """Find a record's kind, even if the change that created it was undone."""
        every = (revision.fields_by_record.get(record_id, {}) for revision in self.revisions)
        return next((fields["is"] for fields in every if "is" in fields), BURIAL)

    def _recover_undone_creations(self) -> None:
        """Bring back from the undone changes any record to which the remaining ones refer."""
        if not self.undone_changes or not self.records:
            return
        wanted = {BURIAL, *self.records, *map(find_parent, self.records.values())} - {""}
        while lacking := {one for one in wanted - self.undone_creations if "is" not in self.records.get(one, ())}:
            self.undone_creations |= lacking
            for record_id in sorted(lacking):
                last: StoredFields = {}
                for revision in self.revisions:
                    if revision.change in self.undone_changes:
                        last |= revision.fields_by_record.get(record_id, {})
                last.pop("deleted", None)
                if last:
                    self.records[record_id] = last | self.records.get(record_id, {})
                    wanted.add(find_parent(self.records[record_id]) or BURIAL)
        self.undone_creations &= self.records.keys()

    def _judge_deletions(self) -> None:
        """Sort each deletion into `deleted` or `contested_deletions`, children before their parents."""
        marked = self.undone_creations.union(
            [record_id for record_id, fields in self.records.items() if "deleted" in fields and fields["deleted"]]
        )
        turn = {"measurement": 0, "individual": 2, BURIAL: 3}
        for record_id in sorted(marked, key=lambda record_id: turn.get(self.records[record_id]["is"], 1)):
            deletions = self.list_deletions(record_id)
            seen = {change for revision, _ in deletions for change in revision.list_replaced(record_id, "deleted")}
            family = self.list_with_descendants(record_id, include_deleted=False)
            is_contested = any(self._has_unseen_edit(member, seen) for member in family)
            (self.contested_deletions if is_contested else self.deleted).add(record_id)

    def _has_unseen_edit(self, record_id: str, seen_changes: set[str]) -> bool:
        for revision, fields in self.edits.get(record_id, ()):
            if revision.change in seen_changes:
                continue
            for name, value in fields.items():
                if name in self.kind_of(record_id).quiet or (name == "deleted" and value):
                    continue
                seen = [version for version in self.list_versions(record_id, name) if version[0].change in seen_changes]
                is_current = (revision, value) in self.list_current_versions(record_id, name)
                if is_current and not _is_reimport((revision, value), seen):
                    return True
        return False


def find_parent(fields: StoredFields) -> str:
    """Return the id of a measurement's fragment, or of the individual to whom a record is assigned, or a blank."""
    return fields.get("fragment") or fields.get("individual") or ""


def _is_reimport(version: Version, earlier: list[Version]) -> bool:
    """Say whether an import only brought a value that the field has had before."""
    return version[0].action == "import" and any(version[1] == value for _, value in earlier)
