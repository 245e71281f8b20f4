"""Likelihoods on a grid of two unknowns of a site: its offset in body size, and its proportion of men.

Throughout, k is the number of measurements.
"""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fieldsex.methods.normal_model.log_odds import iterate_blocks
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Bools, Floats, Ints, Readings
from fieldsex.methods.small_matrices import invert_covariances, solve_covariances
from fieldsex.progress import checkpoint

OFFSET_GRID = np.linspace(-5, 5, 101)  # along the direction that can be mistaken for sex, in prior SDs
MALE_PROPORTION_GRID = np.linspace(0.025, 0.975, 20)
SEX_PROPORTIONS = np.array([MALE_PROPORTION_GRID, 1 - MALE_PROPORTION_GRID])  # of men, and of women
SEX_RATIO_PRIOR_COUNT = 10  # the prior on the proportion of men counts as this many people: Beta(5, 5) at 1:1
ONE_SEX_BAYES_FACTOR = 5  # the Bayes factor from which a site is taken to hold one sex
PEOPLE_PER_CHUNK = 64  # so many people's likelihoods multiply without underflow
PEOPLE_AT_ONCE = 5000  # bounds the memory


class Anchors(NamedTuple):
    """What is known of each person's sex apart from their size."""

    sex: Floats  # +1 for a known man, -1 for a known woman, else 0
    pelvis: Floats  # the log-odds of male from pelvic scores, or 0


class SexScores(NamedTuple):
    """Each person's measurements reduced to one sex score.

    The score is normally distributed with mean ±1/2 + weights @ offset, with plus for men.
    """

    score: Floats  # (people,): the women of the reference average -1/2, and its men 1/2
    weights: Floats  # (people, k): the weight of each log measurement in the score
    precision: Floats  # (people,): one over the score's variance within one sex

    def condition_on_offset(
        self, people: slice, centre: Floats, direction: Floats, residual_covariance: Floats, anchors: Anchors
    ) -> "ScoresGivenOffset":
        """Return the scores for an offset of `centre + direction * step`, plus noise with `residual_covariance`."""
        weights = self.weights[people]
        variance = 1 / self.precision[people]
        for first in range(0, len(weights), PEOPLE_AT_ONCE):
            some = weights[first : first + PEOPLE_AT_ONCE]
            variance[first : first + PEOPLE_AT_ONCE] += ((some @ residual_covariance) * some).sum(axis=1)
        return ScoresGivenOffset(
            self.score[people] - weights @ centre,
            weights @ direction,
            variance,
            anchors.sex[people],
            anchors.pelvis[people],
        )


class ScoresGivenOffset(NamedTuple):
    """Each person's sex score, once the site's offset is known but for one step along one direction.

    The score has the mean ±1/2 + slope * step. `sex` and `pelvis` are as in `Anchors`.
    """

    score: Floats
    slope: Floats
    variance: Floats
    sex: Floats
    pelvis: Floats

    def select(self, people: Ints | slice) -> "ScoresGivenOffset":
        return ScoresGivenOffset(*(column[people] for column in self))

    def compute_likelihoods(self, steps: Floats = OFFSET_GRID) -> tuple[Floats, Floats]:
        """Return two (people, steps) arrays: the log of the sexes' summed likelihoods, and P(male)."""
        residual = self.score[:, None] - self.slope[:, None] * steps
        precision, pelvis = 1 / self.variance[:, None], self.pelvis[:, None]
        log_odds = residual * precision + pelvis
        midway = (residual**2 + 0.25) * (precision / -2)  # the mean of the two sexes' log likelihoods
        # The likelier sex, or the known one, and the other's likelihood over it. A known sex leaves the other none.
        is_known = self.sex[:, None] != 0
        sign = np.where(is_known, self.sex[:, None], np.copysign(1, log_odds))
        total = 1 + np.exp(-np.abs(log_odds)) * ~is_known
        return midway + sign * log_odds / 2 + np.log(total), 0.5 + sign * (1 / total - 0.5)

    def compute_person_log_likelihoods(self) -> Floats:
        """Return each person's log likelihood, as (people, steps, proportions)."""
        log_either, p_male = self.compute_likelihoods()
        return log_either[..., None] + np.log(mix_sexes(p_male))

    def compute_total_log_likelihood(self) -> Floats:
        """Return the log likelihood of all the people, as (steps, proportions)."""
        grid = np.zeros((len(OFFSET_GRID), len(MALE_PROPORTION_GRID)))
        for first in range(0, len(self.score), PEOPLE_PER_CHUNK):
            checkpoint()
            log_either, p_male = self.select(slice(first, first + PEOPLE_PER_CHUNK)).compute_likelihoods()
            grid += log_either.sum(axis=0)[:, None] + np.log(mix_sexes(p_male).prod(axis=0))
        return grid


