"""Fit a reference to people of known sex, by expectation-maximisation over missing values and site offsets."""

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES, REGIONS
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Floats, Ints
from fieldsex.training.allometry import borrow_site_covariance
from fieldsex.training.moments import compute_moments, fit_calcined_reference
from fieldsex.training.outliers import blank_extreme_values, blank_inconsistent_values
from fieldsex.training.people import People

MIN_SITES, SITE_PEOPLE = 10, 5  # a measurement taken at fewer sites of so many people borrows its between-site spread
MIN_PAIRS = 20  # a bone with fewer left-right pairs is taken to differ between sides by SIDE_SHARE of its variance
SIDE_SHARE = 0.08
PRIOR_PEOPLE = 20  # covariances are shrunk as if by this many people whose measurements all correlate 0.5


def fit_reference(name: str, people: People) -> Reference:
    """Fit the reference called `name`, one of REFERENCE_NAMES, over `people.keys`. Typing errors are left out."""
    people = blank_extreme_values(people)
    if name == "calcined":
        return fit_calcined_reference(compute_moments(people))
    return _run_em(name, blank_inconsistent_values(people, _run_em(name, people, rounds=4)), rounds=12)


def _run_em(name: str, people: People, rounds: int) -> Reference:
    """Alternate between the means and the covariances for so many rounds.

    Each person's evidence is kept as a precision matrix and that matrix times their log values, so that a missing
    value is a row of zeros.
    """
    people = people.with_values()
    logs, sex = np.log(people.values), np.where(people.male, 0.5, -0.5)
    k = len(people.keys)
    women, men = (np.nanmean(logs[people.male == male], axis=(0, 1)) for male in (False, True))
    mean, difference = (men + women) / 2, men - women
    total = estimate_covariance((logs - mean - sex[:, None, None] * difference).reshape(-1, k))
    asymmetry, side = fit_side_differences(people.keys, logs[:, 1] - logs[:, 0], total)

    bone_precision, bone_weighted = _combine_sides(logs, asymmetry, side)

    _, first, site = np.unique(people.site, return_index=True, return_inverse=True)
    widespread = (_sum_by_group(site, people.measured().astype(float)) >= SITE_PEOPLE).sum(axis=0) >= MIN_SITES
    if not widespread.any():  # one population: nothing to learn about sites
        site, first = np.zeros_like(site), first[:1]
    regions, region = np.unique(people.region[first], return_inverse=True)
    offsets, centres = np.zeros((len(first), k)), np.zeros((len(regions), k))
    within, between = (0.6 * total, 0.4 * total) if widespread.any() else (total, 1e-6 * total)
    for remaining in reversed(range(rounds)):
        solved = np.linalg.solve(
            np.eye(k) + bone_precision @ within, np.concatenate([bone_precision, bone_weighted], axis=2)
        )
        precision, weighted_residual = solved[..., :k], solved[..., k]
        weighted_residual = weighted_residual - _multiply(precision, centres[region][site])
        mean, difference, uncertainty = _fit_means(precision, weighted_residual, site, sex, between)
        weighted_residual = weighted_residual - _multiply(precision, mean + sex[:, None] * difference)
        site_offset = _multiply(uncertainty, _sum_by_group(site, weighted_residual))
        weighted_residual = weighted_residual - _multiply(precision, site_offset[site])
        total_precision = _sum_by_group(site, precision).sum(axis=0)
        gain = (
            weighted_residual.T @ weighted_residual
            - total_precision
            + (precision @ uncertainty[site] @ precision).sum(axis=0)
        )
        within = within + within @ gain @ within / len(people)
        within = within if remaining else _shrink(within, len(people))
        if widespread.any():
            # Measurements taken at few sites follow the others from site to site as they do from person to person.
            regression = np.linalg.solve(within[np.ix_(widespread, widespread)], within[widespread]).T
            offsets = (centres[region] + site_offset)[:, widespread]
            centres = _sum_by_group(region, offsets) / np.bincount(region)[:, None] @ regression.T
            spread = offsets - centres[region][:, widespread]
            fitted = spread.T @ spread / len(first) + uncertainty.mean(axis=0)[np.ix_(widespread, widespread)]
            between = (
                regression @ fitted @ regression.T + 0.15 * (within - regression @ within[widespread]) + 1e-4 * within
            )
    if not widespread.any():
        between = borrow_site_covariance(people.keys, difference, within + side)
        return Reference(name, people.keys, mean, difference, asymmetry, within, side, between, between)

    # The default is the body size of the average archaeological person.
    archaeological = people.region != "modern"
    centre = (offsets @ regression.T)[site][archaeological if archaeological.any() else slice(None)].mean(axis=0)
    centres = centres - centre
    overall = between + centres[region].T @ centres[region] / len(first)
    named = {str(label): offset for label, offset in zip(regions, centres, strict=True) if label in REGIONS}
    return Reference(name, people.keys, mean + centre, difference, asymmetry, within, side, overall, between, named)


