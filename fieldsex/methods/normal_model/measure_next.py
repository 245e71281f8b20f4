"""Which missing measurement would help most."""

from statistics import NormalDist

import numpy as np

from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Readings, sigmoid


def rank_missing_measurements(reference: Reference, readings: Readings, log_odds: float) -> list[tuple[str, float]]:
    """List one person's missing keys, best first, each with the expected rise in the chance of a right call."""
    readings = reference.covered(readings)
    column, shared = reference.columns[readings.key], reference.within + reference.between
    slope = np.linalg.solve(reference.covariance(column, readings.side, shared), shared[column])
    unexplained = (shared + reference.side).diagonal() - (slope * shared[column]).sum(axis=0)
    added_separation = np.abs(reference.difference - reference.difference[column] @ slope) / np.sqrt(unexplained) + 1e-9
    p, cdf = float(sigmoid(np.array(log_odds))), NormalDist().cdf
    gains = [
        (p * cdf(d / 2 + log_odds / d) + (1 - p) * cdf(d / 2 - log_odds / d) - max(p, 1 - p), d, key)
        for index, (key, d) in enumerate(zip(reference.keys, added_separation.tolist(), strict=True))
        if index not in column
    ]
    return [
        (key, max(gain, 0))
        for gain, _, key in sorted(gains, key=lambda entry: (round(entry[0], 9), entry[1]), reverse=True)
    ]
