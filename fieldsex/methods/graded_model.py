"""The model for every graded trait, whether it points to sex or to age.

A person has a hidden value z, normal around a mean that depends on the target (sex or age). Each structure, such as
the sciatic notch or the lumbar spine, has its own hidden value s = z + spread * u, with u standard normal, so that its
traits do not count as independent. A trait is an ordered logit of its structure's value:
P(level >= k) = logistic(slope * (s - threshold_k)). Both hidden values are summed out on one grid.

Traits see z only through s, and slopes are positive. That is why a higher level can never point to a lower z,
whatever else is scored.

Scores are arrays of shape (people, sides, traits). A score is a level counted from 0; NaN or -1 is missing. A trait
with no side goes on either side. The sides are two looks at one trait and share one vote, so that scoring the other
side the same changes nothing.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from fieldsex.methods.readings import Bools, Floats, Ints
from fieldsex.progress import checkpoint

_LOWEST_LOG = -300.0  # a product of two such numbers is still a normal float, which keeps the arithmetic fast


@dataclass(frozen=True)
class Trait:
    """One graded trait. The thresholds rise, lie on the hidden scale, and are one fewer than the levels."""

    key: str
    structure: str
    slope: float
    thresholds: tuple[float, ...]

    @property
    def level_count(self) -> int:
        return len(self.thresholds) + 1

    def log_probabilities(self, hidden: Floats) -> Floats:
        """Log P(level | the structure's hidden value), shape (levels, len(hidden))."""
        edges = np.array([-np.inf, *self.thresholds, np.inf])
        return level_log_probabilities(np.full(self.level_count, self.slope), edges[:-1], edges[1:], hidden)


@dataclass(frozen=True)
class GradedModel:
    """Fitted parameters. The mean and SD of z are given at the `knots` of the target, and are linear in between."""

    traits: tuple[Trait, ...]
    spreads: dict[str, float]  # for each structure, the SD of its hidden value around z
    knots: tuple[float, ...]
    means: tuple[float, ...]
    sds: tuple[float, ...]
    grid_range: tuple[float, float]
    grid_size: int

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """Rebuild a model from the result of `to_json`."""
        traits = tuple(Trait(**{**trait, "thresholds": tuple(trait["thresholds"])}) for trait in data["traits"])
        curves: dict[str, Any] = {name: tuple(data[name]) for name in ("knots", "means", "sds", "grid_range")}
        return cls(traits=traits, spreads=dict(data["spreads"]), grid_size=data["grid_size"], **curves)

    def to_json(self) -> dict[str, Any]:
        """The parameters, ready for `json.dumps`."""
        return asdict(self)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """The traits' keys, in the order of the last axis of the scores."""
        return tuple(trait.key for trait in self.traits)

    @cached_property
    def grid(self) -> Floats:
        return np.linspace(*self.grid_range, self.grid_size)

    @cached_property
    def columns(self) -> dict[str, list[int]]:
        """For each structure, the positions of its traits."""
        return {name: [i for i, trait in enumerate(self.traits) if trait.structure == name] for name in self.spreads}

    @cached_property
    def kernels(self) -> dict[str, Floats]:
        """For each structure, P(s | z), shape (grid of z, grid of s)."""
        return {name: normal_weights(self.grid, spread, self.grid) for name, spread in self.spreads.items()}

    @cached_property
    def level_counts(self) -> Ints:
        return np.array([trait.level_count for trait in self.traits])

    @cached_property
    def _is_in_structure(self) -> Bools:
        """Shape (traits, structures)."""
        return np.array([[trait.structure == name for name in self.columns] for trait in self.traits])

    @cached_property
    def _tables(self) -> dict[str, tuple[Ints, Floats]]:
        """For each structure, the places of its levels among those of all traits, and their log probabilities."""
        is_own_level = self._is_in_structure.repeat(self.level_counts, axis=0).T
        return {
            name: (np.flatnonzero(is_own), np.vstack([self.traits[n].log_probabilities(self.grid) for n in columns]))
            for (name, columns), is_own in zip(self.columns.items(), is_own_level, strict=True)
        }

    @cached_property
    def _last_hidden_weights(self) -> dict[bytes, Floats]:
        return {}

    def _find_hidden_weights(self, targets: ArrayLike) -> Floats:
        """Return `hidden_weights`, and remember them: a model is nearly always asked about the same targets."""
        key = np.asarray(targets, dtype=float).tobytes()
        if (weights := self._last_hidden_weights.get(key)) is None:
            self._last_hidden_weights.clear()
            weights = self._last_hidden_weights[key] = self.hidden_weights(targets)
        return weights

    def hidden_weights(self, targets: ArrayLike) -> Floats:
        """P(z | target), shape (targets, grid)."""
        values = np.asarray(targets, dtype=float)
        means, sds = np.interp(values, self.knots, self.means), np.interp(values, self.knots, self.sds)
        return normal_weights(means, sds, self.grid)

    def level_probabilities(self, trait: Trait, targets: ArrayLike) -> Floats:
        """P(level | target) for one trait alone, shape (targets, levels)."""
        by_level = np.exp(trait.log_probabilities(self.grid))
        return self.hidden_weights(targets) @ (self.kernels[trait.structure] @ by_level.T)

    def log_likelihood(self, scores: ArrayLike, targets: ArrayLike) -> Floats:
        """Log P(scores | target), shape (people, targets). It is 0 for a person with no score."""
        levels = validate_scores(scores, self.keys, self.level_counts)
        scored = levels.max(axis=1) >= 0
        people = np.flatnonzero(scored.any(axis=1))
        result = np.zeros((len(levels), np.size(targets)))
        if not len(people):
            return result
        scored, votes = scored[people], level_votes(levels[people], self.level_counts)
        by_hidden = np.zeros((len(people), self.grid_size))
        has_structure = scored @ self._is_in_structure
        for name, is_scored in compress(zip(self.columns, has_structure.T, strict=True), has_structure.any(axis=0)):
            checkpoint()
            rows, (own_levels, table) = is_scored.nonzero()[0], self._tables[name]
            by_hidden[rows] += log_average(votes[rows[:, None], own_levels] @ table, self.kernels[name])
        result[people] = log_average(by_hidden, self._find_hidden_weights(targets))
        return result

    def simulate(self, targets: ArrayLike, rng: "np.random.Generator") -> Ints:
        """Simulated scores of one side for people of the given sex or age, shape (people, 1, traits)."""
        values = np.asarray(targets, dtype=float)
        hidden = rng.normal(np.interp(values, self.knots, self.means), np.interp(values, self.knots, self.sds))
        structures = {name: rng.normal(hidden, spread) for name, spread in self.spreads.items()}
        levels = [
            np.searchsorted(trait.thresholds, rng.logistic(structures[trait.structure], 1 / trait.slope))
            for trait in self.traits
        ]
        return np.stack(levels, axis=1)[:, None, :]


def validate_scores(scores: ArrayLike, keys: Sequence[str], level_counts: ArrayLike) -> Ints:
    """The scores as integers, with -1 for missing. Raises ValueError for a wrong shape or a level that is unknown."""
    values = np.asarray(scores)
    if values.ndim != 3 or values.shape[2] != len(keys):
        raise ValueError(f"Scores must have the shape (people, sides, {len(keys)}), not {values.shape}.")
    if values.dtype.kind == "f":
        values = np.where(np.isnan(values), -1, values)
    wrong = (values < -1) | (values >= np.asarray(level_counts)) | (values != np.round(values))
    if wrong.any():
        raise ValueError(f"{keys[np.argwhere(wrong)[0, 2]]} has no level {values[wrong][0]:g}.")
    return values.astype(np.intp)


def level_votes(levels: Ints, level_counts: Ints) -> Floats:
    """Each trait's one vote, shared between the levels of its sides; shape (people, the levels of all traits)."""
    people, size = len(levels), int(level_counts.sum())
    person, _, trait = scored = np.nonzero(levels >= 0)
    cell = person * size + (level_counts.cumsum() - level_counts)[trait] + levels[scored]
    share = 1 / (levels >= 0).sum(axis=1)[person, trait]
    return np.bincount(cell, share, people * size).astype(float, copy=False).reshape(people, size)


def level_log_probabilities(slopes: Floats, lower: Floats, upper: Floats, hidden: Floats) -> Floats:
    """Log P(level | hidden value), shape (levels, hidden), from each level's slope and its two thresholds."""
    reached = -np.logaddexp(0, slopes[:, None] * (lower[:, None] - hidden))
    not_passed = -np.logaddexp(0, slopes[:, None] * (hidden - upper[:, None]))
    return reached + not_passed + np.log(-np.expm1(slopes * (lower - upper)))[:, None]


def normal_weights(means: Floats, sds: Floats | float, grid: Floats) -> Floats:
    """Normal distributions on an even grid, shape (means, grid). Each row adds up to 1."""
    weights, _ = relative_likelihood(-0.5 * ((grid - means[:, None]) / np.reshape(sds, (-1, 1))) ** 2)
    return weights / weights.sum(axis=1, keepdims=True)


def relative_likelihood(log_values: Floats) -> tuple[Floats, Floats]:
    """Exp of each row, scaled to a peak of 1 and never quite 0; and the log of each row's peak, as a column."""
    peak = log_values.max(axis=1, keepdims=True)
    values = log_values - peak
    return np.exp(np.maximum(values, _LOWEST_LOG, out=values), out=values), peak


def log_average(log_values: Floats, weights: Floats) -> Floats:
    """Log of weighted averages of exp(log_values): (people, grid) and (averages, grid) give (people, averages)."""
    values, peak = relative_likelihood(log_values)
    return np.log(values @ weights.T) + peak
