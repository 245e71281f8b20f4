"""One sex method's results for a whole batch, as columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isnan
from typing import Self

import numpy as np

from fieldsex.methods.readings import Floats, Ints
from fieldsex.results import MethodResult, choose_sex_word


@dataclass(frozen=True)
class SexResults:
    """A row for each person who has a result. Iterating gives (person, result), as `Method.score` promises.

    A method that answers for most rows of a large table returns this, which is far smaller than its MethodResults.
    """

    people: Ints
    sexes: Sequence[str]
    p_male: Floats  # NaN where the method gives no probability
    details: Sequence[Mapping[str, object]]

    @classmethod
    def from_probabilities(
        cls, people: Ints, p_male: Floats, thresholds: Sequence[float], details: Sequence[Mapping[str, object]]
    ) -> Self:
        """Name each person's sex by their own threshold."""
        own_thresholds = [thresholds[person] for person in people.tolist()]
        return cls(people, list(map(choose_sex_word, p_male.tolist(), own_thresholds)), p_male, details)

    @classmethod
    def collect(cls, pairs: Iterable[tuple[int, object]]) -> "SexResults":
        """Turn whatever a method's `score` returned into columns."""
        if isinstance(pairs, SexResults):
            return pairs
        results = {person: result for person, result in pairs if isinstance(result, MethodResult)}
        return cls(
            np.array(list(results), dtype=np.intp),
            [result.sex for result in results.values()],
            np.array([result.p_male for result in results.values()], dtype=float),
            [result.details for result in results.values()],
        )

    def build_result(self, row: int) -> MethodResult:
        p_male = self.p_male.item(row)
        return MethodResult(self.sexes[row], None if isnan(p_male) else p_male, self.details[row])

    def list_values(self, key: str) -> Sequence[object]:
        """Return a column: "sex", "p_male" or a key of the details. None is no value."""
        if key == "sex":
            return self.sexes
        if key == "p_male":
            return [None if isnan(p) else p for p in self.p_male.tolist()]
        return [details.get(key) for details in self.details]

    def __iter__(self) -> Iterator[tuple[int, MethodResult]]:
        return ((person, self.build_result(row)) for row, person in enumerate(self.people.tolist()))
