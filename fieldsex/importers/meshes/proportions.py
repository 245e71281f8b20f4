"""How well a shaft's proportions fit each long bone, from moments fitted to real bones."""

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
    """The mean and covariance of `compute_shape` among real bones of one kind."""

    length: float  # mm, the geometric mean
    mean: Floats
    covariance: Floats

    def distance(self, shape: Floats) -> Floats:
        """Return the Mahalanobis distance of one shape or of many."""
        difference = shape - self.mean
        return np.sqrt((difference @ np.linalg.inv(self.covariance) * difference).sum(axis=-1))


def compute_shape(values: Mapping[str, Any]) -> Floats:
    """Return what size, side and axes do not change: each section's area over the squared length, and its flatness."""
    stoutness = [values[f"area_{level}"] / values["max_distance"] ** 2 for level in SECTION_LEVELS]
    flatness = [values[f"imax_{level}"] / values[f"imin_{level}"] for level in SECTION_LEVELS]
    return np.log(stoutness + flatness).T


@cache
def load_shipped_proportions() -> dict[str, Proportions]:
    bones = json.loads(read_model_file(MODEL, f"{MODEL}.json"))
    return {bone: Proportions(length, *map(np.array, moments)) for bone, (length, *moments) in bones.items()}
