"""How well groups of bone fit together as one person, computed for every pairing at once.

A person's true log sizes z, the constant 1 and their sex σ (±½) make a vector x = (z, 1, σ). Each measured group, and
the reference itself, adds a quadratic form in x to minus twice the log density. Putting groups together is therefore
adding matrices, and integrating z out is a Cholesky factorisation.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from fieldsex.commingling.skeleton_reference import build_covariance, compute_residuals
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Floats, Ints, Readings, sigmoid

LIKELIHOOD_POWER = 0.8  # the power of the likelihood: at 1 the probabilities are too bold for real skeletons
KNOWN_SEX = 3.0  # the log-odds given to a sex that is on record


@dataclass(frozen=True)
class JointLikelihood:
    """The quadratic form of each bone group, over the k measurements that occur in the burial."""

    forms: Floats  # (groups, k + 2, k + 2)
    known_log_odds: Floats  # (groups,), log-odds of male from other evidence
    difference: Floats  # (k,)
    within: Floats  # (k, k), the covariance of people of one sex and site
    between: Floats  # (k, k), that of sites

    @cached_property
    def within_precision(self) -> Floats:
        return np.asarray(np.linalg.inv(self.within), float)

    @cached_property
    def between_precision(self) -> Floats:
        return np.asarray(np.linalg.inv(self.between), float)

    @classmethod
    def from_readings(cls, measured: Sequence[tuple[Reference, Readings]], sexes: Sequence[str]) -> Self:
        """Build it from one reference and its readings for each condition. Each person in those is a bone group."""
        used = [np.unique(reference.columns[readings.key]) for reference, readings in measured]
        k, first = sum(map(len, used)), 0
        forms, difference = np.zeros((len(sexes), k + 2, k + 2)), np.zeros(k)
        within, between = np.zeros((2, k, k))
        for (reference, readings), columns in zip(measured, used, strict=True):
            own, among = slice(first, first + len(columns)), np.ix_(columns, columns)
            difference[own] = reference.difference[columns]
            within[own, own], between[own, own] = reference.within[among], reference.between[among]
            column = reference.columns[readings.key]
            design = -np.eye(k + 2)[first + np.searchsorted(columns, column)]
            design[:, k] = compute_residuals(reference, readings)
            for groups, rows in readings.blocks():
                noise = build_covariance(reference, readings, rows, 0 * reference.side)
                forms[groups] += design[rows].mT @ np.linalg.solve(noise, design[rows])
            first = own.stop
        known_log_odds = np.array([KNOWN_SEX * ((sex == "M") - (sex == "F")) for sex in sexes])
        return cls(forms, known_log_odds, difference, within + 1e-7 * np.eye(k), between)

    def read_group(self, group: int, columns: Ints) -> tuple[Floats, Floats]:
        """Return the values that a group has of these measurements, as residuals, and the covariance of their noise."""
        form = self.forms[group, columns]
        noise = np.linalg.inv(form[:, columns])
        return -noise @ form[:, -2], noise

    def build_prior(self, offset: Floats) -> Floats:
        """Return the reference's form (chains, k + 2, k + 2) at each chain's site offset (chains, k)."""
        k = len(self.difference)
        design = np.tile(np.c_[np.eye(k), np.zeros(k), -self.difference], (len(offset), 1, 1))
        design[..., k] = -offset
        # Adding to the last two places shifts every score alike, and keeps the form positive definite.
        return design.mT @ self.within_precision @ design + np.diag(np.arange(k + 2) >= k)

    def score_moves(self, prior: Floats, moving: Ints, inside: Floats, outside: Floats) -> Floats | float:
        """Return (chains, i, j): the log likelihood of giving person i's `moving` groups to person j.

        A term that depends only on j is left out. `inside` and `outside` are as in `Constraints.find_forbidden`.
        """
        touched = self.forms[moving].diagonal(axis1=1, axis2=2).sum(axis=0) > 0
        if not touched.any():
            return 0.0
        touched[-2:] = True
        order, hidden = np.argsort(touched, kind="stable"), np.count_nonzero(~touched)
        rest = np.tensordot(outside, self.forms, 1) + prior[:, None]
        factor = np.linalg.cholesky(rest[..., order[:, None], order])[..., hidden:, hidden:]
        own = np.tensordot(inside, self.forms[np.ix_(moving, touched, touched)], 1)
        factor = np.linalg.cholesky(own[:, :, None] + (factor @ factor.mT)[:, None])
        level, slope = factor[..., -2, -2], factor[..., -1, -2]
        log_odds = (outside @ self.known_log_odds)[:, None] - level * slope
        log_det = np.log(factor.diagonal(axis1=-2, axis2=-1)[..., :-2]).sum(axis=-1)
        misfit = level**2 + (slope**2 + factor[..., -1, -1] ** 2) / 4
        return np.logaddexp(log_odds / 2, -log_odds / 2) - log_det - misfit / 2

    def draw_offset(self, offset: Floats, member: Floats, generator: np.random.Generator) -> Floats:
        """Draw the people's sexes given the site offset (chains, k), then a new offset given those."""
        k, within = len(self.difference), self.within_precision
        held = np.tensordot(member, self.forms, 1)[..., :k, : k + 1]
        marginal = within @ np.linalg.solve(within + held[..., :k], held)
        precision, pull = marginal[..., :k], -marginal[..., k]
        step = precision @ self.difference
        log_odds = pull @ self.difference - (step * offset[:, None]).sum(axis=-1) + member @ self.known_log_odds
        sex = (generator.random(log_odds.shape) < sigmoid(log_odds)) - 0.5
        covariance = np.linalg.inv(self.between_precision + precision.sum(axis=1))
        centre = covariance @ (pull - sex[..., None] * step).sum(axis=1)[..., None]
        return (centre + np.linalg.cholesky(covariance) @ generator.standard_normal(centre.shape))[..., 0]
