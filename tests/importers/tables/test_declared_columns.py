"""Columns that follow from the declared fields and from the profiles, and tables that are DataFrames."""

import csv

import pandas as pd
import pytest

from fieldsex import FieldsexError, read_table
from fieldsex.importers.catalogue.columns import CURRENT_FORMAT, FORMAT
from fieldsex.importers.tables.headers import read_profile_meaning
from fieldsex.parsing.profiles import load_known_profiles
from tests.file_builders import DATA, list_values


def test_a_field_that_the_reader_does_not_name_is_imported(read):
    [burial] = read("grave,rite,morphology,Gender from grave goods,grave goods,FHD", "1,inhumation,?woman,M,sword,41")
    [person] = burial.individuals
    assert (person.morphology, person.grave_goods, burial.grave_goods) == ("F?", "M", "sword")


def test_a_value_that_is_not_on_its_scale_becomes_a_note(read):
    table = read("grave,morphology,FHD", "1,gracile,41")
    assert not table[0].individuals and table[0].notes == "morphology: gracile"
    assert any("“gracile” in row 2" in note for note in table.notes)


def test_femoral_head_is_a_diameter_unless_it_only_marks_presence(read):
    assert list_values(read("grave,rite,femoral head", "1,inhumation,44")) == {"1": [("femur_head_diameter", "", 44)]}
    assert list_values(read("grave,FML,femoral head", "1,440,1")) == {"1": [("femur_length", "", 440)]}
    [burial] = read("grave,element", "1,left femoral head")
    assert [fragment.name for fragment in burial.fragments] == ["left femur head (row 2)"]


def test_every_line_of_every_profile_means_something():
    meanings = [meaning for profile in load_known_profiles() for meaning in profile.columns.values()]
    assert meanings and [meaning for meaning in meanings if not read_profile_meaning(meaning)] == []


def test_a_data_frame_gives_what_its_file_gives():
    path = DATA / "crisp_template_200.xlsx"
    assert list_values(read_table(pd.read_excel(path, engine="openpyxl"))) == list_values(read_table(path))


def test_a_data_frame_may_have_its_labels_in_the_index_and_any_kind_of_blank():
    frame = pd.DataFrame({"grave": [7, 8], "FHD": [44.5, None], "FML": pd.array([None, 430], dtype="Int64")})
    expected = {"7": [("femur_head_diameter", "", 44.5)], "8": [("femur_length", "", 430)]}
    assert list_values(read_table(frame.set_index("grave"))) == expected


@pytest.fixture
def edit_catalogue(run, text, tmp_path):
    """Export a season as CSV, and return a function that reads it back without some columns or in another format."""
    season, path = tmp_path / "season.db", tmp_path / "catalogue.csv"
    run("import", text("grave,area,FHD", "1,north,44"), "--db", season)
    run("export", path, "--db", season)
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))

    def edit(*dropped, file_format=CURRENT_FORMAT):
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, [name for name in rows[0] if name not in dropped], extrasaction="ignore")
            writer.writeheader()
            writer.writerows(row | {FORMAT: file_format} for row in rows)
        return read_table(path)

    return edit


def test_a_missing_column_takes_its_default_unless_an_estimate_depends_on_it(edit_catalogue):
    table = edit_catalogue("area")
    assert table[0].area == "" and any("lacks the column area" in note for note in table.notes)
    with pytest.raises(FieldsexError, match="lacks the column species"):
        edit_catalogue("species")
    assert list_values(edit_catalogue("species", FORMAT)) == {"1": [("femur_head_diameter", "", 44)]}


def test_a_newer_catalogue_is_refused(edit_catalogue):
    with pytest.raises(FieldsexError, match="newer fieldsex"):
        edit_catalogue(file_format=CURRENT_FORMAT + 1)
