from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, WHOLE
from fieldsex.commingling import individuals
from fieldsex.commingling.individuals import assign_individuals
from fieldsex.parsing.ages import age_span, format_age_classes
from fieldsex.records.burial import Burial, Dismissal, Individual
from fieldsex.records.dentition import Tooth
from tests.builders import bone, found, grave, kinds, only, piece, urn

HEAD = piece("femur", "left", "head")


@pytest.mark.parametrize(
    ("fragments", "mni"),
    [
        ([], 0),
        ([HEAD, HEAD], 2),
        ([HEAD, piece("femur", "right", "head")], 1),
        ([piece("axis", "", "dens")] * 2, 2),
        ([piece("patella", side, "whole") for side in ("left", "right", "")], 2),
        ([piece("patella", "", "whole")] * 2, 1),
        ([HEAD, piece("femur", "left", "distal")], 1),
        ([piece("patella", "left", "ridge", refit="a")] * 2, 1),
        ([replace(HEAD, number="A1"), replace(HEAD, number="A2", refit="a1"), replace(HEAD, refit="A2")], 1),
        ([replace(HEAD, refit="No")] * 2, 2),
        ([replace(HEAD, number="1")] * 2 + [piece("tibia", refit="5")], 2),
        ([piece("femur", side, "head", refit="a") for side in ("left", "right")] + [piece("femur", "", "head")], 2),
        ([replace(HEAD, age="adult"), piece("rib", age="infant")], 2),
        ([replace(HEAD, age="adult"), piece("rib", age="infant"), HEAD], 2),
        ([replace(HEAD, age="non-adult"), piece("rib", age="infant"), piece("rib", age="child")], 2),
        ([replace(HEAD, age="adult")] * 2 + [replace(HEAD, age="child")], 3),
        ([piece("rib", "left", "whole")] * 2, 1),
        ([piece("rib_1", "left", "whole")] * 2, 2),
        ([piece("mandible", "", "whole")] * 2, 2),
        ([bone("femur_length", 440, "left"), HEAD], 2),
        ([HEAD, bone("femur_head_diameter", 44, "left", slight=("head",))], 1),
        ([HEAD, replace(HEAD, stray=True)], 2),
        ([HEAD, piece("tibia", condition="calcined")], 1),
    ],
)
def test_mni(fragments, mni):
    result = found(grave(*fragments))
    assert result.mni == mni
    assert sum(count.people for count in result.counts) == (mni if mni > 1 else 0)


def test_a_femurs_length_and_its_head_are_one_bone():
    length, head = bone("femur_length", 440, "left"), bone("femur_head_diameter", 44, "left")
    assert found(grave(replace(length, measurements=length.measurements + head.measurements))).mni == 1


def test_the_fragments_that_set_mni_are_named():
    first, second = replace(HEAD, number="A1"), replace(HEAD, number="A2")
    (count,) = found(grave(first, piece("femur", "right", "head"), second)).counts
    assert (count.what, count.fragments) == ("2 × left femur (head)", (first, second))


fragments = st.builds(
    lambda element, side, mark, age, refit, stray, who: piece(
        element, side, mark, age=age, refit=refit, stray=stray, individual=who
    ),
    st.sampled_from(["femur", "humerus"]),
    st.sampled_from(["left", "right", ""]),
    st.sampled_from(["head", "midshaft", "whole"]),
    st.sampled_from(["", "", "adult", "infant", "child", "non-adult", "16-20"]),
    st.just(""),
    st.sampled_from([False] * 5 + [True]),
    st.just(""),
)


@given(st.lists(fragments, max_size=10), fragments, st.randoms())
def test_mni_never_falls_when_a_fragment_is_added_and_order_changes_nothing(some, extra, random):
    mni = assign_individuals(grave(*some)).mni
    assert mni <= assign_individuals(grave(*some, extra)).mni <= mni + 1
    assert assign_individuals(grave(*random.sample(some, len(some)))).mni == mni


def test_a_repeated_landmark_gives_mixed_and_an_estimate_for_each_bone():
    estimate = only(urn(bone("radius_head_max", 19.8, "left"), bone("radius_head_max", 16.9, "left")))
    assert (estimate.sex, estimate.p_male, estimate.published) == ("mixed", None, {})
    assert [part.sex[0] for part in estimate.parts] == ["M", "F"]
    (flag,) = estimate.flags
    assert flag.kind == "duplicate" and "19.8 looks M" in flag.message and "16.9 looks F" in flag.message