def _combine_sides(logs: Floats, asymmetry: Floats, side: Floats) -> tuple[Floats, Floats]:
    """Return what each person's two sides say of their true values.

    That is a precision (people, k, k), and its product with those values.
    """
    k = len(side)
    patterns, pattern = np.unique(~np.isnan(logs).reshape(-1, k), axis=0, return_inverse=True)
    both = patterns[:, :, None] & patterns[:, None, :]
    bone = (np.linalg.inv(np.where(both, side, np.eye(k))) * both)[pattern.reshape(-1, 2)]
    bone_weighted = (bone @ np.nan_to_num(logs - np.outer([-0.5, 0.5], asymmetry))[..., None]).sum(axis=1)
    return bone.sum(axis=1), bone_weighted


def _fit_means(
    precision: Floats, weighted_residual: Floats, site: Ints, sex: Floats, between: Floats
) -> tuple[Floats, Floats, Floats]:
    """Fit the mean and the sex difference by generalised least squares.

    Also returns the covariance of each site's offset.
    """
    site_precision, site_contrast = _sum_by_group(site, precision), _sum_by_group(site, sex[:, None, None] * precision)
    uncertainty = np.linalg.inv(np.linalg.inv(between) + site_precision)
    design = np.concatenate([site_precision, site_contrast], axis=1)
    contrast, total_precision = site_contrast.sum(axis=0), site_precision.sum(axis=0)
    normal = np.block([[total_precision, contrast], [contrast, total_precision / 4]]) - (
        design @ uncertainty @ design.mT
    ).sum(axis=0)
    moment = np.r_[weighted_residual.sum(axis=0), sex @ weighted_residual] - _multiply(
        design @ uncertainty, _sum_by_group(site, weighted_residual)
    ).sum(axis=0)
    mean, difference = np.linalg.solve(normal, moment).reshape(2, -1)
    return mean, difference, uncertainty


def fit_side_differences(keys: tuple[str, ...], right_less_left: Floats, total: Floats) -> tuple[Floats, Floats]:
    """Return the mean of right less left, and the covariance of one bone about the person's true values."""
    element = np.array([MEASUREMENT_TYPES[key].element for key in keys])
    asymmetry, side = np.zeros(len(keys)), SIDE_SHARE * total * (element[:, None] == element)
    paired = (~np.isnan(right_less_left)).sum(axis=0) >= MIN_PAIRS
    for bone in np.unique(element[paired]):
        of_bone = (element == bone) & paired
        side[of_bone], side[:, of_bone] = 0, 0
        asymmetry[of_bone] = np.nanmean(right_less_left[:, of_bone], axis=0)
        side[np.ix_(of_bone, of_bone)] = estimate_covariance(right_less_left[:, of_bone] - asymmetry[of_bone]) / 2
    return asymmetry, side


def estimate_covariance(residuals: Floats) -> Floats:
    """Estimate a positive definite covariance from centred (rows, k) values, using the pairs that are present."""
    present, filled = 1.0 * ~np.isnan(residuals), np.nan_to_num(residuals)
    count, squares = present.T @ present, (filled**2).T @ present
    sd = np.sqrt(np.maximum(squares.diagonal() / count.diagonal(), 1e-6))
    correlation = np.where(count >= 10, filled.T @ filled / np.sqrt(np.maximum(squares * squares.T, 1e-30)), 0.5)
    np.fill_diagonal(correlation, 1)
    values, vectors = np.linalg.eigh(correlation)
    repaired = (vectors * np.maximum(values, max(1e-4, -values.min()))) @ vectors.T
    scale = sd / np.sqrt(repaired.diagonal())
    return _shrink(repaired * np.outer(scale, scale), count.diagonal().max())


def _shrink(covariance: Floats, people: float) -> Floats:
    """Move a covariance toward correlations of 0.5, the more so the fewer the people."""
    sd, weight = np.sqrt(covariance.diagonal()), PRIOR_PEOPLE / (PRIOR_PEOPLE + people)
    return (1 - weight) * (covariance + covariance.T) / 2 + weight * (np.outer(sd, sd) + np.diag(sd**2)) / 2


def _sum_by_group(group: np.ndarray, values: Floats) -> Floats:
    member = group == np.arange(group.max() + 1)[:, None]
    return np.tensordot(member * 1.0, values, axes=1)


def _multiply(matrices: Floats, vectors: Floats) -> Floats:
    """Multiply each matrix by its own vector."""
    return (matrices @ vectors[..., None])[..., 0]
