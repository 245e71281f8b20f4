"""One probability for a person whose bones are scored by references that share no fitted covariance."""

import numpy as np

from fieldsex.methods.normal_model.reference import REFERENCE_NAMES
from fieldsex.methods.readings import Floats

# Correlations of the scores within one sex, measured on 202 people from Athens.
_SCANS = np.array([[1, 0.60, 0.70, 0.49], [0.60, 1, 0.63, 0.77], [0.70, 0.63, 1, 0.61], [0.49, 0.77, 0.61, 1]])
_SITE_SHARE = 0.35  # of a score's variance; a person's bones all share their site's size
_SCAN_WITH_CALLIPERS = 0.8  # assumed: no sample has both

# Calcined bone is never combined with the rest.
CORRELATION = np.eye(len(REFERENCE_NAMES))  # in the order of REFERENCE_NAMES
CORRELATION[1, 2:] = CORRELATION[2:, 1] = _SCAN_WITH_CALLIPERS
CORRELATION[2:, 2:] = _SITE_SHARE + (1 - _SITE_SHARE) * _SCANS


def weigh_correlated_scores(separation: Floats) -> Floats:
    """Return how much of each reference's log-odds counts for each person.

    `separation` is the distance between the sexes in SDs. It and the result are (people, REFERENCE_NAMES).

    A score that would get a negative weight adds nothing to the others, and is dropped.
    """
    weights = (separation > 0).astype(float)
    several = np.flatnonzero(weights.sum(axis=1) > 1)
    used = separation[several] > 0
    while len(several):
        correlation = np.where(used[:, :, None] & used[:, None, :], CORRELATION, np.eye(len(REFERENCE_NAMES)))
        solved = np.linalg.solve(correlation, (separation[several] * used)[..., None])[..., 0]
        weights[several] = solved / np.where(used, separation[several], 1)
        again = solved.min(axis=1) < 0  # these people lose their worst score, and are solved once more
        used[again, solved.argmin(axis=1)[again]] = False
        several, used = several[again], used[again]
    return weights
