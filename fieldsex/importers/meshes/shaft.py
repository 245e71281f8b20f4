"""The five sections of a shaft and the 61 values, after Bertsatos's csg-toolkit (doi:10.5281/zenodo.15468991)."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from fieldsex.anatomy import SECTION_LEVELS
from fieldsex.importers.meshes.outline import compute_section_properties, find_centroid, measure_girth
from fieldsex.importers.meshes.surface import Surface, normalise
from fieldsex.methods.readings import Floats

_NORMALS = ((0, 1), (0, 2), (1, 3), (2, 4), (3, 4))  # the two centroids that give each section its normal
_MIN_ROUNDNESS = 0.3  # under this, the outline is a sliver
_MAX_DETOUR = 1.15  # of a tape's length; over this, the outline has run in through a hole or a foramen


class OpenOutline(Exception):
    """The outer outline is not one closed loop at `level`, in per cent from the first tip."""

    def __init__(self, level: int) -> None:
        self.level = level


def make_plane_axes(normal: Floats, x: Floats | None = None) -> Floats:
    """Return right-handed x and y, as rows, in the plane across `normal`, with x as near as it can be to `x`."""
    x = np.eye(3)[np.abs(normal).argmin()] if x is None else x
    x = normalise(x - (x @ normal) * normal)
    return np.array([x, np.cross(normal, x)])


class Section(NamedTuple):
    """One cross-section of a shaft."""

    centre: Floats
    normal: Floats  # toward the first tip
    points: Floats  # (n, 3), in order, about the centre

    def outline(self, x: Floats | None = None) -> Floats:
        """Return the points in the section's plane, as seen from the first tip."""
        return self.points @ make_plane_axes(self.normal, x).T


@dataclass(frozen=True)
class Shaft:
    """A long bone's two tips and its five sections."""

    tips: Floats  # the two ends of the greatest distance; the levels count from the first
    sections: tuple[Section, ...]

    @classmethod
    def cut(cls, surface: Surface) -> Self:
        """Cut across the greatest distance, then again through each centroid, across the line of the centroids."""
        first, last = tips = surface.find_farthest_pair()
        axis = normalise(first - last)
        centres = [
            _cut_section(surface, first + (last - first) * level / 100, axis, level).centre for level in SECTION_LEVELS
        ]
        normals = [normalise(centres[upper] - centres[lower]) for upper, lower in _NORMALS]
        return cls(
            tips, tuple(_cut_section(surface, *plane) for plane in zip(centres, normals, SECTION_LEVELS, strict=True))
        )

    @property
    def length(self) -> float:
        return float(np.linalg.norm(self.tips[0] - self.tips[1]))

    def reversed(self) -> Self:
        """Return the same sections, counted from the other tip. The method is symmetric."""
        return type(self)(self.tips[::-1], tuple(cut._replace(normal=-cut.normal) for cut in self.sections[::-1]))

    def values(self, x: Floats | None = None, mirrored: bool = False) -> dict[str, float]:
        """Return the 61 values by name. `x` runs from side to side, and mirroring turns the signs of Ixy and theta."""
        values = {"max_distance": self.length}
        for level, section in zip(SECTION_LEVELS, self.sections, strict=True):
            outline = section.outline(x) * [-1 if mirrored else 1, 1]
            values |= {f"{name}_{level}": value for name, value in compute_section_properties(outline).items()}
        angles = {
            f"angle_{upper}_{lower}": float(np.degrees(2 * np.arcsin(np.linalg.norm(a.normal - b.normal) / 2)))
            for (upper, a), (lower, b) in pairwise(zip(SECTION_LEVELS, self.sections, strict=True))
        }
        return values | angles | {"bending": sum(angles.values())}


def _cut_section(surface: Surface, point: Floats, normal: Floats, level: int) -> Section:
    """Cut the surface in a plane, or raise OpenOutline if that gives no sound outline."""
    axes = make_plane_axes(normal)
    outline = surface.find_outer_outline(point, axes)
    if not len(outline):
        raise OpenOutline(level)
    values = compute_section_properties(outline)
    if not (values["arper"] >= _MIN_ROUNDNESS and values["perimeter"] <= _MAX_DETOUR * measure_girth(outline)):
        raise OpenOutline(level)
    middle = find_centroid(outline)
    return Section(point + middle @ axes, normal, (outline - middle) @ axes)
