"""Changes to what a burial already holds. Each gives the next Burial and a sentence for its history."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.commingling.individuals import assign_individuals
from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial, Dismissal, Fragment, Individual, Measurement, Weights
from fieldsex.results import Flag


class Edit(NamedTuple):
    burial: Burial
    summary: str
    remark: str = ""  # what follows from it, to be read before Enter
    entered: Fragment | None = None  # the fragment that was typed, or that it joined


def written(take: Measurement) -> str:
    """A value as it could be typed again."""
    if take.value is None:
        return take.text
    return f"{take.value:.10g}" + ("" if take.status == "exact" else f" {take.status}")


def swapped(burial: Burial, old: Fragment, *new: Fragment) -> Burial:
    """With no new fragment, the old one is removed."""
    return replace(burial, fragments=tuple(f for own in burial.fragments for f in (new if own is old else (own,))))


def with_take(burial: Burial, old: Measurement, *new: Measurement) -> Burial:
    fragment = next(f for f in burial.fragments if any(take is old for take in f.measurements))
    takes = tuple(take for own in fragment.measurements for take in (new if own is old else (own,)))
    return swapped(burial, fragment, replace(fragment, measurements=takes))


def corrected(burial: Burial, *changes: tuple[Measurement, float]) -> Edit:
    for take, value in changes:
        status = "estimated" if take.status == "estimated" else "exact"
        burial = with_take(burial, take, replace(take, value=value, status=status, text=""))  # type: ignore[arg-type]
    said = (f"{MEASUREMENT_TYPES[take.key].title} from {written(take)} to {value:.10g}" for take, value in changes)
    return Edit(burial, f"Correct {' and '.join(said)}")


def confirmed(burial: Burial, take: Measurement) -> Edit:
    after = with_take(burial, take, replace(take, status="confirmed"))
    return Edit(after, f"Confirm {MEASUREMENT_TYPES[take.key].title} {written(take)}")


def dismissed(burial: Burial, flag: Flag, by: str, reason: str) -> Edit:
    if not any(map(str.isalpha, reason)):
        raise FieldsexError("A flag is dismissed with a reason.", "Give one in words.")
    dismissal = Dismissal(flag.kind, flag.evidence, by.strip(), reason.strip())
    after = replace(burial, dismissals=(*burial.dismissals, dismissal))
    return Edit(after, f"Dismiss a flag: {flag.kind.replace('_', ' ')}")


def removed(burial: Burial, fragment: Fragment, take: Measurement | None) -> Edit:
    """One measurement of several, or else the fragment."""
    if take and len(fragment.measurements) > 1:
        return Edit(with_take(burial, take), f"Delete {MEASUREMENT_TYPES[take.key].title} {written(take)}")
    return Edit(swapped(burial, fragment), f"Delete {fragment.name}")


def assigned(burial: Burial, fragment: Fragment, individual: str, stray: bool = False) -> Edit:
    after = swapped(burial, fragment, replace(fragment, individual=individual, stray=stray))
    whose = "nobody, as a stray" if stray else f"individual {individual}" if individual else "nobody"
    return Edit(keeping_people(burial, after), f"Assign {fragment.name} to {whose}")


def keeping_people(before: Burial, after: Burial) -> Burial:
    """When the user names another individual, those who were whole keep the unassigned bones that they had."""
    named = _labels(after)
    if len(named) < 2 or named <= _labels(before):
        return after
    whole = (person for person in assign_individuals(before).people if person.label and not person.mixed)
    owner = {id(fragment): person.label for person in whole for fragment in person.fragments}
    fragments = (replace(f, individual=owner[id(f)]) if id(f) in owner else f for f in after.fragments)
    return replace(after, fragments=tuple(fragments))


def _labels(burial: Burial) -> set[str]:
    return {person.label for person in burial.individuals} | {f.individual for f in burial.fragments if f.individual}


def people_of(burial: Burial) -> list[Individual]:
    """Those who are recorded, and those whom only their bones make."""
    return [person.record or Individual(person.label) for person in assign_individuals(burial).people if person.label]


def with_individual(burial: Burial, label: str, /, **changes: Any) -> Burial:
    people = _changed(burial.individuals, lambda person: person.label == label, Individual(label), changes)
    return keeping_people(burial, replace(burial, individuals=people))


def relabelled(burial: Burial, old: str, new: str) -> Edit:
    """With a blank new label the individual is removed, and its bones are nobody's."""
    if new and new in {person.label for person in people_of(burial)}:
        raise FieldsexError(f"There is already an individual {new}.", "Choose another label.")
    own = {id(f) for person in assign_individuals(burial).people if person.label == old for f in person.fragments}
    fragments = tuple(replace(f, individual=new) if id(f) in own else f for f in burial.fragments)
    people = _changed(burial.individuals, lambda person: person.label == old, Individual(old), {"label": new})
    after = replace(burial, fragments=fragments, individuals=tuple(person for person in people if person.label))
    return Edit(after, f"Rename individual {old} to {new}" if new else f"Delete individual {old}")


def with_weights(burial: Burial, spit: str, /, **changes: Any) -> Burial:
    return replace(burial, weights=_changed(burial.weights, lambda one: one.spit == spit, Weights(spit), changes))


def _changed(records: tuple[Any, ...], is_it: Callable[[Any], bool], blank: Any, changes: dict[str, Any]) -> tuple:
    records = records if any(map(is_it, records)) else (*records, blank)
    return tuple(replace(record, **changes) if is_it(record) else record for record in records)
