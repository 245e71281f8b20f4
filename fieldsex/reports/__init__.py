"""Findings as files and as text: the PDF catalogue, a burial's sheet, workbooks, CSV, JSON and the terminal's tables.

The modules here decide what a report says. `excel/`, `pdf/`, `json_entries` and `terminal` lay it out.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from fieldsex.progress import Progress, report_at_checkpoints
from fieldsex.reports.file_kinds import check_suffix
from fieldsex.reports.overwriting import check_replaceable
from fieldsex.reports.phrases import describe_open_conflicts

if TYPE_CHECKING:
    from fieldsex.assessment import Findings


def export(
    findings: "Findings",
    path: Path | str,
    *,
    burial_sheet: bool = False,
    paper: str = "A4",
    force: bool = False,
    progress: Progress = None,
) -> list[str]:
    """Write the catalogue in the format that the suffix names, whole or not at all, and return any warnings.

    With `burial_sheet`, a PDF has a sheet with plots for each burial in place of the catalogue.
    Without `force`, only a file that fieldsex wrote and nobody has changed is replaced.
    """
    path, warnings = Path(path), describe_open_conflicts(findings)
    suffix = check_suffix(path)
    check_replaceable(path, force)
    with report_at_checkpoints(progress) as progress:
        if suffix == ".pdf":
            from fieldsex.reports.pdf.catalogue import write_catalogue, write_sheets

            warnings += (write_sheets if burial_sheet else write_catalogue)(findings, path, paper, progress)
        elif suffix == ".sqlite":
            from fieldsex.reports.sqlite_export import write_sqlite

            write_sqlite(findings, path, progress)
        else:
            from fieldsex.reports.excel.catalogue_workbook import write_catalogue_records

            write_catalogue_records(findings, path, progress)
    return warnings
