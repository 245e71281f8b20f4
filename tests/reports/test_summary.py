"""The summary's figures, recomputed from the workbook's records, and the sheet of people and the SQLite file."""

import csv
import random
import sqlite3
from contextlib import closing
from dataclasses import replace

import pandas as pd
import pytest
from openpyxl import load_workbook

from fieldsex.anatomy.skeleton import SKELETON
from fieldsex.assessment import assess
from fieldsex.records.burial import Burial, Fragment, Individual, Measurement, Weights
from fieldsex.records.dentition import Tooth
from fieldsex.records.inventory import Inventory
from fieldsex.records.pathology import Lesion
from fieldsex.records.site import Site
from fieldsex.reports import export
from fieldsex.reports.burial_text import describe_burial
from fieldsex.reports.content import SkeletonDiagram, TextTable
from fieldsex.reports.summary_text import describe_summary

SITE = Site("S", region="europe")
RITES = {"cremation": "Cremated", "inhumation": "Inhumed", "disarticulated": "Loose bone"}
SEXES = {"M": "male", "F": "female"}


def skeleton(label, chance):
    size = chance.gauss(1, 0.06)
    femur = (Measurement("femur_length", round(440 * size)), Measurement("femur_head_diameter", round(44 * size, 1)))
    notch = (Measurement("sciatic_notch", float(chance.randint(1, 5))),)
    ticks = {bone: "whole" if bone.element == "femur" or chance.random() < 0.8 else "absent" for bone in SKELETON}
    states, entries = ("in jaw", "in jaw", "loose", "lost in life"), ("", "absent", "present", "not observable")
    teeth = [Tooth(number, chance.choice(states)) for number in ("11", "16", "36", "47")]
    teeth = [replace(one, caries=chance.choice(entries)) if one.is_present else one for one in teeth]
    return Burial(
        label,
        (Fragment("femur", "left", femur), Fragment("os_coxae", "left", notch)),
        SITE,
        "inhumation",
        (Individual("1", chance.choice(("20-25", "40-45", "55-65", "adult", ""))),),
        inventories=(Inventory().with_states(ticks),),
        teeth=tuple(teeth),
        lesions=(Lesion("trauma", "femur", "left"),) * chance.choice((0, 0, 1, 2)),
        phase=chance.choice(("1", "2", "")),
    )


@pytest.fixture(scope="module")
def findings():
    """A simulated season of all three rites."""
    chance = random.Random(4)
    burials = [skeleton(str(n), chance) for n in range(24)]
    for n in range(6):
        head = Fragment("radius", "left", (Measurement("radius_head_max", 16.0 + n),))
        weights = (Weights("1", 100.0 * n, 50.0, 20.0), Weights("2", 80.0, None if n == 5 else 40.0, 10.0))
        burials.append(Burial(f"U{n}", (head,), SITE, "cremation", weights=weights, phase="1"))
    loose = (Fragment("femur", "right", landmarks=("head",), count=3), Fragment("tibia", "left", landmarks=("distal",)))
    return assess([*burials, Burial("Pit", loose, SITE, "disarticulated")])


@pytest.fixture(scope="module")
def workbook(findings, tmp_path_factory):
    export(findings, path := tmp_path_factory.mktemp("summary") / "out.xlsx")
    return path


@pytest.fixture(scope="module")
def sheets(workbook):
    return pd.read_excel(workbook, sheet_name=None, dtype={"burial": str, "phase": str})


@pytest.fixture(scope="module")
def tables(findings):
    """The summary's tables by their section."""
    sections = describe_summary(findings)
    return {title: [one for one in contents if isinstance(one, TextTable)] for title, contents in sections}


def read_row(table, *start):
    (row,) = (row for row in (*table.rows, *table.totals) if tuple(row[: len(start)]) == start)
    return dict(zip((column.title for column in table.columns), row, strict=True))


