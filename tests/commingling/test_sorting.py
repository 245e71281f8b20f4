from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldsex import FieldsexError
from fieldsex.assessment import assess
from fieldsex.assessment.ranked_pairs import rank_pairs
from fieldsex.assessment.sorting import needs_sorting, sort_burial
from fieldsex.commingling.mni import build_pieces, count_minimum_number
from fieldsex.records.burial import Fragment, Individual
from fieldsex.records.site import Site
from tests.builders import bone_with, numbered_burial, skeleton

HEADS = bone_with("left", radius_head_max=19.8), bone_with("left", radius_head_max=16.9)
PETROUS = Fragment("temporal", "left", landmarks=("petrous",))


def labels(*fragments, **more):
    return [placement.individual for placement in sort_burial(numbered_burial(*fragments, **more)).placements]


def test_two_left_radial_heads_become_a_man_and_a_woman():
    (found,) = assess([sort_burial(numbered_burial(*HEADS, rite="cremation")).applied()])
    assert [(one.individual, one.sex[0]) for one in found.estimates] == [("1", "M"), ("2", "F")]
    assert found.flags == ()


def test_one_person_stays_one():
    assert labels(*skeleton(), PETROUS, Fragment("rib")) == ["1"] * 10


def test_a_stranger_found_by_size_becomes_a_second_individual():
    sorting = sort_burial(numbered_burial(*skeleton(sides=["left"])[:3], skeleton(0.86, ["left"])[3]))
    assert [placement.individual for placement in sorting.placements] == ["1", "1", "1", "2"]
    assert "sizes" in sorting.notes[0]


def test_three_people_of_different_size_are_sorted_whole():
    found = labels(*skeleton(), *skeleton(0.92), *skeleton(0.85))
    assert found == ["1"] * 8 + ["2"] * 8 + ["3"] * 8


def test_unsided_bones_are_paired():
    lengths = (470, 410, 468, 412)
    assert labels(*(bone_with(femur_length=length) for length in lengths)) == ["1", "2", "1", "2"]


def test_bones_that_fit_both_people_stay_unassigned():
    twins = numbered_burial(*[bone_with("left", femur_length=450), bone_with("left", tibia_length=372)] * 2)
    sorting = sort_burial(twins)
    assert [placement.individual for placement in sorting.placements] == ["1", "", "2", ""]
    assert sorting.placements[1].probability == pytest.approx(0.5, abs=0.07)


def test_unmeasured_bone_is_placed_only_where_a_rule_decides():
    assert labels(*HEADS, PETROUS, Fragment("rib"), rite="cremation") == ["1", "2", "", ""]
    assert labels(PETROUS, PETROUS) == ["1", "2"]
    assert labels(HEADS[0], Fragment("radius", "left", landmarks=("head",)), rite="cremation") == ["1", "2"]


def test_ages_and_conditions_keep_bones_apart():
    adult, infant = replace(PETROUS, age="adult"), Fragment("rib", age="infant")
    assert labels(adult, infant, bone_with(femur_length=450), Fragment("tooth")) == ["1", "2", "1", ""]
    assert labels(*skeleton()[:2], replace(HEADS[0], condition="calcined")) == ["1", "1", "2"]


def test_a_second_child_is_not_taken_for_an_adult():
    femora = bone_with("left", femur_length=390), bone_with("left", femur_length=380)
    (found,) = assess([sort_burial(numbered_burial(*femora, individuals=(Individual("1", "child"),))).applied()])
    assert [(one.age, one.p_male) for one in found.estimates] == [("child", None)] * 2


@pytest.mark.parametrize("age", ["adolescent", "14-16", "adolescent/adult"])
@pytest.mark.parametrize("on_record", [True, False])
def test_no_bone_of_a_non_adult_is_sexed_once_sorted(age, on_record):
    first = bone_with("left", femur_length=400)
    bones = (
        replace(first, age="" if on_record else age),
        bone_with("left", femur_length=390),
        bone_with(tibia_length=330),
    )
    sorting = sort_burial(numbered_burial(*bones, individuals=(Individual("1", age if on_record else ""),)))
    (found,) = assess([sorting.applied()])
    assert [one.individual for one in found.estimates] == ["1", "2", ""]
    assert all(one.p_male is None and all(part.p_male is None for part in one.parts) for one in found.estimates)


