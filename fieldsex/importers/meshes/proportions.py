"""How well a shaft's proportions fit each long bone, from moments fitted to real bones (see training/shapes.py)."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from fieldsex.anatomy import SECTION_LEVELS
from fieldsex.methods.cards import read_model_file
from fieldsex.methods.readings import Floats

MODEL = "bone_shapes"


class Proportions(NamedTuple):
    length: float  # mm, the geometric mean
    mean: Floats
    covariance: Floats

    def distance(self, shape: Floats) -> Floats:
        """Mahalanobis distance of one `shape_of` or of many."""
        apart = shape - self.mean
        return np.sqrt((apart @ np.linalg.inv(self.covariance) * apart).sum(axis=-1))


def shape_of(values: Mapping[str, Any]) -> Floats:
    """What neither size, side nor the x axis changes: each section's area over the squared length, and its flatness."""
    stoutness = [values[f"area_{level}"] / values["max_distance"] ** 2 for level in SECTION_LEVELS]
    flatness = [values[f"imax_{level}"] / values[f"imin_{level}"] for level in SECTION_LEVELS]
    return np.log(stoutness + flatness).T


@cache
def shipped_proportions() -> dict[str, Proportions]:
    bones = json.loads(read_model_file(MODEL, f"{MODEL}.json"))
    return {bone: Proportions(length, *map(np.array, moments)) for bone, (length, *moments) in bones.items()}
