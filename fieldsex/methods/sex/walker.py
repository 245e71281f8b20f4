"""Three of the equations for scores of the skull in Walker 2008, Am J Phys Anthropol 136:39."""

from collections.abc import Iterator, Sequence

from fieldsex.methods.method import Method
from fieldsex.methods.published.trait_equations import apply_equation
from fieldsex.methods.readings import Readings
from fieldsex.results import MethodResult, choose_sex_word

EQUATIONS = (1, 3, 5)  # as the paper numbers them


def score(readings: Readings, thresholds: Sequence[float]) -> Iterator[tuple[int, MethodResult]]:
    """Use for each person the first equation whose scores they have."""
    results: dict[int, MethodResult] = {}
    for number in EQUATIONS:
        for person, p in apply_equation(f"walker_2008_{number}", readings).items():
            results.setdefault(person, MethodResult(choose_sex_word(p, thresholds[person]), p, {"equation": number}))
    yield from results.items()


def describe(result: MethodResult) -> str:
    """Name the equation that was used."""
    return f"equation {result.details['equation']}"


METHOD = Method("walker", "Walker, skull", "sex", ("unburnt",), score, describe, reads_scores=True, position=4)
