"""One probability for a person who is scored by several models that share no fitted covariance.

Each model gives a log-odds. They are combined as correlated normal scores, so that evidence which overlaps does not
count twice.
"""

from collections.abc import Sequence
from itertools import combinations, product

import numpy as np

from fieldsex.anatomy import LONG_BONES
from fieldsex.methods.readings import Bools, Floats
from fieldsex.methods.trait_sex import MODEL_NAMES

PELVIS_MODELS, SKULL_MODELS = ("bruzek_traits", "pelvis_scores"), ("skull", "skull_scores")
_SCAN_MODELS = tuple(f"sections_{bone}" for bone in LONG_BONES)

# Correlations within one sex. Those between scans, in the order of `combinations`, are from 202 people of Athens.
_BETWEEN_SCANS = (0.60, 0.70, 0.49, 0.63, 0.77, 0.61)
_SKULL_WITH_LIMBS = 0.2  # measured for the height of the skull
_SITE_SHARE = 0.35  # of a size score's variance; a person's bones all share their site's size
_SCAN_WITH_CALLIPERS = 0.8  # assumed: no sample has both
_ONE_REGION_TWICE = 0.7  # assumed: the two systems of pelvic scores, or the skull's scores and its size
_PELVIS_WITH_SKULL = 0.1  # assumed. With size, pelvic scores do not correlate: -0.03 is measured against stature
# With a measured pubis, the calliper score is mostly the shape of the hip, which correlates 0.4 to 0.5 with the limbs.
_HIP_WITH_SCANS, _HIP_WITH_PELVIC_SCORES, _HIP_WITH_SKULL = 0.5, 0.6, 0.3


def _build_correlations(has_pubis: bool) -> Floats:
    def at_one_site(correlation: float) -> float:
        return _SITE_SHARE + (1 - _SITE_SHARE) * correlation

    pairs = dict(zip(combinations(_SCAN_MODELS, 2), map(at_one_site, _BETWEEN_SCANS), strict=True))
    pairs |= dict.fromkeys(product(["unburnt"], _SCAN_MODELS), _SCAN_WITH_CALLIPERS)
    pairs |= dict.fromkeys(
        product(("calcined", "unburnt", *_SCAN_MODELS), SKULL_MODELS), at_one_site(_SKULL_WITH_LIMBS)
    )
    pairs |= dict.fromkeys(product(PELVIS_MODELS, SKULL_MODELS), _PELVIS_WITH_SKULL)
    pairs |= dict.fromkeys([PELVIS_MODELS, SKULL_MODELS], _ONE_REGION_TWICE)
    if has_pubis:
        for models, correlation in (
            (_SCAN_MODELS, _HIP_WITH_SCANS),
            (PELVIS_MODELS, _HIP_WITH_PELVIC_SCORES),
            (SKULL_MODELS, _HIP_WITH_SKULL),
        ):
            pairs |= dict.fromkeys(product(["unburnt"], models), correlation)
    matrix = np.eye(len(MODEL_NAMES))
    for names, correlation in pairs.items():
        first, second = map(MODEL_NAMES.index, names)
        matrix[first, second] = matrix[second, first] = correlation
    return matrix


# Without and with a measured pubis. Calcined and unburnt bone never meet in one estimate.
CORRELATIONS = np.array([_build_correlations(False), _build_correlations(True)])


def weigh_correlated_scores(separation: Floats, has_pubis: Bools, names: Sequence[str] = MODEL_NAMES) -> Floats:
    """Return how much of each model's log-odds counts for each person.

    `separation` is the distance between the sexes in SDs. It and the result are (people, names). A score that
    would get a negative weight adds nothing to the others, and is dropped.
    """
    weights = (separation > 0).astype(float)
    if len(names) < 2:
        return weights
    columns = [MODEL_NAMES.index(name) for name in names]
    correlations, several = CORRELATIONS[:, columns][:, :, columns], np.flatnonzero(weights.sum(axis=1) > 1)
    used = separation[several] > 0
    while len(several):
        both_used = used[:, :, None] & used[:, None, :]
        correlation = np.where(both_used, correlations[has_pubis[several].astype(int)], np.eye(len(names)))
        solved = np.linalg.solve(correlation, (separation[several] * used)[..., None])[..., 0]
        weights[several] = solved / np.where(used, separation[several], 1)
        again = solved.min(axis=1) < 0  # these people lose their worst score, and are solved once more
        used[again, solved.argmin(axis=1)[again]] = False
        several, used = several[again], used[again]
    return weights


def combine_separations(separation: Floats, has_pubis: Bools) -> Floats:
    """Return the distance between the sexes, in SDs, that each person's models give together."""
    return np.sqrt((weigh_correlated_scores(separation, has_pubis) * separation**2).sum(axis=1))
