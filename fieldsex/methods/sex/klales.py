"""The equation for three scores of the pubis: Klales et al. 2012, Am J Phys Anthropol 149:104."""

from collections.abc import Iterator, Sequence

from fieldsex.methods.method import Method
from fieldsex.methods.published.trait_equations import apply_equation
from fieldsex.methods.readings import Readings
from fieldsex.results import MethodResult, choose_sex_word


def score(readings: Readings, thresholds: Sequence[float]) -> Iterator[tuple[int, MethodResult]]:
    """Score the people who have the ventral arc, the subpubic contour and the ischiopubic ramus."""
    for person, p in apply_equation("klales_2012", readings).items():
        yield person, MethodResult(choose_sex_word(p, thresholds[person]), p)


METHOD = Method("klales", "Klales", "sex", ("unburnt",), score, reads_scores=True, position=2)
