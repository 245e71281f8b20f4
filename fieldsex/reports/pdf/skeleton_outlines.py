"""The shapes of a skeleton diagram, seen from the front with the skull's side views beside the head.

Only the person's left half is written down, with x from the midline and y down from the crown; the right half is
its mirror image. The skull, hands and feet are larger than life, so that their small bones can be told apart.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from fieldsex.anatomy import ELEMENTS
from fieldsex.anatomy.skeleton import BODY_PARTS, Bone

Point = tuple[float, float]
HALF_WIDTH, HEIGHT = 54.0, 221.0


class BonePiece(NamedTuple):
    """One closed shape, which stands for these landmarks of a bone."""

    bone: Bone
    landmarks: tuple[str, ...]
    outline: tuple[Point, ...]


_Shape = tuple[str, Sequence[Point]]  # "element landmark landmark", with no landmark for the whole bone, and a polygon

# An unpaired bone that starts on the midline is one shape with its mirror image.
_POLYGONS = """
parietal: 0.1,0 4.5,0.4 8.2,3.5 9.3,8 8.8,11 7.8,10 7,5 4,2 0.1,1.5
frontal: 0,1.5 4,2 7,5 7.8,10 7,12 5,10.6 2,10.8 1,12 0,12
temporal: 8,10.5 9,11 9.2,15 8.5,17.5 7.8,15
zygomatic: 7,12 7.9,11 8,15.5 6.2,17.6 4.6,16 6.6,15
maxilla: 1.1,12.2 1.9,12.2 2.2,15 4.6,16 6.2,17.6 4.6,19 4,21 0.1,21.3 0.1,18.8 1.9,18.2 1.5,15.5
nasal: 0.1,12.1 1,12.1 1.3,15 0.1,14.5
lacrimal: 2,12.3 3.1,12.6 3.2,14.5 2.3,14.7
ethmoid: 0,14.8 0.6,15.1 0.5,16.4 0,16.4
vomer: 0,16.6 0.35,16.6 0.45,18.6 0,18.6
nasal_concha: 0.6,16.8 1.5,16.6 1.6,18 0.7,18
mandible: 0.1,22.3 4.3,22 5.6,20 6.6,17.8 7.6,17.5 7,22.5 3.5,26 0.1,26.6
frontal: 15,11 15.5,6 19,2 24,0.5 23.5,6 21.5,10.5 18.5,11.5
parietal: 24,0.5 30,0.6 35,3.5 37.3,8 34.5,12 32,13 30,9.5 25,8.6 21.7,10.3 23.5,6
occipital: 37.3,8 38,12 36,16 31.5,18 32,13 34.5,12
temporal: 24,9.2 25,8.6 30,9.5 32,13 31.5,18 29.5,19.5 28,16.5 21.5,16.3 21.5,15.2 24,14.8
sphenoid: 21.6,10.5 24,9.2 24,14.8 21,14.9 20.6,12
zygomatic: 18.7,11.6 20.2,11.4 20.5,15 21.5,15.2 21.5,16.4 18.5,17.6 17,15.6 18.8,14.6
maxilla: 15,12 16,12 16.3,15.3 17,15.6 18.5,17.6 20.6,17.4 20.6,20.6 14.2,21 14.3,18 15.2,17
palatine: 20.8,17.4 22.4,17.2 22.4,20 20.8,20.4
mandible: 14.4,22 22.5,21.5 23,17.2 24.6,18.6 26.4,16.8 27.3,17.2 26.4,23.6 17,26.6 14.2,26
hyoid: 0,35 2,34.7 3,32 3.8,32.2 3,36 0,36.8
sternum manubrium: 0,40.6 1.5,40 3.4,41 1.8,45.5 0,45.5
sternum body: 0,45.8 1.7,45.8 2.3,54 1.4,58.5 0,58.5
sternum xiphoid: 0,58.8 1.1,58.8 0.5,62 0,62.4
sacrum: 0,92.2 3,92.2 6,92.6 5.6,97 3,102 1.4,104 0,104
coccyx: 0,104.3 1.3,104.3 0.6,107.5 0,107.8
scapula spine coracoid: 14.6,40.4 18,41 21.2,40.6 21.2,45.5 18.6,51 16.2,58 15,56
scapula glenoid: 21.3,40.6 22.8,40.2 22.5,43 23,45.8 21.3,45.5
scapula acromion: 19.5,40.2 22,38 26,37.6 26.2,38.9 22.6,39.7
clavicle medial: 3.2,36.8 9,35.9 9,37.4 3.4,39
clavicle midshaft: 9,35.9 16,36.2 16,37.6 9,37.4
clavicle lateral: 16,36.2 22.4,35.4 22.4,37.4 16,37.6
humerus head: 23.4,42 24.6,39.8 27.4,39.5 29,41.5 28.3,46 25.4,46 23.8,44.6
humerus trochlea: 28.2,73 29.6,73 30,78 27.4,78.6 25.8,76.4
humerus capitulum: 29.6,73 31,73 33,76 32.4,78 30,78
radius head: 31,78.8 33.8,78.4 33.8,80.4 31.6,80.8
radius tuberosity: 31.8,80.8 33.6,80.4 34.6,84 32.2,84.4
radius distal: 37.2,101.4 39.2,101 41.8,105.8 37.4,106
ulna olecranon: 27.4,79.2 30.2,78.8 30.7,81.4 27.6,81.8
ulna coronoid: 27.6,81.8 30.7,81.4 31,84.2 28.8,84.6
ulna distal: 34.2,102.4 35.7,102 36.9,105.8 34.4,106.6
os_coxae ilium: 7.6,90.4 9.5,86.4 14,84.8 18,87 19,91.6 16.4,96.4 15,99.4 10.8,99.4 9,96
os_coxae auricular_surface: 6.2,92.2 7.6,90.4 9,96 6.1,97
os_coxae sciatic_notch: 6.1,97.2 9,96.2 10.7,99.5 10,102.4 8.4,99
os_coxae acetabulum: 10.8,99.6 15,99.6 13.4,102 13.2,106 10.2,105.6 10,102.6
os_coxae pubis: 0.4,108.4 4,108 10,103.6 10.1,105.8 5,109.8 4.6,111.6 6,113 5.2,114.6 0.4,112
os_coxae ischium: 10.2,105.9 13,106.3 11.6,112.6 8.4,116 5.4,114.7 6.2,113.1 8.8,112
femur head: 13.8,102.6 15.2,100.6 17.6,100.8 18.2,103 16.4,105.8 14.2,105.2
femur neck: 18.2,102.8 20,104.2 18,108.8 16.3,105.8
femur greater_trochanter: 20,104.2 21.6,102.6 23,105 21.6,111 19.6,111 18.2,108.6
femur lesser_trochanter: 18,108.8 19.6,111 18,111.2 17.2,113 16,111
femur distal: 11.4,144 15,144.4 17,150 16.2,153 13.6,152.8 12.4,151.6 11,153 8.4,152.6 8.2,149.6
patella: 19.6,148 22,147 24.4,148 24.2,151 22,153.6 19.8,151
tibia proximal: 8.2,154 16.4,154.2 16,156.6 15,158 9.6,158 8.4,156.4
tibia tuberosity: 9.6,158 15,158 13.8,162 10.4,162
tibia distal: 9.8,186 12.8,186 13.6,191 10.2,191 8.6,192.6 8.4,190
fibula head: 16.6,156.6 18.6,156.4 18.8,158.6 17.8,160.4 16.4,160.4 15.9,158.6
fibula distal: 14.2,187 15.6,187 16.4,191.4 15,193.6 14,191
talus: 8.6,193.4 10.6,192 13,192.4 12.4,196 11.4,198.6 8.4,198.6
calcaneus: 13.4,193.4 15.8,194.2 17,197 16.6,199.6 12.2,199.4 12.8,196.2
navicular: 7.8,199 12,199 12.4,201.2 7.4,201.2
cuboid: 13,200 17,200 18.4,204.2 14.6,204.4
medial_cuneiform: 7,201.6 9.4,201.6 9.4,204.8 6.6,204.8
intermediate_cuneiform: 9.7,201.6 11.5,201.6 11.7,204.4 9.7,204.4
lateral_cuneiform: 11.8,201.6 13.2,201.6 14.2,204.6 12,204.6
"""
# Each shaft's two ends and half its width. It is cut evenly among its landmarks.
_SHAFTS = (
    ("humerus", "upper_shaft midshaft lower_shaft", (26.85, 46), (29.6, 73), 1.45),
    ("radius", "upper_shaft midshaft lower_shaft", (33.4, 84.2), (38.2, 101.2), 1.0),
    ("ulna", "upper_shaft midshaft lower_shaft", (29.9, 84.4), (34.95, 102.2), 0.95),
    ("femur", "upper_shaft midshaft lower_shaft", (19.8, 111), (13.2, 144.2), 1.8),
    ("tibia", "upper_shaft midshaft lower_shaft", (12.1, 162), (11.3, 186), 1.6),
    ("fibula", "upper_shaft midshaft", (17.1, 160.4), (14.9, 187), 0.7),
)
_CARPAL_ROWS = (("pisiform", "triquetral", "lunate", "scaphoid"), ("hamate", "capitate", "trapezoid", "trapezium"))
# For digits 1 to 5: where each starts, its angle from straight down in degrees, and its length against the longest.
_FINGERS = (
    (43.8, 111.6, 42, 0.75),
    (41.8, 112.4, 17, 0.96),
    (39.6, 112.6, 7, 1),
    (37.4, 112.6, -3, 0.95),
    (35.3, 112.4, -14, 0.8),
)
_TOES = ((7.9, 205.2, -5, 1), (10.7, 205, 1, 1), (13, 205, 6, 0.96), (15.2, 204.8, 11, 0.92), (17.4, 204.6, 17, 0.86))
# Two bones would hide the spine, so they are drawn beside the arm, with their names at these heights.
INSET_X, INSET_LABELS = 43.5, {"hyoid": 31.0, "sternum": 67.5}
CHILD_DROP = 10.8  # how much lower a child's trunk starts, beneath its larger head
_LONG_BONE_ENDS = ("head", "trochlea", "capitulum", "olecranon", "greater_trochanter", "proximal", "distal")


@cache
def list_piece_groups(is_child: bool) -> list[list[BonePiece]]:
    """Return the diagram's pieces, grouped by part of the body and by side."""
    part_of_bone = {bone: part for part, bones in BODY_PARTS.items() for bone in bones}
    groups: dict[tuple[str, str], list[BonePiece]] = {}
    for name, polygon in _list_left_shapes():
        element, *landmarks = name.split()
        if is_child:
            polygon = _reshape_for_child(element, landmarks, polygon)
        for bone, outline in _mirror(element, polygon):
            piece = BonePiece(bone, tuple(landmarks) or ELEMENTS[element].landmarks, _round_corners(outline))
            groups.setdefault((part_of_bone[bone], bone.side), []).append(piece)
    return list(groups.values())


