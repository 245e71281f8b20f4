"""Split lots of bone among people by Gibbs sampling, and say how probable each placing is.

A move takes a set of bones, such as all left femora or all arms, and deals them out again among the people. Several
chains run side by side from one seed, so the same lots always give the same answer.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from fieldsex.anatomy import ELEMENTS
from fieldsex.commingling.constraints import BoneGroup, Constraints
from fieldsex.commingling.likelihood import Likeness
from fieldsex.methods.readings import Floats, Ints

TRUST = 0.8  # the power of the likelihood: at 1 the probabilities are too bold for real skeletons
SETTLING, SAMPLING = 20, 25  # sweeps


class Sampler:
    """Chains of splits among a fixed number of people, of whom some may be left with nothing."""

    def __init__(
        self, lots: Sequence[BoneGroup], rules: Constraints, likeness: Likeness, start: Ints, people: int
    ) -> None:
        self.lots, self.rules, self.likeness, self.people = lots, rules, likeness, people
        self.chance = np.random.default_rng(0)
        work = people**2 * max(1, len(likeness.difference) / 20) ** 2  # of one chain
        self.person = np.tile(start, (int(np.clip(3200 / work, 2, 24)), 1))
        self.offset = np.zeros((len(self.person), len(likeness.difference)))
        self.measured = np.array([float(lot.measured) for lot in lots])
        # Each person's share of the measured bone is unknown, and equally likely to be anything.
        self.log_factorial = np.cumsum(np.log(np.arange(self.measured.sum() + 1).clip(1)))

    def settle(self) -> Ints:
        """Cool the chains into probable splits, and return the most typical of them."""
        for trust in np.geomspace(0.3, 1.2, SETTLING).clip(max=1) * TRUST:
            self._sweep(trust)
        return typical(self.person, _weights(self.lots), self.people)

    def probabilities(self) -> Floats:
        """(lots, people). A person is whoever holds most of the same bones from one sample to the next."""
        samples, weight = np.concatenate([self._sweep(TRUST) for _ in range(SAMPLING)]), _weights(self.lots)
        split = typical(samples, weight, self.people)
        for _ in range(2):
            found = _members(align_labels(samples, split, weight, self.people), self.people).mean(axis=0).T
            split = np.where(found.max(axis=1) > 2 / 3, found.argmax(axis=1), split)
        return found

    def _sweep(self, trust: float) -> Ints:
        self.offset = self.likeness.draw_offset(self.offset, _members(self.person, self.people), self.chance)
        prior = self.likeness.prior(self.offset)
        for moving in self._sets():
            outside = _members(self.person, self.people)
            inside = outside[..., moving]
            outside[..., moving] = 0
            sizes = (inside @ self.measured[moving])[:, :, None] + (outside @ self.measured)[:, None]
            scores = (
                trust * self.likeness.scores(prior, moving, inside, outside) + self.log_factorial[sizes.astype(int)]
            )
            scores[self.rules.forbidden(moving, inside, outside)] = -np.inf
            self.person[:, moving] = np.take_along_axis(self._deal(scores), self.person[:, moving], axis=1)
        return self.person.copy()

    def _sets(self) -> Iterator[Ints]:
        """Like pieces, then both sides of a bone, then a limb: bones that fit each other well must move together."""
        sets: dict[object, list[int]] = defaultdict(list)
        for number, lot in enumerate(self.lots):
            if not lot.label:
                piece = lot.pieces[0]
                sets[piece.element, piece.side, piece.landmarks, bool(lot.measured)].append(number)
                if lot.measured:
                    sets[piece.element].append(number)
                    sets["region", ELEMENTS[piece.element].region].append(number)
        if self.lots[0].label and not self.lots[-1].label:  # whole people change places among the recorded ones
            yield np.flatnonzero([not lot.label for lot in self.lots])
        for numbers in dict.fromkeys(map(tuple, sets.values())):
            moving = np.array(numbers)
            yield moving
            kinds = {(self.lots[lot].pieces[0].element, self.lots[lot].pieces[0].side) for lot in numbers}
            if len(moving) > 1 and len(kinds) == 1 and not (self.rules.load[moving] == 2).all(axis=0).any():
                yield self.chance.permutation(moving)[: len(moving) // 2]  # one person can have two of these

    def _deal(self, scores: Floats) -> Ints:
        """(chains, i): to whom person i's moving lots go, after rounds of exchanges between random pairs of people."""
        chains, people, _ = scores.shape
        rounds, half = 2 * people - 3, people // 2
        pairings = self.chance.permuted(np.tile(np.arange(people), (rounds, 1)), axis=1)[:, : 2 * half]
        taker, chain = np.tile(np.arange(people), (chains, 1)), np.arange(chains)[:, None]
        for givers, hurdle in zip(pairings, self.chance.logistic(size=(rounds, chains, half)), strict=True):
            now = taker[:, givers]
            gain = scores[chain, givers, now[:, ::-1]] - scores[chain, givers, now]
            swap = (gain + gain[:, ::-1])[:, :half] > hurdle
            taker[:, givers] = np.where(np.concatenate([swap, swap[:, ::-1]], axis=1), now[:, ::-1], now)
        return taker


def typical(samples: Ints, weight: Floats, people: int) -> Ints:
    """The split (lots,) that agrees best with all of `samples` on which lots go together."""
    member = _members(samples, people).reshape(-1, samples.shape[1])
    light = weight.clip(max=1)
    agreement = (member.T @ member / len(samples) - 0.5) * np.outer(light, light)
    return samples[((member @ agreement) * member).reshape(len(samples), -1).sum(axis=1).argmax()]


def align_labels(samples: Ints, split: Ints, weight: Floats, people: int) -> Ints:
    """Number each sample's people as in `split`, pairing first those who have the most bone in common."""
    common = (_members(samples, people) * weight) @ _members(split[None], people)[0].T
    name, each = np.zeros((len(samples), people), dtype=np.intp), np.arange(len(samples))
    for _ in range(people):
        own, theirs = np.divmod(common.reshape(len(samples), -1).argmax(axis=1), people)
        name[each, own] = theirs
        common[each, own], common[each, :, theirs] = -1, -1
    return np.take_along_axis(name, samples, axis=1)


def _weights(lots: Sequence[BoneGroup]) -> Floats:
    """What makes a person who they are: assigned bone above all, then measured bone. Earlier lots break ties."""
    weight = [1e6 if lot.label and lot.pieces else 1 if lot.measured else 1e-3 * bool(lot.pieces) for lot in lots]
    return np.array(weight) * np.linspace(1.001, 1, len(lots))


def _members(person: Ints, people: int) -> Floats:
    """(splits, people, lots), 1 where a person has a lot."""
    return 1.0 * (person[:, None] == np.arange(people)[:, None])
