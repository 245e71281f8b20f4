"""Fit the `skull` reference. Its crania are nearly complete and its populations large, so plain moments do."""

import numpy as np

from fieldsex.methods.normal_model.reference import Reference
from fieldsex.training.outliers import blank_extreme_values
from fieldsex.training.people import People
from fieldsex.training.reference_fit import SIDE_SHARE, estimate_covariance
from scripts.models.extension import enforce_known_directions

# 30 populations cannot show every way in which 61 measurements vary, so this much of the spread between them is
# taken to have the shape of the spread within one.
BETWEEN_SHRINKAGE = 0.15
# Howells sexed most of these crania by eye, which flatters them. The sex score gets this much more variance, with the
# distance between the sexes as its unit. It tempers probabilities and changes no call.
LABEL_DOUBT = 0.1


def fit_skull_reference(crania: People) -> Reference:
    """Fit the means and the covariances within and between populations."""
    crania = blank_extreme_values(crania)
    logs, k = np.log(crania.values[:, 0]), len(crania.keys)
    _, site = np.unique(crania.site, return_inverse=True)
    member, present = site == np.arange(site.max() + 1)[:, None], 1.0 * ~np.isnan(logs)
    counts = member @ present

    def site_means(values: np.ndarray) -> np.ndarray:
        return np.where(counts > 0, member @ np.nan_to_num(values), np.nan) / np.maximum(counts, 1)

    # Both are taken within populations, so those that have men only cannot bias the sex difference.
    sex = np.where(present, crania.male[:, None] - 0.5, np.nan)
    contrast = sex - site_means(sex)[site]
    difference = np.nansum(contrast * logs, axis=0) / np.nansum(contrast**2, axis=0)
    centres = site_means(logs - sex * difference)
    total = estimate_covariance(logs - sex * difference - centres[site])

    mean = np.nanmean(centres, axis=0)
    offsets = centres - mean
    for offset in offsets:  # what a population lacks follows its other measurements, as it does within one
        known = ~np.isnan(offset)
        offset[~known] = total[np.ix_(~known, known)] @ np.linalg.solve(total[np.ix_(known, known)], offset[known])
    seen = offsets.T @ offsets / (len(offsets) - 1)
    between = (1 - BETWEEN_SHRINKAGE) * seen + BETWEEN_SHRINKAGE * np.trace(np.linalg.solve(total, seen)) / k * total
    difference = enforce_known_directions(crania.keys, difference)
    between += LABEL_DOUBT * np.outer(difference, difference)
    within, side = (1 - SIDE_SHARE) * total, SIDE_SHARE * total
    return Reference("skull", crania.keys, mean, difference, np.zeros(k), within, side, between, between)
