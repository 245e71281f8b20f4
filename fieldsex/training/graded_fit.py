"""Fit the graded-trait model to a table of scores, by maximum likelihood with a light penalty."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import expit, softmax

from fieldsex.methods.graded_model import (
    GradedModel,
    Trait,
    level_log_probabilities,
    level_votes,
    normal_weights,
    relative_likelihood,
    validate_scores,
)
from fieldsex.methods.readings import Floats, Ints

_PENALTY = 1.0  # the precision of a normal prior around each starting value, most of which are logarithms
_SMOOTHING = 10.0  # the same for the change, from knot to knot, in the log of the SD and of the mean's rise
_DECIMALS = 5


@dataclass(frozen=True)
class TraitDesign:
    """A trait to be fitted. Its levels must be in order: a higher one is more male, or older."""

    key: str
    structure: str
    level_count: int


@dataclass(frozen=True)
class HiddenDesign:
    """Where the fit of the hidden value starts. The first and last means stay fixed, and so set its scale."""

    knots: tuple[float, ...]
    means: tuple[float, ...]
    sd: float
    grid_range: tuple[float, float]
    grid_size: int
    one_sd: bool = False  # the same SD at every knot


def fit_graded_model(
    scores: ArrayLike, targets: ArrayLike, traits: Sequence[TraitDesign], hidden: HiddenDesign
) -> GradedModel:
    """Fit to scores (people, sides, traits) and each person's known target (people,). The fit is deterministic.

    Raises ValueError if a target is missing, or if a trait is scored at fewer than two of its levels.
    """
    levels = validate_scores(scores, [trait.key for trait in traits], [trait.level_count for trait in traits])
    known = np.asarray(targets, dtype=float)
    if known.shape != (len(levels),) or not np.isfinite(known).all():
        raise ValueError("Every person needs a known sex or age.")
    for column, trait in enumerate(traits):
        if len(set(levels[:, :, column].ravel().tolist()) - {-1}) < 2:
            raise ValueError(f"{trait.key} cannot be fitted: it is scored at fewer than two levels.")
    objective = Objective(levels, known, traits, hidden)
    options = {"maxiter": 600, "maxcor": 25, "ftol": 1e-8}
    result = minimize(objective, objective.start, jac=True, method="L-BFGS-B", bounds=objective.bounds, options=options)
    return objective.build_model(result.x)


def round_values(values: ArrayLike) -> tuple[float, ...]:
    """Parameters as they are stored."""
    return tuple(np.round(np.asarray(values, dtype=float), _DECIMALS).tolist())


def _unique_rows(levels: Ints, targets: Floats) -> tuple[Ints, Floats, Floats]:
    """Each side as a row, its gaps filled from the other side. Gives the distinct rows, their targets and weights."""
    sides = levels.shape[1]
    filled = np.where(levels >= 0, levels, levels.max(axis=1, keepdims=True)).reshape(-1, levels.shape[2])
    table = np.column_stack([filled, np.repeat(targets, sides)])[(filled >= 0).any(axis=1)]
    rows, counts = np.unique(table, axis=0, return_counts=True)
    return rows[:, None, :-1].astype(np.intp), rows[:, -1], counts / sides


class Objective:
    """The penalised negative log-likelihood and its gradient.

    The parameters are, in order: log slopes; for each trait its middle threshold (in starting SDs) and the logs of
    the gaps between its thresholds; log spreads; the logs of the mean's rises between knots; log SDs.
    """

    def __init__(self, levels: Ints, targets: Floats, traits: Sequence[TraitDesign], hidden: HiddenDesign) -> None:
        self.traits, self.hidden = traits, hidden
        self.grid = np.linspace(*hidden.grid_range, hidden.grid_size)
        levels, targets, self.weights = _unique_rows(levels, targets)
        self.knot_weights = np.column_stack(
            [np.interp(targets, hidden.knots, row) for row in np.eye(len(hidden.knots))]
        )
        counts = np.array([trait.level_count for trait in traits])
        self.trait_of_level = np.repeat(np.arange(len(traits)), counts)
        self.has_lower = np.concatenate([np.arange(count) > 0 for count in counts])
        self.has_upper = np.roll(self.has_lower, -1)
        self.structures = list(dict.fromkeys(trait.structure for trait in traits))
        votes = level_votes(levels, counts)
        self.blocks = []
        for name in self.structures:
            columns = np.flatnonzero([traits[trait].structure == name for trait in self.trait_of_level.tolist()])
            rows = np.flatnonzero(votes[:, columns].any(axis=1))
            self.blocks.append((rows, columns, votes[np.ix_(rows, columns)]))

        thresholds = self._start_thresholds(levels[:, 0], self.knot_weights @ hidden.means)
        parts = [
            np.full(len(traits), np.log(1.5 / hidden.sd)),
            thresholds,
            np.full(len(self.structures), np.log(0.8 * hidden.sd)),
            np.log(np.diff(hidden.means)),
            np.full(1 if hidden.one_sd else len(hidden.knots), np.log(hidden.sd)),
        ]
        self.start = np.concatenate(parts)
        self.splits = np.cumsum([len(part) for part in parts])[:-1]
        self.precision = np.full(len(self.start), _PENALTY, dtype=float)
        self.precision[self.splits[0] : self.splits[1]] *= np.where(self.is_gap, 1, 0.02)
        reach = 4 / np.sqrt(self.precision)
        lowest = self.start - reach
        lowest[self.splits[3] :] = np.log(0.6 * (self.grid[1] - self.grid[0]))  # the grid cannot show a smaller SD
        self.bounds = list(zip(lowest, self.start + reach, strict=True))

    def _start_thresholds(self, levels: Ints, means: Floats) -> Floats:
        """Start from thresholds that give each level its share, and set up the sums that turn gaps into thresholds."""
        total = int(self.has_lower.sum())
        self.gap_sums, self.is_gap = np.zeros((total, total)), np.ones(total, dtype=bool)
        start: list[float] = []
        noise = np.random.default_rng(0).normal(0, 1.5 * self.hidden.sd, len(means))
        for column, trait in enumerate(self.traits):
            seen, count, first = levels[:, column] >= 0, trait.level_count - 1, len(start)
            shares = np.bincount(levels[seen, column], self.weights[seen], trait.level_count) + 0.5
            thresholds = np.quantile((means + noise)[seen], np.cumsum(shares)[:-1] / shares.sum())
            middle = count // 2
            start += [thresholds[middle] / self.hidden.sd, *np.log(np.maximum(np.diff(thresholds), self.hidden.sd / 9))]
            self.is_gap[first] = False
            sums = np.tri(count)
            sums[:, 1:] -= sums[middle, 1:]
            self.gap_sums[first : first + count, first : first + count] = sums
        return np.array(start)

    def _unpack(self, parameters: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        """Slopes, the steps that `gap_sums` turns into thresholds, spreads, and the means and SDs at the knots."""
        slopes, steps, spreads, rises, sds = np.split(parameters, self.splits)
        steps = np.where(self.is_gap, np.exp(steps), steps * self.hidden.sd)
        first, last = self.hidden.means[0], self.hidden.means[-1]
        means = first + (last - first) * np.concatenate([[0], np.cumsum(softmax(rises))])
        return np.exp(slopes), steps, np.exp(spreads), means, np.broadcast_to(np.exp(sds), means.shape)

    def build_model(self, parameters: Floats) -> GradedModel:
        slopes, steps, spreads, means, sds = self._unpack(parameters)
        thresholds, owners = self.gap_sums @ steps, self.trait_of_level[self.has_lower]
        traits = tuple(
            Trait(trait.key, trait.structure, slope, round_values(thresholds[owners == column]))
            for column, (trait, slope) in enumerate(zip(self.traits, round_values(slopes), strict=True))
        )
        return GradedModel(
            traits=traits,
            spreads=dict(zip(self.structures, round_values(spreads), strict=True)),
            knots=round_values(self.hidden.knots),
            means=round_values(means),
            sds=round_values(sds),
            grid_range=self.hidden.grid_range,
            grid_size=self.hidden.grid_size,
        )

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        slopes, steps, spreads, means, sds = self._unpack(parameters)
        slope = slopes[self.trait_of_level]
        lower, upper = np.full(len(slope), -np.inf), np.full(len(slope), np.inf)
        lower[self.has_lower] = upper[self.has_upper] = self.gap_sums @ steps
        table = level_log_probabilities(slope, lower, upper, self.grid)
        log_likelihood, counts, by_spread, by_mean, by_sd = self._sum_out(table, spreads, means, sds)

        # The chain rule, from the expected count of each level at each grid point back to the parameters.
        above = np.where(self.has_lower[:, None], self.grid - lower[:, None], 0)
        below = np.where(self.has_upper[:, None], upper[:, None] - self.grid, 0)
        narrow = 1 / np.expm1(np.minimum(slope * (upper - lower), 500))[:, None]
        by_above = counts * (expit(-slope[:, None] * above) + narrow) * slope[:, None]
        by_below = counts * (expit(-slope[:, None] * below) + narrow) * slope[:, None]
        by_slope = np.bincount(self.trait_of_level, (by_above * above + by_below * below).sum(axis=1))
        by_threshold = by_below.sum(axis=1)[self.has_upper] - by_above.sum(axis=1)[self.has_lower]
        by_step = (by_threshold @ self.gap_sums) * np.where(self.is_gap, steps, self.hidden.sd)
        rises, by_rise = np.diff(means), np.cumsum(by_mean[::-1])[::-1][1:]
        by_rise = rises * (by_rise - by_rise @ rises / rises.sum())
        by_sd = (by_sd * sds).sum(keepdims=True) if self.hidden.one_sd else by_sd * sds
        gradient = np.concatenate([by_slope, by_step, by_spread, by_rise, by_sd])

        moved = parameters - self.start
        pull = self.precision * moved
        for curve in (slice(self.splits[2], self.splits[3]), slice(self.splits[3], None)):
            pull[curve] -= _SMOOTHING * np.diff(np.diff(moved[curve]), prepend=0, append=0)
        return float(pull @ moved / 2 - log_likelihood), pull - gradient

    def _sum_out(
        self, table: Floats, spreads: Floats, means: Floats, sds: Floats
    ) -> tuple[float, Floats, Floats, Floats, Floats]:
        """The log-likelihood, and its gradient by the table of levels, the log spreads, the means and the SDs."""
        row_means, row_sds = self.knot_weights @ means, self.knot_weights @ sds
        prior = normal_weights(row_means, row_sds, self.grid)
        log_joint, passes = np.log(prior), []
        for (rows, columns, votes), spread in zip(self.blocks, spreads, strict=True):
            kernel = normal_weights(self.grid, spread, self.grid)
            by_structure, peak = relative_likelihood(votes @ table[columns])
            by_person = by_structure @ kernel.T
            log_joint[rows] += np.log(by_person) + peak
            passes.append((kernel, by_structure, by_person))
        joint, peak = relative_likelihood(log_joint)
        total = joint.sum(axis=1)
        posterior = joint * (self.weights / total)[:, None]

        counts, by_spread = np.zeros_like(table), np.zeros(len(spreads))
        squares = (self.grid - self.grid[:, None]) ** 2
        for i, (rows, columns, votes) in enumerate(self.blocks):
            kernel, by_structure, by_person = passes[i]
            ratio = posterior[rows] / by_person
            counts[columns] = votes.T @ (by_structure * (ratio @ kernel))
            surplus = squares - (kernel * squares).sum(axis=1, keepdims=True)
            by_spread[i] = ((ratio.T @ by_structure) * kernel * surplus).sum() / spreads[i] ** 2

        distance = (self.grid - row_means[:, None]) / row_sds[:, None]
        shift = (posterior - prior * self.weights[:, None]) * distance / row_sds[:, None]
        by_mean, by_sd = shift.sum(axis=1) @ self.knot_weights, (shift * distance).sum(axis=1) @ self.knot_weights
        return float(self.weights @ (np.log(total) + peak[:, 0])), counts, by_spread, by_mean, by_sd
