"""Split groups of bone between a few people by placing one group at a time, and keeping the probable splits.

Each partial split carries what its bones say about the sizes that are still to come: a normal distribution, updated as
a Kalman filter does. The site's offset and the people's sexes are summed out exactly. For two people this is many
times quicker than Gibbs sampling, but the splits worth keeping soon grow too many as people are added.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from fieldsex.anatomy import ELEMENT_ORDER
from fieldsex.commingling.constraints import BoneGroup, Constraints
from fieldsex.commingling.likelihood import LIKELIHOOD_POWER, JointLikelihood
from fieldsex.commingling.splits import tabulate_log_prior
from fieldsex.methods.readings import Floats, Ints
from fieldsex.methods.small_matrices import invert_with_log_determinants
from fieldsex.progress import checkpoint

SAMPLES = 400
_FEWEST_KEPT, _MOST_CELLS = 64, 300_000  # fewer splits are kept while each still carries a large matrix


def draw_splits(
    groups: Sequence[BoneGroup], constraints: Constraints, likelihood: JointLikelihood, people: int
) -> Ints | None:
    """Return (SAMPLES, groups): splits in proportion to their probability, or None if the search met a dead end.

    A split gives each group's person. The same groups always give the same answer.
    """
    generator = np.random.default_rng(0)
    order = sorted(range(len(groups)), key=lambda group: _rank_for_placing(groups[group]))
    sizes = _SizeFilter(likelihood, order, people)
    member = np.zeros((1, people, len(groups)))  # for each split and person, 1 for the groups that they have
    measured = np.array([float(group.measured) for group in groups])
    log_prior = tabulate_log_prior(groups)
    log_weight = np.zeros(1)
    for group in order:
        checkpoint()
        held = (member @ measured).astype(int)
        gain = log_prior[held + groups[group].measured] - log_prior[held]
        scores = log_weight[:, None] + gain + LIKELIHOOD_POWER * sizes.score_group(group)
        scores[constraints.find_unable(group, member)] = -np.inf
        if group == order[0]:  # until they have a bone, the people are all alike
            scores[:, 1:] = -np.inf
        if np.isinf(scores).all():
            return None
        kept, log_weight = _thin_choices(
            scores, int(np.clip(_MOST_CELLS / sizes.cells, _FEWEST_KEPT, SAMPLES)), generator
        )
        split, person = np.divmod(kept, people)
        sizes.place_group(split, person)
        member = member[split]
        member[np.arange(len(split)), person, group] = 1
    return member[_draw_evenly(np.exp(log_weight), SAMPLES, generator)].argmax(axis=1)


def _rank_for_placing(group: BoneGroup) -> tuple[bool, bool, int]:
    """A sort key: the recorded individuals, then measured bone element by element, and last what has no size."""
    element = 0 if group.label else ELEMENT_ORDER[group.pieces[0].element]
    return not group.label, not group.measured, -element


def _thin_choices(scores: Floats, most: int, generator: np.random.Generator) -> tuple[Ints, Floats]:
    """Keep at most so many of the (split, person) choices. Return their flat places and their log weights.

    Those with a full share of the weight are kept as they are. The others are drawn, and stand for those left out.
    """
    weight = np.exp(scores - scores.max()).ravel()
    share = weight.sum() / (most if np.count_nonzero(weight) > most else 10 * SAMPLES)
    # Each split's choices are shuffled, so that an even draw does not always take the first person.
    places = generator.permuted(np.arange(weight.size).reshape(scores.shape), axis=1).ravel()
    steps = np.floor(np.cumsum(np.minimum(weight[places] / share, 1)) + (start := generator.random()))
    kept = places[np.diff(steps, prepend=np.floor(start)) > 0]
    return kept, np.log(np.maximum(weight[kept], share))


def _draw_evenly(weight: Floats, count: int, generator: np.random.Generator) -> Ints:
    """Draw places in proportion to their weights, at even steps along the running total."""
    total = np.cumsum(weight)
    return np.searchsorted(total, (np.arange(count) + generator.random()) * total[-1] / count)


class _SizeFilter:
    """For each partial split, the distribution of the people's sizes given the groups that are placed.

    Call `score_group` and then `place_group`, for each group in turn: the second uses what the first worked out.

    `state` is (splits, n, n), over each measurement of each person and then a border of (1, each person's sex as ±½).
    The inner block is the sizes' covariance. The border's columns are their mean, which is linear in those terms, and
    its corner is minus the squared misfit so far, which is quadratic in them. A measurement leaves the state after
    the last group that has it.
    """

    def __init__(self, likelihood: JointLikelihood, order: Sequence[int], people: int) -> None:
        self.likelihood, self.people, self.border = likelihood, people, people + 1
        k = len(likelihood.difference)
        self.has = likelihood.forms.diagonal(axis1=1, axis2=2)[:, :k] > 0  # (groups, measurements)
        self.waiting = self.has.sum(axis=0)  # for each measurement, the groups that are not yet placed
        last_use = (self.has[order] * np.arange(len(order))[:, None]).max(axis=0)
        self.columns = np.argsort(last_use, kind="stable")  # the measurements in the state, the first to leave first
        among = np.ix_(self.columns, self.columns)
        covariance = np.kron(likelihood.within[among], np.eye(people))
        covariance += np.kron(likelihood.between[among], np.ones((people, people)))
        mean = np.c_[np.zeros(k * people), np.kron(likelihood.difference[self.columns, None], np.eye(people))]
        self.state = np.block([[covariance, mean], [mean.T, np.zeros((self.border, self.border))]])[None]
        sexes = np.array([(1.0, *each) for each in product((-0.5, 0.5), repeat=people)])
        self.terms = (sexes[:, :, None] * sexes[:, None]).reshape(len(sexes), -1).T  # turn a corner into misfits

    @property
    def cells(self) -> int:
        """How many numbers the state of one split holds."""
        return self.state[0].size

    def score_group(self, group: int) -> Floats:
        """Return (splits, people): how much the log likelihood gains if that person gets the group."""
        people, border, state = self.people, self.border, self.state
        places = np.flatnonzero(self.has[group, self.columns])
        self.group, self.rows = group, places * people + np.arange(people)[:, None]  # (people, the group's values)
        corner = state[:, -border:, -border:]
        self.corners = np.repeat(corner[:, None], people, axis=1)
        for person in range(people):  # a sex on record is a term in (1, that person's sex)
            self.corners[:, person, [0, person + 1], [person + 1, 0]] += self.likelihood.known_log_odds[group]
        log_spread: Floats | float = 0.0
        if len(places):
            self.values, noise = self.likelihood.read_group(group, self.columns[places])
            spread = state[:, self.rows[:, :, None], self.rows[:, None]] + noise
            misfit = state[:, self.rows, -border:]
            misfit[..., 0] -= self.values
            self.precision, log_determinant = invert_with_log_determinants(spread)
            log_spread = log_determinant / 2
            self.corners -= misfit.mT @ self.precision @ misfit
        return self._sum_over_sexes(self.corners) - log_spread - self._sum_over_sexes(corner)[:, None]

    def place_group(self, split: Ints, person: Ints) -> None:
        """Keep these splits, and in each give that person the group that was last scored."""
        self.waiting -= self.has[self.group]
        self.columns = self.columns[self.waiting[self.columns] > 0]
        start = self.state.shape[1] - self.border - len(self.columns) * self.people
        link = self.state[split[:, None], self.rows[person], start:]
        self.state = self.state[split, start:, start:]
        if self.rows.size:
            link[..., -self.border] -= self.values
            self.state -= link.mT @ (self.precision[split, person] @ link)
        self.state[:, -self.border :, -self.border :] = self.corners[split, person]

    def _sum_over_sexes(self, corners: Floats) -> Floats:
        """Return the log likelihood in each corner, summed over every way of giving the people sexes."""
        logs = self.terms.T @ corners.reshape(-1, len(self.terms)).T / 2  # (ways, corners)
        top = logs.max(axis=0)
        return (top + np.log(np.exp(logs - top).sum(axis=0))).reshape(corners.shape[:-2])
