"""A triangle mesh and its geometry: connected pieces, the greatest distance, plane cuts and holes."""

from cmath import phase, tau
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from fieldsex.methods.readings import Bools, Floats, Ints


def normalise(vector: Floats) -> Floats:
    """Scale a vector to length 1."""
    return vector / max(float(np.linalg.norm(vector)), 1e-300)


@dataclass(frozen=True)
class Surface:
    """A triangle mesh. Nothing here depends on the winding of the triangles."""

    vertices: Floats  # (n, 3), each used by some triangle
    corners: Ints  # (3, triangles)

    @classmethod
    def weld(cls, vertices: Floats, faces: Ints) -> Self:
        """Build a surface, joining vertices that coincide, as those of STL triangles and of texture seams do."""
        key = np.zeros(len(vertices), dtype=np.uint64)  # a hash of the coordinates, which sorts faster than they do
        for bits in (vertices + 0.0).view(np.uint64).T:  # adding zero turns -0.0 into 0.0
            key = (key ^ bits ^ (bits >> 32)) * np.uint64(0x9E3779B97F4A7C15)
            key ^= key >> 29
        distinct, place = np.unique(key, return_inverse=True)
        kept = np.empty(len(distinct), dtype=np.int64)
        kept[place] = np.arange(len(place))
        a, b, c = corners = kept[place][faces.T]
        return cls(vertices, corners).select_triangles((a != b) & (b != c) & (c != a))

    def select_triangles(self, triangles: Bools) -> Self:
        """Return a surface of only these triangles."""
        corners = self.corners.compress(triangles, axis=1)
        used = np.zeros(len(self.vertices), dtype=bool)
        used[corners] = True
        return type(self)(self.vertices.compress(used, axis=0), (np.cumsum(used) - 1)[corners])

    def remove_flaps(self) -> Self:
        """Remove the stray triangles that have a corner to themselves, which at a tip would add to the length."""
        a, b, c = (np.bincount(self.corners.ravel()) > 1)[self.corners]
        return self if (is_attached := a & b & c).all() else self.select_triangles(is_attached)

    def pieces(self, share: float, most: int) -> list[Self]:
        """Return the connected pieces that reach `share` of the greatest extent, those with most triangles first."""
        if not len(self.vertices):
            return []
        a, b, c = self.corners
        count, piece = _label_components(np.r_[a, a], np.r_[b, c], len(self.vertices))
        if count == 1:
            return [self]
        ordered, starts = self.vertices[np.argsort(piece)], np.r_[0, np.cumsum(np.bincount(piece))[:-1]]
        extent = np.linalg.norm(np.maximum.reduceat(ordered, starts) - np.minimum.reduceat(ordered, starts), axis=1)
        large = np.flatnonzero(extent >= share * extent.max())
        return [
            self.select_triangles(piece[a] == number) for number in large[np.argsort(-np.bincount(piece)[large])][:most]
        ]

    @cached_property
    def axes(self) -> Floats:
        """The principal axes, as rows, longest first."""
        return np.linalg.eigh(np.cov(self.vertices.T))[1].T[::-1]

    @cached_property
    def box(self) -> Floats:
        """The vertices along the principal axes, about the middle of their box: (3, n)."""
        rotated = self.axes @ self.vertices.T
        return rotated - (rotated.max(axis=1, keepdims=True) + rotated.min(axis=1, keepdims=True)) / 2

    @property
    def extents(self) -> Floats:
        """The length, breadth and depth along the principal axes."""
        return 2 * self.box.max(axis=1)

    def surrounds(self, other: Self) -> bool:
        """Say whether `other` runs inside this surface, as a medullary surface does. Holes do not matter."""
        middle = other.vertices.mean(axis=0) @ self.axes[0]
        outer, inner = (
            surface.find_crossings(surface.vertices @ self.axes[0] - middle)[0] @ self.axes[1:].T @ [1, 1j]
            for surface in (self, other)
        )
        if not len(outer) or not len(inner) or np.ptp(inner.real) >= np.ptp(outer.real):
            return False
        bearings = np.sort(np.angle(outer - inner.mean()))
        return bool(np.diff(bearings, append=bearings[0] + 2 * np.pi).max() < np.pi)

    def find_farthest_pair(self) -> Floats:
        """Return the two vertices of an elongated surface that lie farthest apart, exactly."""
        # About the middle of a pair that is nearly the farthest, few vertices lie far enough out to beat it.
        along = self.box[0]
        tips = self.box[:, np.abs(along) > 0.9 * along.max()]
        one = other = tips[:, :1]
        for _ in range(6):
            one, other = other, tips[:, [((tips - other) ** 2).sum(axis=0).argmax()]]
        lower_bound, points = np.linalg.norm(one - other) * (1 - 1e-9), self.box - (one + other) / 2
        radius = np.linalg.norm(points, axis=0)
        low, high = (
            np.flatnonzero(half & (radius + radius[~half].max() >= lower_bound)) for half in (along < 0, along >= 0)
        )
        best = (0.0, 0, 0)
        for block in np.array_split(low, len(low) * len(high) // 2_000_000 + 1):
            squares = radius[block, None] ** 2 + radius[high] ** 2 - 2 * points[:, block].T @ points[:, high]
            row, column = np.unravel_index(squares.argmax(), squares.shape)
            best = max(best, (float(squares[row, column]), int(block[row]), int(high[column])))
        return self.vertices[list(best[1:])]

    def select_touching(self, chosen: Bools) -> Self:
        """Return the triangles that touch the chosen vertices."""
        a, b, c = chosen[self.corners]
        return self.select_triangles(a | b | c)

    def find_crossings(self, height: Floats) -> tuple[Floats, Ints]:
        """Return the points where edges pass height zero, two for each triangle cut, and a number for each edge."""
        a, b, c = (above := height > 0)[self.corners]
        start = self.corners[:, np.flatnonzero((a != b) | (b != c))].T
        end = start[:, [1, 2, 0]]
        cut = above[start] != above[end]
        low, high = np.minimum(start, end)[cut], np.maximum(start, end)[cut]
        share = (height[low] / (height[low] - height[high]))[:, None]
        return self.vertices[low] * (1 - share) + self.vertices[high] * share, low * len(height) + high

    def find_outer_outline(self, point: Floats, axes: Floats) -> Floats:
        """Return the widest outline in the plane of two axes through a point. It is empty if the outline is open."""
        normal = np.cross(*axes)
        points, edges = self.find_crossings(self.vertices @ normal - point @ normal)
        if not len(points):
            return np.empty((0, 2))
        _, first, node = np.unique(edges, return_index=True, return_inverse=True)
        points, links = (points[first] - point) @ axes.T, node.reshape(-1, 2)
        loops, loop = _label_components(links[:, 0], links[:, 1], len(points))
        low, high = np.full((loops, 2), np.inf), np.full((loops, 2), -np.inf)
        np.minimum.at(low, loop, points)
        np.maximum.at(high, loop, points)
        spans = np.linalg.norm(high - low, axis=1)
        outline = points[
            _trace_boundary((points @ [1, 1j]).tolist(), links[loop[links[:, 0]] == spans.argmax()].tolist())
        ]
        return outline if len(outline) and np.linalg.norm(np.ptp(outline, axis=0)) > 0.9 * spans.max() else outline[:0]

    def find_rims(self, chosen: Bools) -> list[Floats]:
        """Return the vertices around each hole, as far as they are among those chosen."""
        count, start, end = len(self.vertices), self.corners.ravel(), self.corners[[1, 2, 0]].ravel()
        edges = (np.minimum(start, end) * count + np.maximum(start, end))[chosen[start] & chosen[end]]
        edges, triangles = np.unique(edges, return_counts=True)
        if not (triangles == 1).any():
            return []
        on_rim, links = np.unique(np.divmod(edges[triangles == 1], count), return_inverse=True)
        _, rim = _label_components(links[0], links[1], len(on_rim))
        return np.split(self.vertices[on_rim[np.argsort(rim)]], np.cumsum(np.bincount(rim))[:-1])

    def compute_facets(self) -> tuple[Floats, Floats]:
        """Return each triangle's centre, and its normal, whose length is the triangle's area."""
        a, b, c = self.vertices[self.corners]
        return (a + b + c) / 3, np.cross(b - a, c - a) / 2


def _trace_boundary(points: list[complex], links: list[list[int]]) -> list[int]:
    """Return the points around the outside of a connected figure, without the loose ends that decimation leaves."""
    neighbours = defaultdict(set)
    for a, b in links:
        neighbours[a].add(b)
        neighbours[b].add(a)
    loose = [point for point, others in neighbours.items() if len(others) == 1]
    for point in loose:
        for other in neighbours.pop(point):
            neighbours[other].remove(point)
            if len(neighbours[other]) == 1:
                loose.append(other)
    if not neighbours:
        return []
    order, previous, backward = [min(neighbours, key=lambda point: points[point].real)], -1, -1 + 0j
    for _ in range(2 * len(links)):
        here = order[-1]
        turns = {
            other: phase((points[other] - points[here]) * backward.conjugate()) % tau for other in neighbours[here]
        }
        following = min(turns.keys() - {previous}, key=turns.__getitem__)
        if following == order[0]:
            return order
        order.append(following)
        previous, backward = here, points[here] - points[following]
    return []


def _label_components(start: Ints, end: Ints, count: int) -> tuple[int, Ints]:
    """Return the number of connected components of a graph, and each node's component."""
    return connected_components(coo_array((np.ones(len(start), dtype=bool), (start, end)), (count, count)), False)
