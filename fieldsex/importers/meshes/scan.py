"""From a mesh file to a fragment."""

from pathlib import Path

import numpy as np

from fieldsex.errors import FieldsexError
from fieldsex.importers.meshes.mesh_file import read_mesh
from fieldsex.importers.meshes.outline import resampled
from fieldsex.importers.meshes.recognition import Bone, check_size, recognise
from fieldsex.importers.meshes.surface import Surface
from fieldsex.parsing.scan_names import parse_scan_name
from fieldsex.records.burial import Fragment, Measurement, Scan, Side

OUTLINE_POINTS = 64
SPECK = 0.1  # a piece under this share of the largest one's extent
MAX_PIECES = 12  # that are looked at
_NEEDS_X_AXIS = ("ix", "iy", "theta")


def measure_scan(path: Path, element: str, side: Side) -> Fragment:
    try:
        surface, checksum = read_mesh(path)
        with np.errstate(all="ignore"):  # a degenerate shape gives NaN, which passes no check
            bone, others = _the_bone(surface, element)
        check_size(bone)
    except FieldsexError as error:
        raise FieldsexError(f"{path}: {error.problem}", error.remedy) from error
    element, side = element or bone.element, side or bone.side
    values = bone.shaft.values(bone.x_axis, mirrored=(bone.side or side) == "left")
    doubtful = () if bone.front_is_clear else _NEEDS_X_AXIS
    measurements = tuple(
        Measurement(f"{element}_{name}", float(f"{value:.7g}"), "estimated" if name.startswith(doubtful) else "exact")
        for name, value in values.items()
    )
    drawn = (resampled(section.outline(bone.x_axis), OUTLINE_POINTS).round(1) + 0.0 for section in bone.shaft.sections)
    scan = Scan(path.name, checksum, tuple(tuple((x, y) for x, y in outline.tolist()) for outline in drawn))
    note = " ".join(_remarks(bone, element, side, path.name, others))
    return Fragment(element, side, measurements, "unburnt", note=note, scan=scan, source=path.name)


def _the_bone(surface: Surface, element: str) -> tuple[Bone, int]:
    """The one whole long bone, and how many other things lie beside it. Specks and inner surfaces do not count."""
    pieces = surface.without_flaps().pieces(SPECK, MAX_PIECES)
    pieces = [piece for piece in pieces if not any(other.surrounds(piece) for other in pieces if other is not piece)]
    bones, refusals = [], []
    for piece in pieces:
        try:
            bones.append(recognise(piece, element))
        except FieldsexError as refusal:
            refusals.append(refusal)
    if len(bones) > 1:
        names = ", ".join(f"{bone.side} {bone.element}".strip() for bone in bones)
        raise FieldsexError(f"it holds {len(bones)} bones ({names}).", "Export each bone to a file of its own.")
    if bones:
        return bones[0], len(refusals)
    if not refusals:
        raise FieldsexError("its triangles have no area, or do not join into a surface.", "Export the scan again.")
    apart = f" The mesh is in {len(pieces)} pieces: a break or a hole may run right round the shaft." * (
        len(pieces) > 1
    )
    raise FieldsexError(refusals[0].problem + apart, refusals[0].remedy)


def _remarks(bone: Bone, element: str, side: Side, name: str, others: int) -> list[str]:
    _, named_element, named_side = parse_scan_name(name)
    remarks = []
    for shape, used, named in ((bone.element, element, named_element), (bone.side, side, named_side)):
        if shape and shape != used:
            remarks.append(f"Recorded as {used}, as you said, but its shape says {shape}.")
        elif shape and named and shape != named:
            remarks.append(f"The file's name says {named}, but its shape says {shape}, which is recorded.")
    if not side:
        remarks.append("Its shape does not show the side clearly: give it with --side.")
    if not bone.front_is_clear:
        remarks.append("Its front is unclear, so Ix, Iy, Ixy and theta are marked as estimated and are not scored.")
    if others:
        remarks.append(f"Separate objects in the file were left out: {others}.")
    return remarks
