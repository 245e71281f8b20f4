"""Flags for scores and children's measurements that are off their scale, or contradict a repeat or the other side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.value_flags import flag_unreadable_value
from fieldsex.messages import flag_sentences
from fieldsex.messages.flag_kinds import ATYPICAL
from fieldsex.methods.readings import AnyInts, Bools, Floats
from fieldsex.records.burial import SCORED_STATUSES, Fragment, Measurement
from fieldsex.records.observations import format_observation
from fieldsex.results import Flag

Observed = tuple[int, Fragment, Measurement]  # with the number of its piece

# How far apart two values may lie without a flag: on one bone, and on the two sides.
_LEVELS_ON_ONE_BONE, _LEVELS_BETWEEN_SIDES = 1, 2
_SHARE_OF_LENGTH, _SHARE_OF_BREADTH = 0.08, 0.2
_SLIP_RATIO = 5  # values further apart than this have been flagged as a typing slip already


def check_scores(observed: Sequence[Observed]) -> Iterator[Flag]:
    """Yield the flags for one person's scores and children's measurements."""
    by_key: dict[str, list[tuple[int, Fragment, float]]] = defaultdict(list)
    for piece, fragment, measurement in observed:
        levels = _list_levels(measurement.key)
        if levels and measurement.value not in levels:
            yield flag_unreadable_value(fragment, measurement)
        elif measurement.status in SCORED_STATUSES and measurement.value is not None:
            by_key[measurement.key].append((piece, fragment, measurement.value))
    for key, values in by_key.items():
        if len(values) > 1:
            (piece, first, low), *_, (other_piece, last, high) = sorted(values, key=lambda found: found[2])
            if _is_contradictory(key, low, high, is_one_bone=piece == other_piece):
                both = format_observation(low, key), format_observation(high, key)
                message = flag_sentences.values_contradict(MEASUREMENT_TYPES[key].title, *both)
                yield Flag(ATYPICAL, message, (first,) if first is last else (first, last), key)


def is_level(keys: AnyInts, values: Floats) -> Bools:
    """Say whether each value is one of the levels of its key."""
    return np.equal(_tabulate_levels()[keys], values[:, None]).any(axis=1)  # type: ignore[return-value]


@cache
def _tabulate_levels() -> Floats:
    """Return (MEASUREMENT_KEYS, levels): the values that each score can have, and then NaN."""
    kinds = MEASUREMENT_TYPES.values()
    table = np.full((len(kinds), max(len(kind.levels) for kind in kinds)), np.nan)
    for row, kind in zip(table, kinds, strict=True):
        row[: len(kind.levels)] = [level.value for level in kind.levels]
    return table


def _is_contradictory(key: str, low: float, high: float, is_one_bone: bool) -> bool:
    if _list_levels(key):
        is_strict = is_one_bone or MEASUREMENT_TYPES[key].evidence == "child_age"  # both sides fuse at about one time
        return high - low > (_LEVELS_ON_ONE_BONE if is_strict else _LEVELS_BETWEEN_SIDES)
    share = _SHARE_OF_LENGTH if key.endswith("_length") else _SHARE_OF_BREADTH
    return high - low > max(1, share * high) and high < _SLIP_RATIO * low


@cache
def _list_levels(key: str) -> frozenset[float]:
    return frozenset(level.value for level in MEASUREMENT_TYPES[key].levels)
