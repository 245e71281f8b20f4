"""Simulated cremations, whose true means and SDs differ from the published ones as samples of that size may.

They are drawn from the papers' figures, not from a fitted reference, so that they can test that reference.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.methods.readings import Floats
from fieldsex.training.moments import BETWEEN_BONES, LEFT_RIGHT, WITHIN_BONE, Moments
from fieldsex.training.people import People
from scripts.models.published_moments import load_cremation_moments
from scripts.validation.known_burials import blank_implausible

SITE_SHARE = 0.1  # of a simulated cremation's variance within one sex


def resample_moments(moments: Moments, populations: int, rng: Generator) -> tuple[Floats, Floats]:
    """Draw the true means and variances, each (populations, 2, keys), of which `moments` could be a sample."""
    shape = (populations, *moments.mean.shape)
    variance = moments.variance * rng.chisquare(moments.n - 1, shape) / (moments.n - 1)
    return rng.normal(moments.mean, np.sqrt(moments.variance / moments.n), shape), variance


def simulate_cemeteries(correlation: float, sites: int, rng: Generator) -> People:
    """Draw cemeteries of 20 people with both sides, whose bones correlate as given."""
    moments = load_cremation_moments()
    k, male = len(moments.keys), np.arange(20) % 2
    mean, variance = resample_moments(moments, sites, rng)
    _, element = np.unique([MEASUREMENT_TYPES[key].element for key in moments.keys], return_inverse=True)
    bone, side = WITHIN_BONE - BETWEEN_BONES, (1 - LEFT_RIGHT) * (1 - correlation) / (1 - BETWEEN_BONES)
    noise = (
        rng.normal(0, SITE_SHARE**0.5, (sites, 1, 1, 1))
        + rng.normal(0, (correlation - SITE_SHARE) ** 0.5, (sites, 20, 1, 1))
        + rng.normal(0, bone**0.5, (sites, 20, 1, k))[..., element]
        + rng.normal(0, (1 - correlation - bone - side) ** 0.5, (sites, 20, 1, k))
        + rng.normal(0, side**0.5, (sites, 20, 2, k))
    )
    values = np.exp(mean[:, male, None] + np.sqrt(variance[:, male, None]) * noise).reshape(-1, 2, k)
    values[:, 1, [MEASUREMENT_TYPES[key].element == "axis" for key in moments.keys]] = np.nan
    site, blank = np.repeat(np.arange(sites), 20).astype(str), np.full(sites * 20, "")
    return blank_implausible(
        People(moments.keys, values, np.tile(male, sites) == 1, site, blank, blank, blank), "calcined"
    )


def simulate_populations(moments: Moments, correlation: float, traits: int, rng: Generator) -> list[People]:
    """Draw 200 populations of 50 men and 50 women, each person with so many traits."""
    k, size = len(moments.keys), (200, 100)
    mean, variance = resample_moments(moments, size[0], rng)
    male, blank = np.arange(size[1]) % 2, np.full(size[1], "")
    noise = np.sqrt(correlation) * rng.normal(size=(*size, 1)) + np.sqrt(1 - correlation) * rng.normal(size=(*size, k))
    values = np.exp(mean[:, male] + np.sqrt(variance[:, male]) * noise).reshape(-1, k)
    values[rng.random(values.shape).argsort(axis=1) >= traits] = np.nan
    return [People(moments.keys, table, male == 1, blank, blank, blank, blank) for table in values.reshape(*size, 1, k)]


def simulate_files(
    moments: Moments, size: float, people: int, sites: int, men: float, rng: Generator
) -> Iterator[People]:
    """Draw about 3,000 people with three traits each, in files of so many `sites` of so many `people`.

    Their bones are `size` times the published ones, by build or by shrinkage, and each site differs by a further 1.5%.
    `men` is the expected share of men.
    """
    k, n = len(moments.keys), people * sites
    site, blank = np.repeat(np.arange(sites), people), np.full(n, "")
    power = np.array([MEASUREMENT_TYPES[key].power for key in moments.keys])
    for mean, variance in zip(*resample_moments(moments, 3000 // n, rng), strict=True):
        male = (rng.random(n) < men).astype(int)
        noise = np.sqrt(0.5) * (rng.normal(size=(n, 1)) + rng.normal(size=(n, k)))
        shift = np.outer(rng.normal(np.log(size), 0.015, sites)[site], power)
        values = np.full((n, 2, k), np.nan)
        kept = rng.random((n, k)).argsort(axis=1) < 3
        values[:, 0] = np.where(kept, np.exp(mean[male] + shift + np.sqrt(variance[male]) * noise), np.nan)
        yield People(moments.keys, values, male == 1, site.astype(str), blank, blank, blank)
