"""The properties of one closed outline, (points, 2), taken as solid."""

import numpy as np

from fieldsex.methods.readings import Floats


def _edges(outline: Floats) -> tuple[Floats, Floats, Floats]:
    """Each edge's two ends, and twice the area that it sweeps, positive in total."""
    following = np.roll(outline, -1, axis=0)
    swept = outline[:, 0] * following[:, 1] - following[:, 0] * outline[:, 1]
    return outline, following, swept * np.sign(swept.sum())


def centroid(outline: Floats) -> Floats:
    start, end, swept = _edges(outline - outline[0])
    return outline[0] + swept @ (start + end) / (3 * swept.sum())


def properties(outline: Floats) -> dict[str, float]:
    """The eleven values of a section. Theta is the angle from x to the axis about which the moment is Imax."""
    start, end, swept = _edges(outline - centroid(outline))
    area, perimeter = swept.sum() / 2, np.linalg.norm(end - start, axis=1).sum()
    (iy, ixy), (_, ix) = np.sum([(points.T * swept) @ points for points in (start, end, start + end)], axis=0) / 24
    mean, swing = (ix + iy) / 2, np.hypot((ix - iy) / 2, ixy)
    values = {
        "area": area,
        "perimeter": perimeter,
        "arper": 4 * np.pi * area / perimeter**2,
        "ix": ix,
        "iy": iy,
        "ixy": ixy,
        "ix_iy": ix / iy,
        "imin": mean - swing,
        "imax": mean + swing,
        "imax_imin": (mean + swing) / (mean - swing),
        "theta": np.degrees(np.arctan2(-2 * ixy, ix - iy)) / 2,
    }
    return {name: float(value) for name, value in values.items()}


def girth(outline: Floats) -> float:
    """What a tape would measure: pi times the mean width."""
    turns = np.linspace(0, np.pi, 32, endpoint=False)
    return float(np.pi * np.ptp(outline @ np.array([np.cos(turns), np.sin(turns)]), axis=0).mean())


def resampled(outline: Floats, count: int) -> Floats:
    """Evenly spaced points, anticlockwise from the one with the greatest y."""
    x, y = outline.T
    outline = outline if x @ np.roll(y, -1) > y @ np.roll(x, -1) else outline[::-1]
    outline = np.roll(outline, -outline[:, 1].argmax(), axis=0)
    closed = np.vstack([outline, outline[:1]])
    travelled = np.r_[0, np.cumsum(np.linalg.norm(np.diff(closed, axis=0), axis=1))]
    stops = np.linspace(0, travelled[-1], count, endpoint=False)
    return np.column_stack([np.interp(stops, travelled, coordinate) for coordinate in closed.T])
