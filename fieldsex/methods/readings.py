"""A batch of people's usable measurements as columns: the form that every statistical method takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.progress import checkpoint

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
AnyInts = NDArray[np.integer[Any]]

MEASUREMENT_KEYS = tuple(MEASUREMENT_TYPES)
KEY_NUMBER = {key: number for number, key in enumerate(MEASUREMENT_KEYS)}
LEFT, RIGHT, UNSIDED = 0, 1, 2
SIDE_NUMBER = {"left": LEFT, "right": RIGHT, "": UNSIDED}
IS_SECTION = np.array([kind.section for kind in MEASUREMENT_TYPES.values()])  # by key: one of a scan's values
POWERS = np.array([max(kind.power, 1) for kind in MEASUREMENT_TYPES.values()])  # by key: 2 for an area, and so on


@dataclass(frozen=True)
class Readings:
    """One row per value, repeated takes already averaged, with each person's rows together and people in order."""

    people: int  # how many; some may have no row
    person: Ints  # this and the arrays below have one entry for each row
    fragment: AnyInts  # which physical fragment; the numbering is the caller's
    key: AnyInts  # an index into MEASUREMENT_KEYS
    side: AnyInts  # LEFT, RIGHT, UNSIDED, or UNSIDED + 1 for a second unsided copy of the same measurement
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

    @classmethod
    def from_rows(
        cls, people: int, person: Ints, fragment: AnyInts, key: AnyInts, side: AnyInts, value: Floats
    ) -> Self:
        """Build from rows in any order. The result does not depend on that order."""
        side_count = int(side.max(initial=0)) + 1
        place = (person * len(KEY_NUMBER) + key) * side_count + side
        order = np.argsort(place, kind="stable")
        is_again = np.diff(place[order]) == 0
        if is_again.any():
            order = np.lexsort((value, place))
        sides = side[order].astype(np.int32)
        if is_again.any():  # the same measurement again on one side is another bone, never a repeat
            measured = place[order] // side_count
            alike = (np.diff(measured) == 0) & np.isin(measured[1:], measured[1:][is_again])
            for row in np.flatnonzero(alike) + 1:
                if sides[row] <= sides[row - 1]:
                    sides[row] = max(sides[row - 1] + 1, UNSIDED)
        return cls(
            people, person[order], fragment[order].astype(np.int32), key[order].astype(np.int16), sides, value[order]
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Put readings of the same people end to end."""
        if len(parts) == 1:
            return parts[0]
        columns = zip(*((part.person, part.fragment, part.key, part.side, part.value) for part in parts), strict=True)
        return cls(parts[0].people, *map(np.concatenate, columns))

    @classmethod
    def empty(cls, people: int) -> Self:
        nothing = np.zeros(0, dtype=np.intp)
        return cls(people, nothing, nothing, nothing, nothing, np.zeros(0))

    def where(self, rows: Bools | Ints) -> Self:
        """Keep only these rows. The people keep their numbers."""
        if rows.dtype == bool:
            if np.count_nonzero(rows) == len(rows):
                return self
            rows = rows.nonzero()[0]
        columns = self.person[rows], self.fragment[rows], self.key[rows], self.side[rows]
        return type(self)(self.people, *columns, self.value[rows])

    def with_keys(self, keys: Sequence[str]) -> Self:
        """Keep only the rows of these measurements or scores."""
        return self.where(map_columns(keys)[self.key] >= 0)

    def of(self, people: Ints) -> Self:
        """Keep only these people, and number them from 0 in the order given."""
        starts = self.person.searchsorted(people)
        counts = self.person.searchsorted(people, side="right") - starts
        rows = (starts - counts.cumsum() + counts).repeat(counts)
        rows += np.arange(len(rows))
        person = np.arange(len(people)).repeat(counts)
        return type(self)(len(people), person, self.fragment[rows], self.key[rows], self.side[rows], self.value[rows])

    def split(self, people: int) -> Iterator[tuple[int, Self]]:
        """Yield runs of so many people, numbered from 0, each with the number that its first person has here."""
        for first in range(0, self.people, people):
            rows = slice(*self.person.searchsorted([first, first + people]))
            columns = self.fragment[rows], self.key[rows], self.side[rows], self.value[rows]
            yield first, type(self)(min(people, self.people - first), self.person[rows] - first, *columns)

    def regrouped(self, person: Ints, people: int) -> Self:
        """Give each row to the person named for it, out of so many `people`."""
        return replace(self, people=people, person=person).where(np.argsort(person, kind="stable"))

    def counts(self) -> Ints:
        """Return how many rows each person has."""
        return np.bincount(self.person, minlength=self.people)

    def table(self, keys: Sequence[str]) -> Floats:
        """Return (people, keys): the mean of each person's sides, or NaN where missing."""
        column = map_columns(keys)[self.key]
        rows, size = (column >= 0).nonzero()[0], self.people * len(keys)
        table = np.full(size, np.nan)
        if len(rows):
            cell = self.person[rows] * len(keys) + column[rows]
            table[cell] = np.bincount(cell, self.value[rows])[cell] / np.bincount(cell)[cell]
        return table.reshape(self.people, len(keys))

    def blocks(self) -> Iterator[tuple[Ints, Ints]]:
        """Yield batches of b people who all have n rows, as their numbers (b,) and their rows (b, n).

        A batch is small enough for arrays of shape (b, n, n).
        """
        counts = self.counts()
        starts = counts.cumsum() - counts
        for n in (np.bincount(counts)[1:].nonzero()[0] + 1).tolist():
            people = (counts == n).nonzero()[0]
            step = max(1, 100_000 // n**2)
            for first in range(0, len(people), step):
                checkpoint()
                chunk = people[first : first + step]
                yield chunk, starts[chunk, None] + np.arange(n)


def map_columns(keys: Sequence[str]) -> Ints:
    """Return, for each of MEASUREMENT_KEYS, its index in `keys`, or -1. The array is shared, and read-only."""
    return _map_columns(tuple(keys))


@lru_cache(maxsize=256)
def _map_columns(keys: tuple[str, ...]) -> Ints:
    columns = np.full(len(KEY_NUMBER), -1, dtype=np.intp)
    columns[[KEY_NUMBER[key] for key in keys]] = np.arange(len(keys))
    columns.flags.writeable = False
    return columns


def sigmoid(log_odds: Floats) -> Floats:
    """Turn log-odds into a probability, without overflow and without the cost of importing scipy."""
    return np.divide(1, 1 + np.exp(np.minimum(-log_odds, 700)))
