"""From a ledger to the plain values that the rest of fieldsex works on."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import replace
from itertools import count
from typing import Any

from fieldsex.anatomy import ELEMENTS, MEASURES
from fieldsex.burial import Burial, Measurement
from fieldsex.season.fields import BURIAL, loaded
from fieldsex.season.ledger import Ledger

# While one of these is disputed, any estimate from the fragment would rest on an arbitrary choice.
_DECISIVE = frozenset({"element", "side", "condition", "individual", "stray", "age"})


def load(ledger: Ledger, header: Burial) -> Burial:
    """The whole burial, with disputed fields blank. Raises KeyError or TypeError for an unknown kind of record."""
    records: dict[str, list[str]] = defaultdict(list)
    takes: dict[str, list[Measurement]] = defaultdict(list)
    values, gone = ledger.values, ledger.gone
    troubled = ledger.disputes or ledger.contested
    for record, fields in values.items():
        if record in gone:
            continue
        if fields["is"] != "measurement":
            records[fields["is"]].append(record)
            continue
        take = loaded(fields, id=record)
        if take.key not in MEASURES:
            raise KeyError(take.key)
        takes[fields["fragment"]].append(
            replace(take, status="conflict") if troubled and _in_doubt(ledger, record) else take
        )
    labels = individual_labels(ledger, records["individual"])
    fragments = []
    for record in records["fragment"]:
        fields = ledger.agreed(record)
        if fields["element"] not in ELEMENTS:
            raise KeyError(fields["element"])
        label = labels.get(fields.get("individual", ""), "")
        fragments.append(loaded(fields, id=record, individual=label, measurements=tuple(takes.get(record, ()))))
    parts: dict[str, Any] = {
        "fragments": tuple(fragments),
        "individuals": tuple(loaded(ledger.agreed(record), id=record, label=label) for record, label in labels.items()),
        "weights": tuple(loaded(ledger.agreed(record), id=f"{header.id}:{record}") for record in records["weights"]),
        "dismissals": tuple(loaded(values[record], id=record) for record in records["dismissal"]),
    }
    if BURIAL in ledger.disputes:
        parts |= dict.fromkeys(values[BURIAL].keys() - ledger.agreed(BURIAL).keys(), "")
    return replace(header, **parts)


def _in_doubt(ledger: Ledger, take: str) -> bool:
    fragment = ledger.values[take]["fragment"]
    fields = ledger.values[fragment]
    return (
        take in ledger.disputes
        or not ledger.contested.isdisjoint((take, fragment))
        or not _DECISIVE.isdisjoint(ledger.disputes.get(fragment, ()))
        or "age" in ledger.disputes.get(fields.get("individual", ""), ())
        or ("rite" in ledger.disputes.get(BURIAL, ()) and not fields.get("condition"))
    )


def individual_labels(ledger: Ledger, individuals: Iterable[str] | None = None) -> dict[str, str]:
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
