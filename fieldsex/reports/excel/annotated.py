"""The user's own sheets, with each row's results in columns after it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from fieldsex.assessment.result_entries import Entry, build_flag_entry
from fieldsex.importers.tables.cells import Cell, cell_text
from fieldsex.importers.tables.headers import RESULT_PREFIX
from fieldsex.importers.tables.labels import LABEL_ROLES
from fieldsex.importers.tables.layout import RESULTS_SHEET, Layout
from fieldsex.importers.tables.reading import SheetSource, Table
from fieldsex.importers.tables.table_row import RowContents
from fieldsex.progress import Progress
from fieldsex.reports.calibration_text import CalibrationNotes
from fieldsex.reports.excel.result_columns import ResultColumns
from fieldsex.reports.excel.writer import SheetContent, write_csv, write_workbook
from fieldsex.reports.phrases import format_animal_bone
from fieldsex.results import NOT_ASSESSABLE, Assessment

if TYPE_CHECKING:
    from fieldsex.assessment import Findings

# What is blanked in the entry of a row that is about no one person.
_NO_PERSON: Entry = {
    **dict.fromkeys(("individual", "final_sex", "final_sex_basis", "sex", "p_male")),
    **dict.fromkeys(("condition", "n_measurements", "calibrated", "age_estimate", "stature_cm")),
    **{"evidence": [], "flags": [], "published": {}, "parts": [], "notes": []},
}
_NOT_SCORED: Entry = _NO_PERSON | {"final_sex": NOT_ASSESSABLE, "sex": NOT_ASSESSABLE}
_STRAY_NOTE = "a stray bone counts toward MNI only"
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
    index_burial = lru_cache(maxsize=256)(lambda burial: _EntriesByRow(findings[burial], columns))
    calibration = CalibrationNotes(findings.sites)

    def build_rows() -> Iterator[list[object]]:
        for index in range(layout.top + 1, len(sheet.rows)):
            cells, results = sheet.rows[index], []
            if row := source.rows.get(index):
                if convert_numbers and sheet.delimiter:
                    cells = _convert_numbers(cells, layout)
                note = calibration.describe_once(findings[row.burial].burial.site)
                results = columns.build_cells(index_burial(row.burial).find_entry(row), note)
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


class _EntriesByRow:
    """One burial's entries, looked up by the row of the table that they belong beside."""

    def __init__(self, assessment: Assessment, columns: ResultColumns) -> None:
        self._assessment, self._entries = assessment, columns.build_entries(assessment)

    def find_entry(self, row: RowContents) -> Entry:
        """Return the entry of the row's individual, with only those parts that are the row's own bones."""
        fragments, first = row.fragments, self._entries[0]
        if fragments and fragments[0].species:
            note = f"{format_animal_bone(fragments[0])} is neither scored nor counted"
            return first | _NOT_SCORED | {"notes": [note]}
        if fragments and row.is_stray:
            ids = {fragment.id for fragment in fragments}
            flags = [flag for flag in self._assessment.flags if flag.fragments and flag.fragments[0].id in ids]
            return first | _NOT_SCORED | {"flags": list(map(build_flag_entry, flags)), "notes": [_STRAY_NOTE]}
        if len(self._entries) == 1 and not first["parts"]:
            return first
        entry = self._by_fragment_id.get(fragments[0].id) if fragments else self._by_label.get(row.individual)
        if entry is None:  # a row of weights or context
            return first | ({"parts": []} if len(self._entries) == 1 else _NO_PERSON)
        if not entry["parts"]:
            return entry
        parts = [self._parts[fragment.id] for fragment in fragments if fragment.id in self._parts]
        return entry | {"parts": [part for index, part in enumerate(parts) if part not in parts[:index]]}

    @cached_property
    def _by_label(self) -> dict[str | None, Entry]:
        return {entry["individual"]: entry for entry in self._entries}

    @cached_property
    def _by_fragment_id(self) -> dict[str, Entry]:
        pairs = zip(self._assessment.estimates, self._entries, strict=True)
        return {fragment.id: entry for estimate, entry in pairs for fragment in estimate.fragments}

    @cached_property
    def _parts(self) -> dict[str, Entry]:
        """By a fragment's id, the one of its entry's `parts` that holds it."""
        return {
            fragment.id: part_entry
            for estimate, entry in zip(self._assessment.estimates, self._entries, strict=True)
            for part, part_entry in zip(estimate.parts, entry["parts"], strict=True)
            for fragment in part.fragments
        }
