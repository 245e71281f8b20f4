"""The floors for the pelvis, the measured hip and the skull, on people left out of the fit."""

import numpy as np

from fieldsex.methods.normal_model.reference import load_reference
from fieldsex.methods.trait_sex import load_trait_model
from fieldsex.training.trait_fit import fit_trait_model
from scripts.models.skull_fit import fit_skull_reference
from scripts.models.sources import load_reference_people
from scripts.models.trait_designs import DESIGNS
from scripts.validation import series_left_out as left_out
from scripts.validation.evidence_tables import rate_with_simulated_pelves
from scripts.validation.sex_accuracy import keep_femoral_head


def worst_sure_calls(rated):
    return max(figures["wrong_when_sure"] or 0 for figures in rated.values())


def test_bruzeks_traits_with_a_collection_left_out(reference_data):
    both, one = left_out.rate_bruzek_collections(True), left_out.rate_bruzek_collections(False)
    for name, floor in {"all 11": 0.973, "the ilium's 7": 0.93, "the ramus's 3": 0.88, "any 3": 0.91}.items():
        assert both[name]["accuracy"] >= floor, name
    assert (
        one["all 11"]["accuracy"] >= 0.973 and max(rated["all 11"]["wrong_when_sure"] for rated in (both, one)) <= 0.015
    )
    assert max(map(worst_sure_calls, (both, one))) <= 0.05
    fitted = fit_trait_model("bruzek_traits", load_reference_people("pelvis_traits"), DESIGNS["bruzek_traits"])
    assert np.isclose(*(model.separation(np.ones(11)) for model in (fitted, load_trait_model(fitted.name))), rtol=0.01)


def test_modern_series_left_out(reference_data):
    rated = left_out.rate_modern_series()
    assert rated["hip and limbs, with a pubis length, calibrated"]["accuracy"] >= 0.97
    assert rated["hip and limbs, with a pubis length"]["accuracy"] >= 0.945
    assert worst_sure_calls(rated) <= 0.05


def test_skull_populations_left_out(reference_data):
    rated = left_out.rate_skull_populations()
    assert rated["all measurements"]["accuracy"] >= 0.865
    assert min(rated["the usual 12, calibrated"][sex] for sex in ("male", "female")) >= 0.865
    assert worst_sure_calls(rated) <= 0.05
    fitted, shipped = fit_skull_reference(load_reference_people("skull_howells")), load_reference("skull")
    assert all(np.allclose(getattr(fitted, part), getattr(shipped, part)) for part in ("difference", "between"))


def test_a_third_with_a_pelvis_help_the_others(reference_data):
    before, after, with_pelvis = rate_with_simulated_pelves(keep_femoral_head, draws=5)
    assert after["accuracy"] > before["accuracy"] and after["wrong_when_sure"] <= 0.05
    assert with_pelvis["accuracy"] >= 0.973
