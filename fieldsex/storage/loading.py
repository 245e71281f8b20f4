"""Build a `Burial` from the merged state of its records."""

from collections import defaultdict
from collections.abc import Collection, Container
from dataclasses import replace
from itertools import count
from typing import Any

from fieldsex.records.burial import Burial, Measurement
from fieldsex.records.site import Site
from fieldsex.storage.merged_state import MergedState
from fieldsex.storage.possible_repeats import find_possible_repeats
from fieldsex.storage.record_reader import READERS, read_measurement
from fieldsex.storage.revisions import StoredFields
from fieldsex.storage.stored_fields import BURIAL, KINDS, PLAIN_CHILDREN


def load_burial(state: MergedState, own_fields: StoredFields, burial_id: str, label: str, site: Site) -> Burial:
    """Return the burial with all that it holds. A record that is not understood raises KeyError or TypeError.

    A field in conflict is blank, and a measurement that a conflict puts in doubt has the status "conflict".
    """
    by_kind: dict[str, dict[str, StoredFields]] = {kind: {} for kind in KINDS}
    for record_id, fields in state.records.items():
        by_kind[fields["is"]][record_id] = fields
    for record_id in state.conflicts.keys() - by_kind["measurement"].keys():
        by_kind[state.records[record_id]["is"]][record_id] = _choose_shown_fields(state, record_id)
    for record_id in state.deleted:
        del by_kind[state.records[record_id]["is"]][record_id]
    labels = _make_labels_unique(by_kind["individual"])
    measurements = _load_measurements(state, by_kind["measurement"], labels.keys())

    contents: dict[str, Any] = {
        "individuals": READERS["individual"].read_all(by_kind["individual"], "", {}, label=labels),
        "fragments": READERS["fragment"].read_all(by_kind["fragment"], "", labels, measurements=measurements),
    }
    for attribute, child_type in PLAIN_CHILDREN.items():
        kind = child_type.KIND
        if stored := by_kind[kind.name]:
            prefix = f"{burial_id}:" if kind.key else ""  # a key is unique only within its burial
            contents[attribute] = READERS[kind.name].read_all(stored, prefix, labels)
    if BURIAL in state.conflicts:
        own_fields = _choose_shown_fields(state, BURIAL)
    return READERS[BURIAL].read(own_fields, burial_id, label=label, site=site, **contents)


def label_individuals(state: MergedState) -> dict[str, str]:
    """Return each individual's label, by id. Where two laptops gave the same one, the later reads "1 (2)"."""
    return _make_labels_unique({record_id: state.records[record_id] for record_id in state.list_records("individual")})


def _make_labels_unique(individuals: dict[str, StoredFields]) -> dict[str, str]:
    labels = {record_id: fields["label"] for record_id, fields in individuals.items()}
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
    state: MergedState, stored: dict[str, StoredFields], person_ids: Collection[str]
) -> dict[str, tuple[Measurement, ...]]:
    """Return the measurements of each fragment, by its id. Any other id gives none."""
    # An unassigned bone may be that of any individual, so doubt about one of them is doubt about it.
    doubts_people = any(_has_conflict_over_estimates(state, person_id) for person_id in person_ids)
    doubts_people |= len(person_ids) > 1 and not find_possible_repeats(state).keys().isdisjoint(person_ids)
    has_doubts = state.conflicts or state.contested_deletions or doubts_people
    measurements: dict[str, tuple[Measurement, ...]] = defaultdict(tuple)
    for record_id, fields in stored.items():
        measurement = read_measurement(fields, record_id)
        if has_doubts and _is_in_doubt(state, record_id, doubts_people):
            measurement = replace(measurement, status="conflict")
        measurements[fields["fragment"]] += (measurement,)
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
