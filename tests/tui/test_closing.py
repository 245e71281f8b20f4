"""However the app is closed, there is a backup or the user hears that there is none."""

import asyncio
import signal
import sys

import pytest

from fieldsex.storage import Season, backups


def backed_up_fragments(path):
    with Season.open(backups.list_backups(path)[0].path) as backup:
        return len(backup.burials()[0].fragments)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows sends a console event instead")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM"])
async def test_closing_the_window_makes_a_backup(using, urn, path, name):
    async with using() as user:
        await user.type("\ndens\n")
        signal.raise_signal(getattr(signal, name))
        while user.app.return_code is None:
            await asyncio.sleep(0.001)
        assert backed_up_fragments(path) == 1


async def test_a_failed_backup_is_shown_until_one_is_made(using, urn, path):
    folder = backups.find_folder(path)
    folder.rename("earlier backups")
    folder.write_text("in the way")
    async with using() as user:
        await user.type("\ndens\n<ctrl+q>")
        assert "No backup was made" in user.sees
        await user.pilot.press("ctrl+q")
    assert "No backup was made" in user.app.farewell
    folder.unlink()
    async with using() as user:
        assert "The last time that this season was closed" in user.sees
    assert backed_up_fragments(path) == 1
    async with using() as user:
        assert "No backup" not in user.sees
