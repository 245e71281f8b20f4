"""A reference: the parameters of the fieldsex model for one kind of bone, and its JSON file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np

from fieldsex.anatomy import LONG_BONES
from fieldsex.methods.cards import SHIPPED_MODELS, read_model_file
from fieldsex.methods.readings import AnyInts, Floats, Ints, Readings, map_columns
from fieldsex.records.burial import Condition

REFERENCE_NAMES = ("calcined", "unburnt", *(f"sections_{bone}" for bone in LONG_BONES), "skull")
_ARRAYS = ("mean", "difference", "asymmetry", "within", "side", "between", "between_in_region")


@dataclass(frozen=True, eq=False)
class Reference:
    """Over the natural logs of k measurements, one bone of one person is

        mean ± difference / 2 (male +) ± asymmetry / 2 (right +) + site + person + bone

    with the last three normal about zero: site with covariance `between`, person `within`, and bone `side`.
    `side` holds left-right differences and measuring error, and is zero between elements.
    """

    name: str
    keys: tuple[str, ...]
    mean: Floats  # (k,), midway between the sexes
    difference: Floats  # (k,), men less women
    asymmetry: Floats  # (k,), right less left
    within: Floats  # (k, k)
    side: Floats  # (k, k)
    between: Floats  # (k, k)
    between_in_region: Floats  # (k, k), what is left of `between` once the region is known
    regions: Mapping[str, Floats] = field(default_factory=dict)  # each region's offset from `mean`

    @property
    def condition(self) -> Condition:
        return reference_condition(self.name)

    @cached_property
    def columns(self) -> Ints:
        """For each of MEASUREMENT_KEYS, its index in this reference, or -1."""
        return map_columns(self.keys)

    @cached_property
    def shared(self) -> Floats:
        """The covariance that is common to all the bones of a person whose site is unknown."""
        return self.within + self.between

    def covered(self, readings: Readings) -> Readings:
        """Keep the rows whose measurement this reference has."""
        return readings.where((self.columns >= 0)[readings.key])

    def restricted(self, columns: Ints) -> Self:
        """Return the reference over only these of its measurements, and with no regions."""
        rows = {name: getattr(self, name)[columns] for name in _ARRAYS}
        parts = {name: array if array.ndim == 1 else array.take(columns, axis=1) for name, array in rows.items()}
        return replace(self, keys=tuple(self.keys[column] for column in columns.tolist()), regions={}, **parts)

    def covariance(self, column: Ints, side: AnyInts, shared: Floats) -> Floats:
        """Return the covariance (..., n, n) of one person's n values.

        It is `shared`, plus this reference's `side` among the values of one bone.
        """
        cells = (column * len(self.keys))[..., :, None] + column[..., None, :]
        covariance = self.side.take(cells)
        covariance *= side[..., :, None] == side[..., None, :]
        covariance += shared.take(cells)
        return covariance

    def in_region(self, region: str) -> Self:
        """Return the reference for a site of this region, or this one if it does not know the region."""
        if region not in self.regions:
            return self
        return replace(self, mean=self.mean + self.regions[region], between=self.between_in_region, regions={})

    def to_json(self) -> bytes:
        arrays = {name: getattr(self, name).round(12).tolist() for name in _ARRAYS}
        regions = {region: offset.round(12).tolist() for region, offset in self.regions.items()}
        return json.dumps({"keys": self.keys, "regions": regions} | arrays).encode()


def reference_condition(name: str) -> Condition:
    """Return the condition of the bone that the reference of this name scores."""
    return "calcined" if name == "calcined" else "unburnt"


@cache
def load_reference(name: str, folder: Path = SHIPPED_MODELS) -> Reference:
    """Read one of REFERENCE_NAMES, checked against its card."""
    stored = json.loads(read_model_file(name, f"{name}.json", folder))
    regions = {region: np.array(offset) for region, offset in stored["regions"].items()}
    return Reference(name, tuple(stored["keys"]), regions=regions, **{part: np.array(stored[part]) for part in _ARRAYS})
