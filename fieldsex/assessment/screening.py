"""From fragments to readings: what may be scored, and what is flagged instead."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fieldsex.anatomy import MEASURES
from fieldsex.anatomy.ages import ADULT, ANY_AGE
from fieldsex.assessment.maturity import CHILDLIKE, SMALL, childlike_flag, outgrown_flags, smallness
from fieldsex.assessment.settings import plausible
from fieldsex.assessment.slips import ANY_SIZE, disputed_flag, implausible_flag, unreadable_flag
from fieldsex.burial import SCORED, SCORED_CONDITIONS, Burial, Condition
from fieldsex.commingling.mni import Piece
from fieldsex.readings import KEY_NUMBER, KEYS, SIDE_NUMBER, UNSIDED, Bools, Floats, Ints, Readings
from fieldsex.results import Flag

_POWERS = np.array([max(measure.power, 1) for measure in MEASURES.values()])
_TAKES_MM, _TAKES_SHARE = 1.0, 0.05  # takes that differ by more than both of these are no mere error of measuring


@dataclass(frozen=True)
class Screened:
    readings: Readings  # each group is a person, and `fragment` is a place in `pieces`
    calcined: Bools  # for each row; the others are unburnt
    pieces: list[Piece]
    flags: dict[int, list[Flag]]  # by group

    def of(self, condition: Condition) -> Readings:
        return self.readings.where(self.calcined == (condition == "calcined"))


def screen(burials: Sequence[Burial], groups: Sequence[Sequence[Piece]]) -> Screened:
    """`groups[i]` are pieces of `burials[i]` to be read as one person.

    Non-adults, charred bone, and estimated, pathological or implausible values give no row, nor does a person of no
    stated age whose bones are a child's by size. Repeated takes of one piece give their mean.
    """
    pieces: list[Piece] = []
    rows: list[int] = []  # person, piece, key, side and whether calcined, one after another
    values: list[float] = []
    flags: dict[int, list[Flag]] = defaultdict(list)
    undersized = set()  # people with a value too small for an adult, which no slip of the pen explains
    for person, (burial, group) in enumerate(zip(burials, groups, strict=True)):
        limits = plausible(burial.site.reference)
        young = False
        for piece in group:
            adult = piece.age in (ANY_AGE, ADULT)
            young |= not adult
            for fragment in piece.fragments:
                condition = burial.condition_of(fragment)
                for take in fragment.measurements:
                    if take.value is None:
                        flags[person].append(unreadable_flag(fragment, take))
                        continue
                    if not adult:
                        continue
                    low, high = ANY_SIZE if take.status == "confirmed" else limits[condition].get(take.key, ANY_SIZE)
                    if low <= take.value <= high:
                        if take.status in SCORED and condition in SCORED_CONDITIONS:
                            side = SIDE_NUMBER[piece.side]
                            rows += (person, len(pieces), KEY_NUMBER[take.key], side, condition == "calcined")
                            values.append(take.value)
                    elif take.status not in ("pathological", "conflict") and not MEASURES[take.key].signed:
                        flags[person].append(flag := implausible_flag(burial, group, fragment, take, limits))
                        if take.value < low and flag.suggestion is None:
                            undersized.add(person)
            pieces.append(piece)
        if young:
            flags[person] += outgrown_flags(burial, group)
    table, means, disputed = _averaged(np.array(rows, dtype=np.intp).reshape(-1, 5), np.array(values))
    for (person, place, key, *_), takes in disputed:
        flags[person].append(disputed_flag(pieces[place], KEYS[key], takes))
    readings, calcined = _readings(len(groups), table, means)

    small = smallness([burial.site.reference for burial in burials], readings, calcined)
    scored = np.ones(len(groups), dtype=bool)
    for person in _childlike(groups, small, undersized):
        scored[person] = person not in undersized
        flags[person].append(childlike_flag(groups[person], withheld=person in undersized))
    kept = scored[readings.person]
    return Screened(readings.where(kept), calcined[kept], pieces, flags)


def _childlike(groups: Sequence[Sequence[Piece]], small: Floats, undersized: set[int]) -> Iterator[int]:
    """The people of no stated age whose bones may be a child's."""
    for person in np.flatnonzero(small > SMALL).tolist():
        is_ageless = all(piece.age == ANY_AGE for piece in groups[person])
        if is_ageless and (person in undersized or small[person] > CHILDLIKE):
            yield person


def _averaged(rows: Ints, values: Floats) -> tuple[Ints, Floats, list[tuple[list[int], Floats]]]:
    """One row for each piece's measurement, with the mean of its takes; and the rows whose takes disagree."""
    _, first, take = np.unique((rows[:, 1] * len(KEY_NUMBER) + rows[:, 2]) * 2 + rows[:, 4], True, True)
    rows, means = rows[first], np.bincount(take, values) / np.bincount(take)
    allowed = np.maximum(_TAKES_MM, _TAKES_SHARE * _POWERS[rows[:, 2]] * means)
    disputed = np.flatnonzero(np.bincount(take, np.abs(values - means[take]) > allowed[take] / 2 + 1e-9))
    return rows, means, [(rows[row].tolist(), values[take == row]) for row in disputed]


def _readings(people: int, rows: Ints, values: Floats) -> tuple[Readings, Bools]:
    """Put each person's rows in an order that does not depend on how they were entered."""
    order = np.lexsort((values, rows[:, 3], rows[:, 2], rows[:, 4], rows[:, 0]))
    (person, piece, key, side, calcined), values = rows[order].T.copy(), values[order]
    # The same measurement again on one side is another bone, never a second take.
    alike = (np.diff(person) == 0) & (np.diff(key) == 0) & (np.diff(calcined) == 0)
    for row in np.flatnonzero(alike) + 1:
        if side[row] <= side[row - 1]:
            side[row] = max(side[row - 1] + 1, UNSIDED)
    return Readings(people, person, piece, key, side, values), calcined == 1
