"""Read adults' scores from a batch, and let the models for the pelvis and the skull judge them."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.batch import Batch
from fieldsex.assessment.scoring import ModelScores, start_scores
from fieldsex.assessment.screening import build_readings
from fieldsex.assessment.settings import load_trait_models
from fieldsex.methods.correlated_scores import PELVIS_MODELS
from fieldsex.methods.readings import KEY_NUMBER, SIDE_NUMBER, Floats, Readings
from fieldsex.methods.trait_sex import MODEL_NAMES, tabulate_levels
from fieldsex.parsing.ages import ADULT, ANY_AGE
from fieldsex.records.burial import SCORED_CONDITIONS, SCORED_STATUSES, Condition

# The share of a score's log-odds that counts. Shapes survive the pyre, but warp, and no test on cremations exists.
TRUST: dict[Condition, float] = {"unburnt": 1.0, "calcined": 0.7}


def read_adult_scores(batch: Batch) -> dict[Condition, Readings]:
    """Return the scores of adults, for each condition that has any. Those for age are left out.

    Each look at a trait is a row: a repeat, like the other side, shares the trait's one vote.
    """
    levels = {
        key: {level.value for level in kind.levels}
        for key, kind in MEASUREMENT_TYPES.items()
        if kind.is_score and not kind.evidence.endswith("_age")
    }
    rows, values = defaultdict(list), defaultdict(list)
    pieces = ((number, piece) for number, group in enumerate(batch.groups) for piece in group.pieces)
    for piece_number, (number, piece) in enumerate(pieces):
        for fragment in piece.fragments:
            for score in fragment.measurements:
                if (
                    score.key not in levels
                    or score.value not in levels[score.key]
                    or score.status not in SCORED_STATUSES
                ):
                    continue
                condition = batch.burials[batch.groups[number].burial].condition_of(fragment)
                is_adult = piece.age in (ADULT, ANY_AGE) and number not in batch.screened.possible_children
                if is_adult and condition in SCORED_CONDITIONS:
                    rows[condition].append((number, piece_number, KEY_NUMBER[score.key], SIDE_NUMBER[piece.side], 0))
                    values[condition].append(score.value)
    return {
        condition: build_readings(len(batch.groups), np.array(table, np.intp), np.array(values[condition], float))[0]
        for condition, table in rows.items()
    }


def score_traits(batch: Batch, condition: Condition, readings: Readings) -> ModelScores:
    """Return what each model of traits says of each group. `readings` are scores of this condition."""
    scores, groups_by_folder = start_scores(batch), defaultdict(list)
    for site, groups in batch.sites.items():
        groups_by_folder[site.reference].append(groups)
    for folder, groups_of_sites in groups_by_folder.items():
        groups = np.concatenate(groups_of_sites)
        for model in load_trait_models(folder):
            column, counts = MODEL_NAMES.index(model.name), model.covered(readings).counts()
            if len(people := groups[counts[groups] > 0]):
                levels = tabulate_levels(readings.of(people), model.keys)
                separation = model.separation(~np.isnan(levels).all(axis=1))
                scores.evidence[people, column] = TRUST[condition] * model.log_odds(levels)
                scores.separation[people, column] = math.sqrt(TRUST[condition]) * separation
                scores.count[people, column] = counts[people]
    return scores


def sum_pelvic_evidence(batch: Batch, traits: Iterable[ModelScores]) -> Floats:
    """Return each group's log-odds of male from pelvic scores, by which it anchors its site's size."""
    total = np.zeros(len(batch.groups))
    for scores in traits:
        total += scores.keeping(PELVIS_MODELS).log_likelihood_ratio
    return total
