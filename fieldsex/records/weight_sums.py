"""Sums of a burial's bone weights. A blank was not weighed, so a sum over one is only a lower bound."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fieldsex.records.cremation import Weights
from fieldsex.records.fields import list_fields

_FIELDS = list_fields(Weights)
SIEVE_MESH_MM = {"over_10": 10, "from_5_to_10": 5, "from_2_to_5": 2}
# The fields of Weights that add up to a whole, each with its label.
SIEVE_FRACTIONS = {name: _FIELDS[name].label for name in SIEVE_MESH_MM}
BODY_REGIONS = {name: _FIELDS[name].label for name in ("skull", "axial", "upper_limb", "lower_limb")}


class WeightSum(NamedTuple):
    """A sum of weights, which is a lower bound unless it is complete."""

    grams: float | None  # None where nothing was weighed
    complete: bool  # whether every part of it was weighed


def sum_weights(rows: Iterable[Weights], names: Iterable[str]) -> WeightSum:
    """Add these fields over these rows."""
    return _add_values([getattr(weights, name) for weights in rows for name in names])


def _add_values(values: list[float | None]) -> WeightSum:
    weighed = [value for value in values if value is not None]
    return WeightSum(round(sum(weighed), 6), len(weighed) == len(values)) if weighed else WeightSum(None, False)


def split_whole_and_spits(rows: Sequence[Weights]) -> tuple[list[Weights], list[Weights]]:
    """Return the row of the whole burial, if there is one, and the rows of its spits."""
    return [row for row in rows if not row.spit], [row for row in rows if row.spit]


def sum_burial_weights(rows: Sequence[Weights], names: Iterable[str]) -> WeightSum:
    """Add these fields. Each is taken as given for the whole burial, or else added over its spits: never both."""
    if len(rows) == 1:
        return sum_weights(rows, names)
    whole, spits = split_whole_and_spits(rows)
    values = []
    for name in names:
        is_given = whole and getattr(whole[0], name) is not None
        values += [getattr(row, name) for row in (whole if is_given else spits or whole)]
    return _add_values(values)


def compute_total_weight(rows: Sequence[Weights]) -> WeightSum:
    """Return the weight of a burial's bone, or of one spit's if only its row is passed.

    It is the sum of the sieve fractions or, where they were not all weighed, the recorded total. The residue under
    2 mm is not added.
    """
    if len(rows) == 1 and not rows[0].spit:
        return _compute_row_total(rows[0])
    whole, spits = split_whole_and_spits(rows)
    sieved = sum_burial_weights(rows, SIEVE_FRACTIONS)
    if whole and whole[0].total is not None and not sum_weights(whole, SIEVE_FRACTIONS).complete:
        return WeightSum(whole[0].total, True)
    if sieved.complete or not any(row.total is not None for row in spits):
        return sieved
    totals = [_compute_row_total(row) for row in spits]
    by_spit = WeightSum(_add_values([total.grams for total in totals]).grams, all(total.complete for total in totals))
    return by_spit if (by_spit.grams or 0) >= (sieved.grams or 0) else sieved


def _compute_row_total(row: Weights) -> WeightSum:
    """Return one row's sieved weight or, if a sieve was not weighed, its recorded total."""
    sieved = sum_weights([row], SIEVE_FRACTIONS)
    return sieved if sieved.complete or row.total is None else WeightSum(row.total, True)
