"""What a file says is used, and what is not the user's data is left out."""

import openpyxl
import pytest

from fieldsex import FieldsexError, Fragment, Measurement, read_table
from fieldsex.importers import meshes as geometry
from fieldsex.importers.inputs import read_files
from fieldsex.parsing.numbers import parse_grams
from tests.file_builders import write_xlsx


def test_hidden_rows_are_read_and_counted(tmp_path):
    path = write_xlsx(tmp_path / "graves.xlsx", Graves=[["burial", "FHD"], ["1", 47], ["2", 40], ["3", 41]])
    book = openpyxl.load_workbook(path)
    for row in (2, 3):
        book.active.row_dimensions[row].hidden = True
    book.save(path)
    table = read_table(path)
    assert len(table) == 3
    assert any("hidden rows are read too, and it has 2" in note for note in table.notes)


def test_a_cell_of_several_lines_is_one_cell(read):
    table = read("burial,FHD,age,notes", '1,47,adult,"pin, bead, and ring', 'by the skull, left side"', "2,40,adult,")
    assert [burial.label for burial in table] == ["1", "2"]


@pytest.mark.parametrize("rows", [('",47,L', '",47.2,R'), ('1,47,"L', "2,40,L", '3,41,R"')])
def test_two_quotation_marks_never_swallow_rows(read, rows):
    with pytest.raises(FieldsexError, match="line 3: a quotation mark"):
        read("burial,FHD,side", "0,44,L", *rows)


@pytest.mark.parametrize(
    ("text", "grams"),
    [("1.250,5", 1250.5), ("1,250.5 g", 1250.5), ("1 250", 1250), ("0,125", 0.125), ("12,5", 12.5), ("12,500", None)],
)
def test_weights_with_marks(text, grams):
    assert parse_grams(text) == grams


def test_a_weight_that_may_be_thousands_is_asked_about(read):
    table = read("burial;rite;>10 mm", "1;cremation;12,500")
    assert not table[0].weights
    assert any("thousands or decimals?" in note and "12,500" in note for note in table.notes)


def test_two_ages_that_contradict_each_other_are_both_kept(read):
    table = read("burial,age,age class,FHD", "1,30-40,child,40", "2,30-40,adult,47", "3,subadult,adolescent,38")
    assert [burial.individuals[0].age for burial in table] == ["30-40, but also child", "30-40", "adolescent"]


def test_a_given_age_fills_only_where_the_file_says_nothing(read):
    table = read("burial,age,FHD,notes", "1,,40,", "2,child,33,", "3,,35,juvenile", "4,unknown,44,", age="adult")
    assert [[person.age for person in burial.individuals] for burial in table] == [["adult"], ["child"], [], ["adult"]]


def test_a_rows_note_goes_to_the_individual_that_it_names(read):
    [burial] = read("burial,individual,FHD,notes", "1,A,48,", "1,B,35,juvenile")
    assert (burial.notes, [person.note for person in burial.individuals]) == ("", ["", "juvenile"])


def test_animal_bone_is_nobodys(read):
    [burial] = read("burial,species,age,FHD", "1,Homo sapiens,adult,47", "1,pig,juvenile,30")
    assert [fragment.species for fragment in burial.fragments] == ["", "pig"]
    assert [person.age for person in burial.individuals] == ["adult"]


@pytest.fixture
def scans(tmp_path, monkeypatch):
    """Make empty mesh files, which are measured as the bone that their names give."""

    def measure(path, *_):
        bone = "femur" if "femur" in path.name else "humerus"
        return Fragment(bone, "left", (Measurement(f"{bone}_max_distance", 400),))

    def scans(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        return read_files([tmp_path])

    monkeypatch.setattr(geometry, "measure", measure)
    return scans


def test_scans_in_the_bin_are_not_read(scans):
    found = scans("1 femur.obj", ".Trashes/501/2 femur.obj", "$RECYCLE.BIN/S-1/3 femur.obj", "._1 femur.obj")
    assert [burial.label for burial in found.burials] == ["1"]


def test_one_label_in_two_folders_is_two_burials(scans):
    found = scans("north/1 femur.obj", "south/1 humerus.obj", "south/2 femur.obj")
    assert [burial.label for burial in found.burials] == ["north/1", "south/1", "2"]
    assert any("different folders" in note for note in found.notes)


def test_folders_that_are_named_after_bones_part_nobody(scans):
    assert [len(burial.fragments) for burial in scans("femora/1 femur.obj", "humeri/1 humerus.obj").burials] == [2]


def test_a_footnote_under_a_column_of_individuals_is_nobody(read):
    table = read("Individual,FHD", "I1,47", "I2,39", "Measured by the second team,")
    assert [burial.label for burial in table] == ["I1", "I2"]
