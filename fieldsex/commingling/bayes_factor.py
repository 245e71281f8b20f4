"""The Bayes factor for "this fragment is someone else's" against "these are all one person's"."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from fieldsex.commingling.skeleton_reference import build_covariance, compute_residuals
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import UNSIDED, Floats, Ints, Readings, sigmoid
from fieldsex.methods.small_matrices import invert_covariances, invert_with_log_determinants

DEGREES_OF_FREEDOM = 12  # of Student's t: real bones differ from their skeleton more often than a normal allows
_SEXES = np.array([-0.5, 0.5])
_MOST_ROWS_HELD = 10_000  # fragments of several blocks are predicted together, which saves calls


@dataclass(frozen=True)
class StrangerEvidence:
    """The evidence against each fragment of each person who has several. Fragments are in order of person."""

    paired: Ints  # for each person: 1 if some measurement is there from both sides, and 2 if a bone is unsided too
    person: Ints
    fragment: Ints
    log_factor: Floats  # above 0 favours a second person
    information: Floats  # in nats: how much better one's own skeleton predicts the fragment than a neighbour's does
    excess: Floats  # for each row of the readings: its log, less what the person's other fragments predict

    @property
    def people(self) -> int:
        return len(self.paired)

    def counts(self) -> Ints:
        """Return each person's number of compared fragments."""
        return np.bincount(self.person, minlength=self.people)

    def log_mean(self, logs: Floats) -> Floats:
        """For each person, the log of the mean over fragments; minus infinity for those who were not compared."""
        top = np.full(self.people, np.finfo(float).min)
        np.maximum.at(top, self.person, logs)
        total = np.bincount(self.person, np.exp(logs - top[self.person]), self.people)
        with np.errstate(divide="ignore"):
            return top + np.log(total / np.maximum(self.counts(), 1))

    def overall(self) -> Floats:
        """Each person's log Bayes factor, averaged over which fragment is the stranger's."""
        return self.log_mean(self.log_factor)


def weigh_stranger_evidence(reference: Reference, readings: Readings) -> StrangerEvidence:
    """Weigh for each fragment whether it is a stranger's, who is from the same site and of either sex.

    `readings` must hold only rows that the reference covers.
    """
    order = np.argsort(readings.person * (int(readings.fragment.max(initial=0)) + 1) + readings.fragment, kind="stable")
    person, fragment = readings.person[order], readings.fragment[order]
    starts = np.flatnonzero(np.diff(person, prepend=-1) | np.diff(fragment, prepend=-1))
    sizes = np.diff(starts, append=len(order))
    several = np.bincount(person[starts])[person[starts]] > 1
    order, sizes = order[np.repeat(several, sizes)], sizes[several]
    rows, starts = readings.where(order), np.cumsum(sizes) - sizes

    column = reference.columns[rows.key]
    data = np.stack([compute_residuals(reference, rows), reference.difference[column]], axis=-1)
    size_at, excess = np.zeros(len(order), dtype=np.intp), np.zeros(len(readings.key))
    size_at[starts] = sizes
    log_factor, information = np.zeros((2, len(order)))
    paired = np.zeros(readings.people, dtype=np.intp)
    by_size: dict[int, list[tuple[np.ndarray, ...]]] = defaultdict(list)  # the fragments with so many values

    def predict_waiting_fragments() -> None:
        for size, waiting in by_size.items():
            at, *parts = waiting[0] if len(waiting) == 1 else map(np.concatenate, zip(*waiting, strict=True))
            log_factor[at], information[at], excess[order[at[:, None] + np.arange(size)]] = _predict_fragments(*parts)
        by_size.clear()

    held = 0
    for people, block in rows.blocks():
        columns, n = column[block], block.shape[1]
        twice = (np.diff(np.sort(columns)) == 0).any(axis=1)
        paired[people] = twice * (1 + (rows.side[block] >= UNSIDED).any(axis=1))
        covariance = build_covariance(reference, rows, block, reference.shared)
        site = reference.between.take((columns * len(reference.keys))[:, :, None] + columns[:, None, :])
        precision, own_data, own_sizes = invert_covariances(covariance), data[block], size_at[block].ravel()
        gain = precision @ site
        matrices = covariance, precision, gain, site @ gain
        vectors = own_data, precision @ own_data, gain.mT @ own_data
        log_odds = (own_data[..., 1] * vectors[1][..., 0]).sum(axis=1)
        for size in (np.bincount(own_sizes)[1:].nonzero()[0] + 1).tolist():
            first = (own_sizes == size).nonzero()[0]  # of each such fragment's rows, counted through the block
            own = first[:, None] + np.arange(size)
            cells = own[:, :, None] * n + own[:, None, :] % n
            by_size[size].append(
                (
                    block.take(first),
                    log_odds[first // n],
                    *[matrix.take(cells) for matrix in matrices],
                    *[vector.reshape(-1, 2).take(own, axis=0) for vector in vectors],
                )
            )
        if (held := held + block.size) > _MOST_ROWS_HELD:
            predict_waiting_fragments()
            held = 0
    predict_waiting_fragments()
    found = rows.person[starts], rows.fragment[starts], log_factor[starts], information[starts]
    return StrangerEvidence(paired, *found, excess)


def _predict_fragments(log_odds: Floats, *parts: Floats) -> tuple[Floats, Floats, Floats]:
    """Predict q fragments of m values from the rest: as that person's own, and as a neighbour's.

    With C a person's covariance, P its inverse, B the part due to the site and Y the residuals beside the sex
    difference, `parts` are the fragments' own blocks of C, P, PB and BPB (q, m, m) and of Y, PY and BPY (q, m, 2).
    Leaving a fragment out is a Schur complement of these, so that each person needs one inverse in all.
    """
    covariance, precision, gain, explained, data, pulled, site = parts
    own_covariance, precision_log_det = invert_with_log_determinants(precision)
    own = own_covariance @ pulled
    other_precision, other_log_det = invert_with_log_determinants(
        covariance - explained + gain.mT @ own_covariance @ gain
    )
    site = site - gain.mT @ own

    # From here on the fragments are the last axis, along which numpy is quick.
    own, site, data, pulled, precision, other_precision = (
        np.ascontiguousarray(part.T) for part in (own, site, data, pulled, precision, other_precision)
    )
    rest_sex = sigmoid(2 * _SEXES[:, None] * (log_odds - (pulled[1] * own[0]).sum(axis=0)))
    sexes = _SEXES[:, None, None]
    own_gap = own[0] - own[1] * sexes  # (the person's sex, m, q)
    other_gap = data[0] - site[0] + site[1] * sexes - data[1] * sexes[:, None]  # with the stranger's sex first
    one = (rest_sex * _compute_t_density(own_gap, precision)).sum(axis=0)
    two = (rest_sex * _compute_t_density(other_gap, other_precision)).sum(axis=(0, 1)) / 2
    information = (other_log_det + precision_log_det) / 2
    return np.log(two / one) - information, information, (own_gap * rest_sex[:, None]).sum(axis=0).T


def _compute_t_density(gaps: Floats, precision: Floats) -> Floats:
    """Student's t at gaps (..., m, q) under precisions (m, m, q), without the constant factor."""
    distance = (gaps * np.einsum("ijq,...jq->...iq", precision, gaps)).sum(axis=-2)
    return np.exp(np.log1p(distance / (DEGREES_OF_FREEDOM - 2)) * (-(DEGREES_OF_FREEDOM + len(precision)) / 2))
