import numpy as np
import pytest

from fieldsex import assess, rank_pairs, sort_burial
from fieldsex.methods.normal_model.child_model import load_child_model
from fieldsex.methods.normal_model.reference import load_reference
from fieldsex.records.burial import Individual
from scripts.models import build_children as children
from scripts.validation import children_check
from tests.builders import bone, found, grave, kinds, only, piece, urn, whole_bones


def femur(length, head, age=""):
    bones = whole_bones({"femur_length": length, "femur_head_diameter": head}, "unburnt")
    return only(grave(*bones, individuals=(Individual("1", age=age),)))


def test_a_child_with_no_age_is_not_sexed_by_the_values_that_an_adult_could_have():
    estimate = femur(300.0, 35.0)
    assert (estimate.p_male, kinds(estimate)) == (None, ["implausible", "possible_child"])


@pytest.mark.parametrize("estimate", [(300.0, 35.0, "adult"), (300.0, 46.0), (38.0, 35.0)])
def test_a_slip_in_an_adult_leaves_the_rest_scored(estimate):
    assert femur(*estimate).n_measurements == 1


def test_a_very_small_person_is_flagged_until_an_age_is_recorded():
    assert "no age is recorded" in femur(338.0, 33.0).flags[0].message
    assert not femur(338.0, 33.0, "adult").flags


@pytest.mark.parametrize(
    ("age", "head", "flags"),
    [("infant", 38.0, ["age_conflict"]), ("0", 47.0, ["age_conflict"]), ("child", 38.0, []), ("15", 47.0, [])],
)
def test_a_bone_of_adult_size_does_not_pass_as_a_young_childs(age, head, flags):
    assert kinds(found(grave(piece("rib", age=age), bone("femur_head_diameter", head)))) == flags


ELEVEN_YEARS = whole_bones({"femur_length": 360.0, "tibia_length": 303.0, "humerus_length": 253.0}, "unburnt")


@pytest.mark.parametrize("method", ["fieldsex", "crisp"])
@pytest.mark.parametrize(
    "bones",
    [ELEVEN_YEARS, (bone("femur_head_diameter", 32.0),), (bone("radius_head_max", 13.6, condition="calcined"),)],
)
def test_a_possible_child_is_not_sexed_until_an_age_is_recorded(bones, method):
    estimate = only(grave(*bones), method=method)
    assert (estimate.sex, kinds(estimate), estimate.published) == ("not assessable", ["possible_child"], {})
    assert only(grave(*bones, individuals=(Individual("1", age="adult"),))).sex == "F"


def test_a_loose_bone_of_a_possible_child_has_no_estimate_of_its_own():
    femora = (bone("femur_length", length, condition="unburnt") for length in (350.0, 460.0))
    estimate = only(grave(*femora, rite="disarticulated"))
    assert [part.p_male is None for part in estimate.parts] == [True, False]


@pytest.mark.parametrize("note", ["child of about 10", "sheet: Sub_adults2", "epiphyses not fused", "aged 12-14"])
def test_words_that_say_child_stop_the_score_wherever_they_stand(note):
    head = bone("femur_head_diameter", 44.0)
    for burial in (
        grave(head, notes=note),
        grave(head, individuals=(Individual("1", note=note),)),
        grave(head, piece("rib", note=note)),
    ):
        estimate = only(burial)
        assert (estimate.p_male, kinds(estimate)) == (None, ["possible_child"])
        assert f"“{note}”" in estimate.flags[0].message


@pytest.mark.parametrize(
    ("note", "age"),
    [("buried with a child", "30-40"), ("no unfused ends; childbirth?", ""), ("some kind, Iron Age 2, aged 40", "")],
)
def test_a_recorded_age_outranks_words_and_other_words_stop_nothing(note, age):
    estimate = only(grave(bone("femur_head_diameter", 49.0), notes=note, individuals=(Individual("1", age),)))
    assert (estimate.sex[0], estimate.flags) == ("M", ())


def test_a_note_on_one_individual_leaves_the_other_sexed():
    heads = [bone("femur_head_diameter", 49.0, individual=label) for label in "12"]
    result = found(grave(*heads, individuals=(Individual("1"), Individual("2", note="juvenile"))))
    assert [estimate.p_male is None for estimate in result.estimates] == [False, True]


