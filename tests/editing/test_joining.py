from dataclasses import replace

import pytest

from fieldsex.assessment import assess
from fieldsex.editing import edits
from fieldsex.editing.choices import ChoiceNeeded
from fieldsex.editing.entry_line import parse_line
from fieldsex.editing.notices import list_notices
from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial, Fragment, Measurement


def values(burial):
    return [[take.value for take in fragment.measurements] for fragment in burial.fragments]


def answer(burial, label):
    notice = list_notices(assess([burial])[0], latest=burial.fragments[-1])[0]
    return next(choice for choice in notice.answers if choice and choice.label == label).action().burial


def people(burial):
    return {one.individual: [f.number for f in one.fragments] for one in assess([burial])[0].estimates}


def test_unburnt_measurements_join_the_current_bone(typed):
    lines = "femur L head 44", "femur R head 45", "femur L length 450", "femur L head 40 new", "femur L epi 70"
    assert values(typed(*lines, rite="inhumation")) == [[44, 450], [45], [40, 70]]


def test_a_skeletons_value_that_is_typed_again_is_asked_about(typed):
    with pytest.raises(ChoiceNeeded, match="on record as 44") as asked:
        parse_line("femur L head 45", typed("femur L head 44", rite="inhumation"))
    answers = {choice.label: values(choice.apply().burial) for choice in asked.value.choices}
    assert answers == {"correct it": [[45]], "a second take": [[44, 45]], "another bone": [[44], [45]]}


def test_in_calcined_bone_each_landmark_is_its_own_fragment(typed):
    assert values(typed("hum L head 40", "hum L troch max 20", "hum L troch min 13")) == [[40], [20, 13]]
    assert values(typed("hum L head 40", "#1 troch max 20")) == [[40, 20]]


def test_a_whole_measurement_joins_the_landmarks_that_it_covers(typed):
    burial = typed("talus L head 18", "talus L troch width 29", "talus L length 48")
    assert [fragment.number for fragment in burial.fragments] == ["A1", "A2"]
    assert assess([burial])[0].mni == 1


@pytest.mark.parametrize("rite", ["cremation", "inhumation"])
def test_a_listed_landmark_can_be_measured_later(typed, rite):
    assert values(typed("femur L head", "femur L distal", "femur L head 42", rite=rite)) == [[42], []]


@pytest.mark.parametrize("detail", ["stray", "infant", "charred", "ind 2", "new"])
def test_another_bone_does_not_join(typed, detail):
    assert values(typed("femur L head 44", f"femur L length 450 {detail}", rite="inhumation")) == [[44], [450]]


def test_a_context_with_no_rite_asks_for_the_condition_once(typed):
    with pytest.raises(FieldsexError, match="condition"):
        typed("femur L head 44", rite="disarticulated")
    burial = typed("femur L head 44 unburnt", rite="disarticulated")
    assert parse_line("tibia R length 350", burial).summary.endswith("unburnt")


@pytest.mark.parametrize("first", ["humerus R trochlea", "humerus R head", "humerus R length 310 unburnt"])
def test_loose_bones_join_only_by_number(typed, first):
    burial = typed(first, rite="disarticulated")
    edit = parse_line("humerus R head 48.5 unburnt", burial)
    assert values(edit.burial) == [*values(burial), [48.5]]
    assert "if it is the same bone, add #A1" in edit.remark
    assert len(parse_line("humerus R head 48.5 unburnt #A1", burial).burial.fragments) == 1


def imported(**details):
    bone = Fragment("femur", "left", (Measurement("femur_head_diameter", 44),), number="A1", **details)
    return Burial("1", (bone,))


@pytest.mark.parametrize("line", ["femur L length 450", "#1 length 450", "tibia L length 350"])
def test_an_implied_condition_stays_implied_and_gives_way_to_a_rite(line):
    burial = parse_line(line, imported(implied_condition="unburnt")).burial
    assert len(burial.fragments) == (2 if "tibia" in line else 1)
    assert set(map(burial.condition_of, burial.fragments)) == {"unburnt"}
    assert set(map(replace(burial, rite="cremation").condition_of, burial.fragments)) == {"calcined"}


