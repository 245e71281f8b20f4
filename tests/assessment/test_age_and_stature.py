from dataclasses import replace

import pytest

from fieldsex import assess
from fieldsex.age_classes import classify_person, find_age_at_death
from fieldsex.range_estimates import RangeEstimate, format_age, format_stature
from fieldsex.records.burial import Individual
from fieldsex.records.dentition import Tooth
from fieldsex.records.site import Site
from tests.builders import bone, found, grave, kinds, only, piece, urn

FEMUR_OF_FIVE, HUMERUS_OF_FIVE = bone("femur_diaphysis_length", 245.0), bone("humerus_diaphysis_length", 178.0)
HUMERUS_OF_NEWBORN = bone("humerus_diaphysis_length", 65.0)
MAN = bone("femur_length", 465.0, "left"), bone("femur_head_diameter", 49.0, "right")


def aged(age, **fields):
    return {"individuals": (Individual("1", age, **fields),)}


def test_a_child_is_aged_and_has_no_sex_or_stature():
    estimate = only(grave(FEMUR_OF_FIVE, HUMERUS_OF_FIVE, bone("femur_head_diameter", 25.0)))
    assert (estimate.age, estimate.p_male, estimate.stature_cm, estimate.flags) == ("child", None, None, ())
    assert 3 < estimate.age_estimate.low < 5 < estimate.age_estimate.estimate < estimate.age_estimate.high < 10
    modern = only(grave(FEMUR_OF_FIVE, HUMERUS_OF_FIVE), region="modern")
    assert modern.age_estimate.estimate < estimate.age_estimate.estimate - 0.4


@pytest.mark.parametrize(("tooth", "low", "high"), [("36", 4, 7), ("75", 1, 2)])
def test_a_tooth_alone_gives_an_age(tooth, low, high):
    assert low < only(grave(teeth=(Tooth(tooth, formation="R1/2"),))).age_estimate.estimate < high


def test_an_open_end_stops_the_score_and_a_fused_one_lifts_the_doubt():
    assert only(grave(*MAN, bone("fusion_tibia_proximal", 0.0))).p_male is None
    small = bone("femur_length", 350.0)
    assert kinds(only(grave(small))) == ["possible_child"]
    grown = only(grave(small, bone("fusion_tibia_proximal", 2.0)))
    assert (grown.sex, grown.flags) == ("F", ())
    assert format_age(grown.age_estimate).endswith("years or older")
    assert grown.age_estimate.to_json()["estimate"] is None


def test_an_adult_has_one_age_with_the_published_ranges_beside_it():
    estimate = only(grave(*MAN, bone("suchey_brooks_phase", 3.0, "left"), bone("lovejoy_phase", 3.0, "right")))
    assert (estimate.age, estimate.notes, estimate.age_estimate.basis) == (
        "adult",
        (),
        "pubic symphysis, auricular surface",
    )
    assert 25 < estimate.age_estimate.estimate < 40
    assert list(map(str, estimate.age_estimate.published)) == [
        "Suchey-Brooks 1990, men, left phase 3: 21 to 46 years",
        "Lovejoy et al. 1985, right phase 3: 30 to 34 years",
    ]


@pytest.mark.parametrize("others", [MAN, (HUMERUS_OF_NEWBORN,), (bone("suchey_brooks_phase", 5.0),)])
def test_bones_of_clearly_different_ages_are_two_people(others):
    for bones in ((FEMUR_OF_FIVE, *others), (*others, FEMUR_OF_FIVE)):
        result = found(grave(*bones))
        assert (result.mni, kinds(result)) == (2, ["age_conflict"])
        assert {estimate.fragments for estimate in result.estimates} == {(FEMUR_OF_FIVE,), others}
    assigned = found(grave(*(replace(one, individual="1") for one in (FEMUR_OF_FIVE, *others))))
    assert (assigned.mni, [estimate.sex for estimate in assigned.estimates]) == (2, ["mixed"])


