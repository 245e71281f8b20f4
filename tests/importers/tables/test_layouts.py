"""Other tools' sheets, and sheets as people save them."""

import csv
import datetime

import openpyxl
import pytest

from fieldsex import FieldsexError, read_table
from fieldsex.importers.tables import ConditionNeeded, sheets
from fieldsex.records.observations import name_and_locate, name_cells
from fieldsex.storage import Season
from tests.file_builders import DATA, list_values, write_ods, write_xlsx

RADIUS, PATELLA = "Radius: max. head diameter", "Patella: max. thickness"
CLEAN = {"1": [("patella_thickness", "", 16.5), ("radius_head_max", "", 20.5)], "2": [("radius_head_max", "", 17)]}


@pytest.mark.parametrize(
    "lines",
    [
        [f"Grave;{RADIUS};{PATELLA}", "1;20,5;16,5", "2;17;"],
        [
            "sep=;",
            "Site, season, and trench",
            "",
            f"GRAVE NO.;{RADIUS.upper()} ;{PATELLA}",
            ";;",
            "1;20,5;16,5",
            "2;17",
        ],
        [f"{PATELLA}\tGrave\t\t{RADIUS} (mm)\r", "16.5\t1\t\t20.5\r", "\t2\t\t17\r"],
        [f'Grave, "{RADIUS}", {PATELLA}, notes', '1, "20,5", 16.5, "a, b"', "2, 17, , "],
        [f"Grave,{RADIUS},{PATELLA},Condition", "1,20.5,16.5,Good", "2,17,,fair to poor"],
        [f"Grave,{RADIUS},{PATELLA}", '1,"20,5","16,5"', f"grave,{RADIUS},{PATELLA}", "2,17,"],
        [
            f"Grave,{RADIUS},{PATELLA}",
            "1,20.5,16.5",
            "2,17,",
            "Mean,18.75,16.5",
            "n,2,1",
            "Taken with digital callipers",
        ],
        [f"Grave,{RADIUS} [cm],{PATELLA}", "1,2.05,16.5", "2,1.7,"],
        [f"Grave,{RADIUS},{PATELLA}", "-,(cm),(mm)", "1,2.05,16.5", "2,1.7,"],
        ["Grave,Radius:,Patella:", ",max. head diameter,max. thickness", "1,20.5,16.5", "2,17,"],
        [f"Grave,{RADIUS},{PATELLA},{PATELLA},fieldsex_sex,burial", "1,20.5,16.5,,F,", "2,17,,,M,"],
    ],
)
def test_ordinary_variants_read_alike(read, lines):
    table = read(*lines)
    assert list_values(table) == CLEAN
    assert {burial.condition_of(f) for burial in table for f in burial.fragments} == {"calcined"}


@pytest.mark.parametrize(
    ("code_page", "site"),
    [("cp1252", "Mailhac à côté"), ("cp1252", "Forlì"), ("cp1250", "Łódź"), ("cp1251", "Новгород"), ("cp1253", "5α")]
    + [("cp1254", "Aşıklı"), ("cp1252", "N° 5 ½")],
)
def test_text_in_unicode_or_in_this_laptops_code_page(text, monkeypatch, code_page, site):
    monkeypatch.setattr(sheets, "CODE_PAGE", code_page)
    for encoding in (code_page, "utf-8", "utf-8-sig", "utf-16"):
        for rows in (1, 30):
            path = text("site;grave;FHD", *(f"{site};{n};44" for n in range(rows)), encoding=encoding)
            assert read_table(path)[0].site.code == site


def test_another_laptops_code_page_is_named(text, monkeypatch):
    monkeypatch.setattr(sheets, "CODE_PAGE", "cp1252")
    table = read_table(text("site;grave;FHD", "Łódź;1;44", encoding="cp1250"))
    assert list_values(table) == {"1": [("femur_head_diameter", "", 44)]} and "CSV UTF-8" in table.notes[0]
    with pytest.raises(FieldsexError, match="code page.*CSV UTF-8"):
        read_table(text("site;grave;FHD", "Šťáhlavy;1;44", encoding="cp1250"))


