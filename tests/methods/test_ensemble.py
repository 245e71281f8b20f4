import csv
import json
from dataclasses import replace

import numpy as np
import onnx
import pytest
from scipy.spatial.distance import cdist

from fieldsex.anatomy import LONG_BONES
from fieldsex.methods import onnx_runtime as runtime
from fieldsex.methods.cards import SHIPPED_MODELS, read_card, read_model_file
from fieldsex.methods.published import section_values as sections
from fieldsex.methods.readings import Readings
from fieldsex.methods.registry import run_methods
from fieldsex.methods.sex.longbone_ensemble import NAME, decide, graph_file_name
from scripts.models import build_ensemble as ensemble
from scripts.models import graphs
from scripts.models.build_ensemble import PAPER_ACCURACY
from scripts.models.sources import load_reference_people
from scripts.models.voters import fit_ensemble

FEMUR = sections.load_fences("femur").names
OUT_OF_FOLD = {"femur": 0.892, "humerus": 0.944, "tibia": 0.878, "ulna": 0.964}  # with every training row kept


def sized(bone, size):
    """A bone whose every measurement lies `size` SDs from the mean."""
    mean, sd = sections.load_fences(bone).numbers("mean", "sd")
    return mean + size * sd


def scored(values, keys=FEMUR):
    return run_methods(Readings.from_table(keys, np.array([values])), "unburnt", [0.65])[0].get(NAME)


def real(bone):
    people = load_reference_people(f"sections_{bone}")
    return sections.collect_whole_bones(bone, people.readings())[2], people


@pytest.mark.parametrize(
    ("bone", "typical", "voters", "network", "call", "level"),
    [
        ("tibia", True, {31: 1.0, 32: 0.0}, 0.4, -1, 1),
        ("tibia", True, {31: 1.0}, 0.4, 0, 3),
        ("femur", True, {31: 1.0}, 0.4, 1, 2),
        ("femur", True, {31: 0.1, 32: 0.1, 33: 0.9}, 0.9, -1, 2),
        ("femur", True, {31: 0.1, 33: 0.9}, 0.9, 1, 3),
        ("tibia", True, {31: 0.9}, 0.6, 1, 2),
        ("tibia", True, {31: 0.9, 32: 0.9, 33: 0.1}, 0.6, 1, 3),
        ("ulna", True, {31: 0.8}, 0.375, -1, 3),
        ("ulna", True, {31: 0.8}, 0.38, 1, 3),
        ("ulna", True, {31: 0.2}, 0.49, -1, 3),
        ("ulna", False, {0: 0.05, 31: 1.0, 62: 0.99}, 0.99, -1, 4),
        ("ulna", False, {0: 0.05, 1: 0.95}, 0.99, 0, 4),
    ],
)
def test_the_four_levels(bone, typical, voters, network, call, level):
    votes = np.array([[*(voters.get(column, 0.5) for column in range(64)), network]])
    decisions = decide(bone, votes, np.array([typical]))
    assert (decisions.call[0], decisions.level[0]) == (call, level)


@pytest.mark.parametrize("bone", LONG_BONES)
def test_a_bone_gets_its_level_and_the_measurements_that_decided(bone):
    keys = sections.load_fences(bone).names
    large, small, huge = (scored(sized(bone, size), keys) for size in (1.2, -1.2, 6))
    assert (large.sex, small.sex, large.p_male) == ("M", "F", pytest.approx(1 - small.p_male))
    assert (large.details["level"], large.details["typical"], large.details["bone"]) == (1, True, bone)
    assert set(keys) >= set(large.details["deciding"]) > set()
    assert (huge.details["call"], huge.details["level"], huge.details["typical"]) == ("M", 4, False)


def test_a_bone_is_typical_only_within_one_sexs_fences():
    values = np.array([sized("femur", 0)] * 2)
    values[0, :2] = 320, 20_000  # too slight for a man
    values[1, :2] = 320, 40_000  # and too stiff for a woman
    assert sections.is_typical("femur", values).tolist() == [True, False]


def test_roundness_and_one_moment_of_a_level_are_derived():
    whole = dict(zip(FEMUR, sized("femur", 1), strict=True))
    given = {key: value for key, value in whole.items() if key not in ("femur_arper_80", "femur_imin_50")}
    readings = Readings.from_table(list(given), np.array([list(given.values())]))
    found = dict(zip(FEMUR, sections.collect_whole_bones("femur", readings)[2][0], strict=True))
    assert found["femur_arper_80"] == pytest.approx(
        4 * np.pi * whole["femur_area_80"] / whole["femur_perimeter_80"] ** 2
    )
    assert found["femur_imin_50"] == pytest.approx(whole["femur_ix_50"] + whole["femur_iy_50"] - whole["femur_imax_50"])
    del given["femur_ix_50"]
    assert scored(list(given.values()), list(given)) is None


