"""Look back: what happened to a record, what was deleted, and which change an undo or a redo would reverse."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from fieldsex.storage.burial_index import BurialName
from fieldsex.storage.descriptions import describe_field, describe_record, describe_value, find_last_known_fields
from fieldsex.storage.laptop import find_bag_prefix
from fieldsex.storage.merged_state import MergedState
from fieldsex.storage.revisions import RevisionLog, StoredFields
from fieldsex.storage.stored_fields import BURIAL, KINDS


@dataclass(frozen=True, slots=True)
class Change:
    """A change that has just been stored."""

    summary: str
    burial_id: str  # blank if it covered several burials, or if the burial is no longer there


@dataclass(frozen=True, slots=True)
class Event:
    """One change in the history of a record."""

    when: str  # by the clock of the laptop
    laptop: str  # the recorder's name or, with none, the laptop's letters
    summary: str
    details: tuple[str, ...]
    undone: bool


@dataclass(frozen=True, slots=True)
class Deleted:
    """A record that can be restored."""

    id: str
    burial_id: str
    name: str
    when: str


def list_events(state: MergedState, record_id: str) -> list[Event]:
    """Return a record's history, newest first. A fragment's includes its measurements, and a burial's all it holds."""

    def is_included(other: str) -> bool:
        return record_id in (BURIAL, other) or find_last_known_fields(state, other).get("fragment") == record_id

    events = []
    for change, group in groupby(state.revisions, key=lambda revision: revision.change):
        revisions = sorted(group, key=lambda revision: not revision.header)
        edits = [edit for revision in revisions for edit in revision.fields_by_record.items() if is_included(edit[0])]
        if edits:
            first, undone = revisions[0], change in state.undone_changes
            details = dict.fromkeys(line for other, fields in edits for line in _describe_edit(state, other, fields))
            author = first.recorder or find_bag_prefix(first.laptop)
            events.append(Event(first.made_at[:16], author, first.summary, tuple(details), undone))
    return events[::-1]


def _describe_edit(state: MergedState, record_id: str, fields: StoredFields) -> Iterator[str]:
    subject = describe_record(state, record_id)
    if "deleted" in fields:
        yield f"{'deleted' if fields['deleted'] else 'kept'} {subject}"
    hidden = {"deleted", *KINDS[find_last_known_fields(state, record_id)["is"]].quiet}
    values = {
        name: describe_value(state, record_id, name, value) for name, value in fields.items() if name not in hidden
    }
    if "is" not in fields:
        yield from (f"{describe_field(state, record_id, name)}: {value}" for name, value in values.items())
    elif "reading" in values:
        yield f"{subject}: {values['reading']}"
    else:
        about = "; ".join(f"{name.replace('_', ' ')}: {value}" for name, value in values.items())
        yield f"added {subject} ({about})"


def list_deleted(state: MergedState, name: BurialName, burial_id: str) -> Iterator[Deleted]:
    """Yield what can be restored in a burial. A deleted burial stands for all that was in it."""
    for record in [BURIAL] if BURIAL in state.deleted else state.records:
        if record in state.deleted and state.records[record].get("deleted"):
            when = state.list_deletions(record)[-1][0].made_at[:16]
            if record == BURIAL:
                yield Deleted(burial_id, burial_id, str(name), when)
            else:
                record_id = f"{burial_id}:{record}" if state.kind_of(record).record_type.KIND.key else record
                yield Deleted(record_id, burial_id, describe_record(state, record), when)


def find_change_to_reverse(log: RevisionLog, laptop: str, action: str) -> str:
    """Return the change that an undo or a redo would cancel, or a blank. After new work nothing can be redone."""
    cancelled = set()
    for change, its_action, reverses in log.walk_back(laptop):
        if action == "redo" and not reverses:
            break
        if change not in cancelled:
            is_reversible = its_action == "undo" if action == "redo" else not reverses
            if is_reversible:
                return change
            cancelled.add(reverses)
    return ""
