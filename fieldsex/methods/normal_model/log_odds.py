"""Sex from any subset of measurements: the missing ones are marginalised, never imputed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Bools, Floats, Ints, Readings


@dataclass(frozen=True)
class Scores:
    """For each person, with equal priors; zero where there is no data."""

    log_odds: Floats
    separation: Floats  # the distance between the sexes over this person's measurements, in SDs
    misfit: Floats  # the squared Mahalanobis distance to the nearer sex
    count: Ints


@dataclass(frozen=True)
class Block:
    """b people with n values each."""

    people: Ints  # (b,)
    rows: Ints  # (b, n)
    column: Ints  # (b, n), places in the reference
    residual: Floats  # (b, n), log values less the midpoint between the sexes
    covariance: Floats  # (b, n, n)


def blocks(reference: Reference, readings: Readings, shared: Floats) -> Iterator[Block]:
    """`readings` holds only rows that the reference covers; `shared` is the covariance common to a person's bones."""
    for people, rows in readings.blocks():
        column = reference.columns[readings.key[rows]]
        residual = np.log(readings.value[rows]) - reference.mean[column]
        yield Block(people, rows, column, residual, reference.covariance(column, readings.side[rows], shared))


def score_people(reference: Reference, readings: Readings) -> Scores:
    """For people from a site whose size is unknown, so that between-site spread counts."""
    readings = reference.covered(readings)
    odds, gap, misfit = np.zeros((3, readings.people))
    for block in blocks(reference, readings, reference.within + reference.between):
        both = np.stack([reference.difference[block.column], block.residual], axis=-1)
        products = both.mT @ np.linalg.solve(block.covariance, both)
        gap[block.people] = products[:, 0, 0]
        odds[block.people] = products[:, 0, 1]
        misfit[block.people] = products[:, 1, 1]
    return Scores(odds, np.sqrt(gap), misfit - np.abs(odds) + gap / 4, readings.counts())


def split_log_odds(reference: Reference, readings: Readings) -> tuple[Floats, Floats]:
    """For each covered row: its share of the log-odds, and how many SDs it lies from what the other rows predict."""
    share, surprise = np.zeros((2, len(readings.key)))
    for block in blocks(reference, readings, reference.within + reference.between):
        precision, difference = np.linalg.inv(block.covariance), reference.difference[block.column]
        parts = (precision @ difference[..., None])[..., 0] * block.residual
        own = block.residual - np.sign(parts.sum(axis=1, keepdims=True)) * difference / 2
        share[block.rows] = parts
        surprise[block.rows] = (precision @ own[..., None])[..., 0] / np.sqrt(precision.diagonal(axis1=1, axis2=2))
    return share, surprise


def is_atypical(misfit: Floats, count: Floats) -> Bools:
    """Beyond the chi-square's 99.9th percentile (Wilson and Hilferty), widened since real skeletons have long tails."""
    n = np.maximum(count, 1)
    return misfit > n * (1 - 2 / (9 * n) + 3.09 * np.sqrt(2 / (9 * n))) ** 3 * (1 + 0.18 * np.log(n))
