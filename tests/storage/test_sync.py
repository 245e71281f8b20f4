import gzip
import os
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest
from pypdf import PdfReader

from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Fragment, Measurement
from fieldsex.storage import backups, snapshots
from fieldsex.sync import REPORTS, merge, sync
from tests.builders import labelled_urn, radius_head
from tests.storage.season_edits import add, correct, only_burial


@pytest.fixture
def stick(tmp_path):
    (tmp_path / "stick").mkdir()
    return tmp_path / "stick"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def patella():
    return Fragment("patella", "left", (Measurement("patella_thickness", 16),))


def test_a_left_patella_on_each_laptop_is_flagged_after_the_merge_and_reaches_the_catalogue(pair, stick):
    a, b = pair
    for season in pair:
        season.save(None, labelled_urn("112", patella()), "Add")
    a.save(None, labelled_urn("113"), "Add")
    assert "Nothing new" in str(sync(a, stick))
    before = contents(stick), b.path.read_bytes()
    preview = str(sync(b, stick, dry_run=True))
    assert f"Would merge 2 changes from {a.laptop}: 1 new burial, 1 changed." in preview
    assert "1 open flag" in preview
    assert (contents(stick), b.path.read_bytes(), backups.list_backups(b.path)) == (*before, [])
    summary = sync(b, stick)
    assert (summary.flags, summary.warnings, [report.name for report in summary.reports]) == (1, [], list(REPORTS))
    assert [backup.occasion for backup in backups.list_backups(b.path)] == ["before sync"]
    text = " ".join(page.extract_text() for page in PdfReader(stick / "fieldsex-catalogue.pdf").pages)
    assert [fragment.number in text for fragment in b.burials()[0].fragments] == [True, True]
    assert (sync(a, stick).flags, sync(a, stick).reports) == (1, [])
    before = contents(stick)
    assert (sync(b, stick).reports, contents(stick)) == ([], before)
    (stick / REPORTS[1]).write_text("overwritten")
    assert "has been changed by someone" in str(sync(b, stick))
    assert (stick / REPORTS[1]).read_text() == "overwritten"


@pytest.mark.parametrize("laptop", ["a", "b"], ids=["on the same laptop", "to another laptop"])
def test_a_copied_season_merges_back(open_on, stick, tmp_path, laptop):
    first = open_on("a")
    first.save(None, labelled_urn("1", radius_head(20)), "Add")
    (tmp_path / "b").mkdir()
    shutil.copy(first.path, tmp_path / laptop / "copy.db")
    add(first, radius_head(side="right"))
    second = open_on(laptop, "copy.db")
    add(second, patella())
    for season in (first, second, first):
        merge(season, stick)
    assert only_burial(first) == only_burial(second)
    assert len({fragment.number for fragment in only_burial(first).fragments}) == 3
    before = contents(stick), first.path.read_bytes()
    assert not merge(first, stick).changes
    assert (contents(stick), first.path.read_bytes()) == before


def altered(statement):
    def alter(packed):
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
            database.deserialize(gzip.decompress(packed))
            database.execute(statement)
            return gzip.compress(database.serialize())

    return alter


BAD = {
    "empty": (lambda packed: b"", "cut short"),
    "truncated": (lambda packed: packed[:-20], "cut short"),
    "a changed byte": (lambda packed: packed[:700] + bytes([packed[700] ^ 1]) + packed[701:], "damaged"),
    "text": (lambda packed: b"grave,sex", "not a snapshot"),
    "packed text": (lambda packed: gzip.compress(b"grave,sex" * 999), "not a snapshot"),
    "foreign": (altered("PRAGMA application_id = 7"), "not a"),
    "newer": (altered("UPDATE alembic_version SET version_num = '9999'"), "newer fieldsex"),
    "new measurement": (altered("UPDATE revision SET records = replace(records, 'head_max', 'girth')"), "radius_girth"),
    "negative size": (altered("UPDATE revision SET records = replace(records, '[20', '[-20')"), "cannot be -20"),
    "too large": (lambda packed: gzip.compress(bytes(3 * 2**20)), "more than 2 MB"),
}


