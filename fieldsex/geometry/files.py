"""OBJ, PLY and STL files as vertices and triangles. The parsers get bytes, so they can open nothing else."""

import hashlib
import io
import re
import warnings
from codecs import BOM_UTF8
from pathlib import Path
from typing import Any

import numpy as np

from fieldsex.anatomy.scan_names import MESH_SUFFIXES
from fieldsex.errors import FieldsexError
from fieldsex.geometry.surface import Surface
from fieldsex.readings import Floats, Ints

MAX_MEGABYTES = 250
MAX_TRIANGLES = 3_000_000

_PLAIN_SPACING = bytes.maketrans(b"\r\t", b"  ")
_OBJ_CLUTTER = {rb"#.*": b"", rb"\\ *\n": b" ", rb"\n +": b"\n"}  # comments, continued lines and indents
_EXPORT = "Export the scan again as a triangle mesh in OBJ, PLY or STL."
_DECIMATE = "Decimate it in your scanning program: 100,000 triangles are ample."


def read_mesh(path: Path) -> tuple[Surface, str]:
    """The file's surface and its SHA-256."""
    suffix = path.suffix.lower()
    try:
        size = path.stat().st_size
        if suffix not in MESH_SUFFIXES or not path.is_file():
            raise FieldsexError("it is not an OBJ, PLY or STL file.", _EXPORT)
        if size > MAX_MEGABYTES * 10**6:
            raise FieldsexError(f"the file has {size / 10**6:,.0f} MB, and the limit is {MAX_MEGABYTES} MB.", _DECIMATE)
        content = path.read_bytes()
    except OSError as error:
        raise FieldsexError(f"cannot read it ({error.strerror}).", "Check the name and the folder.") from error
    _check_count(_declared_faces(content, suffix))
    try:
        with warnings.catch_warnings(action="ignore"):
            vertices, faces = _parse(content, suffix)
        if len(faces) and (faces.min() < 0 or faces.max() >= len(vertices) or not np.abs(vertices).max() < 1e12):
            raise ValueError("a face has no vertex, or a vertex is not a number")
    except MemoryError as error:
        raise FieldsexError("there is not enough memory to read it.", _DECIMATE) from error
    except Exception as error:  # the parsers have no error type of their own
        raise FieldsexError(f"it is damaged, or is not a mesh in {suffix[1:].upper()} format.", _EXPORT) from error
    if not len(faces):
        raise FieldsexError("it holds no triangles.", "A point cloud must be meshed first. " + _EXPORT)
    _check_count(len(faces))
    return Surface.welded(vertices, faces), hashlib.sha256(content).hexdigest()


def _check_count(triangles: int) -> None:
    if triangles > MAX_TRIANGLES:
        raise FieldsexError(f"it has {triangles:,} triangles, and the limit is {MAX_TRIANGLES:,}.", _DECIMATE)


def _declared_faces(content: bytes, suffix: str) -> int:
    """A count that needs no parsing, so that too large a mesh is refused at once."""
    if suffix == ".obj":
        return content.count(b"\nf ")
    if suffix == ".ply":
        declared = re.search(rb"element +face +(\d{1,12})", content[:10_000])
        return int(declared[1]) if declared else 0
    binary = int.from_bytes(content[80:84], "little")
    return binary if len(content) == 84 + 50 * binary else content.count(b"endfacet")


def _parse(content: bytes, suffix: str) -> tuple[Floats, Ints]:
    if suffix == ".obj":
        return _obj(content)
    from trimesh.exchange import ply, stl

    if suffix == ".stl":
        return _joined(stl.load_stl(io.BytesIO(content)))
    end = content.index(b"end_header")  # comments name texture files in any encoding, and trimesh reads only UTF-8
    header = re.sub(rb"\ncomment\b.*", b"", content[:end])
    return _joined(ply.load_ply(io.BytesIO(header + content[end:]), skip_materials=True, fix_texture=False))


def _obj(content: bytes) -> tuple[Floats, Ints]:
    """An OBJ's `v` and `f` lines are two tables, which numpy reads four times as fast as trimesh does."""
    text = b"\n" + content.removeprefix(BOM_UTF8).translate(_PLAIN_SPACING)
    for unwanted, instead in _OBJ_CLUTTER.items():
        text = re.sub(unwanted, instead, text)
    vertices = np.loadtxt(re.findall(rb"\nv (.*)", text), usecols=(0, 1, 2), ndmin=2)
    polygons = re.findall(rb"\nf (.*)", text)
    # No index is 0, so a 0 can close each polygon. A corner's texture and normal follow a slash.
    runs = (b" 0 ".join([*polygons[at : at + 10_000], b""]) for at in range(0, len(polygons), 10_000))
    corners = np.fromstring(b"".join(re.sub(rb"/\S*", b"", run) for run in runs), dtype=np.int64, sep=" ")
    (ends,) = np.nonzero(corners == 0)
    if len(ends) != len(polygons):
        raise ValueError("a face has the index 0")
    polygon = np.repeat(np.arange(len(ends)), np.diff(ends, prepend=-1))
    if (corners < 0).any():  # these count back from their own line
        is_vertex = np.array(re.findall(rb"\n([vf]) ", text)) == b"v"
        corners = np.where(corners < 0, corners + 1 + np.cumsum(is_vertex)[~is_vertex][polygon], corners)
    first = np.r_[0, ends + 1][polygon]
    (last,) = np.nonzero((np.arange(len(corners)) >= first + 2) & (np.arange(len(corners)) < ends[polygon]))
    return vertices, np.stack([corners[first[last]], corners[last - 1], corners[last]], axis=1) - 1


def _joined(parsed: dict[str, Any]) -> tuple[Floats, Ints]:
    """All the file's groups as one list of triangles."""
    vertices, faces = [np.empty((0, 3))], [np.empty((0, 3), dtype=np.int64)]
    for group in parsed["geometry"].values() if "geometry" in parsed else [parsed]:
        if group.get("faces") is None or not len(group["faces"]):
            continue
        points, polygons = np.asarray(group["vertices"], dtype=float), np.asarray(group["faces"], dtype=np.int64)
        before = sum(map(len, vertices))
        faces += [polygons[:, [0, corner - 1, corner]] + before for corner in range(2, polygons.shape[1])]
        vertices.append(points)
    return np.concatenate(vertices), np.concatenate(faces)
