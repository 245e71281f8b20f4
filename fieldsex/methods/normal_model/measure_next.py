"""How much a missing measurement or score would help."""

import math

import numpy as np

from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Floats, Readings, sigmoid


def separate_with_each(reference: Reference, readings: Readings) -> tuple[float, dict[str, float]]:
    """Return one person's separation of the sexes in SDs, and what it would be with each measurement that they lack."""
    readings = reference.covered(readings)
    column, shared = reference.columns[readings.key], reference.shared
    covariance, difference = reference.covariance(column, readings.side, shared), reference.difference
    slope = np.linalg.solve(covariance, shared[column])
    unexplained = shared.diagonal() + reference.side.diagonal() - (slope * shared[column]).sum(axis=0)
    squared = difference[column] @ np.linalg.solve(covariance, difference[column])
    with_each = np.sqrt(squared + (difference - difference[column] @ slope) ** 2 / unexplained).tolist()
    taken = set(column.tolist())
    return float(np.sqrt(squared)), {
        key: with_each[index] for index, key in enumerate(reference.keys) if index not in taken
    }


def compute_expected_gains(added_separation: Floats, log_odds: float) -> list[float]:
    """Return the expected rise in the chance of a right call, for new evidence of each of these separations."""
    p = float(sigmoid(np.array(log_odds)))

    def cdf(z: float) -> float:
        return 0.5 * (1 + math.erf(z / math.sqrt(2)))

    return [
        max(p * cdf(d / 2 + log_odds / d) + (1 - p) * cdf(d / 2 - log_odds / d) - max(p, 1 - p), 0)
        for d in (added_separation + 1e-9).tolist()
    ]
