"""A batch of people's usable measurements as columns: the form that every statistical method takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fieldsex.anatomy import MEASUREMENT_TYPES

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

MEASUREMENT_KEYS = tuple(MEASUREMENT_TYPES)
KEY_NUMBER = {key: number for number, key in enumerate(MEASUREMENT_KEYS)}
LEFT, RIGHT, UNSIDED = 0, 1, 2
SIDE_NUMBER = {"left": LEFT, "right": RIGHT, "": UNSIDED}


@dataclass(frozen=True)
class Readings:
    """One row per value, repeated takes already averaged, with each person's rows together and people in order."""

    people: int  # how many; some may have no row
    person: Ints  # this and the arrays below have one entry for each row
    fragment: Ints  # which physical fragment; the numbering is the caller's
    key: Ints  # an index into MEASUREMENT_KEYS
    side: Ints  # LEFT, RIGHT, UNSIDED, or UNSIDED + 1 for a second unsided copy of the same measurement
    value: Floats

    @classmethod
    def from_table(cls, keys: Sequence[str], values: Floats) -> Self:
        """Build from a table with NaN for missing values.

        It is (people, keys) for unsided bones, or (people, 2, keys) for left and right. Each bone counts as one
        fragment.
        """
        sided = values if values.ndim == 3 else values[:, None]
        person, side, column = np.nonzero(~np.isnan(sided))
        _, element = np.unique([MEASUREMENT_TYPES[key].element for key in keys], return_inverse=True)
        fragment = (person * 2 + side) * len(keys) + element[column]
        key = np.array([KEY_NUMBER[key] for key in keys], dtype=np.intp)[column]
        value = sided[person, side, column]
        return cls(len(values), person, fragment, key, side if values.ndim == 3 else side + UNSIDED, value)

    def where(self, rows: Bools | Ints) -> Self:
        """Keep only these rows. The people keep their numbers."""
        columns = (self.person, self.fragment, self.key, self.side)
        person, fragment, key, side = (column[rows] for column in columns)
        return type(self)(self.people, person, fragment, key, side, self.value[rows])

    def with_keys(self, keys: Sequence[str]) -> Self:
        """Keep only the rows of these measurements or scores."""
        return self.where(map_columns(keys)[self.key] >= 0)

    def of(self, people: Ints) -> Self:
        """Keep only these people, and number them from 0 in the order given."""
        starts = np.searchsorted(self.person, people)
        counts = np.searchsorted(self.person, people, side="right") - starts
        rows = np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        return replace(self.where(rows), people=len(people), person=np.repeat(np.arange(len(people)), counts))

    def regrouped(self, person: Ints, people: int) -> Self:
        """Give each row to the person named for it, out of so many `people`."""
        return replace(self, people=people, person=person).where(np.argsort(person, kind="stable"))

    def counts(self) -> Ints:
        """Return how many rows each person has."""
        return np.bincount(self.person, minlength=self.people)

    def table(self, keys: Sequence[str]) -> Floats:
        """Return (people, keys): the mean of each person's sides, or NaN where missing."""
        column = map_columns(keys)[self.key]
        cell, size = (self.person * len(keys) + column)[column >= 0], self.people * len(keys)
        total, count = np.bincount(cell, self.value[column >= 0], size), np.bincount(cell, minlength=size)
        return np.where(count > 0, total / np.maximum(count, 1), np.nan).reshape(self.people, len(keys))

    def blocks(self) -> Iterator[tuple[Ints, Ints]]:
        """Yield batches of b people who all have n rows, as their numbers (b,) and their rows (b, n).

        A batch is small enough for arrays of shape (b, n, n).
        """
        counts = self.counts()
        starts = np.cumsum(counts) - counts
        for n in np.flatnonzero(np.bincount(counts)[1:]) + 1:
            people = np.flatnonzero(counts == n)
            step = max(1, 500_000 // int(n) ** 2)
            for first in range(0, len(people), step):
                chunk = people[first : first + step]
                yield chunk, starts[chunk, None] + np.arange(n)


def map_columns(keys: Sequence[str]) -> Ints:
    """Return, for each of MEASUREMENT_KEYS, its index in `keys`, or -1."""
    columns = np.full(len(KEY_NUMBER), -1, dtype=np.intp)
    columns[[KEY_NUMBER[key] for key in keys]] = np.arange(len(keys))
    return columns


def sigmoid(log_odds: Floats) -> Floats:
    """Turn log-odds into a probability, without overflow and without the cost of importing scipy."""
    return np.exp(-np.logaddexp(0, -log_odds))
