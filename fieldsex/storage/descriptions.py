"""Describe stored records, values and conflicts in an osteologist's words."""

from collections.abc import Iterator
from typing import Any

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.formatting import capitalise
from fieldsex.records.observations import find_scale
from fieldsex.storage.loading import label_individuals
from fieldsex.storage.merged_state import MergedState
from fieldsex.storage.possible_repeats import POSSIBLE_REPEAT, find_possible_repeats
from fieldsex.storage.revisions import StoredFields
from fieldsex.storage.stored_fields import BURIAL, ENTRY_MARK, KINDS, SITE


def describe_conflicts(state: MergedState) -> Iterator[tuple[str, str, str]]:
    """Yield for each conflict its record, its field, and a sentence."""
    if BURIAL in state.deleted:
        return
    for record_id, others in find_possible_repeats(state).items():
        subject, names = describe_record(state, record_id), " or ".join(describe_record(state, one) for one in others)
        noun = "person" if state.records[record_id]["is"] == "individual" else "bone"
        yield record_id, POSSIBLE_REPEAT, f"{capitalise(subject)} was recorded apart from {names}. Are they one {noun}?"
    if not (state.conflicts or state.contested_deletions):
        return
    for record_id in filter(state.exists, state.records):
        if record_id in state.contested_deletions and record_id != SITE:
            fate = "deleted" if state.records[record_id].get("deleted") else "removed by an undo"
            subject = capitalise(describe_record(state, record_id))
            yield record_id, "deleted", f"{subject} was {fate}, but was changed or added to elsewhere."
        for name, versions in state.conflicts.get(record_id, {}).items():
            values = " and as ".join(describe_value(state, record_id, name, value) for _, value in versions)
            if len(versions) == 1:
                values += ", by a catalogue that was exported before the conflict was settled"
            verb = (
                "are" if name.endswith("s") and name not in ("species", "calculus") and ENTRY_MARK not in name else "is"
            )
            yield record_id, name, f"{capitalise(describe_field(state, record_id, name))} {verb} given as {values}."


def find_last_known_fields(state: MergedState, record_id: str) -> StoredFields:
    """Return a record's fields, even if its creation was undone."""
    edits = (revision.fields_by_record.get(record_id, {}) for revision in state.revisions)
    return state.records.get(record_id) or next((fields for fields in edits if "is" in fields), {})


def describe_record(state: MergedState, record_id: str) -> str:
    """Name a record, as in "head diameter of left radius KMRD12"."""
    fields = find_last_known_fields(state, record_id)
    match fields.get("is"):
        case None:
            return "one in another burial"
        case "burial" | "site":
            return f"the {fields['is']}"
        case "measurement":
            return f"{MEASUREMENT_TYPES[fields['key']].name} of {describe_record(state, fields['fragment'])}"
        case "fragment":
            return f"{fields.get('side', '')} {ELEMENTS[fields['element']].name} {fields.get('number', '')}".strip()
        case "individual":
            return f"individual {label_individuals(state).get(record_id, fields['label'])}"
    kind = KINDS[fields["is"]].record_type.KIND
    naming = (name for name in kind.key or kind.matched_by[:2] if fields.get(name) and name != "evidence")
    parts = [f"{name} {describe_value(state, record_id, name, fields[name]).replace('_', ' ')}" for name in naming]
    return f"{kind.name} of {', '.join(parts)}" if parts else kind.name


def describe_field(state: MergedState, record_id: str, name: str) -> str:
    """Name a field of a record, as in "side of left radius KMRD12"."""
    if name == "reading":
        return describe_record(state, record_id)
    words = name.rpartition(ENTRY_MARK)[2].replace("_", " ")
    return words if record_id in (BURIAL, SITE) else f"{words} of {describe_record(state, record_id)}"


def describe_value(state: MergedState, record_id: str, name: str, value: Any) -> str:
    """Write the stored value of a record's field."""
    if value in ("", None, [], {}):
        return "blank"
    fields = find_last_known_fields(state, record_id)
    if name == "reading":
        number, status, text = value
        shown = text if number is None else find_scale(fields["key"]).format(number)
        return shown if status == "exact" else f"{shown} ({status})"
    if name == "individual":
        return describe_record(state, value).removeprefix("individual ")
    if name == "scan":
        return f"{value[0]} ({value[1][:8]})"
    if field := KINDS[fields["is"]].fields.get(name):
        shown = field.format(field.scale.from_json(value))
        return shown.replace("_", " ") if isinstance(value, list) else shown
    return str(value)
