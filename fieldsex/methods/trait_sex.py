"""Sex from scores of the pelvis and the skull: the log-odds, and how well a set of traits separates the sexes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.methods.cards import SHIPPED_MODELS, read_model_file
from fieldsex.methods.graded_model import GradedModel
from fieldsex.methods.normal_model.reference import REFERENCE_NAMES
from fieldsex.methods.readings import Floats, Readings, map_columns

TRAIT_MODEL_NAMES = ("bruzek_traits", "pelvis_scores", "skull_scores")
MODEL_NAMES = (*REFERENCE_NAMES, *TRAIT_MODEL_NAMES)  # everything that the headline draws on
SEXES = (0.0, 1.0)  # the targets: female, male


@dataclass(frozen=True, eq=False)
class TraitSexModel:
    """A graded model whose target is sex. Both sexes share one SD, so a more male score never lowers P(male)."""

    name: str
    graded: GradedModel

    @property
    def keys(self) -> tuple[str, ...]:
        return self.graded.keys

    def to_json(self) -> bytes:
        """Return the content of the JSON file."""
        return json.dumps(self.graded.to_json()).encode() + b"\n"

    def covered(self, readings: Readings) -> Readings:
        """Keep the rows whose trait this model has."""
        return readings.with_keys(self.keys)

    def log_odds(self, scores: ArrayLike) -> Floats:
        """The log-odds of male at even prior odds, shape (people,), from scores (people, sides, traits).

        A person with no score gets 0, and a separation of 0: report that as not assessable, never as 50%.
        """
        log_likelihood = self.graded.log_likelihood(scores, SEXES)
        return log_likelihood[:, 1] - log_likelihood[:, 0]

    def separation(self, scored: ArrayLike) -> Floats:
        """The distance between the sexes, in SDs, that the traits marked in `scored` (..., traits) give; shape (...).

        It is like the Mahalanobis distance d of measurements: the expected accuracy is Phi(d / 2), or a little more.
        Each trait stands for a normal reading of its structure that makes the sexes overlap as much as the trait does.
        """
        graded, precisions = self.graded, np.asarray(scored, dtype=bool) * self._precisions
        precision = np.zeros(precisions.shape[:-1])
        for name, columns in graded.columns.items():
            within = precisions[..., columns].sum(axis=-1)
            precision += within / (1 + within * graded.spreads[name] ** 2)
        return (graded.means[1] - graded.means[0]) * np.sqrt(precision / (1 + precision * graded.sds[0] ** 2))

    @cached_property
    def _precisions(self) -> Floats:
        """One over the variance of each trait's normal reading, matched by the Bhattacharyya distance."""
        graded, precisions = self.graded, []
        for trait in graded.traits:
            overlap = np.sqrt(graded.level_probabilities(trait, SEXES).prod(axis=0)).sum()
            variance = (graded.means[1] - graded.means[0]) ** 2 / max(-8 * np.log(overlap), 1e-9)
            shared = graded.sds[0] ** 2 + graded.spreads[trait.structure] ** 2
            precisions.append(1 / max(variance - shared, trait.slope**-2))
        return np.array(precisions)


@cache
def load_trait_model(name: str, folder: Path = SHIPPED_MODELS) -> TraitSexModel:
    """Read one of TRAIT_MODEL_NAMES, checked against its card."""
    return TraitSexModel(name, GradedModel.from_json(json.loads(read_model_file(name, f"{name}.json", folder))))


def tabulate_levels(readings: Readings, keys: Sequence[str]) -> Floats:
    """Return (people, sides, keys): each score's level counted from 0, or NaN.

    The sides are left, right and unsided, and then any further looks at the same trait.
    """
    columns, rows = map_columns(keys), readings.with_keys(keys)
    lowest = np.array([MEASUREMENT_TYPES[key].levels[0].value for key in keys])
    levels = np.full((rows.people, rows.side.max(initial=1) + 1, len(keys)), np.nan)
    levels[rows.person, rows.side, columns[rows.key]] = rows.value - lowest[columns[rows.key]]
    return levels
