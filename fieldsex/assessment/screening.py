"""From fragments to readings: what may be scored, and what is flagged instead."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.exchanges import find_exchanges
from fieldsex.assessment.maturity import outgrown_flags, possible_child_flag, possible_children
from fieldsex.assessment.settings import load_plausible_limits
from fieldsex.assessment.value_flags import ANY_SIZE, disputed_flag, exchanged_flag, implausible_flag, unreadable_flag
from fieldsex.commingling.mni import Piece
from fieldsex.methods.readings import KEY_NUMBER, MEASUREMENT_KEYS, SIDE_NUMBER, UNSIDED, Bools, Floats, Ints, Readings
from fieldsex.parsing.ages import ADULT, ANY_AGE
from fieldsex.records.burial import SCORED_CONDITIONS, SCORED_STATUSES, Burial, Condition, Fragment, Measurement
from fieldsex.results import Flag

_POWERS = np.array([max(measure.power, 1) for measure in MEASUREMENT_TYPES.values()])
_TAKES_MM, _TAKES_SHARE = 1.0, 0.05  # takes that differ by more than both of these are no mere error of measuring


@dataclass(frozen=True)
class Screened:
    readings: Readings  # each group is a person, and `fragment` is a place in `pieces`
    calcined: Bools  # for each row; the others are unburnt
    pieces: list[Piece]
    flags: dict[int, list[Flag]]  # by group
    undersized: Bools  # for each group: it has a value too small for an adult, which no slip of the pen explains

    def of(self, condition: Condition) -> Readings:
        return self.readings.where(self.calcined == (condition == "calcined"))


def screen(burials: Sequence[Burial], groups: Sequence[Sequence[Piece]]) -> Screened:
    """`groups[i]` are pieces of `burials[i]` to be read as one person.

    Non-adults, charred bone, and estimated, pathological, implausible or exchanged values give no row. Repeated
    takes of one piece give their mean.
    """
    pieces: list[Piece] = []
    rows: list[int] = []  # person, piece, key, side and whether calcined, one after another
    takes: list[Measurement] = []  # of each row
    implausible: dict[int, Flag] = {}  # by row
    flags: dict[int, list[Flag]] = defaultdict(list)
    undersized = np.zeros(len(groups), dtype=bool)
    for person, (burial, group) in enumerate(zip(burials, groups, strict=True)):
        limits = load_plausible_limits(burial.site.reference)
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
                    if not low <= take.value <= high:
                        if take.status in ("pathological", "conflict") or MEASUREMENT_TYPES[take.key].signed:
                            continue
                        flags[person].append(flag := implausible_flag(burial, group, fragment, take, limits))
                        undersized[person] |= take.value < low and flag.suggestion is None
                        if take.value <= 0 or take.status not in SCORED_STATUSES or condition not in SCORED_CONDITIONS:
                            continue
                        implausible[len(takes)] = flag
                    if take.status in SCORED_STATUSES and condition in SCORED_CONDITIONS:
                        side = SIDE_NUMBER[piece.side]
                        rows += (person, len(pieces), KEY_NUMBER[take.key], side, condition == "calcined")
                        takes.append(take)
            pieces.append(piece)
        if young:
            flags[person] += outgrown_flags(burial, group)

    table, values = np.array(rows, dtype=np.intp).reshape(-1, 5), np.array([take.value for take in takes], dtype=float)
    bones = (table[:, 0] * len(SIDE_NUMBER) + table[:, 3]) * 2 + table[:, 4]
    sites = np.array([burial.site.code for burial in burials], dtype=object)[table[:, 0]].tolist()
    exchanges = find_exchanges(takes, table[:, 2], values, bones, sites)
    for row, (other_key, other_row) in sorted(exchanges.items()):
        person, place = table[row, :2].tolist()
        other = None if other_row is None else takes[other_row]
        flags[person] = [flag for flag in flags[person] if flag is not implausible.get(row)]
        flags[person].append(
            exchanged_flag(_holder(pieces[place], takes[row]), takes[row], MEASUREMENT_KEYS[other_key], other)
        )
    usable = np.ones(len(takes), dtype=bool)
    usable[[*implausible, *exchanges]] = False

    table, means, disputed = _averaged(table[usable], values[usable])
    for (person, place, key, *_), differing in disputed:
        flags[person].append(disputed_flag(pieces[place], MEASUREMENT_KEYS[key], differing))
    return Screened(*_readings(len(groups), table, means), pieces, flags, undersized)


def without_children(screened: Screened, burials: Sequence[Burial], groups: Sequence[Sequence[Piece]]) -> Screened:
    """With a flag in place of the rows of each person of no recorded age whose bones may be a child's."""
    ageless = np.array([all(piece.age == ANY_AGE for piece in group) for group in groups], dtype=bool)
    sites = [burial.site for burial in burials]
    children = possible_children(sites, screened.readings, screened.calcined, ageless, screened.undersized)
    flags = screened.flags | {
        person: [*screened.flags.get(person, ()), possible_child_flag(groups[person], reason)]
        for person, reason in children.items()
    }
    kept = ~np.isin(screened.readings.person, list(children))
    return replace(screened, readings=screened.readings.where(kept), calcined=screened.calcined[kept], flags=flags)


def _holder(piece: Piece, take: Measurement) -> Fragment:
    return next(fragment for fragment in piece.fragments if take in fragment.measurements)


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
