"""Recognising which whole long bone a surface is, which end is proximal, and its side."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fieldsex.errors import FieldsexError
from fieldsex.importers.meshes.breaks import is_end_cut_off
from fieldsex.importers.meshes.long_bones import FORM_READERS, BoneForm, Checks, combine_cues
from fieldsex.importers.meshes.proportions import compute_shape, load_shipped_proportions
from fieldsex.importers.meshes.shaft import OpenOutline, Shaft
from fieldsex.importers.meshes.silhouette import Silhouette
from fieldsex.importers.meshes.surface import Surface
from fieldsex.methods.readings import Floats
from fieldsex.records.burial import Side

MIN_SLENDERNESS = 2.6  # length over breadth; the stoutest of the four bones, the femur, has about 4
MAX_DISTANCE = 16  # of the shaft's proportions from a bone's; no bone of the fitted sample is beyond 7.3
RIVAL_MARGIN = 3  # how much farther than the nearest bone another may be and still be considered
SIZE_RANGE = 1.45  # an adult's bone is within this factor of the mean length
MIN_CLEAR_VOTE = 0.3  # the least vote that settles a direction
UNITS = {"metres": 1000, "centimetres": 10, "inches": 25.4}

_USE_CALLIPERS = "Only a whole femur, humerus, tibia or ulna can be measured from a scan: use callipers for this one."
_NOT_A_LONG_BONE = "it is another bone than a femur, humerus, tibia or ulna, or a broken piece of one."


@dataclass(frozen=True)
class RecognisedBone:
    """A surface taken to be `element`, with the shaft's first tip as its proximal end."""

    element: str
    shaft: Shaft
    silhouette: Silhouette
    distance: float

    @cached_property
    def form(self) -> BoneForm:
        """What its ends look like. It is worked out only for the bones that the shaft's proportions allow."""
        return FORM_READERS[self.element](self.silhouette)

    @property
    def missing_ends(self) -> list[str]:
        """The ends that do not have this bone's form."""
        ends = {"proximal": self.form.proximal, "distal": self.form.distal}
        return [end for end, checks in ends.items() if _count_failures(checks)]

    @property
    def front_is_clear(self) -> bool:
        return abs(combine_cues(self.form.anterior)) >= MIN_CLEAR_VOTE

    @property
    def side(self) -> Side:
        anterior, medial = combine_cues(self.form.anterior), combine_cues(self.form.medial)
        if not self.front_is_clear or abs(medial) < MIN_CLEAR_VOTE:
            return ""
        return "right" if anterior * medial > 0 else "left"

    @property
    def x_axis(self) -> Floats:
        """From side to side, so that y is anterior as seen from the proximal end."""
        return self.silhouette.to_world_direction(self.form.front / 1j) * np.copysign(
            1, combine_cues(self.form.anterior)
        )


def recognise(surface: Surface, element: str = "") -> RecognisedBone:
    """Return the bone that the surface is, or raise an error that says why it is none.

    Naming the `element` excuses a shaft of unusual proportions, but never a missing end.
    """
    length, breadth, depth = surface.extents
    if not (length > MIN_SLENDERNESS * breadth and depth > length / 50):
        raise FieldsexError(_NOT_A_LONG_BONE, _USE_CALLIPERS)
    try:
        shaft = Shaft.cut(surface)
    except OpenOutline as error:
        raise _make_hole_error(error.level) from error
    candidates = list_candidates(surface, shaft)
    max_distance = min(MAX_DISTANCE, candidates[0].distance + RIVAL_MARGIN)
    likely = [bone for bone in candidates if bone.distance <= max_distance or bone.element == element]
    whole = [bone for bone in likely if not bone.missing_ends]
    whole = [bone for bone in whole if bone.element == element] or whole
    if not whole:
        partial = next((bone for bone in likely if len(bone.missing_ends) == 1), None)
        raise _make_broken_bone_error(partial.element) if partial else FieldsexError(_NOT_A_LONG_BONE, _USE_CALLIPERS)
    if len(whole) > 1:
        raise FieldsexError("its shape does not settle which bone it is, or which way up.", "Name it with --element.")
    best = whole[0]
    for end, toward in (("proximal", best.shaft), ("distal", best.shaft.reversed())):
        if is_end_cut_off(surface, toward):
            raise FieldsexError(
                f"the {end} tip of this {best.element} is broken off, or the mesh is open or cut flat there.",
                "If the bone is whole, scan that end again. Otherwise use callipers for this one.",
            )
    return best


def list_candidates(surface: Surface, shaft: Shaft) -> list[RecognisedBone]:
    """List the surface as each bone and each way up, the best fit in proportions first."""
    silhouette, candidates = Silhouette.from_surface(surface, shaft), []
    for cuts, slices in ((shaft, silhouette), (shaft.reversed(), silhouette.reversed())):
        shape = compute_shape(cuts.values())
        for element, proportions in load_shipped_proportions().items():
            candidates.append(RecognisedBone(element, cuts, slices, float(proportions.distance(shape))))
    return sorted(candidates, key=lambda bone: bone.distance)


def check_size(bone: RecognisedBone) -> None:
    """Refuse a bone that is not of an adult's length in millimetres, naming the unit if another one fits."""
    length, usual = bone.shaft.length, load_shipped_proportions()[bone.element].length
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


def _count_failures(checks: Checks) -> int:
    return sum(not least <= found <= most for least, found, most in checks.values())


def _make_broken_bone_error(element: str) -> FieldsexError:
    return FieldsexError(
        f"it is a broken bone, or another bone: it is nearest to the {element}, but lacks an end.", _USE_CALLIPERS
    )


def _make_hole_error(level: int) -> FieldsexError:
    place = "at midshaft" if level == 50 else f"{min(level, 100 - level)}% of the length from one end"
    return FieldsexError(
        f"the mesh has a hole or a fault at the section {place}, so that its outline is open or runs into the bone.",
        "If the bone is sound there, fill the hole in your scanning program and export it again.",
    )
