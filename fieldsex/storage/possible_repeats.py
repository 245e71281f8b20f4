"""Find records from different laptops or imports that may describe the same person or the same bone.

Had they been entered together they would have been joined. So the user is asked before they are counted twice.
"""

from collections import defaultdict
from itertools import combinations

from fieldsex.anatomy import MEASUREMENT_TYPES, WHOLE
from fieldsex.storage.merged_state import MergedState
from fieldsex.storage.revisions import Revision
from fieldsex.storage.stored_fields import BURIAL

POSSIBLE_REPEAT = "possible repeat"  # takes the place of a field's name in the conflict that reports one
_MOST_COPIES_COMPARED = 4  # with more copies of a bone than this, the burial is plainly commingled


def find_possible_repeats(state: MergedState) -> dict[str, list[str]]:
    """Return the id of each record that may repeat another, with the ids of those that it may repeat."""
    if len({revision.change for revision in state.revisions}) < 2:
        return {}
    return _find_repeated_individuals(state) | _find_repeated_bones(state)


def _find_repeated_individuals(state: MergedState) -> dict[str, list[str]]:
    """Find individuals who have an earlier one's label, or were entered as the only person of what now has several."""
    individual_ids, repeats = state.list_records("individual"), {}
    first_with_label: dict[str, str] = {}
    for own_id in individual_ids if len(individual_ids) > 1 else ():
        first_id = first_with_label.setdefault(state.records[own_id]["label"], own_id)
        if first_id != own_id:
            repeats[own_id] = [first_id]
        elif state.records[own_id].get("unnamed"):
            repeats[own_id] = [other_id for other_id in individual_ids if other_id != own_id]
    return repeats


def _find_repeated_bones(state: MergedState) -> dict[str, list[str]]:
    """Find fragments of one element and side, from different origins, that overlap and share no measurement.

    One recorder may have taken the length of a bone, and another its head.
    """
    origins = {_find_origin(revision) for revision in state.revisions}
    if len(origins) < 2 or state.records.get(BURIAL, {}).get("rite") == "disarticulated":
        return {}
    ids_by_bone = defaultdict(list)
    for fragment_id in state.list_records("fragment"):
        fields = state.records[fragment_id]
        if fragment_id in state.edits and not any(map(fields.get, ("refit", "stray", "species", "separate"))):
            ids_by_bone[fields["element"], fields.get("side", "")].append(fragment_id)
    repeats = defaultdict(list)
    small_groups = (ids for ids in ids_by_bone.values() if len(ids) <= _MOST_COPIES_COMPARED)
    for earlier, later in (pair for ids in small_groups for pair in combinations(ids, 2)):
        made_apart = _find_first_origin(state, earlier) != _find_first_origin(state, later)
        owners = {state.records[fragment_id].get("individual", "") for fragment_id in (earlier, later)} - {""}
        if made_apart and len(owners) < 2 and _are_complementary(state, earlier, later):
            repeats[later].append(earlier)
    return repeats


def _find_origin(revision: Revision) -> str:
    """Return the import that brought a revision, or the laptop on which it was typed."""
    return revision.change if revision.action == "import" else revision.laptop


def _find_first_origin(state: MergedState, record_id: str) -> str:
    first_revision, _ = state.edits[record_id][0]
    return _find_origin(first_revision)


def _are_complementary(state: MergedState, first_id: str, second_id: str) -> bool:
    """Say whether both fragments are measured, share no measurement, and have a landmark in common or one is whole."""
    first, second = _collect_measurement_keys(state, first_id), _collect_measurement_keys(state, second_id)
    if not first or not second or first & second:
        return False
    first_landmarks, second_landmarks = (
        {landmark for key in keys for landmark in MEASUREMENT_TYPES[key].landmarks} for keys in (first, second)
    )
    return bool(first_landmarks & second_landmarks) or WHOLE in first_landmarks | second_landmarks


def _collect_measurement_keys(state: MergedState, fragment_id: str) -> set[str]:
    return {state.records[child]["key"] for child in state.children.get(fragment_id, ()) if child not in state.deleted}