@pytest.mark.parametrize("kind", BAD)
def test_a_bad_snapshot_is_named_and_skipped_and_the_rest_goes_on(open_on, stick, monkeypatch, kind):
    monkeypatch.setattr(snapshots, "LIMIT", 2 * 2**20)
    a, b, c = map(open_on, "abc")
    a.save(None, labelled_urn("1", radius_head(20)), "Add")
    bad = merge(a, stick).snapshot
    bad.write_bytes(spoilt := BAD[kind][0](bad.read_bytes()))
    b.save(None, labelled_urn("2"), "Add")
    merge(b, stick)
    (stick / f"._{bad.name}").write_text("left by macOS")
    (warning,) = merge(c, stick).warnings
    assert bad.name in warning and BAD[kind][1] in warning
    assert (only_burial(c).label, bad.read_bytes()) == ("2", spoilt)
    with suppress(FieldsexError):  # which says that its own snapshot could not be read
        merge(a, stick)
    merge(c, stick)
    assert len(c.burials()) == 2
    assert bad.read_bytes() == spoilt or kind in ("new measurement", "negative size")  # whose revisions it has


def test_a_stick_pulled_out_mid_write_keeps_the_last_snapshot_and_the_merge(pair, stick, monkeypatch):
    a, b = pair
    a.save(None, labelled_urn("1"), "Add")
    merge(b, stick)
    merge(a, stick)
    before = contents(stick)

    def pulled(descriptor):
        if any(stick.glob("*.part")):
            raise OSError(5, "Input/output error")

    monkeypatch.setattr(os, "fsync", pulled)
    with pytest.raises(FieldsexError, match="(?s)Merged 1 change.*work is not in the folder.*sync again"):
        merge(b, stick)
    assert (contents(stick), only_burial(b).label) == (before, "1")


def test_a_report_that_is_open_in_excel_neither_undoes_nor_hides_the_merge(pair, stick, monkeypatch, run):
    a, b = pair
    a.save(None, labelled_urn("1", radius_head(20)), "Add")
    merge(a, stick)
    replace = Path.replace

    def locked(path, target):
        if target.suffix == ".xlsx":
            raise PermissionError(13, "Permission denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", locked)
    done = run("sync", stick, "--db", b.path)
    assert (done.status, only_burial(b)) == (0, only_burial(a))
    assert "Merged 1 change" in done.out and "Refreshed fieldsex-catalogue.pdf." in done.out
    assert f"{REPORTS[1]} was not refreshed" in done.err and "open in Excel" in done.err


def test_a_new_laptop_joins_by_syncing_and_check_shows_the_conflict(pair, stick, tmp_path, run):
    a, b = pair
    joined = tmp_path / "joined.db"
    assert run("sync", stick, "--db", joined).status == 2
    assert "Plug in the stick" in run("sync", tmp_path / "E", "--db", a.path).err
    a.save(None, labelled_urn("1", radius_head(20)), "Add")
    assert run("check", "--db", a.path).status == 0
    for season in pair:
        merge(season, stick)
    for season, value in zip(pair, (19, 21), strict=True):
        correct(season, value)
        merge(season, stick)
    assert "Would merge" in run("sync", stick, "--db", joined, "--dry-run").out
    assert not joined.exists()
    assert "1 conflict" in run("sync", stick, "--db", joined).out
    checked = run("check", "--json", "--db", joined)
    assert (checked.status, [(x["burial"], x["kind"], len(x["choices"])) for x in checked.json]) == (
        1,
        [("1", "conflict", 4)],
    )
    assert run("sex", "--json", "--db", joined).json[0]["p_male"] is None


@pytest.mark.parametrize("share", [0.07, 0.1, 0.5, 0.9])
def test_a_sync_that_is_stopped_after_the_merge_keeps_the_records_and_warns(pair, stick, share):
    season, _ = pair
    season.save(None, labelled_urn("1", patella()), "Add")
    shares = []

    def stop(done, total):
        shares.append(done / total)
        if shares[-1] > share:
            raise FieldsexError("Stopped before the end.")

    summary = sync(season, stick, progress=stop)
    assert shares == sorted(shares)
    assert summary.warnings
    assert all(warning.endswith(". Stopped before the end.") for warning in summary.warnings)
    assert set(stick.iterdir()) == {summary.snapshot, *summary.reports}
    assert [report.name for report in summary.reports] == list(REPORTS[: share > 0.8])
    assert len(sync(season, stick).reports) == 2
