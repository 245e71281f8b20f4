"""Sizes that contradict an age: a child's bones taken for a woman's, or an adult's bone counted with a child."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from fieldsex.anatomy import MEASURES
from fieldsex.anatomy.ages import CLASSES, age_name
from fieldsex.assessment.settings import references
from fieldsex.bayes.ranges import curve_of
from fieldsex.bayes.reference import Reference
from fieldsex.burial import SCORED, Burial, Condition, Fragment, Measurement
from fieldsex.commingling.mni import Piece, measured_in
from fieldsex.readings import KEY_NUMBER, KEYS, Bools, Floats, Readings
from fieldsex.results import Curve, Flag

# SDs below the average woman, over all of a person's measurements.
CHILDLIKE = 2.5  # fewer than 1 in 100 of Goldman's adults are so small
SMALL = 1.5  # enough, where another value is too small for any adult
_CHILD = CLASSES.index("child")


def smallness(folders: Sequence[str], readings: Readings, calcined: Bools) -> Floats:
    """How many SDs each person's values lie below the average woman's. `folders` name each person's references."""
    below, covered = np.zeros(len(readings.key)), np.zeros(len(readings.key))
    for folder in set(folders):
        rows = np.array([own == folder for own in folders])[readings.person]
        median, spread = _women(references(folder))[:, calcined[rows] * 1, readings.key[rows]]
        below[rows], covered[rows] = np.log(median / readings.value[rows]) / spread, np.isfinite(spread)
    total, count = (np.bincount(readings.person, column, readings.people) for column in (below, covered))
    return total / np.maximum(count, 1)


def childlike_flag(group: Sequence[Piece], withheld: bool) -> Flag:
    message = (
        "One value is too small for an adult and the others are small too, so this may be a non-adult, and nothing is "
        "scored. Record the age, or correct the value."
        if withheld
        else "These bones are very small even for a woman, and no age is recorded. A child's bones look female "
        "whatever its sex: record the age."
    )
    return Flag("atypical", message, measured_in(group), "age")


def outgrown_flags(burial: Burial, group: Sequence[Piece]) -> Iterator[Flag]:
    """One flag for all the bones of adult size that are counted as a child's or younger."""
    large = [(piece, *found) for piece in group if piece.age[1] <= _CHILD for found in _outgrown(burial, piece)]
    if large:
        piece, fragment, take = large[0]
        message = (
            f"The {fragment.name} has the size of an adult's ({MEASURES[take.key].name} {take.value:g}), but its age "
            f"is taken as {age_name(piece.age)}. Correct the age or, if it is a second person's, record it as adult."
        )
        fragments = tuple({id(fragment): fragment for _, fragment, _ in large}.values())
        yield Flag("age_conflict", message, fragments, "size")


def _outgrown(burial: Burial, piece: Piece) -> Iterator[tuple[Fragment, Measurement]]:
    curves = _curves(references())
    for fragment in piece.fragments:
        for take in fragment.measurements:
            curve = curves.get((burial.condition_of(fragment), take.key))
            if not curve or take.status not in SCORED:
                continue
            # A child of eleven can be as large as a small woman.
            if (take.value or 0) > ((curve.female + curve.male) / 2 if piece.age[1] == _CHILD else curve.low):
                yield fragment, take


@lru_cache(maxsize=16)
def _curves(models: tuple[Reference, ...]) -> dict[tuple[Condition, str], Curve]:
    return {(model.condition, key): curve_of(model, key) for model in models for key in model.keys}


@lru_cache(maxsize=16)
def _women(models: tuple[Reference, ...]) -> Floats:
    """(2, 2, KEYS): the median and the spread, for unburnt and calcined bone. With no curve the spread is infinite."""
    found = np.array([np.ones((2, len(KEYS))), np.full((2, len(KEYS)), np.inf)])
    for (condition, key), curve in _curves(models).items():
        found[:, int(condition == "calcined"), KEY_NUMBER[key]] = curve.female, curve.spread
    return found
