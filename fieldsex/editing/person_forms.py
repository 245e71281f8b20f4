"""The forms for one bone of the inventory, for one tooth, and for a burial's lesions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from fieldsex.anatomy import ELEMENTS
from fieldsex.anatomy.skeleton import Bone
from fieldsex.editing import charting, grids
from fieldsex.editing.edits import Edit
from fieldsex.editing.form_fields import FormField, make_form_field
from fieldsex.editing.forms import indent_row, make_rows, parse_element, parse_landmarks, summarise_change
from fieldsex.errors import FieldsexError
from fieldsex.formatting import capitalise
from fieldsex.parsing.bones import format_landmarks
from fieldsex.records.burial import Burial
from fieldsex.records.dentition import Tooth
from fieldsex.records.fields import Field, list_fields
from fieldsex.records.inventory import ABSENT, FRAGMENTS, NOT_OBSERVABLE, list_present_landmarks
from fieldsex.records.pathology import Lesion


def build_bone_form(burial: Burial, individual: str, bone: Bone) -> Iterator[FormField]:
    """Which of a bone's landmarks are there, and then the fields of the whole inventory, such as its preservation."""
    inventory, landmarks = charting.find_inventory(burial, individual), ELEMENTS[bone.element].landmarks

    def tick(text: str) -> Edit:
        state = text.strip().casefold()
        if state not in ("", ABSENT, FRAGMENTS, NOT_OBSERVABLE):
            named = parse_landmarks(bone.element, text)
            state = "whole" if "whole" in named else "+".join(list_present_landmarks(bone, "+".join(named)))
        return grids.tick_bones(burial, individual, [bone], state)

    def change(field: Field, value: Any) -> Edit:
        after = charting.update_inventory(burial, individual, {}, **{field.name: value})
        return Edit(after, summarise_change("inventory", field, value))

    shown = format_landmarks(inventory.map_states().get(bone, "").split("+"))
    yield FormField("What is there", shown, tick, help=f"Type whole, or any of: {format_landmarks(landmarks)}.")
    for name, row in make_rows(inventory, change).items():
        if name not in ("individual", "bones"):
            yield row._replace(label=f"{row.label} of the skeleton")


def build_tooth_form(burial: Burial, individual: str, number: str) -> Iterator[FormField]:
    def change(field: Field, value: Any) -> Edit:
        return grids.chart_teeth(burial, individual, [number], {field.name: value})

    tooth = grids.map_teeth(burial, individual).get(number, Tooth(number))
    return (row for name, row in make_rows(tooth, change).items() if name not in Tooth.KIND.key)


def build_lesions_form(burial: Burial) -> Iterator[FormField]:
    """A heading and the fields of each lesion, then a row that adds one."""

    def change(lesion: Lesion, field: Field, value: Any) -> Edit:
        changed = replace(lesion, **{field.name: value})
        _check_place(changed)
        lesions = (changed if one is lesion else one for one in burial.lesions)
        after = replace(burial, lesions=tuple(one for one in lesions if one.kind))
        return Edit(
            after, summarise_change("lesion", field, value) if changed.kind else f"Delete a lesion: {lesion.kind}"
        )

    def add(kind: str) -> Edit:
        labels = grids.list_labels(burial)
        added = (Lesion(kind, individual=labels[0] if len(labels) == 1 else ""),) if kind else ()
        return Edit(replace(burial, lesions=burial.lesions + added), f"Add a lesion: {kind}")

    for count, lesion in enumerate(burial.lesions, 1):
        rows = make_rows(
            lesion,
            partial(change, lesion),
            element=lambda text: text.strip() and parse_element(text),
            landmark=partial(_parse_one_landmark, lesion.element),
        )
        yield rows.pop("kind")._replace(label=f"Lesion {count}", hint="", help="Blank deletes it.", is_heading=True)
        bone = ELEMENTS.get(lesion.element)
        rows["element"] = rows["element"]._replace(text=bone.name if bone else "", hint="blank is the whole skeleton")
        rows["landmark"] = rows["landmark"]._replace(help=capitalise(format_landmarks(bone.landmarks)) if bone else "")
        yield from map(indent_row, rows.values())
    kind = list_fields(Lesion)["kind"]
    advice = f"Type its kind: {', '.join(kind.scale.options)}."
    yield make_form_field(kind, "", add)._replace(label="Add a lesion", hint="", help=advice)


def _parse_one_landmark(element: str, text: str) -> str:
    if not text.strip():
        return ""
    if not element:
        raise FieldsexError("A landmark needs a bone.", "Fill in the bone first.")
    landmarks = parse_landmarks(element, text)
    if len(landmarks) != 1:
        raise FieldsexError("A lesion has one landmark.", "Name the others in its description.")
    return landmarks[0]


def _check_place(lesion: Lesion) -> None:
    bone = ELEMENTS.get(lesion.element)
    if bone and lesion.side and not bone.paired:
        raise FieldsexError(f"The {bone.name} has no side.", "Leave the side blank.")
    if lesion.landmark not in ("", "whole", *(bone.landmarks if bone else ())):
        raise FieldsexError("The landmark belongs to another bone.", "Clear it first.")
