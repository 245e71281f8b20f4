"""What the other sites of a batch say of each site's size.

Along the direction that looks like sex, a site's offset is a part common to the batch plus a part of its own. How
much is common is inferred too, and may be nothing, so unrelated sites leave each other alone. The sites mostly share
their sex ratio as well: otherwise many small sites of men would be sure evidence of a large people.

Each site's prior comes from the other sites alone, so nobody's known sex can come back to them through it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fieldsex.methods.normal_model.site_grid import CHUNK, STEPS, Anchors, Projection, is_one_sex, log_sum_exp
from fieldsex.methods.readings import Floats

COMMON_PARTS = (0.0, 0.4, 0.8)  # of the variance between sites; equally likely beforehand
OWN_RATIO = 0.1  # the chance that a site's share of men has nothing to do with the others'
_COMMON_STEPS = np.linspace(-4, 4, 33)  # the common offset, in its prior SDs


class SitePriors(NamedTuple):
    """Along `direction`, each site's offset has this mean and variance. With nothing shared they are 0 and 1."""

    direction: Floats  # (k,)
    mean: Floats  # (sites,)
    variance: Floats


def infer_site_priors(
    between: Floats, people: Projection, anchors: Anchors, sites: Sequence[slice], log_share_prior: Floats
) -> SitePriors:
    """Infer each site's prior from the other sites. `sites` holds each site's people."""
    lean = people.lean.mean(axis=0)
    direction = between @ lean / np.sqrt(lean @ between @ lean)
    mean, variance = np.zeros(len(sites)), np.ones(len(sites))
    if len(sites) == 1:
        return SitePriors(direction, mean, variance)

    common, own_variance, log_prior = _list_hypotheses()
    kernel = np.exp(-((STEPS - common[:, None]) ** 2) / (2 * own_variance[:, None]))
    kernel /= kernel.sum(axis=1, keepdims=True)
    terms = people.terms(slice(None), 0 * direction, direction, between - np.outer(direction, direction), anchors)
    evidence = np.empty((len(sites), len(common), len(log_share_prior)))
    for number, members in enumerate(sites):
        grid = terms.select(members).log_likelihood_total()
        likelihood = kernel @ np.exp(grid - grid.max())
        evidence[number] = np.log((1 - OWN_RATIO) * likelihood + OWN_RATIO * likelihood.mean(axis=1, keepdims=True))

    total = evidence.sum(axis=0) + log_prior[:, None]
    for first in range(0, len(sites), CHUNK):
        chunk = slice(first, first + CHUNK)
        others = total - evidence[chunk]
        logs = log_sum_exp(others + log_share_prior)
        weight = np.exp(logs - log_sum_exp(logs)[:, None])
        centre, both_sexes = weight @ common, ~is_one_sex(others, log_share_prior)
        mean[chunk] = np.where(both_sexes, centre, 0)
        variance[chunk] = np.where(both_sexes, weight @ (common**2 + own_variance) - centre**2, 1)
    return SitePriors(direction, mean, variance)


def _list_hypotheses() -> Floats:
    """Return three rows, with a column for each hypothesis: common offset, a site's own variance, and log prior."""
    columns = []
    for part in COMMON_PARTS:
        steps = _COMMON_STEPS if part else np.zeros(1)
        log_prior = -(steps**2) / 2 - log_sum_exp(-(steps**2) / 2)
        columns.append(np.stack([np.sqrt(part) * steps, np.full(len(steps), 1 - part), log_prior]))
    return np.hstack(columns)
