"""One reference for the whole skeleton, which joins scans to calliper measurements and allows for observer error."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import IS_SECTION, LEFT, RIGHT, UNSIDED, Floats, Ints, Readings

# SDs of the log of a linear measurement.
OBSERVER_BIAS = 0.01  # one observer's way of taking it, the same on all of a site's bones
OBSERVER_ERROR = 0.003  # of each take, beyond what the reference's own observers show
SCAN_ERROR = {"length": (0.005, 0.003), "midshaft": (0.05, 0.025)}  # scan against callipers: on all bones, on one
SHAPE_BETWEEN_SITES = 0.3  # as a share of the variance within a site, for what callipers do not see of a scan

_POWER = np.array([measure.power for measure in MEASUREMENT_TYPES.values()])
_REDUNDANT = ("_ix_", "_iy_", "_imin_")  # they add next to nothing to a section's area, perimeter and Imax


def build_skeleton_reference(references: Sequence[Reference], readings: Readings) -> Reference:
    """Join one condition's references, of which the calliper one is first. Scans are added if `readings` has any."""
    scans = [one for one in references if one.name.startswith("sections_")] if IS_SECTION[readings.key].any() else []
    return _build_reference(references[0], *scans)


def compute_residuals(reference: Reference, readings: Readings) -> Floats:
    """Log values less the midpoint between the sexes, and less the usual lead of the right side."""
    column = reference.columns[readings.key]
    rightward = 0.5 * (readings.side == RIGHT) - 0.5 * (readings.side == LEFT)
    return np.log(readings.value) - reference.mean[column] - rightward * reference.asymmetry[column]


def build_covariance(reference: Reference, readings: Readings, rows: Ints, shared: Floats) -> Floats:
    """Return the covariance (b, n, n) of b people's `rows` (b, n). `shared` is the part common to a person's bones.

    An unsided fragment may be from either side, so it counts as a bone of its own.
    """
    column, unsided = reference.columns[readings.key[rows]], readings.side[rows] >= UNSIDED
    bone = np.where(unsided, UNSIDED + readings.fragment[rows], readings.side[rows])
    lead = unsided * reference.asymmetry[column]
    covariance, diagonal = reference.covariance(column, bone, shared), np.arange(rows.shape[1])
    if lead.any():
        covariance += lead[:, :, None] * lead[:, None] * (bone[:, :, None] == bone[:, None]) / 2
    covariance[:, diagonal, diagonal] += (OBSERVER_ERROR * _POWER[readings.key[rows]]) ** 2
    return covariance


@lru_cache(maxsize=16)
def _build_reference(callipers: Reference, *scans: Reference) -> Reference:
    for scan in scans:
        callipers = _join_scan_reference(callipers, scan)
    power = np.diag([MEASUREMENT_TYPES[key].power ** 2 for key in callipers.keys])
    between = callipers.between + OBSERVER_BIAS**2 * power
    return replace(callipers, between=between, between_in_region=between, regions={})


def _join_scan_reference(callipers: Reference, scan: Reference) -> Reference:
    """Add a scan's values, which follow the calliper values that they imply. The rest of the shape varies freely."""
    implied, offset, places, (bias, noise) = _derive_calliper_values(scan, callipers.keys)
    total = scan.within + scan.side
    slope = np.linalg.solve(implied @ total @ implied.T, implied @ total).T
    kept = np.array([not any(moment in key for moment in _REDUNDANT) for key in scan.keys])
    slope, rest = slope[kept], (np.eye(len(total)) - slope @ implied)[kept]
    k = len(callipers.keys)
    extend = np.vstack([np.eye(k), slope @ np.eye(k)[places]])

    def covariance(own: Floats, scanned: Floats, error: Floats) -> Floats:
        return extend @ own @ extend.T + np.pad(rest @ scanned @ rest.T + (slope * error**2) @ slope.T, (k, 0))

    return replace(
        callipers,
        keys=callipers.keys + tuple(key for key, keep in zip(scan.keys, kept, strict=True) if keep),
        mean=extend @ callipers.mean + np.pad(rest @ scan.mean - slope @ offset, (k, 0)),
        difference=extend @ callipers.difference + np.pad(rest @ scan.difference, (k, 0)),
        asymmetry=extend @ callipers.asymmetry,
        within=covariance(callipers.within, scan.within, noise),
        side=covariance(callipers.side, scan.side, noise / 2),
        between=covariance(callipers.between, SHAPE_BETWEEN_SITES * scan.within, bias),
    )


def _derive_calliper_values(scan: Reference, known: tuple[str, ...]) -> tuple[Floats, Floats, list[int], Floats]:
    """Log calliper values as `matrix @ log scan + offset`, with their places in `known` and their errors.

    The greatest distance is the length. The midshaft is taken as an ellipse, whose diameter is 4 √(I / area).
    """
    bone = MEASUREMENT_TYPES[scan.keys[0]].element
    rules = [
        ("length", {"max_distance": 1.0}, 1),
        ("midshaft_ml", {"iy_50": 0.5, "area_50": -0.5}, 4),
        ("midshaft_ap", {"ix_50": 0.5, "area_50": -0.5}, 4),
    ]
    rules = [
        rule for rule in rules if f"{bone}_{rule[0]}" in known and all(f"{bone}_{k}" in scan.keys for k in rule[1])
    ]
    matrix = [[powers.get(key.removeprefix(f"{bone}_"), 0.0) for key in scan.keys] for _, powers, _ in rules]
    errors = [SCAN_ERROR[name.split("_")[0]] for name, _, _ in rules]
    return (
        np.reshape(matrix, (len(rules), len(scan.keys))),
        np.log([factor for _, _, factor in rules]),
        [known.index(f"{bone}_{name}") for name, _, _ in rules],
        np.reshape(errors, (-1, 2)).T,
    )
