from collections import defaultdict

import pytest
from pypdf import PdfReader

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.anatomy.skeleton import SKELETON, Bone
from fieldsex.formatting import capitalise
from fieldsex.records.burial import Burial
from fieldsex.records.dentition import ABSENT_STATES, PRESENT_STATES, Tooth
from fieldsex.records.fields import list_fields
from fieldsex.reports.pdf.blank_forms import write_blank_forms
from fieldsex.reports.pdf.diagrams import TOOTH_STATE_MARKS, DentalFigure, Shade, choose_shade, list_dentitions
from fieldsex.reports.pdf.document import Document
from fieldsex.reports.pdf.skeleton_outlines import HALF_WIDTH, HEIGHT, list_piece_groups


def list_pieces(is_child=False):
    return [piece for group in list_piece_groups(is_child) for piece in group]


@pytest.mark.parametrize("is_child", [False, True])
def test_every_landmark_of_every_bone_is_drawn_within_the_diagram(is_child):
    drawn = defaultdict(set)
    for piece in list_pieces(is_child):
        drawn[piece.bone].update(piece.landmarks)
        assert all(abs(x) <= HALF_WIDTH and 0 <= y <= HEIGHT for x, y in piece.outline), piece.bone
    assert drawn == {bone: set(ELEMENTS[bone.element].landmarks) for bone in SKELETON}


def test_the_persons_left_is_on_the_readers_right():
    for piece in list_pieces():
        if piece.bone.side:
            assert all((x > 0) == (piece.bone.side == "left") for x, _ in piece.outline), piece.bone


def test_only_the_landmarks_that_are_there_are_filled_in():
    femur = [piece for piece in list_pieces() if piece.bone == Bone("femur", "left")]
    filled = [piece.landmarks for piece in femur if choose_shade(piece, "head+midshaft") is Shade.PRESENT]
    assert sorted(filled) == [("head",), ("midshaft",)]
    shades = [choose_shade(femur[0], state) for state in ("whole", "fragments", "absent", "not observable", "")]
    assert shades == [Shade.PRESENT, Shade.PARTLY, Shade.ABSENT, Shade.UNKNOWN, Shade.UNKNOWN]


def test_each_state_of_a_tooth_has_a_mark_of_its_own():
    assert {*TOOTH_STATE_MARKS, "in jaw"} == {*PRESENT_STATES, *ABSENT_STATES}
    assert len(set(TOOTH_STATE_MARKS.values())) == len(TOOTH_STATE_MARKS)


def test_a_tooth_is_marked_in_its_own_quadrant(tmp_path):
    teeth = {"36": Tooth("36", "lost in life"), "18": Tooth("18", "unerupted")}
    Document("Chart", "A4").write(tmp_path / "chart.pdf", [[DentalFigure(teeth, is_milk=False)]])
    places = {}
    page = PdfReader(tmp_path / "chart.pdf").pages[0]

    def visit(operator, operands, matrix, _):
        if operator == b"Tj":
            places[bytes(operands[0])] = matrix[4:]

    page.extract_text(visitor_operand_before=visit)
    assert (
        places[b"36"][0] > 0 > places[b"36"][1] and places[b"18"][0] < 0 < places[b"18"][1]
    )  # from the chart's centre
    assert places[b"X"][1] < places[b"U"][1]
    assert places[b"X"][0] - places[b"U"][0] == pytest.approx(places[b"36"][0] - places[b"18"][0], abs=1)


def test_a_child_has_milk_teeth_and_an_adult_only_those_recorded():
    assert list_dentitions({"36": Tooth("36")}, is_child=True) == [False, True]
    assert list_dentitions({"36": Tooth("36")}, is_child=False) == [False]
    assert list_dentitions({"55": Tooth("55")}, is_child=False) == [True]


def test_the_blank_forms_ask_for_every_declared_field_and_usual_value(tmp_path):
    assert write_blank_forms(tmp_path / "forms.pdf", "Letter") == []
    text = " ".join(" ".join(page.extract_text() for page in PdfReader(tmp_path / "forms.pdf").pages).split())
    assert all(field.label in text for field in list_fields(Burial).values() if field.group)
    assert all(capitalise(kind.title) in text for kind in MEASUREMENT_TYPES.values() if kind.usual)
    assert "Milk teeth" in text and "Lesions" in text