def test_two_children_of_one_age_class_are_told_apart():
    result = found(grave(bone("femur_diaphysis_length", 345.0), bone("humerus_diaphysis_length", 140.0)))
    assert (result.mni, len(result.estimates)) == (2, 2)


def test_estimated_ages_count_loose_bone():
    bones = [replace(one, condition="unburnt") for one in (FEMUR_OF_FIVE, HUMERUS_OF_NEWBORN)]
    assert found(grave(*bones, rite="disarticulated")).mni == 2


def test_a_recorded_age_outranks_the_estimate_and_a_contradiction_is_flagged():
    result = found(grave(FEMUR_OF_FIVE, **aged("30-40")))
    assert (result.mni, kinds(result), result.estimates[0].age) == (1, ["age_conflict"], "adult")
    assert find_age_at_death(result.estimates[0]).text == "30-40"
    assert kinds(only(grave(bone("suchey_brooks_phase", 6.0), **aged("18-22")))) == ["age_conflict"]
    assert not only(grave(FEMUR_OF_FIVE, **aged("5-6"))).flags


@pytest.mark.parametrize(("value", "meant"), [(1350.0, 135), (13.5, 135)])
def test_a_childs_slip_is_named_and_left_out(value, meant):
    estimate = only(grave(FEMUR_OF_FIVE, bone("radius_diaphysis_length", value)))
    assert [(flag.kind, flag.suggestion) for flag in estimate.flags] == [("implausible", meant)]
    assert "Did you mean 135?" in estimate.flags[0].message
    assert estimate.age_estimate == only(grave(FEMUR_OF_FIVE)).age_estimate


def test_a_burnt_or_estimated_shaft_shows_a_child_but_gives_no_age():
    for burial in (
        urn(bone("femur_diaphysis_length", 210.0)),
        grave(bone("femur_diaphysis_length", 245.0, status="estimated")),
    ):
        assert (only(burial).age, only(burial).age_estimate) == ("child", None)


def test_children_with_teeth_calibrate_the_site_also_for_a_burial_assessed_alone():
    teeth = Tooth("36", formation="R3/4"), Tooth("37", formation="Cr3/4"), Tooth("33", formation="Ri")
    short = [replace(grave(bone("femur_diaphysis_length", 215.0), teeth=teeth), label=str(n)) for n in range(2, 14)]
    child = grave(FEMUR_OF_FIVE)
    findings = assess([child, *short])
    age = findings[0].estimates[0].age_estimate
    assert age.estimate > only(child).age_estimate.estimate + 0.5
    assert only(child, sites=findings.sites).age_estimate.estimate == pytest.approx(age.estimate)


def test_stature_names_its_bone_and_follows_the_site_and_the_recorded_sex():
    stature = only(grave(*MAN, **aged("", molecular="M"))).stature_cm
    assert (stature.estimate, stature.basis) == (pytest.approx(42.85 + 2.72 * 46.5), "femur length, Ruff et al. 2012")
    assert format_stature(stature) == "169 cm (161 to 178)"
    pearson = only(grave(*MAN, site=Site(stature_equations="pearson_1899"), **aged("", molecular="F"))).stature_cm
    assert pearson.estimate == pytest.approx(72.844 + 1.945 * 46.5)


def test_no_stature_from_calcined_estimated_pathological_or_a_childs_length():
    lengths = (grave(bone("femur_length", 440.0, status=status)) for status in ("estimated", "pathological"))
    for burial in (urn(bone("femur_length", 400.0)), grave(*MAN, **aged("14")), *lengths):
        assert only(burial).stature_cm is None


@pytest.mark.parametrize(
    ("years", "text"),
    [
        ((34.2, 24.6, 46.5), "34 years (24 to 47)"),
        ((5.3, 4.1, 6.8), "5.5 years (4 to 7)"),
        ((0.6, 0.35, 0.9), "7 months (4 to 11)"),
        ((-0.15, -0.2, -0.1), "32 weeks of gestation (29 to 35)"),
    ],
)
def test_an_age_is_written_in_the_unit_that_suits_it(years, text):
    assert format_age(RangeEstimate(*years, "")) == text


