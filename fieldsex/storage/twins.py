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
_MOST_ALIKE = 4  # with more copies of a bone than this, the burial is plainly commingled


def find_twins(state: MergedState) -> dict[str, list[str]]:
    """Return each record that may repeat another, with the records that it may repeat."""
    if len({revision.change for revision in state.revisions}) < 2:
        return {}
    return _find_twin_individuals(state) | _find_twin_bones(state)


def _find_twin_individuals(state: MergedState) -> dict[str, list[str]]:
    """Those with an earlier one's label, and those who were recorded as the only person of a burial that has more."""
    people, twins = state.list_records("individual"), {}
    first_with_label: dict[str, str] = {}
    for record in people if len(people) > 1 else ():
        first = first_with_label.setdefault(state.records[record]["label"], record)
        if first != record:
            twins[record] = [first]
        elif state.records[record].get("unnamed"):
            twins[record] = [other for other in people if other != record]
    return twins


def _find_twin_bones(state: MergedState) -> dict[str, list[str]]:
    """Bones that share a landmark and repeat no measurement: one person took the length, and another the head."""
    origins = {_find_origin(revision) for revision in state.revisions}
    if len(origins) < 2 or state.records.get(BURIAL, {}).get("rite") == "disarticulated":
        return {}
    alike = defaultdict(list)
    for record in state.list_records("fragment"):
        fields = state.records[record]
        if record in state.edits and not any(map(fields.get, ("refit", "stray", "species", "separate"))):
            alike[fields["element"], fields.get("side", "")].append(record)
    twins = defaultdict(list)
    few = (records for records in alike.values() if len(records) <= _MOST_ALIKE)
    for earlier, later in (pair for records in few for pair in combinations(records, 2)):
        made_apart = _find_origin(state.edits[earlier][0][0]) != _find_origin(state.edits[later][0][0])
        owners = {state.records[record].get("individual", "") for record in (earlier, later)} - {""}
        if made_apart and len(owners) < 2 and _are_complementary(state, earlier, later):
            twins[later].append(earlier)
    return twins


def _find_origin(revision: Revision) -> str:
    """The import that brought a revision, or the laptop on which it was typed."""
    return revision.change if revision.action == "import" else revision.laptop


def _are_complementary(state: MergedState, *fragments: str) -> bool:
    """Say whether two fragments have different measurements that prove the same landmark."""
    first, second = (
        {state.records[take]["key"] for take in state.children.get(fragment, ()) if take not in state.deleted}
        for fragment in fragments
    )
    if not first or not second or first & second:
        return False
    marks, others = ({mark for key in keys for mark in MEASUREMENT_TYPES[key].landmarks} for keys in (first, second))
    return bool(marks & others) or WHOLE in marks | others
