"""Sums of a burial's bone weights. A blank was not weighed, so a sum over one is only a lower bound."""

from collections.abc import Iterable
from typing import NamedTuple

from fieldsex.records.burial import Burial, Weights
from fieldsex.records.fields import list_fields

_FIELDS = list_fields(Weights)
# The fields of Weights that add up to a whole, each with its label.
SIEVE_FRACTIONS = {name: _FIELDS[name].label for name in ("over_10", "from_5_to_10", "from_2_to_5")}
BODY_REGIONS = {name: _FIELDS[name].label for name in ("skull", "axial", "upper_limb", "lower_limb")}


class WeightSum(NamedTuple):
    grams: float | None  # None where nothing was weighed
    complete: bool  # whether every part of it was weighed


def sum_weights(rows: Iterable[Weights], names: Iterable[str]) -> WeightSum:
    """Add these fields over these rows."""
    values = [getattr(weights, name) for weights in rows for name in names]
    weighed = [value for value in values if value is not None]
    return WeightSum(round(sum(weighed), 6) if weighed else None, len(weighed) == len(values))


def sum_burial_weights(burial: Burial, names: Iterable[str]) -> WeightSum:
    """Add these fields. Each is taken as given for the whole burial, or else added over its spits: never both."""
    whole = [row for row in burial.weights if not row.spit]
    spits = [row for row in burial.weights if row.spit]
    sums = []
    for name in names:
        of_whole = sum_weights(whole, [name])
        sums.append(sum_weights(spits, [name]) if of_whole.grams is None else of_whole)
    weighed = [one.grams for one in sums if one.grams is not None]
    complete = len(weighed) == len(sums) and all(one.complete for one in sums)
    return WeightSum(round(sum(weighed), 6) if weighed else None, complete)
