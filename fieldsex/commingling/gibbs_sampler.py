"""Split groups of bone among people by Gibbs sampling, and say how probable each placing is.

A split is an array that gives each group's person. A move takes a set of bones, such as all left femora or all arms,
and shares them out again. Several chains run side by side from one seed, so that the same groups always give the same
answer.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from fieldsex.anatomy import ELEMENTS
from fieldsex.commingling.constraints import BoneGroup, Constraints
from fieldsex.commingling.likelihood import LIKELIHOOD_POWER, JointLikelihood
from fieldsex.commingling.splits import choose_typical_split, tabulate_log_prior, to_membership
from fieldsex.methods.readings import Floats, Ints
from fieldsex.progress import checkpoint

BURN_IN_SWEEPS, SAMPLING_SWEEPS = 20, 25


class Sampler:
    """Chains of splits among a fixed number of people, of whom some may be left with nothing."""

    def __init__(
        self,
        groups: Sequence[BoneGroup],
        constraints: Constraints,
        likelihood: JointLikelihood,
        start: Ints,
        people: int,
    ) -> None:
        self.groups, self.constraints, self.likelihood, self.people = groups, constraints, likelihood, people
        self.generator = np.random.default_rng(0)
        work = people**2 * max(1, len(likelihood.difference) / 20) ** 2  # of one chain
        self.person = np.tile(start, (int(np.clip(3200 / work, 2, 24)), 1))
        self.offset = np.zeros((len(self.person), len(likelihood.difference)))
        self.measured = np.array([float(group.measured) for group in groups])
        self.log_prior = tabulate_log_prior(groups)

    def burn_in(self) -> Ints:
        """Anneal the chains into probable splits, and return the most typical of those."""
        for power in np.geomspace(0.3, 1.2, BURN_IN_SWEEPS).clip(max=1) * LIKELIHOOD_POWER:
            self._sweep(power)
        return choose_typical_split(self.person, self.groups, self.people)

    def draw_splits(self) -> Ints:
        """Return (samples, groups): splits in proportion to their probability. Call `burn_in` first."""
        return np.concatenate([self._sweep(LIKELIHOOD_POWER) for _ in range(SAMPLING_SWEEPS)])

    def _sweep(self, power: float) -> Ints:
        """Draw a new site offset, make every move once, and return each chain's split."""
        self.offset = self.likelihood.draw_offset(self.offset, to_membership(self.person, self.people), self.generator)
        prior = self.likelihood.build_prior(self.offset)
        for moving in self._list_moves():
            checkpoint()
            outside = to_membership(self.person, self.people)
            inside = outside[..., moving]
            outside[..., moving] = 0
            sizes = (inside @ self.measured[moving])[:, :, None] + (outside @ self.measured)[:, None]
            scores = (
                power * self.likelihood.score_moves(prior, moving, inside, outside) + self.log_prior[sizes.astype(int)]
            )
            scores[self.constraints.find_forbidden(moving, inside, outside)] = -np.inf
            self.person[:, moving] = np.take_along_axis(self._redistribute(scores), self.person[:, moving], axis=1)
        return self.person.copy()

    def _list_moves(self) -> Iterator[Ints]:
        """Yield the sets of groups that move at once: like pieces, both sides of a bone, and a whole limb.

        Bones that fit each other well would never move if they had to move one at a time.
        """
        sets: dict[object, list[int]] = defaultdict(list)
        for number, group in enumerate(self.groups):
            if not group.label:
                piece = group.pieces[0]
                sets[piece.element, piece.side, piece.landmarks, bool(group.measured)].append(number)
                if group.measured:
                    sets[piece.element].append(number)
                    sets["region", ELEMENTS[piece.element].region].append(number)
        if self.groups[0].label and not self.groups[-1].label:  # whole people change places among the recorded ones
            yield np.flatnonzero([not group.label for group in self.groups])
        for numbers in dict.fromkeys(map(tuple, sets.values())):
            moving = np.array(numbers)
            yield moving
            kinds = {(self.groups[group].pieces[0].element, self.groups[group].pieces[0].side) for group in numbers}
            if len(moving) > 1 and len(kinds) == 1 and not (self.constraints.load[moving] == 2).all(axis=0).any():
                yield self.generator.permutation(moving)[: len(moving) // 2]  # one person can have two of these

    def _redistribute(self, scores: Floats) -> Ints:
        """Return (chains, i): who gets person i's moving groups, after rounds of swaps between random pairs."""
        chains, people, _ = scores.shape
        rounds, half = 2 * people - 3, people // 2
        pairings = self.generator.permuted(np.tile(np.arange(people), (rounds, 1)), axis=1)[:, : 2 * half]
        taker, chain = np.tile(np.arange(people), (chains, 1)), np.arange(chains)[:, None]
        for givers, noise in zip(pairings, self.generator.logistic(size=(rounds, chains, half)), strict=True):
            now = taker[:, givers]
            gain = scores[chain, givers, now[:, ::-1]] - scores[chain, givers, now]
            swap = (gain + gain[:, ::-1])[:, :half] > noise
            taker[:, givers] = np.where(np.concatenate([swap, swap[:, ::-1]], axis=1), now[:, ::-1], now)
        return taker
