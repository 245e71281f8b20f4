"""The prior of a split, and summing up samples of splits. A split is an array that gives each bone group's person."""

from collections.abc import Sequence

import numpy as np

from fieldsex.commingling.constraints import BoneGroup
from fieldsex.methods.readings import Floats, Ints


def tabulate_log_prior(groups: Sequence[BoneGroup]) -> Floats:
    """Return a person's term in the log prior of a split, for each number of measured pieces that they could have.

    Each person's share of the measured bone is unknown, and equally likely to be anything. That makes it log(n!).
    """
    pieces = sum(group.measured for group in groups)
    return np.cumsum(np.log(np.arange(pieces + 1.0).clip(1)))


def compute_probabilities(samples: Ints, groups: Sequence[BoneGroup], people: int) -> Floats:
    """Return (groups, people): the probability that each group is each person's.

    From one sample to the next, a person is recognised by holding most of the same bones.
    """
    split, weight = choose_typical_split(samples, groups, people), _weigh_groups(groups)
    for _ in range(2):
        found = to_membership(align_people(samples, split, weight, people), people).mean(axis=0).T
        split = np.where(found.max(axis=1) > 2 / 3, found.argmax(axis=1), split)
    return found


def choose_typical_split(samples: Ints, groups: Sequence[BoneGroup], people: int) -> Ints:
    """Return the sample that agrees best with all the others on which groups go together."""
    member = to_membership(samples, people).reshape(-1, samples.shape[1])
    capped_weight = _weigh_groups(groups).clip(max=1)
    agreement = (member.T @ member / len(samples) - 0.5) * np.outer(capped_weight, capped_weight)
    return samples[((member @ agreement) * member).reshape(len(samples), -1).sum(axis=1).argmax()]


def align_people(samples: Ints, split: Ints, weight: Floats, people: int) -> Ints:
    """Number each sample's people as in `split`, pairing first those who have the most bone in common."""
    common = (to_membership(samples, people) * weight) @ to_membership(split[None], people)[0].T
    new_number, sample = np.zeros((len(samples), people), dtype=np.intp), np.arange(len(samples))
    for _ in range(people):
        own, theirs = np.divmod(common.reshape(len(samples), -1).argmax(axis=1), people)
        new_number[sample, own] = theirs
        common[sample, own], common[sample, :, theirs] = -1, -1
    return np.take_along_axis(new_number, samples, axis=1)


def _weigh_groups(groups: Sequence[BoneGroup]) -> Floats:
    """Weigh groups for recognising a person: assigned bone most, then measured bone. Earlier groups break ties."""
    weight = []
    for group in groups:
        if group.label and group.pieces:
            weight.append(1e6)
        elif group.measured:
            weight.append(1)
        else:
            weight.append(1e-3 if group.pieces else 0)
    return np.array(weight) * np.linspace(1.001, 1, len(groups))


def to_membership(person: Ints, people: int) -> Floats:
    """Turn splits into an array (splits, people, groups) that is 1 where a person has a group."""
    return 1.0 * (person[:, None] == np.arange(people)[:, None])
