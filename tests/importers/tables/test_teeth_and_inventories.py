"""Teeth, lesions, inventories and children's sheets from tables, and back from the catalogue."""

from dataclasses import replace

import pandas as pd
import pytest

from fieldsex import FieldsexError, read_table
from tests.file_builders import list_values, write_xlsx


def test_beside_kidstats_headers_tpb_is_a_childs(read):
    table = read("id,FDL_L,TPB_L,man_M1_R,max_C", "1,142,30,5,-1")
    assert list_values(table)["1"] == [
        ("femur_diaphysis_length", "left", 142),
        ("tibia_proximal_metaphysis_breadth", "left", 30),
    ]
    assert [(tooth.number, tooth.formation) for tooth in table[0].teeth] == [("46", "Cr3/4")]
    assert list_values(read("id,FML,TPB", "1,450,75"))["1"][1] == ("tibia_plateau_breadth", "", 75)


def test_a_tooth_that_is_listed_twice_is_two(read):
    [burial] = read("grave,tooth,state,caries,wear", "1,36,in jaw,yes,3", "1,LLM1,loose,,", "1,11,lost in life,,")
    assert [(one.number, one.copy, one.state, one.caries, one.wear) for one in burial.teeth] == [
        ("36", 1, "in jaw", "present", "3"),
        ("36", 2, "loose", "", ""),
        ("11", 1, "lost in life", "", ""),
    ]


def test_an_inventory_in_rows_or_in_columns(read):
    expected = (("left femur", "whole"), ("right femur", "absent"))
    [in_rows] = read("grave,bone,side,present", "1,femur,L,yes", "1,femur,R,no")
    [in_columns] = read("grave,Femur L,Femur R", "1,present,absent")
    assert in_rows.inventories[0].bones == in_columns.inventories[0].bones == expected and not in_rows.fragments


@pytest.mark.parametrize("name", ["catalogue.xlsx", "catalogue.csv"])
def test_all_of_it_comes_back_from_the_catalogue(run, tmp_path, name):
    path = write_xlsx(
        tmp_path / "dig.xlsx",
        Graves=[
            ["grave", "rite", "phase", "level", "preservation", "inventory left femur"],
            [1, "inhumation", "II", -1.25, 2, "x"],
        ],
        Scores=[["grave", "composite_arch_left", "mastoid", "fusion_femur_head"], [1, "f", 2, "fused"]],
        Teeth=[["grave", "tooth", "calculus"], [1, 36, 0]],
        Lesions=[["grave", "lesion", "bone", "side", "activity"], [1, "trauma", "ulna", "L", "healed"]],
    )
    [read] = read_table(path)
    assert (read.teeth[0].calculus, read.lesions[0].element, read.inventories[0].preservation) == ("0", "ulna", "2")
    assert run("import", path, "--db", tmp_path / "s.db").status == 0
    assert "Added" not in run("import", path, "--db", tmp_path / "s.db").out
    assert run("export", tmp_path / name, "--db", tmp_path / "s.db").status == 0
    [back] = table = read_table(tmp_path / name)
    assert list_values(table) == list_values([read]) and (back.phase, back.level) == ("II", -1.25)
    for records in ("teeth", "lesions", "inventories"):
        assert tuple(replace(record, id="") for record in getattr(back, records)) == getattr(read, records)
    assert not any("not read" in note for note in table.notes)


def test_grades_may_have_the_decimal_that_pandas_gives_them(run, text, tmp_path):
    table = text("grave,tooth,wear,wahl stage,preservation", "1,36.0,3.0,5.0,2.0", "2,36.0,3.0,5.0,2.0")
    season, path = tmp_path / "s.db", tmp_path / "catalogue.csv"
    run("import", table, "--db", season)
    run("export", path, "--db", season)
    pd.read_csv(path, dtype={"burial": str}).to_csv(path, index=False)
    burial = read_table(path)[0]
    grades = burial.teeth[0].number, burial.teeth[0].wear, burial.wahl_stage, burial.inventories[0].preservation
    assert grades == ("36", "3", "5", "2")

    frame = pd.read_csv(path, dtype={"burial": str})
    total = {"record": "Total", "burial": "Total", "catalogue_format": frame["catalogue_format"].sum()}
    pd.concat([frame, pd.DataFrame([total])]).to_csv(path, index=False)
    with pytest.raises(FieldsexError, match="no kind of record “total”"):
        read_table(path)
