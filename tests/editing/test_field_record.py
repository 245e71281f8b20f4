"""Scores, the inventory, teeth, lesions and context, typed in everyday words."""

from itertools import permutations

import pytest

from fieldsex.assessment import assess
from fieldsex.editing import edits
from fieldsex.editing.entry_line import parse_line
from fieldsex.editing.labels import suggest_next_label
from fieldsex.editing.notices import list_notices
from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial
from fieldsex.records.owners import list_teeth, map_ticks
from fieldsex.storage import Season

HIP = ("femur", "head"), ("os_coxae", "acetabulum")


@pytest.fixture
def grave(typed):
    return lambda *lines: typed(*lines, rite="inhumation")


def ticks(burial, label="1"):
    return {bone.key: state for bone, state in map_ticks(burial, label).items()}


@pytest.mark.parametrize(
    ("line", "key", "value"),
    [
        ("sciatic notch L 4", "sciatic_notch", 4),
        ("pelvis L greater sciatic notch 4", "sciatic_notch", 4),
        ("mastoid 4", "mastoid_process", 4),
        ("skull mastoid 4", "mastoid_process", 4),
        ("ventral arc present", "ventral_arc", 1),
        ("ventral arc L absent", "ventral_arc", 5),
        ("glabella 1", "glabella", 1),
        ("ferembach glabella -1", "ferembach_glabella", -1),
        ("composite arch L m", "composite_arch", 2),
        ("pubic symphysis L phase 3", "suchey_brooks_phase", 3),
        ("suchey brooks IV", "suchey_brooks_phase", 4),
        ("auricular surface L phase 4", "lovejoy_phase", 4),
        ("auricular stage L 3", "auricular_stage", 3),
        ("clavicle L medial fused", "medial_clavicle_phase", 3),
        ("femur L distal unfused", "fusion_femur_distal", 0),
        ("femur L proximal end partly fused", "fusion_femur_head", 1),
        ("femur L diaphyseal length 245", "femur_diaphysis_length", 245),
        ("distal femur L unfused", "fusion_femur_distal", 0),
        ("subpubic concavity 2", "subpubic_contour", 2),
        ("subpubic concavity present", "subpubic_contour", 1),
        ("femur L distal not fused", "fusion_femur_distal", 0),
        ("radius R without epiphyses 128", "radius_diaphysis_length", 128),
        ("raduis L head 20", "radius_head_max", 20),
    ],
)
def test_scores_and_shafts_are_read(grave, line, key, value):
    [fragment] = grave(line).fragments
    assert [(one.key, one.value) for one in fragment.measurements] == [(key, value)]


def test_both_orbits_are_one_frontal_bone(grave):
    [frontal] = grave("supraorbital margin L 2", "supraorbital margin R 3").fragments
    assert [one.value for one in frontal.measurements] == [2, 3]


@pytest.mark.parametrize(
    ("line", "element", "side", "landmarks", "count"),
    [
        ("femur L proximal", "femur", "left", ("head",), 1),
        ("humerus L distal", "humerus", "left", ("trochlea",), 1),
        ("femur shaft", "femur", "", (), 1),
        ("pelvis R whole", "os_coxae", "right", ("whole",), 1),
        ("femur R distal x3", "femur", "right", ("distal",), 3),
        ("3 left femora proximal", "femur", "left", ("head",), 3),
        ("ribs L 12", "rib", "left", (), 12),
        ("loose teeth 14", "tooth", "", (), 14),
        ("skull vault x34", "cranium", "", ("vault",), 34),
        ("ribs 40", "rib", "", (), 40),
        ("rib L 12 head", None, "left", ("head",), 1),
    ],
)
def test_loose_bone_in_everyday_words(typed, line, element, side, landmarks, count):
    [bone] = typed(line, rite="disarticulated").fragments
    assert (bone.element, bone.side, bone.landmarks, bone.count) == (element or "rib_12", side, landmarks, count)