def project_onto_sex_axis(
    reference: Reference, readings: Readings, site_index: Ints, n_sites: int
) -> tuple[SexScores, Floats, Floats]:
    """Return each person's sex score, and two sums for each site from the part of the values that sex does not affect.

    Those are the precision matrix of the site's offset (n_sites, k, k) and the precision-weighted sum of its residuals
    (n_sites, k). `site_index` numbers each person's site. With `n_sites` at 0, the two sums are empty.
    """
    k = len(reference.keys)
    score, score_precision, weights = (
        np.zeros(readings.people),
        np.zeros(readings.people),
        np.zeros((readings.people, k)),
    )
    precision, weighted_residual = np.zeros(n_sites * k * k), np.zeros(n_sites * k)
    for block in iterate_blocks(reference, readings, reference.within):
        column, difference = block.column, reference.difference[block.column]
        if n_sites:
            inverse = invert_covariances(block.covariance)
            weight = (inverse @ difference[..., None])[..., 0]
        else:  # which is quicker
            weight = solve_covariances(block.covariance, difference[..., None])[..., 0]
        score_precision[block.people] = (weight * difference).sum(axis=1)
        unit = weight / score_precision[block.people, None]
        score[block.people] = (unit * block.residual).sum(axis=1)
        np.add.at(weights.reshape(-1), (block.people[:, None] * k + column).ravel(), unit.ravel())
        if n_sites:
            without_sex_axis = inverse - weight[:, :, None] * unit[:, None, :]
            row = site_index[block.people, None] * k + column
            np.add.at(precision, (row[:, :, None] * k + column[:, None, :]).ravel(), without_sex_axis.ravel())
            np.add.at(weighted_residual, row.ravel(), (without_sex_axis @ block.residual[..., None]).ravel())
    return (
        SexScores(score, weights, score_precision),
        precision.reshape(n_sites, k, k),
        weighted_residual.reshape(n_sites, k),
    )


def slice_by_site(site_index: Ints, n_sites: int) -> list[slice]:
    """Return each site's people as a slice. `site_index` must be in rising order."""
    return [slice(*ends) for ends in pairwise(np.searchsorted(site_index, np.arange(n_sites + 1)).tolist())]


@lru_cache(maxsize=16)
def compute_log_proportion_prior(prior_male: float) -> Floats:
    """Return the log prior of each proportion of men.

    Cutting a Beta distribution into cells moves its mean, so it is tilted back to the stated one.
    That is kept within 0.03 and 0.97, which the grid can hold.
    """
    logs = (SEX_RATIO_PRIOR_COUNT * prior_male - 1) * np.log(MALE_PROPORTION_GRID) + (
        SEX_RATIO_PRIOR_COUNT * (1 - prior_male) - 1
    ) * np.log1p(-MALE_PROPORTION_GRID)
    for _ in range(8):  # Newton's method
        weight = np.exp(logs - log_sum_exp(logs))
        mean = weight @ MALE_PROPORTION_GRID
        logs += (
            MALE_PROPORTION_GRID
            * (np.clip(prior_male, 0.03, 0.97) - mean)
            / (weight @ (MALE_PROPORTION_GRID - mean) ** 2)
        )
    return logs - log_sum_exp(logs)


def is_one_sex(grid: Floats, log_proportion_prior: Floats) -> Bools:
    """Return whether log likelihoods (..., steps, shares) point to a group of one sex.

    Any size is allowed, because large or small people are no sign of one sex.
    """
    by_share = log_sum_exp(grid.mT)
    return log_sum_exp(by_share[..., [0, -1]]) - np.log(2) - log_sum_exp(by_share + log_proportion_prior) > np.log(
        ONE_SEX_BAYES_FACTOR
    )


def mix_sexes(p_male: Floats) -> Floats:
    """Return the likelihood at each proportion of men, divided by the sum of the two sexes' likelihoods."""
    by_sex = np.array([p_male.ravel(), 1 - p_male.ravel()])
    return (by_sex.T @ SEX_PROPORTIONS).reshape(*p_male.shape, -1)


def log_sum_exp(logs: Floats) -> Floats:
    """Add up values given as logs over the last axis, and return the log."""
    top = logs.max(axis=-1)
    return top + np.log(np.exp(logs - top[..., None]).sum(axis=-1))
