"""A site's size offset and sex ratio, inferred from its own people.

A person's likelihood splits exactly into a sex score and a part that is the same for both sexes. The second part
is Gaussian in the offset, and is solved in closed form. What it leaves open is nearly one direction, the one that
looks like sex. That direction and the sex ratio are integrated on a grid, so nothing depends on order or on a
random start, and a person's own term, known sex included, divides out exactly.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fieldsex.bayes.estimate import blocks
from fieldsex.bayes.reference import Reference
from fieldsex.readings import Bools, Floats, Ints, Readings

STEPS = np.linspace(-5, 5, 101)  # along the open direction, in its prior SDs
SHARES = np.linspace(0.025, 0.975, 20)  # of men
RATIO_WEIGHT = 10  # the prior on the share of men counts as this many people: Beta(5, 5) at 1:1
ONE_SEX = 5  # the Bayes factor from which a site is taken to hold one sex
_CHUNK = 64  # so many people's likelihoods multiply without underflow


class _Projection(NamedTuple):
    """Each person's score is normal about ±1/2 + lean @ offset, with variance 1 / gap."""

    score: Floats
    lean: Floats  # (people, k)
    gap: Floats
    precision: Floats  # (k, k) and (k,): what all of them say of the offset whatever their sex
    pull: Floats


class _Terms(NamedTuple):
    """Each person's score is normal about ±1/2 + slope * step. `sex` is +1, -1, or 0 for unknown."""

    score: Floats
    slope: Floats
    variance: Floats
    sex: Floats

    def of(self, people: Ints | slice) -> "_Terms":
        return _Terms(*(column[people] for column in self))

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
        return both[..., None] + np.log(_mixture(male))


@dataclass(frozen=True)
class Offset:
    """The site's offset is `centre + direction * step`, give or take `rest`; `grid` is the log posterior."""

    reference: Reference
    centre: Floats
    direction: Floats
    rest: Floats
    grid: Floats  # (STEPS, SHARES)
    one_sex: bool  # the people's spread or known sexes point to one sex, against the expected mixture
    exceptions: frozenset[Hashable]  # people for whom that is reversed once their own known sex is set aside
    terms: _Terms
    places: Mapping[Hashable, int]  # of each contributing person in `terms`
    scores: Floats  # each person on the reference's own axis, the women's mean at -1/2 and the men's at 1/2
    lean: Floats  # (k,), how an offset moves the average score

    @property
    def posterior(self) -> Floats:
        weight = np.exp(self.grid - self.grid.max())
        return weight / weight.sum()

    def applies(self, names: Sequence[Hashable]) -> Bools:
        """Who is calibrated. Nobody's own known sex decides that for them."""
        return np.array([name in self.exceptions for name in names], dtype=bool) == self.one_sex

    def moments(self) -> tuple[Floats, Floats]:
        """The mean (k,) and the covariance (k, k) of the offset."""
        weight = self.posterior.sum(axis=1)
        step = weight @ STEPS
        variance = weight @ (STEPS - step) ** 2
        return self.centre + step * self.direction, self.rest + variance * np.outer(self.direction, self.direction)

    def fitted(self) -> Reference:
        """The reference moved to this site, for drawing and explaining."""
        mean, covariance = self.moments()
        return replace(self.reference, mean=self.reference.mean + mean, between=covariance)

    def estimate(self, readings: Readings, names: Sequence[Hashable]) -> tuple[Floats, Floats, Floats]:
        """For people who all have rows: the log likelihood ratio, the prior log-odds, and the separation."""
        terms = _terms(_project(self.reference, readings), self.centre, self.direction, self.rest)
        own = np.array([self.places.get(name, -1) for name in names])
        evidence, prior, doubt = np.zeros((3, readings.people))
        for first in range(0, readings.people, _CHUNK):
            some = slice(first, first + _CHUNK)
            both, male = self.terms.of(own[some]).likelihoods()
            both[own[some] < 0], male[own[some] < 0] = 0, 0.5
            # The posterior from everyone else, summed over the share of men, for a man and for a woman.
            others = np.exp(self.grid - self.grid.max(axis=1, keepdims=True)) / _mixture(male)
            scale = self.grid.max(axis=1) - both
            men, women = np.log(others @ SHARES) + scale, np.log(others @ (1 - SHARES)) + scale
            prior[some] = _log_sum(men) - _log_sum(women)
            weight = np.exp((either := np.logaddexp(men, women)) - _log_sum(either)[:, None])
            doubt[some] = weight @ STEPS**2 - (weight @ STEPS) ** 2
            residual = terms.score[some, None] - terms.slope[some, None] * STEPS
            men, women = (
                logs - (residual - half) ** 2 / (2 * terms.variance[some, None])
                for logs, half in ((men, 0.5), (women, -0.5))
            )
            evidence[some] = _log_sum(men) - _log_sum(women) - prior[some]
        return evidence, prior, (terms.variance + terms.slope**2 * doubt) ** -0.5


