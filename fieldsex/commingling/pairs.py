"""Which bone from the other side is this one's partner."""

from collections.abc import Iterator

import numpy as np

from fieldsex.commingling.bayes_factor import weigh_stranger_evidence
from fieldsex.commingling.skeleton_reference import residuals
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Bools, Floats, Ints, Readings

SHORTLIST = 30  # of a bone's possible partners, the nearest in size are weighed in full
_AT_ONCE = 500  # bones


def find_partners(
    reference: Reference, readings: Readings, seekers: Ints, allowed: Bools
) -> Iterator[tuple[int, Ints, Floats]]:
    """For each seeker: its partners, best first, and the log Bayes factors for one person against two.

    Each person of `readings` is one bone. `allowed` (seekers, bones) says which could be a pair by the certain rules.
    """
    columns, column = np.unique(reference.columns[readings.key], return_inverse=True)
    seen, size = np.zeros((2, readings.people, len(columns)))
    seen[readings.person, column] = 1
    size[readings.person, column] = residuals(reference, readings) / np.sqrt(reference.side[columns, columns])[column]
    for first in range(0, len(seekers), _AT_ONCE):
        some = seekers[first : first + _AT_ONCE]
        shared = seen[some] @ seen.T
        distance = size[some] ** 2 @ seen.T + seen[some] @ (size**2).T - 2 * size[some] @ size.T
        rough = np.where(allowed[first : first + _AT_ONCE] & (shared > 0), distance - 6 * shared, np.inf)
        nearest = np.argpartition(rough, min(SHORTLIST, readings.people) - 1, axis=1)[:, :SHORTLIST]
        seeker, rank = np.nonzero(np.isfinite(np.take_along_axis(rough, nearest, axis=1)))
        other = nearest[seeker, rank]
        pairs, pair = np.unique(np.sort(np.c_[some[seeker], other]), axis=0, return_inverse=True)
        factor = -weigh_stranger_evidence(reference, _paired(readings, pairs)).overall()[pair]
        order = np.lexsort((other, -factor, seeker))
        for bone, own in zip(some.tolist(), np.split(order, np.searchsorted(seeker, range(1, len(some)))), strict=True):
            yield bone, other[own], factor[own]


def _paired(readings: Readings, pairs: Ints) -> Readings:
    """Each pair of bones (pairs, 2) as a person."""
    bones = readings.of(pairs.ravel())
    return bones.regrouped(bones.person // 2, len(pairs))
