"""Fit the reference for calcined bone, which needs only means and SDs."""

from dataclasses import dataclass

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Floats
from fieldsex.training.allometry import LENGTH_SD
from fieldsex.training.people import People

# Correlations within one sex. Unburnt bone has about 0.55 between bones and 0.65 within one; burning adds noise.
BETWEEN_BONES, WITHIN_BONE, LEFT_RIGHT = 0.5, 0.6, 0.87
MIN_EFFECT_SD = 0.2  # true standardised sex differences vary among traits at least this much


@dataclass(frozen=True)
class Moments:
    """The means, variances and counts of log measurements. Each array is (2, keys), women then men."""

    keys: tuple[str, ...]
    mean: Floats
    variance: Floats
    n: Floats


def compute_moments(people: People) -> Moments:
    """Compute each sex's moments, taking a person as the mean of their two sides."""
    seen = ~np.isnan(people.values)
    logs = np.nansum(np.log(people.values), axis=1) / np.where(seen.any(axis=1), seen.sum(axis=1), np.nan)
    sexes = logs[~people.male], logs[people.male]
    mean, variance = [np.nanmean(sex, axis=0) for sex in sexes], [np.nanvar(sex, axis=0, ddof=1) for sex in sexes]
    return Moments(people.keys, np.array(mean), np.array(variance), np.array([np.isfinite(s).sum(0) for s in sexes]))


def fit_calcined_reference(moments: Moments) -> Reference:
    """Build a reference in which sex acts through size.

    Every trait loads on each shared factor in proportion to its sex difference.

    That keeps the weight of every measurement positive in every subset. Samples are small, so the standardised sex
    differences are first shrunk toward their mean.
    """
    sd = np.sqrt(((moments.n - 1) * moments.variance).sum(axis=0) / (moments.n.sum(axis=0) - 2))
    raw = (moments.mean[1] - moments.mean[0]) / sd
    error = (1 / moments.n).sum(axis=0) + raw.mean() ** 2 / (2 * moments.n.sum(axis=0))
    typical = max(np.average(raw, weights=1 / error), 0.1)
    spread = max(raw.var() - error.mean(), MIN_EFFECT_SD**2)
    effect = np.clip(typical + spread / (spread + error) * (raw - typical), 0.05, 1.15 * typical)

    loading = sd * effect / typical
    common = np.outer(loading, loading)
    element = np.array([MEASUREMENT_TYPES[key].element for key in moments.keys])
    shared = common * np.where(element[:, None] == element, WITHIN_BONE, BETWEEN_BONES)
    np.fill_diagonal(shared, LEFT_RIGHT * sd**2)
    # The sample pools several cemeteries, so its spread is taken to hold half of the between-site variance already.
    site_share = min(LENGTH_SD**2 / np.mean(loading**2), BETWEEN_BONES)
    within, between, side = shared - site_share / 2 * common, site_share * common, np.diag((1 - LEFT_RIGHT) * sd**2)
    mean = moments.mean.mean(axis=0)
    return Reference("calcined", moments.keys, mean, effect * sd, 0 * sd, within, side, between, between)
