"""Changes to a burial. Records are frozen, so each function returns the next Burial, or an Edit that holds it.

Two fragments can be equal in every field before they are saved, so a record is found with `is`, not with `==`.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.commingling.individuals import assign_individuals
from fieldsex.editing.entry_text import format_as_typed
from fieldsex.editing.ownership import (
    label_fragments,
    label_implicit_owners,
    relabel_owned_records,
)
from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial, Dismissal, Fragment, Individual, Measurement, Weights
from fieldsex.records.owners import list_named_people
from fieldsex.results import Flag

Record = TypeVar("Record")
KeyedRecord = TypeVar("KeyedRecord", bound=Individual | Weights)


class Edit(NamedTuple):
    """A change that has not been saved yet."""

    burial: Burial  # as it is after the change
    summary: str  # for the history
    remark: str = ""  # what follows from the change, shown before Enter is pressed
    fragment: Fragment | None = None  # the new fragment, or the existing one that the entry added to or concerns
    heading: str = ""  # such as "Inventory", where the summary ends in this, a colon and the details
    details: str = ""

    @classmethod
    def with_heading(cls, burial: Burial, heading: str, details: str, remark: str = "") -> "Edit":
        """Make an edit whose details can share their heading with those of the edit before it."""
        return cls(burial, f"{heading}: {details}", remark, None, heading, details)


def is_among(record: object, records: Iterable[object]) -> bool:
    """Say whether this very record is one of these."""
    return any(other is record for other in records)


def replace_fragment(burial: Burial, old: Fragment, *new: Fragment) -> Burial:
    """Replace a fragment with the new ones, or remove it if none is given."""
    return replace(burial, fragments=_substitute(burial.fragments, old, new))


def replace_measurement(burial: Burial, old: Measurement, *new: Measurement) -> Burial:
    """Replace a measurement with the new ones, or remove it if none is given."""
    fragment = next(fragment for fragment in burial.fragments if is_among(old, fragment.measurements))
    changed = replace(fragment, measurements=_substitute(fragment.measurements, old, new))
    return replace_fragment(burial, fragment, changed)


def _substitute(records: tuple, old: object, new: tuple) -> tuple:
    """Replace `old` with zero or more records."""
    return tuple(result for record in records for result in (new if record is old else (record,)))


def replace_or_add(records: tuple[Record, ...], old: Record | None, new: Record) -> tuple[Record, ...]:
    """Put `new` in the place of `old`, or at the end if `old` is not among the records."""
    return _substitute(records, old, (new,)) if is_among(old, records) else (*records, new)


def correct_values(burial: Burial, *corrections: tuple[Measurement, float]) -> Edit:
    """Give each measurement another value. An estimated one stays estimated."""
    descriptions = []
    for measurement, value in corrections:
        corrected = replace(
            measurement, value=value, status="estimated" if measurement.status == "estimated" else "exact", text=""
        )
        burial = replace_measurement(burial, measurement, corrected)
        descriptions.append(
            f"{MEASUREMENT_TYPES[measurement.key].title} from {format_as_typed(measurement)} to {value:.10g}"
        )
    return Edit(burial, f"Correct {' and '.join(descriptions)}")


def confirm_value(burial: Burial, measurement: Measurement) -> Edit:
    """Mark an implausible value as checked, so that it is scored."""
    after = replace_measurement(burial, measurement, replace(measurement, status="confirmed"))
    return Edit(after, f"Confirm {MEASUREMENT_TYPES[measurement.key].title} {format_as_typed(measurement)}")


def dismiss_flag(burial: Burial, flag: Flag, by: str, reason: str) -> Edit:
    """Record that a flag is dismissed, by whom and why."""
    _check_reason(reason)
    dismissal = Dismissal(str(flag.kind), flag.evidence, by.strip(), reason.strip())
    return Edit(replace(burial, dismissals=(*burial.dismissals, dismissal)), f"Dismiss a flag: {flag.kind.label}")


def _check_reason(reason: str) -> None:
    """A reason must contain a letter, so that a number sent by the callipers cannot dismiss a flag."""
    if not any(map(str.isalpha, reason)):
        raise FieldsexError("A flag is dismissed with a reason.", "Give one in words.")


def delete_measurement(burial: Burial, measurement: Measurement) -> Edit:
    return Edit(
        replace_measurement(burial, measurement),
        f"Delete {MEASUREMENT_TYPES[measurement.key].title} {format_as_typed(measurement)}",
    )


def delete_fragment(burial: Burial, fragment: Fragment) -> Edit:
    return Edit(replace_fragment(burial, fragment), f"Delete {fragment.name}")


def assign_fragment(burial: Burial, fragment: Fragment, individual: str, stray: bool = False) -> Edit:
    after = replace_fragment(burial, fragment, replace(fragment, individual=individual, stray=stray))
    owner = f"individual {individual}" if individual else "nobody"
    return Edit(
        label_implicit_owners(burial, after), f"Assign {fragment.name} to {'nobody, as a stray' if stray else owner}"
    )


def list_individuals(burial: Burial) -> list[Individual]:
    """List the recorded individuals, and a blank record for each who is known only from bones."""
    return [person.record or Individual(person.label) for person in assign_individuals(burial).people if person.label]


def update_individual(burial: Burial, label: str, /, **changes: Any) -> Burial:
    """Change the individual with this label, who is added if need be."""
    people = _update_or_add(burial.individuals, lambda person: person.label == label, Individual(label), changes)
    return label_implicit_owners(burial, replace(burial, individuals=people))


def rename_individual(burial: Burial, old: str, new: str) -> Edit:
    """Relabel an individual and their bones. A blank label deletes the individual, and leaves the bones unassigned."""
    if new and new in {person.label for person in list_individuals(burial)}:
        raise FieldsexError(f"There is already an individual {new}.", "Choose another label.")
    for person in assign_individuals(burial).people:
        if person.label == old:
            burial = label_fragments(burial, person.fragments, new)
    people = _update_or_add(burial.individuals, lambda person: person.label == old, Individual(old), {"label": new})
    after = replace(burial, individuals=tuple(person for person in people if person.label))
    after = relabel_owned_records(after, old, new)
    if old in list_named_people(after):
        problem = f"Individual {old} has an inventory or teeth that would clash with others."
        raise FieldsexError(problem, "Clear those first.")
    return Edit(after, f"Rename individual {old} to {new}" if new else f"Delete individual {old}")


def update_weights(burial: Burial, spit: str, /, **changes: Any) -> Burial:
    """Change the weights of a spit, which is added if need be. A blank spit is the whole burial."""
    return replace(burial, weights=_update_or_add(burial.weights, lambda row: row.spit == spit, Weights(spit), changes))


def rename_spit(burial: Burial, weights: Weights, spit: str) -> Edit:
    """Rename a spit's weights. Its fragments keep their spit. A blank label deletes the weights."""
    if spit and any(other.spit == spit and other is not weights for other in burial.weights):
        raise FieldsexError(f"There is already a spit {spit}.", "Choose another label.")
    renamed = (replace(weights, spit=spit, id=""),) if spit else ()
    summary = f"Rename spit {weights.spit} to {spit}" if spit else f"Delete the weights of spit {weights.spit}"
    return Edit(replace(burial, weights=_substitute(burial.weights, weights, renamed)), summary)


def change_dismissal_reason(burial: Burial, dismissal: Dismissal, reason: str) -> Edit:
    """Change why a flag was dismissed. A blank reason opens it again."""
    if reason:
        _check_reason(reason)
    changed = (replace(dismissal, reason=reason),) if reason else ()
    after = replace(burial, dismissals=_substitute(burial.dismissals, dismissal, changed))
    return Edit(after, f"Change a reason: {reason}" if reason else "Open a flag again")


def _update_or_add(
    records: tuple[KeyedRecord, ...], matches: Callable[[KeyedRecord], bool], new: KeyedRecord, changes: dict[str, Any]
) -> tuple[KeyedRecord, ...]:
    if not any(map(matches, records)):
        records = (*records, new)
    return tuple(replace(record, **changes) if matches(record) else record for record in records)
