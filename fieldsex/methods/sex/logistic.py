"""One logistic curve for each trait of calcined bone, after Waltenberger et al., doi:10.1371/journal.pone.0346813.

The curves are those that Cavazzuti's moments imply when the sexes share one variance. Traits are never multiplied:
a person's probability is that of the measured trait which separates the sexes best.
"""

from collections.abc import Sequence

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.methods.method import Method
from fieldsex.methods.published.cremation_traits import CAVAZZUTI, TraitDetails, tabulate_traits
from fieldsex.methods.readings import Readings, sigmoid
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
    measured = ~np.isnan(values)
    p_male = sigmoid(np.where(measured, SLOPES * (values - MIDPOINTS), 0))
    best = (measured * _SEPARATION).argmax(axis=1)
    p_best = p_male[np.arange(len(people)), best]
    return SexResults.from_probabilities(people, p_best, thresholds, TraitDetails(p_male, measured, best))


def describe(result: MethodResult) -> str:
    """Name the trait that gave the probability."""
    return f"by {MEASUREMENT_TYPES[str(result.details['trait'])].title}"


METHOD = Method("logistic", "Logistic curves", "sex", ("calcined",), score, describe, in_brief_lists=False, position=30)
