"""Looking back: what happened to a record, what was deleted, and what undo and redo would reverse."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from fieldsex.storage.burial_index import BurialName
from fieldsex.storage.descriptions import field_title, last_known, shown, title
from fieldsex.storage.laptop import laptop_prefix
from fieldsex.storage.merged_state import MergedState
from fieldsex.storage.revisions import RevisionLog, StoredFields
from fieldsex.storage.stored_fields import BURIAL, QUIET


@dataclass(frozen=True, slots=True)
class Change:
    summary: str
    burial_id: str  # blank if it covered several burials, or if the burial is no longer there


@dataclass(frozen=True, slots=True)
class Event:
    when: str  # by the clock of the laptop
    laptop: str
    summary: str
    details: tuple[str, ...]
    undone: bool


@dataclass(frozen=True, slots=True)
class Deleted:
    id: str
    burial_id: str
    name: str
    when: str


def events(ledger: MergedState, record: str) -> list[Event]:
    """Newest first. A fragment's include its measurements', and a burial's everything in it."""

    def concerns(other: str) -> bool:
        return record in (BURIAL, other) or last_known(ledger, other).get("fragment") == record

    found = []
    for change, group in groupby(ledger.revisions, key=lambda revision: revision.change):
        revisions = sorted(group, key=lambda revision: not revision.header)
        touched = [item for revision in revisions for item in revision.sets.items() if concerns(item[0])]
        if touched:
            first = revisions[0]
            details = dict.fromkeys(line for other, fields in touched for line in _details(ledger, other, fields))
            undone = change in ledger.withdrawn
            found.append(Event(first.made_at[:16], laptop_prefix(first.laptop), first.summary, tuple(details), undone))
    return found[::-1]


def _details(ledger: MergedState, record: str, fields: StoredFields) -> Iterator[str]:
    if "deleted" in fields:
        yield f"{'deleted' if fields['deleted'] else 'kept'} {title(ledger, record)}"
    told = {name: shown(ledger, name, value) for name, value in fields.items() if name not in {*QUIET, "deleted"}}
    if "is" not in fields:
        yield from (f"{field_title(ledger, record, name)}: {value}" for name, value in told.items())
    elif "reading" in told:
        yield f"{title(ledger, record)}: {told['reading']}"
    else:
        about = "; ".join(f"{name.replace('_', ' ')}: {value}" for name, value in told.items())
        yield f"added {title(ledger, record)} ({about})"


def deleted(ledger: MergedState, name: BurialName, burial_id: str) -> Iterator[Deleted]:
    """A deleted burial stands for all that was in it."""
    for record in [BURIAL] if BURIAL in ledger.gone else ledger.values:
        if record in ledger.gone and ledger.values[record].get("deleted"):
            when = ledger.deletions(record)[-1][0].made_at[:16]
            if record == BURIAL:
                yield Deleted(burial_id, burial_id, str(name), when)
            else:
                local = ledger.values[record]["is"] == "weights"
                yield Deleted(f"{burial_id}:{record}" if local else record, burial_id, title(ledger, record), when)


def to_reverse(log: RevisionLog, laptop: str, action: str) -> str:
    """The change that an undo or a redo would withdraw, or blank. New work ends the run of undos that can be redone."""
    withdrawn = set()
    for change, done, reverses in log.steps(laptop):
        if action == "redo" and not reverses:
            break
        if change not in withdrawn:
            is_reversible = done == "undo" if action == "redo" else not reverses
            if is_reversible:
                return change
            withdrawn.add(reverses)
    return ""
