"""The 12 discriminant functions for the unburnt patella of Bidmos et al., doi:10.1007/s00414-022-02899-7."""

from collections.abc import Iterator, Sequence

import numpy as np

from fieldsex.methods.method import Method
from fieldsex.methods.published.tables import load_published_table
from fieldsex.methods.readings import Floats, Readings, sigmoid
from fieldsex.results import MethodResult, choose_sex_word

_MOMENTS, _TABLE = load_published_table("patella_moments"), load_published_table("patella_functions")
KEYS, FUNCTIONS = _MOMENTS.names, _TABLE.names
_WEIGHTS = np.nan_to_num(_TABLE.numbers(*KEYS))  # (keys, functions)
_CONSTANTS, _ACCURACY = _TABLE.numbers("constant", "cross_validated_accuracy")
_DISTANCES = np.subtract(*_MOMENTS.numbers("male_mean", "female_mean")) @ _WEIGHTS  # between the sexes' mean scores


def compute_function_scores(values: Floats) -> Floats:
    """Turn (people, KEYS) in mm into (people, FUNCTIONS). Above 0 is male; NaN means that a value is missing."""
    return np.where(np.isnan(values) @ (_WEIGHTS != 0), np.nan, np.nan_to_num(values) @ _WEIGHTS + _CONSTANTS)


def score(readings: Readings, thresholds: Sequence[float]) -> Iterator[tuple[int, MethodResult]]:
    """Use the most accurate function that each person's measurements allow."""
    values = readings.table(KEYS)
    people = np.flatnonzero(~np.isnan(values).all(axis=1))
    scores = compute_function_scores(values[people])
    best = np.where(np.isnan(scores), 0, _ACCURACY).argmax(axis=1)
    chosen = scores[np.arange(len(people)), best]
    columns = (people, best, chosen, sigmoid(chosen * _DISTANCES[best]))
    for person, function, function_score, p in zip(*(column.tolist() for column in columns), strict=True):
        details = {"function": FUNCTIONS[function], "score": function_score}
        yield person, MethodResult(choose_sex_word(p, thresholds[person]), p, details)


def describe(result: MethodResult) -> str:
    """Name the function that was used, as in "stepwise function" or "function D1"."""
    function = str(result.details["function"]).replace("_", " ")
    return f"{function} function" if function.islower() else f"function {function}"


METHOD = Method("patella_dfa", "Patella functions", "sex", ("unburnt",), score, describe, position=40)
