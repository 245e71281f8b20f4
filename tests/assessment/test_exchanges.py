import numpy as np
import pytest

from fieldsex import assess, read_table
from fieldsex.assessment.exchanges import find_exchanges
from fieldsex.methods.readings import MEASUREMENT_KEYS
from fieldsex.records.burial import Measurement
from scripts.models.sources import load_reference_people
from tests.builders import bone, grave, only, whole_bones


def test_no_row_of_two_exchanged_columns_is_sexed(tmp_path):
    rows = ["38.3,28.6", "37.2,28.4", "31.5,29.0", "31.0,30.5", "31.0,"]  # the last three are in range
    table = tmp_path / "glenoids.csv"
    table.write_text(
        "burial,rite,scapula_glenoid_breadth,scapula_glenoid_height\n"
        + "".join(f"{number},inhumation,{row}\n" for number, row in enumerate(rows))
    )
    results = assess(read_table(table))
    assert [result.estimates[0].sex for result in results] == ["not assessable"] * len(rows)
    assert all("These two columns look exchanged" in result.flags[0].message for result in results)


@pytest.mark.parametrize(
    ("first", "second", "values", "condition"),
    [
        ("humerus_trochlea_max", "humerus_trochlea_min", (19.0, 13.5), "calcined"),
        ("humerus_epicondylar_breadth", "humerus_head_vertical", (56.0, 46.0), "unburnt"),
        ("femur_epicondylar_breadth", "femur_distal_articular_breadth", (80.0, 70.0), "unburnt"),
    ],
)
def test_two_values_of_one_bone_in_each_others_place_are_not_scored(first, second, values, condition):
    right = only(grave(*whole_bones(dict(zip((first, second), values, strict=True)), condition)))
    wrong = only(grave(*whole_bones(dict(zip((second, first), values, strict=True)), condition)))
    assert (right.n_measurements, wrong.n_measurements) == (2, 0)
    assert {flag.suggestion for flag in wrong.flags} == set(values)


def test_a_confirmed_value_is_not_taken_for_exchanged():
    bones = bone("scapula_glenoid_breadth", 32.0, status="confirmed"), bone("scapula_glenoid_height", 29.5)
    assert not any("exchanged" in flag.message for flag in only(grave(*bones)).flags)


@pytest.mark.parametrize("name", ["goldman", "modern"])
def test_hardly_any_real_person_looks_exchanged(reference_data, name):
    rows = load_reference_people(name).readings()
    takes = [Measurement(MEASUREMENT_KEYS[key], value) for key, value in zip(rows.key, rows.value, strict=True)]
    found = find_exchanges(takes, rows.key, rows.value, rows.person * 2 + rows.side, lambda row: "")
    assert len(np.unique(rows.person[list(found)])) <= 0.003 * rows.people
