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
# In order: comments, continued lines, indents, other statements, and a corner's texture and normal.
_OBJ_CLUTTER = {rb"#.*": b"", rb"\\ *\n": b" ", rb"\n +": b"\n", rb"\n(?![vf] ).*": b"", rb"/\S*": b""}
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
            vertices, faces = _joined(_parse(content, suffix))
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


def _parse(content: bytes, suffix: str) -> dict[str, Any]:
    from trimesh.exchange import obj, ply, stl

    if suffix == ".obj":
        return obj.load_obj(io.BytesIO(_bare_obj(content)), skip_materials=True)
    if suffix == ".ply":
        end = content.index(b"end_header")  # comments name texture files in any encoding, and trimesh reads only UTF-8
        header = re.sub(rb"\ncomment\b.*", b"", content[:end])
        return ply.load_ply(io.BytesIO(header + content[end:]), skip_materials=True, fix_texture=False)
    return stl.load_stl(io.BytesIO(content))


def _bare_obj(content: bytes) -> bytes:
    """Only the `v` and `f` lines, without textures and normals, which would double the time and the memory."""
    stream, blocks = io.BytesIO(content.removeprefix(BOM_UTF8)), []
    while block := stream.read(2**18) + stream.readline():
        block = b"\n" + block.translate(_PLAIN_SPACING)
        for unwanted, instead in _OBJ_CLUTTER.items():
            block = re.sub(unwanted, instead, block)
        blocks.append(block)
    text = b"".join(blocks)
    return _counted_forward(text) if re.search(rb"\nf [^\n-]*+-", text) else text


def _counted_forward(text: bytes) -> bytes:
    """A negative index counts back from its own line, but trimesh would count from the end of the file."""
    lines, seen = text.split(b"\n"), 0
    for number, line in enumerate(lines):
        seen += line.startswith(b"v")
        if line.startswith(b"f"):
            lines[number] = b"f " + b" ".join(
                b"%d" % (i if i > 0 else seen + 1 + i) for i in map(int, line.split()[1:])
            )
    return b"\n".join(lines)


def _joined(parsed: dict[str, Any]) -> tuple[Floats, Ints]:
    """All the file's groups as one list of triangles."""
    vertices, faces = [np.empty((0, 3))], [np.empty((0, 3), dtype=np.int64)]
    for group in parsed["geometry"].values() if "geometry" in parsed else [parsed]:
        if group.get("faces") is None or not len(group["faces"]):
            continue
        points, polygons = np.asarray(group["vertices"], dtype=float), np.asarray(group["faces"], dtype=np.int64)
        if polygons.min() < 0 or polygons.max() >= len(points) or not np.abs(points).max() < 1e12:
            raise ValueError("a face has no vertex, or a vertex is not a number")
        before = sum(map(len, vertices))
        faces += [polygons[:, [0, corner - 1, corner]] + before for corner in range(2, polygons.shape[1])]
        vertices.append(points)
    return np.concatenate(vertices), np.concatenate(faces)
