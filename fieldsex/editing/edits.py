"""Changes to a burial. Records are frozen, so each function returns the next Burial, or an Edit that holds it.

Two fragments can be equal in every field before they are saved, so a record is found with `is`, not with `==`.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.commingling.individuals import assign_individuals
from fieldsex.editing.entry_text import format_as_typed
from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial, Dismissal, Fragment, Individual, Measurement, Weights
from fieldsex.results import Flag

KeyedRecord = TypeVar("KeyedRecord", bound=Individual | Weights)


class Edit(NamedTuple):
    """A change that has not been saved yet."""

    burial: Burial  # as it is after the change
    summary: str  # for the history
    remark: str = ""  # what follows from the change, shown before Enter is pressed
    fragment: Fragment | None = None  # the fragment that was typed, or the one that the entry joined


def is_among(record: object, records: Iterable[object]) -> bool:
    """Say whether this very record is one of these."""
    return any(other is record for other in records)


def replace_fragment(burial: Burial, old: Fragment, *new: Fragment) -> Burial:
    """With no new fragment, the old one is removed."""
    return replace(burial, fragments=_substitute(burial.fragments, old, new))


def replace_measurement(burial: Burial, old: Measurement, *new: Measurement) -> Burial:
    """With no new measurement, the old one is removed."""
    fragment = next(fragment for fragment in burial.fragments if is_among(old, fragment.measurements))
    changed = replace(fragment, measurements=_substitute(fragment.measurements, old, new))
    return replace_fragment(burial, fragment, changed)


def _substitute(records: tuple, old: object, new: tuple) -> tuple:
    return tuple(kept for record in records for kept in (new if record is old else (record,)))


def correct_values(burial: Burial, *corrections: tuple[Measurement, float]) -> Edit:
    """Give each measurement another value. An estimated one stays estimated."""
    descriptions = []
    for take, value in corrections:
        corrected = replace(take, value=value, status="estimated" if take.status == "estimated" else "exact", text="")
        burial = replace_measurement(burial, take, corrected)
        descriptions.append(f"{MEASUREMENT_TYPES[take.key].title} from {format_as_typed(take)} to {value:.10g}")
    return Edit(burial, f"Correct {' and '.join(descriptions)}")


def confirm_value(burial: Burial, take: Measurement) -> Edit:
    """Have a value scored although it looks implausible."""
    after = replace_measurement(burial, take, replace(take, status="confirmed"))
    return Edit(after, f"Confirm {MEASUREMENT_TYPES[take.key].title} {format_as_typed(take)}")


def dismiss_flag(burial: Burial, flag: Flag, by: str, reason: str) -> Edit:
    """The reason needs a letter, so that a number from the callipers dismisses nothing."""
    if not any(map(str.isalpha, reason)):
        raise FieldsexError("A flag is dismissed with a reason.", "Give one in words.")
    dismissal = Dismissal(str(flag.kind), flag.evidence, by.strip(), reason.strip())
    return Edit(replace(burial, dismissals=(*burial.dismissals, dismissal)), f"Dismiss a flag: {flag.kind.label}")


def delete_measurement(burial: Burial, take: Measurement) -> Edit:
    return Edit(
        replace_measurement(burial, take), f"Delete {MEASUREMENT_TYPES[take.key].title} {format_as_typed(take)}"
    )


def delete_fragment(burial: Burial, fragment: Fragment) -> Edit:
    return Edit(replace_fragment(burial, fragment), f"Delete {fragment.name}")


def assign_fragment(burial: Burial, fragment: Fragment, individual: str, stray: bool = False) -> Edit:
    after = replace_fragment(burial, fragment, replace(fragment, individual=individual, stray=stray))
    owner = f"individual {individual}" if individual else "nobody"
    return Edit(keep_owners(burial, after), f"Assign {fragment.name} to {'nobody, as a stray' if stray else owner}")


def keep_owners(before: Burial, after: Burial) -> Burial:
    """When an edit names another individual, label the bones that were somebody's only because they were alone."""
    labels = _collect_labels(after)
    if len(labels) < 2 or labels <= _collect_labels(before):
        return after
    for person in assign_individuals(before).people:
        if person.label and not person.mixed:
            after = _label_fragments(after, person.fragments, person.label)
    return after


def _collect_labels(burial: Burial) -> set[str]:
    labels = {person.label for person in burial.individuals}
    return labels | {fragment.individual for fragment in burial.fragments if fragment.individual}


def _label_fragments(burial: Burial, chosen: tuple[Fragment, ...], label: str) -> Burial:
    fragments = (replace(one, individual=label) if is_among(one, chosen) else one for one in burial.fragments)
    return replace(burial, fragments=tuple(fragments))


def list_individuals(burial: Burial) -> list[Individual]:
    """List the recorded individuals, and a blank record for each who is known only from bones."""
    return [person.record or Individual(person.label) for person in assign_individuals(burial).people if person.label]


def update_individual(burial: Burial, label: str, /, **changes: Any) -> Burial:
    """Change the individual with this label, who is added if need be."""
    people = _update_or_add(burial.individuals, lambda person: person.label == label, Individual(label), changes)
    return keep_owners(burial, replace(burial, individuals=people))


def rename_individual(burial: Burial, old: str, new: str) -> Edit:
    """A blank new label deletes the individual, and leaves their bones unassigned."""
    if new and new in {person.label for person in list_individuals(burial)}:
        raise FieldsexError(f"There is already an individual {new}.", "Choose another label.")
    for person in assign_individuals(burial).people:
        if person.label == old:
            burial = _label_fragments(burial, person.fragments, new)
    people = _update_or_add(burial.individuals, lambda person: person.label == old, Individual(old), {"label": new})
    after = replace(burial, individuals=tuple(person for person in people if person.label))
    return Edit(after, f"Rename individual {old} to {new}" if new else f"Delete individual {old}")


def update_weights(burial: Burial, spit: str, /, **changes: Any) -> Burial:
    """Change the weights of a spit, which is added if need be. A blank spit is the whole burial."""
    return replace(burial, weights=_update_or_add(burial.weights, lambda row: row.spit == spit, Weights(spit), changes))


def rename_spit(burial: Burial, weights: Weights, spit: str) -> Edit:
    """A blank label deletes the spit's weights."""
    renamed = (replace(weights, spit=spit, id=""),) if spit else ()
    summary = f"Rename spit {weights.spit} to {spit}" if spit else f"Delete the weights of spit {weights.spit}"
    return Edit(replace(burial, weights=_substitute(burial.weights, weights, renamed)), summary)


def change_dismissal_reason(burial: Burial, dismissal: Dismissal, reason: str) -> Edit:
    """A blank reason opens the flag again."""
    changed = (replace(dismissal, reason=reason),) if reason else ()
    after = replace(burial, dismissals=_substitute(burial.dismissals, dismissal, changed))
    return Edit(after, f"Change a reason: {reason}" if reason else "Open a flag again")


def _update_or_add(
    records: tuple[KeyedRecord, ...], matches: Callable[[KeyedRecord], bool], new: KeyedRecord, changes: dict[str, Any]
) -> tuple[KeyedRecord, ...]:
    if not any(map(matches, records)):
        records = (*records, new)
    return tuple(replace(record, **changes) if matches(record) else record for record in records)
