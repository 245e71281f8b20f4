import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from fieldsex.demo import simulate_burials
from fieldsex.errors import FieldsexError
from fieldsex.storage import Season
from fieldsex.storage import database as file
from tests.builders import labelled_urn, radius_head
from tests.storage.season_edits import add, list_values, only_burial


def sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_a_copy_taken_while_the_season_is_open_holds_everything(season, tmp_path):
    burial = season.save(None, labelled_urn("1", radius_head(20)), "Add")
    with Season.open(shutil.copy(season.path, tmp_path / "50% #1 Τάφοι.db")) as copy:
        assert only_burial(copy) == burial
    settings = (season.log.database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("journal_mode", "synchronous"))
    assert list(settings) == ["delete", 3]


def test_random_kills_lose_nothing():
    script = Path(__file__).parents[2] / "scripts" / "check_kills.py"
    done = subprocess.run([sys.executable, script, "6"], capture_output=True, encoding="utf-8", check=False)
    assert (done.returncode, done.stdout.splitlines()[-1:]) == (0, ["nothing lost, no half import"]), done.stderr


def test_a_copy_of_a_file_and_its_journal_from_the_middle_of_a_write_rolls_back(season, tmp_path):
    burial = season.save(None, labelled_urn("1", radius_head(20)), "Add")
    with closing(sqlite3.connect(season.path, isolation_level=None)) as writer:
        writer.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE revision SET records = zeroblob(500000)")
        for suffix in ("", "-journal"):
            shutil.copy(f"{season.path}{suffix}", tmp_path / f"crashed.db{suffix}")
    with Season.open(tmp_path / "crashed.db") as crashed:
        assert only_burial(crashed) == burial


FOREIGN = {
    "empty": lambda path: path.touch(),
    "text": lambda path: path.write_text("grave,sex\n" * 500),
    "database": lambda path: sql(path, "CREATE TABLE revision (x)"),
    "write-ahead database": lambda path: sql(path, "PRAGMA journal_mode = WAL; CREATE TABLE t (x)"),
}


@pytest.mark.parametrize("kind", FOREIGN)
def test_a_foreign_file_is_refused_and_untouched(tmp_path, kind):
    FOREIGN[kind](tmp_path / "x.db")
    before = contents(tmp_path)
    with pytest.raises(FieldsexError, match="x.db is not a fieldsex season"):
        Season.open(tmp_path / "x.db", create=True)
    assert contents(tmp_path) == before


def test_a_missing_file_is_not_made(tmp_path):
    for path in (tmp_path / "x.db", tmp_path):
        with pytest.raises(FieldsexError, match="no season file"):
            Season.open(path)
    with pytest.raises(FieldsexError, match="folder exists"):
        Season.open(tmp_path / "nowhere" / "x.db", create=True)
    assert list(tmp_path.iterdir()) == []


def test_a_newer_file_is_refused_and_untouched(season, tmp_path):
    sql(season.path, "UPDATE alembic_version SET version_num = '9999'")
    before = contents(tmp_path)
    with pytest.raises(FieldsexError, match="newer fieldsex"):
        Season.open(season.path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(("old", "new"), [("radius_head_max", "radius_girth"), ('"side"', '"colour"'), ("}}", "")])
def test_a_record_from_a_newer_version_or_a_damaged_one_is_never_passed_over(season, old, new):
    season.save(None, labelled_urn("1", radius_head(20)), "Add")
    sql(season.path, f"UPDATE revision SET records = replace(records, '{old}', '{new}')")
    with Season.open(season.path) as again, pytest.raises(FieldsexError, match="does not know"):
        again.burials()


def test_a_file_cut_short_points_to_the_backups(season, tmp_path):
    season.import_burials(simulate_burials(20, 1))
    (tmp_path / "cut.db").write_bytes(season.path.read_bytes()[:60000])
    with pytest.raises(FieldsexError, match="damaged.*fieldsex restore"), Season.open(tmp_path / "cut.db") as cut:
        cut.burials()


@pytest.mark.parametrize(
    ("obstacle", "removal", "message"),
    [
        ("max_page_count = 1", "max_page_count = 99999", "disk is full"),
        ("query_only = ON", "query_only = OFF", "read-only"),
    ],
)
def test_a_full_or_read_only_file_keeps_what_it_had_and_takes_the_same_entry_later(season, obstacle, removal, message):
    burial = season.save(None, labelled_urn("1", radius_head(20)), "Add")
    season.log.database.execute(f"PRAGMA {obstacle}")
    with pytest.raises(FieldsexError, match=message):
        add(season, radius_head(16, note="x" * 20000))
    with pytest.raises(FieldsexError, match=message):
        season.import_burials(simulate_burials(20, 1))
    assert only_burial(season) == burial
    season.log.database.execute(f"PRAGMA {removal}")
    assert list_values(add(season, radius_head(16))) == [[(20, "exact")], [(16, "exact")]]


@pytest.mark.parametrize("lock", ["BEGIN IMMEDIATE", "BEGIN; SELECT * FROM revision"])
def test_another_programs_lock_gets_a_message(season, monkeypatch, lock):
    season.save(None, labelled_urn("1"), "Add")
    monkeypatch.setattr(file, "LOCK_TIMEOUT", 0.02)
    with Season.open(season.path) as ours, closing(sqlite3.connect(season.path, isolation_level=None)) as other:
        other.executescript(lock)
        with pytest.raises(FieldsexError, match="in use by another program"):
            add(ours, radius_head(20))
        other.execute("ROLLBACK")
        assert list_values(add(ours, radius_head(20))) == [[(20, "exact")]]


def test_writers_and_readers_at_once_lose_nothing(season):
    burial = season.save(None, labelled_urn("1"), "Add")

    def enter(side):
        with Season.open(season.path) as own:
            for value in range(1, 16):
                add(own, radius_head(value, side=side))

    with ThreadPoolExecutor() as threads:
        list(threads.map(enter, ("left", "right", "")))
    fragments = season.burial(burial.id).fragments
    assert len({fragment.number for fragment in fragments}) == len(fragments) == 45
    assert season.conflicts() == []


def test_a_home_that_cannot_be_written_stops_entry_but_not_reading(season, monkeypatch):
    burial = season.save(None, labelled_urn("1"), "Add")
    monkeypatch.setenv("FIELDSEX_HOME", str(season.path / "home"))
    with Season.open(season.path) as again:
        assert only_burial(again) == burial
        with pytest.raises(FieldsexError, match="set FIELDSEX_HOME"):
            add(again, radius_head(20))


def test_reading_and_saving_import_neither_sqlalchemy_nor_alembic(season):
    code = (
        "import sys, fieldsex; fieldsex.Season.open(sys.argv[1]).save(None, fieldsex.Burial('1'), 'Add');"
        "print([name for name in ('sqlalchemy', 'alembic', 'numpy') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code, season.path], encoding="utf-8").strip() == "[]"
