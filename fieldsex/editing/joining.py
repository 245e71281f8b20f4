"""Decide whether an entry is a new fragment or belongs to one that is already recorded."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, WHOLE
from fieldsex.anatomy.skeleton import Bone
from fieldsex.editing.edits import Edit, replace_fragment
from fieldsex.editing.entry_text import describe_fragment, format_as_typed
from fieldsex.editing.ownership import find_implied_owner, label_implicit_owners
from fieldsex.editing.typed_values import list_editable_fields
from fieldsex.errors import FieldsexError
from fieldsex.parsing.ages import ADULT, ANY_AGE, Span, age_span, is_non_adult, overlap
from fieldsex.parsing.bones import format_landmarks, join_with_or, match_measurements
from fieldsex.records.burial import Burial, Condition, Fragment
from fieldsex.records.fields import Merge
from fieldsex.records.inventory import ABSENT, is_present
from fieldsex.records.owners import find_default_owner, map_ticks


def record_entry(
    burial: Burial, entry: Fragment, target: Fragment | None = None, is_new: bool = False, in_hand_id: str = ""
) -> Edit:
    """Add what was typed to the `target` fragment, or else to the current one of its bone, or else as a new one.

    `is_new` forces a new fragment. `in_hand_id` is explained in `find_current_fragments`.
    """
    if entry.measurements and not (target and burial.condition_of(target)):
        entry = fill_usual_condition(burial, entry)
        if not burial.condition_of(entry):
            raise FieldsexError(
                "Was it burnt? Its condition is not known.",
                "Add unburnt, charred or calcined to this line. Later bones then take the same.",
            )
    if max(entry.count, target.count if target else 1) > 1 and (entry.measurements or (target and target.measurements)):
        raise FieldsexError("A measurement is of one bone, and cannot have a count.", "Give that bone its own line.")
    may_join = entry.measurements and not target and not is_new
    current = find_current_fragments(burial, entry, in_hand_id) if may_join else []
    repeated = next((fragment for fragment in current if _share_a_measurement(fragment, entry)), None)
    if current and not repeated:
        target = current[0]
    if target:
        after = replace_fragment(burial, target, _merge(target, entry))
        remark = f"{'second take on' if _share_a_measurement(target, entry) else 'joins'} {_refer_to(target)}"
        for other in current[1:]:  # a measurement across several landmarks shows that their fragments are one bone
            after = replace_fragment(after, other, replace(other, refit=other.refit or target.refit or target.number))
            remark += f", with {_refer_to(other)}"
    else:
        after = replace(burial, fragments=(*burial.fragments, entry))
        remark = f"repeats {_refer_to(repeated)}: another bone" if repeated else "new fragment"
        remark += _advise_on_new_fragment(burial, entry)
        if burial.rite == "inhumation" and entry.measurements and not is_new and remark == "new fragment":
            remark = ""  # to measure a skeleton's bone is not to find another
    after = label_implicit_owners(burial, after)
    return Edit(after, describe_fragment(entry), (remark + _advise_on_value(entry)).lstrip(" ·;"), target or entry)


def _advise_on_value(entry: Fragment) -> str:
    """Describe a score's level, so that one on the wrong scale is noticed, and say how to type a child's length."""
    for measurement in entry.measurements:
        kind = MEASUREMENT_TYPES[measurement.key]
        if level := next((level for level in kind.levels if level.value == measurement.value), None):
            return f" · {kind.definition}: {level.description}" if level.description else ""
        if is_non_adult(entry.age) and kind.name == "length" and match_measurements(kind.element, ("diaphysis",)):
            return "; for a child's shaft without its ends, type diaphysis length"
    return ""


def fill_usual_condition(burial: Burial, entry: Fragment) -> Fragment:
    """A bone with no condition takes that of most of the others. One that an import only implied stays implied."""
    if burial.condition_of(entry):
        return entry
    human = [fragment for fragment in burial.fragments if not fragment.species]
    if any(fragment.condition for fragment in human):
        return replace(entry, condition=_find_majority(fragment.condition for fragment in human))
    return replace(entry, implied_condition=_find_majority(fragment.implied_condition for fragment in human))


def _find_majority(conditions: Iterable[Condition]) -> Condition:
    counts = Counter(condition for condition in conditions if condition)
    return next((name for name, count in counts.items() if 2 * count > counts.total()), "")


def _advise_on_new_fragment(burial: Burial, entry: Fragment) -> str:
    """Say what the fragment will not count toward or be joined to, and what to type to change that."""
    landmarks = ELEMENTS[entry.element].landmarks
    if burial.inventories and not entry.stray:
        tick = map_ticks(burial, entry.individual or find_default_owner(burial)).get(
            Bone(entry.element, entry.side), ""
        )
        if tick == ABSENT:
            return ", although this bone is ticked as absent; if it is someone else's, add stray"
        if (
            is_present(tick)
            and not entry.measurements
            and not any(_could_be_one_bone(burial, other, entry) for other in burial.fragments)
        ):
            return ", taken as the bone that is ticked; if it is another, add stray"
    if landmarks and not (entry.proven_landmarks() or entry.slight or entry.measurements):
        names = [format_landmarks([landmark]) for landmark in (WHOLE, *landmarks)]
        return f"; to count toward MNI, add {join_with_or(names, 4)}"
    if entry.measurements and len(burial.individuals) > 1 and not (entry.individual or entry.stray):
        if owner := find_implied_owner(burial, entry):
            return f", individual {owner}'s by its age or size"
        return f", unassigned; or add {join_with_or([f'ind {person.label}' for person in burial.individuals], 3)}"
    if not entry.proven_landmarks() and burial.rite == "inhumation" and (entry.measurements or entry.count > 1):
        is_in_a_series = f"{entry.element}_3" in ELEMENTS and not entry.measurements
        return ", not drawn on the skeleton without their numbers" if is_in_a_series else ""
    if not entry.proven_landmarks():
        return ", counted in MNI only by its age" if entry.age and not entry.species else ", not counted in MNI"
    if burial.rite == "disarticulated":
        for fragment in reversed(burial.fragments):
            if fragment.number and _could_be_one_bone(burial, fragment, entry):
                return f"; if it is the same bone, add #{fragment.number}"
    return ""


def find_current_fragments(burial: Burial, entry: Fragment, in_hand_id: str = "") -> list[Fragment]:
    """Return the latest fragment of this bone or, in calcined bone, the latest for each landmark of the entry.

    Loose bones may be anyone's. So in a disarticulated context only the fragment with the id `in_hand_id` is current:
    the one that a form is measuring.
    """
    candidates = [fragment for fragment in reversed(burial.fragments) if _could_be_one_bone(burial, fragment, entry)]
    if burial.rite == "disarticulated":
        return [fragment for fragment in candidates if in_hand_id and fragment.id == in_hand_id]
    wanted = entry.proven_landmarks() | set(entry.slight)
    if burial.condition_of(entry) != "calcined":
        if candidates and not wanted & candidates[0].proven_landmarks():
            # The landmark may have been listed earlier on a fragment of its own, to be measured now.
            listed = [one for one in candidates if not one.measurements and wanted & one.proven_landmarks()]
            candidates = listed or candidates
        return candidates[:1]
    current: list[Fragment] = []
    for fragment in candidates:
        landmarks = fragment.proven_landmarks() | set(fragment.slight)
        if landmarks & wanted and not any(landmarks & later.proven_landmarks() for later in current):
            current.append(fragment)
    return current


def _could_be_one_bone(burial: Burial, fragment: Fragment, entry: Fragment) -> bool:
    if (fragment.element, fragment.side, fragment.stray) != (entry.element, entry.side, entry.stray):
        return False
    if fragment.count > 1:
        return False
    labels = [person.label for person in burial.individuals] or ["1"]
    default_owner = labels[0] if len(labels) == 1 and burial.rite != "disarticulated" else ""
    return (
        fragment.species == entry.species
        and burial.condition_of(fragment) in ("", burial.condition_of(entry))
        and entry.individual in ("", fragment.individual or default_owner)
        and not (entry.spit and fragment.spit and entry.spit != fragment.spit)
        and overlap([_assume_age(fragment), _assume_age(entry)]) is not None
    )


def _assume_age(fragment: Fragment) -> Span:
    """A bone with no age is taken as an adult's."""
    span = age_span(fragment.age)
    return ADULT if span is None or span == ANY_AGE else span