def test_adults_buried_with_the_only_person_whose_age_is_recorded_are_not_taken_for_infants():
    grave = numbered_burial(
        bone_with("left", femur_length=120), *skeleton(), *skeleton(0.86), individuals=(Individual("1", "infant"),)
    )
    sorting = sort_burial(grave)
    assert [placement.individual for placement in sorting.placements] == ["1"] + ["2"] * 8 + ["3"] * 8
    (found,) = assess([sorting.applied()])
    assert [one.sex[0] for one in found.estimates] == ["n", "M", "F"] and found.flags == ()


def test_one_adolescents_bone_does_not_age_a_whole_disarticulated_context():
    bones = replace(bone_with("left", femur_length=380), age="adolescent"), bone_with("left", femur_length=420)
    loose = numbered_burial(*(replace(one, condition="unburnt") for one in bones), rite="disarticulated")
    (found,) = assess([sort_burial(loose).applied()])
    assert {(one.age, one.p_male is None) for one in found.estimates} == {("adolescent", True), ("", False)}


def test_a_bone_with_no_size_leans_to_nobody():
    sorting = sort_burial(numbered_burial(*HEADS, PETROUS, rite="cremation"))
    assert sorting.likeliest == ("1", "2", "") and "No size can place 1 fragment" in sorting.notes[-1]


def test_unmeasured_bones_of_a_disarticulated_context_are_not_made_one_person():
    assert labels(PETROUS, Fragment("rib"), rite="disarticulated") == ["", ""]


def test_which_burials_need_sorting():
    femur, tibia = bone_with("left", femur_length=450), bone_with("left", tibia_length=375)
    graves = (
        numbered_burial(femur, tibia, replace(femur, stray=True)),
        numbered_burial(replace(femur, individual="1"), replace(femur, individual="2")),
        numbered_burial(*[replace(femur, individual="1")] * 2),
        numbered_burial(femur, tibia, rite="disarticulated"),
        numbered_burial(bone_with(femur_length=120), tibia, individuals=(Individual("1", "infant"),)),
    )
    assert [needs_sorting(found) for found in assess(graves)] == [False, False, True, True, True]


def test_a_refitted_bone_is_named_by_its_measured_piece():
    bones = (
        Fragment("femur", "left", refit="2"),
        bone_with("left", femur_length=450),
        bone_with("right", femur_length=400),
    )
    assert rank_pairs([numbered_burial(*bones)])[0].fragment.number == "2"


def test_assignments_strays_and_refits_are_honoured():
    big, small = skeleton(sides=["left"]), skeleton(0.86, ["left"])
    shaft = Fragment("femur", "left", refit="2")
    given = replace(big[2], individual="B"), small[2], big[3], small[3], shaft, replace(big[2], stray=True)
    assert labels(*given) == ["B", "A", "B", "A", "A", ""]
    assert labels(replace(big[2], individual="A"), replace(small[3], individual="A")) == ["A", "A"]


def test_impossible_assignments_are_kept_and_named():
    sorting = sort_burial(numbered_burial(*(replace(head, individual="1") for head in HEADS), rite="cremation"))
    assert sorting.individuals == ("1",) and "cannot be one person's" in sorting.notes[0]


def test_a_recorded_woman_gets_the_smaller_bones():
    sorting = sort_burial(
        numbered_burial(*skeleton(1.05), *skeleton(0.86), individuals=(Individual("1", morphology="F"),))
    )
    assert [placement.individual for placement in sorting.placements] == ["2"] * 8 + ["1"] * 8
    assert "check that these are theirs" in sorting.notes[0]


def test_a_whole_skeleton_follows_the_one_bone_that_is_assigned():
    for assigned, other in ((skeleton(), skeleton(0.9)), (skeleton(0.9), skeleton())):
        assert labels(replace(assigned[0], individual="B"), *assigned[1:], *other) == ["B"] * 8 + ["A"] * 8


