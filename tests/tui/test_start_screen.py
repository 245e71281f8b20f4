from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from fieldsex.editing import places, preferences
from fieldsex.records.burial import Burial
from fieldsex.storage import Season, backups
from fieldsex.tui.app import FieldApp, run_app
from tests.tui.conftest import User


@pytest.fixture
def seasons(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_documents_path", lambda: tmp_path / "Documents")
    return tmp_path / "Documents" / "fieldsex"


@pytest.fixture
def double_click(using, seasons):
    @asynccontextmanager
    async def double_click():
        async with FieldApp(None).run_test(size=(80, 24)) as pilot:
            user = User(pilot)
            await user.settle()
            yield user

    return double_click


async def test_a_new_season_is_kept_in_the_documents_and_offered_next_time(double_click, seasons):
    async with double_click() as user:
        await user.type("new\n")
        await user.type("a/b\n")
        assert "cannot be a folder's name" in user.sees
        await user.press("escape")
        await user.type("\nNarde 2027\n")
        await user.type("NAR\nd\n")
        assert "No burials" in user.sees
    assert Path.cwd() == seasons / "Narde 2027" and Path("season.db").exists()
    async with double_click() as user:
        assert "Open Narde 2027" in user.sees
        await user.press("enter")
        assert list(user.app.session.sites) == ["NAR"]


async def test_the_demo_is_not_kept(double_click, seasons):
    async with double_click() as user:
        await user.type("demo\n")
        assert "simulated data" in user.sees
    assert not user.app.path.exists() and places.list_seasons(seasons) == []


async def test_a_damaged_season_offers_its_backups(double_click, urn, path):
    with Season.open(path) as season:
        season.back_up("closing")
    places.remember_season(path)
    path.write_text("damaged")
    async with double_click() as user:
        await user.press("enter")
        assert "cannot be opened. Restore a backup?" in user.sees
        await user.press("enter down enter")
    assert user.app.backup_to_restore == 1


async def test_a_backup_is_restored_only_when_confirmed(using, urn, path):
    with Season.open(path) as season:
        season.back_up("closing")
    async with using() as user:
        await user.press("ctrl+b enter enter")
        assert user.app.is_running and user.app.backup_to_restore is None
        await user.press("ctrl+b enter down enter")
    assert user.app.backup_to_restore == 1


def test_the_app_opens_again_on_the_restored_season(urn, path, monkeypatch):
    with Season.open(path) as season:
        season.back_up("closing")
        season.save(None, Burial("113"), "Add")
    seen = []

    def run(app):
        seen.append(len(app.session.headers))
        app.backup_to_restore = 1 if len(seen) == 1 else None
        app.on_unmount()

    monkeypatch.setattr(FieldApp, "run", run)
    run_app(path)
    assert seen == [2, 1] and backups.list_backups(path)[0].occasion == "before restore"


async def test_sync_offers_the_drive_with_the_crews_work(using, urn, tmp_path, monkeypatch):
    empty, crews = tmp_path / "E", tmp_path / "F"
    (crews / "dig").mkdir(parents=True)
    monkeypatch.setattr(places, "list_drives", lambda: {empty: True, crews: False})
    preferences.remember("sync folder", str(tmp_path / "unplugged"))
    assert places.suggest_sync_folder() == str(empty)
    (crews / "dig" / "other.fieldsex").touch()
    async with using() as user:
        await user.press("f4")
        assert user.app.screen.answers["Folder"] == str(crews / "dig")
