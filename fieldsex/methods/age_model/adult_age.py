"""The age of an adult from graded traits, which all share the person's one hidden value."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from fieldsex.methods.age_model.age_posterior import AgeEstimates, summarise_ages
from fieldsex.methods.cards import read_model_file
from fieldsex.methods.graded_model import GradedModel, validate_scores
from fieldsex.methods.readings import Floats

MODEL = "adult_age"
AGES = np.arange(15.0, 102.0)
PRIOR = np.interp(AGES, (85, 105), (1, 0))  # every age from 15 to 85 is equally likely; older ones less and less
PRIOR /= PRIOR.sum()
AURICULAR_SCORES = ("transverse_organisation", "surface_texture", "microporosity", "macroporosity", "apical_change")


@dataclass(frozen=True)
class AdultAgeModel:
    """A graded model whose target is age in years.

    A trait that was published for each sex is two traits of `graded`, with keys that end in ":F" and ":M".
    """

    graded: GradedModel
    lovejoy_levels: tuple[int, ...]  # for each of Lovejoy's eight phases, the level of Osborne's six that scores it

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(GradedModel.from_json(data["graded"]), tuple(data["lovejoy_levels"]))

    def to_json(self) -> dict[str, Any]:
        return {"graded": self.graded.to_json(), "lovejoy_levels": self.lovejoy_levels}

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """The traits that can be recorded, in the order of the last axis of the scores."""
        return tuple(self.level_counts)

    @cached_property
    def level_counts(self) -> dict[str, int]:
        counts = {trait.key.partition(":")[0]: trait.level_count for trait in self.graded.traits}
        return {**counts, "lovejoy_phase": len(self.lovejoy_levels)}

    def estimate(self, scores: ArrayLike, p_male: ArrayLike = 0.5) -> AgeEstimates:
        """Each adult's age in years, from scores (people, sides, keys). A score is a level from 0: phase 1 is 0."""
        return summarise_ages(self.log_likelihood(scores, p_male), AGES, PRIOR)

    def log_likelihood(self, scores: ArrayLike, p_male: ArrayLike = 0.5) -> Floats:
        """Log P(scores | age), shape (people, AGES). It is 0 for a person with no score.

        `p_male`, one number or one for each person, weighs the two sexes' published phases. NaN counts as 0.5.
        """
        levels = validate_scores(scores, self.keys, list(self.level_counts.values()))
        lovejoy, stage = self.keys.index("lovejoy_phase"), self.keys.index("auricular_stage")
        levels[:, :, lovejoy] = np.take((*self.lovejoy_levels, -1), levels[:, :, lovejoy])
        # The stage comes from the sum of the five scores, so it adds nothing to them.
        components = levels[:, :, [self.keys.index(key) for key in AURICULAR_SCORES]]
        complete = components.max(axis=1).min(axis=1) >= 0
        levels[complete, :, stage] = -1
        has_stage = (levels[:, :, stage] >= 0).any(axis=1)
        for key in AURICULAR_SCORES:
            levels[has_stage, :, self.keys.index(key)] = -1

        levels = levels[:, :, [self.keys.index(key.partition(":")[0]) for key in self.graded.keys]]
        female, male = (np.array([key.endswith(sex) for key in self.graded.keys]) for sex in (":F", ":M"))
        result = self.graded.log_likelihood(np.where(male, -1, levels), AGES)
        rows = (levels[:, :, male] >= 0).any(axis=(1, 2))
        if rows.any():
            shares = np.nan_to_num(np.broadcast_to(np.asarray(p_male, dtype=float), len(levels)), nan=0.5)
            shares = np.clip(shares[rows, None], 1e-6, 1 - 1e-6)
            as_male = self.graded.log_likelihood(np.where(female, -1, levels[rows]), AGES)
            result[rows] = np.logaddexp(result[rows] + np.log1p(-shares), as_male + np.log(shares))
        return result


@cache
def load_adult_age_model() -> AdultAgeModel:
    return AdultAgeModel.from_json(json.loads(read_model_file(MODEL, f"{MODEL}.json")))