@pytest.mark.parametrize(
    ("age", "classes"),
    [
        ("22-30", ("young adult", "adultus")),
        ("50+", ("old adult", "adult")),
        ("adult", ("adult", "adult")),
        ("young adult", ("young adult", "adultus")),
        ("maturus", ("adult", "maturus")),
        ("child", ("child", "non-adult")),
        ("neonate", ("perinate", "perinate")),
        ("", ("not aged", "not aged")),
    ],
)
def test_people_are_classed_by_either_scheme(age, classes):
    estimate = only(grave(**aged(age)))
    assert tuple(classify_person(estimate, scheme) for scheme in ("Buikstra and Ubelaker", "Martin")) == classes


def test_a_newborns_shaft_does_not_turn_an_unmeasured_adult_into_a_newborn():
    charted = found(grave(HUMERUS_OF_NEWBORN, teeth=(Tooth("36", "in jaw"),)))
    scored = found(grave(HUMERUS_OF_NEWBORN, bone("sciatic_notch", 1.0)))
    assert [(result.mni, kinds(result)) for result in (charted, scored)] == [(2, ["age_conflict"])] * 2
    assert scored.estimates[0].sex[0] == "F"
    assert not only(grave(HUMERUS_OF_NEWBORN, teeth=(Tooth("36", "unerupted"),))).flags


def test_a_level_that_a_score_does_not_have_is_flagged_and_gives_no_age():
    estimate = only(grave(bone("suchey_brooks_phase", 7.5)))
    assert (kinds(estimate), estimate.age_estimate) == (["unreadable"], None)


@pytest.mark.parametrize(
    ("bones", "teeth"),
    [
        ((), tuple(Tooth(number, "in jaw") for number in ("54", "55", "64", "65"))),
        ((), (Tooth("37", "erupting"),)),
        ((bone("femur_length", 250.0),), ()),
        ((bone("radius_diaphysis_length", 1350.0),), ()),
        ((bone("femur_diaphysis_length", 300.0, status="conflict"),), ()),
        ((bone("fusion_tibia_proximal", 0.0, status="estimated"),), ()),
    ],
)
def test_a_child_is_not_sexed_by_its_scores_where_the_signs_give_no_age(bones, teeth):
    estimate = only(grave(bone("sciatic_notch", 1.0), *bones, teeth=teeth))
    assert (estimate.p_male, estimate.published) == (None, {})
    assert "possible_child" in kinds(estimate)


@pytest.mark.parametrize(
    ("key", "far", "near"),
    [("sciatic_notch", (1, 5), (2, 4)), ("femur_diaphysis_length", (245, 205), (245, 240))],
)
def test_two_sides_that_contradict_each_other_are_flagged(key, far, near):
    for (left, right), flags in ((far, ["atypical"]), (near, [])):
        assert kinds(only(grave(bone(key, float(left), "left"), bone(key, float(right), "right")))) == flags


def test_adult_scores_that_contradict_each_other_are_flagged():
    assert kinds(only(grave(bone("suchey_brooks_phase", 6.0), bone("medial_clavicle_phase", 1.0)))) == ["age_conflict"]


def test_an_excavated_adolescent_may_be_older_than_modern_fusion_says():
    excavated, modern = (only(grave(bone("fusion_radius_distal", 0.0)), region=r).age_estimate for r in ("", "modern"))
    assert excavated.high == pytest.approx(modern.high + 1.6)
    assert "modern fusion ages" in excavated.basis


@pytest.mark.parametrize(
    ("bones", "code"),
    [
        ((bone("tibia_length", 370.0),), "no_stature_from_tibia_with_spines"),
        ((bone("femur_length", 440.0, status="estimated"),), "no_stature_from_lengths"),
        ((bone("femur_length", 400.0, "left"), bone("femur_length", 480.0, "right")), "stature_lengths_differ"),
    ],
)
def test_a_note_says_why_a_length_gives_no_stature(bones, code):
    estimate = only(grave(*bones))
    assert (estimate.stature_cm, estimate.notes[-1].code) == (None, code)


