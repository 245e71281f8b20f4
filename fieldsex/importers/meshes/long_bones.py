"""The anatomy of each long bone: what shows that its ends are there, and which way is forward and which medial.

Each function takes a silhouette to be that bone with its proximal end up. The bounds and the units of the cues are
shares of the bone's length, set well outside the proportions of adult bones.
"""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

import numpy as np

from fieldsex.importers.meshes.silhouette import COMPASS, Silhouette, measure_hollow, project, to_unit_direction

Checks = dict[str, tuple[float, float, float]]  # the least allowed, what was found, the most allowed


class BoneForm(NamedTuple):
    """What a silhouette shows if it is a certain bone: checks of its two ends, and cues to its orientation."""

    proximal: Checks
    distal: Checks
    front: complex  # across the line that the x axis follows; the cues say whether it is anterior or posterior
    anterior: dict[str, float]  # each cue is 1 or more when it clearly says that `front` is anterior
    medial: dict[str, float]  # likewise, that medial lies a quarter turn anticlockwise of `front`


def combine_cues(cues: dict[str, float]) -> float:
    """Combine cues into a vote from -1 to 1. No cue can outvote two others."""
    return float(np.clip(list(cues.values()), -1, 1).mean())


def _read_femur(bone: Silhouette) -> BoneForm:
    reach = max(bone.hulls[6] + bone.offset(0, 6, (20, 50)), key=abs)
    centre, depth, radius, misfit = bone.fit_sphere(range(1, 8), toward=reach)  # the trochanter may stand as high
    head, neck = centre - bone.centre(20), bone.find_major_axis(range(5, 10))
    condyles, front = range(88, 100), bone.find_major_axis(range(86, 93)) * 1j
    anterior = {
        "the shaft bows forward": project(bone.measure_bow(50, (20, 85)), front) / 0.008,
        "the condyles stand out behind": -project(bone.measure_bow(95, (65, 80)), front) / 0.01,
        "the notch is behind": (bone.measure_groove(range(93, 98), -front) - bone.measure_groove(range(93, 98), front))
        / 0.015,
    }
    back = -front * np.copysign(1, combine_cues(anterior))
    medial = {"the head is medial": project(head, front * 1j) / 0.03}  # either condyle may be the lower
    proximal = {
        "head radius": (0.036, radius, 0.07),
        "round": (0, misfit, 0.08),
        "dome": (0.8, depth / radius, 1.4),
        "neck": (0.035, abs(head), 0.16),
        "head to trochanter": (0.12, bone.width(range(5, 10), neck), 0.29),
        "thinner than the condyles": (0, bone.width(range(3, 8), neck * 1j) / bone.width(condyles, front), 1),
    }
    distal = {
        "condylar breadth": (0.13, bone.width(condyles, front * 1j), 0.26),
        "condylar depth": (0.1, bone.width(condyles, front), 0.22),
        "notch": (0.02, bone.measure_groove([93], back), inf),
        "the bulkier end": (0.85, bone.area(94) / bone.area(6), inf),
    }
    return BoneForm(proximal, distal, _point_toward(bone.find_tangent(condyles, back), front), anterior, medial)


def _read_humerus(bone: Silhouette) -> BoneForm:
    centre, depth, radius, misfit = bone.fit_sphere(range(1, 6))
    head, across = bone.offset(centre, 100 * depth, (20, 50)), bone.find_major_axis(range(90, 96))
    front, fossae, joint = across / 1j, range(89, 94), range(95, 100)
    anterior = {
        "the joint is carried forward": project(bone.measure_bow(96, (65, 80)), front) / 0.012,
        "the deeper fossa is behind": (bone.measure_groove(fossae, -front) - bone.measure_groove(fossae, front))
        / 0.008,
        "the lower shaft is flat behind": bone.measure_keel((70, 75, 80, 83), front) / 0.05,
        "the head looks backward": -project(head, front) / 0.012,
    }
    reach = project(bone.points(range(91, 97)) - bone.centre(85), across)
    medial = {
        "the head is medial": project(head, across) / 0.01,
        "the medial epicondyle stands out": (reach.max() + reach.min()) / 0.02,
        "the medial epicondyle is slender": bone.measure_keel(range(93, 96), across) / 0.05,
    }
    forward = front * np.copysign(1, combine_cues(anterior))
    proximal = {
        "head radius": (0.05, radius, 0.105),
        "round": (0, misfit, 0.12),
        "dome": (0.75, depth / radius, 1.2),
        "short neck": (0, abs(head), 0.06),
        "no notch": (0, max(bone.measure_groove([5], face) for face in COMPASS[::6]), 0.028),
    }
    breadth = bone.width(range(90, 98), across)
    distal = {
        "epicondylar breadth": (0.145, breadth, 0.28),
        "flat": (1.5, breadth / bone.width(range(88, 100), front), 3.6),
        "trochlea beside capitulum": (0.55, bone.width([97], across) / breadth, 1),
        "in line with the shaft": (-0.05, project(bone.measure_bow(96, (65, 80)), across), 0.05),
        "olecranon fossa": (0.012, bone.measure_groove(fossae, -forward), inf),
        "trochlea": (1.0, bone.width(joint, front) / bone.width([88], front), inf),
    }
    return BoneForm(
        proximal, distal, _point_toward(bone.find_tangent(range(93, 100), forward), front), anterior, medial
    )


