"""Turn values into readings: decide which sizes and scores may be used, and flag those that may not."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.exchanges import NO_KEY, find_exchanges
from fieldsex.assessment.score_checks import check_scores, is_level
from fieldsex.assessment.settings import load_plausible_limits, tabulate_plausible_limits
from fieldsex.assessment.value_flags import (
    flag_disagreeing_repeats,
    flag_exchanged_value,
    flag_implausible_value,
    flag_unreadable_value,
)
from fieldsex.assessment.value_table import CONDITION_NUMBER, STATUS_NUMBER, PieceTable, ValueTable
from fieldsex.methods.normal_model.ranges import ANY_SIZE
from fieldsex.methods.published.stature_equations import ERROR_SD as STATURE_LENGTHS
from fieldsex.methods.readings import KEY_NUMBER, MEASUREMENT_KEYS, POWERS, Bools, Floats, Ints, Readings
from fieldsex.progress import checkpoint
from fieldsex.records.burial import SCORED_CONDITIONS, SCORED_STATUSES, Burial, Condition, Fragment, Measurement
from fieldsex.results import Flag

_REPEAT_MM, _REPEAT_SHARE = 1.0, 0.05  # repeats that differ by more than both of these get a flag
_AT_ONCE = 5000  # groups, which bounds the memory

_KINDS = MEASUREMENT_TYPES.values()
_IS_SCORE = np.array([kind.is_score for kind in _KINDS])
_IS_ADULT_SIZE = np.array([not kind.is_score and kind.evidence != "child_age" for kind in _KINDS])
_IS_SEX_SCORE = np.array([kind.is_score and not kind.evidence.endswith("_age") for kind in _KINDS])
_IS_STATURE_LENGTH = np.array([key in STATURE_LENGTHS for key in MEASUREMENT_KEYS])
_IS_SCORED_STATUS = np.array([status in SCORED_STATUSES for status in STATUS_NUMBER])
_IS_SCORED_CONDITION = np.array([condition in SCORED_CONDITIONS for condition in CONDITION_NUMBER])


@dataclass(frozen=True)
class ScreenedValues:
    """The values that may be used, and the flags for the others.

    In the readings, each group is a person and `fragment` is the number of a piece. Only conditions that have any
    rows are listed.
    """

    sizes: dict[Condition, Readings]  # of adults
    # Of adults, without those for age. Each look at a trait is a row: a repeat, like the other side, shares its vote.
    scores: dict[Condition, Readings]
    flags: dict[int, list[Flag]]  # by group
    undersized: Bools  # for each group: it has a value too small for an adult, which no typing mistake explains
    has_length: Bools  # for each group: it has a length that stature could use, whether or not it is usable


def screen_values(burials: Sequence[Burial], pieces: PieceTable, values: ValueTable) -> ScreenedValues:
    """Read each group of `pieces` as one person. `burials` has each group's burial.

    Non-adults, charred bone, and estimated, pathological, implausible or exchanged values give no size. A measurement
    that was repeated on one piece gives the mean.
    """
    return _Screening(burials, pieces, values).run()


class _Screening:
    """The steps of `screen_values`. A row is a value's place in the ValueTable."""

    def __init__(self, burials: Sequence[Burial], pieces: PieceTable, values: ValueTable) -> None:
        self.burials, self.pieces, self.values = burials, pieces, values
        self.flags: dict[int, list[Flag]] = defaultdict(list)
        self.undersized = np.zeros(len(burials), dtype=bool)
        # Each of these arrays has an entry for each row.
        self.fragment = np.repeat(np.arange(len(pieces.fragments), dtype=np.int32), values.values_in_fragment)
        self.piece = np.repeat(np.arange(len(pieces.side), dtype=np.int32), pieces.fragments_in_piece)[self.fragment]
        self.group, self.condition = pieces.group.astype(np.int32)[self.piece], values.condition[self.fragment]
        self.is_adult, self.is_sure = pieces.is_adult[self.piece], _IS_SCORED_STATUS[values.status]
        self.is_readable = ~np.isnan(values.value)

    def run(self) -> ScreenedValues:
        key = self.values.key
        is_size = self.is_readable & _IS_ADULT_SIZE[key]
        is_scored = self.is_adult & self.is_sure & _IS_SCORED_CONDITION[self.condition]
        is_outside, implausible = self._check_limits(is_size & self.is_adult)
        checkpoint()
        scores = self._check_scores(np.flatnonzero(self.is_readable & ~is_size))
        scores = scores[is_scored[scores] & _IS_SEX_SCORE[key[scores]]]

        is_usable = is_size & is_scored & ~is_outside
        is_compared = is_usable.copy()
        for row in implausible:  # it may be implausible only because it was exchanged
            is_compared[row] = is_scored[row] and self.values.value[row] > 0
        is_usable[self._check_exchanges(is_compared, implausible)] = False

        checkpoint()
        has_length = np.zeros(len(self.burials), dtype=bool)
        has_length[self.group[is_size & _IS_STATURE_LENGTH[key]]] = True
        sizes = self._build_readings(map(self._average_repeats, self._cut_into_runs(is_usable)))
        adult_scores = self._build_readings([(scores, self.values.value[scores])])
        return ScreenedValues(sizes, adult_scores, self.flags, self.undersized, has_length)

    def _cut_into_runs(self, is_wanted: Bools) -> Iterator[Ints]:
        """Yield the wanted rows in runs of whole groups."""
        starts = self.group.searchsorted(np.arange(0, len(self.burials), _AT_ONCE, dtype=np.int32)).tolist()
        for start, end in pairwise([*starts, len(is_wanted)]):
            yield start + np.flatnonzero(is_wanted[start:end])

    def _read_row(self, row: int) -> tuple[Fragment, Measurement]:
        return self.pieces.fragments[self.fragment[row]], self.values.measurements[row]

    def _check_limits(self, is_adult_size: Bools) -> tuple[Bools, dict[int, Flag]]:
        """Flag unreadable and implausible values. Return which rows are beyond the limits, and their flags by row."""
        is_small, is_large = self._compare_with_limits(is_adult_size)
        is_outside, implausible = is_small | is_large, {}
        for row in np.flatnonzero(is_outside | ~self.is_readable).tolist():
            group, (fragment, measurement) = int(self.group[row]), self._read_row(row)
            if not self.is_readable[row]:
                self.flags[group].append(flag_unreadable_value(fragment, measurement))
            elif not (measurement.status in ("pathological", "conflict") or MEASUREMENT_TYPES[measurement.key].signed):
                burial = self.burials[group]
                others = self.values.measurements[
                    slice(*self.group.searchsorted(np.array([group, group + 1], np.int32)))
                ]
                limits = load_plausible_limits(burial.site.reference)
                flag = implausible[row] = flag_implausible_value(burial, others, fragment, measurement, limits)
                self.flags[group].append(flag)
                self.undersized[group] |= is_small[row] and flag.suggestion is None
        return is_outside, implausible

    def _compare_with_limits(self, is_adult_size: Bools) -> tuple[Bools, Bools]:
        """Say which values are below and which above what adults measure. A confirmed value may be any size."""
        folders: dict[str, int] = {}
        folder = np.array([folders.setdefault(burial.site.reference, len(folders)) for burial in self.burials], np.intp)
        tables = np.array([tabulate_plausible_limits(name) for name in folders or [""]])
        is_small, is_large = np.zeros((2, len(is_adult_size)), dtype=bool)
        for rows in self._cut_into_runs(is_adult_size):
            table = folder[self.group[rows]] * len(CONDITION_NUMBER) + self.condition[rows]
            limits = tables.reshape(-1, 2).take(table * len(KEY_NUMBER) + self.values.key[rows], axis=0)
            limits[self.values.status[rows] == STATUS_NUMBER["confirmed"]] = ANY_SIZE
            value = self.values.value[rows]
            is_small[rows], is_large[rows] = value < limits[:, 0], value > limits[:, 1]
        return is_small, is_large

    def _check_scores(self, rows: Ints) -> Ints:
        """Flag among these scores and children's measurements, and return the rows that are on their scale."""
        if not len(rows):
            return rows
        key, value = self.values.key[rows], self.values.value[rows]
        is_valid = ~_IS_SCORE[key] | is_level(key, value)
        # Only a value that is off its scale, or differs from another of its key, can get a flag.
        _, first, number = np.unique(self.group[rows].astype(np.intp) * len(KEY_NUMBER) + key, True, True)
        is_doubtful = np.bincount(number, ~is_valid | (value != value[first][number])) > 0
        for group, own in groupby(rows[is_doubtful[number]].tolist(), self.group.item):
            self.flags[group] += check_scores([(self.piece.item(row), *self._read_row(row)) for row in own])
        return rows[is_valid]

    def _check_exchanges(self, is_compared: Bools, implausible: dict[int, Flag]) -> list[int]:
        """Flag the values that stand in another's place, instead of as implausible, and return their rows."""
        measurements, keys = self.values.measurements, np.where(is_compared, self.values.key, np.int16(NO_KEY))
        bones = (self.group * 3 + self.pieces.side[self.piece]) * 2 + (self.condition == CONDITION_NUMBER["calcined"])
        exchanges = find_exchanges(
            measurements, keys, self.values.value, bones, lambda row: self.burials[self.group[row]].site.code
        )
        for row, (other_key, other_row) in sorted(exchanges.items()):
            group, other = int(self.group[row]), None if other_row is None else measurements[other_row].value
            self.flags[group] = [flag for flag in self.flags[group] if flag is not implausible.get(row)]
            self.flags[group].append(flag_exchanged_value(*self._read_row(row), MEASUREMENT_KEYS[other_key], other))
        return list(exchanges)

    def _average_repeats(self, rows: Ints) -> tuple[Ints, Floats]:
        """Return one row for each measurement of each piece, and its mean. Flag the repeats that disagree."""
        key, values = self.values.key[rows], self.values.value[rows]
        takes = (self.piece[rows].astype(np.intp) * len(KEY_NUMBER) + key) * 2 + (
            self.condition[rows] == CONDITION_NUMBER["calcined"]
        )
        if np.diff(np.sort(takes)).all():
            return rows, values
        _, first, merged = np.unique(takes, True, True)
        rows, means = rows[first], np.bincount(merged, values) / np.bincount(merged)
        allowed = np.maximum(_REPEAT_MM, _REPEAT_SHARE * POWERS[key[first]] * means)
        is_disagreeing = np.bincount(merged, np.abs(values - means[merged]) > allowed[merged] / 2 + 1e-9) > 0
        repeats = defaultdict(list)
        for place in np.flatnonzero(is_disagreeing[merged]).tolist():
            repeats[merged.item(place)].append(values.item(place))
        for number, differing in sorted(repeats.items()):
            row = rows[number]
            fragments, name = self.pieces.list_fragments(self.piece[row]), MEASUREMENT_KEYS[self.values.key[row]]
            self.flags[int(self.group[row])].append(flag_disagreeing_repeats(fragments, name, differing))
        return rows, means

    def _build_readings(self, runs: Iterable[tuple[Ints, Floats]]) -> dict[Condition, Readings]:
        """Put runs of rows, each with their values, together by condition."""
        parts = defaultdict(list)
        for rows, values in runs:
            for condition in SCORED_CONDITIONS:
                is_own = self.condition[rows] == CONDITION_NUMBER[condition]
                if len(own := rows[is_own]):
                    group, piece = self.group[own].astype(np.intp), self.piece[own]
                    columns = group, piece, self.values.key[own], self.pieces.side[piece], values[is_own]
                    parts[condition].append(Readings.from_rows(len(self.burials), *columns))
        return {
            condition: Readings.concatenate(parts[condition]) for condition in SCORED_CONDITIONS if condition in parts
        }
