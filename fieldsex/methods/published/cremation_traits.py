"""What the three methods for calcined bone share: the 19 scored traits, and figures listed trait by trait."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldsex.methods.published.tables import load_published_table
from fieldsex.methods.readings import Bools, Floats, Readings

TRAITS = load_published_table("crisp").names
CAVAZZUTI = load_published_table("cavazzuti").only(TRAITS)
_NAMES = np.array(TRAITS, dtype=object)


def tabulate_traits(readings: Readings) -> tuple[list[int], Floats]:
    """Return the people who have any trait, and their (people, 19) values.

    A value is the mean of the sides, or NaN where missing.
    """
    values = readings.table(TRAITS)
    people = np.flatnonzero(~np.isnan(values).all(axis=1))
    return people.tolist(), values[people]


def label_by_trait(figures: NDArray[Any], measured: Bools) -> Iterator[dict[str, Any]]:
    """Yield for each person a dictionary from each measured trait to its figure."""
    pairs = zip(_NAMES[np.nonzero(measured)[1]].tolist(), figures[measured].tolist(), strict=True)
    return (dict(islice(pairs, count)) for count in measured.sum(axis=1).tolist())