def test_people_add_up_to_the_mni_in_every_table(tables, sheets):
    burials = sheets["burials"].fillna({"phase": ""})
    mni = burials.fieldsex_mni.sum()
    assert len(sheets["people"]) == mni
    for table in tables["Burials and people"]:
        assert sum(int(row[2]) for row in table.rows) == mni
        for _, _, people, *counts in (*table.rows, *table.totals):
            assert sum(map(int, counts[:3])) == sum(map(int, counts[3:])) == int(people)
    expected = {"People by age and sex": mni} | {
        RITES[rite]: own.fieldsex_mni.sum() for rite, own in burials.groupby("rite")
    }
    for phase, own in burials.groupby("phase"):
        expected[f"Phase {phase}" if phase else "No phase"] = own.fieldsex_mni.sum()
    assert {
        one.caption.partition(". ")[2]: sum(int(row[-1]) for row in one.rows) for one in tables["People by age and sex"]
    } == expected


def test_age_by_sex_is_that_of_the_sheet_of_people(tables, sheets):
    people, everyone = sheets["people"], tables["People by age and sex"][0]
    for (age, sex), count in people.groupby(["fieldsex_age_class", "fieldsex_final_sex"]).size().items():
        assert read_row(everyone, "Adult, unclassed" if age == "adult" else age.capitalize())[sex.capitalize()] == str(
            count
        )
    classes = {"20-25": "young adult", "40-45": "middle adult", "55-65": "old adult"}
    typed = people[people.age.isin(classes)]
    assert list(typed.age.map(classes)) == list(typed.fieldsex_age_class)


def test_stature_is_that_of_the_sheet_of_people(tables, sheets):
    people = sheets["people"].query("rite == 'inhumation'")
    for sex, own in people.groupby(people.fieldsex_final_sex.str[0].map(SEXES)):
        row, statures = read_row(tables["Stature"][0], "Inhumed", sex), own.fieldsex_stature_cm.dropna()
        assert row["People"] == f"{len(statures)} of {len(own)}"
        found = [float(row[title]) for title in ("Mean", "SD", "Min", "Max")]
        assert found == pytest.approx(list(statures.agg(["mean", "std", "min", "max"])), abs=0.11)


def test_cremation_weights_leave_out_what_was_not_weighed_in_full(tables, sheets):
    spits = sheets["weights"].set_index("burial")[["over_10_g", "from_5_to_10_g", "from_2_to_5_g"]]
    totals = spits.sum(axis=1, skipna=False).groupby("burial").sum(min_count=2).dropna()
    row = read_row(tables["Weights of cremated bone"][0], "All")
    assert (row["Burials"], row["Mean"], row["SD"]) == ("5 of 6", f"{totals.mean():.0f}", f"{totals.std():.0f}")


def test_dental_disease_has_its_denominators(tables, sheets):
    teeth = sheets["teeth"].merge(sheets["burials"][["burial", "phase"]])
    for name, own in (("Inhumed", teeth), ("Inhumed: Phase 1", teeth[teeth.phase == "1"])):
        row, lost = read_row(tables["Dental disease"][0], name), own.state == "lost in life"
        assert row["Caries"][0] == f"{sum(own.caries == 'present')}/{sum(~lost & (own.caries != 'not observable'))}"
        assert row["Lost in life"][0] == f"{sum(lost)}/{sum(own.state != 'loose')}"
        assert row["Calculus"] == "–"


def test_lesions_are_counted_per_person_and_per_bone(tables, sheets):
    per_person, per_bone = tables["Lesions"]
    affected = sheets["lesions"].burial.nunique()
    assert affected < len(sheets["lesions"])
    assert read_row(per_person, "Inhumed")["Trauma"][0] == f"{affected}/24"
    femora = sheets["inventories"].bones.str.count("femur: whole").sum()
    assert [row[:4] for row in per_bone.rows] == [["Femur", "trauma", str(affected), str(femora)]]


