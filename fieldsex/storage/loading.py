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
    for record_id, fields in state.records.items():
        if record_id not in state.deleted:
            by_kind[fields["is"]].append(record_id)
    labels = label_individuals(state)
    measurements = _load_measurements(state, by_kind["measurement"], by_kind["individual"])

    def load(record_id: str, **overrides: Any) -> Any:
        fields = _choose_shown_fields(state, record_id) if record_id in state.conflicts else state.records[record_id]
        if "individual" in fields:
            overrides["individual"] = labels.get(fields["individual"], "")
        return from_stored_fields(fields, **overrides)

    contents: dict[str, Any] = {
        "individuals": tuple(load(record_id, id=record_id, label=label) for record_id, label in labels.items()),
        "fragments": tuple(
            load(one, id=one, measurements=tuple(measurements.get(one, ()))) for one in by_kind["fragment"]
        ),
    }
    for attribute, child_type in PLAIN_CHILDREN.items():
        prefix = f"{header.id}:" if child_type.KIND.key else ""  # a key is unique only within its burial
        contents[attribute] = tuple(
            load(record_id, id=prefix + record_id) for record_id in by_kind[child_type.KIND.name]
        )
    if BURIAL in state.conflicts:
        header = load(BURIAL, id=header.id, label=header.label, site=header.site)
    return replace(header, **contents)


def label_individuals(state: MergedState) -> dict[str, str]:
    """Return each individual's label, by id. Where two laptops gave the same one, the later reads "1 (2)"."""
    labels = {record_id: state.records[record_id]["label"] for record_id in state.list_records("individual")}
    taken, shown = set(labels.values()), set()
    for record_id, label in labels.items():
        if label in shown:
            labels[record_id] = label = find_free_label(label, taken)
            taken.add(label)
        shown.add(label)
    return labels


def find_free_label(label: str, taken: Container[str]) -> str:
    """Return the first of "label (2)", "label (3)" and so on that is not taken."""
    return next(other for number in count(2) if (other := f"{label} ({number})") not in taken)


def _choose_shown_fields(state: MergedState, record_id: str) -> StoredFields:
    """Return a record's fields without those in conflict.

    Of two texts in conflict both are kept, since either may say “child” or “cremated” and so stop a score.
    """
    fields = state.without_conflicts(record_id)
    for name, versions in state.conflicts.get(record_id, {}).items():
        if name in state.kind_of(record_id).joinable:
            fields = fields | {name: "\n".join(text for _, text in versions if text)}
    return fields


def _load_measurements(
    state: MergedState, measurement_ids: list[str], person_ids: list[str]
) -> dict[str, list[Measurement]]:
    """Return the measurements of each fragment, by its id."""
    # An unassigned bone may be that of any individual, so doubt about one of them is doubt about it.
    doubts_people = any(_has_conflict_over_estimates(state, person_id) for person_id in person_ids)
    doubts_people |= len(person_ids) > 1 and not find_possible_repeats(state).keys().isdisjoint(person_ids)
    has_doubts = state.conflicts or state.contested_deletions or doubts_people
    measurements = defaultdict(list)
    for record_id in measurement_ids:
        fields = state.records[record_id]
        measurement = from_stored_fields(fields, id=record_id)
        if has_doubts and _is_in_doubt(state, record_id, doubts_people):
            measurement = replace(measurement, status="conflict")
        measurements[fields["fragment"]].append(measurement)
    return measurements


def _is_in_doubt(state: MergedState, measurement_id: str, doubts_people: bool) -> bool:
    """Say whether an estimate from this measurement would rest on one side of a conflict."""
    fragment_id = state.records[measurement_id]["fragment"]
    fields = state.records[fragment_id]
    person_id = fields.get("individual")
    return (
        measurement_id in state.conflicts
        or not state.contested_deletions.isdisjoint((measurement_id, fragment_id))
        or _has_conflict_over_estimates(state, fragment_id)
        or (_has_conflict_over_estimates(state, person_id) if person_id else doubts_people)
        or (_has_conflict_over_estimates(state, BURIAL) and not fields.get("condition"))
    )


def _has_conflict_over_estimates(state: MergedState, record_id: str) -> bool:
    """Say whether a record has a conflict in a field that estimates depend on."""
    conflicts = state.conflicts.get(record_id)
    return bool(conflicts) and not state.kind_of(record_id).affecting_estimates.isdisjoint(conflicts or ())
