"""The user's own sheets, with each row's results in columns after it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from fieldsex.importers.tables.cells import Cell, cell_text
from fieldsex.importers.tables.headers import RESULT_PREFIX
from fieldsex.importers.tables.labels import LABEL_ROLES
from fieldsex.importers.tables.layout import RESULTS_SHEET, Layout
from fieldsex.importers.tables.reading import SheetSource, Table
from fieldsex.importers.tables.table_row import RowContents
from fieldsex.progress import Progress
from fieldsex.reports.calibration_text import CalibrationNotes
from fieldsex.reports.excel.result_columns import ResultColumns, format_flags, format_parts
from fieldsex.reports.excel.writer import SheetContent, write_csv, write_workbook
from fieldsex.reports.phrases import format_animal_bone
from fieldsex.results import NOT_ASSESSABLE, Assessment, PartialEstimate

if TYPE_CHECKING:
    from fieldsex.assessment import Findings

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,11})([.,][0-9]+)?")


def write_annotated_workbook(findings: "Findings", table: Table | None, path: Path, progress: Progress) -> None:
    """Write every sheet that was read, and a sheet of all results if some of them have no row to stand beside."""
    columns = ResultColumns(findings)
    sources = _list_users_sheets(table)
    sheets = [_annotate_sheet(source, findings, columns, progress, convert_numbers=True) for source in sources]
    if table is None or table.rowless or not any(source.rows for source in sources):
        sheets.append(columns.build_own_sheet())
    write_workbook(path, sheets)


def write_annotated_csv(findings: "Findings", table: Table | None, path: Path, progress: Progress) -> list[str]:
    """Write the one sheet that was read, with its own delimiter, or else the results alone. Return any warning."""
    columns = ResultColumns(findings)
    sources = [source for source in _list_users_sheets(table) if source.rows]
    if table is None or table.rowless or len(sources) != 1:
        write_csv(path, _list_all_rows(columns.build_own_sheet()))
        warning = "A CSV file holds one table, so this lists the results alone. An xlsx keeps your columns."
        return [warning] if sources else []
    sheet = sources[0].sheet
    content = _annotate_sheet(sources[0], findings, columns, progress, convert_numbers=False)
    has_decimal_commas = sheet.delimiter not in ("", ",") and any(map(_has_decimal_comma, sheet.rows))
    write_csv(path, _list_all_rows(content), sheet.delimiter or ",", "," if has_decimal_commas else ".")
    return []


def _list_users_sheets(table: Table | None) -> list[SheetSource]:
    """Leave out the sheet of results that an earlier run added."""
    return [source for source in table.sources if source.sheet.name != RESULTS_SHEET] if table else []


def _list_all_rows(content: SheetContent) -> Iterable[Sequence[object]]:
    return chain(content.above, [content.headers], content.rows)


def _has_decimal_comma(row: Sequence[Cell]) -> bool:
    return any(isinstance(cell, str) and "," in cell and _PLAIN_NUMBER.fullmatch(cell) for cell in row)


def _annotate_sheet(
    source: SheetSource, findings: "Findings", columns: ResultColumns, progress: Progress, convert_numbers: bool
) -> SheetContent:
    """Return the sheet with new results in place of any earlier ones. A sheet with no burials is only copied."""
    sheet, layout = source.sheet, source.layout
    name = sheet.name or Path(sheet.file).stem
    if layout is None or not source.rows:
        return SheetContent(name, (), sheet.rows, _choose_widths((), sheet.rows))
    kept = [column for column, header in enumerate(layout.names) if not header.casefold().startswith(RESULT_PREFIX)]
    while len(kept) > 1 and all(row[kept[-1]] == "" for row in sheet.rows):
        kept.pop()
    row_results, calibration = _RowResults(findings, columns), CalibrationNotes(findings.sites)

    def build_rows() -> Iterator[list[object]]:
        for index in range(layout.top + 1, len(sheet.rows)):
            cells, results = sheet.rows[index], []
            if row := source.rows.get(index):
                if convert_numbers and sheet.delimiter:
                    cells = _convert_numbers(cells, layout)
                results = row_results.list_cells(row)
                results.append(calibration.describe_once(findings[row.burial].burial.site))
            yield [cells[column] for column in kept] + results
            if progress and index % 500 == 0:
                progress(index, len(sheet.rows))

    *above, headers = ([row[column] for column in kept] for row in sheet.rows[: layout.top + 1])
    widths = _choose_widths(headers, ([sheet.rows[index][column] for column in kept] for index in layout.body))
    label_column = kept.index(layout.roles["burial"]) if "burial" in layout.roles else -1
    frozen = label_column + 1 if label_column < 3 else 0  # so that the label stays in view beside the results
    return columns.add_headers(SheetContent(name, headers, build_rows(), widths, above=above, frozen_columns=frozen))


def _choose_widths(headers: Sequence[Cell], rows: Iterable[Sequence[Cell]]) -> dict[int, float]:
    """Make each column wide enough for the first rows, since Excel shows a date that does not fit as ###."""
    widths: dict[int, float] = {column: min(len(cell_text(header)) + 3, 24) for column, header in enumerate(headers)}
    for row in islice(rows, 500):
        for column, cell in enumerate(row):
            length = 6 if isinstance(cell, float) else len(cell_text(cell))
            widths[column] = max(widths.get(column, 0), min(length + 2, 40), 8)
    return widths