def test_assigned_individuals_are_estimated_alone_and_the_unassigned_pool_with_none():
    male, female = (bone("radius_head_max", v, "left", individual=who) for v, who in ((19.8, "1"), (16.9, "2")))
    result = found(urn(male, female, bone("talus_length", 50.0)))
    assert [(e.individual, e.sex[0], e.n_measurements) for e in result.estimates[:2]] == [("1", "M", 1), ("2", "F", 1)]
    assert (result.estimates[2].individual, result.estimates[2].p_male) == ("", None)
    assert (result.mni, result.flags) == (2, ())
    assert kinds(found(urn(male, female, replace(male, individual="")))) == ["duplicate"]


@pytest.mark.parametrize(("first", "second"), [("1", "2"), ("A", "B"), ("I", "II")])
def test_a_bone_given_to_a_second_individual_leaves_the_rest_to_the_first(first, second):
    result = found(urn(bone("radius_head_max", 19.8), bone("talus_length", 44.0, individual=second)))
    assert [(e.individual, e.n_measurements) for e in result.estimates] == [(first, 1), (second, 1)]


def test_one_unreadable_age_blanks_one_disarticulated_bone():
    heads = (bone("femur_head_diameter", 48.0, condition="unburnt", age=age) for age in ("oldish", ""))
    assert [part.sex for part in only(grave(*heads, rite="disarticulated")).parts] == ["not assessable", "M"]


def test_a_refit_does_not_move_a_bone_to_another_individual():
    result = found(urn(*(bone("radius_head_max", 19.8, refit="a", individual=who) for who in "12")))
    assert [estimate.n_measurements for estimate in result.estimates] == [1, 1]


def test_ages_beside_a_second_individual_of_no_age_add_nobody():
    result = found(grave(piece("rib", individual="B"), piece("rib", age="adult"), piece("rib", age="infant")))
    assert (result.mni, kinds(result)) == (2, ["age_conflict"])


def test_a_stray_counts_toward_mni_only():
    own = bone("femur_head_diameter", 47.0, "left")
    result = found(grave(own, bone("femur_head_diameter", 38.0, "left", stray=True)))
    assert (result.mni, result.flags, result.estimates[0].p_male) == (2, (), only(grave(own)).p_male)


def test_exclusive_ages_part_by_themselves():
    result = found(grave(piece("rib", age="infant"), bone("femur_head_diameter", 47.0, age="adult")))
    assert [(e.individual, e.age, e.sex) for e in result.estimates] == [
        ("1", "adult", "M"),
        ("2", "infant", "not assessable"),
    ]
    assert kinds(result) == ["age_conflict"]


def test_a_fragment_takes_its_individuals_age():
    adult = (Individual("1", age="adult"),)
    result = found(grave(bone("femur_head_diameter", 47.0), piece("rib", age="infant"), individuals=adult))
    assert (result.mni, result.estimates[0].sex) == (2, "M")


def test_two_ages_in_one_assigned_individual_are_mixed():
    estimate = only(grave(*(piece("rib", age=age, individual="1") for age in ("adult", "child"))))
    assert (estimate.sex, kinds(estimate)) == ("mixed", ["age_conflict"])


def test_calcined_and_unburnt_bone_are_estimated_apart():
    burnt, fresh = bone("radius_head_max", 20.5), bone("patella_height", 35.0, condition="unburnt")
    result = found(urn(burnt, fresh), calibrate=False)  # a flagged burial steers no calibration, and a lone bone does
    assert (result.mni, kinds(result)) == (1, ["condition_conflict"])
    alone = {only(urn(fragment), calibrate=False).p_male for fragment in (burnt, fresh)}
    assert {part.p_male for part in result.estimates[0].parts} == alone


def test_a_disarticulated_context_pools_nothing_and_raises_no_flag():
    heads = (bone("femur_head_diameter", value, "left", condition="unburnt") for value in (48.0, 37.0))
    result = found(grave(*heads, rite="disarticulated"))
    assert (result.mni, result.flags) == (2, ())
    assert [part.sex for part in result.estimates[0].parts] == ["M", "F"]