@pytest.mark.parametrize(
    "line",
    [
        "all except left hand, right fibula, patellae",
        "all present except L hand R fibula and both patellae",
        "everything but hand L, fibula R, patellae",
    ],
)
def test_a_nearly_whole_skeleton_takes_one_line(grave, line):
    burial = grave(line)
    absent = {bone for bone, state in ticks(burial).items() if state == "absent"}
    assert len(absent) == 27 + 1 + 2
    assert {"left lunate", "right fibula", "left patella", "right patella"} <= absent
    assert (len(ticks(burial)), burial.fragments) == (201, ())


@pytest.mark.parametrize(
    ("line", "bones"),
    [
        ("ribs L 1-12", 12),
        ("ribs L 12", 12),
        ("12 left ribs", 12),
        ("7 cervical vertebrae", 7),
        ("C1-T12", 19),
        ("L1 to L5", 5),
    ],
)
def test_ranges_tick_each_bone(grave, line, bones):
    assert list(ticks(grave(line)).values()) == ["whole"] * bones


def test_parts_of_a_limb_are_whole_bones(grave):
    assert set(ticks(grave("left lower leg, upper arm R absent"))) == {"left tibia", "left fibula", "right humerus"}


def test_all_present_leaves_what_was_ticked_before(grave):
    states = ticks(grave("no hands", "radius L proximal only", "all present", "fibula R distal absent"))
    assert (states["left lunate"], states["left radius"], states["left femur"]) == ("absent", "head", "whole")
    assert states["right fibula"] == "head+upper_shaft+midshaft"


def test_a_word_for_a_group_leaves_its_absent_bones_absent(grave):
    assert ticks(grave("no hyoid", "skull fragmented"))["hyoid"] == "absent"
    assert set(ticks(grave("no hands", "hands present")).values()) == {"whole"}


def test_a_count_of_ribs_that_are_ticked_is_asked_about(grave):
    with pytest.raises(FieldsexError, match="Ticked already"):
        grave("all present", "ribs L 9")


def test_a_childs_length_is_asked_about(grave):
    with pytest.raises(FieldsexError, match="with its ends"):
        grave("child", "femur L length 236")
    for line in ("femur L whole length 266", "femur L length 450 adult"):
        assert grave("child", line).fragments[0].measurements[0].key == "femur_length"


def test_a_ticked_bone_that_is_then_measured_is_one_bone(grave):
    assert assess([grave("all present", "femur L length 455")])[0].mni == 1
    assert assess([grave("all present", "femur L head stray")])[0].mni == 2


def test_teeth_are_charted_with_their_exceptions(grave):
    burial = grave("48 never formed", "teeth all except 18 28 lost in life", "LLM1 caries wear 4", "teeth calculus 1")
    teeth = {tooth.number: tooth for tooth in list_teeth(burial, "1")}
    assert len(teeth) == 32
    assert [teeth[number].state for number in ("18", "48", "36")] == ["lost in life", "never formed", "in jaw"]
    assert (teeth["36"].caries, teeth["36"].wear, teeth["35"].caries) == ("present", "4", "")
    assert sum(tooth.calculus == "1" for tooth in teeth.values()) == 29


def test_teeth_are_named_by_their_kind(grave):
    burial = grave("wisdom teeth unerupted", "teeth all except 23", "LEH on upper canines", "46 root 1/2")
    assert [tooth.number for tooth in list_teeth(burial, "1") if tooth.state == "unerupted"] == ["18", "28", "38", "48"]
    assert [tooth.number for tooth in burial.teeth if tooth.hypoplasia] == ["13"]
    assert [(tooth.state, tooth.formation) for tooth in burial.teeth if tooth.number == "46"] == [("in jaw", "R1/2")]


def test_teeth_in_the_british_shorthand(grave):
    teeth = grave("UR6 loose", "LL7 lost am", "no caries").teeth
    assert [(one.number, one.state, one.caries) for one in teeth] == [
        ("16", "loose", "absent"),
        ("37", "lost in life", ""),
    ]


