"""What `sex -o` writes: the user's own rows with the results after them or, with no rows, a list of the estimates."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fieldsex.errors import FieldsexError
from fieldsex.files import write_atomically
from fieldsex.importers.tables.cells import Cell, cell_text
from fieldsex.importers.tables.headers import RESULT_PREFIX
from fieldsex.importers.tables.labels import LABEL_ROLES
from fieldsex.importers.tables.layout import RESULTS_SHEET, Layout
from fieldsex.importers.tables.reading import SheetSource, Table
from fieldsex.importers.tables.rows import TableRow
from fieldsex.progress import Progress
from fieldsex.reports import check_format, export
from fieldsex.reports.calibration_text import CalibrationNotes
from fieldsex.reports.excel.writer import SheetContent, write_csv, write_workbook
from fieldsex.reports.json_entries import Columns, Entry, entries, flag_entry, json_pieces
from fieldsex.reports.overwriting import check_replaceable, remember_written
from fieldsex.reports.phrases import animal_name
from fieldsex.results import NOT_ASSESSABLE, Assessment

if TYPE_CHECKING:
    from fieldsex.assessment import Findings

SUFFIXES = (".xlsx", ".csv", ".json", ".pdf")
_NOBODY: Entry = dict.fromkeys(("individual", "final_sex", "final_sex_basis", "sex", "p_male", "condition"))
_NOBODY |= {"n_measurements": None, "calibrated": None}
_NOBODY |= {"flags": [], "published": {}, "parts": [], "notes": []}
_UNSCORED: Entry = _NOBODY | {"final_sex": NOT_ASSESSABLE, "sex": NOT_ASSESSABLE}
_STRAY = "a stray bone counts toward MNI only"
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,11})([.,][0-9]+)?")


def check_output(out: Path, inputs: Iterable[Path], force: bool = False) -> None:
    """Refuse before any work is done."""
    for path in inputs:
        if out.exists() and path.exists() and out.samefile(path):
            raise FieldsexError(f"{out} is the input {path.name}, which is never overwritten.", "Choose another name.")
    check_format(out, SUFFIXES)
    check_replaceable(out, force)


def write_results(
    findings: "Findings", table: Table | None, out: Path, progress: Progress = None, force: bool = False
) -> list[str]:
    """Write the file whole or not at all, and return anything that the user should hear."""
    check_replaceable(out, force)
    suffix = out.suffix.lower()
    if suffix == ".pdf":
        return export(findings, out, force=force, progress=progress)
    if suffix == ".json":
        with write_atomically(out) as scratch, scratch.open("wb") as file:
            file.writelines(json_pieces(findings))
        remember_written(out)
        return []
    columns = Columns(findings)
    sources = [source for source in table.sources if source.sheet.name != RESULTS_SHEET] if table else []
    read = [source for source in sources if source.rows]
    is_complete = table is not None and bool(read) and not table.rowless
    if suffix == ".xlsx":
        pages = [_page(source, findings, columns, progress, numbers=True) for source in sources]
        write_workbook(out, pages if is_complete else [*pages, columns.listing(findings)])
        return []
    if is_complete and len(read) == 1:
        page, sheet = _page(read[0], findings, columns, progress, numbers=False), read[0].sheet
        commas = sheet.delimiter not in ("", ",") and any(map(_has_decimal_comma, sheet.rows))
        write_csv(out, _whole(page), sheet.delimiter or ",", "," if commas else ".")
        return []
    write_csv(out, _whole(columns.listing(findings)))
    return ["A CSV file holds one table, so this lists the results alone. An xlsx keeps your columns."] if read else []


def _whole(page: SheetContent) -> Iterator[Sequence[Any]]:
    yield from (*page.above, page.headers)
    yield from page.rows


def _has_decimal_comma(row: Sequence[Cell]) -> bool:
    return any(isinstance(cell, str) and "," in cell and _PLAIN_NUMBER.fullmatch(cell) for cell in row)


def _page(
    source: SheetSource, findings: "Findings", columns: Columns, progress: Progress, numbers: bool
) -> SheetContent:
    sheet, layout = source.sheet, source.layout
    name = sheet.name or Path(sheet.file).stem
    if layout is None or not source.rows:
        return SheetContent(name, (), sheet.rows, _widths((), sheet.rows))
    own = [at for at, header in enumerate(layout.names) if not header.casefold().startswith(RESULT_PREFIX)]
    while len(own) > 1 and all(row[own[-1]] == "" for row in sheet.rows):
        own.pop()

    results = lru_cache(maxsize=256)(lambda burial: _Results(findings[burial]))
    notes = CalibrationNotes(findings.sites)

    def rows() -> Iterator[list[Any]]:
        for at in range(layout.top + 1, len(sheet.rows)):
            cells = sheet.rows[at]
            if row := source.rows.get(at):
                cells = _with_numbers(cells, layout) if numbers and sheet.delimiter else cells
                calibration = notes.once(findings[row.burial].burial.site)
                yield [cells[column] for column in own] + columns.cells(results(row.burial).of(row), calibration)
            else:
                yield [cells[column] for column in own]
            if progress and at % 500 == 0:
                progress(at, len(sheet.rows))

    above = [[row[column] for column in own] for row in sheet.rows[: layout.top + 1]]
    headers, sample = above.pop(), ([sheet.rows[at][column] for column in own] for at in layout.body)
    label = own.index(layout.roles["burial"]) if "burial" in layout.roles else -1
    frozen = label + 1 if label < 3 else 0  # so that the label stays in view beside the results
    return columns.page(
        SheetContent(name, headers, rows(), _widths(headers, sample), above=above, frozen_columns=frozen)
    )


def _widths(headers: Sequence[Cell], rows: Iterable[Sequence[Cell]]) -> dict[int, float]:
    """Wide enough for the first rows, since Excel shows a date that does not fit as ###."""
    widths = {column: min(len(cell_text(header)) + 3, 24) for column, header in enumerate(headers)}
    for row in islice(rows, 500):
        for column, cell in enumerate(row):
            length = 6 if isinstance(cell, float) else len(cell_text(cell))
            widths[column] = max(widths.get(column, 0), min(length + 2, 40), 8)
    return dict(widths)


