import pytest

TABLE = """burial,rite,element,side,femur_length,tibia_length
[/]pit,inhumation,femur,L,470,
[/]pit,inhumation,femur,L,405,
[/]pit,inhumation,femur,R,468,
[/]pit,inhumation,tibia,L,,335
2,inhumation,femur,R,406,
"""


@pytest.fixture
def table(tmp_path):
    (tmp_path / "bones.csv").write_text(TABLE)
    return tmp_path / "bones.csv"


def test_mixed_burials_are_sorted_and_the_others_counted(run, table):
    done = run("sort", table)
    assert done.status == 0 and "nothing to sort: 1 of 2" in done.err
    assert "Burial [/]pit: 2 individuals" in done.out and "likelier from one person" in done.out


def test_json_gives_each_fragments_individual(run, table):
    (found,) = run("sort", table, "--json").json["burials"]
    assert [fragment["individual"] for fragment in found["fragments"]] == ["1", "2", "1", "2"]
    assert all(0.9 < fragment["probability"] <= 1 for fragment in found["fragments"])


def test_a_partner_is_found_in_another_burial(run, table):
    best = run("sort", table, "--burial", "2", "--across", "--json").json["pairs"][0]
    assert (best["partner"]["burial"], best["rank"]) == ("[/]pit", 1) and best["bayes_factor"] > 3


def test_the_season_is_sorted_when_no_file_is_named(run, table, tmp_path):
    run("import", table, "--db", tmp_path / "season.db")
    (found,) = run("sort", "--db", tmp_path / "season.db", "--burial", "[/]pit", "--json").json["burials"]
    assert found["individuals"] == ["1", "2"]


def test_an_unknown_burial_is_an_error(run, table):
    done = run("sort", table, "--burial", "9")
    assert done.status == 2 and "no burial '9'" in done.err
