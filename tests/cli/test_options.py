"""The options that fill in what a file leaves out: --age and --region."""

import io

import pytest

from fieldsex.storage import Season


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("burial,rite,age,femur_head_diameter\n1,inhumation,,52\n2,inhumation,adult,52\n")


def regions():
    with Season.open("season.db") as season:
        return [site.region for site in season.sites()]


def test_age_fills_only_blank_ages(run):
    assert run("import", "in.csv", "--age", "child").status == 0
    for found in (run("sex", "in.csv", "--age", "child", "--json"), run("sex", "--json")):
        assert [one["sex"][0] for one in found.json] == ["n", "M"]


def test_a_new_season_says_how_to_set_its_region_and_that_works(run):
    assert "--region" in run("import", "in.csv").err
    assert run("import", "in.csv", "--region", "Europe").status == 0
    assert regions() == ["europe"]


def test_an_unknown_region_starts_no_season(run, tmp_path):
    assert run("import", "in.csv", "--region", "atlantis").status == 2
    assert not (tmp_path / "season.db").exists()


def test_a_new_season_asks_for_its_region_at_a_terminal(run, monkeypatch):
    monkeypatch.setattr("fieldsex.cli.opening._can_ask", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO("atlantis\nafrica\n"))
    assert "no region called 'atlantis'" in run("import", "in.csv").err
    assert regions() == ["africa"]
