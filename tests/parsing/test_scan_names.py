import pytest

from fieldsex.parsing.scan_names import parse_scan_name


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("CCS_2004_Femur_R", ("CCS_2004", "femur", "right")),
        ("grave 12 left humerus.OBJ", ("grave 12", "humerus", "left")),
        ("z013_tibia_l.ply", ("z013", "tibia", "left")),
        ("Ulna (L) 12.10", ("12.10", "ulna", "left")),
        ("007FemurR.stl", ("007", "femur", "right")),
        ("femur_112_R", ("112", "femur", "right")),
        ("left 9 tibia", ("9", "tibia", "left")),
        ("Narde_hum_dx_44", ("Narde_44", "humerus", "right")),
        ("12L_femur", ("12L", "femur", "")),
        ("L_12_femur", ("L_12", "femur", "")),
        ("femur_L12", ("L12", "femur", "")),
        ("Humber 3 R", ("Humber 3 R", "", "")),
        ("Τάφος 4 right.stl", ("Τάφος 4", "", "right")),
        ("femur_l.obj", ("", "femur", "left")),
    ],
)
def test_the_burial_is_what_remains_without_the_bone_and_the_side(name, expected):
    assert parse_scan_name(name) == expected