@pytest.mark.parametrize(("sides", "observed"), [(("",), "2"), (("left", "left"), "2")])
def test_a_ticked_bone_is_observed_once_beside_unsided_or_mixed_fragments(sides, observed):
    heads = tuple(Fragment("femur", side, (Measurement("femur_head_diameter", 45.0),)) for side in sides)
    ticks = Inventory().with_states(dict.fromkeys(SKELETON, "whole"))
    found = assess([Burial("1", heads, SITE, "inhumation", inventories=(ticks,), lesions=(Lesion("trauma", "femur"),))])
    assert dict(describe_summary(found))["Lesions"][-1].rows[0][3] == observed
    assert "Skeleton" in dict(describe_burial(found[0]))


def test_the_list_of_individuals_has_everyone(tables, sheets):
    (register,) = tables["List of individuals"]
    assert sorted(row[0] for row in register.rows) == sorted(sheets["people"].burial)


def test_the_sheet_of_people_gives_the_same_estimates_alone(run, findings, workbook, tmp_path):
    with (tmp_path / "people.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(load_workbook(workbook)["people"].values)
    again = {one["burial"]: one for one in run("sex", tmp_path / "people.csv", "--json").json}
    for one in findings[:-1]:
        assert again[one.burial.label]["p_male"] == pytest.approx(one.estimates[0].p_male, abs=1e-6)


def test_an_entry_has_a_diagram_one_total_row_or_counts(findings):
    grave, urn, pit = (dict(describe_burial(findings[index])) for index in (0, 24, -1))
    assert isinstance(grave["Skeleton"][0], SkeletonDiagram)
    assert " · stature " in grave["Individual"][0]
    assert [row[0] for row in (*urn["Weights (g)"][0].rows, *urn["Weights (g)"][0].totals)] == [
        "1",
        "2",
        "All",
        "share",
    ]
    assert ["femur head", "–", "3", "–"] in pit["Loose bone"][0].rows


def test_sqlite_has_related_tables(findings, awkward, tmp_path):
    season = assess([*(one.burial for one in findings), *awkward])
    for _ in range(2):  # its own file is replaced
        export(season, tmp_path / "out.sqlite")
    with closing(sqlite3.connect(tmp_path / "out.sqlite")) as database:

        def ask(query):
            return database.execute(query).fetchall()

        assert ask("PRAGMA foreign_key_check") == []
        assert (
            ask("SELECT count(*) FROM person") == ask("SELECT sum(mni) FROM burial") == [(sum(a.mni for a in season),)]
        )
        assert ask("SELECT label, easting, northing FROM burial WHERE level > 0") == [
            ("=1+1", -512345.678, 6123456.789)
        ]
        assert ask("SELECT count(*) FROM tooth") == [(sum(len(one.burial.teeth) for one in season),)]
        assert ask("SELECT count(*) FROM lesion WHERE person_id IS NULL") == [(0,)]
        assert ask("SELECT DISTINCT unit FROM measurement WHERE key = 'sciatic_notch'") == [(None,)]
        assert ask("SELECT 1 FROM sqlite_master WHERE name = 'revision'") == []


def test_blank_forms_are_a_pdf(run, tmp_path):
    assert run("template", tmp_path / "forms.pdf").status == 0
    assert (tmp_path / "forms.pdf").read_bytes().startswith(b"%PDF")


def test_one_spits_fractions_are_not_shares_of_the_whole_burial():
    weights = (Weights("2", 310.0, 122.0, 40.0), Weights("", 512.0, total=1450.0))
    (table,) = dict(describe_burial(assess([Burial("1", rite="cremation", weights=weights)])[0]))["Weights (g)"]
    assert [row[:5] for row in table.totals] == [["All", "512.0", "≥122.0", "≥40.0", "1450.0"]]


def test_teeth_that_have_not_erupted_are_not_observed_for_caries():
    teeth = (Tooth("55", "in jaw", caries="present"), Tooth("65", "erupting"), Tooth("75", formation="R1/4"))
    (table,) = dict(describe_summary(assess([Burial("1", rite="inhumation", teeth=teeth)])))["Dental disease"]
    assert table.rows[0][1][0] == "1/1"
