import csv
import datetime
import io
import json
import sys
from pathlib import Path

import openpyxl
import pytest
from pypdf import PdfReader

import fieldsex
from scripts.simulated_bones import build_femur, save_mesh
from tests.file_builders import DATA, write_xlsx

EXAMPLES = Path(fieldsex.__file__).parent / "examples"


def brief(done):
    return [(one["burial"], one["individual"], one["sex"], one["p_male"], one["mni"]) for one in done.json]


def sheet_rows(path, name=None):
    book = openpyxl.load_workbook(path)
    headers, *rows = (book[name] if name else book.worksheets[0]).values
    return [dict(zip(headers, row, strict=True)) for row in rows]


def test_crisps_template_gives_crisps_answers(run):
    found = run("sex", DATA / "crisp_template_200.xlsx", "--json").json
    expected = list(csv.DictReader((DATA / "crisp_template_200.csv").read_text("utf-8").splitlines()))
    assert [one["burial"] for one in found] == [row["burial"] for row in expected]
    for one, row in zip(found, expected, strict=True):
        assert one["published"]["crisp"]["p_male"] == pytest.approx(float(row["p_male"]), abs=1e-9)
        assert set(one["published"]["crisp"]["warnings"]) == {name for name in list(row)[2:] if row[name] == "1"}


def test_each_row_typed_by_hand_does_what_its_note_says(run, text):
    done = run("sex", DATA / "typed_by_hand.csv", "--json", "--no-calibrate")
    found = {(one["burial"], one["individual"]): one for one in done.json}
    assert [label for label, _ in found] == ["007", "7", "12.10", "12.1", "13", "14", "14"]
    clean = text("Site,Grave,Radius: max. head diameter,Patella: max. thickness", "St. Pölten,007,21.0,14.0")
    assert found["007", "1"]["p_male"] == pytest.approx(run("sex", clean, "--json", "--no-calibrate").json[0]["p_male"])
    assert (found["7", "1"]["site"], found["7", "1"]["n_measurements"]) == ("St. Pölten", 2)
    (flag,) = found["12.10", "1"]["flags"]
    assert flag["kind"] == "implausible" and "17.5" in flag["message"] and found["12.10", "1"]["p_male"] is None
    assert (found["12.1", "1"]["sex"], found["12.1", "1"]["flags"]) == ("not assessable", [])
    (flag,) = found["13", "1"]["flags"]
    assert flag["kind"] == "unreadable" and "C9" in flag["message"] and found["13", "1"]["n_measurements"] == 1
    assert [(found["14", n]["sex"][0], found["14", n]["mni"]) for n in "12"] == [("M", 2), ("F", 2)]
    assert "7 rows" in done.err and "CRISP" in done.err


def test_the_screen_shows_parts_and_flags_and_never_certainty(run):
    assert "100%" not in run("sex", DATA / "crisp_template_200.xlsx", "--method", "crisp").out
    shown = " ".join(run("sex", EXAMPLES / "graves.csv").out.split())
    assert "mixed" in shown and "left radius head (row" in shown and "at least 2 people" in shown


def test_the_screen_fits_the_terminal(run, text, monkeypatch):
    sites = [f"The cemetery on the hill above the old mill, {part} field" for part in ("north", "south")]
    rows = (f'"{site}",{n},{rite},42,44,20' for site in sites for n, rite in enumerate(("cremation", "inhumation")))
    path = text("site,grave,rite,patella_height,patella_width,patella_thickness", *rows)
    monkeypatch.setenv("COLUMNS", "80")
    lines = run("sex", path).out.splitlines()
    assert max(map(len, lines)) < 80 and "a  adult assumed" in lines
    assert len({line.split("  ")[0] for line in lines[2:6]}) == 2 and any("wider window" in line for line in lines)
    monkeypatch.setenv("COLUMNS", "200")
    assert sites[0] in (wide := run("sex", path).out) and "patella_stack" in wide.splitlines()[0]


