"""The weighted mean of traits scored from -2 (very female) to 2 (very male), after Ferembach et al. 1979."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from fieldsex.formatting import format_count
from fieldsex.methods.method import Method
from fieldsex.methods.published.tables import load_published_table
from fieldsex.methods.readings import Readings
from fieldsex.results import AMBIGUOUS, MethodResult

_TABLE = load_published_table("ferembach_weights")
TRAITS, _WEIGHTS = _TABLE.names, _TABLE.numbers("weight")[0]
UNDETERMINED, FIRM = 0.3, 0.7  # distances of the index from zero


def score(readings: Readings, _: Sequence[float]) -> Iterator[tuple[int, MethodResult]]:
    """Give a sex and the index, with no probability. A trait is the mean of its sides."""
    readings = readings.with_keys(TRAITS)
    people = np.flatnonzero(readings.counts())
    scores = readings.of(people).table(TRAITS)
    scored = ~np.isnan(scores)
    indices = (np.nan_to_num(scores) @ _WEIGHTS / (scored @ _WEIGHTS)).round(9)
    for person, index, traits in zip(people.tolist(), indices.tolist(), scored.sum(axis=1).tolist(), strict=True):
        yield person, MethodResult(choose_word(index), None, {"index": index, "traits": traits})


def choose_word(index: float) -> str:
    """Return M or F for a firm index, M? or F? for a weaker one, and ambiguous near zero."""
    if abs(index) <= UNDETERMINED:
        return AMBIGUOUS
    return ("M" if index > 0 else "F") + ("" if abs(index) >= FIRM else "?")


def describe(result: MethodResult) -> str:
    """Give the index, and how many traits it rests on."""
    return f"index {result.details['index']:+.2f} from {format_count(cast(int, result.details['traits']), 'trait')}"


METHOD = Method(
    "ferembach",
    "Ferembach",
    "sex",
    ("unburnt", "calcined"),
    score,
    describe,
    detail_columns=("index",),
    reads_scores=True,
    position=5,
)
