"""Reading a mesh file as a surface, within the limits on its size."""

import hashlib
import re
import warnings
from pathlib import Path

import numpy as np

from fieldsex.errors import FieldsexError
from fieldsex.importers.meshes.formats import PARSERS
from fieldsex.importers.meshes.surface import Surface
from fieldsex.methods.readings import Floats
from fieldsex.parsing.scan_names import MESH_SUFFIXES

MAX_MEGABYTES = 250
MAX_TRIANGLES = 3_000_000

_EXPORT_ADVICE = "Export the scan again as a triangle mesh in OBJ, PLY or STL."
_DECIMATE_ADVICE = "Decimate it in your scanning program: 100,000 triangles are ample."


def read_mesh(path: Path) -> tuple[Surface, str]:
    """Return the file's surface and its SHA-256."""
    suffix = path.suffix.lower()
    try:
        size = path.stat().st_size
        if suffix not in MESH_SUFFIXES or not path.is_file():
            raise FieldsexError("it is not an OBJ, PLY or STL file.", _EXPORT_ADVICE)
        if size > MAX_MEGABYTES * 10**6:
            raise FieldsexError(
                f"the file has {size / 10**6:,.0f} MB, and the limit is {MAX_MEGABYTES} MB.", _DECIMATE_ADVICE
            )
        content = path.read_bytes()
    except OSError as error:
        raise FieldsexError(f"cannot read it ({error.strerror}).", "Check the name and the folder.") from error
    _check_triangle_count(declared := _count_declared_faces(content, suffix))
    try:
        with warnings.catch_warnings(action="ignore"):
            vertices, faces = PARSERS[suffix](content)
        if suffix == ".ply" and len(faces) < declared:
            raise ValueError("faces are missing")
        if len(faces) and (faces.min() < 0 or faces.max() >= len(vertices) or not np.abs(vertices).max() < 1e12):
            raise ValueError("a face has no vertex, or a vertex is not a number")
    except MemoryError as error:
        raise FieldsexError("there is not enough memory to read it.", _DECIMATE_ADVICE) from error
    except Exception as error:  # the parsers have no error type of their own
        other = "mixes triangles with quads" if suffix == ".ply" else f"not a mesh in {suffix[1:].upper()} format"
        raise FieldsexError(f"it is damaged, cut short, or {other}.", _EXPORT_ADVICE) from error
    if not len(faces):
        raise FieldsexError("it holds no triangles: it is a point cloud, or was cut short.", _EXPORT_ADVICE)
    _check_triangle_count(len(faces))
    _check_precision(vertices)
    return Surface.weld(vertices, faces), hashlib.sha256(content).hexdigest()


def _check_triangle_count(triangles: int) -> None:
    if triangles > MAX_TRIANGLES:
        raise FieldsexError(f"it has {triangles:,} triangles, and the limit is {MAX_TRIANGLES:,}.", _DECIMATE_ADVICE)


def _check_precision(vertices: Floats) -> None:
    """Refuse a mesh that rounding has spoilt: STL and most PLY keep seven digits, which a site grid uses up."""
    step = np.spacing(np.float32(np.abs(vertices).max()))
    if (vertices[:100].astype(np.float32) == vertices[:100]).all() and step > np.ptp(vertices, axis=0).max() / 5000 > 0:
        raise FieldsexError(
            "it lies so far from the origin that rounding has spoilt its shape.",
            "Export it again in local coordinates, or with a shift that brings it near the origin.",
        )


def _count_declared_faces(content: bytes, suffix: str) -> int:
    """Count the faces without parsing, so that too large a mesh is refused at once."""
    if suffix == ".obj":
        return content.count(b"\nf ")
    if suffix == ".ply":
        declared = re.search(rb"element +face +(\d{1,12})", content[:10_000])
        return int(declared[1]) if declared else 0
    binary = int.from_bytes(content[80:84], "little")
    return binary if len(content) == 84 + 50 * binary else content.count(b"endfacet")
