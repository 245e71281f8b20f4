"""Simulated cemeteries of recorded adults."""

from dataclasses import replace

from tests import building


def adult_cemetery(*args, **options):
    """With everyone recorded as adult, so that the smallest are not taken for children."""
    return [
        replace(b, individuals=(replace(b.individuals[0], age="adult"),)) for b in building.cemetery(*args, **options)
    ]
