from dataclasses import replace

import pytest

from fieldsex.demo import simulate_burials
from fieldsex.records.burial import Individual
from fieldsex.storage import Season
from tests.builders import full_burial, labelled_urn, radius_head
from tests.storage.season_edits import correct, edit, exchange, list_values, only_burial

SHEET = "site,grave,rite,radius_head_max,patella_thickness\nNarde,12,cremation,{},15\n"


@pytest.fixture
def sheet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "graves.csv").write_text(SHEET.format(19.8))
    return tmp_path / "graves.csv"


def test_import_correct_and_import_again(sheet, run):
    assert "Would add 1 burial" in run("import", sheet, "--dry-run").out
    assert list(sheet.parent.iterdir()) == [sheet]
    first = run("import", sheet)
    assert (first.status, "2 measurements" in first.out, "Started the season" in first.err) == (0, True, True)
    with Season.open("season.db") as season:
        corrected = correct(season, 19.5)
    assert run("import", sheet).out == "Nothing new: the season is unchanged.\nKept 1 correction made in the season.\n"
    assert (run("check").status, run("check", "--json").json) == (0, [])
    sheet.write_text(SHEET.format(18))
    assert "Raised 1 conflict" in run("import", sheet).out
    checked = run("check")
    assert (checked.status, "is given as 19.5 and as 18." in " ".join(checked.out.split())) == (1, True)
    assert "Replaced 1 value" in run("import", sheet, "--update").out
    with Season.open("season.db") as season:
        assert list_values(only_burial(season)) == [[(18, "exact")], [(15, "exact")]]
        assert [f.number for f in only_burial(season).fragments] == [f.number for f in corrected.fragments]


def test_check_lists_open_flags(sheet, run):
    sheet.write_text(SHEET.format(198))
    run("import", sheet)
    checked = run("check", "--json")
    assert (checked.status, [(x["site"], x["burial"], x["kind"]) for x in checked.json]) == (
        1,
        [("Narde", "12", "implausible")],
    )


def test_one_bad_table_imports_nothing_and_starts_no_season(sheet, run):
    sheet.with_name("bad.xlsx").write_text("no workbook")
    assert run("import", sheet, "bad.xlsx").status == 2
    assert run("check").status == 2
    assert not sheet.with_name("season.db").exists()


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_the_catalogue_gives_back_the_records_and_changes_nothing_at_home(pair, tmp_path, run, suffix):
    a, b = pair
    a.import_burials(simulate_burials(12, 3))
    a.save(None, replace(full_burial(), site=replace(full_burial().site, reference="")), "Add")
    for season in pair:
        season.save(None, labelled_urn("twice", radius_head(20, individual="1")), "Add")
    exchange(a, b)
    twice = next(burial for burial in a.burials() if burial.label == "twice")
    correct(a, 21, twice)
    correct(b, 22, twice)
    exchange(a, b)
    edit(a, a.burials()[0], individuals=(*a.burials()[0].individuals, Individual("with no bones")))
    catalogue, fresh, end = tmp_path / f"catalogue{suffix}", tmp_path / "fresh.db", a.log.find_last_arrival()
    assert run("export", catalogue, "--db", a.path).status == 0
    assert run("import", catalogue, "--db", a.path).out == "Nothing new: the season is unchanged.\n"
    assert a.log.find_last_arrival() == end
    assert run("import", catalogue, "--db", fresh).status == 0
    with Season.open(fresh) as season:
        assert season.burials() == a.burials()
