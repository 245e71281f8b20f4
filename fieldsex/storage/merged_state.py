"""From a burial's revisions to its present records. The result depends on the set of revisions and on nothing else.

- An undo withdraws a change, and a redo withdraws the undo.
- A field's value is that of the revision which no other replaces. Several such values that differ are a dispute.
- A deletion holds only if it names every revision that the record and its parts rest on. If not, it is contested,
  and the record stays until someone chooses. So does one whose making was undone after others had built on it.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from fieldsex.storage.revisions import Revision, StoredFields, revision_order
from fieldsex.storage.stored_fields import BURIAL, QUIET

Rival = tuple[Revision, Any]  # a value, and the revision that gave it
Entry = tuple[Revision, StoredFields]
_NEEDED = ("code", "site", "label", "element", "key", "reading", "kind", "evidence", "by", "reason")


class MergedState:
    def __init__(self, revisions: Iterable[Revision]) -> None:
        self.revisions = sorted(revisions, key=revision_order)
        self.withdrawn: set[str] = set()
        for revision in reversed(self.revisions):
            if revision.reverses and revision.change not in self.withdrawn:
                self.withdrawn.add(revision.reverses)
        self.entries: dict[str, list[Entry]] = {}  # what stands in the log for each record, oldest first
        self.values: dict[str, StoredFields] = {}  # every record, deleted or not, in the order of their making
        self.disputes: dict[str, dict[str, list[Rival]]] = {}
        self.gone: set[str] = set()
        self.contested: set[str] = set()
        self.unmade: set[str] = set()  # their making was undone
        self._gather()
        self._recall_unmade()
        self._weigh_deletions()

    def _gather(self) -> None:
        entries, values, edited = self.entries, self.values, set()
        for revision in self.revisions:
            if revision.change not in self.withdrawn:
                for record, fields in revision.sets.items():
                    if record not in entries:
                        entries[record], values[record] = [(revision, fields)], fields
                    else:
                        entries[record].append((revision, fields))
                        if fields != values[record]:
                            edited.add(record)
        for record in edited:
            values[record] = self._resolve(record)
        for record, fields in values.items():
            if "reading" in fields and fields["reading"][1] == "conflict":  # came so in a catalogue, without its rival
                self.disputes.setdefault(record, {}).setdefault("reading", self.heads(record, "reading")[:1])

    def _resolve(self, record: str) -> StoredFields:
        present: StoredFields = {}
        differing: dict[str, None] = {}
        for _, fields in self.entries[record]:
            for name, value in fields.items():
                if present.setdefault(name, value) != value:
                    differing[name] = None
        for name in differing:
            rivals: list[Rival] = []
            for revision, value in self.heads(record, name):
                if all(value != other for _, other in rivals):
                    rivals.append((revision, value))
            if name == "reading":  # what a catalogue says of a take in conflict adds nothing to the conflict itself
                rivals = [rival for rival in rivals if rival[1][1] != "conflict"] or rivals
            present[name] = any(value for _, value in rivals) if name == "deleted" else rivals[0][1]
            if len(rivals) > 1 and name != "deleted" and name not in QUIET:
                self.disputes.setdefault(record, {})[name] = rivals
        return present

    def agreed(self, record: str) -> StoredFields:
        """A record's fields, with those in dispute left blank where a record can do without them."""
        fields, disputed = self.values[record], self.disputes.get(record)
        return {n: v for n, v in fields.items() if n not in disputed or n in _NEEDED} if disputed else fields

    def given(self, record: str, name: str) -> list[Rival]:
        """Every value that a field has or once had, oldest first."""
        return [(revision, fields[name]) for revision, fields in self.entries.get(record, ()) if name in fields]

    def heads(self, record: str, name: str) -> list[Rival]:
        """The values that nothing replaces. A value corrected on one laptop does not return by another's import."""
        replaced: set[str] = set()
        heads: list[Rival] = []
        former: list[Rival] = []
        for rival in reversed(self.given(record, name)):
            (former if rival[0].change in replaced else heads).append(rival)
            replaced.update(rival[0].replaced(record, name))
        heads.reverse()
        return [head for head in heads if head[0].replaced(record, name) or not _repeats(head, former)] or heads

    def _recall_unmade(self) -> None:
        """Bring back from the withdrawn revisions any record that standing ones refer to."""
        if not self.withdrawn or not self.values:
            return
        wanted = {BURIAL, *self.values, *map(holder, self.values.values())} - {""}
        while lacking := {record for record in wanted - self.unmade if "is" not in self.values.get(record, ())}:
            self.unmade |= lacking
            for record in sorted(lacking):
                last: StoredFields = {}
                for revision in self.revisions:
                    if revision.change in self.withdrawn:
                        last |= revision.sets.get(record, {})
                last.pop("deleted", None)
                if last:
                    self.values[record] = last | self.values.get(record, {})
                    wanted.add(holder(self.values[record]) or BURIAL)
        self.unmade &= self.values.keys()

    @cached_property
    def parts(self) -> dict[str, list[str]]:
        """Each fragment's measurements, and each individual's fragments."""
        parts = defaultdict(list)
        for record, fields in self.values.items():
            parts[holder(fields)].append(record)
        return parts

    def family(self, record: str, with_gone: bool = True) -> list[str]:
        """A record and all that rests on it."""
        found = [record]
        for part in self.parts.get("" if record == BURIAL else record, ()):
            if part != BURIAL and (with_gone or part not in self.gone):
                found += self.family(part, with_gone)
        return found

    def _weigh_deletions(self) -> None:
        doubtful = self.unmade.union(record for record, fields in self.values.items() if fields.get("deleted"))
        inside_out = {"measurement": 0, "fragment": 1, BURIAL: 3}
        for record in sorted(doubtful, key=lambda record: inside_out.get(self.values[record]["is"], 2)):
            seen = {change for revision, _ in self.deletions(record) for change in revision.replaced(record, "deleted")}
            overtaken = any(self._has_news(part, seen) for part in self.family(record, with_gone=False))
            (self.contested if overtaken else self.gone).add(record)

    def deletions(self, record: str) -> list[Rival]:
        return [head for head in self.heads(record, "deleted") if head[1]]

    def _has_news(self, record: str, seen: set[str]) -> bool:
        for revision, fields in self.entries.get(record, ()):
            if revision.change not in seen:
                for name, value in fields.items():
                    if name not in QUIET and not (name == "deleted" and value):
                        known = [rival for rival in self.given(record, name) if rival[0].change in seen]
                        if (revision, value) in self.heads(record, name) and not _repeats((revision, value), known):
                            return True
        return False

    def stands(self, record: str) -> bool:
        """Whether a record is there, leaving aside what became of its burial."""
        fields = self.values.get(record)
        return fields is not None and record not in self.gone and fields.get("fragment") not in self.gone


def holder(fields: StoredFields) -> str:
    """The fragment of a measurement, or the individual of a fragment."""
    return fields.get("fragment") or fields.get("individual") or ""


def _repeats(rival: Rival, others: list[Rival]) -> bool:
    return rival[0].action == "import" and any(rival[1] == value for _, value in others)
