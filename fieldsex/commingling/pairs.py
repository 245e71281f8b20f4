"""Find the bones from the other side that match a bone best."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from fieldsex.commingling.bayes_factor import weigh_stranger_evidence
from fieldsex.commingling.skeleton_reference import compute_residuals
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Bools, Floats, Ints, Readings

SHORTLIST = 30  # of a bone's possible partners, the nearest in size are weighed in full
_BATCH_SIZE, _COMPARED_AT_ONCE = 500, 50_000  # bones, and pairs of bones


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
        seeker, other = _shortlist_partners(seen, size, batch, allowed[first : first + _BATCH_SIZE])
        low, high = np.minimum(batch[seeker], other), np.maximum(batch[seeker], other)
        codes, pair = np.unique(low * readings.people + high, return_inverse=True)
        pairs = np.column_stack(np.divmod(codes, readings.people))
        factor = -weigh_stranger_evidence(reference, _join_pairs(readings, pairs)).overall()[pair]
        order = np.lexsort((other, -factor.round(9), seeker))  # equal bones keep their order
        ends = np.searchsorted(seeker, np.arange(len(batch) + 1)).tolist()
        other, factor = other[order], factor[order]
        for bone, (start, end) in zip(batch.tolist(), pairwise(ends), strict=True):
            yield bone, other[start:end], factor[start:end]


def _shortlist_partners(seen: Floats, size: Floats, seekers: Ints, allowed: Bools) -> tuple[Ints, Ints]:
    """Return pairs of a place in `seekers` and a bone that is among the nearest to it in size.

    `seen` (bones, measurements) is 1 where a bone has a value, and `size` is that value in SDs between sides.
    """
    # The product of these two is the squared distance over the shared measurements, less 6 for each of them.
    own, theirs = np.hstack([size**2 - 6 * seen, seen, -2 * size])[seekers], np.hstack([seen, size**2, size]).T.copy()
    step, found = max(1, _COMPARED_AT_ONCE // len(seen)), []
    for first in range(0, len(seekers), step):
        some = slice(first, first + step)
        is_possible = allowed[some] & (seen[seekers[some]] @ seen.T > 0)
        distance = own[some] @ theirs
        np.putmask(distance, ~is_possible, np.inf)
        nearest = np.argpartition(distance, min(SHORTLIST, len(seen)) - 1, axis=1)[:, :SHORTLIST]
        seeker, rank = np.nonzero(np.take_along_axis(is_possible, nearest, axis=1))
        found.append((first + seeker, nearest[seeker, rank]))
    seeker, other = map(np.concatenate, zip(*found, strict=True))
    return seeker, other


def _join_pairs(readings: Readings, pairs: Ints) -> Readings:
    """Return readings in which each pair of bones (pairs, 2) is one person."""
    bones = readings.of(pairs.ravel())
    return bones.regrouped(bones.person // 2, len(pairs))
