"""Assessments as files: the PDF catalogue, a burial's sheet, the workbook and the archive CSV."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fieldsex.errors import FieldsexError
from fieldsex.progress import Progress
from fieldsex.reports.overwriting import check_replaceable
from fieldsex.reports.phrases import describe_open_conflicts

if TYPE_CHECKING:
    from fieldsex.assessment import Findings

PAPERS = {"a4": (595.28, 841.89), "letter": (612.0, 792.0)}  # in points


def paper_size(paper: str) -> tuple[float, float]:
    if paper.casefold() not in PAPERS:
        raise FieldsexError(f'"{paper}" is not a paper size that fieldsex knows.', "Choose A4 or Letter.")
    return PAPERS[paper.casefold()]


def check_format(path: Path, suffixes: Sequence[str] = (".pdf", ".xlsx", ".csv")) -> str:
    """The file's suffix, which by default must be one that `export` can write."""
    if path.suffix.lower() not in suffixes:
        remedy = f"End its name in {', '.join(suffixes[:-1])} or {suffixes[-1]}."
        raise FieldsexError(f"Cannot tell what kind of file {path} should be.", remedy)
    return path.suffix.lower()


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
    suffix = check_format(path)
    check_replaceable(path, force)
    if suffix == ".pdf":
        from fieldsex.reports.pdf.catalogue import write_catalogue, write_sheets

        return warnings + (write_sheets if burial_sheet else write_catalogue)(findings, path, paper, progress)
    from fieldsex.reports.excel.catalogue_workbook import write_records

    write_records(findings, path, progress)
    return warnings
