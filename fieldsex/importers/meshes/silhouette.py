"""A bone as a stack of slices across its shaft, in which the form of its ends can be read.

Sizes are shares of the bone's length, and a level is a whole per cent of it from the upper end. A point or a
direction within a slice is a complex number, as seen from above: multiplying by 1j turns it a quarter anticlockwise.
Only a slice's outermost points count, so holes and inner surfaces change nothing.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fieldsex.importers.meshes.shaft import Shaft, make_plane_axes
from fieldsex.importers.meshes.surface import Surface, normalise
from fieldsex.methods.readings import Floats

Points = NDArray[np.complex128]

SLICES = (*range(1, 20), *range(20, 81, 5), *range(81, 100))
COMPASS = np.exp(2j * np.pi * np.arange(48) / 48)


def project(points: Points | complex, direction: Points | complex) -> Any:
    """Return how far one or many points lie in one or many directions."""
    return np.real(points * np.conj(direction))


def to_unit_direction(offset: complex) -> complex:
    """Return the direction of an offset, with length 1."""
    return complex(np.exp(1j * np.angle(offset)))


def measure_hollow(heights: Floats) -> Floats:
    """Return the depth of the deepest dip in a profile of heights, which runs along the first axis."""
    water_level = np.minimum(np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1])
    return (water_level - heights).max(axis=0)


@dataclass(frozen=True)
class Silhouette:
    """A bone's slices at each of `SLICES`."""

    axes: Floats  # x, y and up, as rows
    segments: dict[int, Points]  # (n, 2) for each level
    hulls: dict[int, Points]  # the outermost point toward each of COMPASS
    tips: Points  # the highest point and the lowest

    @classmethod
    def from_surface(cls, surface: Surface, shaft: Shaft) -> Self:
        """Slice a surface across the line of its shaft."""
        top, middle, bottom = shaft.sections[::2]
        up = normalise(top.centre - bottom.centre)
        # An x axis of the bone's own makes the slices the same in every position.
        axes = np.vstack([make_plane_axes(up, middle.points[np.linalg.norm(middle.points, axis=1).argmax()]), up])
        placed = (surface.vertices - middle.centre) @ axes.T
        placed = (placed - [0, 0, placed[:, 2].max()]) / np.ptp(placed[:, 2])
        a, b, c = np.searchsorted(SLICES, -100 * placed[:, 2]).astype(np.int8)[surface.corners]
        cut = Surface(placed, surface.corners).select_triangles((a != b) | (b != c))
        depth = -100 * cut.vertices[:, 2]
        segments: dict[int, Points] = {
            level: (cut.find_crossings(depth - level)[0].astype(complex) @ [1, 1j, 0]).reshape(-1, 2)
            for level in SLICES
        }
        hulls = {
            level: points.ravel()[project(points.reshape(-1, 1), COMPASS).argmax(axis=0)]
            for level, points in segments.items()
        }
        return cls(axes, segments, hulls, placed[[placed[:, 2].argmax(), placed[:, 2].argmin()]] @ np.array([1, 1j, 0]))

    def reversed(self) -> Self:
        """Return the same slices with the other end up."""
        segments = {100 - level: points.conj() for level, points in self.segments.items()}
        hulls = {100 - level: np.roll(hull[::-1], 1).conj() for level, hull in self.hulls.items()}
        return type(self)(self.axes * [[1], [-1], [-1]], segments, hulls, self.tips[::-1].conj())

    def to_world_direction(self, direction: complex) -> Floats:
        """Turn a direction within a slice into a vector in the mesh's coordinates."""
        return direction.real * self.axes[0] + direction.imag * self.axes[1]

    def points(self, levels: Iterable[int]) -> Points:
        """Return all the points of these slices."""
        return np.concatenate([self.segments[level].ravel() for level in levels])

    def _integrate_moment(self, level: int, power: int, about: complex = 0) -> complex:
        """Integrate (z - about) ** power over a slice's hull."""
        start = self.hulls[level] - about
        end = np.roll(start, -1)
        terms = sum(start**k * end ** (power - k) for k in range(power + 1))
        return complex(((start.conj() * end).imag * terms).sum() / ((power + 1) * (power + 2)))

    def area(self, level: int) -> float:
        """Return the area of a slice's convex hull."""
        return max(self._integrate_moment(level, 0).real, 1e-12)

    def centre(self, level: int) -> complex:
        """Return the centroid of a slice's convex hull."""
        corner = self.hulls[level][0]
        return corner + self._integrate_moment(level, 1, corner) / self.area(level)

    def offset(self, point: complex, level: float, line: tuple[int, int]) -> complex:
        """Return a point's offset from the line through the centres of two slices, at this level."""
        first, second = map(self.centre, line)
        return point - first - (second - first) * (level - line[0]) / (line[1] - line[0])

    def measure_bow(self, level: int, line: tuple[int, int]) -> complex:
        """Return the offset of a slice's centre from the line through the centres of two others."""
        return self.offset(self.centre(level), level, line)

    def find_major_axis(self, levels: Iterable[int]) -> complex:
        """Return the major axis of some slices, pointing either way."""
        return to_unit_direction(np.sqrt(sum(self._integrate_moment(level, 2, self.centre(level)) for level in levels)))

    def width(self, levels: Iterable[int], direction: complex) -> float:
        """Return the greatest width of some slices in a direction."""
        return max(1e-9, *(float(np.ptp(project(self.hulls[level], direction))) for level in levels))

    def measure_keel(self, levels: Iterable[int], direction: complex) -> float:
        """Measure how much the slices come to an edge toward `direction` and are blunt behind: 1/3 for a triangle."""
        reaches = [project(self.hulls[level] - self.centre(level), direction) for level in levels]
        return float(np.mean([(reach.max() + reach.min()) / max(np.ptp(reach), 1e-9) for reach in reaches]))

    def measure_groove(self, levels: Iterable[int], direction: complex) -> float:
        """Return the depth of the deepest hollow in the face that looks toward `direction`."""
        deepest = 0.0
        for level in levels:
            start, end = (self.segments[level] * 1j / direction).T
            rays = np.linspace(start.real.min(), start.real.max(), 34)[1:-1, None]
            share = (rays - start.real) / (end.real - start.real)
            face = np.where((share >= 0) & (share <= 1), start.imag + share * (end - start).imag, -np.inf).max(axis=1)
            deepest = max(deepest, float(measure_hollow(face[face > -np.inf])) if face.max() > -np.inf else 0)
        return deepest

    def find_tangent(self, levels: Iterable[int], direction: complex) -> complex:
        """Return the outward normal of a board that is laid on both halves of an end, from near `direction`."""
        points = self.points(levels)
        across = project(points, direction * 1j)
        left = across > (across.min() + across.max()) / 2
        for _ in range(6):
            first, second = (half[project(half, direction).argmax()] for half in (points[left], points[~left]))
            direction = to_unit_direction((first - second) / 1j)
        return direction

    def fit_sphere(self, levels: Iterable[int], toward: complex = 0) -> tuple[complex, float, float, float]:
        """Fit a sphere to the upper end, or to its half `toward` one side. Return centre, depth, radius and misfit."""
        half = project(COMPASS, toward) >= 0
        rings = [np.c_[self.hulls[k].real, self.hulls[k].imag, [k / 100] * len(COMPASS)][half] for k in levels]
        # A tubercle may stand nearly as high as the head: start from the top, and keep the points that fit best.
        points = np.vstack(rings)
        residuals = np.linalg.norm(points - rings[2 if toward else 0].mean(axis=0), axis=1)
        for _ in range(8):
            kept = points[residuals <= np.quantile(residuals, 0.6)]
            *centre, constant = np.linalg.lstsq(np.c_[2 * kept, np.ones(len(kept))], (kept**2).sum(axis=1))[0]
            radius = np.sqrt(constant + np.dot(centre, centre))
            residuals = np.abs(np.linalg.norm(points - centre, axis=1) - radius)
        return complex(*centre[:2]), centre[2], radius, float(np.quantile(residuals, 0.6) / radius)
