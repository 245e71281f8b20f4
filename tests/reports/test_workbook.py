import csv
import datetime
from dataclasses import fields

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment import assess
from fieldsex.errors import FieldsexError
from fieldsex.importers.tables import read_table
from fieldsex.methods.cards import SHIPPED_MODELS
from fieldsex.records.burial import Burial, Fragment, Individual, Measurement, Scan, Weights
from fieldsex.records.fields import list_child_types
from fieldsex.records.site import Site
from fieldsex.reports import export
from fieldsex.reports.excel.writer import SheetContent, write_workbook
from fieldsex.reports.phrases import format_value
from fieldsex.reports.tally import count_people
from fieldsex.storage import Season

RECORD_SHEETS = [
    "burials",
    "individuals",
    "fragments",
    "measurements",
    "weights",
    "inventories",
    "teeth",
    "lesions",
    "flags",
]
SHEETS = ["summary", "tables", "people", *RECORD_SHEETS, "methods"]


def records(sheet):
    headers, *rows = sheet.values
    return [dict(zip(headers, row, strict=True)) for row in rows]


def cell(sheet, header, **where):
    row = next(n for n, row in enumerate(records(sheet), 2) if where.items() <= row.items())
    return sheet.cell(row, [one.value for one in sheet[1]].index(header) + 1)


def append(sheet, **cells):
    sheet.append([cells.get(header.value) for header in sheet[1]])


@pytest.fixture
def book(awkward, tmp_path):
    export(assess(awkward), tmp_path / "out.xlsx")
    return load_workbook(tmp_path / "out.xlsx")


@pytest.fixture
def reread(book, tmp_path):
    def reread():
        for sheet in book:
            for formula in (one for row in sheet for one in row if one.data_type == "f"):
                formula.data_type = "s"
        book.save(tmp_path / "edited.xlsx")
        return read_table(tmp_path / "edited.xlsx")

    return reread


def test_the_workbook_says_what_assess_found(demo, tmp_path):
    export(demo, tmp_path / "out.xlsx")
    book = load_workbook(tmp_path / "out.xlsx")
    assert book.sheetnames == SHEETS
    assert all(sheet.freeze_panes[1:] == "2" and sheet.auto_filter.ref for sheet in book if sheet.title != "tables")
    estimates = [(one, estimate) for one in demo for estimate in one.estimates]
    for row, (one, estimate) in zip(records(book["individuals"]), estimates, strict=True):
        assert (row["burial"], row["individual"] or "") == (one.burial.label, estimate.individual)
        assert row["fieldsex_sex"] == estimate.sex
        assert row["fieldsex_p_male"] == pytest.approx(estimate.p_male, abs=1e-4)
        assert row["fieldsex_p_male"] not in (0, 1)
    assert [row["fieldsex_mni"] for row in records(book["burials"])] == [one.mni for one in demo]
    takes = [take for one in demo for fragment in one.burial.fragments for take in fragment.measurements]
    values = [format_value(take) if MEASUREMENT_TYPES[take.key].is_score else take.value for take in takes]
    assert [row["value"] for row in records(book["measurements"])] == values
    assert [row["fieldsex_message"] for row in records(book["flags"])] == [f.message for a in demo for f in a.flags]
    assert cell(book["summary"], "total", age="all ages").value == count_people(demo).mni
    assert cell(book["summary"], "mixed", age="all ages").value == count_people(demo).count("mixed")
    assert "not been tested on real cremations" in " ".join(row["text"] for row in records(book["methods"]))


def test_labels_are_text_and_blanks_are_blank(book, awkward):
    assert [row["burial"] for row in records(book["burials"])] == [burial.label for burial in awkward]
    assert not any(one.data_type == "f" for sheet in book for row in sheet for one in row)
    spit = next(row for row in records(book["weights"]) if row["spit"] == "2")
    assert (spit["over_10_g"], spit["from_5_to_10_g"], spit["fieldsex_total_g"]) == (200, None, None)
    assert {row["fieldsex_state"] for row in records(book["flags"])} == {
        "open",
        "dismissed",
        "confirmed",
        "no longer raised",
    }


