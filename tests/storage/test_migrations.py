import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from fieldsex.errors import FieldsexError
from fieldsex.files import find_bundled_folder
from fieldsex.storage import Season, backups, migration, snapshots
from fieldsex.storage import database as file
from fieldsex.storage.schema import RevisionRow
from tests.builders import labelled_urn, radius_head
from tests.storage.season_edits import add, only_burial


def test_the_migrations_end_at_the_models_and_at_the_format_of_new_files():
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        migration.upgrade(database)
        assert database.execute("SELECT * FROM alembic_version").fetchall() == [(file.FORMAT,)]
        with create_engine("sqlite://", creator=lambda: database).connect() as connection:
            assert compare_metadata(MigrationContext.configure(connection), RevisionRow.metadata) == []


@pytest.fixture
def next_version(season, tmp_path, monkeypatch):
    """Become a later fieldsex, whose one new migration rebuilds the table and then runs the given line."""
    season.save(None, labelled_urn("1", radius_head(20)), "Add")

    def become(line):
        folder = shutil.copytree(find_bundled_folder("migrations"), tmp_path / "100% new")
        (folder / "versions" / "next.py").write_text(
            f"import sqlalchemy as sa\nfrom alembic import op\nrevision, down_revision = '9000', '{file.FORMAT}'\n"
            "def upgrade():\n    with op.batch_alter_table('revision', recreate='always') as table:\n"
            f"        table.add_column(sa.Column('extra', sa.String))\n    {line}\n"
        )
        monkeypatch.setattr(migration, "find_bundled_folder", lambda name: folder)
        monkeypatch.setattr(file, "FORMAT", "9000")

    return become


def test_an_older_season_is_backed_up_and_then_migrated(season, next_version):
    burial = only_burial(season)
    next_version("pass")
    with Season.open(season.path) as migrated:
        assert only_burial(migrated) == burial
        assert len(add(migrated, radius_head(16)).fragments) == 2
    assert [backup.occasion for backup in backups.list_backups(season.path)] == ["closing", "before migration"]
    for path, current in ((season.path, True), (backups.list_backups(season.path)[1].path, False)):
        with closing(file.connect(path)) as database:
            assert file.is_current(database, path) == current


def test_a_failing_migration_leaves_the_file_as_it_was(season, next_version):
    before = season.path.read_bytes()
    next_version("op.execute('DELETE FROM revision'); op.execute('SELECT nonsense')")
    with pytest.raises(FieldsexError, match="could not be brought up.*nonsense.*unchanged"):
        Season.open(season.path)
    assert season.path.read_bytes() == before
    assert not Path(f"{season.path}-journal").exists()


def test_an_older_read_only_season_and_an_older_snapshot_are_read_through_a_copy(season, next_version, monkeypatch):
    burial, before, snapshot, empty = (
        only_burial(season),
        season.path.read_bytes(),
        season.path.with_name("s"),
        Season.open_in_memory(),
    )
    snapshots.write(season, snapshot)
    next_version("pass")
    empty.append(snapshots.read(snapshot, empty)[0])
    assert only_burial(empty) == burial
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    with Season.open(season.path) as old:
        assert only_burial(old) == burial
        with pytest.raises(FieldsexError, match="read-only"):
            add(old, radius_head(16))
    assert season.path.read_bytes() == before
