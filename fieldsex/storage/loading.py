"""From a ledger to the plain values that the rest of fieldsex works on."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import replace
from itertools import count
from typing import Any

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.records.burial import Burial, Measurement
from fieldsex.storage.merged_state import MergedState
from fieldsex.storage.revisions import StoredFields
from fieldsex.storage.stored_fields import BURIAL, PROSE, from_stored_fields
from fieldsex.storage.twins import find_twins

# While one of these is disputed, any estimate from the fragment would rest on an arbitrary choice.
_DECISIVE = frozenset({"element", "side", "condition", "individual", "stray", "age", "species", "implied_condition"})


def load(ledger: MergedState, header: Burial) -> Burial:
    """The whole burial, with most disputed fields blank. Raises KeyError or TypeError for an unknown kind of record."""
    records: dict[str, list[str]] = defaultdict(list)
    takes: dict[str, list[Measurement]] = defaultdict(list)
    values, gone = ledger.values, ledger.gone
    people = [record for record, fields in values.items() if fields["is"] == "individual" and record not in gone]
    # An unassigned bone may be that of any individual, so doubt about one of them is doubt about it.
    unsure_people = any("age" in ledger.disputes.get(record, ()) for record in people)
    unsure_people |= len(people) > 1 and not find_twins(ledger).keys().isdisjoint(people)
    troubled = ledger.disputes or ledger.contested or unsure_people
    for record, fields in values.items():
        if record in gone:
            continue
        if fields["is"] != "measurement":
            records[fields["is"]].append(record)
            continue
        take = from_stored_fields(fields, id=record)
        if take.key not in MEASUREMENT_TYPES:
            raise KeyError(take.key)
        takes[fields["fragment"]].append(
            replace(take, status="conflict") if troubled and _in_doubt(ledger, record, unsure_people) else take
        )
    labels = individual_labels(ledger, records["individual"])
    fragments = []
    for record in records["fragment"]:
        fields = _show_fields(ledger, record)
        if fields["element"] not in ELEMENTS:
            raise KeyError(fields["element"])
        label = labels.get(fields.get("individual", ""), "")
        fragments.append(
            from_stored_fields(fields, id=record, individual=label, measurements=tuple(takes.get(record, ())))
        )
    parts: dict[str, Any] = {
        "fragments": tuple(fragments),
        "individuals": tuple(
            from_stored_fields(_show_fields(ledger, record), id=record, label=label) for record, label in labels.items()
        ),
        "weights": tuple(
            from_stored_fields(ledger.agreed(record), id=f"{header.id}:{record}") for record in records["weights"]
        ),
        "dismissals": tuple(from_stored_fields(values[record], id=record) for record in records["dismissal"]),
    }
    if BURIAL in ledger.disputes:
        shown = _show_fields(ledger, BURIAL)
        parts |= {name: shown.get(name, "") for name in values[BURIAL].keys() - ledger.agreed(BURIAL).keys()}
    return replace(header, **parts)


def _show_fields(ledger: MergedState, record: str) -> StoredFields:
    """Of two texts in conflict both are shown, since either may say "child" or "cremated" and so stop a score."""
    fields = ledger.agreed(record)
    for name, rivals in ledger.disputes.get(record, {}).items():
        if name in (*PROSE, "deposit"):
            fields = fields | {name: " / ".join(text for _, text in rivals if text)}
    return fields


def _in_doubt(ledger: MergedState, take: str, unsure_people: bool) -> bool:
    fragment = ledger.values[take]["fragment"]
    fields = ledger.values[fragment]
    return (
        take in ledger.disputes
        or not ledger.contested.isdisjoint((take, fragment))
        or not _DECISIVE.isdisjoint(ledger.disputes.get(fragment, ()))
        or "age" in ledger.disputes.get(fields.get("individual", ""), ())
        or (unsure_people and not fields.get("individual"))
        or ("rite" in ledger.disputes.get(BURIAL, ()) and not fields.get("condition"))
    )


def individual_labels(ledger: MergedState, individuals: Iterable[str] | None = None) -> dict[str, str]:
    """Each individual's label, by id. Where two laptops gave the same one, the later reads "1 (2)"."""
    if individuals is None:
        individuals = (
            r for r, fields in ledger.values.items() if fields["is"] == "individual" and r not in ledger.gone
        )
    labels = {record: ledger.values[record]["label"] for record in individuals}
    taken, shown = set(labels.values()), set()
    for record, label in labels.items():
        if label in shown:
            labels[record] = label = another_label(label, taken)
            taken.add(label)
        shown.add(label)
    return labels


def another_label(label: str, taken: Container[str]) -> str:
    return next(other for n in count(2) if (other := f"{label} ({n})") not in taken)
