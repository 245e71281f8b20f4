"""Each measurement by itself, as the cremation paper studies it (doi:10.1371/journal.pone.0346813)."""

from statistics import NormalDist

import numpy as np
from scipy.special import stdtr
from sklearn.metrics import roc_auc_score

from fieldsex.evaluation_results import SampleMoments, TraitEvaluation
from fieldsex.methods.readings import Bools, Floats, sigmoid
from fieldsex.methods.sex.cutoff import find_crossing
from fieldsex.training.rating import estimate_proportion

MIN_VALUES = 3  # of each sex, so that an SD remains with one left out
_RIDGE = 1e-3  # keeps a logistic curve finite where the sexes do not overlap


def evaluate_trait(key: str, condition: str, values: Floats, male: Bools) -> TraitEvaluation | None:
    """Describe how well one measurement separates the sexes.

    NaN is a missing value. Returns None where either sex has too few values, or no spread.
    """
    values, male = values[~np.isnan(values)], male[~np.isnan(values)]
    sexes = (values[male], values[~male])
    if any(len(of_sex) < MIN_VALUES or not np.ptp(of_sex) for of_sex in sexes):
        return None
    men, women = (SampleMoments(len(of_sex), float(of_sex.mean()), float(of_sex.std(ddof=1))) for of_sex in sexes)
    freedom = len(values) - 2
    variance = ((men.n - 1) * men.sd**2 + (women.n - 1) * women.sd**2) / freedom
    t = (men.mean - women.mean) / (variance * (1 / men.n + 1 / women.n)) ** 0.5
    return TraitEvaluation(
        key,
        condition,
        men,
        women,
        t,
        float(2 * stdtr(freedom, -abs(t))),
        compute_d_value(men, women),
        float(roc_auc_score(male, values if t >= 0 else -values)),
        float(_find_cutoff(*np.array([men.mean, men.sd, women.mean, women.sd]))),
        estimate_proportion(predict_by_cutoff(values, male) == male),
        estimate_proportion(predict_by_logistic(values, male) == male),
    )


def compute_d_value(men: SampleMoments, women: SampleMoments) -> float:
    """Return Chakraborty and Majumder's D: 1 minus the overlap of two normal curves, each with its own SD."""
    return 1 - NormalDist(men.mean, men.sd).overlap(NormalDist(women.mean, women.sd))


def predict_by_cutoff(values: Floats, male: Bools) -> Bools:
    """Return whether each person is called male by the cut-off of all the others."""
    moments = []
    for sex in (male, ~male):
        n, deviation = sex.sum() - sex, np.where(sex, values - values[sex].mean(), 0)
        squares = (deviation**2).sum() - deviation**2 * (n + 1) / n
        moments += [values[sex].mean() - deviation / n, np.sqrt(np.maximum(squares, 0) / (n - 1))]
    return (values - _find_cutoff(*moments)) * (moments[0] - moments[2]) > 0


def _find_cutoff(male_mean: Floats, male_sd: Floats, female_mean: Floats, female_sd: Floats) -> Floats:
    """Find where the two densities cross between the means, or the midpoint if they do not."""
    with np.errstate(divide="ignore", invalid="ignore"):
        point = find_crossing(male_mean, male_sd, female_mean, female_sd)
    return np.where((point - male_mean) * (point - female_mean) < 0, point, (male_mean + female_mean) / 2)


def predict_by_logistic(values: Floats, male: Bools) -> Bools:
    """Return whether each person is called male by the logistic regression of all the others.

    Leaving a person out only moves the curve against them, and by about one Newton step. So the curve is fitted again
    only for those whom it gets right by a margin of less than a few such steps.
    """
    design = np.column_stack([np.ones(len(values)), (values - values.mean()) / values.std()])
    log_odds = design @ _fit_logistic(design, male)
    p = sigmoid(log_odds)
    leverage = (design @ np.linalg.inv(_information_matrix(design, p)) * design).sum(axis=1)
    step = leverage * np.abs(male - p) / (1 - leverage * p * (1 - p))
    close = ((log_odds > 0) == male) & ((np.abs(log_odds) < 5 * step) | (len(male) <= 50))
    for person in np.flatnonzero(close):
        log_odds[person] = design[person] @ _fit_logistic(np.delete(design, person, axis=0), np.delete(male, person))
    return log_odds > 0


def _fit_logistic(design: Floats, male: Bools) -> Floats:
    """Fit the intercept and slope by Newton's method."""
    weights = np.zeros(2)
    for _ in range(50):
        p = sigmoid(design @ weights)
        weights += (step := np.linalg.solve(_information_matrix(design, p), (male - p) @ design - _RIDGE * weights))
        if np.abs(step).max() < 1e-6:
            break
    return weights


def _information_matrix(design: Floats, p: Floats) -> Floats:
    return design.T * (p * (1 - p)) @ design + _RIDGE * np.eye(2)
