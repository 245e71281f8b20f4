"""The Bayes factor for "this fragment is someone else's" against "these are all one person's"."""

from dataclasses import dataclass

import numpy as np

from fieldsex.commingling.skeleton_reference import build_covariance, compute_residuals
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import UNSIDED, Floats, Ints, Readings

DEGREES_OF_FREEDOM = 12  # of Student's t: real bones differ from their skeleton more often than a normal allows
_SEXES = np.array([-0.5, 0.5])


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
        total = np.full(self.people, -np.inf)
        np.logaddexp.at(total, self.person, logs)
        return total - np.log(np.maximum(self.counts(), 1))

    def overall(self) -> Floats:
        """Each person's log Bayes factor, averaged over which fragment is the stranger's."""
        return self.log_mean(self.log_factor)


def weigh_stranger_evidence(reference: Reference, readings: Readings) -> StrangerEvidence:
    """Weigh for each fragment whether it is a stranger's, who is from the same site and of either sex.

    `readings` must hold only rows that the reference covers.
    """
    order = np.lexsort((readings.fragment, readings.person))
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
    for people, block in rows.blocks():
        twice = (np.diff(np.sort(column[block])) == 0).any(axis=1)
        paired[people] = twice * (1 + (rows.side[block] >= UNSIDED).any(axis=1))
        covariance = build_covariance(reference, rows, block, reference.shared)
        site = reference.between[column[block][:, :, None], column[block][:, None, :]]
        precision = np.linalg.inv(covariance)
        gain = precision @ site
        matrices = covariance, precision, gain, site @ gain
        vectors = data[block], precision @ data[block], gain.mT @ data[block]
        log_odds = (vectors[0][..., 1:].mT @ vectors[1])[:, 0, 0]
        for size in np.flatnonzero(np.bincount(size_at[block].ravel())[1:]) + 1:
            who, first = np.nonzero(size_at[block] == size)
            own, at = first[:, None] + np.arange(size), block[who, first]
            log_factor[at], information[at], excess[order[at[:, None] + np.arange(size)]] = _predict_fragments(
                log_odds[who],
                *(matrix[who[:, None, None], own[:, :, None], own[:, None, :]] for matrix in matrices),
                *(vector[who[:, None], own] for vector in vectors),
            )
    found = rows.person[starts], rows.fragment[starts], log_factor[starts], information[starts]
    return StrangerEvidence(paired, *found, excess)


def _predict_fragments(log_odds: Floats, *parts: Floats) -> tuple[Floats, Floats, Floats]:
    """Predict q fragments of m values from the rest: as that person's own, and as a neighbour's.

    With C a person's covariance, P its inverse, B the part due to the site and Y the residuals beside the sex
    difference, `parts` are the fragments' own blocks of C, P, PB and BPB (q, m, m) and of Y, PY and BPY (q, m, 2).
    Leaving a fragment out is a Schur complement of these, so that each person needs one inverse in all.
    """
    covariance, precision, gain, explained, data, pulled, site = parts
    own_covariance, precision_log_det = _invert(precision)
    own = own_covariance @ pulled
    other_precision, other_log_det = _invert(covariance - explained + gain.mT @ own_covariance @ gain)
    site = site - gain.mT @ own

    rest_odds = log_odds - (pulled[..., 1] * own[..., 0]).sum(axis=1)
    rest_sex = np.exp(-np.logaddexp(0, -2 * _SEXES * rest_odds[:, None]))
    own_gap = own[..., :1] - own[..., 1:] * _SEXES
    other_gap = (data - site)[..., :1] + site[..., 1:] * np.tile(_SEXES, 2) - data[..., 1:] * np.repeat(_SEXES, 2)
    one = (rest_sex * _compute_t_density(own_gap, precision)).sum(axis=1)
    two = (np.tile(rest_sex, 2) * _compute_t_density(other_gap, other_precision)).sum(axis=1) / 2
    information = (other_log_det + precision_log_det) / 2
    return np.log(two / one) - information, information, (own_gap * rest_sex[:, None]).sum(axis=2)


def _compute_t_density(gaps: Floats, precision: Floats) -> Floats:
    """Student's t at each column of gaps (q, m, cases), without the constant factor."""
    distance = (gaps * (precision @ gaps)).sum(axis=1)
    return (1 + distance / (DEGREES_OF_FREEDOM - 2)) ** (-(DEGREES_OF_FREEDOM + gaps.shape[1]) / 2)


def _invert(matrices: Floats) -> tuple[np.ndarray, Floats]:
    """Return the inverses and the log determinants. A fragment with one value needs no linear algebra."""
    if matrices.shape[1] == 1:
        return 1 / matrices, np.log(matrices[:, 0, 0])
    return np.linalg.inv(matrices), np.linalg.slogdet(matrices)[1]
