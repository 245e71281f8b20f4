import csv

import pytest

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.anatomy.stature_sets import EQUATION_SETS
from fieldsex.methods.published.stature_equations import ERROR_SD, choose_default_set, estimate_stature, load_equations

SET_OF = {group: name for name, chosen in EQUATION_SETS.items() for group in chosen.groups}


def test_the_look_up_tables_are_reproduced_within_3_mm(reference_data):
    rows = list(csv.DictReader((reference_data / "expected/stature_tables.csv").read_text("utf-8").splitlines()))
    assert len(rows) == 1190
    for row in rows:
        lengths, p_male = {row["x1"]: float(row["length"])}, float(row["sex"] == "M")
        found = estimate_stature(lengths, p_male, SET_OF[f"{row['method']}/{row['group']}"])
        assert found.estimate == pytest.approx(float(row["stature"]), abs=3), row


def test_every_equation_can_be_reached_with_known_measurements():
    assert set(ERROR_SD) <= set(MEASUREMENT_TYPES)
    for equation in load_equations():
        p_male = {"M": 1, "F": 0, "any": None}[equation.sex]
        found = estimate_stature(dict.fromkeys(equation.keys, 350), p_male, SET_OF[equation.group])
        assert found.equations == ((equation, 1),)


def test_the_best_bones_are_used_and_named():
    lengths = {"radius_length": 240, "femur_length": 450, "tibia_condylomalleolar_length": 370}
    found = estimate_stature(lengths, 1)
    assert (found.keys, found.source) == (("femur_length",), "Ruff et al. 2012")
    assert found[:3] == pytest.approx((1652.5, 1652.5 - 82.32, 1652.5 + 82.32))
    assert estimate_stature(lengths, 1, "ruff_2012_north").keys == ("femur_length", "tibia_condylomalleolar_length")
    assert estimate_stature(lengths | {"femur_length": float("nan")}, 1).keys == ("radius_length",)
    assert estimate_stature(lengths, 1, choose_default_set("modern")).estimate == pytest.approx(614.1 + 2.38 * 450)


def test_doubt_about_the_sex_widens_the_interval():
    woman, unsure, man = (estimate_stature({"humerus_length": 320}, p, "breitinger_bach") for p in (0, 0.25, 1))
    assert unsure.estimate == pytest.approx(0.75 * woman.estimate + 0.25 * man.estimate)
    assert unsure.high - unsure.low > man.high - man.low


def test_an_equation_takes_only_its_own_length_and_sex():
    assert estimate_stature({"tibia_length": 370, "femur_bicondylar_length": 447}, 1) is None
    assert estimate_stature({"tibia_condylomalleolar_length": 370}, 1, "raxter_2008") is None
    assert estimate_stature({"radius_length": 240}, 0.5, "trotter_gleser_black") is None


def test_a_lone_tibia_takes_the_mean_of_north_and_south():
    tibia = {"tibia_condylomalleolar_length": 370}
    both, north, south = (estimate_stature(tibia, 1, f"ruff_2012{part}").estimate for part in ("", "_north", "_south"))
    assert both == pytest.approx((north + south) / 2)
