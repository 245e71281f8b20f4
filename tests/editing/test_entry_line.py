import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, WHOLE
from fieldsex.editing.entry_line import complete_line, parse_line
from fieldsex.editing.grammar.fragment_details import DETAIL_WORDS
from fieldsex.errors import FieldsexError
from fieldsex.parsing.profiles import list_aliases
from fieldsex.records.burial import RITES, Burial, Weights
from fieldsex.storage import Season
from fieldsex.tui.screens.help_page import EXAMPLES

URN = Burial("1", rite="cremation")


@pytest.mark.parametrize(
    ("line", "reading"),
    [
        ("rad head L 19,8", "left radius head diameter 19.8 mm"),
        ("Left Radius Head 19.8 mm", "left radius head diameter 19.8 mm"),
        ("rad head 19.8 r", "right radius head diameter 19.8 mm"),
        ("rad head L19.80", "left radius head diameter 19.8 mm"),
        ("rad head L +019.80", "left radius head diameter 19.8 mm"),
        ("patella thick 175", "patella thickness 175 mm"),
        ("patella breadth 38", "patella width 38 mm"),
        ("FHD 44", "femur head diameter 44 mm"),
        ("LFHD 44", "left femur head diameter 44 mm"),
        ("RML 230", "radius length 230 mm"),
        ("femur len 450", "femur length 450 mm"),
        ("femur max length 450", "femur length 450 mm"),
        ("femur area 50 512", "femur area at 50% 512 mm²"),
        ("femur angle 20 35 -1,5", "femur angle 20-35% -1.5 °"),
        ("dens ap 9.5", "axis dens AP diameter 9.5 mm"),
        ("sca glen h 35", "scapula glenoid height 35 mm"),
        ("mt1 head dorso 17.2", "metatarsal 1 head dorsoplantar width 17.2 mm"),
        ("femur head (44)", "femur head diameter 44 mm, estimated"),
        ("femur head 44 path", "femur head diameter 44 mm, pathological"),
        ("femur L head", "left femur (head)"),
        ("femur upper shaft midshaft", "femur (upper shaft, midshaft)"),
        ("rib 3 R", "right rib 3"),
        ("L5 body", "lumbar vertebra 5 (body)"),
        ("scaphoid L", "left scaphoid (body)"),
        ("frontal L orbit", "frontal (left orbit)"),
        ("temporal L petrous infant", "left temporal (petrous), infant"),
        ("tibia R whole stray charred", "right tibia (whole), stray, charred"),
        ("femoral head (R) 44", "right femur head diameter 44 mm"),
        ("head of left femur: 44", "left femur head diameter 44 mm"),
        ("l. femur, head, 44,5", "left femur head diameter 44.5 mm"),
        ("femur (L) length 431", "left femur length 431 mm"),
        ("femur head=44L", "left femur head diameter 44 mm"),
        ("dens 9,5 ap", "axis dens AP diameter 9.5 mm"),
        ("mt1 head dp 17", "metatarsal 1 head dorsoplantar width 17 mm"),
        ("first metatarsal head ml 17", "metatarsal 1 head mediolateral width 17 mm"),
        ("12th rib L head", "left rib 12 (head)"),
        ("hum head L41 ind2", "left humerus head diameter 41 mm, individual 2"),
        ("femur L head age 6 m", "left femur (head), age 6 m"),
        ("ind 2 infant femur L head", "left femur (head), individual 2, infant"),
        ("femur L head species cattle", "left femur (head), animal bone: cattle"),
        ("dna woman", "Individual 1: sex from DNA or peptides F"),
        ("Grave goods: 2 beads, a pin", "Burial 1: grave goods 2 beads, a pin"),
        ("child", "Individual 1: age child"),
        ("conclusion ?female", "Individual 1: conclusion F?"),
        ("sieve 10 mm 512 2mm 88", "Weights: >10 mm 512 g, 2–5 mm 88 g"),
        ("longest 10mm", "Weights: longest fragment 10 mm"),
        ("spit 2 tooth 1,5 g ind B note L [/] 3", "tooth, individual B, spit 2, 1.5 g, “L [/] 3”"),
    ],
)
def test_a_line_is_read_back_in_full(line, reading):
    assert parse_line(line, URN).summary == reading


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("hum troch 20", "trochlea maximum or trochlea minimum"),
        ("axis dens 9", "dens AP diameter or dens transverse diameter"),
        ("sca L", "scapula or scaphoid"),
        ("femur trochanter", "greater trochanter or lesser trochanter"),
        ("femur area 50", "Now the value: femur area at 50%"),
        ("femur angle 20 35", "Now the value"),
        ("19.80", "Name the bone"),
        ("rad head 19.8 20.1", "fits no measurement"),
        ("femur head 44 ?", "in doubt"),
        ("femur L? 431", "in doubt"),
        ("hum head L ind 241.20", "run into the individual"),
        ("sieve 1,250", "1250 or 1.25"),
        ("weight skull 120mm", "cannot be read as"),
        ("rad head 19.8019.90", "not a measurement"),
        ("rad head 0", "not a measurement"),
        ("rad head -19", "not a measurement"),
        ("rad head L R 19", "fits no measurement"),
        ("axis L", "has no side"),
        ("xyz 3", "fits no field"),
        ("femur head age soon", "cannot be read as age"),
        ("#7 stray", "Which fragment"),
        ("sieve 1 2 3 4", "What does “4” weigh"),
        ("sieve nan", "fits no field"),
        ("conclusion perhaps", "not clear"),
    ],
)
def test_what_is_unclear_is_never_guessed(line, said):
    with pytest.raises(FieldsexError) as refusal:
        parse_line(line, URN)
    assert said in str(refusal.value)


