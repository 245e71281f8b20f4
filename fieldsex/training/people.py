"""People of known sex as arrays, both sides of a person together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fieldsex.methods.readings import Bools, Floats, Ints, Readings


@dataclass(frozen=True)
class People:
    """A sample of known sex. Index it with a mask or with row numbers, and join two samples with `+`."""

    keys: tuple[str, ...]
    values: Floats  # (people, 2, keys): left then right, NaN where missing; an unsided bone stands as a left
    male: Bools
    site: NDArray[np.str_]
    region: NDArray[np.str_]
    label: NDArray[np.str_]
    fold: NDArray[np.str_]

    def __len__(self) -> int:
        return len(self.male)

    def __getitem__(self, chosen: Bools | Ints) -> Self:
        male, labels = self.male[chosen], (self.site, self.region, self.label, self.fold)
        return type(self)(self.keys, self.values[chosen], male, *(column[chosen] for column in labels))

    def with_keys(self, keys: Sequence[str]) -> Self:
        """Return the same people over other measurements, with NaN for those that they lack."""
        values = np.full((len(self), 2, len(keys)), np.nan)
        for column, key in enumerate(keys):
            if key in self.keys:
                values[..., column] = self.values[..., self.keys.index(key)]
        return type(self)(tuple(keys), values, self.male, self.site, self.region, self.label, self.fold)

    def __add__(self, other: Self) -> Self:
        keys = tuple(dict.fromkeys(self.keys + other.keys))
        both = (self.with_keys(keys), other.with_keys(keys))
        names = ("values", "male", "site", "region", "label", "fold")
        return type(self)(keys, *(np.concatenate([getattr(people, name) for people in both]) for name in names))

    def measured(self) -> Bools:
        """Return (people, keys): whether either side has a value."""
        return ~np.isnan(self.values[:, 0]) | ~np.isnan(self.values[:, -1])

    def with_values(self) -> Self:
        """Leave out the people who have no measurement."""
        return self[np.flatnonzero(self.measured().sum(axis=1))]

    def readings(self) -> Readings:
        """Return the values in the form that methods take."""
        return Readings.from_table(self.keys, self.values)
