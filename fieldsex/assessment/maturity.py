"""Sizes that contradict an age: a child's bones taken for a woman's, or an adult's bone counted with a child."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.settings import load_references
from fieldsex.commingling.adult_size import CHILD, find_outgrown_values
from fieldsex.commingling.mni import Piece
from fieldsex.messages import Message, flag_sentences
from fieldsex.messages.flag_kinds import AGE_CONFLICT
from fieldsex.methods.normal_model.child_model import WITHHOLD_ABOVE, child_probability, load_child_model
from fieldsex.methods.normal_model.ranges import compute_curve
from fieldsex.methods.normal_model.reference import REFERENCE_NAMES, Reference
from fieldsex.methods.readings import KEY_NUMBER, MEASUREMENT_KEYS, Bools, Floats, Readings
from fieldsex.parsing.ages import format_age_classes
from fieldsex.records.burial import Burial, Condition
from fieldsex.records.site import Site
from fieldsex.results import Flag

# SDs below the average woman, over all of a person's measurements.
VERY_SMALL = 2.5  # fewer than 1 in 100 of Goldman's adults are so small
SMALL = 1.5  # enough, where another value is too small for any adult


def find_possible_children(
    sites: Sequence[Site], sizes: Mapping[Condition, Readings], ageless: Bools, undersized: Bools
) -> dict[int, Message]:
    """Return those of the `ageless` people whose bones may be a child's, each with the reason.

    The `undersized` have a further value that is too small for any adult. Children's proportions are known only for
    unburnt long bones, so people without such a length are judged by their size alone.
    """
    if not ageless.any():
        return {}
    small = measure_smallness([site.reference for site in sites], sizes)
    probability = np.full(len(sites), np.nan)
    if "unburnt" in sizes:
        by_setting = defaultdict(list)
        for person in np.flatnonzero(ageless & (small > 0) & (sizes["unburnt"].counts() > 0)).tolist():
            by_setting[sites[person].reference, sites[person].region].append(person)
        for setting, people in by_setting.items():
            adults = load_references(*setting)[REFERENCE_NAMES.index("unburnt")]
            probability[people] = child_probability(load_child_model(), adults, sizes["unburnt"].of(np.array(people)))
    reasons = list_child_reasons(probability, small, undersized)
    return {person: why for why, holds in reasons.items() for person in np.flatnonzero(holds & ageless).tolist()}


def list_child_reasons(probability: Floats, small: Floats, undersized: Bools) -> dict[Message, Bools]:
    """Return each reason to take a person for a child, with the people for whom it holds. A later one is stronger."""
    return {
        flag_sentences.very_small_bones(): np.isnan(probability) & (small > VERY_SMALL),
        flag_sentences.child_proportions(): (probability > WITHHOLD_ABOVE) & (small > 0),
        flag_sentences.undersized_value(): undersized & (small > SMALL),
    }


def measure_smallness(folders: Sequence[str], sizes: Mapping[Condition, Readings]) -> Floats:
    """Return how many SDs each person's values lie below the average woman's. `folders` name their references."""
    total, count = np.zeros((2, len(folders)))
    for folder in set(folders):
        is_own = np.array([own == folder for own in folders])
        for condition, readings in sizes.items():
            rows = readings.where(is_own[readings.person])
            median, spread = _tabulate_women(load_references(folder))[:, int(condition == "calcined")]
            total += np.bincount(rows.person, np.log(median[rows.key] / rows.value) / spread[rows.key], rows.people)
            count += np.bincount(rows.person, np.isfinite(spread)[rows.key], rows.people)
    return total / np.maximum(count, 1)


def flag_outgrown_bones(burial: Burial, pieces: Sequence[Piece]) -> Iterator[Flag]:
    """Yield one flag for all the bones of adult size that are counted as a child's or younger."""
    first_values, young_pieces = [], []
    for piece in pieces:
        if piece.age[1] <= CHILD:
            for _, values in groupby(find_outgrown_values(burial, piece, piece.age[1]), key=itemgetter(0)):
                first_values.append(next(values))
                young_pieces.append(piece)
    if first_values:
        piece, (fragment, measurement) = young_pieces[0], first_values[0]
        name, age = MEASUREMENT_TYPES[measurement.key].name, format_age_classes(piece.age)
        message = flag_sentences.outgrown_bone(fragment.name, name, measurement.value or 0, age)
        yield Flag(AGE_CONFLICT, message, tuple(fragment for fragment, _ in first_values), "size")


@lru_cache(maxsize=16)
def _tabulate_women(references: tuple[Reference, ...]) -> Floats:
    """Return women's medians and spreads, as (2, is calcined, key). Without a reference the spread is infinite."""
    found = np.array([np.ones((2, len(MEASUREMENT_KEYS))), np.full((2, len(MEASUREMENT_KEYS)), np.inf)])
    for reference in references:
        for key in reference.keys:
            curve = compute_curve(reference, key)
            found[:, int(reference.condition == "calcined"), KEY_NUMBER[key]] = curve.female, curve.spread
    return found
