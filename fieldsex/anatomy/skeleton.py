"""The bones of one whole skeleton, as an inventory ticks them, and the groups that they are spoken of in."""

from typing import NamedTuple

from fieldsex.anatomy import ELEMENTS, Side

# Elements that stand for several bones, which are ticked one by one, and bones that an excavation seldom finds.
_NOT_TICKED = ("cranium", "pelvis", "malleus", "incus", "stapes")


class Bone(NamedTuple):
    """One bone of a skeleton."""

    element: str
    side: Side

    @property
    def key(self) -> str:
        """As it is stored: "left femur", "right rib_3" or "sacrum"."""
        return f"{self.side} {self.element}".strip()

    @property
    def name(self) -> str:
        return f"{self.side} {ELEMENTS[self.element].name}".strip()


def _list_bones(element: str) -> list[Bone]:
    return [Bone(element, "left"), Bone(element, "right")] if ELEMENTS[element].paired else [Bone(element, "")]


def _span(first: str, last: str) -> tuple[Bone, ...]:
    """Return the skeleton's bones from one element to another, from head to foot."""
    elements = list(ELEMENTS)
    wanted = elements[elements.index(first) : elements.index(last) + 1]
    return tuple(bone for bone in BONES.values() if bone.element in wanted)


# Every bone that an inventory can hold, by its key, from head to foot.
BONES = {
    bone.key: bone
    for element in ELEMENTS.values()
    if element.landmarks and element.key not in ("cranium", "pelvis")
    for bone in _list_bones(element.key)
}
SKELETON = tuple(bone for bone in BONES.values() if bone.element not in _NOT_TICKED)  # what "all present" ticks

# The parts of the body, which together are the skeleton. Each counts equally toward its completeness.
BODY_PARTS = {
    "skull": tuple(bone for bone in _span("frontal", "hyoid") if bone in SKELETON),
    "spine": _span("atlas", "coccyx"),
    "chest": _span("sternum", "rib_12"),
    "shoulders": _span("clavicle", "scapula"),
    "arms": _span("humerus", "ulna"),
    "hands": _span("scaphoid", "hand_distal_phalanx_5"),
    "hips": _span("os_coxae", "os_coxae"),
    "legs": _span("femur", "fibula"),
    "feet": _span("calcaneus", "foot_distal_phalanx_5"),
}
BONE_GROUPS = BODY_PARTS | {
    "cranium": tuple(bone for bone in _span("frontal", "palatine") if bone in SKELETON),
    "vertebrae": _span("atlas", "lumbar_vertebra_5"),
    "cervicals": _span("atlas", "cervical_vertebra_7"),
    "thoracics": _span("thoracic_vertebra_1", "thoracic_vertebra_12"),
    "lumbars": _span("lumbar_vertebra_1", "lumbar_vertebra_5"),
    "ribs": _span("rib_1", "rib_12"),
    "carpals": _span("scaphoid", "hamate"),
    "metacarpals": _span("metacarpal_1", "metacarpal_5"),
    "fingers": _span("hand_proximal_phalanx_1", "hand_distal_phalanx_5"),
    "tarsals": _span("calcaneus", "lateral_cuneiform"),
    "metatarsals": _span("metatarsal_1", "metatarsal_5"),
    "toes": _span("foot_proximal_phalanx_1", "foot_distal_phalanx_5"),
}
