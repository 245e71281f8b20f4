from pathlib import Path

import pytest

from fieldsex import files, folders
from fieldsex.errors import FieldsexError


@pytest.mark.parametrize("name", ["OneDrive", "OneDrive - Uni Wien", "Dropbox (Lab)"])
def test_new_seasons_stay_out_of_documents_that_a_cloud_copies(tmp_path, monkeypatch, name):
    monkeypatch.setattr("platformdirs.user_documents_path", lambda: tmp_path / name / "Documents")
    assert folders.find_seasons_folder() == Path.home() / "fieldsex-seasons"
    assert name in folders.warn_of_cloud_folder(tmp_path / name / "dig" / "season.db")
    assert not folders.warn_of_cloud_folder(tmp_path / "Dropbox Hill" / "season.db")


def hold_new_files(monkeypatch, attempts):
    """Refuse to move a file so many times, as Windows does while a virus scanner reads it."""
    refusals, replace = iter(range(attempts)), Path.replace

    def replace_unless_held(source, target):
        if next(refusals, None) is not None:
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_unless_held)


def test_a_file_that_is_held_for_a_moment_is_still_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_SECONDS_TO_WAIT", 60)
    hold_new_files(monkeypatch, 3)
    with files.write_atomically(tmp_path / "out.csv") as scratch:
        scratch.write_text("new")
    assert (tmp_path / "out.csv").read_text() == "new"


def test_a_file_that_stays_held_is_kept_and_leaves_no_part(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_SECONDS_TO_WAIT", 0.1)
    (tmp_path / "out.csv").write_text("old")
    hold_new_files(monkeypatch, 1000)
    with pytest.raises(FieldsexError, match="close it"), files.write_atomically(tmp_path / "out.csv") as scratch:
        scratch.write_text("new")
    assert (tmp_path / "out.csv").read_text() == "old" and not list(tmp_path.glob("*.part"))
