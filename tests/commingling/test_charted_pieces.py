"""Ticked bones, teeth and counted lines are evidence for MNI, as fragments are."""

import pytest

from fieldsex import Burial, Fragment, Individual, Measurement, assess, sort_burial
from fieldsex.anatomy.skeleton import SKELETON, Bone
from fieldsex.commingling.presence import list_unplaced_fragments, map_bone_states
from fieldsex.records.dentition import Tooth
from fieldsex.records.inventory import Inventory

FEMUR = Fragment("femur", "left", (Measurement("femur_length", 450),))


def tick_all(label=""):
    return Inventory(label).with_states(dict.fromkeys(SKELETON, "whole"))


def assess_one(*fragments, rite="inhumation", **fields):
    return assess([Burial("1", fragments, rite=rite, **fields)])[0]


def head(side="left", **fields):
    return Fragment("femur", side, landmarks=("head",), **fields)


@pytest.mark.parametrize("rite", ["inhumation", "disarticulated"])
@pytest.mark.parametrize("label", ["", "1"])
@pytest.mark.parametrize("fragments", [(), (FEMUR,), (head(""), head("left"))])
def test_a_ticked_bone_that_is_also_a_fragment_is_one_bone(rite, label, fragments):
    found = assess_one(*fragments, rite=rite, inventories=(tick_all(label),))
    assert (found.mni, found.flags) == (1, ())


def test_a_stray_repeats_a_ticked_bone_but_not_an_absent_one():
    assert assess_one(head(stray=True), inventories=(tick_all(),)).mni == 2
    legless = tick_all().with_states({Bone("femur", "left"): "absent"})
    assert assess_one(head(stray=True), inventories=(legless,)).mni == 1


def test_unassigned_bone_may_be_either_ticked_persons_until_there_is_too_much():
    two = (tick_all("1"), tick_all("2"))
    assert [assess_one(*[head()] * n, inventories=two).mni for n in range(4)] == [2, 2, 2, 3]
    assert [estimate.individual for estimate in assess_one(inventories=two).estimates] == ["1", "2"]


def test_an_infants_bone_is_not_an_adults_ticked_bone():
    people = (Individual("1", "adult"), Individual("2", "infant"))
    found = assess_one(head(age="infant"), head(age="infant"), individuals=people, inventories=(tick_all("1"),))
    assert found.mni == 3


def test_nobodys_ticks_beside_two_whole_skeletons_take_a_third_person():
    spare = Inventory().with_states({Bone("femur", "left"): "whole"})
    found = assess_one(inventories=(tick_all("1"), tick_all("2"), spare))
    assert found.mni == 3
    assert [flag.message for flag in found.flags] == ["3 × left femur. That takes at least 3 people."]


@pytest.mark.parametrize(
    ("first", "second", "mni"),
    [
        ("in jaw", "loose", 2),
        ("loose", "loose", 2),
        ("lost in life", "loose", 2),
        ("lost after death", "lost after death", 2),
        ("lost after death", "loose", 1),
        ("root only", "loose", 1),
    ],
)
def test_two_of_one_tooth_raise_the_mni(first, second, mni):
    found = assess_one(FEMUR, teeth=(Tooth("36", first), Tooth("36", second, copy=2), Tooth("46", "in jaw")))
    assert found.mni == mni
    expected = ["2 × lower left first molar (36). That takes at least 2 people."]
    assert [flag.message for flag in found.flags] == expected[: mni - 1]
    assert found.estimates[0].p_male is not None


def test_a_counted_line_counts_each_fragment():
    assert assess_one(head(count=3), head(), head("right", count=2), rite="disarticulated").mni == 4
    assert assess_one(head("", count=5), rite="disarticulated").mni == 3
    assert assess_one(Fragment("rib", "left", count=40)).mni == 1
    assert [flag.kind for flag in assess_one(head(count=2)).flags] == ["duplicate"]


def test_a_diagram_shows_ticks_and_fragments_together():
    ticks = {Bone("femur", "left"): "distal", Bone("femur", "right"): "absent", Bone("tibia", "left"): "absent"}
    fragments = (head(), Fragment("femur", "right"), head(""))
    burial = Burial("1", fragments, inventories=(Inventory().with_states(ticks),))
    assert list(map_bone_states(burial, "1", fragments).values()) == ["head+distal", "fragments", "absent"]
    assert list_unplaced_fragments(fragments) == [head("")]


def test_sorting_gives_a_counted_line_to_nobody():
    sorting = sort_burial(Burial("1", (FEMUR, head("right", count=3)), rite="inhumation"))
    assert [placement.individual for placement in sorting.placements] == ["1", ""]
    assert [note.code for note in sorting.notes] == ["not_placed_by_size"]
