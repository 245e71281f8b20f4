import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.importers.tables.headers import read_header
from fieldsex.parsing.bones import parse_bone
from fieldsex.parsing.numbers import parse_value
from fieldsex.parsing.profiles import list_aliases
from fieldsex.parsing.words import find_element, find_measurement, parse_condition, parse_sex, parse_side


@pytest.mark.parametrize(
    ("texts", "meaning"),
    [
        (["17.5", "17,5", " 17.5 mm", "17,5MM", "17.500", "17,500", "17.5\u00a0mm"], (17.5, "exact")),
        (["(17.5)", "~17,5", "17.5*", "(17,5) mm", "(17.5 mm)"], (17.5, "estimated")),
        (["", " ", "0", "0,0", "-", "NA", "n/a", "nil"], None),
        (["broken", "17-18", ">17", "17.5?", "1 7", "17.5.1", "(17", "17²", "inf", "1e999"], (None, "unreadable")),
        (["nan", "1.75 cm", "1_7", "17/18", "1,234.5"], (None, "unreadable")),
    ],
)
def test_values(texts, meaning):
    assert [parse_value(text, "patella_thickness") for text in texts] == [meaning] * len(texts)


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        *((text, "femur_ix_50", 42804) for text in ("42,804", "42.804", "42 804", "42'804", "4.2804E+04")),
        ("42.804,5", "femur_ix_50", 42804.5),
        ("812.345", "ulna_ix_80", 812.345),
        ("1,023", "femur_area_20", 1023),
        ("97,125", "ulna_area_80", 97.125),
        ("-1,826", "femur_ixy_50", None),
        ("0", "femur_theta_50", 0),
    ],
)
def test_thousands_in_sections(text, key, value):
    assert parse_value(text, key)[0] == value


@given(st.text() | st.text("0123456789.,()~*e-+ 'm"), st.sampled_from(sorted(MEASUREMENT_TYPES)))
def test_any_text_is_missing_unreadable_or_finite(text, key):
    value, status = parse_value(text, key) or (1, "exact")
    assert status == "unreadable" if value is None else math.isfinite(value)


def test_a_doubtful_word_is_not_understood():
    assert [parse_side(text) for text in ("L", "dex.", "Sin", "?", "L?", "both")] == [
        *("left", "right", "left", "", None, None)
    ]
    assert [parse_sex(text) for text in ("Male", "f", "M?", "1")] == ["M", "F", None, None]
    assert [parse_condition(text) for text in ("Cremated", "un-burnt", "burnt")] == ["calcined", "unburnt", None]
    assert [find_element(text) for text in ("MT 1", "rib 1-2", "femur?")] == ["metatarsal_1", None, None]


def test_no_name_in_the_catalogue_hides_another():
    for key, measure in MEASUREMENT_TYPES.items():
        for name in (key, measure.title, *measure.aliases, *list_aliases(key)):
            assert find_measurement(name) == key
            assert read_header(name.upper())[:3] == ("measurement", key, "")
    for key, element in ELEMENTS.items():
        assert {find_element(name) for name in (key, element.name, *element.aliases)} == {key}


@pytest.mark.parametrize(
    ("header", "key", "side"),
    [
        ("RML", "radius_length", ""),
        ("RRML", "radius_length", "right"),
        ("lafb", "patella_lateral_facet_width", ""),
        ("Humeral head diameter (L)", "humerus_head_vertical", "left"),
        ("diameter of right femoral head", "femur_head_diameter", "right"),
        ("LFHD", "femur_head_diameter", "left"),
        ("femur_head_diameter_left", "femur_head_diameter", "left"),
        ("Femur head diameter (R) [mm]", "femur_head_diameter", "right"),
    ],
)
def test_sides_in_headers(header, key, side):
    assert read_header(header)[1:3] == (key, side)


@pytest.mark.parametrize("text", ["left femoral head", "head of left femur", "femur head (L)"])
def test_a_bone_is_named_in_a_table_as_on_the_entry_line(text):
    assert parse_bone(text) == ("femur", "left", ("head",))


@pytest.mark.parametrize("text", ["femur he", "left right femur", "femur head?", "the"])
def test_a_table_gets_no_guess(text):
    assert parse_bone(text) is None
