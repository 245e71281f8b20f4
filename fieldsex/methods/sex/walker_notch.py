"""The share of men at each score of the sciatic notch in Walker 2005, Am J Phys Anthropol 127:385."""

from collections.abc import Iterator, Sequence

import numpy as np

from fieldsex.methods.method import Method
from fieldsex.methods.published.tables import load_published_table
from fieldsex.methods.readings import Readings
from fieldsex.results import MethodResult, choose_sex_word

SCORES, P_MALE = load_published_table("sciatic_notch").numbers("score", "p_male")


def score(readings: Readings, thresholds: Sequence[float]) -> Iterator[tuple[int, MethodResult]]:
    """Look up each person's notch. The mean of two sides that differ falls between two rows of the table."""
    notch = readings.table(["sciatic_notch"])[:, 0]
    people = np.flatnonzero(~np.isnan(notch))
    for person, p in zip(people.tolist(), np.interp(notch[people], SCORES, P_MALE).tolist(), strict=True):
        yield person, MethodResult(choose_sex_word(p, thresholds[person]), p)


METHOD = Method(
    "walker_notch", "Walker, notch", "sex", ("unburnt",), score, reads_scores=True, in_brief_lists=False, position=3
)
