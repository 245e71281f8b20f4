from fieldsex.records.inventory import Inventory
from fieldsex.records.pathology import Lesion
from tests.builders import bone, found, grave, kinds, piece

TICKS = (Inventory("", (("left femur", "absent"), ("right femur", "whole"))),)


def test_a_fragment_or_a_lesion_on_an_absent_bone_is_flagged_and_adds_nobody():
    measured = grave(bone("femur_length", 450.0, "left"), inventories=TICKS)
    diseased = grave(inventories=TICKS, lesions=(Lesion("trauma", "femur", "left"),))
    for result in map(found, (measured, diseased)):
        assert (result.mni, kinds(result), result.flags[0].suggests_second_person) == (1, ["inventory_conflict"], False)
        assert "left femur is ticked absent" in result.flags[0].message


def test_the_other_side_an_unsided_bone_and_a_stray_are_not_flagged():
    bones = (
        bone("femur_length", 450.0, "right"),
        bone("femur_length", 450.0),
        bone("femur_length", 400.0, "left", stray=True),
    )
    for fragment in bones:
        assert not found(grave(fragment, inventories=TICKS, lesions=(Lesion("metabolic"),))).flags


def test_loose_bones_that_name_no_part_are_flagged_when_they_outnumber_the_mni():
    heads = piece("femur", "left", "head", count=2)
    result = found(grave(heads, piece("cranium", count=5), piece("rib", count=40), rite="disarticulated"))
    assert (result.mni, kinds(result)) == (2, ["uncounted"])
    assert result.flags[0].message.parameters["bones"] == [(5, "cranium")]
    assert not found(grave(heads, piece("femur", count=4), rite="disarticulated")).flags
