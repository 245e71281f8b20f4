"""Record an entry about one bone, asking first about what it leaves open: which part, after `12 left femora`."""

from dataclasses import replace
from functools import partial

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.editing.edits import Edit, replace_fragment
from fieldsex.editing.entry_text import describe_fragment, format_as_typed
from fieldsex.editing.grammar.bone_entry import BoneEntry
from fieldsex.editing.grammar.bone_lists import BOTH
from fieldsex.editing.grammar.count_edits import ask_about_count, is_alike, list_counted, settle_with_count
from fieldsex.editing.grammar.fragment_details import check_unmeasured
from fieldsex.editing.grammar.note_edits import ask, ask_or_note
from fieldsex.editing.grammar.quantities import convert
from fieldsex.editing.grammar.statements import Action, apply_in_turn
from fieldsex.editing.joining import (
    fill_usual_condition,
    find_current_fragments,
    find_fragment_to_annotate,
    merge_repeat,
    record_entry,
)
from fieldsex.editing.typed_values import find_numbered_fragment, parse_measurement, parse_refit
from fieldsex.errors import FieldsexError
from fieldsex.parsing.ages import ADULT, BABY, Span, age_span
from fieldsex.parsing.bones import match_measurements
from fieldsex.records.burial import CONDITIONS, Burial, Fragment, Side
from fieldsex.records.owners import find_default_owner

_NOT_FIELDS = ("number", "status", "slight", "is_new", "is_rough", "is_correction")


def make_action(entry: BoneEntry) -> Action:
    """Return the action that records the entry."""
    return partial(_record, entry)


def _record(entry: BoneEntry, burial: Burial) -> Edit:
    if entry.details.get("side") == BOTH:
        if entry.details.get("count", 2) != 2:
            raise FieldsexError("How many are of each side?", "Such as: 3 left, 2 right")
        entry = entry.add(count=1)
        return apply_in_turn([make_action(entry.add(side=side)) for side in ("left", "right")], burial)
    target = find_numbered_fragment(burial, entry.details["number"]) if "number" in entry.details else None
    if entry.joins_latest and burial.rite != "inhumation":
        target = next((one for one in reversed(burial.fragments) if one.element == entry.element), None)
    fragment = _make_fragment(entry, burial, is_addition=bool(target))
    if entry.may_be_among and list_counted(fragment, burial):
        entry = entry._replace(is_among=True)
    if entry.is_among and not list_counted(fragment, burial):
        return ask_or_note("Those bones have not been counted here.", [], entry.typed, burial)
    if not target and (
        asked := ask_about_count(entry, fragment, burial, make_action) or _ask_about_ends(entry, fragment, burial)
    ):
        return asked
    is_known = (target and burial.condition_of(target)) or burial.condition_of(fill_usual_condition(burial, fragment))
    if fragment.measurements and not is_known:
        choices = [(condition, make_action(entry.add(condition=condition))) for condition in CONDITIONS]
        return ask("Was it burnt? Later bones here take the same condition.", choices, burial)
    is_new = entry.details.get("is_new", False)
    is_only_note = entry.is_annotation and entry.details.keys() <= {"side", "note", "individual"} and not entry.is_piece
    if is_only_note and not (target or entry.key or entry.landmarks):
        target = find_fragment_to_annotate(burial, fragment)
    if target:
        if fragment == Fragment(target.element):
            raise FieldsexError(f"What about the {target.name}?", "Add a measurement, a landmark or a detail.")
        return record_entry(burial, replace(fragment, side=fragment.side or target.side), target)
    is_correction = entry.details.get("is_correction", False)
    if is_correction and (mirrored := _find_on_other_side(fragment, burial)):
        edit = move_to_side(mirrored, fragment.side, burial)._replace(summary=describe_fragment(fragment))
        answers: list[tuple[str, Action]] = [
            ("yes", lambda _: edit),
            ("no, add this", make_action(entry.add(is_correction=False))),
        ]
        return ask(f"Is the {mirrored.name} really the {fragment.side} one?", answers, burial)
    if settled := settle_with_count(entry, fragment, burial):
        return settled
    if fragment.measurements and not is_new:
        current = find_current_fragments(burial, fill_usual_condition(burial, fragment))
        if entry.details.get("side") and not fragment.side:  # the other orbit or suture of one skull is a second take
            return record_entry(burial, fragment, next(iter(current), None))
        if is_correction:
            measured = [one for one in burial.fragments if any(take.key == entry.key for take in one.measurements)]
            current = [one for one in reversed(measured) if is_alike(one, fragment)]
        may_repeat = (is_correction or burial.rite == "inhumation") and not fragment.stray and current
        if may_repeat and (
            repeated := _settle_repeat(fragment, current[0], is_correction and len(current) == 1, burial)
        ):
            return repeated
    return record_entry(burial, fragment, is_new=is_new)


