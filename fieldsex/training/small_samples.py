"""Keep a reference that is fitted to few people from trusting the accidents of its sample."""

from dataclasses import replace

import numpy as np

from fieldsex.methods.normal_model.reference import Reference
from fieldsex.training.people import People

MIN_SHAPE_VARIANCE = 0.03  # the variance, in SDs squared, of true sex differences about what size alone gives


def shrink_for_small_sample(reference: Reference, people: People) -> Reference:
    """Shrink the sex differences toward one of size alone, and widen the sex score by the doubt that remains.

    With 20 of each sex and 22 measurements, chance alone supplies a third of the apparent distance between the sexes.
    """
    total, k = reference.within + reference.side, len(reference.keys)
    measured = people.measured().astype(float)
    shares = [sex / np.maximum(sex.sum(axis=0), 1) for sex in (measured[people.male], measured[~people.male])]
    noise = total * sum(share.T @ share for share in shares)  # the covariance of the differences' sampling error

    sd = np.sqrt(total.diagonal())
    weights = np.linalg.solve(noise + MIN_SHAPE_VARIANCE * total, sd)
    size = sd * (weights @ reference.difference) / (weights @ sd)
    shape, precision = reference.difference - size, np.linalg.inv(total)
    variance = max((shape @ precision @ shape - np.trace(precision @ noise)) / k, MIN_SHAPE_VARIANCE)
    difference = size + variance * total @ np.linalg.solve(variance * total + noise, shape)

    # Weights taken from an estimated covariance score new people less tightly than they do the sample.
    # The amount is from simulation, with calibration on: that takes away the slack of the spread between sites.
    separation_squared, n = difference @ precision @ difference, measured.sum(axis=0).mean()
    within = reference.within + 2 * k / (n + 10) / max(separation_squared, 1) * np.outer(difference, difference)
    return replace(reference, difference=difference, within=within)