def _list_left_shapes() -> Iterator[_Shape]:
    for line in _POLYGONS.strip().splitlines():
        name, _, points = line.partition(": ")
        yield name, [(float(x), float(y)) for x, y in (point.split(",") for point in points.split())]
    for element, landmarks, (x0, y0), (x1, y1), half_width in _SHAFTS:
        count = len(landmarks.split())
        cuts = [(x0 + (x1 - x0) * n / count, y0 + (y1 - y0) * n / count) for n in range(count + 1)]
        for landmark, (start, end) in zip(landmarks.split(), pairwise(cuts), strict=True):
            yield f"{element} {landmark}", _outline_rod(start, end, half_width)
    yield from _list_spine_and_ribs()
    for row, carpals in enumerate(_CARPAL_ROWS):
        for column, carpal in enumerate(carpals):
            x, top = 35.3 + 2.25 * column, 107 + 2.6 * row - 0.15 * column
            yield carpal, _outline_rod((x, top), (x, top + 2.3), 1.0)
    yield from _list_digits("metacarpal", "hand", _FINGERS, (8, 5, 3.4, 2.6))
    yield from _list_digits("metatarsal", "foot", _TOES, (7.6, 3.2, 2, 2))


def _list_spine_and_ribs() -> Iterator[_Shape]:
    cervical = ["atlas", "axis", *(f"cervical_vertebra_{n}" for n in range(3, 8))]
    thoracic, lumbar = [f"thoracic_vertebra_{n}" for n in range(1, 13)], [f"lumbar_vertebra_{n}" for n in range(1, 6)]
    top = 27.0
    for vertebrae, height, half_width in ((cervical, 1.7, 2.3), (thoracic, 2.9, 2.6), (lumbar, 3.68, 3.5)):
        for vertebra in vertebrae:
            yield vertebra, [(0, top), (half_width, top), (half_width, top + height - 0.35), (0, top + height - 0.35)]
            top += height
    for index, reach in enumerate((5, 8, 9.6, 10.4, 10.9, 11.2, 11.4, 11.5, 11.4, 11, 9.6, 7)):
        top = 39.6 + 2.9 * index
        curve = [
            (3 + reach * across, top + reach * down) for across, down in ((0, 0), (0.4, -0.03), (0.8, 0.1), (1, 0.36))
        ]
        underside = [(x - 0.25 * n, y + 1.7) for n, (x, y) in enumerate(curve)]
        yield f"rib_{index + 1}", curve + underside[::-1]


