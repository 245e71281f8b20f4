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

from fieldsex.importers.meshes.shaft import Shaft, axes_about
from fieldsex.importers.meshes.surface import Surface, unit
from fieldsex.methods.readings import Floats

Points = NDArray[np.complex128]

SLICES = (*range(1, 20), *range(20, 81, 5), *range(81, 100))
COMPASS = np.exp(2j * np.pi * np.arange(48) / 48)


def along(points: Points | complex, direction: Points | complex) -> Any:
    """How far one point or many lie in one direction or many."""
    return np.real(points * np.conj(direction))


def heading(offset: complex) -> complex:
    return complex(np.exp(1j * np.angle(offset)))


def hollow(heights: Floats) -> Floats:
    """How deep water would stand in a skyline, given along the first axis."""
    brim = np.minimum(np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1])
    return (brim - heights).max(axis=0)


@dataclass(frozen=True)
class Silhouette:
    axes: Floats  # x, y and up, as rows
    segments: dict[int, Points]  # (n, 2) for each level
    hulls: dict[int, Points]  # the outermost point toward each of COMPASS
    tips: Points  # the highest point and the lowest

    @classmethod
    def of(cls, surface: Surface, shaft: Shaft) -> Self:
        top, middle, bottom = shaft.sections[::2]
        up = unit(top.centre - bottom.centre)
        # An x axis of the bone's own makes the slices the same in every position.
        axes = np.vstack([axes_about(up, middle.points[np.linalg.norm(middle.points, axis=1).argmax()]), up])
        placed = (surface.vertices - middle.centre) @ axes.T
        placed = (placed - [0, 0, placed[:, 2].max()]) / np.ptp(placed[:, 2])
        a, b, c = np.searchsorted(SLICES, -100 * placed[:, 2]).astype(np.int8)[surface.corners]
        cut = Surface(placed, surface.corners).only((a != b) | (b != c))
        depth = -100 * cut.vertices[:, 2]
        segments: dict[int, Points] = {
            level: (cut.crossings(depth - level)[0].astype(complex) @ [1, 1j, 0]).reshape(-1, 2) for level in SLICES
        }
        hulls = {
            level: points.ravel()[along(points.reshape(-1, 1), COMPASS).argmax(axis=0)]
            for level, points in segments.items()
        }
        return cls(axes, segments, hulls, placed[[placed[:, 2].argmax(), placed[:, 2].argmin()]] @ np.array([1, 1j, 0]))

    def reversed(self) -> Self:
        """The same slices with the other end up."""
        segments = {100 - level: points.conj() for level, points in self.segments.items()}
        hulls = {100 - level: np.roll(hull[::-1], 1).conj() for level, hull in self.hulls.items()}
        return type(self)(self.axes * [[1], [-1], [-1]], segments, hulls, self.tips[::-1].conj())

    def in_space(self, direction: complex) -> Floats:
        return direction.real * self.axes[0] + direction.imag * self.axes[1]

    def points(self, levels: Iterable[int]) -> Points:
        return np.concatenate([self.segments[level].ravel() for level in levels])

    def _moment(self, level: int, power: int, about: complex = 0) -> complex:
        """The integral of (z - about) ** power over a slice's hull."""
        start = self.hulls[level] - about
        end = np.roll(start, -1)
        terms = sum(start**k * end ** (power - k) for k in range(power + 1))
        return complex(((start.conj() * end).imag * terms).sum() / ((power + 1) * (power + 2)))

    def area(self, level: int) -> float:
        return max(self._moment(level, 0).real, 1e-12)

    def centre(self, level: int) -> complex:
        corner = self.hulls[level][0]
        return corner + self._moment(level, 1, corner) / self.area(level)

    def offset(self, point: complex, level: float, line: tuple[int, int]) -> complex:
        """Of a point at a level, from the line through the centres of two slices."""
        first, second = map(self.centre, line)
        return point - first - (second - first) * (level - line[0]) / (line[1] - line[0])

    def bow(self, level: int, line: tuple[int, int]) -> complex:
        return self.offset(self.centre(level), level, line)

    def widest_way(self, levels: Iterable[int]) -> complex:
        """The major axis of some slices, pointing either way."""
        return heading(np.sqrt(sum(self._moment(level, 2, self.centre(level)) for level in levels)))

    def width(self, levels: Iterable[int], direction: complex) -> float:
        return max(1e-9, *(float(np.ptp(along(self.hulls[level], direction))) for level in levels))

    def keel(self, levels: Iterable[int], direction: complex) -> float:
        """Positive where the slices come to an edge toward `direction` and are blunt behind: 1/3 for a triangle."""
        reaches = [along(self.hulls[level] - self.centre(level), direction) for level in levels]
        return float(np.mean([(reach.max() + reach.min()) / max(np.ptp(reach), 1e-9) for reach in reaches]))

    def groove(self, levels: Iterable[int], direction: complex) -> float:
        """The depth of the deepest hollow in the face that looks toward `direction`."""
        deepest = 0.0
        for level in levels:
            start, end = (self.segments[level] * 1j / direction).T
            rays = np.linspace(start.real.min(), start.real.max(), 34)[1:-1, None]
            share = (rays - start.real) / (end.real - start.real)
            face = np.where((share >= 0) & (share <= 1), start.imag + share * (end - start).imag, -np.inf).max(axis=1)
            deepest = max(deepest, float(hollow(face[face > -np.inf])) if face.max() > -np.inf else 0)
        return deepest

    def tangent(self, levels: Iterable[int], direction: complex) -> complex:
        """The way that a board faces outward when it is laid on both halves of an end, from near `direction`."""
        points = self.points(levels)
        across = along(points, direction * 1j)
        left = across > (across.min() + across.max()) / 2
        for _ in range(6):
            first, second = (half[along(half, direction).argmax()] for half in (points[left], points[~left]))
            direction = heading((first - second) / 1j)
        return direction

    def ball(self, levels: Iterable[int], toward: complex = 0) -> tuple[complex, float, float, float]:
        """A sphere fitted to the upper end, or to its half `toward` one side: centre, depth, radius, misfit."""
        half = along(COMPASS, toward) >= 0
        rings = [np.c_[self.hulls[k].real, self.hulls[k].imag, [k / 100] * len(COMPASS)][half] for k in levels]
        # A tubercle may stand nearly as high as the head: start from the top, and keep the points that fit best.
        points = np.vstack(rings)
        miss = np.linalg.norm(points - rings[2 if toward else 0].mean(axis=0), axis=1)
        for _ in range(8):
            kept = points[miss <= np.quantile(miss, 0.6)]
            *centre, rest = np.linalg.lstsq(np.c_[2 * kept, np.ones(len(kept))], (kept**2).sum(axis=1))[0]
            radius = np.sqrt(rest + np.dot(centre, centre))
            miss = np.abs(np.linalg.norm(points - centre, axis=1) - radius)
        return complex(*centre[:2]), centre[2], radius, float(np.quantile(miss, 0.6) / radius)