def test_the_awkward_season_fills_every_field(awkward):
    """So that the round trip below fails when a new field is not carried."""
    found, pending = {}, list(awkward)
    while pending:
        record = pending.pop()
        for field in fields(record):
            value = getattr(record, field.name)
            parts = value if isinstance(value, tuple) else (value,)
            pending += [part for part in parts if hasattr(part, "__dataclass_fields__")]
            found[type(record), field.name] = found.get((type(record), field.name)) or value != field.default
    assert {kind for kind, _ in found} == {Burial, Site, Measurement, Scan, *list_child_types(Burial).values()}
    assert {name for (_, name), filled in found.items() if not filled} == {"id", "reference", "unsettled"}


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
def test_it_reads_back_as_the_same_records(awkward, tmp_path, suffix):
    own = Burial("1", site=Site("Z", reference=str(SHIPPED_MODELS)), id="b", weights=(Weights(id="w"),))
    export(assess([own, *reversed(awkward)]), tmp_path / f"out.{suffix}")
    assert list(read_table(tmp_path / f"out.{suffix}")) == [*awkward, own]


@settings(max_examples=25)
@given(st.lists(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=12), min_size=8))
def test_any_text_comes_back(tmp_path_factory, texts):
    burials = [Burial(str(n), notes=text, individuals=(Individual(f"{text}."),)) for n, text in enumerate(texts)]
    for suffix in ("xlsx", "csv"):
        export(assess(burials), path := tmp_path_factory.getbasetemp() / f"text.{suffix}")
        assert list(read_table(path)) == burials


