"""What a released version wrote opens whole, and what a newer one wrote is refused.

The files in formats/0001 hold simulated and invented burials, and were written by version 0.1.0. Never rewrite them.
"""

import dataclasses
import json
import shutil
from pathlib import Path

import pytest

import fieldsex
from fieldsex import FieldsexError, Season, assess, read_table
from fieldsex.storage import backups
from fieldsex.storage.possible_repeats import POSSIBLE_REPEAT
from fieldsex.storage.snapshot_merge import merge
from tests.builders import labelled_urn, radius_head
from tests.storage.season_edits import add

FORMAT_0001 = Path(__file__).with_name("formats") / "0001"
EXPECTED = json.loads((FORMAT_0001 / "expected.json").read_text("utf-8"))


def holds(found, expected):
    """Say whether two values are equal, but for fields that later versions have added."""
    if isinstance(expected, dict):
        # Where nobody chose, 0.1.0 did not calibrate, and later versions do.
        return all(holds(found[name], value) for name, value in expected.items() if name != "calibrated")
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(holds, found, expected))
    return found == expected


def assert_whole(burials):
    assert holds([dataclasses.asdict(burial) for burial in burials], EXPECTED["burials"])
    assert all(burial.site.calibrated for burial in burials)


def test_a_season_opens_whole_and_is_backed_up_first(tmp_path):
    with Season.open(shutil.copy(FORMAT_0001 / "season.db", tmp_path)) as season:
        assert_whole(season.burials())
    assert [backup.occasion for backup in backups.list_backups(season.path)] == ["before migration"]


def test_a_snapshot_merges_whole(season, tmp_path):
    (tmp_path / "stick").mkdir()
    shutil.copy(FORMAT_0001 / "snapshot.fieldsex", tmp_path / "stick")
    assert merge(season, tmp_path / "stick").warnings == []
    assert_whole(season.burials())


@pytest.mark.parametrize("name", ["catalogue.xlsx", "catalogue.csv"])
def test_a_catalogue_is_read_whole(name):
    assert_whole(read_table(FORMAT_0001 / name).burials)


def test_a_trained_reference_gives_the_same_estimates():
    burials = read_table(Path(fieldsex.__file__).parent / "examples" / "known_sex.csv")[:5]
    findings = assess(burials, reference=FORMAT_0001 / "reference", calibrate=False)
    assert [found.estimates[0].p_male for found in findings] == pytest.approx(EXPECTED["p_male"])


def test_a_season_with_conflicts_deletions_and_an_undo_opens_whole(tmp_path):
    with Season.open(shutil.copy(FORMAT_0001 / "conflicts.db", tmp_path)) as season:
        found = {
            "burials": season.burials(),
            "conflicts": [conflict for conflict in season.conflicts() if conflict.field != POSSIBLE_REPEAT],
            "deleted": season.deleted(),
            "history": season.history(season.headers()[0].id),
        }
        assert [conflict.burial for conflict in season.conflicts() if conflict.field == POSSIBLE_REPEAT] == ["3"]
        expected = json.loads((FORMAT_0001 / "conflicts.json").read_text("utf-8"))
        assert holds({name: [dataclasses.asdict(value) for value in found[name]] for name in found}, expected)
        assert (
            len(add(season, radius_head(20), to=found["burials"][0]).fragments)
            == len(found["burials"][0].fragments) + 1
        )


@pytest.mark.parametrize(
    ("known", "unknown"),
    [('"is":"fragment"', '"is":"isotope"'), ('"side"', '"colour_code"'), ("radius_head_max", "radius_girth")],
    ids=["kind", "field", "measurement"],
)
def test_a_newer_record_is_refused_and_never_dropped(season, known, unknown):
    season.save(None, labelled_urn("1", radius_head(20)), "Add")
    season.log.database.execute("UPDATE revision SET records = replace(records, ?, ?)", (known, unknown))
    with Season.open(season.path) as newer, pytest.raises(FieldsexError, match="does not know.*same version"):
        newer.burials()
