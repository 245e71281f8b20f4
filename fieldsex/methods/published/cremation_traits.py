"""What the three methods for calcined bone share: the 19 scored traits, and figures listed trait by trait."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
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

    The figures are worked out only when somebody's are read. In a large batch they would outweigh the estimates.
    """

    readings: Readings
    compute_figures: Callable[[Floats], NDArray[Any]]  # from the values of `tabulate_traits`, in their shape
    deciding: Ints | None = None  # for each person, the trait to name as "trait"

    @cached_property
    def _figures(self) -> tuple[NDArray[Any], Bools]:
        values = tabulate_traits(self.readings)[1]
        return self.compute_figures(values), ~np.isnan(values)

    def __getitem__(self, row: Any) -> Any:
        figures, measured = self._figures
        traits = dict(compress(zip(TRAITS, figures[row].tolist(), strict=True), measured[row].tolist()))
        return {"traits": traits} if self.deciding is None else {"trait": TRAITS[self.deciding[row]], "traits": traits}

    def __len__(self) -> int:
        return len(self._figures[0])