@pytest.mark.parametrize(
    ("last", "takes"), [(",,43.7,41.3", 2), (",,131,124", 2), (",,43.7,44", 4), (",R,43.7,41.3", 4)]
)
def test_a_last_row_with_no_label_is_left_out_only_if_it_adds_up(read, last, takes):
    assert len(list_values(read("grave,side,FHD,HHD", "1,L,40,38", "2,L,44,41", "3,L,47,45", last))["3"]) == takes


def test_workbooks_of_each_kind(tmp_path):
    rows = [["Grave", RADIUS, PATELLA], [1, 20.5, 16.5], [2.0, "17"]]
    assert list_values(read_table(write_xlsx(tmp_path / "a.xlsx", S=[["Title"], [], *rows]))) == CLEAN
    assert list_values(read_table(DATA / "two_graves.xls")) == CLEAN
    assert list_values(read_table(write_ods(tmp_path / "a.ods", rows))) == CLEAN


def test_goldman(read):
    table = read(
        "Inst,ID,Sex,Age,NOTE,Location,Element:,LHUM,OSCX,LHML,RRML,LFHD,RFHD,BIB,AVG FHD",
        "A,1,0,30-50,Cave,Here,,0,0,320,245,47,47.5,275,47.25",
        "B,1,1,50+,Cave,Here,,1,1,,,40,,,40",
        "B,2,2,50+,Cave,Here,,1,1,,,,45,,45",
    )
    assert [(b.site.code, b.label, b.individuals[0].sex) for b in table] == [
        *(("Cave", "A 1", "M"), ("Cave", "B 1", "F"), ("Cave", "B 2", ""))
    ]
    assert list_values(table)["A 1"] == [
        ("femur_head_diameter", "left", 47),
        ("femur_head_diameter", "right", 47.5),
        ("humerus_length", "left", 320),
        ("pelvis_bi_iliac_breadth", "", 275),
        ("radius_length", "right", 245),
    ]


def test_sexest_has_no_sides_and_no_sex_codes(read):
    table = read("RML,FHD,sex", "245,47,1", "215,40,0")
    assert list_values(table)["graves.csv:2"] == [("femur_head_diameter", "", 47), ("radius_length", "", 245)]
    assert not any(burial.individuals for burial in table)


def test_osteosort_ids_name_bones(read):
    table = read("id,Side,Element,Hum_01,Fem_04", "X1,Left,Humerus,320,NA", "X2,Right,Femur,NA,44")
    assert [(f.number, f.element, f.side, b.condition_of(f)) for b in table for f in b.fragments] == [
        *(("X1", "humerus", "left", "unburnt"), ("X2", "femur", "right", "unburnt"))
    ]


def test_sections_take_their_bone_from_the_name_or_the_option(read):
    header = "sample,Max Distance,Area 50%,diaphyseal bending"
    assert list_values(read(header, "K_7_Tibia_L,360,420,9")) == {
        "K_7": [("tibia_area_50", "left", 420), ("tibia_bending", "left", 9), ("tibia_max_distance", "left", 360)]
    }
    assert list_values(read(header, "K7,,420,", element="femur", side="R")) == {"K7": [("femur_area_50", "right", 420)]}
    with pytest.raises(FieldsexError, match="row 2.*--element"):
        read(header, "K7,360,420,9")


def test_the_reference_tables_keep_every_value(reference_data):
    for name in ("goldman", "sections_archaeological"):
        path = reference_data / "reference" / f"{name}.csv"
        rows = list(csv.DictReader(path.read_text("utf-8").splitlines()))
        cells = [(r["burial"], k, float(v)) for r in rows for k, v in r.items() if "_" in k and v and float(v)]
        found = [(label, key, value) for label, own in list_values(read_table(path)).items() for key, _, value in own]
        assert sorted(found) == sorted(cells)
    assert len(read_table(reference_data / "samples" / "CSG Data.csv")) == 11


def test_the_condition_comes_from_cell_rite_option_then_layout(read):
    lines = ("grave,condition,rite,FHD", "1,charred,cremation,40", "2,,cremation,40", "3,,,40")
    for option, last in (("", "unburnt"), ("cremated", "calcined")):
        assert [b.condition_of(b.fragments[0]) for b in read(*lines, condition=option)] == ["charred", "calcined", last]


