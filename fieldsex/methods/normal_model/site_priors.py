"""Estimate a prior for each site's offset in body size from the other sites that are assessed with it.

A site's offset is how far its mean log measurements (k of them) lie from the reference's. Along the direction in which
a shift in size can be mistaken for sex, it is a part common to all the sites plus a part of the site's own. The common
part may be zero, so unrelated sites do not affect each other. Sites are assumed usually to have the same proportion
of men: otherwise several small sites of men would be read as a population of large people.

A site's own data never enter its prior, so nobody's known sex can come back to them through it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fieldsex.methods.normal_model.site_grid import OFFSET_GRID, Anchors, SexScores, is_one_sex, log_sum_exp
from fieldsex.methods.readings import Floats

COMMON_VARIANCE_FRACTIONS = (0.0, 0.4, 0.8)  # of the variance between sites; equally likely beforehand
P_INDEPENDENT_SEX_RATIO = 0.1  # the chance that a site's proportion of men has nothing to do with the others'
SITES_PER_CHUNK = 64  # bounds the memory
_COMMON_STEPS = np.linspace(-4, 4, 33)  # the common offset, in its prior SDs


class SitePriors(NamedTuple):
    """Along `direction`, each site's offset has this mean and variance. With nothing shared they are 0 and 1."""

    direction: Floats  # (k,)
    mean: Floats  # (sites,)
    variance: Floats


def infer_site_priors(
    between_sites: Floats,
    scores: SexScores,
    anchors: Anchors,
    site_slices: Sequence[slice],
    log_proportion_prior: Floats,
) -> SitePriors:
    """Infer each site's prior from the other sites.

    `site_slices` holds each site's people. If the other sites seem to hold one sex only, the site keeps the default
    prior, with mean 0 and variance 1.
    """
    weights = scores.weights.mean(axis=0)
    direction = between_sites @ weights / np.sqrt(weights @ between_sites @ weights)
    mean, variance = np.zeros(len(site_slices)), np.ones(len(site_slices))
    if len(site_slices) == 1:
        return SitePriors(direction, mean, variance)

    common, own_variance, log_prior = _build_hypothesis_grid()
    kernel = np.exp(-((OFFSET_GRID - common[:, None]) ** 2) / (2 * own_variance[:, None]))
    kernel /= kernel.sum(axis=1, keepdims=True)
    terms = scores.condition_on_offset(
        slice(None), np.zeros_like(direction), direction, between_sites - np.outer(direction, direction), anchors
    )
    site_log_likelihood = np.empty((len(site_slices), len(common), len(log_proportion_prior)))
    for number, members in enumerate(site_slices):
        grid = terms.select(members).compute_total_log_likelihood()
        likelihood = kernel @ np.exp(grid - grid.max())
        site_log_likelihood[number] = np.log(
            (1 - P_INDEPENDENT_SEX_RATIO) * likelihood
            + P_INDEPENDENT_SEX_RATIO * likelihood.mean(axis=1, keepdims=True)
        )

    total = site_log_likelihood.sum(axis=0) + log_prior[:, None]
    for first in range(0, len(site_slices), SITES_PER_CHUNK):
        chunk = slice(first, first + SITES_PER_CHUNK)
        leave_one_out = total - site_log_likelihood[chunk]
        logs = log_sum_exp(leave_one_out + log_proportion_prior)
        weight = np.exp(logs - log_sum_exp(logs)[:, None])
        centre, both_sexes = weight @ common, ~is_one_sex(leave_one_out, log_proportion_prior)
        mean[chunk] = np.where(both_sexes, centre, 0)
        variance[chunk] = np.where(both_sexes, weight @ (common**2 + own_variance) - centre**2, 1)
    return SitePriors(direction, mean, variance)


def _build_hypothesis_grid() -> Floats:
    """Return three rows, with a column for each hypothesis: common offset, a site's own variance, and log prior."""
    columns = []
    for part in COMMON_VARIANCE_FRACTIONS:
        steps = _COMMON_STEPS if part else np.zeros(1)
        log_prior = -(steps**2) / 2 - log_sum_exp(-(steps**2) / 2)
        columns.append(np.stack([np.sqrt(part) * steps, np.full(len(steps), 1 - part), log_prior]))
    return np.hstack(columns)
