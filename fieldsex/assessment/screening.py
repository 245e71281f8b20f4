"""From fragments to readings: what may be scored, and flags for what is unreadable or implausible."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fieldsex.anatomy import MEASURES
from fieldsex.anatomy.ages import ADULT, ANY_AGE
from fieldsex.assessment.maturity import CHILDLIKE, SMALL, childlike_flag, outgrown_flags, smallness
from fieldsex.assessment.settings import plausible
from fieldsex.bayes.ranges import Limits
from fieldsex.burial import SCORED, Burial, Condition, Fragment, Measurement
from fieldsex.commingling.mni import Piece, fragments_in
from fieldsex.readings import KEY_NUMBER, KEYS, SIDE_NUMBER, UNSIDED, Bools, Floats, Ints, Readings
from fieldsex.results import Flag
from fieldsex.words import capital

SCORED_CONDITIONS: tuple[Condition, ...] = ("calcined", "unburnt")
_ANY_SIZE = (1e-9, 1e12)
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
                        flags[person].append(_unreadable(fragment, take))
                        continue
                    if not adult:
                        continue
                    low, high = _ANY_SIZE if take.status == "confirmed" else limits[condition].get(take.key, _ANY_SIZE)
                    if low <= take.value <= high:
                        if take.status in SCORED and condition in SCORED_CONDITIONS:
                            side = SIDE_NUMBER[piece.side]
                            rows += (person, len(pieces), KEY_NUMBER[take.key], side, condition == "calcined")
                            values.append(take.value)
                    elif take.status not in ("pathological", "conflict") and not MEASURES[take.key].signed:
                        flags[person].append(flag := _implausible(burial, group, fragment, take, limits))
                        if take.value < low and flag.suggestion is None:
                            undersized.add(person)
            pieces.append(piece)
        if young:
            flags[person] += outgrown_flags(burial, group)
    table, means, disputed = _averaged(np.array(rows, dtype=np.intp).reshape(-1, 5), np.array(values))
    for (person, place, key, *_), takes in disputed:
        flags[person].append(_disputed(pieces[place], KEYS[key], takes))
    readings, calcined = _readings(len(groups), table, means)

    small, scored = (
        smallness([burial.site.reference for burial in burials], readings, calcined),
        np.ones(len(groups), bool),
    )
    for person in np.flatnonzero(small > SMALL).tolist():
        if all(piece.age == ANY_AGE for piece in groups[person]) and (
            person in undersized or small[person] > CHILDLIKE
        ):
            scored[person] = person not in undersized
            flags[person].append(childlike_flag(groups[person], withheld=person in undersized))
    return Screened(readings.where(kept := scored[readings.person]), calcined[kept], pieces, flags)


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


def _unreadable(fragment: Fragment, take: Measurement) -> Flag:
    message = f"{_place(fragment, take)}: “{take.text}” is not a measurement. It is kept as text and not scored."
    return Flag("unreadable", message, (fragment,), take.key, take)


def _disputed(piece: Piece, key: str, takes: Floats) -> Flag:
    message = (
        f"The {piece.fragments[0].name} has takes of its {MEASURES[key].name} that disagree "
        f"({' and '.join(f'{value:g}' for value in sorted(takes))}). Their mean is scored. "
        "Is one of them a slip, or another bone?"
    )
    return Flag("atypical", message, piece.fragments, key)


def _implausible(
    burial: Burial, group: Sequence[Piece], fragment: Fragment, take: Measurement, limits: dict[str, Limits]
) -> Flag:
    condition, unit = burial.condition_of(fragment), MEASURES[take.key].unit
    low, high = limits[condition].get(take.key, _ANY_SIZE)
    reach = (
        f"{_rounded(low, math.ceil)} to {_rounded(high, math.floor)} {unit}".strip()
        if take.key in limits[condition]
        else "above 0"
    )
    others = [other for part in fragments_in(group) for other in part.measurements]
    hint, suggestion = next(_slips(take, others, condition, limits), ("", None))
    message = (
        f"{_place(fragment, take)}: {take.value:g} is outside what {f'{condition} ' if condition else ''}adult bone "
        f"measures ({reach}). {hint}It is left out until corrected or confirmed."
    )
    return Flag("implausible", message, (fragment,), take.key, take, suggestion)


def _slips(
    take: Measurement, others: Sequence[Measurement], condition: Condition, limits: dict[str, Limits]
) -> Iterator[tuple[str, float | None]]:
    """The slips that would explain an implausible value, the likeliest first, each with the value that was meant."""

    def fits(key: str, value: float | None, condition: Condition = condition) -> bool:
        low, high = limits[condition].get(key, (math.inf, 0))
        return value is not None and low <= value <= high

    value, power = take.value or 0, MEASURES[take.key].power
    for other in others:
        if not fits(other.key, other.value) and fits(take.key, other.value) and fits(other.key, value):
            yield f"Was it exchanged with the {MEASURES[other.key].title}? ", other.value
    factors = [(10**power, "Is it in centimetres, for {}? "), (1000**power, "Is it in metres, for {}? ")]
    for factor, question in factors + [(10.0**shift, "Did you mean {}? ") for shift in (-1, -2, 1, 2, -3, 3)]:
        if fits(take.key, meant := float(f"{value * factor:.12g}")):
            yield question.format(f"{meant:g}"), meant
    for instead in SCORED_CONDITIONS:
        if fits(take.key, value, instead):
            yield (
                f"It would fit {instead} bone{' or a non-adult' * (instead == 'calcined')}: is that what it is? ",
                None,
            )
    if 0 < value < limits[condition].get(take.key, _ANY_SIZE)[0]:
        yield "Is it a non-adult's? ", None


def _place(fragment: Fragment, take: Measurement) -> str:
    what = f"{fragment.side} {MEASURES[take.key].title}".strip()
    where = take.source or fragment.place
    return capital(what) + (f" ({where})" if where else "")


def _rounded(limit: float, inward: Callable[[float], int]) -> str:
    step = 10.0 ** (math.floor(math.log10(limit)) - 2)
    return f"{inward(limit / step) * step:g}"
