"""CRISP: normal naive Bayes on 19 traits of calcined bone, with equal priors.

Waltenberger et al., doi:10.1371/journal.pone.0346813. Its labels for the patella are kept: see docs/published.md.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from fieldsex.methods.published.cremation_traits import traits_of
from fieldsex.methods.published.tables import load_published_table
from fieldsex.methods.readings import Floats, Ints, Readings, sigmoid
from fieldsex.results import MethodResult, choose_sex_word

WARNINGS = ("few_features", "several_features", "outside_3sd")
_RAISED = [tuple(name for bit, name in enumerate(WARNINGS) if bits >> bit & 1) for bits in range(8)]
_CRISP = load_published_table("crisp")
_LOGGED = np.array([row["scale"] == "log" for row in _CRISP.rows.values()])
_MEN, _WOMEN = _CRISP.numbers("male_mean", "male_sd"), _CRISP.numbers("female_mean", "female_sd")
_POOLED_MEAN, _POOLED_SD = _CRISP.numbers("pooled_mean_mm", "pooled_sd_mm")


def score(readings: Readings, thresholds: Sequence[float]) -> Iterator[tuple[int, MethodResult]]:
    people, values = traits_of(readings)
    scaled = np.where(_LOGGED, np.log(values), values)
    log_odds = _log_density(scaled, *_MEN) - _log_density(scaled, *_WOMEN)
    p_male, raised = sigmoid(np.nansum(log_odds, axis=1)), _warnings(values, log_odds)
    for person, p, bits in zip(people, p_male.tolist(), raised.tolist(), strict=True):
        yield person, MethodResult(choose_sex_word(p, thresholds[person]), p, {"warnings": list(_RAISED[bits])})


def _log_density(values: Floats, mean: Floats, sd: Floats) -> Floats:
    return -0.5 * ((values - mean) / sd) ** 2 - np.log(sd)


def _warnings(values: Floats, log_odds: Floats) -> Ints:
    """For each person, one bit for each of WARNINGS."""
    count, rows = (~np.isnan(values)).sum(axis=1), np.arange(len(values))
    alone = np.sort(log_odds, axis=1)  # the missing come last
    lowest, below, above, highest = sigmoid(alone[rows, [0 * count, (count - 1) // 2, count // 2, count - 1]])
    median = (below + above) / 2
    few = (count <= 4) & (highest - lowest > 0.33)
    several = (count >= 5) & (np.maximum(highest - median, median - lowest) > 0.25)
    outside = (np.abs(values - _POOLED_MEAN) > 3 * _POOLED_SD).any(axis=1)
    return few + 2 * several + 4 * outside