def test_an_approximate_value_is_estimated(grave):
    assert grave("right femur length 470 approx").fragments[0].measurements[0].status == "estimated"


def test_a_second_tooth_of_one_place_is_a_second_person(grave, typed):
    assert assess([grave("tooth 36", "36 loose new")])[0].mni == 2
    assert assess([typed("tooth 36", "tooth 36", rite="disarticulated")])[0].mni == 2


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("healed fracture left distal radius", [("trauma", "radius", "left", "distal", "healed", "fracture")]),
        ("lesion femur R: hole, 12 mm", [("other", "femur", "right", "", "", "hole, 12 mm")]),
        ("left hip OA", [("joint disease", bone, "left", part, "", "left hip OA") for bone, part in HIP]),
        ("both tibiae new bone", [("new bone", "tibia", side, "", "", "") for side in ("left", "right")]),
    ],
)
def test_lesions_are_read(grave, line, expected):
    lesions = grave(line).lesions
    assert [(x.kind, x.element, x.side, x.landmark, x.activity, x.description) for x in lesions] == expected


def test_a_lesion_offers_to_mark_the_values_that_it_touches(grave):
    burial = grave("femur L head 44", "femur L length 440", "femur R length 455")
    edit = parse_line("femur L midshaft fracture", burial)
    [found] = assess([edit.burial])
    notice = next(one for one in list_notices(found, latest=edit.fragment) if "Lesion" in one.title)
    marked = notice.answers[0].action().burial
    statuses = [[one.status for one in bone.measurements] for bone in marked.fragments]
    assert statuses == [["exact", "pathological"], ["exact"]]


def test_one_offer_covers_every_bone_of_a_lesion(grave):
    edit = parse_line("rickets in both tibiae", grave("tibia L length 340", "tibia R length 344", "femur L length 440"))
    [found] = assess([edit.burial])
    notice = next(one for one in list_notices(found, latest=edit.fragment) if "Lesion" in one.title)
    marked = notice.answers[0].action().burial
    assert [bone.measurements[0].status for bone in marked.fragments] == ["pathological", "pathological", "exact"]


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        ("supine extended head W", {"body_position": "supine", "leg_position": "extended", "head_toward": "W"}),
        ("arms on the chest, legs crossed", {"arm_position": "on the chest", "leg_position": "crossed"}),
        ("cut 104 fill 105", {"cut": "104", "fill": "105"}),
        ("80% white, 20% gray", {"colours": (("grey", 20), ("white", 80))}),
        ("pyre goods Bronze pin", {"pyre_goods": "Bronze pin"}),
        ("thumbnail fractures", {"cracks": "thumbnail"}),
        ("warping and thumbnail fractures", {"warping": "present", "cracks": "thumbnail"}),
        ("wooden coffin", {"container": "wooden coffin"}),
        ("no warping", {"warping": "absent"}),
        ("urned burial", {"deposit": "urned burial"}),
    ],
)
def test_context_needs_no_colon(typed, line, fields):
    assert typed(line) == Burial("1", rite="cremation", **fields)


@pytest.mark.parametrize(("line", "said"), [("5 skulls", "which part"), ("5 skull", "which part")])
def test_a_count_in_an_urn_is_no_weight(typed, line, said):
    with pytest.raises(FieldsexError, match=said):
        typed(line)


def test_weights_in_everyday_words(typed):
    [weights] = typed("max fragment 67", "total 1250", "skull 120 g", "residue 40").weights
    assert (weights.longest_fragment, weights.total, weights.skull, weights.under_2) == (67, 1250, 120, 40)


@pytest.mark.parametrize(
    ("line", "age", "conclusion"),
    [
        ("neonate", "neonate", ""),
        ("woman", "adult", "F"),
        ("probable male 30-40", "30-40", "M?"),
        ("6 months", "6 months", ""),
    ],
)
def test_a_person_in_everyday_words(grave, line, age, conclusion):
    [person] = grave(line).individuals
    assert (person.age, person.conclusion) == (age, conclusion)


