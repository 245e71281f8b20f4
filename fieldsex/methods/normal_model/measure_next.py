"""Which missing measurement would help most."""

from statistics import NormalDist

import numpy as np

from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Readings, sigmoid


def rank_missing_measurements(reference: Reference, readings: Readings, log_odds: float) -> list[tuple[str, float]]:
    """For one person: each missing key, with the expected rise in the chance of a right call. Best first."""
    readings = reference.covered(readings)
    column, shared = reference.columns[readings.key], reference.within + reference.between
    slope = np.linalg.solve(reference.covariance(column, readings.side, shared), shared[column])
    unexplained = (shared + reference.side).diagonal() - (slope * shared[column]).sum(axis=0)
    step = np.abs(reference.difference - reference.difference[column] @ slope) / np.sqrt(unexplained) + 1e-9
    p, cdf = float(sigmoid(np.array(log_odds))), NormalDist().cdf
    gains = [
        (p * cdf(d / 2 + log_odds / d) + (1 - p) * cdf(d / 2 - log_odds / d) - max(p, 1 - p), d, key)
        for at, (key, d) in enumerate(zip(reference.keys, step.tolist(), strict=True))
        if at not in column
    ]
    return [(key, max(gain, 0)) for gain, _, key in sorted(gains, key=lambda g: (round(g[0], 9), g[1]), reverse=True)]
