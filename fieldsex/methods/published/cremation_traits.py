"""What the three methods for calcined bone share: the 19 scored traits, and figures listed trait by trait."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldsex.methods.published.tables import load_published_table
from fieldsex.methods.readings import Bools, Floats, Ints, Readings

TRAITS = load_published_table("crisp").names
CAVAZZUTI = load_published_table("cavazzuti").only(TRAITS)


def tabulate_traits(readings: Readings) -> tuple[Ints, Floats]:
    """Return the people who have any trait, and their (people, 19) values.

    A value is the mean of the sides, or NaN where missing.
    """
    values = readings.table(TRAITS)
    people = np.flatnonzero(~np.isnan(values).all(axis=1))
    return people, values[people]


@dataclass(frozen=True)
class TraitDetails(Sequence[Mapping[str, object]]):
    """Each person's `MethodResult.details`, with "traits": a dictionary from each measured trait to its figure.

    A person's are made only when they are read. In a large batch they would take more memory than the estimates.
    """

    figures: NDArray[Any]  # (people, TRAITS)
    measured: Bools  # the same
    deciding: Ints | None = None  # for each person, the trait to name as "trait"

    def __getitem__(self, row: Any) -> Any:
        pairs = zip(TRAITS, self.figures[row].tolist(), strict=True)
        traits = dict(compress(pairs, self.measured[row].tolist()))
        return {"traits": traits} if self.deciding is None else {"trait": TRAITS[self.deciding[row]], "traits": traits}

    def __len__(self) -> int:
        return len(self.figures)
