from dataclasses import replace
from math import log

import numpy as np
import pytest

from fieldsex.assessment import assess
from fieldsex.messages.flag_sentences import describe_bayes_factor
from fieldsex.methods.normal_model.reference import load_reference
from scripts.validation import known_burials as burials
from scripts.validation.mixtures import build_fragments
from scripts.validation.simulated_cremations import simulate_cemeteries
from tests.builders import bone_with, numbered_burial, skeleton


def flags(*fragments, **more):
    return [flag for flag in assess([numbered_burial(*fragments, **more)])[0].flags if flag.kind.endswith("_mismatch")]


def scan(element, side, scale=1.0):
    reference = load_reference(f"sections_{element}")
    power = np.array([{"area": 2, "max": 1, "perimeter": 1}.get(key.split("_")[1], 4) for key in reference.keys])
    values = np.exp(reference.mean + reference.difference / 2) * scale**power
    return bone_with(side, **dict(zip(reference.keys, values.tolist(), strict=True)))


@pytest.mark.parametrize("scale", [0.85, 1, 1.1])
def test_one_person_of_any_size_is_not_flagged(scale):
    assert flags(*skeleton(scale)) == []


def test_a_small_bone_is_named_with_its_size_and_the_evidence():
    (flag,) = flags(*skeleton(sides=["left"])[:3], skeleton(0.86, ["left"])[3])
    assert (flag.kind, [fragment.element for fragment in flag.fragments]) == ("size_mismatch", ["tibia"])
    for words in ("left tibia (4) does not match the rest", "% smaller than the rest", "Strong evidence", "Without it"):
        assert words in flag.message


def test_a_bone_that_is_nearly_as_suspect_is_named():
    (flag,) = flags(
        bone_with("left", humerus_length=290), bone_with("left", femur_length=470), bone_with("left", patella_height=39)
    )
    assert "left humerus (1)" in flag.message and "left femur (2)" in flag.message
    assert "is nearly as suspect" in flag.message


def test_the_rest_of_the_skeleton_says_which_side_is_the_stranger():
    own = skeleton()
    own[5] = skeleton(0.93)[5]
    (flag,) = flags(*own)
    assert (flag.kind, [fragment.number for fragment in flag.fragments]) == ("pair_mismatch", ["6", "5"])
    assert "length, 423 against 455 mm" in flag.message and "Either" not in flag.message


@pytest.mark.parametrize("sides", [("left", "right"), ("", ""), ("left", "")])
def test_of_a_lone_pair_either_may_be_the_stranger(sides):
    (flag,) = flags(
        bone_with(sides[0], radius_head_max=21.5), bone_with(sides[1], radius_head_max=16.9), rite="cremation"
    )
    assert flag.kind == "pair_mismatch" and "Either of the two" in flag.message and "simulation" in flag.message
    assert (
        flags(bone_with(sides[0], radius_head_max=19.5), bone_with(sides[1], radius_head_max=19.9), rite="cremation")
        == []
    )


def test_of_two_different_bones_either_may_be_the_stranger():
    (flag,) = flags(bone_with(femur_head_diameter=51), bone_with(humerus_head_vertical=38))
    assert flag.kind == "size_mismatch" and len(flag.fragments) == 2 and "Either of the two" in flag.message


def test_the_right_arm_may_be_longer_by_more_than_the_left_may():
    assert flags(bone_with("left", humerus_length=310), bone_with("right", humerus_length=318)) == []
    assert flags(bone_with("left", humerus_length=318), bone_with("right", humerus_length=310)) != []


def test_pieces_that_refit_are_never_strangers_to_each_other():
    head, knee = bone_with("left", "a", femur_head_diameter=52), bone_with("left", femur_epicondylar_breadth=68)
    assert flags(head, knee) != []
    assert flags(head, replace(knee, refit="a")) == []


def test_scans_are_checked_against_each_other_and_against_callipers():
    assert flags(scan("femur", "left"), scan("femur", "right"), scan("tibia", "left"), scan("ulna", "left")) == []
    assert [flag.kind for flag in flags(scan("femur", "left"), scan("femur", "right", 0.94))] == ["pair_mismatch"]
    assert [flag.kind for flag in flags(scan("femur", "left", 1.05), scan("tibia", "left", 0.88))] == ["size_mismatch"]
    length = scan("femur", "left").measurements[0].value
    assert flags(scan("femur", "left"), bone_with("right", femur_length=length)) == []
    assert flags(scan("femur", "left"), bone_with("right", femur_length=length - 30)) != []


def test_a_broken_shaft_is_checked_by_the_sections_that_it_has():
    left, right = (
        bone_with("left", femur_area_50=620, femur_area_65=650),
        bone_with("right", femur_area_50=440, femur_area_65=470),
    )
    (flag,) = flags(left, right)
    assert flag.kind == "pair_mismatch" and "mm²" in flag.message


@pytest.mark.parametrize("fragments", [2, 4, 8, 20])
def test_about_one_simulated_cremation_in_twenty_is_flagged(fragments):
    chance = np.random.default_rng(fragments)
    readings = burials.sample_fragments(burials.break_bones(simulate_cemeteries(0.5, 50, chance)), fragments, chance)
    found = assess(numbered_burial(*own, rite="cremation") for own in build_fragments(readings))
    assert 0.015 < np.mean([any(flag.kind.endswith("_mismatch") for flag in one.flags) for one in found]) < 0.07


def test_a_factor_is_given_to_one_figure():
    assert [describe_bayes_factor(log(factor)) for factor in (1.3, 3.4, 27, 740, 1e9)] == [
        "slightly",
        "about 3 times",
        "about 30 times",
        "about 700 times",
        "over 1,000 times",
    ]
