"""Sums of a burial's bone weights. A blank was not weighed, so a sum over one is only a lower bound."""

from collections.abc import Iterable
from typing import NamedTuple

from fieldsex.burial import Burial, Weights

FRACTIONS = {"over_10": ">10 mm", "from_5_to_10": "5–10 mm", "from_2_to_5": "2–5 mm"}
REGIONS = {"skull": "Skull", "axial": "Axial", "upper_limb": "Upper limb", "lower_limb": "Lower limb"}


class Sum(NamedTuple):
    grams: float | None  # None where nothing was weighed
    complete: bool


def add_up(rows: Iterable[Weights], names: Iterable[str]) -> Sum:
    values = [getattr(weights, name) for weights in rows for name in names]
    weighed = [value for value in values if value is not None]
    return Sum(round(sum(weighed), 6) if weighed else None, len(weighed) == len(values))


def of_burial(burial: Burial, names: Iterable[str]) -> Sum:
    """Each weight as given for the whole burial, or else added over its spits: never both."""
    whole, spits = ([row for row in burial.weights if bool(row.spit) == apart] for apart in (False, True))
    sums = [add_up(whole if add_up(whole, [name]).grams is not None else spits, [name]) for name in names]
    weighed = [one.grams for one in sums if one.grams is not None]
    complete = len(weighed) == len(sums) and all(one.complete for one in sums)
    return Sum(round(sum(weighed), 6) if weighed else None, complete)
