"""What the three methods for calcined bone share: the 19 scored traits, and figures listed trait by trait."""

from collections.abc import Iterator, Mapping
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldsex.methods.published.tables import load_published_table
from fieldsex.methods.readings import Bools, Floats, Readings

TRAITS = load_published_table("crisp").names
CAVAZZUTI = load_published_table("cavazzuti").only(TRAITS)


def tabulate_traits(readings: Readings) -> tuple[list[int], Floats]:
    """Return the people who have any trait, and their (people, 19) values.

    A value is the mean of the sides, or NaN where missing.
    """
    values = readings.table(TRAITS)
    people = np.flatnonzero(~np.isnan(values).all(axis=1))
    return people.tolist(), values[people]


class TraitDetails(Mapping[str, object]):
    """One person's `MethodResult.details`, with "traits": a dictionary from each measured trait to its figure.

    That dictionary is made only when it is read. In a large batch they would take more memory than the estimates.
    """

    __slots__ = ("_figures", "_measured", "_others", "_row")

    def __init__(self, figures: NDArray[Any], measured: Bools, row: int, others: Mapping[str, object] = {}) -> None:
        """`figures` and `measured` are (people, TRAITS), and `row` is this person's. `others` come before "traits"."""
        self._figures, self._measured, self._row, self._others = figures, measured, row, others

    def __getitem__(self, key: str) -> object:
        if key != "traits":
            return self._others[key]
        pairs = zip(TRAITS, self._figures[self._row].tolist(), strict=True)
        return dict(compress(pairs, self._measured[self._row].tolist()))

    def __iter__(self) -> Iterator[str]:
        return iter((*self._others, "traits"))

    def __len__(self) -> int:
        return len(self._others) + 1

    def __repr__(self) -> str:
        return repr(dict(self))
