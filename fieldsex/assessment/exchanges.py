"""Two measurements of one bone that were entered in each other's place."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain, permutations
from typing import NamedTuple

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.settings import load_references
from fieldsex.methods.readings import KEY_NUMBER, MEASUREMENT_KEYS, AnyInts, Bools, Floats
from fieldsex.records.burial import Measurement

FindSite = Callable[[int], str]  # from a row to the code of its site

NO_KEY = len(MEASUREMENT_KEYS)  # for a row that is to be passed over

_UNUSUAL_SDS = 4.0  # SDs from the usual ratio of two measurements, beyond which a bone does not have it
_FIXED_ORDER_SDS = 3.0  # SDs by which one exceeds the other, from which it always does
_LEAST_GAP = 0.05  # between two log sizes, below which an exchange can neither be seen nor do harm
_OBSERVER_SD = 0.02  # SD of a log ratio, for ways of measuring that the references have not seen


class UsualRatio(NamedTuple):
    """How two measurements of one bone usually compare: the log of the larger over the smaller."""

    larger: int  # places in MEASUREMENT_KEYS
    smaller: int
    mean: float
    spread: float
    is_shaft_shape: bool  # a real shaft can be deeper than wide, so one bone proves nothing: only a column does

    def is_reversed(self, logs: Floats) -> Bools:
        """Whether bones with these log ratios have the two the wrong way round, and would be usual if exchanged."""
        unusual = (self.mean - logs > _UNUSUAL_SDS * self.spread) | (self.mean > _FIXED_ORDER_SDS * self.spread)
        return (logs < -_LEAST_GAP) & unusual & (np.abs(-logs - self.mean) < _UNUSUAL_SDS * self.spread)


class Exchange(NamedTuple):
    """Where a value belongs: under `other_key`."""

    other_key: int
    other_row: int | None  # None where the other column is empty in this row


def find_exchanges(
    measurements: Sequence[Measurement], keys: AnyInts, values: Floats, bones: AnyInts, find_site: FindSite
) -> dict[int, Exchange]:
    """The rows that hold another measurement's value. Rows with the same `bones` are one side of one person.

    Where most rows of two columns of a site's table are exchanged, the rest of those columns are taken to be so too.
    """
    found: dict[int, Exchange] = {}
    ratios = _list_possible_ratios(keys, values)
    rows_of = {
        key: np.flatnonzero(keys == key).astype(np.int32) for key in {key for ratio in ratios for key in ratio[:2]}
    }
    for ratio in ratios:
        row_of_bone = np.full(bones.max() + 1, -1, dtype=np.int32)
        row_of_bone[bones[rows_of[ratio.smaller]]] = rows_of[ratio.smaller]
        pairs = np.stack([rows_of[ratio.larger], row_of_bone[bones[rows_of[ratio.larger]]]], axis=1)
        pairs = pairs[pairs[:, 1] >= 0]
        logs = np.log(values[pairs[:, 0]] / values[pairs[:, 1]])
        is_reversed = ratio.is_reversed(logs)
        if not is_reversed.any():
            continue
        reversed_rows = set(pairs[is_reversed].ravel().tolist())
        suspects = set() if ratio.is_shaft_shape else set(reversed_rows)
        if np.count_nonzero(is_reversed) > 1:
            rows = np.r_[rows_of[ratio.larger], rows_of[ratio.smaller]].tolist()
            in_order = set(pairs[ratio.is_reversed(-logs)].ravel().tolist())
            suspects |= (
                _extend_to_columns(measurements, find_site, rows, reversed_rows, set(pairs.ravel().tolist())) - in_order
            )
        partner = dict(pairs.tolist()) | dict(pairs[:, ::-1].tolist()) if suspects else {}
        for row in suspects:
            other = partner.get(row)
            if measurements[row].status != "confirmed" and (other is None or measurements[other].status != "confirmed"):
                found.setdefault(row, Exchange(ratio.smaller if keys[row] == ratio.larger else ratio.larger, other))
    return found


def _list_possible_ratios(keys: AnyInts, values: Floats) -> list[UsualRatio]:
    """Return the ratios that a bone could have reversed: some value of the larger is below some of the smaller."""
    least, most = np.full(NO_KEY + 1, np.inf), np.zeros(NO_KEY + 1)
    with np.errstate(invalid="ignore"):  # a row with no key may have no value
        np.minimum.at(least, keys, values)
        np.maximum.at(most, keys, values)
    used, lowest, highest = np.flatnonzero(most[:NO_KEY]).tolist(), least.tolist(), most.tolist()
    elements = Counter(MEASUREMENT_TYPES[MEASUREMENT_KEYS[key]].element for key in used)
    ratios = chain.from_iterable(_list_usual_ratios(element) for element, count in elements.items() if count > 1)
    return [ratio for ratio in ratios if lowest[ratio.larger] < highest[ratio.smaller]]


def _extend_to_columns(
    measurements: Sequence[Measurement], find_site: FindSite, rows: list[int], exchanged: set[int], compared: set[int]
) -> set[int]:
    """All rows of each column in which at least two, and most of those that could be compared, are exchanged."""
    columns: dict[tuple[str, str, str], set[int]] = defaultdict(set)
    for row in rows:
        if measurements[row].source:
            columns[find_site(row), measurements[row].key, measurements[row].source.rstrip("0123456789")].add(row)
    wrong = (own for own in columns.values() if len(own & exchanged) > max(1, len(own & compared) / 2))
    return set().union(*wrong)


@cache
def _list_usual_ratios(element: str) -> list[UsualRatio]:
    """Return the ratio of each two calliper measurements of this bone. Burning leaves a ratio much as it was."""
    ratios = {}
    for reference in load_references():  # the unburnt one comes later, and so is used where both have the pair
        covariance = reference.shared + reference.side
        kinds = enumerate(MEASUREMENT_TYPES[key] for key in reference.keys)
        callipers = [(at, kind.key) for at, kind in kinds if kind.element == element and not kind.section]
        for (i, larger), (j, smaller) in permutations(callipers, 2):
            spread = math.sqrt(covariance[i, i] + covariance[j, j] - 2 * covariance[i, j] + _OBSERVER_SD**2)
            mean = float(reference.mean[i] - reference.mean[j])
            is_shape = "midshaft" in larger and "midshaft" in smaller
            ratios[larger, smaller] = UsualRatio(KEY_NUMBER[larger], KEY_NUMBER[smaller], mean, spread, is_shape)
    return [ratio for ratio in ratios.values() if ratio.mean > _LEAST_GAP]
