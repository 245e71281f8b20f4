"""The published methods, reproduced so that they can be cited. Each is a module with one function of one shape."""

from collections.abc import Callable, Iterator, Sequence

from fieldsex.methods.readings import Readings
from fieldsex.methods.sex import crisp, cutoff, logistic, longbone_ensemble, patella_dfa, patella_stack
from fieldsex.records.burial import Condition
from fieldsex.results import MethodResult

# From readings and each person's threshold, to (person, answer) for those who have what the method reads.
Method = Callable[[Readings, Sequence[float]], Iterator[tuple[int, MethodResult]]]

METHODS: dict[Condition, dict[str, Method]] = {
    "calcined": {"crisp": crisp.score, "cutoff": cutoff.score, "logistic": logistic.score},
    "unburnt": {
        "patella_dfa": patella_dfa.score,
        "patella_stack": patella_stack.score,
        "longbone_ensemble": longbone_ensemble.score,
    },
}


def score(readings: Readings, condition: Condition, thresholds: Sequence[float]) -> list[dict[str, MethodResult]]:
    """For each person, the answer of every method that applies, by its name."""
    found: list[dict[str, MethodResult]] = [{} for _ in range(readings.people)]
    for name, method in METHODS.get(condition, {}).items():
        for person, answer in method(readings, thresholds):
            found[person][name] = answer
    return found
