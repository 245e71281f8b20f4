"""Turn fragments into readings: decide which sizes may be scored, and flag those that may not."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.exchanges import find_exchanges
from fieldsex.assessment.maturity import find_possible_children, flag_outgrown_bones
from fieldsex.assessment.score_checks import check_scores
from fieldsex.assessment.settings import load_plausible_limits
from fieldsex.assessment.value_flags import (
    ANY_SIZE,
    flag_disagreeing_repeats,
    flag_exchanged_value,
    flag_implausible_value,
    flag_unreadable_value,
)
from fieldsex.commingling.mni import Piece, list_measured_fragments
from fieldsex.messages import flag_sentences
from fieldsex.messages.flag_kinds import POSSIBLE_CHILD
from fieldsex.methods.published.stature_equations import ERROR_SD as STATURE_LENGTHS
from fieldsex.methods.readings import KEY_NUMBER, MEASUREMENT_KEYS, SIDE_NUMBER, UNSIDED, Bools, Floats, Ints, Readings
from fieldsex.parsing.ages import ADULT, ANY_AGE
from fieldsex.records.burial import SCORED_CONDITIONS, SCORED_STATUSES, Burial, Condition, Fragment, Measurement
from fieldsex.results import Flag

_REPEAT_MM, _REPEAT_SHARE = 1.0, 0.05  # repeats that differ by more than both of these get a flag


@dataclass(frozen=True)
class ScreenedValues:
    """The sizes that may be scored, and the flags for the others."""

    readings: Readings  # each group is a person, and `fragment` is a place in `pieces`
    calcined: Bools  # for each row; the others are unburnt
    pieces: list[Piece]
    flags: dict[int, list[Flag]]  # by group
    undersized: Bools  # for each group: it has a value too small for an adult, which no typing mistake explains
    with_lengths: frozenset[int]  # the groups with a length that stature could use, whether or not it is usable
    possible_children: frozenset[int] = frozenset()  # the groups whose rows were taken out for their size

    def of(self, condition: Condition) -> Readings:
        """Return the readings of calcined or of unburnt bone."""
        return self.readings.where(self.calcined == (condition == "calcined"))


def screen_values(burials: Sequence[Burial], groups: Sequence[Sequence[Piece]]) -> ScreenedValues:
    """Read each of `groups` as one person. `groups[i]` are pieces of `burials[i]`.

    Scores, non-adults, charred bone, and estimated, pathological, implausible or exchanged values give no row. A
    measurement that was repeated on one piece gives the mean.
    """
    pieces: list[Piece] = []
    rows = array("q")  # person, piece, key, side and whether calcined, one after another
    measurements: list[Measurement] = []  # of each row
    implausible: dict[int, Flag] = {}  # by row
    flags: dict[int, list[Flag]] = defaultdict(list)
    not_adult_sizes = {key for key, kind in MEASUREMENT_TYPES.items() if kind.is_score or kind.evidence == "child_age"}
    with_lengths = set()
    undersized = np.zeros(len(groups), dtype=bool)
    for person, (burial, group) in enumerate(zip(burials, groups, strict=True)):
        limits = load_plausible_limits(burial.site.reference)
        young, others = False, []
        for piece in group:
            adult = piece.age in (ANY_AGE, ADULT)
            young |= not adult
            place, side = len(pieces), SIDE_NUMBER[piece.side]
            for fragment in piece.fragments:
                condition = burial.condition_of(fragment)
                limits_here, is_scored = limits[condition], condition in SCORED_CONDITIONS
                is_calcined = condition == "calcined"
                for measurement in fragment.measurements:
                    key, value, status = measurement.key, measurement.value, measurement.status
                    if value is None:
                        flags[person].append(flag_unreadable_value(fragment, measurement))
                        continue
                    if key in not_adult_sizes:
                        others.append((piece, fragment, measurement))
                        continue
                    if key in STATURE_LENGTHS:
                        with_lengths.add(person)
                    if not adult:
                        continue
                    low, high = limits_here.get(key, ANY_SIZE) if status != "confirmed" else ANY_SIZE
                    if not low <= value <= high:
                        if status in ("pathological", "conflict") or MEASUREMENT_TYPES[key].signed:
                            continue
                        flag = flag_implausible_value(burial, group, fragment, measurement, limits)
                        flags[person].append(flag)
                        undersized[person] |= value < low and flag.suggestion is None
                        if value <= 0 or status not in SCORED_STATUSES or not is_scored:
                            continue
                        implausible[len(measurements)] = flag  # it keeps its row until exchanges have been looked for
                    if is_scored and status in SCORED_STATUSES:
                        rows.extend((person, place, KEY_NUMBER[key], side, is_calcined))
                        measurements.append(measurement)
            pieces.append(piece)
        if others:
            flags[person] += check_scores(others)
        if young:
            flags[person] += flag_outgrown_bones(burial, group)

    table, values = (
        np.asarray(rows, dtype=np.intp).reshape(-1, 5),
        np.array([measurement.value for measurement in measurements], dtype=float),
    )
    bones = (table[:, 0] * len(SIDE_NUMBER) + table[:, 3]) * 2 + table[:, 4]
    sites = np.array([burial.site.code for burial in burials], dtype=object)[table[:, 0]].tolist()
    exchanges = find_exchanges(measurements, table[:, 2], values, bones, sites)
    for row, (other_key, other_row) in sorted(exchanges.items()):
        person, place = table[row, :2].tolist()
        other = None if other_row is None else measurements[other_row].value
        flags[person] = [flag for flag in flags[person] if flag is not implausible.get(row)]
        flags[person].append(
            flag_exchanged_value(
                _find_holder(pieces[place], measurements[row]), measurements[row], MEASUREMENT_KEYS[other_key], other
            )
        )
    usable = np.ones(len(measurements), dtype=bool)
    usable[[*implausible, *exchanges]] = False

    table, values = table[usable], values[usable]
    del rows, bones, sites, measurements  # in a large batch, these would double the peak of memory
    table, means, disagreeing = _average_repeats(table, values)
    for (person, place, key_number, *_), differing in disagreeing:
        flags[person].append(flag_disagreeing_repeats(pieces[place], MEASUREMENT_KEYS[key_number], differing))
    return ScreenedValues(
        *build_readings(len(groups), table, means), pieces, flags, undersized, frozenset(with_lengths)
    )


def withhold_possible_children(
    screened: ScreenedValues, burials: Sequence[Burial], groups: Sequence[Sequence[Piece]], mature: Sequence[bool]
) -> ScreenedValues:
    """Replace with a flag the rows of each person with no age and no sign of maturity whose bones may be a child's."""
    ageless = np.array([all(piece.age == ANY_AGE for piece in group) for group in groups], dtype=bool)
    ageless &= ~np.array(mature, dtype=bool)
    sites = [burial.site for burial in burials]
    children = find_possible_children(sites, screened.readings, screened.calcined, ageless, screened.undersized)
    for person in np.flatnonzero(ageless & screened.undersized & (screened.readings.counts() == 0)).tolist():
        # With no other size to judge by, the scores alone would give a sex.
        if any(
            MEASUREMENT_TYPES[m.key].is_score for f in list_measured_fragments(groups[person]) for m in f.measurements
        ):
            children[person] = flag_sentences.only_size_too_small()
    flags = screened.flags | {
        person: [
            *screened.flags.get(person, ()),
            Flag(POSSIBLE_CHILD, reason, list_measured_fragments(groups[person]), "size"),
        ]
        for person, reason in children.items()
    }
    kept = ~np.isin(screened.readings.person, list(children))
    return replace(
        screened,
        readings=screened.readings.where(kept),
        calcined=screened.calcined[kept],
        flags=flags,
        possible_children=frozenset(children),
    )