def _share_a_measurement(first: Fragment, second: Fragment) -> bool:
    return any(one.key == other.key for one in first.measurements for other in second.measurements)


def _refer_to(fragment: Fragment) -> str:
    owner = f" of individual {fragment.individual}" if fragment.individual else ""
    return (fragment.number or f"the {fragment.name}") + owner


def _merge(fragment: Fragment, entry: Fragment) -> Fragment:
    """Add the entry's lists and notes to the fragment's. Its other values replace the fragment's."""
    changes = {}
    for name, field in list_editable_fields(Fragment).items():
        old, new = getattr(fragment, name), getattr(entry, name)
        if new == field.default or field.merge is Merge.KEEP_FIRST:
            continue
        if isinstance(new, tuple):
            new = tuple(dict.fromkeys(old + new))
        elif field.merge is Merge.CHOOSE_OR_JOIN:
            new = f"{old}\n{new}".strip()
        changes[name] = new
    return replace(fragment, measurements=fragment.measurements + entry.measurements, **changes)


def find_fragment_to_annotate(burial: Burial, entry: Fragment) -> Fragment | None:
    """Return the latest fragment of the entry's bone, for a note. With no side, there must be only one."""
    same_bone = [
        fragment
        for fragment in burial.fragments
        if fragment.element == entry.element
        and entry.side in ("", fragment.side)
        and entry.individual in ("", fragment.individual or find_default_owner(burial))
    ]
    is_clear = len(same_bone) == 1 or (burial.rite != "disarticulated" and len({one.side for one in same_bone}) == 1)
    if same_bone and not is_clear:
        numbers = [f"#{fragment.number}" for fragment in same_bone if fragment.number]
        raise FieldsexError(f"Which {ELEMENTS[entry.element].name}?", f"Add {join_with_or([*numbers[-5:], 'new'])}.")
    return same_bone[-1] if same_bone else None


def find_repeated_fragment(burial: Burial, later: Fragment) -> Fragment | None:
    """Return the last fragment before this one that could be the same bone and has one of its measurements."""
    repeated = None
    for fragment in burial.fragments:
        if fragment is later:
            break
        if _could_be_one_bone(burial, fragment, later) and _share_a_measurement(fragment, later):
            repeated = fragment
    return None if later.scan else repeated


def merge_repeat(burial: Burial, earlier: Fragment, later: Fragment, is_correction: bool) -> Edit:
    """Make two fragments one. The later values become second takes or, in a correction, replace the earlier."""
    takes = tuple(replace(take, id="") for take in later.measurements)
    replaced_keys = {take.key for take in takes} if is_correction else set()
    kept = tuple(take for take in earlier.measurements if take.key not in replaced_keys)
    merged = _merge(replace(earlier, measurements=kept), replace(later, measurements=takes))
    values = ", ".join(f"{MEASUREMENT_TYPES[take.key].name} {format_as_typed(take)}" for take in takes)
    summary = f"{'Correct' if is_correction else 'Second take of'} {earlier.name}: {values}"
    return Edit(replace_fragment(replace_fragment(burial, later), earlier, merged), summary)