@pytest.mark.parametrize("line", ["#1 thick 17", "#1 petrous", "#1 17"])
def test_a_numbered_fragment_takes_nothing_of_another_bone(typed, line):
    with pytest.raises(FieldsexError, match="keep it as a note"):
        typed("hyoid", line)


def test_every_measurement_can_be_typed_by_key_title_and_alias():
    for key, measure in MEASUREMENT_TYPES.items():
        values = {level.spellings[0]: level.value for level in measure.levels} or {"12.5": 12.5}
        for name in (key, measure.title, *measure.aliases, *list_aliases(key)):
            for text, value in values.items():
                side = " R" if ELEMENTS[measure.element].paired else ""
                [fragment] = parse_line(f"{name}{side} {text}", URN).burial.fragments
                assert [(take.key, take.value) for take in fragment.measurements] == [(key, value)], name


def test_every_bone_and_landmark_can_be_typed():
    for key, element in ELEMENTS.items():
        assert parse_line(element.name, URN).burial.fragments[0].element == key
        for mark in element.landmarks:
            [fragment] = parse_line(f"{element.name} {mark.replace('_', ' ')}", URN).burial.fragments
            assert (fragment.element, fragment.landmarks) == (key, (mark,))


def test_the_examples_in_the_help_work(typed):
    burial = typed("femur L midshaft", rite="inhumation")
    assert all(parse_line(example, burial).burial != burial for example in EXAMPLES)


def test_weights_keep_blank_apart_from_zero(typed):
    burial = typed("sieve 512 - 0", "weight skull 120,5 upper limb 40 spit 2", "longest 85 spit 2")
    spit = Weights("2", skull=120.5, upper_limb=40, longest_fragment=85)
    assert burial.weights == (Weights("", 512, None, 0), spit)
    assert parse_line("sieve 500", burial).remark == "replaces 512"


def test_a_person_is_described_on_the_line(typed):
    burial = typed("conclusion f? age 30-40", "dna male", "ind 2 infant", "ind 2 morph ?", "note cracked urn")
    first, second = burial.individuals
    assert (first.label, first.conclusion, first.age, first.molecular) == ("1", "F?", "30-40", "M")
    assert (second.label, second.age, second.morphology, burial.notes) == ("2", "infant", "ambiguous", "cracked urn")
    with pytest.raises(FieldsexError, match="Which individual"):
        parse_line("conclusion M", burial)


@pytest.mark.parametrize(
    ("text", "longer"),
    [("ra", "radius "), ("rad he", "rad head "), ("sc", "scap"), ("FHD 44 est", "FHD 44 estimated "), ("note ra", "")],
)
def test_completion_adds_only_what_is_certain(text, longer):
    assert complete_line(text) == (longer or text)


WORDS = [
    *sorted(DETAIL_WORDS),
    "femur",
    "rad",
    "head",
    "rib",
    "3",
    "19,8",
    "-1",
    "1e999",
    "#1",
    "#",
    "sieve",
    "ind",
    "(",
]
WORDS += ["conclusion", "M?", "area", "50", "whole", "g", "mm", "FHD", "skull", "longest", "new", "L", "²", "٣", "İ"]
WORDS += ["femoral", "1st", "of", "44L", "?", ",", "10mm", "months", "#2", "thick", "petrous"]
WORDS += ["all", "except", "absent", "present", "only", "ribs", "1-12", "C1-T12", "hands", "both", "teeth", "36", "no"]
WORDS += ["caries", "wear", "copy", "fracture", ":", "white", "80%", "supine", "x3", "woman", "goods", "unfused", "max"]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=7).map(" ".join), st.sampled_from(RITES[:2]))
def test_any_line_gives_an_edit_or_our_own_error(typed, line, rite):
    assert complete_line(line).startswith(line)
    try:
        edit = parse_line(line, typed("femur L head 44", "hyoid", rite=rite))
        with Season.open_in_memory() as season:
            saved = season.save(None, edit.burial, edit.summary)
    except FieldsexError as error:
        assert error.problem
    else:
        assert len(saved.fragments) == len(edit.burial.fragments)
        for fragment in saved.fragments:
            assert all(MEASUREMENT_TYPES[take.key].element == fragment.element for take in fragment.measurements)
            assert set(fragment.landmarks) <= {*ELEMENTS[fragment.element].landmarks, WHOLE}