def fit_offset(
    reference: Reference, readings: Readings, sex: Floats, names: Sequence[Hashable], prior_male: float = 0.5
) -> Offset:
    """From people who all have rows in the reference. `sex` is +1 for a known man, -1 for a known woman, else 0."""
    people = _project(reference, readings)
    between = reference.between
    doubt = np.linalg.solve(np.eye(len(between)) + between @ people.precision, between)
    centre, lean = doubt @ people.pull, people.lean.mean(axis=0)
    direction = doubt @ lean / np.sqrt(lean @ doubt @ lean)
    rest = doubt - np.outer(direction, direction)
    terms = _terms(people, centre, direction, rest)._replace(sex=sex)

    grid = np.zeros((len(STEPS), len(SHARES)))
    for first in range(0, len(sex), _CHUNK):
        both, male = terms.of(slice(first, first + _CHUNK)).likelihoods()
        grid += both.sum(axis=0)[:, None] + np.log(_mixture(male).prod(axis=0))
    ratio = (RATIO_WEIGHT * prior_male - 1) * np.log(SHARES) + (RATIO_WEIGHT * (1 - prior_male) - 1) * np.log1p(-SHARES)
    ratio -= _log_sum(ratio)
    one_sex = bool(_one_sex(grid, ratio))
    exceptions = []
    for some in np.array_split(anchors := np.flatnonzero(sex), len(anchors) // _CHUNK + 1):
        known = terms.of(some)
        hidden = grid - known.on_grid() + known._replace(sex=0 * known.sex).on_grid()
        exceptions += [names[place] for place in some[_one_sex(hidden, ratio) != one_sex]]
    places = {name: place for place, name in enumerate(names)}
    grid += ratio - STEPS[:, None] ** 2 / 2
    return Offset(
        reference, centre, direction, rest, grid, one_sex, frozenset(exceptions), terms, places, people.score, lean
    )


def _one_sex(grid: Floats, ratio: Floats) -> Bools:
    """From log likelihoods (..., STEPS, SHARES). Any size is allowed: large or small people are no sign of one sex."""
    by_share = _log_sum(grid.mT)
    return _log_sum(by_share[..., [0, -1]]) - np.log(2) - _log_sum(by_share + ratio) > np.log(ONE_SEX)


def _project(reference: Reference, readings: Readings) -> _Projection:
    k = len(reference.keys)
    score, gap, lean = np.zeros(readings.people), np.zeros(readings.people), np.zeros((readings.people, k))
    precision, pull = np.zeros(k * k), np.zeros(k)
    for block in blocks(reference, readings, reference.within):
        inverse, column = np.linalg.inv(block.covariance), block.column
        weight = (inverse @ reference.difference[column][..., None])[..., 0]
        gap[block.people] = (weight * reference.difference[column]).sum(axis=1)
        unit = weight / gap[block.people, None]
        score[block.people] = (unit * block.residual).sum(axis=1)
        np.add.at(lean, (block.people[:, None], column), unit)
        sexless = inverse - weight[:, :, None] * unit[:, None, :]
        precision += np.bincount((column[:, :, None] * k + column[:, None, :]).ravel(), sexless.ravel(), k * k)
        pull += np.bincount(column.ravel(), (sexless @ block.residual[..., None]).ravel(), k)
    return _Projection(score, lean, gap, precision.reshape(k, k), pull)


def _terms(people: _Projection, centre: Floats, direction: Floats, rest: Floats) -> _Terms:
    variance = 1 / people.gap + ((people.lean @ rest) * people.lean).sum(axis=1)
    return _Terms(people.score - people.lean @ centre, people.lean @ direction, variance, np.zeros(len(variance)))


def _mixture(male: Floats) -> Floats:
    """(people, STEPS, SHARES): the likelihood at each share of men, over the sum of the two sexes'."""
    mixed = male[..., None] * (2 * SHARES - 1)
    mixed += 1 - SHARES
    return mixed


def _log_sum(logs: Floats) -> Floats:
    top = logs.max(axis=-1)
    return top + np.log(np.exp(logs - top[..., None]).sum(axis=-1))
