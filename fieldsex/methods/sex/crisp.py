"""CRISP: normal naive Bayes on 19 traits of calcined bone, with equal priors.

Waltenberger et al., doi:10.1371/journal.pone.0346813. Its patella labels are kept, though they are probably exchanged.
"""

from collections.abc import Sequence
from functools import cache
from itertools import compress
from typing import cast

import numpy as np

from fieldsex.methods.method import Method
from fieldsex.methods.published.cremation_traits import tabulate_traits
from fieldsex.methods.published.tables import load_published_table
from fieldsex.methods.readings import Bools, Floats, Readings, sigmoid
from fieldsex.methods.sex_results import SexResults
from fieldsex.results import MethodResult

# CRISP's own warnings, under its names for them, and how each is printed.
WARNINGS = {
    "few_features": "its traits disagree",
    "several_features": "its traits disagree",
    "outside_3sd": "a value beyond 3 SD",
}
_CRISP = load_published_table("crisp")
_LOGGED = np.array([row["scale"] == "log" for row in _CRISP.rows.values()])
_MEN, _WOMEN = _CRISP.numbers("male_mean", "male_sd"), _CRISP.numbers("female_mean", "female_sd")
_POOLED_MEAN, _POOLED_SD = _CRISP.numbers("pooled_mean_mm", "pooled_sd_mm")


def score(readings: Readings, thresholds: Sequence[float]) -> SexResults:
    """Add up the log-odds of each person's traits, as if the traits were independent."""
    people, values = tabulate_traits(readings)
    scaled = np.where(_LOGGED, np.log(values), values)
    log_odds = _log_density(scaled, *_MEN) - _log_density(scaled, *_WOMEN)
    p_male, raised = sigmoid(np.nansum(log_odds, axis=1)), _find_warnings(values, log_odds)
    return SexResults.from_probabilities(people, p_male, thresholds, list(map(_list_warnings, *raised.T.tolist())))


@cache
def _list_warnings(*is_raised: bool) -> dict[str, list[str]]:
    """Return a result's details. People with the same warnings share them, which saves memory in a large batch."""
    return {"warnings": list(compress(WARNINGS, is_raised))}


def describe(result: MethodResult) -> str:
    """Put the warnings into words."""
    return ", ".join(WARNINGS[warning] for warning in cast(list[str], result.details["warnings"]))


def _log_density(values: Floats, mean: Floats, sd: Floats) -> Floats:
    return -0.5 * ((values - mean) / sd) ** 2 - np.log(sd)


def _find_warnings(values: Floats, log_odds: Floats) -> Bools:
    """Return (people, WARNINGS): whether each warning is raised."""
    count, rows = (~np.isnan(values)).sum(axis=1), np.arange(len(values))
    alone = np.sort(log_odds, axis=1)  # the missing come last
    lowest, below, above, highest = sigmoid(alone[rows, [0 * count, (count - 1) // 2, count // 2, count - 1]])
    median = (below + above) / 2
    few = (count <= 4) & (highest - lowest > 0.33)
    several = (count >= 5) & (np.maximum(highest - median, median - lowest) > 0.25)
    outside = (np.abs(values - _POOLED_MEAN) > 3 * _POOLED_SD).any(axis=1)
    return np.column_stack([few, several, outside])


METHOD = Method("crisp", "CRISP", "sex", ("calcined",), score, describe, detail_columns=("warnings",), position=10)
