"""Build a `Burial` from the merged state of its records."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import replace
from itertools import count
from typing import Any

from fieldsex.records.burial import Burial, Measurement
from fieldsex.storage.merged_state import MergedState
from fieldsex.storage.possible_repeats import find_possible_repeats
from fieldsex.storage.revisions import StoredFields
from fieldsex.storage.stored_fields import BURIAL, KINDS, PLAIN_CHILDREN, from_stored_fields


def load_burial(state: MergedState, header: Burial) -> Burial:
    """Return the header with all that the burial holds. A record that is not understood raises KeyError or TypeError.

    A field in conflict is blank, and a measurement that a conflict puts in doubt has the status "conflict".
    """
    by_kind: dict[str, list[str]] = {kind: [] for kind in KINDS}
    for record, fields in state.records.items():
        if record not in state.deleted:
            by_kind[fields["is"]].append(record)
    labels = label_individuals(state)
    takes = _load_measurements(state, by_kind["measurement"], by_kind["individual"])

    def load(record: str, **overrides: Any) -> Any:
        fields = _fields_to_show(state, record) if record in state.conflicts else state.records[record]
        if "individual" in fields:
            overrides["individual"] = labels.get(fields["individual"], "")
        return from_stored_fields(fields, **overrides)

    contents: dict[str, Any] = {
        "individuals": tuple(load(record, id=record, label=label) for record, label in labels.items()),
        "fragments": tuple(load(one, id=one, measurements=tuple(takes.get(one, ()))) for one in by_kind["fragment"]),
    }
    for attribute, child_type in PLAIN_CHILDREN.items():
        prefix = f"{header.id}:" if child_type.KIND.key else ""  # a key is unique only within its burial
        contents[attribute] = tuple(load(record, id=prefix + record) for record in by_kind[child_type.KIND.name])
    if BURIAL in state.conflicts:
        header = load(BURIAL, id=header.id, label=header.label, site=header.site)
    return replace(header, **contents)


def label_individuals(state: MergedState) -> dict[str, str]:
    """Return each individual's label, by id. Where two laptops gave the same one, the later reads "1 (2)"."""
    labels = {record: state.records[record]["label"] for record in state.list_records("individual")}
    taken, shown = set(labels.values()), set()
    for record, label in labels.items():
        if label in shown:
            labels[record] = label = find_free_label(label, taken)
            taken.add(label)
        shown.add(label)
    return labels


def find_free_label(label: str, taken: Container[str]) -> str:
    """Return the first of "label (2)", "label (3)" and so on that is not taken."""
    return next(other for number in count(2) if (other := f"{label} ({number})") not in taken)


def _fields_to_show(state: MergedState, record: str) -> StoredFields:
    """Of two texts in conflict both are shown, since either may say "child" or "cremated" and so stop a score."""
    fields = state.without_conflicts(record)
    for name, versions in state.conflicts.get(record, {}).items():
        if name in state.kind_of(record).joinable:
            fields = fields | {name: "\n".join(text for _, text in versions if text)}
    return fields


def _load_measurements(state: MergedState, records: list[str], people: list[str]) -> dict[str, list[Measurement]]:
    """Return the measurements of each fragment, by its id."""
    # An unassigned bone may be that of any individual, so doubt about one of them is doubt about it.
    doubts_people = any(_has_conflict_over_estimates(state, person) for person in people)
    doubts_people |= len(people) > 1 and not find_possible_repeats(state).keys().isdisjoint(people)
    has_doubts = state.conflicts or state.contested_deletions or doubts_people
    takes = defaultdict(list)
    for record in records:
        fields = state.records[record]
        take = from_stored_fields(fields, id=record)
        if has_doubts and _is_in_doubt(state, record, doubts_people):
            take = replace(take, status="conflict")
        takes[fields["fragment"]].append(take)
    return takes


def _is_in_doubt(state: MergedState, take: str, doubts_people: bool) -> bool:
    """Say whether an estimate from this measurement would rest on one side of a conflict."""
    fragment = state.records[take]["fragment"]
    fields = state.records[fragment]
    individual = fields.get("individual")
    return (
        take in state.conflicts
        or not state.contested_deletions.isdisjoint((take, fragment))
        or _has_conflict_over_estimates(state, fragment)
        or (_has_conflict_over_estimates(state, individual) if individual else doubts_people)
        or (_has_conflict_over_estimates(state, BURIAL) and not fields.get("condition"))
    )


def _has_conflict_over_estimates(state: MergedState, record: str) -> bool:
    conflicts = state.conflicts.get(record)
    return bool(conflicts) and not state.kind_of(record).affecting_estimates.isdisjoint(conflicts or ())
