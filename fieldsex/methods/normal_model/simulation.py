"""Simulated people, drawn from a reference: for the demo, the example tables and the benchmarks."""

import numpy as np
from numpy.random import Generator

from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Bools, Floats


def draw_skeletons(reference: Reference, male: Bools, rng: Generator) -> Floats:
    """Draw a person for each entry of `male`, all from one site of the reference's own size.

    Returns (people, 2, keys): the left and the right value of each of the reference's measurements, unrounded.
    """
    zero = np.zeros(len(reference.keys))
    means = reference.mean + np.where(male, 0.5, -0.5)[:, None, None] * reference.difference
    people = means + rng.multivariate_normal(zero, reference.within, (len(male), 1))
    sides = rng.multivariate_normal(zero, reference.side, (len(male), 2))
    return np.exp(people + sides + np.outer((-0.5, 0.5), reference.asymmetry))