@pytest.mark.parametrize(
    "lines",
    [
        ["grave,mandible_condyle_width", "1,17"],
        ["grave,rite,femur_head_diameter", "1,disarticulated,44"],
        ["grave,rite,FHD", "1,cremation?,44"],
        [f"grave,FHD,{RADIUS}", "1,44,20"],
    ],
)
def test_a_condition_is_never_guessed(read, lines):
    with pytest.raises(ConditionNeeded):
        read(*lines)


@pytest.mark.parametrize("words", [("Cremation", "inhumation"), ("calcined", "unburnt")])
def test_a_column_of_rites_or_conditions_is_known_by_its_words(read, words):
    table = read("grave,Type,FHD", f"1,{words[0]},38", f"2,{words[1]},44")
    assert [burial.condition_of(burial.fragments[0]) for burial in table] == ["calcined", "unburnt"]
    assert "“Type”" in table.notes[-1]


def test_a_bone_with_no_id_joins_no_other(read):
    assert len(read("id,element,side,FHD,HHD", "1,femur,L,48,", ",humerus,L,,38")) == 2


def test_what_excel_does_to_cells_is_named(tmp_path):
    day = datetime.date(2026, 5, 17)
    rows = [["Grave", "FHD"], [day, 44], [12.1, "#DIV/0!"], ["007", day], [7, "=40+4"], [8, True]]
    table = read_table(write_xlsx(tmp_path / "a.xlsx", S=rows))
    assert [burial.label for burial in table] == ["2026-05-17", "12.1", "007", "7", "8"]
    fragments = [burial.fragments[0] for burial in table[1:]]
    takes = [name_cells(fragment.source, fragment.measurements)[0] for fragment in fragments]
    assert [(take.status, take.source, take.text[:7]) for take in takes] == [
        ("unreadable", f"S!B{row}", shown) for row, shown in enumerate(("#DIV/0!", "2026-05", "=40+4", "TRUE"), 3)
    ]
    assert any("dates" in note and "S!A2" in note for note in table.notes)
    assert any("12.10" in note and "S!A3" in note for note in table.notes)


def test_a_label_is_what_its_number_format_shows(run, tmp_path):
    shown = {"007": (7, "000"), "7": (7, "General"), "12.10": (12.1, "0.00"), "12.1": (12.1, "0.0"), "8": (8, "0.00")}
    book = openpyxl.Workbook()
    book.active.append(["grave", "FHD"])
    for number, style in shown.values():
        book.active.append([number, 44])
        book.active.cell(book.active.max_row, 1).number_format = style
    book.save(tmp_path / "a.xlsx")
    run("sex", tmp_path / "a.xlsx", "-o", tmp_path / "b.xlsx")
    for name in ("a.xlsx", "b.xlsx"):
        assert [burial.label for burial in read_table(tmp_path / name)] == list(shown)
    assert "zeros" in read_table(write_ods(tmp_path / "a.ods", [["grave", "FHD"], [7, 44]])).notes[0]


def test_a_forgotten_label_is_not_the_grave_above(read):
    table = read("grave,side,FHD", "1,L,44", "1,R,44", "2,L,40", ",R,48", "4,L,45", "4,R,45")
    assert [len(burial.fragments) for burial in table] == [2, 1, 1, 2] and "row 5" in table.notes[-1]


def test_merged_and_blank_labels_read_as_the_one_above(tmp_path, read):
    header = ["site", "grave", "individual", "side", "FHD"]
    rows = [["A", 1, 1, "L", 44], [None, None, None, "R", 45], [None, None, 2, "L", 39], [None, 2, 1, "L", 40]]
    merged = read_table(write_xlsx(tmp_path / "a.xlsx", merge=("A2:A5", "B2:B4", "C2:C3"), S=[header, *rows]))
    blank = read(",".join(header), "A,1,1,L,44", ",,,R,45", ",ditto,2,L,39", ",2,1,L,40")
    for table in (merged, blank):
        assert [(b.site.code, b.label, [f.individual for f in b.fragments]) for b in table] == [
            *(("A", "1", ["1", "1", "2"]), ("A", "2", ["1"]))
        ]
    assert any("blank burial" in note and "row 3" in note for note in blank.notes)