def _list_digits(
    first_bone: str, limb: str, digits: Sequence[tuple[float, float, float, float]], lengths: Sequence[float]
) -> Iterator[_Shape]:
    names = (first_bone, *(f"{limb}_{row}_phalanx" for row in ("proximal", "middle", "distal")))
    for number, (x, y, degrees, scale) in enumerate(digits, 1):
        across, down = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
        for name, length in zip(names, lengths, strict=True):
            if f"{name}_{number}" in ELEMENTS:  # a thumb or a big toe has no middle phalanx
                end = (x + across * length * scale, y + down * length * scale)
                yield f"{name}_{number}", _outline_rod((x, y), end, 1.15 if number == 1 else 0.85)
                x, y = end[0] + across * 0.35, end[1] + down * 0.35


def _outline_rod(start: Point, end: Point, half_width: float) -> list[Point]:
    scale = half_width / math.dist(start, end)
    dx, dy = (end[1] - start[1]) * scale, (start[0] - end[0]) * scale
    return [(x + sign * dx, y + sign * dy) for (x, y), sign in ((start, 1), (end, 1), (end, -1), (start, -1))]


def _reshape_for_child(element: str, landmarks: Sequence[str], polygon: Sequence[Point]) -> list[Point]:
    """Give a child's proportions: a large head and short legs, with the epiphyses and the hip's parts apart."""
    if ELEMENTS[element].region == "skull" and element not in INSET_LABELS:
        return [(x * 1.4, y * 1.4) for x, y in polygon]
    if element == "os_coxae" or (landmarks and landmarks[0] in _LONG_BONE_ENDS):
        centre_x, centre_y = (sum(values) / len(polygon) for values in zip(*polygon, strict=True))
        shrink = 0.88 if element == "os_coxae" else 0.72
        polygon = [(centre_x + (x - centre_x) * shrink, centre_y + (y - centre_y) * shrink) for x, y in polygon]
    is_leg = ELEMENTS[element].region == "lower_limb"
    return [(x, CHILD_DROP + (100 + (y - 100) * 0.8 if is_leg else y)) for x, y in polygon]


def _mirror(element: str, polygon: Sequence[Point]) -> list[tuple[Bone, list[Point]]]:
    """Return the shapes of both sides. The person's left is on the reader's right."""
    left, right = list(polygon), [(-x, y) for x, y in reversed(polygon)]
    if ELEMENTS[element].paired:
        return [(Bone(element, "left"), left), (Bone(element, "right"), right)]
    if polygon[0][0] == 0:
        shift = INSET_X if element in INSET_LABELS else 0
        return [(Bone(element, ""), [(x + shift, y) for x, y in left[1:-1] + right[:-1] + left[:1]])]
    return [(Bone(element, ""), left), (Bone(element, ""), right)]


def _round_corners(polygon: Sequence[Point]) -> tuple[Point, ...]:
    """Cut a little off each corner."""
    points = []
    for (x0, y0), (x1, y1) in pairwise([*polygon, polygon[0]]):
        cut = min(0.25, 0.5 / (math.dist((x0, y0), (x1, y1)) or 1))
        points += [(x0 + (x1 - x0) * share, y0 + (y1 - y0) * share) for share in (cut, 1 - cut)]
    return tuple(points)
