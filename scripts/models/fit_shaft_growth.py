"""Fit children's growth curves, and the covariance of the measurements around them."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import lsq_linear, minimize

from fieldsex.methods.age_model.shaft_growth import (
    DEGREES_OF_FREEDOM,
    ShaftModel,
    from_log_age,
    group_patterns,
    to_log_age,
)
from fieldsex.methods.readings import Floats

_SMOOTHING = 0.2  # the weight of a change in a curve's slope, beside one child's log residual
_SCALE_WINDOW = 0.3  # in log age
_OBSERVER_SD = 0.01  # of a log measurement: another observer, and dry bone against CT


def fit_shaft_model(keys: Sequence[str], millimetres: Floats, years: Floats, knots: Floats) -> ShaftModel:
    """Fit to measurements (children, keys) and known ages (children,). The first key must span all ages."""
    logs, log_ages = np.log(millimetres), to_log_age(years)
    basis = np.column_stack([np.interp(log_ages, knots, row) for row in np.eye(len(knots))])
    curves = np.column_stack([_fit_curve(basis, values, knots, log_ages) for values in logs.T])
    fetal_only = np.array([years[np.isfinite(values)].max() <= 0 for values in logs.T])
    for column in range(1, len(keys)):
        seen = log_ages[np.isfinite(logs[:, column])]
        curves[:, column] = _extend_curve(curves[:, column], curves[:, 0], knots, seen, fetal_only[column])

    residuals = logs - basis @ curves
    sizes = np.abs(residuals) / np.nanmedian(np.abs(residuals), axis=0)
    nearness = np.exp(-0.5 * ((knots[:, None] - log_ages) / _SCALE_WINDOW) ** 2)
    scales = nearness @ np.nansum(np.minimum(sizes, 6), axis=1) / (nearness @ np.isfinite(sizes).sum(axis=1))
    scales /= np.median(scales)
    covariance = _fit_covariance(residuals / (basis @ scales)[:, None]) + _OBSERVER_SD**2 * np.eye(len(keys))

    at_term = np.exp([np.interp(to_log_age(0), knots, curve) for curve in curves.T])
    lengths = np.array([key.endswith("_diaphysis_length") for key in keys]) & ~fetal_only
    return ShaftModel(
        keys=tuple(keys),
        knots=knots.round(5),
        curves=curves.round(4),
        scales=scales.round(4),
        covariance=covariance.round(7),
        largest=np.where(fetal_only, at_term, 0).round(1),
        closure=_fit_closure(years, np.isfinite(logs[:, lengths]).sum(axis=1) > 0).round(2),
    )


def _fit_curve(basis: Floats, logs: Floats, knots: Floats, log_ages: Floats) -> Floats:
    """A smooth curve that never falls, and levels off two years after the oldest child. Outliers weigh little."""
    seen = np.isfinite(logs)
    sums = np.tri(len(knots))  # the unknowns are the first value, and the rise to each later knot
    design, values = basis[seen] @ sums, logs[seen]
    bends = _SMOOTHING * np.diff(np.eye(len(knots))[1:] / np.diff(knots)[:, None], axis=0)
    lower, upper = np.r_[-np.inf, np.zeros(len(knots) - 1)], np.r_[np.inf, np.full(len(knots) - 1, np.inf)]
    upper[1:][knots[:-1] >= to_log_age(from_log_age(log_ages[seen].max()) + 2)] = 1e-9
    bends = bends[np.isinf(upper[2:])]
    weights = np.ones(len(values))
    for _ in range(6):
        rows, wanted = np.vstack([design * weights[:, None], bends]), np.r_[values * weights, np.zeros(len(bends))]
        rises = lsq_linear(rows, wanted, (lower, upper), method="bvls").x
        errors = values - design @ rises
        weights = (1 + (errors / (3 * np.median(np.abs(errors)))) ** 2) ** -0.5
    return sums @ rises


def _extend_curve(curve: Floats, guide: Floats, knots: Floats, seen: Floats, fetal_only: bool) -> Floats:
    """Carry a curve beyond the ages measured, in proportion to the guide curve.

    After birth, a bone measured only in fetuses is taken to grow at half the guide's rate. That only shapes the upper
    end of an interval, since values beyond the one at term are not scored.
    """
    if fetal_only:
        last = np.flatnonzero(knots <= seen.max() + 1e-9)[-1]
        curve = np.where(knots > knots[last], curve[last] + (guide - guide[last]) / 2, curve)
    if seen.min() > knots[1] + 1e-9:
        first = np.flatnonzero(knots >= seen.min() - 1e-9)[0]
        curve = np.where(knots < knots[first], curve[first] + guide - guide[first], curve)
    return curve


def _fit_covariance(residuals: Floats) -> Floats:
    """The scale matrix of a t distribution around 0, by EM over missing values, drawn lightly to one common factor."""
    sds = 1.48 * np.nanmedian(np.abs(residuals), axis=0)
    covariance = common = np.outer(sds, sds) * (1 + np.eye(len(sds))) / 2
    groups, common_weight = group_patterns(np.isfinite(residuals)), 10
    for _ in range(40):
        total, count = common_weight * common, common_weight
        for columns, rows in groups:
            values, precision = residuals[np.ix_(rows, columns)], np.linalg.inv(covariance[np.ix_(columns, columns)])
            squares = ((values @ precision) * values).sum(axis=1)
            weights = (DEGREES_OF_FREEDOM + len(columns)) / (DEGREES_OF_FREEDOM + squares)
            regression = precision @ covariance[columns]
            filled = values @ regression
            total += (filled.T * weights) @ filled + len(rows) * (covariance - covariance[:, columns] @ regression)
            count += len(rows)
        covariance = (total + total.T) / (2 * count)
    return covariance


def _fit_closure(years: Floats, has_length: np.ndarray) -> Floats:
    """The midpoint and spread of the logistic decline, with age, in the share of children who have a shaft length."""
    older = years > 6

    def deviance(parameters: Floats) -> float:
        share = parameters[2] / (1 + np.exp((years[older] - parameters[0]) / parameters[1]))
        return float(-np.log(np.where(has_length[older], share, 1 - share)).sum())

    return minimize(deviance, np.array([14, 1, 0.8]), bounds=[(10, 20), (0.3, 3), (0.1, 0.999)]).x[:2]
