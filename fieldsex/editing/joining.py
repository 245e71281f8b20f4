"""Whose bone is it: whether a new measurement joins a recorded fragment, and what a repeated one may be."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, WHOLE
from fieldsex.editing.edits import Edit, keeping_people, swapped, written
from fieldsex.editing.entry_text import describe_fragment
from fieldsex.errors import FieldsexError
from fieldsex.parsing.ages import ADULT, ANY_AGE, Span, age_span, overlap
from fieldsex.parsing.bones import format_landmarks, join_with_or
from fieldsex.records.burial import Burial, Condition, Fragment

_DETAILS = ("side", "condition", "individual", "stray", "age", "refit", "spit", "weight")


def recorded(
    burial: Burial, entry: Fragment, onto: Fragment | None = None, apart: bool = False, in_hand: str = ""
) -> Edit:
    """Add what was typed to the fragment `onto`, or else to the current one of its bone, or else as a new one."""
    if entry.measurements and not (onto and burial.condition_of(onto)):
        entry = with_usual_condition(burial, entry)
        if not burial.condition_of(entry):
            raise FieldsexError("This burial's rite gives no condition.", "Add unburnt, charred or calcined.")
    current = [] if onto or apart or not entry.measurements else current_fragments(burial, entry, in_hand)
    repeated = next((f for f in current if _keys(f) & _keys(entry)), None)
    if current and not repeated:
        onto = current[0]
    if onto:
        after = swapped(burial, onto, _merged(onto, entry))
        for other in current[1:]:
            after = swapped(after, other, replace(other, refit=other.refit or onto.refit or onto.number))
        remark = f"{'second take on' if _keys(onto) & _keys(entry) else 'joins'} {_called(onto)}"
        remark += "".join(f", with {_called(other)}" for other in current[1:])
    else:
        after = replace(burial, fragments=(*burial.fragments, entry))
        remark = f"repeats {_called(repeated)}: another bone" if repeated else "new fragment"
        remark += _wanting(burial, entry) or _how_to_join(burial, entry)
    return Edit(keeping_people(burial, after), describe_fragment(entry), remark, onto or entry)


def with_usual_condition(burial: Burial, entry: Fragment) -> Fragment:
    """A bone with no condition takes that of most of the others. One that a layout only implied stays implied."""
    if burial.condition_of(entry):
        return entry
    human = [fragment for fragment in burial.fragments if not fragment.species]
    if any(fragment.condition for fragment in human):
        return replace(entry, condition=_majority(fragment.condition for fragment in human))
    return replace(entry, implied_condition=_majority(fragment.implied_condition for fragment in human))


def _majority(conditions: Iterable[Condition]) -> Condition:
    counts = Counter(condition for condition in conditions if condition)
    return next((name for name, count in counts.items() if 2 * count > counts.total()), "")


def _how_to_join(burial: Burial, entry: Fragment) -> str:
    if burial.rite != "disarticulated":
        return ""
    like = [fragment for fragment in burial.fragments if fragment.number and _alike(burial, fragment, entry)]
    return f"; if it is the same bone, add #{like[-1].number}" if like else ""


def _wanting(burial: Burial, entry: Fragment) -> str:
    """What a new fragment will not count toward, and what would change that."""
    marks = ELEMENTS[entry.element].landmarks
    if marks and not (entry.proven_landmarks() or entry.slight):
        return f"; to count toward MNI, add {join_with_or([format_landmarks([mark]) for mark in (WHOLE, *marks)], 4)}"
    if entry.measurements and len(burial.individuals) > 1 and not (entry.individual or entry.stray):
        return f", unassigned; or add {join_with_or([f'ind {person.label}' for person in burial.individuals], 3)}"
    return "" if entry.proven_landmarks() else ", not counted in MNI"


def current_fragments(burial: Burial, entry: Fragment, in_hand: str = "") -> list[Fragment]:
    """The latest fragment of this bone. In calcined bone, the latest for each landmark that the entry covers.

    Loose bones may be anyone's. So in a disarticulated context only the fragment with the id `in_hand` is current:
    the one that a form is measuring.
    """
    like = [fragment for fragment in reversed(burial.fragments) if _alike(burial, fragment, entry)]
    if burial.rite == "disarticulated":
        return [fragment for fragment in like if in_hand and fragment.id == in_hand]
    wanted = entry.proven_landmarks() | set(entry.slight)
    if burial.condition_of(entry) != "calcined":
        if like and not wanted & like[0].proven_landmarks():  # it may have been listed first, to be measured later
            like.sort(key=lambda fragment: bool(fragment.measurements or not wanted & fragment.proven_landmarks()))
        return like[:1]
    found: list[Fragment] = []
    for fragment in like:
        marks = fragment.proven_landmarks() | set(fragment.slight)
        if marks & wanted and not any(marks & other.proven_landmarks() for other in found):
            found.append(fragment)
    return found


def _alike(burial: Burial, fragment: Fragment, entry: Fragment) -> bool:
    if (fragment.element, fragment.side, fragment.stray) != (entry.element, entry.side, entry.stray):
        return False
    labels = [person.label for person in burial.individuals] or ["1"]
    pooled = labels[0] if len(labels) == 1 and burial.rite != "disarticulated" else ""
    return (
        fragment.species == entry.species
        and burial.condition_of(fragment) in ("", burial.condition_of(entry))
        and entry.individual in ("", fragment.individual or pooled)
        and not (entry.spit and fragment.spit and entry.spit != fragment.spit)
        and overlap([_age(fragment), _age(entry)]) is not None
    )


def _age(fragment: Fragment) -> Span:
    span = age_span(fragment.age)
    return ADULT if span is None or span == ANY_AGE else span


def _keys(fragment: Fragment) -> set[str]:
    return {take.key for take in fragment.measurements}


def _called(fragment: Fragment) -> str:
    whose = f" of individual {fragment.individual}" if fragment.individual else ""
    return (fragment.number or f"the {fragment.name}") + whose


def _merged(fragment: Fragment, entry: Fragment) -> Fragment:
    return replace(
        fragment,
        measurements=fragment.measurements + entry.measurements,
        landmarks=tuple(dict.fromkeys(fragment.landmarks + entry.landmarks)),
        slight=tuple(dict.fromkeys(fragment.slight + entry.slight)),
        note=" ".join(filter(None, (fragment.note, entry.note))),
        **{name: getattr(entry, name) for name in _DETAILS if getattr(entry, name)},
    )


def repeated_by(burial: Burial, later: Fragment) -> Fragment | None:
    """The fragment before this one, of the same bone, that has one of its measurements."""
    found = None
    for fragment in burial.fragments:
        if fragment is later:
            break
        if fragment.element == later.element and _keys(fragment) & _keys(later) and _alike(burial, fragment, later):
            found = fragment
    return None if later.scan else found


def as_one_bone(burial: Burial, earlier: Fragment, later: Fragment, correction: bool) -> Edit:
    """The later values are second takes of the earlier fragment's, or replace them."""
    takes = tuple(replace(take, id="") for take in later.measurements)
    kept = tuple(take for take in earlier.measurements if not (correction and take.key in _keys(later)))
    merged = _merged(replace(earlier, measurements=kept), replace(later, measurements=takes))
    values = ", ".join(f"{MEASUREMENT_TYPES[take.key].name} {written(take)}" for take in takes)
    summary = f"{'Correct' if correction else 'Second take of'} {earlier.name}: {values}"
    return Edit(swapped(swapped(burial, later), earlier, merged), summary)
