"""How children's bones grow: the likelihood of an age, from measurements of immature bones.

Log measurements follow a multivariate t distribution around one growth curve each. Measurements are in millimetres,
in arrays of shape (people, sides, measurements), with NaN for missing. The two sides are averaged. Ages are in years
from birth at term, so a fetus has a negative age.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from fieldsex.methods.readings import Bools, Floats
from fieldsex.progress import checkpoint
from fieldsex.range_estimates import TERM_WEEKS, WEEKS_A_YEAR

DEGREES_OF_FREEDOM = 8
GESTATION = 0.75  # years
_PLAUSIBLE_SDS = 4.5


@dataclass(frozen=True)
class SiteScale:
    """How large a site's children are beside the modern reference children of their age.

    Each field is one number, or for `log_mean` and `sd` one for each person.
    """

    log_mean: Floats | float
    sd: Floats | float
    shape_sd: float  # how far breadths may differ from lengths in scale; single measurements differ by half of it
    delay: float  # the years by which shafts stay open for longer


MODERN = SiteScale(log_mean=0.0, sd=0.0, shape_sd=0.0, delay=0.0)
# Excavated children of six and over are as long as US children who are 1.6 years younger. That their shafts stay open
# longer by as much is an assumption, and so is `shape_sd`.
EXCAVATED = SiteScale(log_mean=float(np.log(0.93)), sd=0.04, shape_sd=0.04, delay=1.6)


def to_log_age(years: ArrayLike) -> Floats:
    """The log of the years since conception. Growth varies about equally at all ages on this scale."""
    return np.log(np.asarray(years, dtype=float) + GESTATION)


def from_log_age(log_age: ArrayLike) -> Floats:
    return np.exp(np.asarray(log_age, dtype=float)) - GESTATION


def weeks_to_years(gestation_weeks: ArrayLike) -> Floats:
    return (np.asarray(gestation_weeks, dtype=float) - TERM_WEEKS) / WEEKS_A_YEAR


@dataclass(frozen=True)
class ShaftModel:
    """Fitted growth curves, given at `knots` of log age and linear in between."""

    keys: tuple[str, ...]
    knots: Floats
    curves: Floats  # mean log millimetres, shape (knots, measurements)
    scales: Floats  # at each knot, the factor on the SDs of `covariance`
    covariance: Floats
    largest: Floats  # for a bone measured only in fetuses, its millimetres at term; for the others, 0
    closure: Floats  # the age in years by which half of children have no shaft length left to take, and its spread

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(keys=tuple(data["keys"]), **{name: np.array(data[name]) for name in data if name != "keys"})

    def to_json(self) -> dict[str, Any]:
        return {field.name: np.asarray(getattr(self, field.name)).tolist() for field in fields(self)}

    @cached_property
    def is_limb_length(self) -> Bools:
        return np.array([key.endswith("_diaphysis_length") for key in self.keys]) & (self.largest == 0)

    def curves_at(self, log_ages: Floats) -> Floats:
        """Mean log millimetres of modern children, shape (ages, measurements)."""
        place = np.interp(log_ages, self.knots, np.arange(len(self.knots)))
        below = np.minimum(place.astype(int), len(self.knots) - 2)
        return self.curves[below] + (place - below)[:, None] * (self.curves[below + 1] - self.curves[below])

    def plausible_range(self, youngest: ArrayLike, oldest: ArrayLike) -> tuple[Floats, Floats]:
        """The least and greatest millimetres of a child between two ages (people,); each (people, measurements).

        The range holds modern and excavated children alike. A bone measured only in fetuses has no upper limit after
        birth, which is given as infinity.
        """
        young, old = np.atleast_1d(to_log_age(youngest)), np.atleast_1d(to_log_age(oldest))

        def margin(log_ages: Floats) -> Floats:
            variance = np.interp(log_ages, self.knots, self.scales)[:, None] ** 2 * self.covariance.diagonal()
            return _PLAUSIBLE_SDS * np.sqrt(variance + EXCAVATED.sd**2 + EXCAVATED.shape_sd**2)

        born = to_log_age(0)
        low = np.exp(self.curves_at(young) + EXCAVATED.log_mean - margin(young))
        low = np.where((self.largest > 0) & (young > born)[:, None], self.largest / 2, low)
        high = np.exp(self.curves_at(old) + margin(old))
        return low, np.where((self.largest > 0) & (old > born)[:, None], np.inf, high)

    @cached_property
    def _scored_range(self) -> tuple[Floats, Floats]:
        low, high = self.plausible_range(*from_log_age(self.knots[[0, -1]]))
        return low[0], np.where(self.largest > 0, self.largest, high[0])

    def is_scored(self, millimetres: ArrayLike) -> Bools:
        """Which values count, in their own shape. Not a value that no child has, nor a fetal bone's beyond term."""
        values = np.asarray(millimetres, dtype=float)
        if values.ndim != 3 or values.shape[2] != len(self.keys):
            raise ValueError(f"Measurements must have the shape (people, sides, {len(self.keys)}), not {values.shape}.")
        return (values >= self._scored_range[0]) & (values <= self._scored_range[1])

    def log_unfused(self, log_ages: Floats, site: SiteScale) -> Floats:
        """Log P(a shaft length can still be taken | age), shape (ages,)."""
        return -np.logaddexp(0, (from_log_age(log_ages) - site.delay - self.closure[0]) / self.closure[1])

    def log_likelihood(self, millimetres: ArrayLike, log_ages: Floats, site: SiteScale) -> Floats:
        """Log P(measurements | age) up to a constant, shape (people, ages). It is 0 for a person with none."""
        scored = self.is_scored(millimetres)
        sides, result = scored.sum(axis=1), np.zeros((len(scored), len(log_ages)))
        if not sides.any():
            return result
        logs = np.log(np.where(scored, millimetres, 1)).sum(axis=1) / np.maximum(sides, 1)
        curves, scales = self.curves_at(log_ages), np.interp(log_ages, self.knots, self.scales)
        # The fetal curves are from dry bone already. The shortfall of excavated children builds up over six months.
        share = np.clip(from_log_age(log_ages) / 0.5, 0, 1)
        breadth = ~self.is_limb_length
        covariance = self.covariance + site.shape_sd**2 * (np.outer(breadth, breadth) + np.eye(len(breadth)) / 4)

        for columns, rows in group_patterns(sides > 0):
            checkpoint()
            whiten = np.linalg.inv(np.linalg.cholesky(covariance[np.ix_(columns, columns)])).T
            values, means, ones = logs[np.ix_(rows, columns)] @ whiten, curves[:, columns] @ whiten, whiten.sum(axis=0)
            squares = (values**2).sum(axis=1)[:, None] - 2 * values @ means.T + (means**2).sum(axis=1)
            size, weight = (values @ ones)[:, None] - means @ ones, ones @ ones
            # The site's scale moves all measurements alike: a shift of the mean, and a rank-one term of the covariance.
            offset, site_sd = (
                np.take(part, rows)[:, None] if np.ndim(part) else part for part in (site.log_mean, site.sd)
            )
            shift, variance = offset * share, (site_sd * share / scales) ** 2
            squares += shift * (shift * weight - 2 * size)
            squares -= (size - shift * weight) ** 2 * (variance / (1 + variance * weight))
            tails = (DEGREES_OF_FREEDOM + len(columns)) * np.log1p(squares / (DEGREES_OF_FREEDOM * scales**2))
            result[rows] = -(tails + np.log1p(variance * weight)) / 2 - len(columns) * np.log(scales)
        return result


def group_patterns(present: Bools) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each pattern in `present` (people, measurements) but the empty one, its columns and the rows that have it."""
    groups: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(present.any(axis=1)).tolist():
        groups.setdefault(present[row].tobytes(), []).append(row)
    return [(np.flatnonzero(present[rows[0]]), np.array(rows)) for rows in groups.values()]