def test_a_size_flag_gives_the_estimate_with_and_without_the_fragment():
    rest = [bone("humerus_head_vertical", 37.0), bone("tibia_plateau_breadth", 61.0), bone("radius_head_max", 19.0)]
    (flag,) = only(grave(*rest, bone("femur_head_diameter", 50.0))).flags
    assert flag.kind == "size_mismatch" and flag.fragments[0].element == "femur"
    assert "With it: " in flag.message and "Without it: F (" in flag.message


def test_a_dismissed_flag_returns_when_its_evidence_changes():
    burial = urn(bone("patella_thickness", 175.0))
    (flag,) = found(burial).flags
    settled = replace(burial, dismissals=(Dismissal(flag.kind, flag.evidence, "AB", "lost"),))
    assert not found(settled).open_flags and found(settled).flags[0].dismissal.reason == "lost"
    assert found(replace(settled, fragments=(bone("patella_thickness", 176.0),))).open_flags


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("30-40", "adult"),
        ("50+", "adult"),
        ("Young Adult", "adult"),
        ("adult (20–35)", "adult"),
        ("12-18", "adolescent"),
        ("6 months", "infant"),
        ("38 weeks", "perinate"),
        ("sub-adult", "non-adult"),
        ("<18", "non-adult"),
        ("16-20", "adolescent to adult"),
        ("", ""),
        *((text, "adult") for text in ("adult?", "YA", "17-25", "Adult, 30-40", "young/middle adult", "35 ± 5")),
        ("<20", "non-adult"),
        ("adolescent/adult", "adolescent to adult"),
        ("infant (26 weeks)", "infant"),
    ],
)
def test_ages(text, name):
    assert format_age_classes(age_span(text)) == name


@pytest.mark.parametrize("text", ["40-30", "oldish", "300", "2026-03-04", "adult (6)", "A100"])
def test_unreadable_ages(text):
    assert age_span(text) is None


def test_a_second_tooth_is_flagged_under_the_same_subject_in_every_run():
    """A dismissal holds by the subject, so it must not follow the order of a set."""
    burial = Burial("1", teeth=(Tooth("11", "in jaw"), Tooth("11", "in jaw", copy=2)))
    assert [flag.subject for flag in assign_individuals(burial).flags] == ["11 socket"]


def test_every_measurement_proves_landmarks_of_its_own_bone():
    assert all(set(m.landmarks) <= {WHOLE, *ELEMENTS[m.element].landmarks} for m in MEASUREMENT_TYPES.values())


@pytest.mark.parametrize(
    "people", [(), (Individual("1", sex="F"),), (Individual("1", "adult"),), (Individual("1", "oldish"),)]
)
def test_the_shortcut_for_plain_burials_changes_nothing(people):
    burial = urn(bone("radius_head_max", 20.0, "left"), bone("radius_head_max", 20.5, "right"), individuals=people)
    draft = individuals._assign_by_record(burial)
    assert individuals._assign_plain_burial(burial) == individuals._finish_assignment(burial, draft)


def test_adult_sized_bone_goes_to_the_adult_whom_only_a_fragments_age_shows():
    bones = bone("radius_head_max", 19.8, "left"), bone("humerus_head_vertical", 41.0, "right")
    infant, adult = found(urn(piece("axis", age="adult"), *bones, individuals=(Individual("1", "infant"),))).estimates
    assert (infant.fragments, adult.n_measurements) == ((), 2)


def test_one_infant_bone_does_not_age_the_adult_that_it_lies_with():
    result = found(grave(piece("humerus", "right", age="infant"), bone("femur_length", 462.0, "left")))
    adult, infant = result.estimates
    assert (result.mni, kinds(result), adult.sex[0], adult.age, infant.age) == (2, ["age_conflict"], "M", "", "infant")
    assert adult.stature_cm


@pytest.mark.parametrize("people", [(), (Individual("2", "0-1"),)])
def test_an_adult_and_an_infant_with_a_petrous_each_are_two(people):
    petrous = (piece("temporal", "left", "petrous", age=age) for age in ("", "infant"))
    result = found(urn(*petrous, bone("radius_head_max", 19.1, "left"), individuals=people))
    assert (result.mni, result.estimates[0].n_measurements, result.estimates[0].age) == (2, 1, "")
    assert "duplicate" not in kinds(result)