def test_merged_cells_of_an_ods(tmp_path):
    def row(*cells):
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    left = '<table:table-cell table:number-rows-spanned="2" office:value-type="string"><text:p>L</text:p>'
    one, size = (f'<table:table-cell office:value-type="float" office:value="{n}"/>' for n in (1, 44))
    tail = row(one, left + "</table:table-cell>", size) + row(one, "<table:covered-table-cell/>", size)
    table = read_table(write_ods(tmp_path / "a.ods", [["grave", "side", "FHD"]], tail))
    assert list_values(table) == {"1": [("femur_head_diameter", "left", 44)] * 2}


def test_unknown_measurements_under_their_bones_are_notes(read):
    (burial,) = read(
        "Grave,Femur,Ulna,Fibula", "," + ",".join(["midshaft AP diameter"] * 3), "1,28,14,15", condition="unburnt"
    )
    assert (
        list_values([burial]) == {"1": [("femur_midshaft_ap", "", 28)]}
        and "Fibula midshaft AP diameter: 15" in burial.notes
    )


def test_sides_under_a_merged_header(tmp_path):
    rows = [["Grave", "FHD", None], [None, "L", "R"], [1, 44, 45]]
    assert list_values(read_table(write_xlsx(tmp_path / "a.xlsx", merge=("B1:C1",), S=rows))) == {
        "1": [("femur_head_diameter", "left", 44), ("femur_head_diameter", "right", 45)]
    }


def test_every_sheet_with_known_headers_is_read(tmp_path):
    pages = {
        "Readme": [["How we measured"], ["FHD", "with callipers"]],
        "Arms": [["site", "grave", "HHD"], ["A", 1, 46]],
        "Legs": [["grave", "FHD", "femur_lenght"], [1, 47, 450]],
        "Graves": [["site", "grave", "age", "trench"], ["A", 1, "30-40", "B2"]],
    }
    table = read_table(write_xlsx(tmp_path / "a.xlsx", **pages))
    (burial,) = table
    assert (len(burial.fragments), burial.area, [person.age for person in burial.individuals]) == (2, "B2", ["30-40"])
    assert burial.notes == "femur_lenght: 450"
    assert "“Readme”" in "".join(table.notes) and "is probably femur_length" in "".join(table.notes)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["grave,FHD,femur_head_diameter", "1,44,45"], "columns B and C"),
        (["grave,FHD,HHD", "1,44,5,45"], "row 2: it has 4 cells"),
        (["grave,FHD,HHD", "1,44,45", "2,44,5,"], "row 3: it has 4 cells"),
        (["grave,FHD,HHD", "1,44,45", "grave,HHD,FHD", "2,40,41"], "row 3: a second table"),
        (["grave,FHD", "1,44", "HHD,grave,FHD", "40,2,41"], "row 3"),
        (["grave,FHD,notes", '1,44,"open', "2,45,x"], "row 2: a quotation mark"),
        (["tomb,burial,side,FHD", "5,1,L,44", "6,1,R,45"], "cell B3: burial “1” is in grave “5” and in grave “6”"),
        (["grave,condition,FHD", "1,burnt,44"], "cell B2: “burnt”"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_place(read, lines, message):
    with pytest.raises(FieldsexError, match=message):
        read(*lines)


def test_equal_values_each_keep_their_own_cell_through_joined_rows_and_into_a_season(tmp_path):
    rows = [["Grave", "Rite", "Side", "femur_length", "femur_head_diameter"]]
    rows += [[1, "inhumation", "L", 430, None], [1, "inhumation", "L", None, 44], [2, "inhumation", "L", 430, 44]]
    table = read_table(write_xlsx(tmp_path / "a.xlsx", S=rows))
    with Season.open(tmp_path / "season.db", create=True) as season:
        season.import_burials(table)
        stored = [{take.source for take in burial.fragments[0].measurements} for burial in season.burials()]
    femora = [burial.fragments[0] for burial in table]
    located = [{name_and_locate(femur, take)[1] for take in femur.measurements} for femur in femora]
    assert stored == located == [{"S!D2", "S!E3"}, {"S!D4", "S!E4"}]
