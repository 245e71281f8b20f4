"""The age of a non-adult, from 10 weeks of gestation to 21 years, from bone size, tooth formation and fusion.

Ages are in years from birth at term. Each kind of evidence gives a likelihood of the child's developmental age. They
share that one hidden value, which varies around the true age, so together they never claim more than it allows.
"""

import json
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from fieldsex.methods.age_model.age_posterior import AgeEstimates, age_posterior, summarise_ages
from fieldsex.methods.age_model.shaft_growth import (
    EXCAVATED,
    ShaftModel,
    SiteScale,
    from_log_age,
    to_log_age,
    weeks_to_years,
)
from fieldsex.methods.cards import read_model_file
from fieldsex.methods.graded_model import GradedModel, log_average, normal_weights, validate_scores
from fieldsex.methods.readings import Floats, Ints

MODEL = "child_age"
YOUNGEST, OLDEST = float(weeks_to_years(10)), 21.0
LOG_AGES = np.linspace(to_log_age(YOUNGEST), to_log_age(OLDEST), 240)
AGES = from_log_age(LOG_AGES)
# Every year of age is equally likely, but for a peak of deaths around birth, five times as high.
PRIOR = np.exp(LOG_AGES) * (1 + 4 * np.exp(-np.abs(AGES) / 1.5))
PRIOR /= PRIOR.sum()

_DEVELOPMENT_SD = 0.04  # in log age: what teeth, size and fusion of one child have in common
_SITE_STEPS = np.linspace(-4, 4, 17)  # in SDs between sites


@dataclass(frozen=True)
class ChildEvidence:
    """Arrays of shape (people, sides, keys), in the order of the model's three lists of keys. NaN is missing."""

    shafts: Floats  # millimetres
    teeth: Floats  # 1 (Ci) to 13 (Ac); for a milk tooth's resorption, 0 (under a quarter) to 3 (three quarters)
    fusion: Floats  # 0 open, 1 fusing, 2 fused

    def select(self, people: ArrayLike) -> "ChildEvidence":
        rows = np.asarray(people)
        return ChildEvidence(self.shafts[rows], self.teeth[rows], self.fusion[rows])


@dataclass(frozen=True)
class ChildAgeModel:
    """The three fitted parts. The target of both graded models is log age."""

    shafts: ShaftModel
    teeth: GradedModel
    fusion: GradedModel  # of the steps that `fusion_steps` gives
    lowest_stages: tuple[int, ...]  # for each trait of `teeth`, the stage up to which all count as its level 0

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        teeth, fusion = GradedModel.from_json(data["teeth"]), GradedModel.from_json(data["fusion"])
        return cls(ShaftModel.from_json(data["shafts"]), teeth, fusion, tuple(data["lowest_stages"]))

    def to_json(self) -> dict[str, Any]:
        parts = {"shafts": self.shafts.to_json(), "teeth": self.teeth.to_json(), "fusion": self.fusion.to_json()}
        return {**parts, "lowest_stages": self.lowest_stages}

    @property
    def shaft_keys(self) -> tuple[str, ...]:
        return self.shafts.keys

    @property
    def tooth_keys(self) -> tuple[str, ...]:
        return self.teeth.keys

    @cached_property
    def fusion_keys(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(key.partition(":")[0] for key in self.fusion.keys))

    def estimate(self, evidence: ChildEvidence, site: SiteScale = EXCAVATED) -> AgeEstimates:
        """Each child's age in years. Where `may_be_older` is set, the evidence fits an adult too."""
        found = summarise_ages(self.log_likelihood(evidence, site), LOG_AGES, PRIOR)
        estimate, low, high = (from_log_age(age) for age in (found.estimate, found.low, found.high))
        return replace(found, estimate=estimate, low=low, high=high)

    def log_likelihood(self, evidence: ChildEvidence, site: SiteScale = EXCAVATED) -> Floats:
        """Log P(evidence | age) up to a constant, shape (people, AGES). It is 0 for a person with no evidence."""
        total = self._maturity_log_likelihood(evidence, site)
        total += self.shafts.log_likelihood(evidence.shafts, LOG_AGES, site)
        known = total.any(axis=1)
        total[known] = log_average(total[known], self._development)
        return total

    def weigh_site_scales(self, children: ChildEvidence, prior: SiteScale) -> Floats:
        """Return the log likelihood (children, scales) of each scale that their site may have.

        It says something only for children who have both teeth and shafts. Add it up for `calibrate_growth`.
        """
        maturity, age_weights = self._maturity_log_likelihood(children, prior), (PRIOR @ self._development)[None]
        scales = (replace(prior, log_mean=offset, sd=0.0) for offset in prior.log_mean + prior.sd * _SITE_STEPS)
        sizes = (self.shafts.log_likelihood(children.shafts, LOG_AGES, scale) for scale in scales)
        return np.hstack([log_average(maturity + size, age_weights) for size in sizes])

    @cached_property
    def _development(self) -> Floats:
        """P(developmental age | age), shape (AGES, AGES)."""
        return normal_weights(LOG_AGES, _DEVELOPMENT_SD, LOG_AGES)

    def _maturity_log_likelihood(self, evidence: ChildEvidence, site: SiteScale) -> Floats:
        """From teeth and fusion. A limb's shaft length shows open ends, which counts unless ends are scored."""
        stage_counts = np.add(self.teeth.level_counts, self.lowest_stages)
        stages = validate_scores(evidence.teeth, self.tooth_keys, stage_counts)
        levels = np.where(stages >= 0, np.maximum(stages - self.lowest_stages, 0), -1)
        states = validate_scores(evidence.fusion, self.fusion_keys, 3)
        total = self.teeth.log_likelihood(levels, LOG_AGES) + self.fusion.log_likelihood(fusion_steps(states), LOG_AGES)
        has_length = (self.shafts.is_scored(evidence.shafts) & self.shafts.is_limb_length).any(axis=(1, 2))
        ends = [key.startswith("fusion_") for key in self.fusion_keys]
        total[has_length & ~(states[:, :, ends] >= 0).any(axis=(1, 2))] += self.shafts.log_unfused(LOG_AGES, site)
        return total


def fusion_steps(states: Floats | Ints) -> Floats:
    """Three states (people, sides, sites) as two steps each: has fusion begun, and if so, is it complete?

    The first steps of all sites come first. They are apart because whether a faint line still counts as fusing is the
    observer's choice, made alike for the whole skeleton, and says less about age than the start of fusion does.
    """
    return np.concatenate([np.minimum(states, 1), np.where(states > 0, states - 1, np.nan)], axis=2)


def calibrate_growth(log_likelihood: Floats, prior: SiteScale) -> SiteScale:
    """Return a scale for each child, from the sum (children, scales) of `weigh_site_scales` over its site's others."""
    offsets = prior.log_mean + prior.sd * _SITE_STEPS
    posterior = age_posterior(log_likelihood, np.exp(-(_SITE_STEPS**2) / 2))
    means = posterior @ offsets
    return replace(prior, log_mean=means, sd=np.sqrt((posterior * (offsets - means[:, None]) ** 2).sum(axis=1)))


@cache
def load_child_age_model() -> ChildAgeModel:
    return ChildAgeModel.from_json(json.loads(read_model_file(MODEL, f"{MODEL}.json")))
