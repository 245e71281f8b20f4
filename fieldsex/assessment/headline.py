"""The fieldsex model's one estimate from all the evidence, and what the pelvis, the skull and size say alone."""

from typing import NamedTuple

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.batch import Batch
from fieldsex.assessment.scoring import ModelScores, Offsets, apply_calibration, score_groups
from fieldsex.methods.correlated_scores import PELVIS_MODELS, SKULL_MODELS
from fieldsex.methods.readings import Floats, Readings
from fieldsex.methods.trait_sex import MODEL_NAMES
from fieldsex.records.burial import Condition

_SIZE_MODELS = tuple(name for name in MODEL_NAMES if name not in (*PELVIS_MODELS, *SKULL_MODELS))
_IS_ON_HIP = np.array([kind.element == "os_coxae" for kind in MEASUREMENT_TYPES.values()])


class Headline(NamedTuple):
    """The scores of every group in one condition."""

    scores: ModelScores
    lines: list[Floats]  # for each of EVIDENCE_NAMES: P(male) from that line of evidence alone, or NaN


def build_headline(
    batch: Batch, condition: Condition, sizes: ModelScores | None, traits: ModelScores | None, offsets: Offsets
) -> Headline:
    """Calibrate the uncalibrated `sizes`, and join them with the `traits`. One of the two may be missing."""
    scores = apply_calibration(batch, batch.readings[condition], sizes, offsets) if sizes else traits
    assert scores is not None
    if sizes and traits:
        scores = scores.joined(traits)
    pelvis, skull, size = (scores.keeping(names) for names in (PELVIS_MODELS, SKULL_MODELS, _SIZE_MODELS))
    size_alone = size.p_male
    if scores.has_pubis.any():
        # A hip with a measured pubis shows shape, and is pelvic evidence. Without one it tells only size.
        readings = batch.readings[condition].where(scores.has_pubis[batch.readings[condition].person])
        hip, rest = (
            score_sizes(batch, condition, readings.where(_IS_ON_HIP[readings.key] == is_hip), offsets)
            for is_hip in (True, False)
        )
        pelvis = pelvis.joined(hip)
        size_alone = np.where(scores.has_pubis, rest.keeping(_SIZE_MODELS).p_male, size_alone)
    return Headline(
        scores, [pelvis.compute_p_male(scores.log_prior), skull.compute_p_male(scores.log_prior), size_alone]
    )


def score_sizes(batch: Batch, condition: Condition, readings: Readings, offsets: Offsets) -> ModelScores:
    """Score some of the batch's sizes, with calibration."""
    return apply_calibration(batch, readings, score_groups(batch, condition, readings), offsets)
