"""From a mesh file to a fragment."""

from pathlib import Path

import numpy as np

from fieldsex.errors import FieldsexError
from fieldsex.importers.meshes.mesh_file import read_mesh
from fieldsex.importers.meshes.outline import resample_outline
from fieldsex.importers.meshes.recognition import RecognisedBone, check_size, recognise
from fieldsex.importers.meshes.surface import Surface
from fieldsex.parsing.scan_names import parse_scan_name
from fieldsex.records.burial import Fragment, Measurement, Scan, Side

OUTLINE_POINTS = 64
MIN_PIECE_SHARE = 0.1  # of the largest piece's extent; a smaller one is a speck
MAX_PIECES = 12  # that are looked at
_NEEDS_X_AXIS = ("ix", "iy", "theta")


def measure_scan(path: Path, element: str, side: Side) -> Fragment:
    """Read a mesh, recognise its bone, and return it as a fragment with its 61 values."""
    try:
        surface, checksum = read_mesh(path)
        with np.errstate(all="ignore"):  # a degenerate shape gives NaN, which passes no check
            bone, other_objects = _find_the_bone(surface, element)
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
    outlines = (
        resample_outline(section.outline(bone.x_axis), OUTLINE_POINTS).round(1) + 0.0 for section in bone.shaft.sections
    )
    scan = Scan(path.name, checksum, tuple(tuple((x, y) for x, y in outline.tolist()) for outline in outlines))
    note = " ".join(_list_remarks(bone, element, side, path.name, other_objects))
    return Fragment(element, side, measurements, "unburnt", note=note, scan=scan, source=path.name)


def _find_the_bone(surface: Surface, element: str) -> tuple[RecognisedBone, int]:
    """Return the one whole long bone, and how many other objects there are, but for specks and inner surfaces."""
    pieces = surface.remove_flaps().pieces(MIN_PIECE_SHARE, MAX_PIECES)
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
    problem = refusals[0].problem
    if len(pieces) > 1:
        problem += f" The mesh is in {len(pieces)} pieces: a break or a hole may run right round the shaft."
    raise FieldsexError(problem, refusals[0].remedy)


def _list_remarks(bone: RecognisedBone, element: str, side: Side, name: str, other_objects: int) -> list[str]:
    """List what the user should know: where the shape contradicts the name, and what is unclear."""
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
    if other_objects:
        remarks.append(f"Separate objects in the file were left out: {other_objects}.")
    return remarks
