"""Ctrl+C, as a real signal, while a bar is shown and at the steps that change files."""

import shutil
import signal
from contextlib import suppress
from pathlib import Path

import pytest

import fieldsex
from fieldsex import Season
from fieldsex.cli import launcher
from fieldsex.demo import simulate_burials
from scripts.simulated_bones import build_femur, save_mesh

EXAMPLES = Path(fieldsex.__file__).parent / "examples"
STOPPED = "Stopped. Nothing is left half written.\n"


def press_ctrl_c(*_, **__):
    signal.raise_signal(signal.SIGINT)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    with Season.open(folder / "season.db", create=True) as season:
        season.import_burials(simulate_burials(4))
    for name in ("graves.csv", "known_sex.csv"):
        shutil.copy(EXAMPLES / name, folder)
    save_mesh(folder / "femur.ply", build_femur(triangles=4000))
    (folder / "stick").mkdir()
    return folder


@pytest.fixture
def folder(prepared, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(prepared, tmp_path / "dig"))
    return tmp_path / "dig"


def read_files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def stop_in_bar(monkeypatch, title, as_it_moves=True):
    """Stand in for a terminal, and press Ctrl+C in the bar with this title."""

    def add_task(bar, shown, total):
        if shown.startswith(title) and not as_it_moves:
            press_ctrl_c()
        return shown

    def update(bar, shown, completed, total):
        if shown.startswith(title):
            press_ctrl_c()

    monkeypatch.setattr("rich.progress.Progress.add_task", add_task)
    monkeypatch.setattr("rich.progress.Progress.update", update)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)


@pytest.mark.parametrize(
    ("title", "as_it_moves", "command"),
    [
        ("Reading", True, "import graves.csv"),
        ("Importing", True, "import graves.csv"),
        ("Reading the season", True, "export out.pdf"),
        *(("Writing", True, f"export out.{suffix}") for suffix in ("pdf", "xlsx", "csv", "sqlite")),
        ("Syncing", True, "sync stick"),
        ("Checking", True, "check"),
        ("Sorting", True, "sort"),
        ("Ranking", True, "sort --across"),
        ("Estimating", True, "sex"),
        ("Measuring", True, "measure femur.ply"),
        ("Restoring", False, "restore 1"),
        ("Training", True, "train known_sex.csv -o reference"),
        ("Evaluating", True, "evaluate known_sex.csv -o out.pdf"),
    ],
)
def test_a_long_command_shows_a_bar_and_stops_with_nothing_changed(
    run, folder, monkeypatch, title, as_it_moves, command
):
    before = read_files(folder)
    stop_in_bar(monkeypatch, title, as_it_moves)
    done = run(*command.split())
    assert (done.status, done.out, done.err.endswith(STOPPED)) == (130, "", True)
    assert read_files(folder) == before


def test_a_sync_that_stops_early_says_to_sync_again(run, folder, monkeypatch):
    monkeypatch.setattr("fieldsex.storage.snapshots.copy_database", press_ctrl_c)
    assert "sync again" in run("sync", "stick").err
    assert read_files(folder / "stick") == {}


def test_a_sync_that_stops_in_its_catalogue_leaves_the_records_in_the_folder(run, folder, monkeypatch):
    monkeypatch.setattr("fieldsex.reports.pdf.fast_canvas.PDFStream", press_ctrl_c)
    done = run("sync", "stick")
    assert (done.status, "records are safe" in done.err, "sync again" in done.err) == (130, True, False)
    assert "Nothing new from other laptops." in done.out
    assert [path.suffix for path in read_files(folder / "stick")] == [".fieldsex"]


@pytest.mark.parametrize("mishap", ["Ctrl+C", "an error"])
def test_a_restore_never_ends_without_a_season(run, folder, monkeypatch, mishap):
    rename = Path.rename

    def rename_with_mishap(path, target):
        if path.name == "restoring.part":
            if mishap == "an error":
                raise OSError(5, "Input/output error")
            press_ctrl_c()
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", rename_with_mishap)
    assert run("restore", 1).status == (130 if mishap == "Ctrl+C" else 2)
    with Season.open("season.db") as season:
        assert len(season.burials()) == 4
    assert not list(folder.rglob("*.part"))


def test_ctrl_c_that_a_library_turns_into_an_error_is_no_crash(run, folder, monkeypatch):
    def fail_to_import(*_):
        with suppress(KeyboardInterrupt):
            press_ctrl_c()
        raise ImportError("initialization failed")

    monkeypatch.setattr(Season, "open", fail_to_import)
    done = run("check")
    assert (done.status, done.err) == (130, STOPPED)


def test_ctrl_c_stops_all_of_the_dropped_files(folder, monkeypatch, capsys):
    monkeypatch.setattr("fieldsex.importers.inputs.read_files", press_ctrl_c)
    assert launcher.launch("drop", ["graves.csv", "known_sex.csv"]) == 130
    assert capsys.readouterr().err == STOPPED
