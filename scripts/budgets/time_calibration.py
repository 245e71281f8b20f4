"""Calibrating one large site, and many tiny ones."""

from dataclasses import replace

from fieldsex import Site, assess
from fieldsex.demo import simulate_burials
from scripts.budgets import time_call


def run_timings(scratch, scale):
    site = Site("one", calibrated=True)
    burials = [replace(burial, site=site) for burial in simulate_burials(500 * scale, seed=21)]
    yield time_call(f"Assess and calibrate a site of {len(burials):,} burials", 3, lambda: assess(burials).sites)
    apart = [replace(burial, site=Site(str(number))) for number, burial in enumerate(burials)]
    yield time_call(f"Assess and calibrate {len(apart):,} sites of one burial", 3, lambda: assess(apart).sites)
