"""The file that `sex -o` writes, in the format that its suffix names."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from fieldsex.errors import FieldsexError
from fieldsex.files import write_atomically
from fieldsex.importers.tables.reading import Table
from fieldsex.progress import Progress
from fieldsex.reports import export
from fieldsex.reports.excel.annotated import write_annotated_csv, write_annotated_workbook
from fieldsex.reports.file_kinds import check_suffix
from fieldsex.reports.json_entries import encode_entries
from fieldsex.reports.overwriting import check_replaceable, remember_written

if TYPE_CHECKING:
    from fieldsex.assessment import Findings


def check_results_path(path: Path, inputs: Iterable[Path], force: bool = False) -> None:
    """Refuse a path that cannot be written, before any work is done."""
    for given in inputs:
        if path.exists() and given.exists() and path.samefile(given):
            raise FieldsexError(
                f"{path} is the input {given.name}, which is never overwritten.", "Choose another name."
            )
    check_suffix(path, (".xlsx", ".csv", ".json", ".pdf"))
    check_replaceable(path, force)


def write_results(
    findings: "Findings", table: Table | None, path: Path, progress: Progress = None, force: bool = False
) -> list[str]:
    """Write the file whole or not at all, and return any warnings. `table` is what the findings were read from."""
    check_replaceable(path, force)
    match path.suffix.lower():
        case ".pdf":
            return export(findings, path, force=force, progress=progress)
        case ".csv":
            return write_annotated_csv(findings, table, path, progress)
        case ".xlsx":
            write_annotated_workbook(findings, table, path, progress)
        case _:
            with write_atomically(path) as scratch, scratch.open("wb") as file:
                file.writelines(encode_entries(findings))
            remember_written(path)
    return []
