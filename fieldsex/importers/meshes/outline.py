"""The properties of one closed outline, (points, 2), taken as solid."""

import numpy as np

from fieldsex.methods.readings import Floats


def _list_edges(outline: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each edge's two ends, and twice the area that it sweeps, positive in total."""
    following = np.roll(outline, -1, axis=0)
    swept = outline[:, 0] * following[:, 1] - following[:, 0] * outline[:, 1]
    return outline, following, swept * np.sign(swept.sum())


def find_centroid(outline: Floats) -> Floats:
    start, end, swept = _list_edges(outline - outline[0])
    return outline[0] + swept @ (start + end) / (3 * swept.sum())


def compute_section_properties(outline: Floats) -> dict[str, float]:
    """Return the eleven values of a section. Theta is the angle from x to the axis of the greatest moment."""
    start, end, swept = _list_edges(outline - find_centroid(outline))
    area, perimeter = swept.sum() / 2, np.linalg.norm(end - start, axis=1).sum()
    (iy, ixy), (_, ix) = np.sum([(points.T * swept) @ points for points in (start, end, start + end)], axis=0) / 24
    mean, half_difference = (ix + iy) / 2, np.hypot((ix - iy) / 2, ixy)
    values = {
        "area": area,
        "perimeter": perimeter,
        "arper": 4 * np.pi * area / perimeter**2,
        "ix": ix,
        "iy": iy,
        "ixy": ixy,
        "ix_iy": ix / iy,
        "imin": mean - half_difference,
        "imax": mean + half_difference,
        "imax_imin": (mean + half_difference) / (mean - half_difference),
        "theta": np.degrees(np.arctan2(-2 * ixy, ix - iy)) / 2,
    }
    return {name: float(value) for name, value in values.items()}


def measure_girth(outline: Floats) -> float:
    """Return what a tape would measure: pi times the mean width."""
    turns = np.linspace(0, np.pi, 32, endpoint=False)
    return float(np.pi * np.ptp(outline @ np.array([np.cos(turns), np.sin(turns)]), axis=0).mean())


def resample_outline(outline: Floats, count: int) -> Floats:
    """Return evenly spaced points, anticlockwise from the one with the greatest y."""
    x, y = outline.T
    outline = outline if x @ np.roll(y, -1) > y @ np.roll(x, -1) else outline[::-1]
    outline = np.roll(outline, -outline[:, 1].argmax(), axis=0)
    closed = np.vstack([outline, outline[:1]])
    travelled = np.r_[0, np.cumsum(np.linalg.norm(np.diff(closed, axis=0), axis=1))]
    stops = np.linspace(0, travelled[-1], count, endpoint=False)
    return np.column_stack([np.interp(stops, travelled, coordinate) for coordinate in closed.T])