def _convert_numbers(cells: Sequence[Cell], layout: Layout) -> list[Cell]:
    """A text file has no types. In a workbook its plain numbers become numbers, but its labels stay text."""
    found = list(cells)
    labels = {layout.roles.get(role) for role in LABEL_ROLES}
    for column, cell in enumerate(cells):
        if (text := cell_text(cell)) and column not in labels and _PLAIN_NUMBER.fullmatch(text):
            may_be_label = column not in layout.measures and re.search(r"[.,][0-9]*[1-9]0+$", text)  # such as 12.10
            may_be_thousands = re.fullmatch(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}", text)
            found[column] = text if may_be_label or may_be_thousands else float(text.replace(",", "."))
    return found


class _RowResults:
    """Finds the results that belong beside each row of a table."""

    def __init__(self, findings: "Findings", columns: ResultColumns) -> None:
        self._findings, self._columns = findings, columns
        self._index_fragments = lru_cache(maxsize=256)(lambda burial: _index_fragments(findings[burial]))

    def list_cells(self, row: RowContents) -> list[object]:
        """Return the results of the row's individual, with only those parts that are the row's own bones."""
        columns, assessment, fragments = self._columns, self._findings[row.burial], row.fragments
        estimates = assessment.estimates
        if fragments and (fragments[0].species or row.is_stray):
            return columns.replace_cells(columns.list_cells_of_nobody(row.burial), _explain_unscored(row, assessment))
        if len(estimates) == 1 and not estimates[0].parts:
            return columns.list_cells(row.burial)
        estimate_numbers, parts = self._index_fragments(row.burial)
        if fragments:
            number = estimate_numbers.get(fragments[0].id)
        else:
            number = next((number for number, one in enumerate(estimates) if one.individual == row.individual), None)
        if number is None and len(estimates) > 1:  # a row of weights or context
            return columns.list_cells_of_nobody(row.burial)
        own_parts = (parts[fragment.id] for fragment in fragments if fragment.id in parts)
        changes = {"parts": format_parts(dict.fromkeys(own_parts))}
        return columns.replace_cells(columns.list_cells(row.burial, number or 0), changes)


def _index_fragments(assessment: Assessment) -> tuple[dict[str, int], dict[str, PartialEstimate]]:
    """Return by each fragment's id the index of its estimate, and the part that holds it, if one does."""
    estimates = assessment.estimates
    numbers = {fragment.id: number for number, estimate in enumerate(estimates) for fragment in estimate.fragments}
    parts = {fragment.id: part for estimate in estimates for part in estimate.parts for fragment in part.fragments}
    return numbers, parts


def _explain_unscored(row: RowContents, assessment: Assessment) -> dict[str, object]:
    """Return the cells that say why a row of animal bone or stray bone has no estimate."""
    cells: dict[str, object] = {"final_sex": NOT_ASSESSABLE, "sex": NOT_ASSESSABLE}
    if row.fragments[0].species:
        return cells | {"notes": f"{format_animal_bone(row.fragments[0])} is neither scored nor counted"}
    ids = {fragment.id for fragment in row.fragments}
    flags = [flag for flag in assessment.flags if flag.fragments and flag.fragments[0].id in ids]
    return cells | {"flags": format_flags(flags), "notes": "a stray bone counts toward MNI only"}
