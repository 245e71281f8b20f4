"""A person is counted and headed by their final sex in every format, and firm evidence that disagrees is flagged."""

import csv
from dataclasses import replace

import openpyxl
import pytest
from pypdf import PdfReader

from fieldsex.assessment import assess
from fieldsex.importers.tables.layout import RESULTS_SHEET
from fieldsex.records.burial import Burial, Dismissal, Fragment, Individual, Measurement
from fieldsex.records.site import Site
from fieldsex.reports import export
from fieldsex.reports.selection import assess_selection
from fieldsex.reports.tally import count_people
from fieldsex.storage import Season


def femur(head=52.0, length=490.0, **more):
    return Fragment(
        "femur", "left", (Measurement("femur_head_diameter", head), Measurement("femur_length", length)), **more
    )


def burial(*bones, **record):
    return Burial("1", bones or (femur(),), rite="inhumation", individuals=(Individual("1", **record),))


def conflicts(one):
    return [flag for flag in assess([one])[0].open_flags if flag.kind == "sex_conflict"]


@pytest.mark.parametrize(
    ("record", "sex", "basis", "flags"),
    [
        ({}, "M", "estimate", 0),
        ({"grave_goods": "F"}, "M", "estimate", 0),
        ({"morphology": "F?"}, "F?", "morphology", 0),
        ({"morphology": "F"}, "F", "morphology", 1),
        ({"morphology": "F?", "sex": "M"}, "M", "recorded", 0),
        ({"sex": "M", "molecular": "F"}, "F", "molecular", 1),
        ({"molecular": "F", "conclusion": "M"}, "M", "conclusion", 1),
        ({"molecular": "M", "conclusion": "ambiguous"}, "ambiguous", "conclusion", 0),
        ({"molecular": "ambiguous", "morphology": "ambiguous"}, "M", "estimate", 0),
        ({"age": "child", "molecular": "F"}, "F", "molecular", 0),
        ({"age": "child", "molecular": "F", "sex": "M"}, "F", "molecular", 1),
        ({"age": "child", "morphology": "ambiguous"}, "ambiguous", "morphology", 0),
    ],
)
def test_the_final_sex_and_its_conflicts(record, sex, basis, flags):
    (estimate,) = assess([burial(**record)])[0].estimates
    assert (estimate.final_sex, estimate.final_sex_basis) == (sex, basis)
    assert len(conflicts(burial(**record))) == flags


def test_dna_of_mixed_bones_counts_for_one_person():
    found = assess([burial(femur(), femur(40.0, 410.0), molecular="F")])
    assert count_people(found).people == {("", "F"): 1, ("", "mixed"): 1}


def test_a_dismissal_lapses_when_the_evidence_changes():
    (flag,) = conflicts(burial(molecular="F"))
    dismissals = (Dismissal(flag.kind, flag.evidence, "", "a large woman"),)
    assert not conflicts(replace(burial(molecular="F", note="robust"), dismissals=dismissals))
    for changed in (burial(molecular="F", morphology="M"), burial(sex="F"), burial(femur(53.0), molecular="F")):
        assert conflicts(replace(changed, dismissals=dismissals))


@pytest.fixture
def db(tmp_path):
    with Season.open(tmp_path / "season.db", create=True) as season:
        season.import_burials([burial(morphology="F", molecular="F")])
    return tmp_path / "season.db"


def test_dna_outranks_size_at_the_terminal(run, db, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    (found,) = run("sex", "--db", db, "--json").json
    assert (found["final_sex"], found["final_sex_basis"], found["sex"]) == ("F", "molecular", "M")
    assert "--prior-male" in found["calibration"]
    shown, checked = run("sex", "--db", db), run("check", "--db", db)
    assert shown.out.splitlines()[2].split()[:4] == ["1", "F", "molecular", "M"]
    assert "1 burial: 1 female; 1 flag." in shown.out
    assert "--prior-male" in shown.err
    assert "--prior-male" not in run("sex", "--db", db, "--prior-male", 0.95).err
    assert "sex_conflict" in checked.out
    assert max(map(len, (shown.out + checked.out).splitlines())) < 80


@pytest.mark.parametrize("command", [("export",), ("sex", "-o")])
def test_dna_outranks_size_in_every_file(run, db, tmp_path, command):
    for suffix in ("csv", "xlsx", "pdf"):
        assert run(*command, tmp_path / f"out.{suffix}", "--db", db).status == 0
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["burials" if command == ("export",) else RESULTS_SHEET]
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        rows = next(csv.DictReader(file)), dict(zip(*sheet.values, strict=True))
    for row in rows:
        assert [row[f"fieldsex_{name}"] for name in ("final_sex", "final_sex_basis", "sex")] == ["F", "molecular", "M"]
        assert "--prior-male" in row["fieldsex_calibration"]
    text = " ".join(" ".join(page.extract_text() for page in PdfReader(tmp_path / "out.pdf").pages).split())
    assert "0 male, 1 female" in text
    assert "F (DNA or peptides)" in text
    assert "Calibration assumes that both sexes were buried here." in text
    assert not any(words in text for words in ("--prior-male", "in the app", "Check the entries"))


def test_animal_bone_is_printed_as_such_and_not_counted(tmp_path):
    export(assess([burial(femur(), Fragment("tibia", species="cattle"))]), tmp_path / "out.pdf")
    text = " ".join(" ".join(page.extract_text() for page in PdfReader(tmp_path / "out.pdf").pages).split())
    assert "listed but not counted: 1 fragment" in text
    assert "animal bone (cattle)" in text


def test_one_site_or_burial_has_the_estimates_that_it_has_in_the_whole_season():
    season = [Burial(str(n), (femur(44.0 + n, 430.0 + 8 * n),), Site("AB"[n % 2]), "inhumation") for n in range(10)]
    whole = assess_selection(season)[0].estimates[0].p_male
    assert assess_selection(season, site="A")[0].estimates[0].p_male == pytest.approx(whole)
    assert assess_selection(season, "0")[0].estimates[0].p_male == pytest.approx(whole)


def test_each_published_method_that_answers_has_its_columns(run, tmp_path):
    (tmp_path / "in.csv").write_text("burial,rite,radius_head_max\n1,cremation,22\n")
    (entry,) = run("sex", tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--json").json
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert {name: row[f"fieldsex_{name}_sex"] for name in ("crisp", "cutoff", "logistic")} == {
        name: result["sex"] for name, result in entry["published"].items()
    }
    assert entry["published"]["cutoff"]["traits"] == {"radius_head_max": "M"}
