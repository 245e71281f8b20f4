"""The 31 measurements that the long-bone ensemble reads of each bone, and the limits ("fences") of a typical bone."""

from dataclasses import replace
from functools import cache

import numpy as np

from fieldsex.anatomy import SECTION_LEVELS
from fieldsex.methods.published.tables import PublishedTable, load_published_table
from fieldsex.methods.readings import AnyInts, Bools, Floats, Ints, Readings, map_columns

_MOMENTS = ("ix", "iy", "imin", "imax")
_SIGNS = np.array([1, 1, -1, -1])  # Ix + Iy - Imin - Imax = 0


@cache
def load_fences(bone: str) -> PublishedTable:
    """Return the published means, SDs and limits of a bone's 31 measurements."""
    table = load_published_table("sections_fences")
    return table.only([key for key in table.names if key.startswith(f"{bone}_")])


def standardise(bone: str, values: Floats) -> Floats:
    """Turn (bones, 31) values into SDs from the published means."""
    mean, sd = load_fences(bone).numbers("mean", "sd")
    return (values - mean) / sd


def is_typical(bone: str, values: Floats) -> Bools:
    """Return for each bone whether all 31 values lie within the male limits, or all within the female."""
    limits = load_fences(bone).numbers("male_low", "female_low", "male_high", "female_high")[:, None]
    return np.asarray(((limits[:2] <= values) & (values <= limits[2:])).all(axis=2).any(axis=0))


def collect_whole_bones(bone: str, readings: Readings) -> tuple[Ints, AnyInts, Floats]:
    """Return the person, side and 31 values of each physical bone that has them all, or enough to derive them."""
    keys, columns = _list_source_keys(bone)
    rows = readings.where(columns[readings.key] >= 0)
    if not len(rows.key):
        return rows.person, rows.side, np.empty((0, 31))
    _, first, number = np.unique(rows.person * (rows.fragment.max() + 1) + rows.fragment, True, True)
    known = _derive_missing(replace(rows, people=len(first), person=number).table(keys))
    values = known[:, [keys.index(key) for key in load_fences(bone).names]]
    complete = (values > 0).all(axis=1)
    return rows.person[first][complete], rows.side[first][complete], values[complete]


@cache
def _list_source_keys(bone: str) -> tuple[tuple[str, ...], Ints]:
    """Return the keys from which the 31 can be derived, and `map_columns` of them."""
    kinds = ("area", "perimeter", "arper", *_MOMENTS)
    keys = (f"{bone}_max_distance", *(f"{bone}_{kind}_{level}" for level in SECTION_LEVELS for kind in kinds))
    return keys, map_columns(keys)


def _derive_missing(values: Floats) -> Floats:
    """Fill in a missing roundness, and the one missing moment of a level."""
    levels = values[:, 1:].reshape(len(values), len(SECTION_LEVELS), -1).copy()
    area, perimeter, roundness, moments = levels[..., 0], levels[..., 1], levels[..., 2], levels[..., 3:]
    np.copyto(roundness, 4 * np.pi * area / perimeter**2, where=np.isnan(roundness))
    missing = np.isnan(moments)
    alone = missing & (missing.sum(axis=2, keepdims=True) == 1)
    np.copyto(moments, -_SIGNS * np.nansum(moments * _SIGNS, axis=2, keepdims=True), where=alone)
    return np.hstack([values[:, :1], levels.reshape(len(values), -1)])
