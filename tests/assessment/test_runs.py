"""A large batch is worked through in runs, to bound its memory. Where they are cut must change nothing."""

from dataclasses import replace

import pytest

from fieldsex import Site, assess
from fieldsex.assessment import age_and_stature, batch, method_results, scoring, screening
from fieldsex.assessment.result_entries import build_entry
from fieldsex.commingling import individuals, mismatch
from fieldsex.demo import simulate_burials
from fieldsex.methods.normal_model import calibration, site_grid
from tests.builders import bone, grave


def allow_rounding(value):
    if isinstance(value, dict):
        return {key: allow_rounding(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(allow_rounding, value))
    return pytest.approx(value, abs=1e-9) if isinstance(value, float) else value


def test_short_runs_give_the_same_results(monkeypatch):
    stranger = grave(bone("femur_length", 400.0, "left"), bone("femur_length", 490.0, "right"))
    burials = [replace(one, site=Site(str(n % 3))) for n, one in enumerate([*simulate_burials(40), stranger])]

    def list_entries():
        return [build_entry(found, estimate) for found in assess(burials) for estimate in found.estimates]

    whole = list_entries()
    assert whole[-1]["flags"][0]["kind"] == "pair_mismatch"
    for module in (age_and_stature, batch, method_results, scoring, screening, mismatch):
        monkeypatch.setattr(module, "_AT_ONCE", 7)
    for module in (calibration, site_grid):
        monkeypatch.setattr(module, "PEOPLE_AT_ONCE", 3)
    monkeypatch.setattr(individuals, "_MOST_WAITING", 5)
    assert list_entries() == allow_rounding(whole)
