"""What the laptops disagree on, or one of them lacks, is never printed as settled."""

import shutil
from dataclasses import replace

import pytest
from pypdf import PdfReader

from fieldsex import read_table
from fieldsex.records.burial import Individual, Weights
from fieldsex.records.site import Site
from fieldsex.storage import Season
from fieldsex.sync import sync
from tests.builders import labelled_urn, radius_head
from tests.storage.season_edits import correct, edit, exchange, list_values, only_burial


def printed(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def test_a_disputed_field_is_blank_and_every_output_says_why(pair, tmp_path, run):
    a, b = pair
    a.save(None, labelled_urn("1", radius_head(20), individuals=(Individual("1"),)), "Add")
    exchange(a, b)
    for season, sex, grams in ((a, "M", 111.0), (b, "F", 222.0)):
        person = replace(only_burial(season).individuals[0], conclusion=sex)
        edit(season, individuals=(person,), weights=(Weights(skull=grams),), area=f"Trench {sex}")
    exchange(a, b)
    burial = only_burial(a)
    assert (burial.area, burial.individuals[0].conclusion, burial.weights[0].skull) == ("", "", None)
    assert burial.unsettled == tuple(conflict.message for conflict in a.conflicts())
    warning = "3 conflicts between two entries, in burial 1"
    assert [said.startswith(warning) for said in sync(a, tmp_path).warnings] == [True]
    for command in (["sex"], ["sex", "-o", tmp_path / "sexed.pdf"], ["export", tmp_path / "out.csv"]):
        assert run(*command, "--db", a.path).err.count(warning) == 1
    pdf, archive = printed(tmp_path / "fieldsex-catalogue.pdf"), (tmp_path / "out.csv").read_text("utf-8")
    assert all(said in pdf and said in archive for said in burial.unsettled)
    assert (warning in pdf, pdf.count("Trench M"), pdf.count("Trench F")) == (True, 1, 1)
    assert len(edit(a, area="Trench 3").unsettled) == 2


@pytest.mark.parametrize(("choice", "left"), [(0, "exact"), (1, None)])
def test_a_conflict_that_came_by_a_catalogue_is_listed_and_can_be_settled(pair, tmp_path, run, choice, left):
    a, b = pair
    a.save(None, labelled_urn("1", radius_head(20)), "Add")
    exchange(a, b)
    correct(a, 21), correct(b, 22)
    exchange(a, b)
    run("export", tmp_path / "out.xlsx", "--db", a.path)
    copy, merged = Season.open_in_memory(), Season.open_in_memory()
    for season in (copy, merged):
        season.import_burials(read_table(tmp_path / "out.xlsx"))
    [conflict], [[(value, _)]] = copy.conflicts(), list_values(only_burial(copy))
    copy.settle(conflict, choice)
    assert (list_values(only_burial(copy)), copy.conflicts()) == ([[(value, left)] if left else []], [])
    a.settle(a.conflicts()[0], 1)
    exchange(a, merged)
    assert (list_values(only_burial(merged)), merged.conflicts()) == ([[(43 - value, "exact")]], [])


def test_a_laptop_without_the_sites_reference_works_and_says_what_it_used(season, tmp_path, run):
    season.save(
        None, labelled_urn("1", radius_head(20), radius_head(16), site=Site("Narde", reference="elsewhere")), "Add"
    )
    checked, exported = run("check", "--db", season.path), run("export", tmp_path / "out.pdf", "--db", season.path)
    assert (checked.status, exported.status, "duplicate" in checked.out) == (1, 0, True)
    for text in (checked.err, exported.err, printed(tmp_path / "out.pdf")):
        assert "(elsewhere) is not on this laptop" in text
    synced = sync(season, tmp_path)
    assert (synced.snapshot.exists(), synced.reports, "not on this laptop" in str(synced)) == (True, [], True)


def test_a_cloned_laptop_is_noticed_and_takes_letters_of_its_own(open_on, tmp_path):
    a = open_on("a")
    letters = a.laptop
    shutil.copytree(tmp_path / "a" / "home", tmp_path / "b" / "home")
    b = open_on("b")
    a.save(None, labelled_urn("1", radius_head(20)), "Add")
    b.save(None, labelled_urn("2", radius_head(16)), "Add")
    sync(a, tmp_path)
    assert f"both wrote {letters}1 on a bag" in str(sync(b, tmp_path))
    assert not b.save(None, labelled_urn("3", radius_head(18)), "Add").fragments[0].number.startswith(letters)
    assert (len(b.burials()), sync(b, tmp_path).warnings) == (3, [])


@pytest.mark.parametrize("code", ["", "NARDE"])
def test_one_site_under_two_spellings_is_pointed_out(pair, tmp_path, code):
    a, b = pair
    a.save(None, labelled_urn("1"), "Add")
    b.save(None, labelled_urn("1", site=Site(code)), "Add")
    sync(a, tmp_path)
    assert "they now count twice" in str(sync(b, tmp_path))
