"""What to measure or score next: the observation that is expected to help most, given all the evidence so far."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.scoring import ModelScores
from fieldsex.assessment.trait_scores import TRUST
from fieldsex.methods.correlated_scores import combine_separations
from fieldsex.methods.normal_model.measure_next import compute_expected_gains, separate_with_each
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import MEASUREMENT_KEYS, Readings
from fieldsex.methods.trait_sex import MODEL_NAMES, TraitSexModel
from fieldsex.records.burial import Condition


def rank_next_observations(
    condition: Condition,
    models: Sequence[Reference | TraitSexModel],
    sizes: Readings,
    adult_scores: Readings | None,
    scores: ModelScores,
    log_odds: float,
) -> list[tuple[str, float]]:
    """List one person's missing keys, best first, each with the expected rise in the chance of a right call.

    Only scores and the usual calliper measurements are proposed.
    """
    now, candidates = np.zeros(len(MODEL_NAMES)), []
    for model in models:
        column = MODEL_NAMES.index(model.name)
        if isinstance(model, TraitSexModel):
            now[column] = scores.separation[:, column].sum()  # a person with no bones has no row
            candidates += [(key, column, d) for key, d in _separate_with_each_trait(model, condition, adult_scores)]
        elif model.condition == condition:
            now[column], with_each = separate_with_each(model, sizes)
            candidates += [(key, column, d) for key, d in with_each.items() if MEASUREMENT_TYPES[key].usual]
    if not candidates:
        return []
    keys, columns, separations = zip(*candidates, strict=True)
    then = np.tile(now, (len(keys), 1))
    then[np.arange(len(keys)), columns] = separations
    kinds = [MEASUREMENT_TYPES[key] for key in keys]
    has_pubis = scores.has_pubis.any() | np.array([kind.evidence == "pelvis" and not kind.is_score for kind in kinds])
    before = combine_separations(np.tile(now, (len(keys), 1)), has_pubis)
    added = np.sqrt(np.maximum(combine_separations(then, has_pubis) ** 2 - before**2, 0))
    ranked = zip(compute_expected_gains(added, log_odds), added.tolist(), keys, strict=True)
    return [(key, gain) for gain, _, key in sorted(ranked, key=lambda row: (round(row[0], 9), row[1]), reverse=True)]


def _separate_with_each_trait(
    model: TraitSexModel, condition: Condition, adult_scores: Readings | None
) -> Iterator[tuple[str, float]]:
    """Yield each trait that is not yet scored, with the model's separation of the sexes if it were."""
    taken = {MEASUREMENT_KEYS[key] for key in adult_scores.key.tolist()} if adult_scores else set()
    with_each = model.separation(np.array([key in taken for key in model.keys]) | np.eye(len(model.keys), dtype=bool))
    for key, separation in zip(model.keys, with_each.tolist(), strict=True):
        survives = condition != "calcined" or len(MEASUREMENT_TYPES[key].landmarks) < 2  # a pyre leaves small pieces
        if key not in taken and survives:
            yield key, math.sqrt(TRUST[condition]) * separation
