import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fieldsex
from fieldsex.cli import launcher
from fieldsex.cli.windows_arguments import mend_arguments

GRAVES = Path(fieldsex.__file__).parent / "examples" / "graves.csv"


def test_a_dropped_table_gets_a_workbook_beside_it_and_an_earlier_one_stays(tmp_path):
    table = shutil.copy(GRAVES, tmp_path / "tombe [1] é.csv")
    earlier = tmp_path / "tombe [1] é sexed.xlsx"
    earlier.write_text("mine")
    assert launcher.launch("drop", [str(table)]) == 0
    assert earlier.read_text() == "mine"
    assert (tmp_path / "tombe [1] é sexed 2.xlsx").read_bytes().startswith(b"PK")


def test_a_bad_file_does_not_stop_the_next(tmp_path, capsys):
    table = shutil.copy(GRAVES, tmp_path)
    assert launcher.launch("drop", [str(tmp_path / "absent.csv"), table]) == 2
    assert "absent.csv" in capsys.readouterr().err
    assert (tmp_path / "graves sexed.xlsx").exists()


def test_wildcards_leave_out_lock_files_and_brackets_are_literal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.xlsx", "~$a.xlsx", "graves[1].csv", "graves1.csv"):
        Path(name).touch()
    assert mend_arguments(["sex", "*.xlsx", "graves[1].csv"]) == ["sex", "a.xlsx", "graves[1].csv"]
    assert mend_arguments(["graves[1].*", "none*"]) == ["graves[1].csv", "none*"]


def test_a_quoted_folder_may_end_in_a_backslash():
    assert mend_arguments(['E:\\my dig"']) == ["E:\\my dig\\"]
    assert mend_arguments(['E:" --dry-run']) == ["E:\\", "--dry-run"]
    assert mend_arguments(["--burial", '12"']) == ["--burial", '12"']


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ("ModuleNotFoundError('none', name='onnxruntime')", "is not installed"),
        ("ImportError('DLL load failed')", "cannot be loaded (DLL load failed)"),
    ],
)
def test_without_onnxruntime_the_rest_works_and_the_reason_is_given_once(tmp_path, failure, cause):
    (tmp_path / "onnxruntime.py").write_text(f"raise {failure}")
    (tmp_path / "patella.csv").write_text("grave,condition,maxh,maxb,maxt\n1,unburnt,44,46,21\n")
    paths = os.pathsep.join([str(tmp_path), str(Path(fieldsex.__file__).parents[1])])
    command = [sys.executable, "-m", "fieldsex.cli.launcher", "open", "sex", "patella.csv", "--json"]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": paths}, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0 and done.stderr.count(f"unavailable, because onnxruntime {cause}") == 1
    assert "patella_dfa" in done.stdout and "patella_stack" not in done.stdout and "Warning" not in done.stderr