def test_the_output_is_easy_to_read(run, tmp_path):
    day, name = datetime.date(2026, 5, 17), "A rather long site name"
    path = write_xlsx(tmp_path / "in.xlsx", S=[["Title"], ["Site", "Grave", "Date", "FHD"], [name, 1, day, 44]])
    run("sex", path, "-o", tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert (sheet.freeze_panes, sheet["C3"].value.date()) == ("C3", day)
    assert sheet.column_dimensions["A"].width > len(name) and sheet.column_dimensions["C"].width > 11


def test_the_users_cells_come_back_unchanged(run, tmp_path):
    own = [["Grave", "individual", "FHD", "Mine"], ["007", 2, 39.5, "<r>a</r>"], [7, None, "44,5", True]]
    own += [["007", 1, 52, "=1+1"], ["Mean", None, 45, "http://x"]]
    path = write_xlsx(tmp_path / "in.xlsx", Graves=own, Other=[["Kept", 1.5]])
    book = openpyxl.load_workbook(path)
    book["Graves"]["D4"].data_type = "s"
    book.save(path)
    assert run("sex", path, "-o", tmp_path / "out.xlsx").status == 0
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [list(row[:4]) for row in book["Graves"].values] == own
    assert book["Graves"]["D4"].data_type == "s" and list(book["Other"].values) == [("Kept", 1.5)]
    assert ">99%" in book["Graves"]["I4"].number_format
    by_person = {(one["burial"], one["individual"]): one["p_male"] for one in run("sex", path, "--json").json}
    expected = [by_person["007", "2"], by_person["7", "1"], by_person["007", "1"], None]
    assert [row["fieldsex_p_male"] for row in sheet_rows(tmp_path / "out.xlsx")] == pytest.approx(expected)


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
@pytest.mark.parametrize("path", [DATA / "typed_by_hand.csv", EXAMPLES / "graves.csv"], ids=lambda path: path.stem)
def test_its_own_output_gives_the_same_again(run, tmp_path, path, suffix):
    once, twice, thrice = (tmp_path / f"{n}{suffix}" for n in range(3))
    results = [brief(run("sex", a, "-o", b, "--json")) for a, b in ((path, once), (once, twice), (twice, thrice))]
    assert results[0] == results[1] == results[2]
    read = Path.read_bytes if suffix == ".csv" else lambda path: list(openpyxl.load_workbook(path).active.values)
    assert read(twice) == read(thrice)


def test_csv_output_keeps_its_dialect_and_runs_no_formula(run, text, tmp_path):
    run("sex", text("grave;FHD;notes", "=1+1;44,5;-"), "-o", tmp_path / "out.csv")
    row = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[1].split(";")
    assert row[:3] == ["'=1+1", "44,5", "-"] and row[7].startswith("0,")
    assert run("sex", tmp_path / "out.csv", "--json").json[0]["burial"] == "=1+1"


def test_a_row_that_is_nobodys_gets_nobodys_sex(run, text, tmp_path):
    rows = ("1,,L,,52", "1,,L,yes,38", "2,a,L,,52", "2,b,L,,38", "2,,R,,39", "3,,L,,52", "3,,L,,38")
    run("sex", text("grave,individual,side,stray,FHD", *rows), "-o", tmp_path / "out.xlsx")
    found = sheet_rows(tmp_path / "out.xlsx")
    assert [row["fieldsex_sex"][:3] for row in found] == ["M", "not", "M", "F", "not", "mix", "mix"]
    assert [row["fieldsex_parts"].split(": ")[1][0] for row in found[4:]] == ["F", "M", "F"]


def test_json_of_a_large_batch_is_one_array(run, text):
    found = run("sex", text("grave,FHD", *(f"{n},44" for n in range(1001))), "--json").json
    assert [one["burial"] for one in found] == list(map(str, range(1001)))


def test_json_and_pdf_files(run, tmp_path):
    done = run("sex", EXAMPLES / "graves.csv", "-o", tmp_path / "out.json", "--json")
    assert json.loads((tmp_path / "out.json").read_bytes()) == done.json
    assert run("sex", EXAMPLES / "graves.csv", "-o", tmp_path / "out.pdf").status == 0
    assert "Simulated" in "".join(page.extract_text() for page in PdfReader(tmp_path / "out.pdf").pages)


def test_the_input_is_never_overwritten(run, text, tmp_path):
    path = text("grave,FHD", "1,44")
    (tmp_path / "folder").mkdir()
    (tmp_path / "link.csv").hardlink_to(path)
    for out in (path, tmp_path / "folder" / ".." / path.name, tmp_path / "link.csv"):
        done = run("sex", path, "-o", out)
        assert done.status == 2 and "never overwritten" in done.err
    assert path.read_text("utf-8") == "grave,FHD\n1,44"


def test_the_condition_is_asked_for_only_on_a_terminal(run, text, monkeypatch):
    path = text("grave,radius_head_max", "1,20")
    done = run("sex", path)
    assert done.status == 2 and "--condition" in done.err
    monkeypatch.setattr(sys, "stdin", io.StringIO("burnt\ncremated\n"))
    for stream in (sys.stdin, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    assert run("sex", path, "--json").json[0]["condition"] == "calcined"


def test_options_reach_the_estimate(run, text):
    path = text("grave,FHD", "1,46")
    usual = run("sex", path, "--json").json[0]
    assert run("sex", path, "--json", "--prior-male", 0.2).json[0]["p_male"] < usual["p_male"]
    assert run("sex", path, "--json", "--threshold", 0.99).json[0]["sex"] == "ambiguous" != usual["sex"]
    assert "region europe" in run("sex", path, "--region", "europe").err
    assert "smaller than the reference" in run("sex", EXAMPLES / "known_sex.csv").err
    for options, calibrated in (((), True), (("--calibrate",), True), (("--no-calibrate",), False)):
        found = run("sex", EXAMPLES / "known_sex.csv", "--age", "adult", "--json", *options).json
        assert {one["calibrated"] for one in found} == {calibrated}
    assert {run("sex", path, option, "nonsense").status for option in ("--method", "--condition", "-o")} == {2}


def test_the_season_gives_what_its_table_gave(run, tmp_path):
    db = tmp_path / "season.db"
    assert run("sex", "--db", db).status == 2
    run("import", EXAMPLES / "graves.csv", "--db", db)
    found = run("sex", "--db", db, "--json", "-o", tmp_path / "out.xlsx")
    assert brief(found) == brief(run("sex", EXAMPLES / "graves.csv", "--json"))
    assert [row["fieldsex_sex"] for row in sheet_rows(tmp_path / "out.xlsx")] == [one["sex"] for one in found.json]


def test_scans_join_a_tables_burial_and_a_bad_one_stops_nothing(run, text, tmp_path):
    (tmp_path / "scans").mkdir()
    save_mesh(tmp_path / "scans" / "12_femur_R.ply", build_femur())
    (tmp_path / "scans" / "13.obj").write_text("not a mesh")
    table = text("site,grave,side,FHD", "A,12,R,44")
    done = run("sex", table, table, tmp_path / "scans", "--json")
    (one,) = done.json
    assert done.status == 2 and "13.obj" in done.err
    assert (one["site"], one["burial"], one["mni"]) == ("A", "12", 1) and one["n_measurements"] > 20


def test_the_template_is_read_once_filled_in(run, tmp_path):
    path = tmp_path / "blank.xlsx"
    assert run("template", path).status == 0
    book = openpyxl.load_workbook(path)
    sheet = book["recording"]
    headers = [cell.value for cell in sheet[1]]
    assert len(sheet.data_validations.dataValidation) == len(headers)
    assert [row[0] for row in book["definitions"].values][1:] == headers
    filled = {"burial": "007", "rite": "cremation", "radius_head_max": 21}
    sheet.append([filled.get(header) for header in headers])
    book["weights"].append([None, "007", None, 500])
    book.save(path)
    (burial,) = fieldsex.read_table(path)
    assert (burial.label, burial.weights[0].over_10, fieldsex.assess([burial])[0].estimates[0].sex) == ("007", 500, "M")
    assert run("template", path).status == 2
