"""Calibrating one large site."""

from dataclasses import replace

from budgets import call
from fieldsex import Site, assess
from fieldsex.demo import simulated_burials


def rows(scratch, scale):
    site = Site("one", calibrated=True)
    burials = [replace(burial, site=site) for burial in simulated_burials(500 * scale, seed=21)]
    yield call(f"Assess and calibrate a site of {len(burials):,} burials", 3, lambda: assess(burials).sites)