def _read_tibia(bone: Silhouette) -> BoneForm:
    plateau = range(4, 7)
    across = bone.find_major_axis(range(3, 8))
    front, malleolus = across / 1j, bone.tips[1] - bone.centre(94)
    anterior = {
        "the plateau overhangs behind": -project(bone.measure_bow(5, (25, 50)), front) / 0.012,
        "the crest is in front": bone.measure_keel((15, 20, 25, 30, 35), front) / 0.05,
        "the plateau is notched behind": (
            bone.measure_groove(range(3, 7), -front) - bone.measure_groove(range(3, 7), front)
        )
        / 0.008,
        "torsion turns the malleolus forward": project(malleolus, front) / 0.015,
    }
    back = -front * np.copysign(1, combine_cues(anterior))
    crest, ankle = bone.find_major_axis((20, 25, 30, 35)) / front, bone.find_major_axis([94])
    medial = {
        "the malleolus is medial": project(malleolus, across) / 0.015,
        "the lower end flares medially": project(bone.measure_bow(96, (70, 85)), across) / 0.008,
        "the crest leans laterally": (crest**2).imag * project(back, front) / 0.5,
    }
    proximal = {
        "plateau breadth": (0.16, bone.width(plateau, across), 0.3),
        "flare": (1.3, bone.width(plateau, across) / bone.width([13], across), inf),
        "oval": (1.05, bone.width(plateau, across) / bone.width(plateau, front), 1.8),
        "no deep notch": (0, max(bone.measure_groove(plateau, face) for face in (front, -front)), 0.05),
        "shaft deeper than broad": (-0.6, (crest**2).real, inf),
    }
    distal = {
        "flare": (2, bone.area(94) / bone.area(70), 7.5),
        "malleolus": (0, bone.area(99) / bone.area(94), 0.6),
        "malleolus aside": (0.03, abs(malleolus), 0.095),
        "breadth": (0.09, bone.width([94], ankle), 0.195),
        "squarish": (0, bone.width([94], ankle) / bone.width([94], ankle * 1j), 1.65),
        "the smaller end": (0.25, bone.area(94) / bone.area(5), 0.65),
    }
    return BoneForm(proximal, distal, _point_toward(bone.find_tangent(range(1, 11), back), front), anterior, medial)


def _read_ulna(bone: Silhouette) -> BoneForm:
    # The coronoid process stands farther forward than the olecranon, so the notch is tilted back to hold water.
    depths = measure_hollow(np.array([project(bone.hulls[level], COMPASS) - 0.004 * level for level in range(1, 19)]))
    front = to_unit_direction(complex(depths**4 @ COMPASS))
    crest = bone.find_major_axis(midshaft := range(35, 61, 5))
    medial = {
        "the olecranon leans medially": -project(bone.measure_bow(30, (4, 65)), front * 1j) / 0.008,
        "the interosseous crest is lateral": -project(crest, front * 1j) * bone.measure_keel(midshaft, crest) / 0.04,
        "the lower shaft swings laterally": project(bone.measure_bow(75, (45, 96)), front * 1j) / 0.005,
    }
    proximal = {
        "trochlear notch": (0.025, depths.max(), 0.1),
        "coronoid height": (0.09, bone.width(range(7, 16), front), 0.2),
        "floor of the notch": (0, bone.width([5], front) / bone.width(range(7, 16), front), 0.8),
        "olecranon": (1.2, bone.area(4) / bone.area(50), inf),
    }
    head = max(map(bone.area, range(94, 99)))
    distal = {
        "head": (1.3, head / min(map(bone.area, range(80, 92))), inf),
        "small head": (0, head / max(map(bone.area, range(7, 16))), 0.85),
    }
    return BoneForm(proximal, distal, front, {"the notch opens forward": 1}, medial)


def _point_toward(line: complex, direction: complex) -> complex:
    """Return `line` or its opposite, whichever is nearer to `direction`."""
    return line if project(line, direction) > 0 else -line


FORM_READERS: dict[str, Callable[[Silhouette], BoneForm]] = {
    "femur": _read_femur,
    "humerus": _read_humerus,
    "tibia": _read_tibia,
    "ulna": _read_ulna,
}
