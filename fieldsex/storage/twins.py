"""Twins: two records that were made apart, on two laptops or from two files, and may be one person or one bone.

Had they been entered together they would have been joined. So the user is asked, and they are not counted twice
in silence.
"""

from collections import defaultdict
from itertools import combinations

from fieldsex.anatomy import MEASUREMENT_TYPES, WHOLE
from fieldsex.storage.merged_state import MergedState
from fieldsex.storage.revisions import Revision
from fieldsex.storage.stored_fields import BURIAL

TWIN = "twin"  # stands as the field of such a conflict


def find_twins(ledger: MergedState) -> dict[str, list[str]]:
    """Return each record that may repeat another, with the records that it may repeat."""
    if len({revision.change for revision in ledger.revisions}) < 2:
        return {}
    return _find_twin_individuals(ledger) | _find_twin_bones(ledger)


def list_standing(ledger: MergedState, kind: str) -> list[str]:
    """Return the records of one kind that have not been deleted."""
    return [record for record, fields in ledger.values.items() if fields["is"] == kind and record not in ledger.gone]


def _find_twin_individuals(ledger: MergedState) -> dict[str, list[str]]:
    """Those with an earlier one's label, and those who were recorded as the only person of a burial that has more."""
    people, twins = list_standing(ledger, "individual"), {}
    first_with_label: dict[str, str] = {}
    for record in people if len(people) > 1 else ():
        first = first_with_label.setdefault(ledger.values[record]["label"], record)
        if first != record:
            twins[record] = [first]
        elif ledger.values[record].get("unnamed"):
            twins[record] = [other for other in people if other != record]
    return twins


def _find_twin_bones(ledger: MergedState) -> dict[str, list[str]]:
    """Bones that share a landmark and repeat no measurement: one person took the length, and another the head."""
    origins = {_find_origin(revision) for revision in ledger.revisions}
    if len(origins) < 2 or ledger.values.get(BURIAL, {}).get("rite") == "disarticulated":
        return {}
    alike = defaultdict(list)
    for record in list_standing(ledger, "fragment"):
        fields = ledger.values[record]
        if record in ledger.entries and not any(map(fields.get, ("refit", "stray", "species", "separate"))):
            alike[fields["element"], fields.get("side", "")].append(record)
    twins = defaultdict(list)
    for earlier, later in (
        pair for records in alike.values() if len(records) <= 4 for pair in combinations(records, 2)
    ):
        made_apart = _find_origin(ledger.entries[earlier][0][0]) != _find_origin(ledger.entries[later][0][0])
        owners = {ledger.values[record].get("individual", "") for record in (earlier, later)} - {""}
        if made_apart and len(owners) < 2 and _complement(ledger, earlier, later):
            twins[later].append(earlier)
    return twins


def _find_origin(revision: Revision) -> str:
    """The import that brought a revision, or the laptop on which it was typed."""
    return revision.change if revision.action == "import" else revision.laptop


def _complement(ledger: MergedState, *fragments: str) -> bool:
    first, second = (
        {ledger.values[take]["key"] for take in ledger.parts.get(fragment, ()) if take not in ledger.gone}
        for fragment in fragments
    )
    if not first or not second or first & second:
        return False
    marks, others = ({mark for key in keys for mark in MEASUREMENT_TYPES[key].landmarks} for keys in (first, second))
    return bool(marks & others) or WHOLE in marks | others