@pytest.mark.parametrize(("implied", "words"), [("unburnt", "urned cremation"), ("calcined", "not burnt")])
def test_words_stop_a_condition_that_is_only_implied(implied, words):
    head = bone("femur_head_diameter", 41.5, implied_condition=implied)
    for burial in (grave(head, rite="", deposit=words), grave(head, rite="", notes=words)):
        estimate = only(burial)
        assert (estimate.p_male, kinds(estimate)) == (None, ["condition_conflict"])
        assert words in estimate.flags[0].message
    assert only(grave(head, rite="")).n_measurements == only(grave(head, notes=words)).n_measurements == 1


def test_animal_bone_is_neither_scored_counted_sorted_nor_paired():
    cow, man = bone("femur_head_diameter", 47.0, "left", species="cattle"), bone("femur_head_diameter", 47.0, "right")
    alone = found(grave(cow))
    assert (alone.mni, alone.estimates[0].p_male) == (0, None)
    assert alone.estimates[0].notes == ("animal bone (cattle) is neither scored nor counted",)
    both = grave(cow, cow, man)
    assert (found(both).mni, only(both).p_male, only(both).flags) == (1, only(grave(man)).p_male, ())
    assert [placement.individual for placement in sort_burial(both).placements] == ["", "", "1"]
    assert not rank_pairs([both])


@pytest.mark.parametrize(
    ("ages", "heads", "mni", "flags"),
    [
        (("adult", "infant"), (42.0, 40.0), 3, ["duplicate"]),
        (("adult", "infant"), (36.0, 43.0), 3, ["duplicate"]),
        (("adult", "infant"), (42.0, 14.0), 2, []),
        (("adult", "child"), (42.0, 33.0), 2, []),
        (("adult", "adolescent"), (42.0, 40.0), 2, []),
        (("infant", "infant"), (42.0,), 3, ["age_conflict"]),
        (("infant",), (42.0,), 2, ["age_conflict"]),
    ],
)
def test_a_young_child_cannot_supply_a_bone_of_adult_size(ages, heads, mni, flags):
    people = tuple(Individual(str(number), age) for number, age in enumerate(ages, 1))
    result = found(urn(*(bone("femur_head_diameter", head, "left") for head in heads), individuals=people))
    assert (result.mni, [kind for kind in kinds(result) if kind != "implausible"]) == (mni, flags)
    assert sum(count.people for count in result.counts) == mni


def test_a_child_known_only_from_a_loose_bone_is_counted_by_its_age_and_flagged():
    result = found(grave(piece("rib", age="child"), individuals=(Individual("1", "adult"), Individual("2", "adult"))))
    assert [(count.people, count.age) for count in result.counts] == [(1, "child"), (2, "adult")]
    assert kinds(result) == ["age_conflict"]


def test_few_real_children_are_sexed_and_few_real_adults_held_back(reference_data):
    sexed, held = children_check.measure_children_sexed(), children_check.measure_adults_held_back()
    assert all(row["0 to 6"][0] == 0 and row["7 to 9"][0] < 0.03 for row in sexed.values())
    assert sexed["US, four lengths"]["10 to 12"][0] < 0.45
    assert sexed["Excavated size, four lengths"]["10 to 12"][0] < 0.1
    assert max(held["Four lengths"]["all"][0], held["Femur length"]["all"][0]) <= 0.025
    assert held["All measurements"]["all"][0] < 0.01


def test_the_shipped_model_is_the_fitted_one_and_keeps_real_young_children_unsexed(reference_data):
    ages, values = children.load_reference_children()
    fitted = children.fit_children(values, load_reference("unburnt"))
    assert load_child_model().covariance == pytest.approx(fitted.covariance, abs=1e-6)
    young = values[(ages >= 5) & (ages < 9), :4]
    rows = [{key: v for key, v in zip(children.COLUMNS, row, strict=False) if not np.isnan(v)} for row in young]
    results = assess(grave(*whole_bones(row, "unburnt")) for row in rows)
    assert {result.estimates[0].sex for result in results} == {"not assessable"}
