"""The third hypothesis beside man and woman: a child, with children's proportions."""

import json
from dataclasses import dataclass
from functools import cache

import numpy as np

from fieldsex.methods.cards import read_model_file
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Floats, Readings, map_columns, sigmoid

MODEL = "children"
PRIOR = 0.25  # the share of children among people with no recorded age
WITHHOLD_ABOVE = 0.3  # the probability of a child above which no sex is given
# In mm. A child is equally likely to be any of these sizes; a smaller one has no length that an adult could have.
_FEMUR_LENGTHS = np.arange(152.5, 425, 5)


@dataclass(frozen=True, eq=False)
class ChildModel:
    """A child's log measurements are normal about `intercept + slope * log(femur shaft length)`."""

    keys: tuple[str, ...]  # the adult measurements under which a child's would be typed
    intercept: Floats  # (k,)
    slope: Floats  # (k,)
    covariance: Floats  # (k, k)

    def to_json(self) -> bytes:
        arrays = {name: getattr(self, name).round(8).tolist() for name in ("intercept", "slope", "covariance")}
        return json.dumps({"keys": self.keys} | arrays).encode() + b"\n"


@cache
def load_child_model() -> ChildModel:
    stored = json.loads(read_model_file(MODEL, f"{MODEL}.json"))
    return ChildModel(tuple(stored.pop("keys")), **{name: np.array(array) for name, array in stored.items()})


def child_probability(children: ChildModel, adults: Reference, readings: Readings) -> Floats:
    """Return each person's probability of being a child, from unburnt bone.

    It is NaN without the length of a long bone.
    """
    is_length = np.array([key.endswith("_length") for key in children.keys])
    table = adults.covered(readings).table(children.keys)
    table[np.isnan(table[:, is_length]).all(axis=1)] = np.nan
    means = Readings.from_table(children.keys, table)  # of each person's two sides
    child_sizes = children.intercept[:, None] + np.outer(children.slope, np.log(_FEMUR_LENGTHS))
    sexes = adults.mean[:, None] + np.outer(adults.difference, [-0.5, 0.5])
    adult_covariance = adults.within + adults.side + adults.between
    child_columns = map_columns(children.keys)
    probability = np.full(readings.people, np.nan)
    for people, rows in means.blocks():
        logs, keys = np.log(means.value[rows]), means.key[rows]
        as_child = _log_density(logs, child_columns[keys], child_sizes, children.covariance)
        as_adult = _log_density(logs, adults.columns[keys], sexes, adult_covariance)
        probability[people] = sigmoid(as_child - as_adult + np.log(PRIOR / (1 - PRIOR)))
    return probability


def _log_density(logs: Floats, columns: np.ndarray, centres: Floats, covariance: Floats) -> Floats:
    """Return the log density of each row of `logs` (b, n), less a constant.

    The distribution is an even mixture of normals about the columns of `centres` (k, m).
    """
    marginal = covariance[columns[:, :, None], columns[:, None, :]]
    residuals = logs[..., None] - centres[columns]
    distance = (residuals * (np.linalg.inv(marginal) @ residuals)).sum(axis=1)
    nearest = distance.min(axis=1, keepdims=True)
    return np.log(np.exp((nearest - distance) / 2).mean(axis=1)) - (nearest[:, 0] + np.linalg.slogdet(marginal)[1]) / 2