def test_notes_are_separate_lines_and_go_to_the_bone_that_is_there(grave):
    burial = grave("note one", "note two", "tibia L length 350", "tibia L note bowed", "tibia L note stained")
    assert (burial.notes, [bone.note for bone in burial.fragments]) == ("one\ntwo", ["bowed\nstained"])


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("fibia L length 350", "tibia or fibula"),
        ("femur absent", "left, right or both"),
        ("all except radius L ulna", "comma"),
        ("ribs L 1-13", "no rib 13"),
        ("femur L unpresent", "fits no field"),
        ("depth 30", "fits no measurement"),
        ("tibia L depth 0.85 m", "Is that the tibia distal articular depth"),
        ("colour black 5", "the rest"),
        ("28 teeth present", "does not say which"),
        ("femur L fracture?", "doubtful"),
        ("dish in grave", "fits no field"),
        ("child 2", "which person"),
        ("mastoid 3.5", "not a score"),
        ("femur L brown", "fits no field"),
        ("total 206", "fits no measurement"),
        ("clavicle L 3", "a count"),
        ("auricular surface 5", "Lovejoy"),
        ("unknown", "fits no field"),
        ("5 skulls", "which part"),
        ("femur shaft 28", "Which measurement of the femur"),
        ("36", "Name the bone"),
        ("36 missing", "How was it lost"),
        ("sciatic notch 7", "1, 2, 3, 4 or 5"),
        ("femur L head 44 x2", "cannot have a count"),
        ("white 80 grey 30", "more than 100"),
    ],
)
def test_what_could_be_misread_is_asked_about(grave, line, said):
    with pytest.raises(FieldsexError) as refusal:
        grave(line)
    assert said in str(refusal.value)


@pytest.mark.parametrize(
    "people",
    [
        ("ind 1 adult", "ind 2 infant"),
        ("ind 1 infant", "ind 2 adult"),
        ("dens adult", "temporal L petrous infant"),
        ("ind 1 adult", "temporal L petrous infant"),
        ("ind 1 infant", "dens adult"),
    ],
)
def test_an_adult_sized_bone_goes_to_the_adult_in_any_order(typed, people):
    for lines in permutations((*people, "rad head L 19.8", "hum head R 41")):
        [found] = assess([typed(*lines)])
        sexed = [estimate for estimate in found.estimates if estimate.p_male]
        assert found.mni == 2, lines
        assert [(bool(one.individual), one.n_measurements) for one in sexed] == [(True, 2)], lines


def test_an_inventory_and_teeth_follow_their_owner_through_a_season():
    with Season.open_in_memory() as season:
        burial = season.save(None, Burial("1", rite="inhumation"), "Add")
        for line in ("skull present", "tooth 36", "cribra orbitalia", "ind 2 infant", "ind 2 femora present"):
            burial = season.save(burial, parse_line(line, burial).burial, line)
        burial = season.save(burial, edits.rename_individual(burial, "1", "A").burial, "Rename")
    assert (len(ticks(burial, "A")), len(ticks(burial, "2")), len(burial.inventories)) == (23, 2, 2)
    assert [record.individual for record in (*burial.teeth, *burial.lesions)] == ["A", "A"]


@pytest.mark.parametrize(
    ("labels", "model", "expected"),
    [(["C1012", "9"], "C1012", "C1013"), (["007", "009"], "007", "010"), (["12a"], "12a", "13"), ([], "", "1")],
)
def test_the_next_label_is_written_like_the_last(labels, model, expected):
    assert suggest_next_label(labels, model) == expected


def test_one_childs_bone_does_not_age_the_others_of_a_mixed_urn():
    burial = Burial("1", rite="cremation")
    for line in ("left petrous", "another left petrous, a child's", "femur head 39"):
        burial = parse_line(line, burial).burial
    [found] = assess([burial])
    assert found.mni == 2
    assert [estimate.age for estimate in found.estimates] == [""]
