"""A full account of how probabilities match known sexes: intervals, thresholds, reliability and ROC."""

import math

import numpy as np
from sklearn.metrics import f1_score, precision_score, roc_auc_score, roc_curve

from fieldsex.evaluation_results import Proportion, Rating, ReliabilityBand, ThresholdAccuracy
from fieldsex.methods.readings import Bools, Floats
from fieldsex.training.card_figures import is_right

THRESHOLDS = (0.5, 0.65, 0.75, 0.85, 0.9)
_Z = 1.959964  # SDs on each side of a 95% interval
_ROC_POINTS = 100


def rate_predictions(p_male: Floats, male: Bools, *, has_probabilities: bool = True) -> Rating:
    """Rate each person's P(male) against their true sex. People with NaN were not estimated, and are left out.

    A method without probabilities gives only 0, 0.5 or 1, and so gets no curves and only the lowest threshold.
    """
    p_male, male = p_male[~np.isnan(p_male)], male[~np.isnan(p_male)]
    right, confidence, called_male = is_right(p_male, male), np.maximum(p_male, 1 - p_male), p_male > 0.5
    by_threshold = []
    for threshold in THRESHOLDS if has_probabilities else THRESHOLDS[:1]:
        called = (confidence >= threshold) & (confidence > 0.5)
        by_threshold.append(
            ThresholdAccuracy(threshold, estimate_proportion(right[called]), estimate_proportion(~called))
        )
    tenth = np.minimum(p_male * 10, 9).astype(int)
    bands = [tenth == band for band in np.unique(tenth)] if has_probabilities else []
    has_curve = has_probabilities and male.any() and not male.all()
    return Rating(
        estimate_proportion(right),
        estimate_proportion(right[male]),
        estimate_proportion(right[~male]),
        precision=float(precision_score(male, called_male)) if called_male.any() else None,
        f1=float(f1_score(male, called_male)) if male.any() else None,
        auc=float(roc_auc_score(male, p_male)) if has_curve else None,
        thresholds=tuple(by_threshold),
        reliability=tuple(
            ReliabilityBand(float(p_male[band].mean()), estimate_proportion(male[band])) for band in bands
        ),
        roc=_sample_roc_curve(p_male, male) if has_curve else (),
    )


def estimate_proportion(hits: Bools) -> Proportion:
    """Return the share of true values, with Wilson's 95% interval."""
    count, n = int(hits.sum()), len(hits)
    if not n:
        return Proportion(0, 0, None, None, None)
    centre, half = count + _Z**2 / 2, _Z * math.sqrt(count * (n - count) / n + _Z**2 / 4)
    return Proportion(
        count, n, count / n, max(0.0, (centre - half) / (n + _Z**2)), min(1.0, (centre + half) / (n + _Z**2))
    )


def _sample_roc_curve(p_male: Floats, male: Bools) -> tuple[tuple[float, float], ...]:
    """Return enough points of the curve to draw it: the shares of women and of men who are called male."""
    women, men, _ = roc_curve(male, p_male, drop_intermediate=False)
    kept = np.unique(np.linspace(0, len(men) - 1, min(_ROC_POINTS, len(men))).round().astype(int))
    return tuple(zip(women[kept].tolist(), men[kept].tolist(), strict=True))