def _with_numbers(cells: Sequence[Cell], layout: Layout) -> list[Cell]:
    """A text file has no types. In a workbook its plain numbers become numbers, but its labels stay text."""
    found = list(cells)
    labels = {layout.roles.get(role) for role in LABEL_ROLES}
    for column, cell in enumerate(cells):
        if (text := cell_text(cell)) and column not in labels and _PLAIN_NUMBER.fullmatch(text):
            may_be_label = column not in layout.measures and re.search(r"[.,][0-9]*[1-9]0+$", text)  # such as 12.10
            may_be_thousands = re.fullmatch(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}", text)
            found[column] = text if may_be_label or may_be_thousands else float(text.replace(",", "."))
    return found


class _Results:
    """One burial's entries, looked up by row. Each row gets its own individual's, with only its own parts."""

    def __init__(self, assessment: Assessment) -> None:
        self._assessment, self._entries = assessment, entries([assessment])
        self._by_label = {found["individual"]: found for found in self._entries}
        self._by_fragment: dict[str, Entry] = {}
        self._parts: dict[str, Entry] = {}
        for estimate, found in zip(assessment.estimates, self._entries, strict=True):
            self._by_fragment |= {fragment.id: found for fragment in estimate.fragments}
            for part, shown in zip(estimate.parts, found["parts"], strict=True):
                self._parts |= {fragment.id: shown for fragment in part.fragments}

    def of(self, row: TableRow) -> Entry:
        own, first = [fragment.id for fragment in row.fragments], self._entries[0]
        if own and all(fragment.species for fragment in row.fragments):
            return first | _UNSCORED | {"notes": [f"{animal_name(row.fragments[0])} is neither scored nor counted"]}
        if "stray" in row.facts and own:
            flags = [flag for flag in self._assessment.flags if flag.fragments and flag.fragments[0].id in own]
            return first | _UNSCORED | {"flags": list(map(flag_entry, flags)), "notes": [_STRAY]}
        found = self._by_fragment.get(own[0]) if own else self._by_label.get(row.facts.get("individual", "?"))
        if found is None:  # a row of weights or context
            return first | ({"parts": []} if len(self._entries) == 1 else _NOBODY)
        parts = {id(self._parts[fragment]): self._parts[fragment] for fragment in own if fragment in self._parts}
        return found | {"parts": list(parts.values())} if found["parts"] else found