def test_the_csv_is_one_plain_table(awkward, tmp_path):
    export(assess(awkward), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert list(dict.fromkeys(row["record"] for row in rows)) == RECORD_SHEETS
    assert not any(text.startswith(("=", "@", "+")) for row in rows for text in row.values())
    take = next(row for row in rows if row["value"] == "19.8")
    assert (take["fragment"], take["measurement"], take["fieldsex_unit"]) == ("A1", "radius_head_max", "mm")


def test_sorting_filtering_and_title_rows_change_nothing(book, reread):
    before = list(reread())
    for sheet in map(book.__getitem__, RECORD_SHEETS):
        headers, *rows = sheet.values
        sheet.delete_rows(1, sheet.max_row)
        for row in (
            ["Our catalogue"],
            [],
            (*(name.replace("_", " ").title() for name in headers[::-1]), "Checked"),
            *(row[::-1] for row in rows[::-1]),
            [],
        ):
            sheet.append(row)
        sheet.row_dimensions[4].hidden = True
    book.move_sheet("burials", 4)
    table = reread()
    assert list(table) == before
    assert any("checked was not read" in note for note in table.notes)


def test_edits_come_in(book, reread):
    cell(book["measurements"], "value", fragment="A2").value = "17,5 mm"
    cell(book["measurements"], "value", fragment="A6").value = 40.5
    cell(book["measurements"], "value", fragment="A4").value = None
    (typo := cell(book["measurements"], "value", fragment="A3")).value = "3T.5"
    cell(book["individuals"], "conclusion", burial="007").value = "mixed"
    append(book["burials"], site="N", burial=12, rite="Cremated", date=datetime.date(2026, 8, 1))
    append(book["fragments"], site="N ", burial=" 12", fragment=1, element="Femur", side="L")
    append(book["measurements"], site="N", burial=12, fragment=1, measurement="FHD", value="(41)")
    burials = {burial.label: burial for burial in reread()}
    takes = {fragment.number: fragment.measurements for fragment in burials["=1+1"].fragments}
    assert takes["A2"] == (Measurement("patella_thickness", 17.5),)
    assert takes["A6"] == (Measurement("femur_head_diameter", 40.5),)
    assert takes["A4"] == ()
    assert takes["A3"] == (Measurement("patella_width", None, "unreadable", "3T.5", f"measurements!{typo.coordinate}"),)
    assert burials["007"].individuals == (Individual("1", conclusion="mixed"),)
    femur = Fragment("femur", "left", (Measurement("femur_head_diameter", 41.0, "estimated"),), number="1")
    assert burials["12"] == Burial("12", (femur,), burials["007"].site, "cremation", date="2026-08-01")


@pytest.mark.parametrize(
    ("sheet", "header", "where", "typed", "said"),
    [
        ("fragments", "side", {"fragment": "A1"}, "top", "Write left, right"),
        ("fragments", "element", {"fragment": "A1"}, None, "the element is blank"),
        ("fragments", "landmarks", {"fragment": "A7"}, "hed", "each a landmark"),
        ("fragments", "scan_outline_20", {"fragment": "S1"}, "[[1,", "outline is damaged"),
        ("fragments", "burial", {"fragment": "A9"}, "99", "is not among the burials"),
        ("measurements", "measurement", {"fragment": "A2"}, "femur_length", "element is patella"),
        ("measurements", "fragment", {"fragment": "A2"}, "A99", "no fragments of this burial"),
        ("measurements", "status", {"fragment": "A2"}, "good", "exact, confirmed"),
        ("weights", "skull_g", {"spit": "1"}, -3, "a number of g"),
        ("weights", "skull_g", {"spit": "1"}, "1,250", "a number of g"),
        ("burials", "burial", {"burial": "10"}, datetime.date(2026, 4, 3), "into a date"),
        ("burials", "burial", {"burial": "10"}, "007", "is also in row"),
        ("burials", "site_threshold", {"burial": "10"}, 0.9, "differs from that in row"),
        ("individuals", "individual", {"individual": "B"}, "A", "already has an individual A"),
        ("flags", "reason", {"fieldsex_state": "open"}, "fine", "dismiss it in the app"),
    ],
)
def test_a_bad_cell_is_named(book, reread, sheet, header, where, typed, said):
    (bad := cell(book[sheet], header, **where)).value = typed
    with pytest.raises(FieldsexError, match=f"edited.xlsx, cell {sheet}!{bad.coordinate}: .*{said}"):
        reread()


def test_a_missing_column_or_sheet_is_refused(book, reread):
    del book["weights"]
    with pytest.raises(FieldsexError, match="lacks the sheet weights"):
        reread()
    book["measurements"].delete_cols(cell(book["measurements"], "status").column)
    with pytest.raises(FieldsexError, match="lacks the column status"):
        reread()


def test_a_sheet_declares_its_whole_extent(tmp_path):
    content = SheetContent("a", ["x", "y", "z"], [[1, "b", 0.5], [2]], formats={2: "0%"}, above=[["Title"]])
    write_workbook(tmp_path / "a.xlsx", [content, SheetContent("empty", (), ())])
    book = load_workbook(tmp_path / "a.xlsx", read_only=True)
    assert [sheet.calculate_dimension() for sheet in book] == ["A1:C4", "A1:A1"]
    assert list(book["a"].values)[2:] == [(1, "b", 0.5), (2, None, None)]
    book.close()


def test_a_value_typed_over_with_nonsense_is_named_by_its_new_cell(tmp_path):
    femur = Fragment("femur", "left", (Measurement("femur_length", 430.0, source="G2"),))
    with Season.open(tmp_path / "season.db", create=True) as season:
        season.import_burials([Burial("1", (femur,), rite="inhumation")])
        export(assess(season.burials()), tmp_path / "out.xlsx")
        book = load_workbook(tmp_path / "out.xlsx")
        (typo := cell(book["measurements"], "value", burial="1")).value = "abc"
        book.save(tmp_path / "out.xlsx")
        table = read_table(tmp_path / "out.xlsx")
        season.import_burials(table, update=True)
        (flag,) = assess(season.burials())[0].flags
    address = f"measurements!{typo.coordinate}"
    assert f"“abc” in {address}" in " ".join(table.notes)
    assert address in flag.message
