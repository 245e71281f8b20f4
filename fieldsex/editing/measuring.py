"""The measuring form: a bone's measurements and scores, with their definitions and usual ranges."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.assessment import find_curve
from fieldsex.editing.edits import Edit
from fieldsex.editing.entry_text import format_as_typed, format_rounded
from fieldsex.editing.form_fields import FormField
from fieldsex.editing.joining import find_current_fragments, record_entry
from fieldsex.editing.typed_values import parse_measurement
from fieldsex.errors import FieldsexError
from fieldsex.formatting import capitalise
from fieldsex.records.burial import CONDITIONS, Burial, Condition, Fragment, Measurement
from fieldsex.records.observations import find_scale
from fieldsex.records.site import Site
from fieldsex.results import Curve

ALL_SCORED_BONES = "all scored bones"


class BoneToMeasure(NamedTuple):
    """The bone that a measuring form is for."""

    fragment: Fragment = Fragment("")  # with the details that each of its values gets
    is_new: bool = False  # whether the next value starts another bone
    in_hand_id: str = ""  # of the fragment that the form's last value went to


def group_measurements(site: Site, condition: Condition, is_child: bool = False) -> dict[str, list[str]]:
    """Return the keys that each measuring form holds, by the form's name. Scores have sheets of their own.

    The usual measurements come first, and of those the ones that are used here: for sex, or in a child for age.
    """
    kinds = [kind for kind in MEASUREMENT_TYPES.values() if not kind.is_score]
    scored = {kind.key for kind in kinds if not kind.section and _find_usable_curve(kind.key, condition, site)}
    kinds.sort(key=lambda kind: (is_child != (kind.evidence == "child_age"), not kind.usual, kind.key not in scored))
    groups = {ALL_SCORED_BONES: [kind.key for kind in kinds if kind.usual and kind.key in scored]}
    for kind in kinds:
        if kind.group:
            groups.setdefault(kind.group, []).append(kind.key)
        bone = ELEMENTS[kind.element].name
        groups.setdefault(f"{bone} sections" if kind.section else bone, []).append(kind.key)
    return {name: keys for name, keys in groups.items() if keys}


def build_measuring_form(burial: Burial, keys: Sequence[str], bone: BoneToMeasure) -> Iterator[FormField]:
    """Each value is recorded as on the entry line, so one that is typed again never overwrites the first."""
    is_one_bone = len({MEASUREMENT_TYPES[key].element for key in keys}) == 1
    if not is_one_bone:
        bone = bone._replace(in_hand_id="")
    for key in keys:
        kind = MEASUREMENT_TYPES[key]
        side = bone.fragment.side if ELEMENTS[kind.element].paired else ""
        entry = replace(bone.fragment, element=kind.element, side=side, measurements=(Measurement(key, None),))
        row = make_measurement_field(key, burial, entry, partial(_record_value, burial, bone._replace(fragment=entry)))
        current = [] if bone.is_new else find_current_fragments(burial, entry, bone.in_hand_id)
        taken = [format_as_typed(take) for fragment in current for take in fragment.measurements if take.key == key]
        if taken:
            row = row._replace(hint=f"√ {', '.join(taken[-3:])}")
        elif current:
            row = row._replace(help=f"Joins {current[0].number}. {row.help}")
        yield row if is_one_bone else row._replace(label=capitalise(kind.title))


def _record_value(burial: Burial, bone: BoneToMeasure, text: str) -> Edit:
    """A condition may follow the value, as in `44 charred`."""
    entry, key = bone.fragment, bone.fragment.measurements[0].key
    before, _, last_word = text.strip().rpartition(" ")
    if last_word.casefold() in CONDITIONS:
        entry, text = replace(entry, condition=last_word.casefold()), before  # type: ignore[arg-type]
    entry = replace(entry, measurements=(parse_measurement(text, key),))
    return record_entry(burial, entry, is_new=bone.is_new, in_hand_id=bone.in_hand_id)


def make_measurement_field(key: str, burial: Burial, fragment: Fragment, submit: Callable[[str], Edit]) -> FormField:
    """Make an empty row whose hint is a score's levels, or a measurement's usual range."""
    kind = MEASUREMENT_TYPES[key]
    row = FormField(capitalise(kind.name), "", submit, help=f"{kind.definition}.")
    if levels := find_scale(key).options:
        return row._replace(hint=", ".join(levels), complete=lambda _: levels)
    if curve := _find_usable_curve(key, burial.condition_of(fragment), burial.site):
        return row._replace(hint=f"usually {format_rounded(curve.low)} to {format_rounded(curve.high)} {kind.unit}")
    if kind.evidence == "child_age":
        return row._replace(hint=f"{kind.unit}, for a child's age")
    return row._replace(hint=f"{kind.unit}, not scored" if kind.unit else "not scored")


def _find_usable_curve(key: str, condition: Condition, site: Site) -> Curve | None:
    try:
        return find_curve(key, condition, site)
    except FieldsexError:  # a setting of the site cannot be used. The panel says so, and recording goes on
        return None
