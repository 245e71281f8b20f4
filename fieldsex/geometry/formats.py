"""The bytes of an OBJ, PLY or STL file as vertices and triangles. Nothing that a file refers to is opened."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable

import numpy as np

from fieldsex.readings import Floats, Ints

_PLAIN_SPACING = bytes.maketrans(b"\r\t", b"  ")
_OBJ_CLUTTER = {rb"#.*": b"", rb"\\ *\n": b" ", rb"\n +": b"\n"}  # comments, continued lines and indents
_PLY_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "float": "f4"}
_STL_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("colour", "<u2")])

Properties = dict[str, list[np.dtype]]  # a number's type, or the types of a list's length and of its items


def _obj(content: bytes) -> tuple[Floats, Ints]:
    text = b"\n" + content.removeprefix(BOM_UTF8).translate(_PLAIN_SPACING)
    for unwanted, instead in _OBJ_CLUTTER.items():
        text = re.sub(unwanted, instead, text)
    vertices = np.loadtxt(re.findall(rb"\nv (.*)", text), usecols=(0, 1, 2), ndmin=2)
    polygons = re.findall(rb"\nf (.*)", text)
    # No index is 0, so a 0 can close each polygon. A corner's texture and normal follow a slash.
    runs = (b" 0 ".join([*polygons[at : at + 10_000], b""]) for at in range(0, len(polygons), 10_000))
    corners = np.fromstring(b"".join(re.sub(rb"/\S*", b"", run) for run in runs), dtype=np.int64, sep=" ")
    sizes = np.diff(np.flatnonzero(corners == 0), prepend=-1) - 1
    if len(sizes) != len(polygons):
        raise ValueError("a face has the index 0")
    corners = corners[corners != 0]
    if (corners < 0).any():  # these count back from their own line
        is_vertex = np.array(re.findall(rb"\n([vf]) ", text)) == b"v"
        corners = np.where(corners < 0, corners + 1 + np.repeat(np.cumsum(is_vertex)[~is_vertex], sizes), corners)
    return vertices, _triangles(corners - 1, sizes)


def _stl(content: bytes) -> tuple[Floats, Ints]:
    if b"\0" in content[:84]:  # a binary file may begin with "solid" too, but its count has a zero byte
        vertices = np.frombuffer(content, _STL_FACET, int.from_bytes(content[80:84], "little"), 84)["corners"]
    else:
        text = content.lower()
        lines = re.findall(rb"vertex\s(.*)", text[text.index(b"\n") : text.rindex(b"endsolid")])
        vertices = np.loadtxt(lines, ndmin=2)
    return vertices.astype(float).reshape(-1, 3), np.arange(vertices.size // 3).reshape(-1, 3)


def _ply(content: bytes) -> tuple[Floats, Ints]:
    header, body = re.split(rb"\nend_header *\r?\n", content, maxsplit=1)
    text, big_endian = b"format ascii" in header, b"format binary_big_endian" in header
    if text:  # read as a binary file whose numbers are all doubles
        body = np.fromstring(body, sep=" ").tobytes()
    vertices, faces, start = np.empty((0, 3)), np.empty((0, 3), dtype=np.int64), 0
    for block in re.split(r"\nelement\s", header.decode("latin-1"))[1:]:
        element, count = block.split()[:2]
        properties = {
            name: [_ply_type("double" if text else kind, big_endian) for kind in kinds.split()]
            for kinds, name in re.findall(r"\nproperty +(?:list +)?(.+) (\S+)", block)
        }
        if not int(count):
            continue
        places = _ply_records(body, start, int(count), properties)
        places, start = places[:-1], int(places[-1])
        if element == "vertex":
            vertices = np.column_stack([_ply_column(body, places, properties, axis)[0] for axis in "xyz"])
        elif element == "face":
            corners, sizes = _ply_column(body, places, properties, "vertex_indices", "vertex_index")
            faces = _triangles(corners.astype(np.int64), sizes)
    return vertices.astype(float), faces


def _ply_type(name: str, big_endian: bool) -> np.dtype:
    return np.dtype(_PLY_TYPES.get(name, name)).newbyteorder(">" if big_endian else "<")


def _ply_records(body: bytes, start: int, count: int, properties: Properties) -> Ints:
    """Where each record starts, and where the last one ends."""
    if not 0 < count <= len(body):
        raise ValueError("the file is cut short")
    layout = [(_numbers(body, kinds[0]), kinds) for kinds in properties.values()]
    places, place = [start], start
    for _ in range(count):
        lengths = []
        for numbers, kinds in layout:
            if len(kinds) > 1:
                lengths.append(numbers[place:])
                place += int(numbers[place]) * kinds[1].itemsize
            place += kinds[0].itemsize
        places.append(place)
        if len(places) == 2:  # records are usually all alike; those of mixed triangles and quads must be walked
            steps = (place - start) * np.arange(count + 1)
            if start + steps[-1] <= len(body) and all((length[steps[:-1]] == length[0]).all() for length in lengths):
                return start + steps
    return np.array(places)


def _ply_column(body: bytes, places: Ints, properties: Properties, *names: str) -> tuple[Floats, Ints]:
    """The values of one property in the records at `places`, and how many of them each record has."""
    for name, kinds in properties.items():
        sizes = np.ones(len(places), dtype=np.int64)
        if len(kinds) > 1:
            sizes, places = _numbers(body, kinds[0])[places].astype(np.int64), places + kinds[0].itemsize
        if name in names:
            if sizes.sum() > len(body):
                raise ValueError("the lists are longer than the file")
            return _numbers(body, kinds[-1])[np.repeat(places, sizes) + kinds[-1].itemsize * _ranks(sizes)], sizes
        places = places + sizes * kinds[-1].itemsize
    raise ValueError(f"no property {names[0]}")


def _numbers(body: bytes, kind: np.dtype) -> Floats:
    """The number that starts at each byte."""
    return np.ndarray(len(body) - kind.itemsize + 1, kind, body, strides=(1,))


def _ranks(sizes: Ints) -> Ints:
    """0, 1, 2 and so on, starting again for each run of these sizes."""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def _triangles(corners: Ints, sizes: Ints) -> Ints:
    """Polygons as fans of triangles."""
    rank = _ranks(sizes)
    (last,) = np.nonzero(rank >= 2)
    return np.stack([corners[last - rank[last]], corners[last - 1], corners[last]], axis=1)


PARSERS: dict[str, Callable[[bytes], tuple[Floats, Ints]]] = {".obj": _obj, ".ply": _ply, ".stl": _stl}
