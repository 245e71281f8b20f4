"""Flags about which bones are there: records on a bone that is ticked absent, and loose bone that MNI cannot count."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from fieldsex.anatomy import ELEMENTS, Side
from fieldsex.anatomy.skeleton import Bone
from fieldsex.commingling.mni import Piece, build_pieces, list_fragments
from fieldsex.messages import flag_sentences
from fieldsex.messages.flag_kinds import INVENTORY_CONFLICT, UNCOUNTED
from fieldsex.records.burial import Burial, Fragment
from fieldsex.records.inventory import ABSENT
from fieldsex.records.owners import list_lesions, map_ticks_by_key
from fieldsex.records.pathology import Lesion
from fieldsex.results import Estimate, Flag


def flag_absent_bones(burial: Burial, estimates: Sequence[Estimate]) -> Iterator[Flag]:
    """Yield a flag for each individual's bone that is ticked absent and yet has a fragment or a lesion."""
    for estimate in estimates:
        label = estimate.individual
        if not label or ABSENT not in (ticks := map_ticks_by_key(burial, label)).values():
            continue
        fragments = [(bone, one) for one in estimate.fragments if (bone := _find_absent_bone(one, ticks))]
        diseased = [bone for lesion in list_lesions(burial, label) if (bone := _find_absent_bone(lesion, ticks))]
        for bone in dict.fromkeys([*(bone for bone, _ in fragments), *diseased]):
            own = tuple(fragment for other, fragment in fragments if other == bone)
            message = flag_sentences.absent_bone_recorded(
                bone.name,
                label if len(estimates) > 1 else "",
                has_fragment=bool(own),
                has_lesion=bone in diseased,
                is_sided=bool(bone.side),
            )
            yield Flag(INVENTORY_CONFLICT, message, own, f"individual {label}: {bone.key}")


def flag_uncounted_bones(burial: Burial, mni: int) -> Iterator[Flag]:
    """Yield one flag for the bones that name no part, if there are more of one kind than the MNI's people can have."""
    partless: dict[Bone, list[Piece]] = defaultdict(list)
    for piece in build_pieces(burial):
        if not piece.landmarks and ELEMENTS[piece.element].landmarks and not any(f.slight for f in piece.fragments):
            partless[Bone(piece.element, piece.side)].append(piece)
    copies = {bone: sum(piece.copies for piece in pieces) for bone, pieces in sorted(partless.items())}
    surplus = [
        bone for bone in copies if copies[bone] > mni * (2 if ELEMENTS[bone.element].paired and not bone.side else 1)
    ]
    if surplus:
        counts = [(copies[bone], bone.name) for bone in surplus]
        fragments = list_fragments(piece for bone in surplus for piece in partless[bone])
        yield Flag(UNCOUNTED, flag_sentences.uncounted_bones(counts, mni), fragments, str(counts))


def _find_absent_bone(record: Fragment | Lesion, ticks: dict[str, str]) -> Bone | None:
    """Return the record's bone if it is absent. A paired bone with no side counts only if both sides are absent."""
    if record.element not in ELEMENTS:
        return None
    bone, own, left, right = _find_bone_and_keys(record.element, record.side)
    return bone if ticks.get(own) == ABSENT or ticks.get(left) == ticks.get(right) == ABSENT else None


@cache
def _find_bone_and_keys(element: str, side: Side) -> tuple[Bone, str, str, str]:
    """Return a bone, with the keys under which it, its left side and its right side are ticked."""
    bone = Bone(element, side if ELEMENTS[element].paired else "")
    return bone, bone.key, Bone(element, "left").key, Bone(element, "right").key
