"""Disputes and contested deletions as questions, and their answers as drafts."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from fieldsex.storage.descriptions import questions, shown, title
from fieldsex.storage.differences import take_ids
from fieldsex.storage.drafts import Draft
from fieldsex.storage.laptop import laptop_prefix
from fieldsex.storage.loading import individual_labels
from fieldsex.storage.merged_state import MergedState, Rival
from fieldsex.storage.revisions import StoredFields
from fieldsex.storage.stored_fields import BURIAL, PROSE, QUIET, new_id, table_number
from fieldsex.storage.twins import TWIN, find_twins

KEEP, DELETE = "Keep it", "Delete it"
ANOTHER_BONE, SECOND_TAKE, BOTH = "Both: another bone", "Both: a second take", "Both"
_SHARED_WITH_ANOTHER_BONE = ("is", "element", "side", "condition", "implied_condition", "species", "spit")


@dataclass(frozen=True, slots=True)
class Conflict:
    """`burial_id` and `burial` are blank where it is about a site's settings."""

    burial_id: str
    site: str
    burial: str
    message: str
    choices: tuple[str, ...]
    record: str
    field: str


def find(ledger: MergedState, burial_id: str, site: str, label: str) -> Iterator[Conflict]:
    for record, name, message in questions(ledger):
        yield Conflict(burial_id, site, label, message, _choices(ledger, record, name), record, name)


def _choices(ledger: MergedState, record: str, name: str) -> tuple[str, ...]:
    if name == TWIN:
        noun = "person" if ledger.values[record]["is"] == "individual" else "bone"
        return *(f"The same as {title(ledger, other)}" for other in find_twins(ledger)[record]), f"Another {noun}"
    if name == "deleted" or len(rivals := ledger.disputes[record][name]) == 1:
        return KEEP, DELETE
    both = (ANOTHER_BONE, SECOND_TAKE) if name == "reading" else (BOTH,) if name in PROSE else ()
    return *(f"{shown(ledger, name, rival[1])} ({_origin(rival)})" for rival in rivals), *both


def _origin(rival: Rival) -> str:
    revision = rival[0]
    return f"{'imported' if revision.action == 'import' else 'typed'} on {laptop_prefix(revision.laptop)}"


def settle(draft: Draft, conflict: Conflict, choice: int) -> None:
    record, name, answer = conflict.record, conflict.field, conflict.choices[choice]
    if name == TWIN:
        others = find_twins(draft.ledger)[record]
        if choice < len(others):
            _join_twins(draft, record, others[choice])
        elif draft.ledger.values[record]["is"] == "individual":
            draft.set(record, {"unnamed": False, "label": individual_labels(draft.ledger)[record]})
        else:
            draft.set(record, {"separate": True})
        return
    if name == "deleted":
        (draft.keep if answer == KEEP else draft.delete)(record)
        if record == BURIAL and answer == KEEP and conflict.burial != draft.ledger.values[BURIAL]["label"]:
            draft.set(BURIAL, {"label": conflict.burial})  # its own has gone to another burial, which it must not join
        return
    values = [value for _, value in draft.ledger.disputes[record][name]]
    if answer == DELETE:
        draft.delete(record)
    elif answer == KEEP:
        size, _, text = values[0]
        draft.set(record, {name: [size, "unreadable" if size is None else "exact", text]})
    elif choice < len(values):
        draft.set(record, {name: values[choice]})
    elif answer == BOTH:
        draft.set(record, {name: "\n".join(filter(None, values))})
    elif answer == SECOND_TAKE:
        draft.set(record, {name: values[0]})
        for reading in values[1:]:
            _add_take(draft, draft.ledger.values[record]["fragment"], draft.ledger.values[record]["key"], reading)
    else:
        _part_bones(draft, record)


def _join_twins(draft: Draft, record: str, other: str) -> None:
    """Two bones become pieces that refit, and keep their bags. Two people become one, with all that either had."""
    ledger = draft.ledger
    if ledger.values[record]["is"] == "fragment":
        draft.set(record, {"refit": ledger.values[other]["number"]})
        return
    facts = {name: value for name, value in ledger.values[record].items() if name not in (*QUIET, "label", "deleted")}
    draft.offer(other, {name: value for name, value in facts.items() if value})
    for fragment in ledger.parts.get(record, ()):
        draft.set(fragment, {"individual": other})
    draft.delete(record)


def _add_take(draft: Draft, fragment: str, key: str, reading: list) -> None:
    record = next(i for i in take_ids(fragment, key) if i not in draft.ledger.values and i not in draft.records)
    draft.offer(record, {"key": key, "is": "measurement", "reading": reading, "fragment": fragment})


def _part_bones(draft: Draft, take: str) -> None:
    """The later values go to a new fragment, together with all else that the same row said of the bone."""
    ledger = draft.ledger
    fragment = ledger.values[take]["fragment"]
    later = [revision.change for revision, _ in ledger.disputes[take]["reading"][1:]]
    readings: dict[str, list[tuple[str, list]]] = defaultdict(list)
    described: dict[str, StoredFields] = defaultdict(dict)
    for record in filter(ledger.stands, ledger.family(fragment)):
        for name, rivals in ledger.disputes.get(record, {}).items():
            moving = [(revision.change, value) for revision, value in rivals[1:] if revision.change in later]
            if len(moving) == len(rivals) - 1 and name not in ("key", "element"):
                draft.set(record, {name: rivals[0][1]})
                for change, value in moving:
                    if name == "reading":
                        readings[change].append((ledger.values[record]["key"], value))
                    else:
                        described[change][name] = value
        entries, fields = ledger.entries.get(record, ()), ledger.values[record]
        if record != fragment and len(entries) == 1 and entries[0][0].change in later:
            draft.delete(record)
            readings[entries[0][0].change].append((fields["key"], fields["reading"]))
    shared = {name: value for name, value in ledger.values[fragment].items() if name in _SHARED_WITH_ANOTHER_BONE}
    for change, moved in readings.items():
        # Named by its values, so that two laptops which both give this answer make one bone.
        other = new_id(fragment, repr(sorted(map(repr, moved))))
        draft.offer(other, shared | described[change] | {"number": table_number(other)})
        for key, reading in moved:
            _add_take(draft, other, key, reading)
