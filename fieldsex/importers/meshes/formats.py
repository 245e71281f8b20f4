"""Parse the bytes of an OBJ, PLY or STL file into vertices and triangles. Nothing that it refers to is opened."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable
from io import BytesIO
from typing import Any

import numpy as np

from fieldsex.methods.readings import Floats, Ints

_PLAIN_SPACING = bytes.maketrans(b"\r\t", b"  ")
_OBJ_CLUTTER = {rb"#.*": b"", rb"\\ *\n": b" ", rb"\n +": b"\n"}  # comments, continued lines and indents


def _parse_obj(content: bytes) -> tuple[Floats, Ints]:
    """Read the `v` and `f` lines as two tables, which numpy does four times as fast as trimesh."""
    text = b"\n" + content.removeprefix(BOM_UTF8).translate(_PLAIN_SPACING)
    for unwanted, instead in _OBJ_CLUTTER.items():
        text = re.sub(unwanted, instead, text)
    vertices = np.loadtxt(re.findall(rb"\nv (.*)", text), usecols=(0, 1, 2), ndmin=2)
    polygons = re.findall(rb"\nf (.*)", text)
    # No index is 0, so a 0 can close each polygon. A corner's texture and normal follow a slash.
    runs = (b" 0 ".join([*polygons[start : start + 10_000], b""]) for start in range(0, len(polygons), 10_000))
    corners = np.fromstring(b"".join(re.sub(rb"/\S*", b"", run) for run in runs), dtype=np.int64, sep=" ")
    sizes = np.diff(np.flatnonzero(corners == 0), prepend=-1) - 1
    if len(sizes) != len(polygons):
        raise ValueError("a face has the index 0")
    corners = corners[corners != 0]
    if (corners < 0).any():  # these count back from their own line
        is_vertex = np.array(re.findall(rb"\n([vf]) ", text)) == b"v"
        corners = np.where(corners < 0, corners + 1 + np.repeat(np.cumsum(is_vertex)[~is_vertex], sizes), corners)
    return vertices, _triangulate(corners - 1, sizes)


def _parse_stl(content: bytes) -> tuple[Floats, Ints]:
    from trimesh.exchange.stl import load_stl

    return _join_groups(load_stl(BytesIO(content)))


def _parse_ply(content: bytes) -> tuple[Floats, Ints]:
    from trimesh.exchange.ply import load_ply

    end = content.index(b"end_header")  # comments name texture files in any encoding, and trimesh reads only UTF-8
    header = re.sub(rb"\ncomment\b.*", b"", content[:end])
    return _join_groups(load_ply(BytesIO(header + content[end:]), skip_materials=True, fix_texture=False))


def _join_groups(parsed: dict[str, Any]) -> tuple[Floats, Ints]:
    """Join all the groups that trimesh found into one list of triangles."""
    vertices, faces = [np.empty((0, 3))], [np.empty((0, 3), dtype=np.int64)]
    for group in parsed["geometry"].values() if "geometry" in parsed else [parsed]:
        if group.get("faces") is not None and len(group["faces"]):
            polygons = np.asarray(group["faces"], dtype=np.int64) + sum(map(len, vertices))
            faces.append(_triangulate(polygons.ravel(), np.full(len(polygons), polygons.shape[1])))
            vertices.append(np.asarray(group["vertices"], dtype=float))
    return np.concatenate(vertices), np.concatenate(faces)


def _triangulate(corners: Ints, sizes: Ints) -> Ints:
    """Split polygons into fans of triangles. `corners` lists all their corners, and `sizes` how many each has."""
    if (sizes == 3).all():
        return corners.reshape(-1, 3)
    rank = np.arange(len(corners)) - np.repeat(np.cumsum(sizes) - sizes, sizes)  # within its polygon
    (last,) = np.nonzero(rank >= 2)
    return np.stack([corners[last - rank[last]], corners[last - 1], corners[last]], axis=1)


PARSERS: dict[str, Callable[[bytes], tuple[Floats, Ints]]] = {
    ".obj": _parse_obj,
    ".ply": _parse_ply,
    ".stl": _parse_stl,
}
