"""Stored records and values in an osteologist's words."""

from collections.abc import Iterator
from typing import Any

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.formatting import capitalise
from fieldsex.storage.loading import individual_labels
from fieldsex.storage.merged_state import MergedState
from fieldsex.storage.revisions import StoredFields
from fieldsex.storage.stored_fields import BURIAL, SITE
from fieldsex.storage.twins import TWIN, find_twins


def questions(ledger: MergedState) -> Iterator[tuple[str, str, str]]:
    """Each conflict: its record, its field, and a sentence."""
    if BURIAL in ledger.gone:
        return
    for record, others in find_twins(ledger).items():
        names = " or ".join(title(ledger, other) for other in others)
        noun = "person" if ledger.values[record]["is"] == "individual" else "bone"
        yield record, TWIN, f"{capitalise(title(ledger, record))} was recorded apart from {names}. Are they one {noun}?"
    if not (ledger.disputes or ledger.contested):
        return
    for record in filter(ledger.stands, ledger.values):
        if record in ledger.contested and record != SITE:
            fate = "deleted" if ledger.values[record].get("deleted") else "removed by an undo"
            what = capitalise(title(ledger, record))
            yield record, "deleted", f"{what} was {fate}, but was changed or added to elsewhere."
        for name, rivals in ledger.disputes.get(record, {}).items():
            values = " and as ".join(shown(ledger, name, value) for _, value in rivals)
            alone = ", by a catalogue that was exported before the conflict was settled" * (len(rivals) == 1)
            verb = "are" if name in ("notes", "grave_goods", "landmarks") else "is"
            yield record, name, f"{capitalise(field_title(ledger, record, name))} {verb} given as {values}{alone}."


def last_known(ledger: MergedState, record: str) -> StoredFields:
    """A record's fields, even if its making was undone."""
    made = (revision.sets[record] for revision in ledger.revisions if "is" in revision.sets.get(record, ()))
    return ledger.values.get(record) or next(made, {})


def title(ledger: MergedState, record: str) -> str:
    """Such as "head diameter of left radius KMRD12"."""
    fields = last_known(ledger, record)
    match fields.get("is"):
        case None:
            return "one in another burial"
        case "measurement":
            return f"{MEASUREMENT_TYPES[fields['key']].name} of {title(ledger, fields['fragment'])}"
        case "fragment":
            return f"{fields.get('side', '')} {ELEMENTS[fields['element']].name} {fields.get('number', '')}".strip()
        case "individual":
            return f"individual {individual_labels(ledger).get(record, fields['label'])}"
        case "weights":
            return f"weights of spit {fields['spit']}" if fields.get("spit") else "weights"
        case "dismissal":
            return f"dismissal of a {fields['kind'].replace('_', ' ')} flag"
    return "the site" if record == SITE else "the burial"


def field_title(ledger: MergedState, record: str, name: str) -> str:
    """Such as "side of left radius KMRD12"."""
    if name == "reading":
        return title(ledger, record)
    words = name.replace("_", " ")
    return words if record in (BURIAL, SITE) else f"{words} of {title(ledger, record)}"


def shown(ledger: MergedState, name: str, value: Any) -> str:
    if value in ("", None, []):
        return "blank"
    if name == "reading":
        number, status, text = value
        return (text if number is None else f"{number:.10g}") + ("" if status == "exact" else f" ({status})")
    if name == "individual":
        return title(ledger, value).removeprefix("individual ")
    if name == "scan":
        return f"{value[0]} ({value[1][:8]})"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(value).replace("_", " ")
    return f"{value:.10g}" if isinstance(value, float) else str(value)
