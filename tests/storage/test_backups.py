import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from fieldsex.errors import FieldsexError
from fieldsex.files import find_home_folder
from fieldsex.storage import Season, backups
from tests.builders import labelled_urn, radius_head
from tests.storage.season_edits import add, only_burial


@pytest.fixture
def path(tmp_path):
    """A season that was closed with one bone, and again with two."""
    with Season.open(tmp_path / "season.db", create=True) as season:
        season.save(None, labelled_urn("1", radius_head(20)), "First bone")
    with Season.open(season.path) as season:
        add(season, radius_head(16))
    return season.path


def numbers(path):
    with Season.open(path) as season:
        return [int(fragment.number[4:]) for fragment in only_burial(season).fragments]


def test_restoring_keeps_the_file_it_replaces_and_gives_no_number_twice(path, run):
    listed = run("restore", "--db", path).out.splitlines()
    assert (len(listed), listed[-1].split()[0], listed[-1].endswith("First bone")) == (4, "1", True)
    assert "before-restore" in run("restore", 1, "--db", path).out
    with Season.open(path) as season:
        add(season, radius_head(18))
    assert numbers(path) == [1, 3]
    assert run("restore", 3, "--db", path).status == 0
    assert numbers(path) == [1, 2]


@pytest.mark.parametrize("mishap", ["damaged", "lost"])
def test_a_damaged_or_lost_season_is_restored(path, run, mishap):
    path.write_bytes(b"ruined" * 1000) if mishap == "damaged" else path.unlink()
    Path(f"{path}-journal").write_bytes(b"left by a crash")
    assert run("check", "--db", path).status == 2
    assert run("restore", 2, "--db", path).status == 0
    assert not Path(f"{path}-journal").exists()
    assert numbers(path) == [1, 2]
    assert (backups.list_backups(path)[0].path.read_bytes() == b"ruined" * 1000) == (mishap == "damaged")


def test_a_damaged_or_unknown_backup_replaces_nothing(path, run):
    first = backups.list_backups(path)[-1].path
    first.write_bytes(first.read_bytes()[:9000])
    assert "cannot be read" in run("restore", "--db", path).out
    assert [run("restore", number, "--db", path).status for number in (1, 99)] == [2, 2]
    assert numbers(path) == [1, 2]


def test_a_season_is_not_silently_swapped_under_an_open_program(path):
    with Season.open(path) as season, pytest.raises(FieldsexError, match="replaced while it was open|Close fieldsex"):
        backups.restore(path, 1)
        add(season, radius_head(18))


def test_the_backup_from_before_a_sync_is_marked_so_even_if_nothing_has_changed(path):
    with Season.open(path) as season:
        season.back_up("before sync")
    assert [backup.occasion for backup in backups.list_backups(path)] == ["before sync", "closing"]


def test_backups_roll_and_keep_the_last_of_each_day(path, monkeypatch):
    class Clock(datetime):
        times = (datetime(2099, 1, 1) + timedelta(hours=8 * n) for n in range(1000))

        @classmethod
        def now(cls):
            return next(cls.times)

    monkeypatch.setattr(backups, "datetime", Clock)
    monkeypatch.setattr(backups, "KEPT", 3)
    with Season.open(path) as season:
        season.back_up("before migration")
        for _ in range(14):
            add(season, radius_head())
            season.back_up("before sync")
    assert [backup.number for backup in backups.list_backups(path)] == [17, 16, 15, 14, 11, 3]


def test_numbers_go_on_from_the_season_when_the_laptops_own_count_was_put_back(path):
    with closing(sqlite3.connect(find_home_folder() / "laptop.db")) as record, record:
        record.execute("UPDATE laptop SET numbered = 0")
    with Season.open(path) as season:
        add(season, radius_head())
    assert numbers(path) == [1, 2, 3]


def test_reading_makes_no_backup(path):
    assert (numbers(path), len(backups.list_backups(path))) == ([1, 2], 2)
