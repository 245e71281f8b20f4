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


class Projection(NamedTuple):
    """Each person's score is normal about ±1/2 + lean @ offset, with variance 1 / gap."""

    score: Floats
    lean: Floats  # (people, k)
    gap: Floats

    def terms(self, people: slice, centre: Floats, direction: Floats, rest: Floats, sex: Floats) -> "Terms":
        """For an offset of `centre + direction * step`, give or take the covariance `rest`."""
        lean = self.lean[people]
        variance = 1 / self.gap[people] + ((lean @ rest) * lean).sum(axis=1)
        return Terms(self.score[people] - lean @ centre, lean @ direction, variance, sex[people])


class Terms(NamedTuple):
    """Each person's score is normal about ±1/2 + slope * step. `sex` is +1, -1, or 0 for unknown."""

    score: Floats
    slope: Floats
    variance: Floats
    sex: Floats

    def of(self, people: Ints | slice) -> "Terms":
        return Terms(*(column[people] for column in self))

    def likelihoods(self) -> tuple[Floats, Floats]:
        """(people, STEPS): the log of the two sexes' summed likelihoods, and the male part of that sum."""
        residual = self.score[:, None] - self.slope[:, None] * STEPS
        variance, sex = self.variance[:, None], self.sex[:, None]
        men, women = (np.where(sex == -s, -np.inf, -((residual - s / 2) ** 2) / (2 * variance)) for s in (1, -1))
        both = np.logaddexp(men, women)
        return both, np.exp(men - both)

    def on_grid(self) -> Floats:
        """(people, STEPS, SHARES): each person's log likelihood."""
        both, male = self.likelihoods()
        return both[..., None] + np.log(mixture(male))

    def summed(self) -> Floats:
        """(STEPS, SHARES): the log likelihood of all of them."""
        grid = np.zeros((len(STEPS), len(SHARES)))
        for first in range(0, len(self.score), CHUNK):
            both, male = self.of(slice(first, first + CHUNK)).likelihoods()
            grid += both.sum(axis=0)[:, None] + np.log(mixture(male).prod(axis=0))
        return grid


def project(reference: Reference, readings: Readings, site: Ints, sites: int) -> tuple[Projection, Floats, Floats]:
    """Also what each site says of its offset whatever the sexes: a precision (sites, k, k) and a pull (sites, k).

    `site` numbers each person's site. With `sites` at 0, only the projection is computed.
    """
    k = len(reference.keys)
    score, gap, lean = np.zeros(readings.people), np.zeros(readings.people), np.zeros((readings.people, k))
    precision, pull = np.zeros(sites * k * k), np.zeros(sites * k)
    for block in blocks(reference, readings, reference.within):
        inverse, column = np.linalg.inv(block.covariance), block.column
        weight = (inverse @ reference.difference[column][..., None])[..., 0]
        gap[block.people] = (weight * reference.difference[column]).sum(axis=1)
        unit = weight / gap[block.people, None]
        score[block.people] = (unit * block.residual).sum(axis=1)
        np.add.at(lean, (block.people[:, None], column), unit)
        if sites:
            sexless = inverse - weight[:, :, None] * unit[:, None, :]
            row = site[block.people, None] * k + column
            np.add.at(precision, (row[:, :, None] * k + column[:, None, :]).ravel(), sexless.ravel())
            np.add.at(pull, row.ravel(), (sexless @ block.residual[..., None]).ravel())
    return Projection(score, lean, gap), precision.reshape(sites, k, k), pull.reshape(sites, k)


def site_slices(site: Ints, sites: int) -> list[slice]:
    """Each site's people, where `site` is in rising order."""
    return [slice(*ends) for ends in pairwise(np.searchsorted(site, np.arange(sites + 1)).tolist())]


def share_prior(prior_male: float) -> Floats:
    """The log prior of each of SHARES. Cutting a Beta into cells moves its mean, so it is tilted back."""
    logs = (RATIO_WEIGHT * prior_male - 1) * np.log(SHARES) + (RATIO_WEIGHT * (1 - prior_male) - 1) * np.log1p(-SHARES)
    for _ in range(8):  # Newton's method
        weight = np.exp(logs - log_sum(logs))
        mean = weight @ SHARES
        logs += SHARES * (np.clip(prior_male, 0.03, 0.97) - mean) / (weight @ (SHARES - mean) ** 2)
    return logs - log_sum(logs)


def is_one_sex(grid: Floats, ratio: Floats) -> Bools:
    """From log likelihoods (..., STEPS, SHARES). Any size is allowed: large or small people are no sign of one sex."""
    by_share = log_sum(grid.mT)
    return log_sum(by_share[..., [0, -1]]) - np.log(2) - log_sum(by_share + ratio) > np.log(ONE_SEX)


def mixture(male: Floats) -> Floats:
    """(people, STEPS, SHARES): the likelihood at each share of men, over the sum of the two sexes'."""
    mixed = male[..., None] * (2 * SHARES - 1)
    mixed += 1 - SHARES
    return mixed


def log_sum(logs: Floats) -> Floats:
    top = logs.max(axis=-1)
    return top + np.log(np.exp(logs - top[..., None]).sum(axis=-1))
