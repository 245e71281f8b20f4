"""People's likelihoods on a grid of their site's size and its share of men."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fieldsex.methods.normal_model.log_odds import blocks
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Bools, Floats, Ints, Readings

STEPS = np.linspace(-5, 5, 101)  # along the open direction, in its prior SDs
SHARES = np.linspace(0.025, 0.975, 20)  # of men
RATIO_WEIGHT = 10  # the prior on the share of men counts as this many people: Beta(5, 5) at 1:1
ONE_SEX = 5  # the Bayes factor from which a site is taken to hold one sex
CHUNK = 64  # so many people's likelihoods multiply without underflow


class Anchors(NamedTuple):
    """What is known of each person's sex apart from their size."""

    sex: Floats  # +1 for a known man, -1 for a known woman, else 0
    pelvis: Floats  # the log-odds of male from pelvic scores, or 0


class Projection(NamedTuple):
    """Each person's measurements reduced to one sex score.

    It is normal about ±1/2 + lean @ offset, with plus for men.
    """

    score: Floats  # (people,): the women of the reference average -1/2, and its men 1/2
    lean: Floats  # (people, k): the weight of each log measurement in the score
    precision: Floats  # (people,): one over the score's variance within one sex

    def terms(self, people: slice, centre: Floats, direction: Floats, rest: Floats, anchors: Anchors) -> "Terms":
        """Return the terms for an offset of `centre + direction * step`, plus noise with the covariance `rest`."""
        lean = self.lean[people]
        variance = 1 / self.precision[people] + ((lean @ rest) * lean).sum(axis=1)
        return Terms(
            self.score[people] - lean @ centre, lean @ direction, variance, anchors.sex[people], anchors.pelvis[people]
        )


class Terms(NamedTuple):
    """Each person's sex score, once the site's offset is known but for one step along one direction.

    The score is normal about ±1/2 + slope * step. `sex` and `pelvis` are as in `Anchors`.
    """

    score: Floats
    slope: Floats
    variance: Floats
    sex: Floats
    pelvis: Floats

    def select(self, people: Ints | slice) -> "Terms":
        return Terms(*(column[people] for column in self))

    def likelihoods(self) -> tuple[Floats, Floats]:
        """Return two (people, STEPS) arrays: the log of the sexes' summed likelihoods, and the male share of it."""
        residual = self.score[:, None] - self.slope[:, None] * STEPS
        variance, sex = self.variance[:, None], self.sex[:, None]
        men, women = (
            np.where(sex == -s, -np.inf, s / 2 * self.pelvis[:, None] - (residual - s / 2) ** 2 / (2 * variance))
            for s in (1, -1)
        )
        log_either = np.logaddexp(men, women)
        return log_either, np.exp(men - log_either)

    def log_likelihood_each(self) -> Floats:
        """Return each person's log likelihood, as (people, STEPS, SHARES)."""
        log_either, male_part = self.likelihoods()
        return log_either[..., None] + np.log(mix_sexes(male_part))

    def log_likelihood_total(self) -> Floats:
        """Return the log likelihood of all the people, as (STEPS, SHARES)."""
        grid = np.zeros((len(STEPS), len(SHARES)))
        for first in range(0, len(self.score), CHUNK):
            log_either, male_part = self.select(slice(first, first + CHUNK)).likelihoods()
            grid += log_either.sum(axis=0)[:, None] + np.log(mix_sexes(male_part).prod(axis=0))
        return grid


def project_onto_sex_axis(
    reference: Reference, readings: Readings, site: Ints, sites: int
) -> tuple[Projection, Floats, Floats]:
    """Compute each person's sex score, and what each site's people say of its offset whatever their sex.

    The latter is a precision (sites, k, k) and its product with the residuals (sites, k).

    `site` numbers each person's site. With `sites` at 0, only the projection is computed.
    """
    k = len(reference.keys)
    score, score_precision, lean = np.zeros(readings.people), np.zeros(readings.people), np.zeros((readings.people, k))
    precision, weighted_residual = np.zeros(sites * k * k), np.zeros(sites * k)
    for block in blocks(reference, readings, reference.within):
        inverse, column = np.linalg.inv(block.covariance), block.column
        weight = (inverse @ reference.difference[column][..., None])[..., 0]
        score_precision[block.people] = (weight * reference.difference[column]).sum(axis=1)
        unit = weight / score_precision[block.people, None]
        score[block.people] = (unit * block.residual).sum(axis=1)
        np.add.at(lean, (block.people[:, None], column), unit)
        if sites:
            sexless = inverse - weight[:, :, None] * unit[:, None, :]
            row = site[block.people, None] * k + column
            np.add.at(precision, (row[:, :, None] * k + column[:, None, :]).ravel(), sexless.ravel())
            np.add.at(weighted_residual, row.ravel(), (sexless @ block.residual[..., None]).ravel())
    return Projection(score, lean, score_precision), precision.reshape(sites, k, k), weighted_residual.reshape(sites, k)


def slice_by_site(site: Ints, sites: int) -> list[slice]:
    """Return each site's people as a slice. `site` must be in rising order."""
    return [slice(*ends) for ends in pairwise(np.searchsorted(site, np.arange(sites + 1)).tolist())]


def share_prior(prior_male: float) -> Floats:
    """Return the log prior of each share of men.

    Cutting a Beta distribution into cells moves its mean, so it is tilted back to the stated one.
    """
    logs = (RATIO_WEIGHT * prior_male - 1) * np.log(SHARES) + (RATIO_WEIGHT * (1 - prior_male) - 1) * np.log1p(-SHARES)
    for _ in range(8):  # Newton's method
        weight = np.exp(logs - log_sum_exp(logs))
        mean = weight @ SHARES
        logs += SHARES * (np.clip(prior_male, 0.03, 0.97) - mean) / (weight @ (SHARES - mean) ** 2)
    return logs - log_sum_exp(logs)


def is_one_sex(grid: Floats, log_share_prior: Floats) -> Bools:
    """Return whether log likelihoods (..., steps, shares) point to a group of one sex.

    Any size is allowed, because large or small people are no sign of one sex.
    """
    by_share = log_sum_exp(grid.mT)
    return log_sum_exp(by_share[..., [0, -1]]) - np.log(2) - log_sum_exp(by_share + log_share_prior) > np.log(ONE_SEX)


def mix_sexes(male_part: Floats) -> Floats:
    """Return the likelihood at each share of men, divided by the sum of the two sexes' likelihoods."""
    mixed = male_part[..., None] * (2 * SHARES - 1)
    mixed += 1 - SHARES
    return mixed


def log_sum_exp(logs: Floats) -> Floats:
    top = logs.max(axis=-1)
    return top + np.log(np.exp(logs - top[..., None]).sum(axis=-1))
