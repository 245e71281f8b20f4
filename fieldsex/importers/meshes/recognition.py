"""Which whole long bone a surface is, which way up and from which side: or why it is none."""

from dataclasses import dataclass

import numpy as np

from fieldsex.errors import FieldsexError
from fieldsex.importers.meshes.breaks import stops_short
from fieldsex.importers.meshes.long_bones import FORMS, Form, Signs, vote
from fieldsex.importers.meshes.proportions import shape_of, shipped_proportions
from fieldsex.importers.meshes.shaft import Gap, Shaft
from fieldsex.importers.meshes.silhouette import Silhouette
from fieldsex.importers.meshes.surface import Surface
from fieldsex.methods.readings import Floats
from fieldsex.records.burial import Side

SLENDER = 2.6  # length over breadth; the stoutest of the four bones, the femur, has about 4
MAX_DISTANCE = 16  # of the shaft's proportions from a bone's; no bone of the fitted sample is beyond 7.3
RIVAL = 3  # how much farther than the nearest bone another may be and still be considered
SIZE_RANGE = 1.45  # an adult's bone is within this factor of the mean length
CLEAR = 0.3  # the least vote that settles a direction
UNITS = {"metres": 1000, "centimetres": 10, "inches": 25.4}

_WHOLE_ONLY = "Only a whole femur, humerus, tibia or ulna can be measured from a scan: use callipers for this one."
_ANOTHER = "it is another bone than a femur, humerus, tibia or ulna, or a broken piece of one."


@dataclass(frozen=True)
class Bone:
    """One reading of a surface: as `element`, with the shaft's first tip as its proximal end."""

    element: str
    shaft: Shaft
    silhouette: Silhouette
    form: Form
    distance: float

    @property
    def lacking(self) -> list[str]:
        """The ends that do not have this bone's form."""
        ends = {"proximal": self.form.proximal, "distal": self.form.distal}
        return [end for end, signs in ends.items() if _failures(signs)]

    @property
    def front_is_clear(self) -> bool:
        return abs(vote(self.form.anterior)) >= CLEAR

    @property
    def side(self) -> Side:
        anterior, medial = vote(self.form.anterior), vote(self.form.medial)
        if not self.front_is_clear or abs(medial) < CLEAR:
            return ""
        return "right" if anterior * medial > 0 else "left"

    @property
    def x_axis(self) -> Floats:
        """From side to side, so that y is anterior as seen from the proximal end."""
        return self.silhouette.in_space(self.form.front / 1j) * np.copysign(1, vote(self.form.anterior))


def recognise(surface: Surface, element: str = "") -> Bone:
    """`element` vouches for a shaft of unusual proportions, but never for missing ends."""
    length, breadth, depth = surface.extents
    if not (length > SLENDER * breadth and depth > length / 50):
        raise FieldsexError(_ANOTHER, _WHOLE_ONLY)
    try:
        shaft = Shaft.cut(surface)
    except Gap as gap:
        raise _hole(gap.level) from gap
    readings = readings_of(surface, shaft)
    near = min(MAX_DISTANCE, readings[0].distance + RIVAL)
    likely = [bone for bone in readings if bone.distance <= near or bone.element == element]
    whole = [bone for bone in likely if not bone.lacking]
    whole = [bone for bone in whole if bone.element == element] or whole
    if not whole:
        partial = next((bone for bone in likely if len(bone.lacking) == 1), None)
        raise _broken(partial.element) if partial else FieldsexError(_ANOTHER, _WHOLE_ONLY)
    if len(whole) > 1:
        raise FieldsexError("its shape does not settle which bone it is, or which way up.", "Name it with --element.")
    best = whole[0]
    for end, toward in (("proximal", best.shaft), ("distal", best.shaft.reversed())):
        if stops_short(surface, toward):
            raise FieldsexError(
                f"the {end} tip of this {best.element} is broken off, or the mesh is open or cut flat there.",
                "If the bone is whole, scan that end again. Otherwise use callipers for this one.",
            )
    return best


def readings_of(surface: Surface, shaft: Shaft) -> list[Bone]:
    """The surface as each bone, each way up, the best in proportions first."""
    silhouette, readings = Silhouette.of(surface, shaft), []
    for cuts, slices in ((shaft, silhouette), (shaft.reversed(), silhouette.reversed())):
        shape = shape_of(cuts.values())
        for element, proportions in shipped_proportions().items():
            readings.append(Bone(element, cuts, slices, FORMS[element](slices), float(proportions.distance(shape))))
    return sorted(readings, key=lambda bone: bone.distance)


def check_size(bone: Bone) -> None:
    length, usual = bone.shaft.length, shipped_proportions()[bone.element].length
    least, most = usual / SIZE_RANGE, usual * SIZE_RANGE
    if least <= length <= most:
        return
    found = f"this {bone.element} is {length:.4g} units long"
    for name, factor in UNITS.items():
        if least <= length * factor <= most:
            raise FieldsexError(f"{found}, so the mesh seems to be in {name}.", f"Scale it by {factor} to millimetres.")
    raise FieldsexError(
        f"{found}, and an adult's has {least:.0f} to {most:.0f} mm.",
        "Scale the mesh to millimetres by its scale bar. A child's bone cannot be sexed this way.",
    )


def _failures(signs: Signs) -> int:
    return sum(not least <= found <= most for least, found, most in signs.values())


def _broken(element: str) -> FieldsexError:
    return FieldsexError(
        f"it is a broken bone, or another bone: it is nearest to the {element}, but lacks an end.", _WHOLE_ONLY
    )


def _hole(level: int) -> FieldsexError:
    place = "at midshaft" if level == 50 else f"{min(level, 100 - level)}% of the length from one end"
    return FieldsexError(
        f"the mesh has a hole or a fault at the section {place}, so that its outline is open or runs into the bone.",
        "If the bone is sound there, fill the hole in your scanning program and export it again.",
    )
