"""Sums of a burial's bone weights. A blank was not weighed, so a sum over one is only a lower bound."""

from collections.abc import Iterable
from typing import NamedTuple

from fieldsex.records.burial import Burial, Weights

SIEVE_FRACTIONS = {"over_10": ">10 mm", "from_5_to_10": "5–10 mm", "from_2_to_5": "2–5 mm"}
BODY_REGIONS = {"skull": "Skull", "axial": "Axial", "upper_limb": "Upper limb", "lower_limb": "Lower limb"}


class WeightSum(NamedTuple):
    grams: float | None  # None where nothing was weighed
    complete: bool


def sum_weights(rows: Iterable[Weights], names: Iterable[str]) -> WeightSum:
    values = [getattr(weights, name) for weights in rows for name in names]
    weighed = [value for value in values if value is not None]
    return WeightSum(round(sum(weighed), 6) if weighed else None, len(weighed) == len(values))


def sum_burial_weights(burial: Burial, names: Iterable[str]) -> WeightSum:
    """Each weight as given for the whole burial, or else added over its spits: never both."""
    whole, spits = ([row for row in burial.weights if bool(row.spit) == apart] for apart in (False, True))
    sums = [sum_weights(whole if sum_weights(whole, [name]).grams is not None else spits, [name]) for name in names]
    weighed = [one.grams for one in sums if one.grams is not None]
    complete = len(weighed) == len(sums) and all(one.complete for one in sums)
    return WeightSum(round(sum(weighed), 6) if weighed else None, complete)