def _find_holder(piece: Piece, measurement: Measurement) -> Fragment:
    return next(fragment for fragment in piece.fragments if measurement in fragment.measurements)


def _average_repeats(rows: Ints, values: Floats) -> tuple[Ints, Floats, list[tuple[list[int], Floats]]]:
    """Return one row for each measurement of each piece, the means, and the rows whose repeats disagree."""
    _, first, merged = np.unique((rows[:, 1] * len(KEY_NUMBER) + rows[:, 2]) * 2 + rows[:, 4], True, True)
    rows, means = rows[first], np.bincount(merged, values) / np.bincount(merged)
    powers = np.array([max(kind.power, 1) for kind in MEASUREMENT_TYPES.values()])
    allowed = np.maximum(_REPEAT_MM, _REPEAT_SHARE * powers[rows[:, 2]] * means)
    disagreeing = np.flatnonzero(np.bincount(merged, np.abs(values - means[merged]) > allowed[merged] / 2 + 1e-9))
    return rows, means, [(rows[row].tolist(), values[merged == row]) for row in disagreeing]


def build_readings(people: int, rows: Ints, values: Floats) -> tuple[Readings, Bools]:
    """Build readings from rows of (person, piece, key, side, is calcined), and say which are calcined.

    Their order does not depend on the order in which they were entered.
    """
    order = np.lexsort((values, rows[:, 3], rows[:, 2], rows[:, 4], rows[:, 0]))
    (person, piece, key, side, calcined), values = rows[order].T.copy(), values[order]
    # The same measurement again on one side is another bone, never a repeat.
    alike = (np.diff(person) == 0) & (np.diff(key) == 0) & (np.diff(calcined) == 0)
    for row in np.flatnonzero(alike) + 1:
        if side[row] <= side[row - 1]:
            side[row] = max(side[row - 1] + 1, UNSIDED)
    return Readings(people, person, piece, key, side, values), calcined == 1
