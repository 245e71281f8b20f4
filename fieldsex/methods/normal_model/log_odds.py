"""Sex from any subset of measurements: the missing ones are marginalised, never imputed."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Bools, Floats, Ints, Readings
from fieldsex.methods.small_matrices import solve_covariances


class Scores(NamedTuple):
    """Each person's result under equal priors. The entries are zero where there is no data."""

    log_odds: Floats
    separation: Floats  # the distance between the sexes over this person's measurements, in SDs
    misfit: Floats  # the squared Mahalanobis distance to the nearer sex
    counts: Ints  # of values


class Block(NamedTuple):
    """A batch of b people who have n values each."""

    people: Ints  # (b,)
    rows: Ints  # (b, n)
    column: Ints  # (b, n), places in the reference
    residual: Floats  # (b, n), log values less the midpoint between the sexes
    covariance: Floats  # (b, n, n)


def iterate_blocks(reference: Reference, readings: Readings, shared: Floats) -> Iterator[Block]:
    """Yield the people in batches, with their residuals and covariances.

    `readings` must hold only rows that the reference covers. `shared` is the covariance that is common to all of a
    person's bones.
    """
    for people, rows in readings.blocks():
        column = reference.columns[readings.key[rows]]
        residual = np.log(readings.value[rows]) - reference.mean[column]
        yield Block(people, rows, column, residual, reference.covariance(column, readings.side[rows], shared))


def score_people(reference: Reference, readings: Readings) -> Scores:
    """Score people from a site of unknown size, so that the spread between sites counts."""
    readings = reference.covered(readings)
    odds, separation_squared, misfit = np.zeros((3, readings.people))
    for block in iterate_blocks(reference, readings, reference.shared):
        vectors = np.stack([reference.difference[block.column], block.residual], axis=-1)
        products = vectors.mT @ solve_covariances(block.covariance, vectors)
        separation_squared[block.people] = products[:, 0, 0]
        odds[block.people] = products[:, 0, 1]
        misfit[block.people] = products[:, 1, 1]
    return Scores(odds, np.sqrt(separation_squared), misfit - np.abs(odds) + separation_squared / 4, readings.counts())


def split_log_odds(reference: Reference, readings: Readings) -> tuple[Floats, Floats]:
    """Return for each covered row its share of the log-odds, and its SDs from what the other rows predict."""
    share, surprise = np.zeros((2, len(readings.key)))
    for block in iterate_blocks(reference, readings, reference.shared):
        precision, difference = np.linalg.inv(block.covariance), reference.difference[block.column]
        parts = (precision @ difference[..., None])[..., 0] * block.residual
        from_nearer_sex = block.residual - np.sign(parts.sum(axis=1, keepdims=True)) * difference / 2
        share[block.rows] = parts
        surprise[block.rows] = (precision @ from_nearer_sex[..., None])[..., 0] / np.sqrt(
            precision.diagonal(axis1=1, axis2=2)
        )
    return share, surprise


def is_atypical(misfit: Floats, count: Ints) -> Bools:
    """Return whether each misfit is beyond the chi-square's 99.9th percentile.

    That is found after Wilson and Hilferty, and widened because real skeletons have long tails.
    """
    n = np.maximum(count, 1)
    return misfit > n * (1 - 2 / (9 * n) + 3.09 * np.sqrt(2 / (9 * n))) ** 3 * (1 + 0.18 * np.log(n))
