"""A spreadsheet is sorted, added to and corrected between imports. The season must end as the sheet is."""

import random

import pytest

from fieldsex import assess, read_table
from fieldsex.records.site import Site
from fieldsex.storage import Season
from tests.builders import labelled_urn, radius_head
from tests.storage.season_edits import list_values, only_burial

BONES = "burial,individual,fragment,element,side,radius_head_max"
PEOPLE = "burial,radius_head_max,patella_thickness,sex"


@pytest.fixture
def take_in(season, tmp_path):
    def take_in(*lines, name="graves.csv", into=season, **options):
        (tmp_path / name).write_text("\n".join(lines))
        take_in.table = read_table(tmp_path / name, condition="calcined")
        return into.import_burials(take_in.table, summary=f"Import {name}", **options)

    return take_in


def row(value, side="L", individual="", number="", burial="1"):
    return f"{burial},{individual},{number},radius,{side},{value}"


def findings(burials):
    """Whatever the individuals are called, and in whatever order."""
    return {
        one.burial.label: (
            one.mni,
            sorted(take.value for fragment in one.burial.fragments for take in fragment.measurements),
            sorted((e.sex, round(e.p_male or 0, 9), e.record.sex if e.record else "") for e in one.estimates),
        )
        for one in assess(burials)
    }


@pytest.mark.parametrize("layout", ["bones", "people"])
@pytest.mark.parametrize("seed", range(8))
def test_after_sorting_inserting_and_correcting_the_season_is_the_sheet(take_in, layout, seed):
    chance, season = random.Random(seed), Season.open_in_memory()
    sizes = iter(chance.sample(range(1500, 2200), 60))

    def new_row():
        burial, size = chance.choice("12"), next(sizes) / 100
        if layout == "bones":
            return [burial, "", "", "radius", chance.choice("LR"), size]
        return [burial, size, chance.choice(["", round(size * 0.8, 3)]), chance.choice("MF")]

    header, rows = BONES if layout == "bones" else PEOPLE, [new_row()]
    for _ in range(10):
        if correcting := chance.random() < 0.3:
            chance.choice(rows)[5 if layout == "bones" else 1] = next(sizes) / 100
        else:
            rows.append(new_row())
        chance.shuffle(rows)
        lines = header, *(",".join(map(str, cells)) for cells in rows)
        take_in(*lines, into=season, update=correcting)
        assert (findings(season.burials()), season.conflicts()) == (findings(take_in.table), [])
        end = season.log.find_last_arrival()
        take_in(*lines, into=season, name="renamed.csv")
        assert season.log.find_last_arrival() == end


def test_a_bag_number_stays_with_its_bone_when_rows_move(season, take_in):
    take_in(BONES, row(19.8), row(16.9))
    before = only_burial(season).fragments
    take_in(BONES, row(18), row(16.9), row(19.8), update=True)
    assert only_burial(season).fragments[:2] == before


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([row(19.8), row(16.9)], [row(16.9, individual="2"), row(19.8, individual="1")]),
        ([row(19.8, side="")], [row(19.8)]),
        ([row(19.8)], [row(19.8, side="R")]),
        ([row(19.8)], [row(19.8, number="17")]),
    ],
    ids=["sorted in the sheet", "side filled in", "side corrected", "numbered"],
)
def test_a_bone_that_is_described_anew_is_not_doubled(season, take_in, before, after):
    def bones(burial):
        return sorted((f.measurements[0].value, f.side, f.individual, f.number == "17") for f in burial.fragments)

    take_in(BONES, *before)
    take_in(BONES, *after, update=True)
    assert bones(only_burial(season)) == bones(take_in.table[0])
    assert not take_in(BONES, *before).changed
    take_in(BONES, *(line.replace("19.8", "20.1") for line in after), update=True)
    assert bones(only_burial(season)) == bones(take_in.table[0])


@pytest.mark.parametrize("other", [row(19.8, side="R"), row(19.8, individual="2")])
def test_in_another_file_a_bone_of_the_same_size_is_another_bone(season, take_in, other):
    take_in(BONES, row(19.8))
    take_in(BONES, other, name="second.csv")
    assert (list_values(only_burial(season)), season.conflicts()) == ([[(19.8, "exact")]] * 2, [])


def test_what_the_file_no_longer_has_is_kept_and_named(season, take_in):
    take_in(BONES, row(19.8), row(16.9), row(18, burial="2"))
    before = season.burials()
    said = str(take_in(BONES, row(16.9), update=True))
    assert season.burials() == before
    assert f"still in the season: Burial 1, left radius {before[0].fragments[0].number}; Burial 2." in said
    assert "No longer" not in str(take_in(BONES, row(16.9), name="second.csv"))


def test_a_sheet_with_no_site_or_another_spelling_joins_the_seasons_burial(season, take_in):
    season.save(None, labelled_urn("1", radius_head(20, side="right")), "Add")
    assert "2 burials with no site in the file: taken as site Narde" in str(take_in(BONES, row(19), row(18, burial=2)))
    assert not take_in(f"site,{BONES}", f"NARDE,{row(19)}").changed
    season.save(None, labelled_urn("9", site=Site("Este")), "Add")
    assert not take_in(BONES, row(19), row(18, burial=2)).changed
    assert [(b.site.code, len(b.fragments)) for b in season.burials()] == [("Este", 0), ("Narde", 2), ("Narde", 1)]


def test_a_season_made_from_the_catalogue_knows_the_sheet_again(season, take_in):
    take_in(BONES, row(19.8), row(16.9))
    copy = Season.open_in_memory()
    copy.import_burials(season.burials())
    assert not take_in(BONES, row(19.8), row(16.9), into=copy).changed


def test_a_renamed_sheet_with_no_burial_column_is_pointed_out(take_in):
    lines = "radius_head_max", "19.8", "16.9"
    assert ["twice" in str(take_in(*lines)) for _ in range(2)] == [False, False]
    assert "If that is graves.csv under another name" in str(take_in(*lines, name="graves (1).csv"))
