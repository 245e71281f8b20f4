"""Sizes that contradict an age: a child's bones taken for a woman's, or an adult's bone counted with a child."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.settings import load_references
from fieldsex.commingling.adult_size import CHILD, outgrown
from fieldsex.commingling.mni import Piece, list_measured_fragments
from fieldsex.methods.normal_model.child_model import WITHHOLD_ABOVE, child_probability, load_child_model
from fieldsex.methods.normal_model.ranges import compute_curve
from fieldsex.methods.normal_model.reference import REFERENCE_NAMES, Reference
from fieldsex.methods.readings import KEY_NUMBER, MEASUREMENT_KEYS, Bools, Floats, Readings
from fieldsex.parsing.ages import format_age_classes
from fieldsex.records.burial import Burial
from fieldsex.records.site import Site
from fieldsex.results import Flag

# SDs below the average woman, over all of a person's measurements.
VERY_SMALL = 2.5  # fewer than 1 in 100 of Goldman's adults are so small
SMALL = 1.5  # enough, where another value is too small for any adult


def possible_children(
    sites: Sequence[Site], readings: Readings, calcined: Bools, ageless: Bools, undersized: Bools
) -> dict[int, str]:
    """Those of the `ageless` people whose bones may be a child's, each with the reason.

    The `undersized` have a further value that is too small for any adult. Children's proportions are known only for
    unburnt long bones, so people without such a length are judged by their size alone.
    """
    small = smallness([site.reference for site in sites], readings, calcined)
    candidates = np.flatnonzero(ageless & (small > 0))
    settings = [(sites[person].reference, sites[person].region) for person in candidates.tolist()]
    probability, unburnt = np.full(readings.people, np.nan), readings.where(~calcined)
    for setting in set(settings):
        people = candidates[[own == setting for own in settings]]
        adults = load_references(*setting)[REFERENCE_NAMES.index("unburnt")]
        probability[people] = child_probability(load_child_model(), adults, unburnt.of(people))
    reasons = child_reasons(probability, small, undersized)
    return {person: why for why, holds in reasons.items() for person in np.flatnonzero(holds & ageless).tolist()}


def child_reasons(probability: Floats, small: Floats, undersized: Bools) -> dict[str, Bools]:
    """Each reason to take a person for a child, with those for whom it holds. Nobody above the average woman is."""
    return {
        "These bones are very small even for a woman": np.isnan(probability) & (small > VERY_SMALL),
        "These bones could be a child's by their size and proportions": (probability > WITHHOLD_ABOVE) & (small > 0),
        "One value is too small for an adult and the others are small too": undersized & (small > SMALL),
    }


def smallness(folders: Sequence[str], readings: Readings, calcined: Bools) -> Floats:
    """How many SDs each person's values lie below the average woman's. `folders` name each person's references."""
    below, covered = np.zeros(len(readings.key)), np.zeros(len(readings.key))
    for folder in set(folders):
        rows = np.array([own == folder for own in folders])[readings.person]
        median, spread = _women(load_references(folder))[:, calcined[rows] * 1, readings.key[rows]]
        below[rows], covered[rows] = np.log(median / readings.value[rows]) / spread, np.isfinite(spread)
    total, count = (np.bincount(readings.person, column, readings.people) for column in (below, covered))
    return total / np.maximum(count, 1)


def possible_child_flag(group: Sequence[Piece], reason: str) -> Flag:
    message = (
        f"{reason}, and no age is recorded. A child's bones look female whatever its sex, so no sex is given. "
        "Record the age: “adult” is enough."
    )
    return Flag("possible_child", message, list_measured_fragments(group), "size")


def outgrown_flags(burial: Burial, group: Sequence[Piece]) -> Iterator[Flag]:
    """One flag for all the bones of adult size that are counted as a child's or younger."""
    young = (piece for piece in group if piece.age[1] <= CHILD)
    large = [(piece, *found) for piece in young for found in outgrown(burial, piece, piece.age[1])]
    if large:
        piece, fragment, take = large[0]
        message = (
            f"The {fragment.name} has the size of an adult's ({MEASUREMENT_TYPES[take.key].name} {take.value:g}), but its age "
            f"is taken as {format_age_classes(piece.age)}. Correct the age or, if it is a second person's, record it as adult."
        )
        fragments = tuple({id(fragment): fragment for _, fragment, _ in large}.values())
        yield Flag("age_conflict", message, fragments, "size")


@lru_cache(maxsize=16)
def _women(models: tuple[Reference, ...]) -> Floats:
    """(2, 2, KEYS): the median and the spread, for unburnt and calcined bone. With no curve the spread is infinite."""
    found = np.array([np.ones((2, len(MEASUREMENT_KEYS))), np.full((2, len(MEASUREMENT_KEYS)), np.inf)])
    for model in models:
        for key in model.keys:
            curve = compute_curve(model, key)
            found[:, int(model.condition == "calcined"), KEY_NUMBER[key]] = curve.female, curve.spread
    return found
