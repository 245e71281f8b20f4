"""Which of a person's bones are there, from their ticks and their fragments together."""

from collections.abc import Iterable

from fieldsex.anatomy import ELEMENTS, WHOLE
from fieldsex.anatomy.skeleton import BONES, Bone
from fieldsex.records.burial import Burial, Fragment
from fieldsex.records.inventory import FRAGMENTS, list_present_landmarks
from fieldsex.records.owners import map_ticks


def map_bone_states(burial: Burial, label: str, fragments: Iterable[Fragment]) -> dict[Bone, str]:
    """Return the state of each recorded bone of a person, as an inventory writes it.

    Pass an estimate's `individual` and `fragments`. A fragment adds to a tick, and outranks "absent". One of a paired
    bone with no side, or of a bone that no inventory lists, is left out: see `list_unplaced_fragments`.
    """
    states = map_ticks(burial, label)
    for fragment in fragments:
        if bone := _find_bone(fragment):
            there = fragment.proven_landmarks().union(list_present_landmarks(bone, states.get(bone, "")))
            every = ELEMENTS[bone.element].landmarks
            landmarks = [landmark for landmark in every if landmark in there]
            states[bone] = WHOLE if len(landmarks) == len(every) else "+".join(landmarks) or FRAGMENTS
    return states


def list_unplaced_fragments(fragments: Iterable[Fragment]) -> list[Fragment]:
    """Return the fragments that a skeleton's diagram has no place for, such as an unsided femur or "rib"."""
    return [fragment for fragment in fragments if not _find_bone(fragment)]


def _find_bone(fragment: Fragment) -> Bone | None:
    return BONES.get(Bone(fragment.element, fragment.side if ELEMENTS[fragment.element].paired else "").key)
