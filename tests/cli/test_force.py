"""A command replaces only a file that fieldsex wrote and nobody has changed."""

import openpyxl
import pytest
from pypdf import PdfWriter

from fieldsex.assessment import assess
from fieldsex.errors import FieldsexError
from fieldsex.reports import export
from fieldsex.reports.overwriting import check_reference_folder, may_replace


@pytest.fixture(autouse=True)
def season(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("burial,rite,femur_head_diameter\n1,inhumation,48\n")
    assert run("import", "in.csv").status == 0


def edit(path):
    if path.suffix == ".xlsx":
        book = openpyxl.load_workbook(path)
        book.worksheets[0]["A2"] = "mine"
        book.save(path)
    elif path.suffix == ".pdf":
        writer = PdfWriter(path, incremental=True)
        writer.pages[0].rotate(90)
        writer.write(path)
    else:
        path.write_bytes(path.read_bytes().replace(b"48", b"49") + b"\n")


@pytest.mark.parametrize(
    "command",
    [
        *(f"export out.{suffix}" for suffix in ("xlsx", "csv", "pdf")),
        *(f"sex in.csv -o out.{suffix}" for suffix in ("xlsx", "csv", "pdf", "json")),
        "template out.xlsx",
    ],
)
def test_only_an_unchanged_file_of_fieldsex_is_replaced_without_force(run, tmp_path, command):
    words = command.split()
    out = tmp_path / words[-1]
    assert [run(*words).status, run(*words).status] == [0, 0]
    for spoil in (edit, lambda path: path.write_text("my own notes")):
        spoil(out)
        before, refused = out.read_bytes(), run(*words)
        assert (refused.status, out.read_bytes()) == (2, before)
        assert "--force" in refused.err
        assert run(*words, "--force").status == 0
        assert may_replace(out)


def test_python_takes_force(tmp_path):
    with pytest.raises(FieldsexError, match="your own work"):
        export(assess([]), tmp_path / "in.csv")
    export(assess([]), tmp_path / "in.csv", force=True)
    assert "femur_head_diameter" not in (tmp_path / "in.csv").read_text("utf-8")


def test_evaluate_and_train_keep_the_users_files(run, tmp_path):
    for name in ("mine.pdf", "unburnt.json"):
        (tmp_path / name).write_text("my own notes")
    assert "--force" in run("evaluate", "in.csv", "-o", "mine.pdf").err
    assert "--force" in run("train", "in.csv", "-o", ".").err
    check_reference_folder(tmp_path, force=True)
