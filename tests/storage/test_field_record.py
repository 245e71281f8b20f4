"""Inventories, teeth and lesions from two laptops merge entry by entry."""

from dataclasses import replace

import pytest

from fieldsex.anatomy.skeleton import Bone
from fieldsex.records.burial import Individual
from fieldsex.records.dentition import Tooth
from fieldsex.records.inventory import Inventory
from fieldsex.records.pathology import Lesion
from tests.builders import labelled_urn
from tests.storage.season_edits import edit, exchange, only_burial

FEMUR, TIBIA = Bone("femur", "left"), Bone("tibia", "left")


def tick(season, states):
    (inventory,) = only_burial(season).inventories or (Inventory("1"),)
    edit(season, inventories=(inventory.with_states(states),))


@pytest.fixture(params=["shared first", "entered on each"])
def pair(request, pair):
    ours, theirs = pair
    ours.recorder, theirs.recorder = "AB", "CD"
    for season in (ours, theirs)[: 1 if request.param == "shared first" else 2]:
        season.save(None, labelled_urn(individuals=(Individual("1"),)), "Add")
    if request.param == "shared first":
        exchange(ours, theirs)
    return ours, theirs


def test_different_bones_teeth_and_lesions_merge_without_a_conflict(pair):
    for season, bone, number in zip(pair, (FEMUR, TIBIA), ("36", "46"), strict=True):
        tick(season, {bone: "whole", Bone("sacrum", ""): "absent"})
        edit(season, teeth=(Tooth(number, "in jaw", "1"), Tooth("11", "loose", "1")))
        edit(season, lesions=(Lesion("trauma", bone.element, individual="1"),))
    exchange(*pair)
    burial = only_burial(pair[0])
    assert pair[0].conflicts() == []
    assert [len(inventory.bones) for inventory in burial.inventories] == [3]
    assert sorted(tooth.number for tooth in burial.teeth) == ["11", "36", "46"]
    assert len(burial.lesions) == 2


def test_two_states_of_one_bone_are_a_conflict_that_names_the_recorders(pair):
    tick(pair[0], {FEMUR: "whole"})
    tick(pair[1], {FEMUR: "absent"})
    exchange(*pair)
    (conflict,) = pair[0].conflicts()
    assert "Left femur" in only_burial(pair[0]).unsettled[0]
    assert sorted(conflict.choices) == ["absent (typed by CD)", "whole (typed by AB)"]


def test_one_tooth_scored_for_different_things_has_both(pair):
    edit(pair[0], teeth=(Tooth("36", individual="1", caries="present"),))
    edit(pair[1], teeth=(Tooth("36", individual="1", wear="4"),))
    exchange(*pair)
    assert [replace(tooth, id="") for tooth in only_burial(pair[0]).teeth] == [
        Tooth("36", "", "1", caries="present", wear="4")
    ]


def test_undo_takes_back_only_ones_own_ticks(pair):
    tick(pair[0], {FEMUR: "whole"})
    tick(pair[1], {TIBIA: "whole"})
    exchange(*pair)
    pair[0].undo()
    assert [inventory.map_states() for inventory in only_burial(pair[0]).inventories] == [{TIBIA: "whole"}]