def move_to_side(fragment: Fragment, side: Side, burial: Burial) -> Edit:
    """Correct the side of a fragment on record."""
    moved = replace(fragment, side=side)
    return Edit(
        replace_fragment(burial, fragment, moved), describe_fragment(moved), f"it was {fragment.side}", fragment
    )


def _find_on_other_side(new: Fragment, burial: Burial) -> Fragment | None:
    """Return the fragment that has this very value on the other side, so that a correction may be of its side."""
    values = {(take.key, take.value) for take in new.measurements}
    others = [one for one in burial.fragments if new.side and one.side not in ("", new.side)]
    return next((one for one in others if any((take.key, take.value) in values for take in one.measurements)), None)


def _make_fragment(entry: BoneEntry, burial: Burial, is_addition: bool) -> Fragment:
    element = ELEMENTS[entry.element]
    fields = {name: value for name, value in entry.details.items() if name not in _NOT_FIELDS}
    side = "" if element.paired else fields.pop("side", "")
    is_sided_part = entry.key and (element.region == "skull" or MEASUREMENT_TYPES[entry.key].is_score)
    if side and not is_sided_part and side not in " ".join(entry.landmarks):
        raise FieldsexError(f"The {element.name} has no side.", f"Leave out {side}.")
    if "refit" in fields:
        fields["refit"] = parse_refit(fields["refit"], burial, element.key)
    if entry.key:
        status = entry.details.get("status") or ("estimated" if entry.details.get("is_rough") else "")
        value = convert(entry.value, MEASUREMENT_TYPES[entry.key].unit)
        fields["measurements"] = (parse_measurement(f"{value} {status}", entry.key),)
    else:
        check_unmeasured(entry.details)
        if entry.details.get("is_rough"):
            fields["note"] = "\n".join(filter(None, ("a rough count", fields.get("note"))))
    is_implied = len(element.landmarks) == 1 and not (entry.key or is_addition)
    fragment = Fragment(element.key, landmarks=entry.landmarks or (element.landmarks if is_implied else ()), **fields)
    if entry.details.get("slight"):
        fragment = replace(fragment, slight=tuple(sorted(fragment.proven_landmarks())))
        if not fragment.slight:
            raise FieldsexError("Under half of which landmark is there?", "Name it with the word slight.")
    return fragment


def _ask_about_ends(entry: BoneEntry, fragment: Fragment, burial: Burial) -> Edit | None:
    """Ask whether a child's long bone had its ends, since only the shaft's length gives an age.

    A baby's has none, and nor is it asked once the burial's other bones have been measured without them.
    """
    shaft_keys = list(match_measurements(entry.element, ("diaphysis",)))
    if entry.key != f"{entry.element}_length" or entry.has_ends or not shaft_keys:
        return None
    oldest = _find_age(fragment, burial)[1]
    as_shaft = make_action(entry._replace(key=shaft_keys[0]))
    if oldest >= ADULT[0]:
        return None
    lengths = {take.key for one in burial.fragments for take in one.measurements if take.key.endswith("_length")}
    shafts = {key for key in lengths if "diaphysis" in key}
    has_only_shafts = shafts and not any(
        key.replace("_length", "_diaphysis_length") in MEASUREMENT_TYPES for key in lengths
    )
    if oldest <= BABY[1] or has_only_shafts:
        return as_shaft(burial)
    choices = [("without (the diaphysis)", as_shaft), ("with its ends", make_action(entry._replace(has_ends=True)))]
    choices += [] if fragment.age else [("it is an adult's", make_action(entry.add(age="adult")))]
    return ask("Was this child's bone measured with its ends?", choices, burial)


def _find_age(fragment: Fragment, burial: Burial) -> Span:
    """Return the fragment's own age, or in a skeleton its owner's. With none, it is an adult's."""
    owner = fragment.individual or ("" if fragment.stray or burial.rite == "cremation" else find_default_owner(burial))
    age = fragment.age or next((person.age for person in burial.individuals if person.label == owner), "")
    return age_span(age) or ADULT


def _settle_repeat(new: Fragment, old: Fragment, is_sure_correction: bool, burial: Burial) -> Edit | None:
    """A skeleton has each bone once, so a value that is typed again is most often a correction."""
    key = new.measurements[0].key
    if not (earlier := [format_as_typed(take) for take in old.measurements if take.key == key]):
        return None

    def correct(burial: Burial) -> Edit:
        edit = merge_repeat(replace(burial, fragments=(*burial.fragments, new)), old, new, is_correction=True)
        return edit._replace(remark=f"replaces {', '.join(earlier)}", fragment=old)

    if is_sure_correction:
        return correct(burial)
    choices: list[tuple[str, Action]] = [
        ("correct it", correct),
        ("a second take", lambda burial: record_entry(burial, new, old)),
        ("another bone", lambda burial: record_entry(burial, new, is_new=True)),
    ]
    title = f"{old.side} {MEASUREMENT_TYPES[key].title}".strip()
    return ask(f"The {title} is on record as {', '.join(earlier)}.", choices, burial)