def test_a_human_measurement_does_not_join_animal_bone():
    burial = replace(imported(species="cattle"), rite="inhumation")
    assert values(parse_line("femur L length 450", burial).burial) == [[44], [450]]


def test_one_odd_bone_does_not_set_the_condition_of_the_rest(typed):
    lines = "femur L head 44 unburnt", "femur R head 44", "rad head 17 calcined", "hum head 44"
    assert typed(*lines, rite="disarticulated").fragments[-1].condition == "unburnt"
    with pytest.raises(FieldsexError, match="condition"):
        typed(lines[0], *lines[2:], rite="disarticulated")


@pytest.mark.parametrize("line", ["femur L head 44 #1 unburnt", "#1 head 44 unburnt"])
def test_a_listed_bone_takes_its_condition_when_it_is_measured(typed, line):
    [bone] = typed("femur L head", line, rite="disarticulated").fragments
    assert bone.condition == "unburnt"
    with pytest.raises(FieldsexError, match="condition"):
        typed("femur L head", line.removesuffix("unburnt"), rite="disarticulated")


def test_the_preview_says_what_a_fragment_will_not_count_toward(typed):
    assert "to count toward MNI, add whole, base, ridge or apex" in parse_line("patella l", typed()).remark
    assert "unassigned; or add ind 1 or ind 2" in parse_line("FHD 44", typed("age adult", "ind 2 adult")).remark


@pytest.mark.parametrize("side", ["L", ""])  # two unsided heads raise no flag
def test_a_repeat_is_another_bone_until_called_a_second_take_or_a_correction(typed, side):
    burial = typed(f"rad head {side} 19.8", f"rad head {side} 19.6")
    assert values(burial) == [[19.8], [19.6]]
    assert values(answer(burial, "Second take")) == [[19.8, 19.6]]
    assert [(f.number, f.measurements[0].value) for f in answer(burial, "Correction").fragments] == [("A1", 19.6)]


def test_a_slip_is_corrected_or_confirmed(typed):
    burial = typed("patella thick 175")
    assert values(answer(burial, "Yes, 17.5")) == [[17.5]]
    assert answer(burial, "Keep 175").fragments[0].measurements[0].status == "confirmed"


def test_exchanged_values_are_put_right_together(typed):
    assert values(answer(typed("patella thick 38", "patella width 16"), "Yes, 16")) == [[16, 38]]


def test_an_adult_bone_is_set_apart_from_a_child_by_itself_or_with_one_key(typed):
    beside_a_bone = typed("temporal L petrous infant", "rad head L 19.8")
    beside_a_person = answer(typed("age infant", "rad head L 19.8"), "It is an adult's")
    for burial in (beside_a_bone, beside_a_person):
        [found] = assess([burial])
        assert found.mni == 2
        assert [estimate.sex[0] for estimate in found.estimates if estimate.p_male] == ["M"]


def test_naming_a_second_individual_leaves_the_first_its_bones(typed):
    burial = typed("rad head L 19.8", "conclusion M", "rad head L 16.9 ind 2", "dens")
    assert people(burial) == {"1": ["A1"], "2": ["A2"], "": ["A3"]}


def test_bones_that_were_mixed_are_not_handed_to_the_first_individual(typed):
    burial = typed("age adult", "rad head L 19.8", "rad head L 16.9", "dens", "#2 ind 2")
    assert people(burial) == {"1": [], "2": ["A2"], "": ["A1", "A3"]}


def test_an_individual_is_renamed_or_deleted_with_its_bones_kept(typed):
    burial = typed("dens ind 1", "dens ind 2")
    assert people(edits.rename_individual(burial, "2", "B").burial) == {"1": ["A1"], "B": ["A2"]}
    assert edits.rename_individual(burial, "2", "").burial.fragments[1] == replace(burial.fragments[1], individual="")
    with pytest.raises(FieldsexError, match="already"):
        edits.rename_individual(burial, "2", "1")


def test_a_refit_names_a_fragment_of_the_same_bone(typed):
    assert typed("femur L head", "femur L head refit 1").fragments[1].refit == "A1"
    with pytest.raises(FieldsexError, match="no femur"):
        typed("dens", "femur L head refit 1")
