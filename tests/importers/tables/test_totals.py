"""Rows that sum up a table, and graves that are named like them."""

import pytest

from tests.file_builders import list_values

GRAVES = ["A,M,48,47", "B,F,40,39", "C,M,47,49"]
FOOT = ["N,,3,3", "Mean,,45,45", "SD,,4.36,5.29", "Min,,40,39", "Max,,48,49", "Sum,,135,135"]


@pytest.mark.parametrize(
    "foot",
    [FOOT, FOOT[::-1], FOOT[:1], ["Mean (males),M,47.5,48", "Female mean,F,40,39", "SD,M,0.7,1.4"], [",Mean,45,45"]],
)
def test_the_foot_of_a_table_is_left_out(read, foot):
    table = read("grave,sex,FHD,HHD", *GRAVES, *foot, "Measured by the second team")
    assert list(list_values(table)) == list("ABC") and all(len(takes) == 2 for takes in list_values(table).values())
    assert any("totals and means" in note and "row 5" in note for note in table.notes)


@pytest.mark.parametrize("label", ["SD", "Max", "Sum", "Mean", "Total", "Media"])
def test_a_grave_named_like_a_total_is_left_out_and_named(read, label):
    table = read("grave,FHD", "A,48", "B,40", f"{label},42", "D,46")
    assert list(list_values(table)) == ["A", "B", "D"]
    assert any("give it another label" in note and f"row 4 “{label}”" in note for note in table.notes)


def test_the_grave_after_m_is_no_count(read):
    assert list(list_values(read("grave,FHD", "M,48", "N,40", "O,41", "Mean,43", "n,3"))) == ["M", "N", "O"]


def test_sums_with_no_caption_do_not_join_the_last_grave(read):
    table = read("grave,FHD,HHD", "A,48,47", "B,40,39", "C,47,49", ",135,135")
    assert [len(measurements) for measurements in list_values(table).values()] == [2, 2, 2]


def test_each_sites_own_mean_is_left_out(read):
    rows = ("Media,1,48", "Media,2,40", "Media,Mean,44", "N,3,41", ",,42", "N,Mean,41.5", "Total,6,171")
    table = read("site,grave,FHD", *rows)
    assert {label: len(takes) for label, takes in list_values(table).items()} == {"1": 1, "2": 1, "3": 2}


def test_a_mean_with_no_label_does_not_join_the_grave_above(read):
    table = read("grave,side,FHD,notes", "1,L,40,", "2,L,44,", ",,42,mean")
    assert [len(takes) for takes in list_values(table).values()] == [1, 1]