def test_a_bone_set_apart_as_a_second_individuals_leaves_the_rest_to_the_first():
    assert labels(*skeleton()[:4], replace(skeleton(0.87)[7], individual="2")) == ["1"] * 4 + ["2"]


def test_nothing_to_sort():
    assert sort_burial(numbered_burial()).individuals == ()
    assert labels(replace(PETROUS, stray=True)) == [""]


def test_too_many_people_are_refused():
    with pytest.raises(FieldsexError, match="Burial 1 has .* at least 51 people, .* at most 50"):
        sort_burial(numbered_burial(*[PETROUS] * 51))


def needs(burial, label):
    own = [piece for piece in build_pieces(burial) if piece.fragments[0].individual == label]
    return count_minimum_number([piece for piece in own if not piece.fragments[0].stray])[0]


fragments = st.builds(
    replace,
    st.one_of(
        st.builds(bone_with, femur_head_diameter=st.integers(38, 50)),
        st.builds(bone_with, femur_length=st.integers(400, 480)),
        st.builds(bone_with, patella_height=st.sampled_from([38, 44, 440])),
        st.sampled_from([PETROUS, Fragment("rib"), Fragment("femur", landmarks=("distal",))]),
    ),
    side=st.sampled_from(["left", "right", ""]),
    age=st.sampled_from(["", "", "", "adult", "infant", "non-adult", "unreadable"]),
    condition=st.sampled_from(["", "", "", "charred", "calcined"]),
    individual=st.sampled_from([""] * 6 + ["1", "B"]),
    slight=st.sampled_from([()] * 5 + [("head",)]),
    stray=st.sampled_from([False] * 5 + [True]),
)


@settings(max_examples=30)
@given(st.lists(fragments, max_size=7), st.randoms(), st.sampled_from(["inhumation", "disarticulated"]))
def test_each_proposed_individual_can_be_one_person_whatever_the_order(some, chance, rite):
    first = numbered_burial(*some, rite=rite)
    sorting = sort_burial(first)
    shuffled = replace(first, fragments=tuple(chance.sample(first.fragments, len(some))))
    assert set(sort_burial(shuffled).placements) == set(sorting.placements)
    assert all(0 <= placement.probability <= 1 for placement in sorting.placements)
    assert len(sorting.individuals) >= needs(first, "")
    for label in sorting.individuals:
        assert needs(sorting.applied(), label) <= max(1, needs(first, label))
    assert all(label == given.individual for given, label, _ in sorting.placements if given.individual and label)


def test_partners_are_ranked_within_a_burial():
    femora = numbered_burial(
        bone_with("left", femur_length=450), *(bone_with("right", femur_length=mm) for mm in (410, 449, 458))
    )
    pairs = rank_pairs([femora])
    assert [(pair.rank, pair.partner.number) for pair in pairs] == [(1, "3"), (2, "4"), (3, "2")]
    assert pairs[0].verdict.endswith("one person") and pairs[2].verdict.endswith("two people")
    assert [pair.partner.number for pair in rank_pairs([femora], femora.fragments[2])] == ["1"]


def test_partners_come_from_the_same_site_and_never_from_another_individual():
    left, right = bone_with("left", femur_length=450), bone_with("right", femur_length=450)
    own = numbered_burial(replace(left, individual="1"), replace(right, individual="2"))
    others = [
        numbered_burial(right, label="2"),
        numbered_burial(right, label="3", site=Site("far")),
        numbered_burial(left, label="4"),
    ]
    assert [pair.partner_burial.label for pair in rank_pairs([own, *others], own.fragments[0])] == ["2"]
    assert [pair.partner_burial.label for pair in rank_pairs([own], among=others)] == ["2", "4"]


def test_a_childs_shaft_is_sorted_apart_from_adult_bones():
    adult = bone_with("left", femur_length=465), bone_with("right", femur_head_diameter=49)
    assert labels(*adult, bone_with("left", humerus_diaphysis_length=65)) == ["1", "1", "2"]
