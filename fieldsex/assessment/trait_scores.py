"""Let the models for the pelvis and the skull judge adults' scores."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from fieldsex.assessment.batch import Batch
from fieldsex.assessment.scoring import ModelScore, ModelScores, order_by_model
from fieldsex.assessment.settings import load_trait_models
from fieldsex.methods.correlated_scores import PELVIS_MODELS
from fieldsex.methods.readings import Floats, Readings
from fieldsex.methods.trait_sex import tabulate_levels
from fieldsex.records.burial import Condition

# The share of a score's log-odds that counts. Shapes survive the pyre, but warp, and no test on cremations exists.
TRUST: dict[Condition, float] = {"unburnt": 1.0, "calcined": 0.7}


def score_traits(batch: Batch, condition: Condition, readings: Readings) -> ModelScores:
    """Return what each model of traits says of each group. `readings` are scores of this condition."""
    size, groups_by_folder = len(batch.groups), defaultdict(list)
    for site, groups in batch.sites.items():
        groups_by_folder[site.reference].append(groups)
    scores: dict[str, ModelScore] = defaultdict(
        lambda: ModelScore(np.zeros(size), np.zeros(size), np.zeros(size, dtype=np.intp))
    )
    for folder, groups_of_sites in groups_by_folder.items():
        groups = np.concatenate(groups_of_sites)
        for model in load_trait_models(folder):
            covered = model.covered(readings)
            counts = covered.counts()
            if len(people := groups[counts[groups] > 0]):
                levels, score = tabulate_levels(covered.of(people), model.keys), scores[model.name]
                separation = model.separation(~np.isnan(levels).all(axis=1))
                score.evidence[people] = TRUST[condition] * model.log_odds(levels)
                score.separation[people] = math.sqrt(TRUST[condition]) * separation
                score.counts[people] = counts[people]
    return ModelScores(order_by_model(scores), batch.log_priors, np.zeros(size, dtype=bool))


def sum_pelvic_evidence(batch: Batch, traits: Iterable[ModelScores]) -> Floats:
    """Return each group's log-odds of male from pelvic scores, by which it anchors its site's size."""
    total = np.zeros(len(batch.groups))
    for scores in traits:
        total += scores.keeping(PELVIS_MODELS).log_likelihood_ratio
    return total