def test_two_partial_bones_never_make_a_whole_one():
    halves = np.array([sized("femur", 1)] * 2)
    halves[0, :15] = halves[1, 15:] = np.nan
    assert scored(halves) is None


def test_each_of_a_persons_bones_is_scored_alone_and_agreeing_adds_nothing():
    large, small = sized("femur", 1.2), sized("femur", -1.2)
    assert scored([large, large]).p_male == scored(large).p_male
    opposed = scored([large, small])
    assert (opposed.sex, opposed.p_male) == ("ambiguous", 0.5)
    assert [(own["bone"], own["call"]) for own in opposed.details["bones"]] == [
        ("left femur", "M"),
        ("right femur", "F"),
    ]


def test_the_graph_equals_its_source_and_the_gate_stops_one_that_does_not():
    rng, male = np.random.default_rng(0), np.arange(120) % 2 == 1
    z = rng.normal(male - 0.5, 0.5)[:, None] + rng.normal(0, 0.3, (120, 31))
    fitted, others = fit_ensemble(z, male), rng.normal(size=(300, 31))
    graph = runtime.load_graph(ensemble.export("femur", fitted, sized("femur", z)))
    assert graph(sized("femur", others)) == pytest.approx(fitted.probabilities(others), abs=1e-5)
    assert fitted.voters.members[:, 1].min() >= 3
    shifted = replace(fitted, voters=replace(fitted.voters, centres=fitted.voters.centres + 0.2))
    with pytest.raises(ValueError, match="from its source"):
        graphs.serialise_verified(
            graphs.build_ensemble_graph("femur", shifted, np.zeros(31), np.ones(31)), fitted.probabilities, z
        )


def test_the_models_are_small_and_as_accurate_out_of_fold_as_the_design():
    assert sum(file.stat().st_size for file in SHIPPED_MODELS.iterdir()) < 10e6
    for bone, expected in OUT_OF_FOLD.items():
        figures = read_card(NAME).accuracy[f"{bone.capitalize()}, ten folds of the collections"]
        assert figures["accuracy"] == pytest.approx(expected, abs=0.02)


def test_the_cards_figure_is_what_the_folds_give(reference_data):
    values, people = real("ulna")
    decisions = ensemble.decide_out_of_fold("ulna", values, people.male, people.fold)
    right = decisions.call == np.where(people.male, 1, -1)
    claimed = read_card(NAME).accuracy["Ulna, ten folds of the collections"]["accuracy"]
    assert right.mean() == pytest.approx(claimed, abs=0.01)


def test_it_agrees_with_csg_toolkit(reference_data):
    rows = csv.DictReader((reference_data / "expected" / "sections_csg_toolkit.csv").read_text("utf-8").splitlines())
    expected, agreed = {row["burial"]: row["sex"] or "undetermined" for row in rows}, []
    for bone in LONG_BONES:
        _, people = real(bone)
        found = run_methods(people.readings(), "unburnt", [0.65] * len(people))
        agreed += [own[NAME].details["call"] == expected[label] for own, label in zip(found, people.label, strict=True)]
    assert len(agreed) == 3177 and np.mean(agreed) >= 0.95


@pytest.mark.parametrize(("bone", "accuracy"), [*zip(LONG_BONES, (0.9084, 0.9352, 0.9079, 0.9552), strict=True)])
def test_the_shipped_discriminant_is_the_papers(reference_data, bone, accuracy):
    values, people = real(bone)
    called_male = runtime.load_shipped_graph(NAME, graph_file_name(bone))(values)[:, 62] > 0.5
    assert (called_male == people.male).mean() == pytest.approx(accuracy, abs=1e-4)


@pytest.mark.parametrize("bone", LONG_BONES)
def test_no_persons_row_ships(reference_data, bone):
    values, _ = real(bone)
    constants = onnx.load_from_string(read_model_file(NAME, graph_file_name(bone))).graph.initializer
    tables = [np.atleast_2d(onnx.numpy_helper.to_array(constant).squeeze()) for constant in constants]
    vectors = np.vstack([own for table in tables for own in (table, table.T) if own.shape[1] == 31])
    assert len(vectors) > 100
    assert cdist(vectors, np.vstack([values, sections.standardise(bone, values)]), "chebyshev").min() > 0.05


def test_no_level_claims_more_than_the_paper():
    levels = json.loads(read_model_file("longbone_ensemble", "longbone_levels.json"))
    assert levels["humerus"][1] == 0.672
    for bone, paper in PAPER_ACCURACY.items():
        assert (np.array(levels[bone]) <= np.maximum(paper, 0.51)).all()
