import pytest

from fieldsex.burial import Individual
from tests.building import bone, found, grave, kinds, only, piece, whole_bones


def femur(length, head, age=""):
    bones = whole_bones({"femur_length": length, "femur_head_diameter": head}, "unburnt")
    return only(grave(*bones, individuals=(Individual("1", age=age),)))


def test_a_child_with_no_age_is_not_sexed_by_the_values_that_an_adult_could_have():
    estimate = femur(300.0, 35.0)
    assert (estimate.p_male, kinds(estimate)) == (None, ["implausible", "atypical"])


@pytest.mark.parametrize("estimate", [(300.0, 35.0, "adult"), (300.0, 46.0), (38.0, 35.0)])
def test_a_slip_in_an_adult_leaves_the_rest_scored(estimate):
    assert femur(*estimate).n_measurements == 1


def test_a_very_small_person_is_flagged_until_an_age_is_recorded():
    assert "no age is recorded" in femur(338.0, 33.0).flags[0].message
    assert not femur(338.0, 33.0, "adult").flags


@pytest.mark.parametrize(
    ("age", "head", "flags"),
    [("infant", 38.0, ["age_conflict"]), ("0", 47.0, ["age_conflict"]), ("child", 38.0, []), ("15", 47.0, [])],
)
def test_a_bone_of_adult_size_does_not_pass_as_a_young_childs(age, head, flags):
    assert kinds(found(grave(piece("rib", age=age), bone("femur_head_diameter", head)))) == flags
