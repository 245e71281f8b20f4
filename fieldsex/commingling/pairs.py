"""Find the bones from the other side that match a bone best."""

from collections.abc import Iterator

import numpy as np

from fieldsex.commingling.bayes_factor import weigh_stranger_evidence
from fieldsex.commingling.skeleton_reference import compute_residuals
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Bools, Floats, Ints, Readings

SHORTLIST = 30  # of a bone's possible partners, the nearest in size are weighed in full
_BATCH_SIZE = 500  # bones


def find_partners(
    reference: Reference, readings: Readings, seekers: Ints, allowed: Bools
) -> Iterator[tuple[int, Ints, Floats]]:
    """Yield each bone of `seekers` with its partners, best first, and their log Bayes factors for being one person's.

    Each person in `readings` is one bone. `allowed` (seekers, bones) says which could be a pair at all.
    """
    columns, column = np.unique(reference.columns[readings.key], return_inverse=True)
    seen, size = np.zeros((2, readings.people, len(columns)))
    seen[readings.person, column] = 1
    size[readings.person, column] = (
        compute_residuals(reference, readings) / np.sqrt(reference.side[columns, columns])[column]
    )
    for first in range(0, len(seekers), _BATCH_SIZE):
        batch = seekers[first : first + _BATCH_SIZE]
        shared = seen[batch] @ seen.T
        distance = size[batch] ** 2 @ seen.T + seen[batch] @ (size**2).T - 2 * size[batch] @ size.T
        rough_distance = np.where(allowed[first : first + _BATCH_SIZE] & (shared > 0), distance - 6 * shared, np.inf)
        nearest = np.argpartition(rough_distance, min(SHORTLIST, readings.people) - 1, axis=1)[:, :SHORTLIST]
        seeker, rank = np.nonzero(np.isfinite(np.take_along_axis(rough_distance, nearest, axis=1)))
        other = nearest[seeker, rank]
        pairs, pair = np.unique(np.sort(np.c_[batch[seeker], other]), axis=0, return_inverse=True)
        factor = -weigh_stranger_evidence(reference, _join_pairs(readings, pairs)).overall()[pair]
        order = np.lexsort((other, -factor, seeker))
        for bone, own in zip(
            batch.tolist(), np.split(order, np.searchsorted(seeker, range(1, len(batch)))), strict=True
        ):
            yield bone, other[own], factor[own]


def _join_pairs(readings: Readings, pairs: Ints) -> Readings:
    """Return readings in which each pair of bones (pairs, 2) is one person."""
    bones = readings.of(pairs.ravel())
    return bones.regrouped(bones.person // 2, len(pairs))
