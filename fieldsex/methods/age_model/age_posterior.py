"""From a likelihood over ages to one age with a 95% interval."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fieldsex.methods.graded_model import relative_likelihood
from fieldsex.methods.readings import Bools, Floats

COVERAGE = 0.95


@dataclass(frozen=True)
class AgeEstimates:
    """Ages in years, each of shape (people,). They are NaN for a person with no evidence."""

    estimate: Floats
    low: Floats
    high: Floats
    may_be_younger: Bools  # the evidence sets no lower limit: print the age as "up to `high`"
    may_be_older: Bools  # the evidence sets no upper limit: print the age as "`low` or older"

    def list_rows(self) -> Iterator[tuple[float, float, float, bool, bool]]:
        """Yield each person's five fields, as plain values."""
        columns = self.estimate, self.low, self.high, self.may_be_younger, self.may_be_older
        return zip(*(column.tolist() for column in columns), strict=True)


def age_posterior(log_likelihood: Floats, prior: Floats) -> Floats:
    """P(age | evidence), shape (people, ages). Each row adds up to 1."""
    posterior = relative_likelihood(log_likelihood)[0] * prior
    return posterior / posterior.sum(axis=1, keepdims=True)


def summarise_ages(log_likelihood: Floats, ages: Floats, prior: Floats) -> AgeEstimates:
    """The median age, and the span of the most probable ages that hold 95% of the posterior.

    `log_likelihood` has the shape (people, ages), and is all 0 for a person with no evidence. `ages` is an even grid,
    on the scale on which "most probable" is meant. An interval with equal tails would always leave out the youngest
    and the oldest people.
    """
    posterior = age_posterior(log_likelihood, prior)
    people, step = np.arange(len(posterior)), ages[1] - ages[0]
    below = posterior.cumsum(axis=1)
    middle = (below >= 0.5).argmax(axis=1)
    median = ages[middle] + step * (0.5 - (below[people, middle] - 0.5) / posterior[people, middle])

    descending = np.sort(posterior, axis=1)[:, ::-1]
    least = descending[people, (descending.cumsum(axis=1) >= COVERAGE).argmax(axis=1)]
    inside = posterior >= least[:, None]
    low, high = ages[inside.argmax(axis=1)] - step / 2, ages[::-1][inside[:, ::-1].argmax(axis=1)] + step / 2

    known = log_likelihood.any(axis=1)
    # A likelihood within 1.92 of its peak is inside the 95% likelihood-ratio interval.
    may_be_younger, may_be_older = known & (log_likelihood.max(axis=1) - 1.92 < log_likelihood[:, [0, -1]].T)
    median, low, high = (np.where(known, np.clip(age, ages[0], ages[-1]), np.nan) for age in (median, low, high))
    return AgeEstimates(median, low, high, may_be_younger, may_be_older)
