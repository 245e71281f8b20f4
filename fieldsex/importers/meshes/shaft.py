"""The five sections of a shaft and the 61 values, after Bertsatos's csg-toolkit (doi:10.5281/zenodo.15468991)."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from fieldsex.anatomy import SECTION_LEVELS
from fieldsex.importers.meshes.outline import centroid, girth, properties
from fieldsex.importers.meshes.surface import Surface, unit
from fieldsex.methods.readings import Floats

_NORMALS = ((0, 1), (0, 2), (1, 3), (2, 4), (3, 4))  # the two centroids that give each section its normal
_MIN_ROUNDNESS = 0.3  # under this, the outline is a sliver
_MAX_DETOUR = 1.15  # of a tape's length; over this, the outline has run in through a hole or a foramen


class Gap(Exception):
    """The outer outline is not one closed loop at `level`, in per cent from the first tip."""

    def __init__(self, level: int) -> None:
        self.level = level


def axes_about(normal: Floats, x: Floats | None = None) -> Floats:
    """Right-handed x and y, as rows, in the plane across `normal`; x as near as it can be to the one given."""
    x = np.eye(3)[np.abs(normal).argmin()] if x is None else x
    x = unit(x - (x @ normal) * normal)
    return np.array([x, np.cross(normal, x)])


class Section(NamedTuple):
    centre: Floats
    normal: Floats  # toward the first tip
    points: Floats  # (n, 3), in order, about the centre

    def outline(self, x: Floats | None = None) -> Floats:
        """As seen from the first tip."""
        return self.points @ axes_about(self.normal, x).T


@dataclass(frozen=True)
class Shaft:
    tips: Floats  # the two ends of the greatest distance; the levels count from the first
    sections: tuple[Section, ...]

    @classmethod
    def cut(cls, surface: Surface) -> Self:
        """Cut across the greatest distance, then again through each centroid, across the line of the centroids."""
        first, last = tips = surface.farthest_pair()
        axis = unit(first - last)
        centres = [
            _section(surface, first + (last - first) * level / 100, axis, level).centre for level in SECTION_LEVELS
        ]
        normals = [unit(centres[upper] - centres[lower]) for upper, lower in _NORMALS]
        return cls(
            tips, tuple(_section(surface, *plane) for plane in zip(centres, normals, SECTION_LEVELS, strict=True))
        )

    @property
    def length(self) -> float:
        return float(np.linalg.norm(self.tips[0] - self.tips[1]))

    def reversed(self) -> Self:
        """The same cuts, counted from the other tip: the method is symmetric."""
        return type(self)(self.tips[::-1], tuple(cut._replace(normal=-cut.normal) for cut in self.sections[::-1]))

    def values(self, x: Floats | None = None, mirrored: bool = False) -> dict[str, float]:
        """The 61 values by name. `x` runs from side to side; mirroring turns the signs of Ixy and theta."""
        values = {"max_distance": self.length}
        for level, section in zip(SECTION_LEVELS, self.sections, strict=True):
            outline = section.outline(x) * [-1 if mirrored else 1, 1]
            values |= {f"{name}_{level}": value for name, value in properties(outline).items()}
        angles = {
            f"angle_{upper}_{lower}": float(np.degrees(2 * np.arcsin(np.linalg.norm(a.normal - b.normal) / 2)))
            for (upper, a), (lower, b) in pairwise(zip(SECTION_LEVELS, self.sections, strict=True))
        }
        return values | angles | {"bending": sum(angles.values())}


def _section(surface: Surface, point: Floats, normal: Floats, level: int) -> Section:
    axes = axes_about(normal)
    outline = surface.outer_outline(point, axes)
    if not len(outline):
        raise Gap(level)
    found = properties(outline)
    if not (found["arper"] >= _MIN_ROUNDNESS and found["perimeter"] <= _MAX_DETOUR * girth(outline)):
        raise Gap(level)
    middle = centroid(outline)
    return Section(point + middle @ axes, normal, (outline - middle) @ axes)
