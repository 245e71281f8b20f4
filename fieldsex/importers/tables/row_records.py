"""Teeth, lesions and inventories from a table: one in each row, or a column for each tooth or bone."""

from collections.abc import Sequence
from typing import Any

from fieldsex.anatomy import ELEMENTS, WHOLE
from fieldsex.anatomy.skeleton import BONES, Bone
from fieldsex.importers.tables.agreement import collect_agreed_fields
from fieldsex.importers.tables.remarks import Remarks
from fieldsex.importers.tables.roles import INVENTORY_FIELDS, PRESENCE, RECORD_FIELDS
from fieldsex.importers.tables.table_row import TableRow
from fieldsex.parsing.words import parse_yes_no
from fieldsex.records.dentition import Tooth
from fieldsex.records.inventory import ABSENT, FRAGMENTS, NOT_OBSERVABLE, Inventory
from fieldsex.records.pathology import Lesion

_BONE_STATES = {"present": WHOLE, "complete": WHOLE, "missing": ABSENT, "partial": FRAGMENTS, "fragmentary": FRAGMENTS}
_BONE_STATES |= {state: state for state in (WHOLE, FRAGMENTS, ABSENT, NOT_OBSERVABLE)}


def parse_bone_state(text: str) -> str | None:
    """Read whether a bone is there, as an inventory stores it."""
    is_there = parse_yes_no(text)
    return _BONE_STATES.get(text.strip().casefold()) if is_there is None else WHOLE if is_there else ABSENT


def move_facts_to_records(row: TableRow, remarks: Remarks) -> None:
    """Make the row's facts of a tooth, a lesion or a bone's presence into records. Its bone is then no fragment."""
    tooth, lesion = (_take_fields(row, record_type, remarks) for record_type in (Tooth, Lesion))
    element = row.facts.get("element", "")
    bone = Bone(element, row.facts.get("side", "") if element and ELEMENTS[element].paired else "")
    is_recorded = bool(lesion) or (bool(tooth) and element == "tooth")
    if tooth:
        row.teeth.setdefault(tooth.pop("number"), {}).update(tooth)
    if lesion:
        row.lesion = {"element": bone.element, "side": bone.side, "landmark": "".join(row.landmarks[:1])} | lesion
    if text := row.facts.pop(PRESENCE, ""):
        state = parse_bone_state(text)
        if state and bone.key in BONES:
            has_parts = state in (WHOLE, FRAGMENTS) and row.landmarks and WHOLE not in row.landmarks
            row.bone_states[bone] = "+".join(row.landmarks) if has_parts else state
        else:
            row.keep_as_note(PRESENCE, text, "a presence that is unclear, or of no one bone, is a note", remarks)
        is_recorded |= bone in row.bone_states or state in (ABSENT, NOT_OBSERVABLE)
    if is_recorded and not row.bones and "weight" not in row.grams:
        row.facts.pop("element", None)


def _take_fields(row: TableRow, record_type: type, remarks: Remarks) -> dict[str, Any]:
    """Remove the record's facts from the row, and return them by field. Without the first, they become notes."""
    fields = RECORD_FIELDS[record_type]
    roles, first = [role for role in fields if role in row.facts], next(iter(fields))
    if roles and first not in roles:
        remarks.add(f"{row.title}: details with no {first} were kept as notes", row.place)
        for role in roles:
            row.add_fact_to_notes(role)
    values = {fields[role].name: row.facts.pop(role) for role in roles}
    return values if first in roles else {}


def build_row_records(rows: Sequence[TableRow], remarks: Remarks) -> dict[str, Any]:
    """Return one burial's teeth, lesions and inventories, by the attributes of Burial that hold them."""
    rows = [row for row in rows if row.has_records and "species" not in row.facts]
    if not rows:
        return {}
    lesions = (Lesion(**row.lesion, individual=row.facts.get("individual", "")) for row in rows if row.lesion)
    return {"teeth": _build_teeth(rows), "lesions": tuple(lesions), "inventories": _build_inventories(rows, remarks)}


def _build_teeth(rows: Sequence[TableRow]) -> tuple[Tooth, ...]:
    """A tooth that one sheet lists twice is two teeth. What different sheets say of it adds up, if they agree."""
    teeth: dict[tuple[str, str, int], dict[str, Any]] = {}
    listed: set[tuple[str, str, int, str]] = set()
    for row in rows:
        individual = row.facts.get("individual", "")
        for number, values in row.teeth.items():
            copy = values.pop("copy", 1)
            while (individual, number, copy, row.title) in listed or any(
                teeth.get((individual, number, copy), {}).get(name, value) != value for name, value in values.items()
            ):
                copy += 1
            listed.add((individual, number, copy, row.title))
            teeth.setdefault((individual, number, copy), {}).update(values)
    return tuple(
        Tooth(number, individual=owner, copy=copy, **values) for (owner, number, copy), values in teeth.items()
    )


def _build_inventories(rows: Sequence[TableRow], remarks: Remarks) -> tuple[Inventory, ...]:
    people: dict[str, list[TableRow]] = {}
    for row in rows:
        if row.bone_states or not INVENTORY_FIELDS.keys().isdisjoint(row.facts):
            people.setdefault(row.facts.get("individual", ""), []).append(row)
    inventories = []
    for individual, own_rows in people.items():
        states: dict[Bone, str] = {}
        for row in own_rows:
            for bone, state in row.bone_states.items():
                if bone in states:
                    reason = (
                        "a bone is in one person's inventory twice. If there are two people, add an individual column"
                    )
                    row.keep_as_note(bone.name, state, reason, remarks)
                states.setdefault(bone, state)
        fields = collect_agreed_fields(own_rows, INVENTORY_FIELDS, remarks)
        inventories.append(Inventory(individual, **fields).with_states(states))
    return tuple(inventories)
