"""One logistic curve for each trait of calcined bone, after Waltenberger et al., doi:10.1371/journal.pone.0346813.

The curves are those that Cavazzuti's moments imply when the sexes share one variance. Traits are never multiplied:
a person's probability is that of the measured trait which separates the sexes best.
"""

from collections.abc import Sequence

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.methods.method import Method
from fieldsex.methods.published.cremation_traits import CAVAZZUTI, TraitDetails, tabulate_traits
from fieldsex.methods.readings import Floats, Readings, sigmoid
from fieldsex.methods.sex_results import SexResults
from fieldsex.results import MethodResult

_MEAN = CAVAZZUTI.numbers("male_mean", "female_mean")
_FREEDOM = CAVAZZUTI.numbers("male_n", "female_n") - 1
_VARIANCE = np.average(CAVAZZUTI.numbers("male_sd", "female_sd") ** 2, axis=0, weights=_FREEDOM)
MIDPOINTS, SLOPES = _MEAN.mean(axis=0), (_MEAN[0] - _MEAN[1]) / _VARIANCE
_SEPARATION = SLOPES * np.sqrt(_VARIANCE)


def score(readings: Readings, thresholds: Sequence[float]) -> SexResults:
    """Give each person the probability of their best trait, and list that of every trait."""
    people, values = tabulate_traits(readings)
    best = (~np.isnan(values) * _SEPARATION).argmax(axis=1)
    p_male = _compute_p_male(values)[np.arange(len(people)), best]
    return SexResults.from_probabilities(people, p_male, thresholds, TraitDetails(readings, _compute_p_male, best))


def _compute_p_male(values: Floats) -> Floats:
    return sigmoid(SLOPES * (values - MIDPOINTS))


def describe(result: MethodResult) -> str:
    """Name the trait that gave the probability."""
    return f"by {MEASUREMENT_TYPES[str(result.details['trait'])].title}"


METHOD = Method("logistic", "Logistic curves", "sex", ("calcined",), score, describe, in_brief_lists=False, position=30)
