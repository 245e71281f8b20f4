from dataclasses import replace
from pathlib import Path

import pytest
from pypdf import PdfReader

from fieldsex.assessment import assess
from fieldsex.demo import simulate_burials
from fieldsex.records.burial import Burial
from fieldsex.reports import export
from fieldsex.results import format_sex_with_probability
from fieldsex.storage import Season


def season_of(burials, path):
    with Season.open(path, create=True) as season:
        season.import_burials(burials)
    return path


def held(path):
    with Season.open(path) as season:
        return season.burials()


@pytest.fixture
def db(awkward, tmp_path):
    return season_of(awkward, tmp_path / "season.db")


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
def test_an_export_fills_an_empty_season_and_leaves_its_own_unchanged(run, db, tmp_path, suffix):
    with Season.open(db) as season:  # as typed in the app, then corrected
        typed = simulate_burials(1)[0]
        first = season.save(
            None, replace(typed, fragments=tuple(replace(f, id="", number="") for f in typed.fragments)), "Add"
        )
        season.save(first, replace(first, label="1a", fragments=first.fragments[1:]), "Correct")
    before, out = held(db), tmp_path / f"out.{suffix}"
    assert run("export", out, "--db", db).status == 0
    assert run("import", out, "--db", tmp_path / "empty.db").status == 0
    assert held(tmp_path / "empty.db") == before
    again = run("import", out, "--db", db)
    assert "Nothing new" in again.out + again.err
    assert held(db) == before


def test_warnings_reach_the_user(run, db, tmp_path):
    done = run("export", tmp_path / "out.pdf", "--db", db, "--paper", "Letter")
    assert done.status == 0 and "U+0007" in done.err and "7 burials" in done.err
    assert PdfReader(tmp_path / "out.pdf").pages[0].mediabox.width == 612


def test_a_sheet_has_the_estimate_of_its_calibrated_site(run, tmp_path):
    burials = [replace(one, site=replace(one.site, calibrated=True)) for one in simulate_burials(20)]
    db = season_of(burials, tmp_path / "season.db")
    assert run("export", tmp_path / "out.pdf", "--db", db, "--burial", "1").status == 0
    text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "out.pdf").pages)
    findings = assess(held(db))
    assert format_sex_with_probability(findings[0].estimates[0].p_male) in text and "Burial 2" not in text
    assert findings.sites["DEMO"].used[:80] in " ".join(text.split())


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["out.docx"], "End its name in .pdf, .xlsx, .csv or .sqlite"),
        (["out.pdf", "--paper", "A3"], "Choose A4 or Letter"),
        (["out.pdf", "--burial", "7"], "at 2 sites: '007', 'N'. Choose with --site"),
        (["out.pdf", "--burial", "010"], "Did you mean '10'?"),
        (["out.pdf", "--site", "X"], "no site 'X'"),
        (["missing/out.xlsx"], "Check that the folder exists"),
    ],
)
def test_a_bad_request_gets_one_message_and_no_file(run, db, tmp_path, arguments, said):
    done = run("export", tmp_path / arguments[0], *arguments[1:], "--db", db)
    assert done.status == 2 and said in done.err
    assert not (tmp_path / arguments[0]).exists()


def test_site_chooses_between_two_burials_with_one_label(run, db, tmp_path):
    assert run("export", tmp_path / "out.pdf", "--db", db, "--burial", "7", "--site", "N").status == 0
    assert "Νεκρόπολη" in PdfReader(tmp_path / "out.pdf").pages[0].extract_text()


def test_a_season_is_never_overwritten(run, db, tmp_path):
    odd = season_of([Burial("1")], tmp_path / "season.csv")
    content = odd.read_bytes()
    assert run("export", odd, "--db", odd).status == 2
    assert odd.read_bytes() == content


@pytest.mark.parametrize("name", ["out.pdf", "out.xlsx", "out.csv"])
def test_a_file_that_is_open_elsewhere_is_left_whole(run, db, tmp_path, monkeypatch, name):
    def locked(*_):
        raise PermissionError(13, "Access is denied")

    (folder := tmp_path / "reports").mkdir()
    (folder / name).write_text("yesterday's")
    monkeypatch.setattr(Path, "replace", locked)
    done = run("export", folder / name, "--db", db, "--force")
    assert done.status == 2 and "open in Excel" in done.err
    assert [file.read_text() for file in folder.iterdir()] == ["yesterday's"]


@pytest.mark.parametrize("name", ["out.pdf", "out.xlsx", "out.csv"])
def test_progress_rises_to_its_total(demo, tmp_path, name):
    calls = []
    export(demo, tmp_path / name, progress=lambda *call: calls.append(call))
    assert len(calls) >= 40 and calls == sorted(calls) and calls[-1][0] == calls[-1][1]


def test_a_value_edited_in_the_export_is_a_conflict_which_the_next_export_carries(run, db, tmp_path):
    def radius():
        return next(f for burial in held(db) for f in burial.fragments if f.number == "A1").measurements[0]

    out = tmp_path / "out.csv"
    run("export", out, "--db", db)
    out.write_bytes(out.read_bytes().replace(b",19.8,", b",18.8,"))
    assert run("import", out, "--db", db).status == 0
    assert radius().status == "conflict"
    before = held(db)
    assert "1 conflict between two entries" in run("export", tmp_path / "again.xlsx", "--db", db).err
    run("import", tmp_path / "again.xlsx", "--db", db)
    run("import", tmp_path / "again.xlsx", "--db", tmp_path / "empty.db")
    assert held(db) == held(tmp_path / "empty.db") == before
