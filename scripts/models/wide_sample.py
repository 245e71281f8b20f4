"""Fit many measurements of one sample, where most people lack many of them."""

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Floats
from fieldsex.training.outliers import blank_extreme_values, blank_inconsistent_values
from fieldsex.training.people import People
from fieldsex.training.reference_fit import estimate_covariance, fit_side_differences

FACTORS = 8  # that all bones share, such as length, girth and joint size
SHRINKAGE = 0.3  # of the correlations between different bones, toward those that the factors give
RIDGE = 0.01  # of every correlation, toward zero


def fit_wide_sample(people: People) -> Reference:
    """Fit a reference with no between-site part. What differs between the sample's series stays in `within`."""
    people = blank_extreme_values(people).with_values()
    return _fit(blank_inconsistent_values(people, _fit(people, rounds=4)).with_values(), rounds=10)


def _fit(people: People, rounds: int) -> Reference:
    """Expectation-maximisation over the mean of each person's two sides."""
    logs, k = np.log(people.values), len(people.keys)
    design = np.c_[np.ones(len(people)), np.where(people.male, 0.5, -0.5)]
    women, men = (np.nanmean(logs[people.male == male], axis=(0, 1)) for male in (False, True))
    effects = np.array([(men + women) / 2, men - women])
    total = estimate_covariance((logs - (design @ effects)[:, None]).reshape(-1, k))
    asymmetry, side = fit_side_differences(people.keys, logs[:, 1] - logs[:, 0], total)

    present = ~np.isnan(logs)
    weights = present / np.maximum(present.sum(axis=1, keepdims=True), 1)
    means = np.nansum(weights * (logs - np.outer([-0.5, 0.5], asymmetry)), axis=1)
    columns = [np.flatnonzero(own) for own in people.measured()]
    cells = [own[:, None] * k + own for own in columns]
    noise = [side.take(cell) * (w[:, own].T @ w[:, own]) for cell, own, w in zip(cells, columns, weights, strict=True)]
    element = np.array([MEASUREMENT_TYPES[key].element for key in people.keys])

    within = _regularise(0.9 * total, element)
    for _ in range(rounds):
        precisions = [np.linalg.inv(within.take(cell) + own) for cell, own in zip(cells, noise, strict=True)]
        by_sex, weighted = np.zeros((2, k * k)), np.zeros((2, k))
        for male, own, cell, precision, values in zip(people.male, columns, cells, precisions, means, strict=True):
            by_sex[int(male), cell] += precision
            weighted[int(male), own] += precision @ values[own]
        women, men = np.linalg.solve(by_sex.reshape(2, k, k), weighted[..., None])[..., 0]
        effects = np.array([(men + women) / 2, men - women])
        weighted_residual = means - design @ effects
        for row, own, precision in zip(weighted_residual, columns, precisions, strict=True):
            row[own], row[np.setdiff1d(np.arange(k), own, assume_unique=True)] = precision @ row[own], 0
        gain = weighted_residual.T @ weighted_residual - by_sex.sum(axis=0).reshape(k, k)
        within = _regularise(within + within @ gain @ within / len(people), element)
    none = np.zeros((k, k))
    return Reference("unburnt", people.keys, effects[0], effects[1], asymmetry, within, side, none, none)


def _regularise(covariance: Floats, element: np.ndarray) -> Floats:
    """Keep each bone's own correlations, and draw those between bones toward a few shared factors."""
    sd = np.sqrt(covariance.diagonal())
    correlation = (covariance + covariance.T) / 2 / np.outer(sd, sd)
    values, vectors = np.linalg.eigh(correlation)
    strength = values[-FACTORS:] - values[-FACTORS - 1]
    shared = (vectors[:, -FACTORS:] * strength) @ vectors[:, -FACTORS:].T
    shrunk = correlation - SHRINKAGE * (correlation - shared) * (element[:, None] != element)
    return ((1 - RIDGE) * shrunk + RIDGE * np.eye(len(sd))) * np.outer(sd, sd)
