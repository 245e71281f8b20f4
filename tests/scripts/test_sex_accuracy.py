"""The floors of docs/methods.md."""

from functools import partial

import numpy as np
import pytest

from fieldsex import assess, read_table
from fieldsex.anatomy import LONG_BONES
from fieldsex.methods.normal_model.reference import load_reference
from fieldsex.training.card_figures import summarise_accuracy
from fieldsex.training.folds import cross_validate, predict_uncalibrated
from fieldsex.training.moments import fit_calcined_reference
from scripts.models.build_references import rate_on_archaeological_bones
from scripts.models.published_moments import load_cremation_moments
from scripts.models.shipped_fits import fit_sections_reference, fit_unburnt_reference
from scripts.models.sources import load_reference_people
from scripts.validation import sex_accuracy as accuracy


def same(fitted, name):
    shipped = load_reference(name)
    parts = ("mean", "difference", "within", "side", "between")
    return all(np.allclose(getattr(fitted, part), getattr(shipped, part), atol=1e-7) for part in parts)


@pytest.mark.parametrize("correlation", [0.3, 0.5, 0.7])
@pytest.mark.parametrize("traits", [1, 3, 8, 19])
def test_on_simulated_cremations_it_claims_at_most_two_points_too_much(correlation, traits):
    figures = accuracy.rate_on_simulated_cremations(
        load_reference("calcined"), load_cremation_moments(), correlation, traits
    )
    assert figures["claimed"] <= figures["accuracy"] + 0.02


def test_the_shipped_calcined_reference_is_what_the_code_fits():
    assert same(fit_calcined_reference(load_cremation_moments()), "calcined")


def test_the_shipped_unburnt_reference_is_what_the_code_fits(reference_data):
    assert same(
        fit_unburnt_reference(load_reference_people("goldman"), load_reference_people("modern_full")), "unburnt"
    )


def test_sites_left_out(reference_data):
    floors = [
        (accuracy.keep_everything, predict_uncalibrated, 1, 0.88, 0.06),
        (accuracy.keep_three_at_random, predict_uncalibrated, 20, 0.83, 0.06),
        (accuracy.keep_femoral_head, accuracy.predict_calibrated, 1, 0.85, 0.06),
        (accuracy.keep_three_at_random, accuracy.predict_calibrated, 20, 0.845, 0.06),
        (accuracy.keep_everything, accuracy.predict_calibrated, 1, 0.89, 0.06),
    ]
    for choose, method, draws, right, wrong in floors:
        figures = accuracy.rate_on_sites_left_out(choose, method, draws)
        assert figures["accuracy"] >= right and figures["wrong_when_sure"] <= wrong, (choose, method, figures)


@pytest.mark.parametrize(("bone", "floor"), [("femur", 0.92), ("humerus", 0.96), ("tibia", 0.905), ("ulna", 0.96)])
def test_sections_on_their_folds(reference_data, bone, floor):
    bones = load_reference_people(f"sections_{bone}")
    figures = summarise_accuracy(cross_validate(partial(fit_sections_reference, bone), bones, bones.fold), bones.male)
    assert figures["accuracy"] >= floor and figures["wrong_when_sure"] <= 0.03
    assert same(fit_sections_reference(bone, bones), f"sections_{bone}")


@pytest.mark.parametrize(("bone", "floor"), [("femur", 0.92), ("humerus", 0.958), ("tibia", 0.905), ("ulna", 0.96)])
def test_sections_with_each_fold_calibrated_as_a_site(reference_data, bone, floor):
    bones = load_reference_people(f"sections_{bone}")
    predicted = cross_validate(partial(fit_sections_reference, bone), bones, bones.fold, accuracy.predict_calibrated)
    figures = summarise_accuracy(predicted, bones.male)
    assert figures["accuracy"] >= floor and figures["wrong_when_sure"] <= 0.03


def test_sharing_does_no_harm_among_unrelated_sites(reference_data):
    methods = (accuracy.predict_each_site_alone, accuracy.predict_calibrated)
    apart, together = (accuracy.rate_on_worldwide_files(accuracy.keep_everything, method) for method in methods)
    assert together["accuracy"] >= apart["accuracy"] - 0.003


@pytest.mark.parametrize(
    ("size", "people", "sites", "gain"),
    [(0.93, 30, 1, 0.05), (0.93, 1, 30, 0.05), (1.05, 30, 1, 0.03), (1, 30, 1, -0.01)],
)
def test_calibration_helps_simulated_cremations_of_another_size(size, people, sites, gain):
    simulate = partial(accuracy.rate_on_simulated_cremation_sites, load_reference("calcined"), load_cremation_moments())
    plain, fitted = (
        simulate(method, size, people, sites) for method in (predict_uncalibrated, accuracy.predict_calibrated)
    )
    assert fitted["accuracy"] > plain["accuracy"] + gain and min(fitted["male"], fitted["female"]) > 0.65


@pytest.mark.parametrize("method", [predict_uncalibrated, accuracy.predict_calibrated])
def test_sections_on_archaeological_bones(reference_data, method):
    figures = rate_on_archaeological_bones(*(load_reference(f"sections_{bone}") for bone in LONG_BONES), method=method)
    assert figures["n"] == 132 and figures["accuracy"] >= 0.88


@pytest.mark.parametrize("table", ["goldman", "modern_full", "skull_howells"])
def test_at_most_two_per_cent_of_real_people_are_atypical(reference_data, table):
    findings = assess(read_table(reference_data / "reference" / f"{table}.csv"))
    assert np.mean([any(flag.kind == "atypical" for flag in result.flags) for result in findings]) <= 0.02
