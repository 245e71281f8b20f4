"""A full account of how probabilities match known sexes: intervals, thresholds, reliability and ROC."""

import math

import numpy as np

from fieldsex.evaluation_results import Proportion, Rating, ReliabilityBand, ThresholdAccuracy
from fieldsex.methods.readings import Bools, Floats
from fieldsex.training.card_figures import is_right

THRESHOLDS = (0.5, 0.65, 0.75, 0.85, 0.9)
_Z = 1.959964
_ROC_POINTS = 100


def rate_predictions(p_male: Floats, male: Bools, *, graded: bool = True) -> Rating:
    """People with NaN were not estimated. Where the method is not `graded`, it gives only 0, 0.5 or 1."""
    p_male, male = p_male[~np.isnan(p_male)], male[~np.isnan(p_male)]
    right, sure = is_right(p_male, male), np.maximum(p_male, 1 - p_male)
    found, called_male = int(right[male].sum()), int((p_male > 0.5).sum())
    thresholds = THRESHOLDS if graded else THRESHOLDS[:1]
    called = {threshold: (sure >= threshold) & (sure > 0.5) for threshold in thresholds}
    tenth = np.minimum(p_male * 10, 9).astype(int)
    bands = [tenth == band for band in np.unique(tenth)] if graded else []
    curve = roc(p_male, male) if graded else np.empty((2, 0))
    kept = np.unique(np.linspace(0, curve.shape[1] - 1, min(_ROC_POINTS, curve.shape[1])).round().astype(int))
    return Rating(
        estimate_proportion(right),
        estimate_proportion(right[male]),
        estimate_proportion(right[~male]),
        found / called_male if called_male else None,
        2 * found / (called_male + int(male.sum())) if male.any() else None,
        area_under(curve),
        tuple(
            ThresholdAccuracy(threshold, estimate_proportion(right[some]), estimate_proportion(~some))
            for threshold, some in called.items()
        ),
        tuple(ReliabilityBand(float(p_male[band].mean()), estimate_proportion(male[band])) for band in bands),
        tuple(zip(*curve[:, kept].tolist(), strict=True)),
    )


def estimate_proportion(hits: Bools) -> Proportion:
    count, n = int(hits.sum()), len(hits)
    if not n:
        return Proportion(0, 0, None, None, None)
    centre, half = count + _Z**2 / 2, _Z * math.sqrt(count * (n - count) / n + _Z**2 / 4)
    return Proportion(
        count, n, count / n, max(0.0, (centre - half) / (n + _Z**2)), min(1.0, (centre + half) / (n + _Z**2))
    )


def roc(scores: Floats, male: Bools) -> Floats:
    """(2, points): the shares of women and of men at or above each score. Empty unless both sexes are there."""
    if male.all() or not male.any():
        return np.empty((2, 0))
    _, rank = np.unique(-scores, return_inverse=True)
    return np.array([np.append(0, np.bincount(rank, sex).cumsum()) / sex.sum() for sex in (~male, male)])


def area_under(curve: Floats) -> float | None:
    return float(np.trapezoid(curve[1], curve[0])) if curve.size else None