def test_a_lone_ulna_gives_a_stature_by_other_equations_and_names_them():
    assert only(grave(bone("ulna_length", 260.0))).stature_cm.basis == "ulna length, Sjøvold 1990"


def test_teeth_that_lag_behind_the_shafts_are_flagged_and_add_nobody():
    teeth = Tooth("36", formation="Cr1/2"), Tooth("46", formation="R1/4")
    lengths = {"femur": 237.0, "humerus": 171.0, "tibia": 190.0, "clavicle": 85.0}
    bones = [bone(f"{name}_diaphysis_length", length) for name, length in lengths.items()]
    bones += [bone("femur_length", 236.0, "left"), bone("immature_ilium_width", 82.0)]
    for age in ("child", "18 months"):
        result = found(grave(*bones, teeth=teeth, **aged(age)))
        assert (result.mni, len(result.estimates)) == (1, 1)
        assert {"ages_disagree", "values_contradict"} <= {flag.message.code for flag in result.flags}


def test_a_childs_length_under_an_adults_name_gets_a_hint():
    assert only(grave(bone("femur_length", 236.0), **aged("child"))).notes[-1].code == "length_gives_no_age"


def test_an_unassigned_bone_goes_to_the_only_person_whose_age_it_fits():
    people = Individual("1", "infant"), Individual("2", "adult")
    tiny = bone("radius_head_max", 9.0)
    infant, adult, nobody = found(grave(*MAN, HUMERUS_OF_NEWBORN, tiny, individuals=people)).estimates
    assert (infant.fragments, adult.fragments, nobody.fragments) == ((HUMERUS_OF_NEWBORN,), MAN, (tiny,))
    assert adult.sex == "M"
    loose = [replace(one, condition="unburnt") for one in MAN]
    assert len(found(grave(*loose, individuals=people, rite="disarticulated")).estimates[-1].fragments) == 2


def test_a_childs_sex_score_and_open_end_do_not_part_its_teeth_from_its_bones():
    teeth = Tooth("36", formation="Crc"), Tooth("46", formation="R1/4"), Tooth("75", formation="Rc")
    bones = FEMUR_OF_FIVE, HUMERUS_OF_FIVE, bone("fusion_femur_head", 0.0), bone("sciatic_notch", 2.0)
    result = found(grave(*bones, teeth=teeth, **aged("about 6 years")))
    assert (result.mni, result.estimates[0].sex) == (1, "not assessable")


def test_the_mni_does_not_call_a_person_recorded_whom_only_the_bones_show():
    lengths = {"femur_diaphysis_length": 345.0, "humerus_diaphysis_length": 140.0}
    bones = (bone(key, length, individual="1") for key, length in lengths.items())
    (count,) = found(grave(*bones, **aged(""))).counts
    assert count.what == "1 recorded individual and 1 individual shown by the bones"


def test_an_estimate_at_the_edge_of_a_recorded_class_is_shown_and_counted_in_that_class():
    estimate = only(
        grave(bone("femur_diaphysis_length", 185.0), teeth=(Tooth("36", formation="Crc"),), **aged("child"))
    )
    assert estimate.age_estimate.estimate < 3
    assert find_age_at_death(estimate).text == format_age(estimate.age_estimate)
    assert classify_person(estimate, "Buikstra and Ubelaker") == "child"


@pytest.mark.parametrize(("age", "mni"), [("neonate", 2), ("fetus", 3)])
def test_a_neonate_and_an_infant_may_be_one_baby(age, mni):
    bones = piece("temporal", "left", "petrous", age="infant"), piece("femur", age=age)
    assert found(urn(bone("radius_head_max", 18.5), *bones)).mni == mni
