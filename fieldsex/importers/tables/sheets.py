"""Loading a file as sheets of raw cells. Nothing is stripped or converted here."""

import csv
import locale
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import ZipFile

from fieldsex.errors import FieldsexError
from fieldsex.importers.tables.cells import Cell, MergedRange, cell_text, column_letters, unguard_formula
from fieldsex.importers.tables.headers import read_header
from fieldsex.importers.tables.limits import (
    MAX_TEXT_CELLS,
    ArchiveFacts,
    check_bytes,
    check_extent,
    check_lines,
    check_xls,
    inspect_archive,
)

if TYPE_CHECKING:
    from pandas import DataFrame

HEADER_SEARCH_ROWS = 100
_FORMAT_ADVICE = "Give a table saved as xlsx, xls, ods, CSV UTF-8 or tsv."
_ZIP_SIGNATURE, _XLS_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ZERO_PADDED_FORMAT = re.compile(rb'formatCode="00+[".]')
# A few names cannot tell one code page from another, so the only one tried is that of this laptop's Excel.
CODE_PAGE = locale.getencoding() if locale.getencoding().startswith("cp125") else "cp1252"


@dataclass(slots=True)
class Sheet:
    """A grid of cells. `rows[0][0]` is A1, and a blank cell is "".

    A text file's rows may differ in length, and hold only text. An error cell is its text, such as "#DIV/0!", and
    so is a formula that was never calculated.
    """

    file: str
    name: str  # blank for a text file
    rows: list[list[Cell]]
    merged: list[MergedRange] = field(default_factory=list)
    delimiter: str = ""
    encoding: str = ""
    xlsx: bytes = b""  # the whole file, for its number formats
    is_hidden: bool = False
    hidden_rows: int = 0

    @property
    def title(self) -> str:
        return f"{self.file}, sheet {self.name}" if self.name else self.file

    def column_address(self, column: int) -> str:
        return (f"{self.name}!" if self.name else "") + column_letters(column)

    def place(self, row: int, column: int) -> str:
        """Name a cell, for the start of a message."""
        return f"{self.file}, cell {self.column_address(column)}{row + 1}"


def load_sheets(path: Path) -> list[Sheet]:
    """Load every worksheet of a workbook, or a text file as one sheet."""
    try:
        check_bytes(path.name, path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        remedy = "If it is open in Excel, close it." if isinstance(error, PermissionError) else "Check its name."
        raise FieldsexError(f"Cannot read {path}: {error.strerror or error}.", remedy) from error
    if not data.strip():
        raise FieldsexError(f"{path.name} is empty.", "Save the table again.")
    if data.startswith(b"SQLite format"):
        advice = "Give a season with --db. To read an export back, export it as xlsx or csv."
        raise FieldsexError(f"{path.name} is a database, not a table.", advice)
    if data.startswith((_ZIP_SIGNATURE, _XLS_SIGNATURE)) or path.suffix.lower() in (".xlsx", ".xlsm", ".ods"):
        return _load_workbook(path.name, data)
    return [_load_text(path.name, data)]


def load_frame(frame: "DataFrame") -> Sheet:
    """Return a pandas DataFrame as a sheet, with its headers in row 1. An index that has a name is a column."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    check_extent("DataFrame", len(frame), len(frame.columns), MAX_TEXT_CELLS)
    headers = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    cells = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
    rows = [[cell if isinstance(cell, Cell) else str(cell) for cell in row] for row in (headers, *cells)]
    return Sheet("DataFrame", "", rows)


def _load_workbook(file: str, data: bytes) -> list[Sheet]:
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    if data.startswith(_XLS_SIGNATURE):
        check_xls(file, data)
    try:
        facts = inspect_archive(file, data) if data.startswith(_ZIP_SIGNATURE) else ArchiveFacts()
        ods_merges, hidden_rows = facts.ods_merges, iter(facts.hidden_rows)
        book, sheets = CalamineWorkbook.from_filelike(BytesIO(data)), []
        xlsx = data if data.startswith(_ZIP_SIGNATURE) and not ods_merges else b""
        for place, metadata in enumerate(book.sheets_metadata):
            if metadata.typ != SheetTypeEnum.WorkSheet:
                continue
            worksheet = book.get_sheet_by_name(metadata.name, load_merged_cells=not ods_merges)
            check_extent(file, *(last + 1 for last in worksheet.end or (0, 0)))
            rows: list[list] = worksheet.to_python(skip_empty_area=False, preserve_errors=True)
            _tidy_cells(rows)
            merged = ods_merges[place] if ods_merges else worksheet.merged_cell_ranges
            sheet = Sheet(file, metadata.name, rows, merged, xlsx=xlsx, hidden_rows=next(hidden_rows, 0))
            sheet.is_hidden = metadata.visible != SheetVisibleEnum.Visible
            sheets.append(sheet)
        if facts.has_uncalculated_formulas:
            _fill_in_uncalculated_formulas(sheets, data)
    except (FieldsexError, KeyboardInterrupt):
        raise
    except PasswordError as error:
        raise FieldsexError(f"{file} is locked with a password.", "Save a copy without one.") from error
    except BaseException as error:  # a damaged file raises anything, even a panic of the library's Rust code
        raise FieldsexError(f"{file} is damaged, or is not a workbook.", _FORMAT_ADVICE) from error
    return sheets


def _tidy_cells(rows: list[list]) -> None:
    """Turn error cells into their text. Make equal numbers and texts one object, to save memory."""
    from python_calamine import CellError

    seen: dict[str | float, str | float] = {}
    for row in rows:
        if {str, float}.issuperset(map(type, row)):  # as a key, True would pass for 1.0
            row[:] = map(seen.setdefault, row, row)
        else:
            row[:] = [cell.value if isinstance(cell, CellError) else cell for cell in row]


def _fill_in_uncalculated_formulas(sheets: list[Sheet], data: bytes) -> None:
    """A formula with no stored result would pass for a blank, so put its text in its place."""
    from openpyxl import load_workbook

    formulas, results = (load_workbook(BytesIO(data), read_only=True, data_only=only) for only in (False, True))
    for sheet in sheets:
        for book in (formulas, results):
            book[sheet.name].reset_dimensions()
        for row, pair in enumerate(zip(formulas[sheet.name].rows, results[sheet.name].rows, strict=True)):
            for column, (cell, result) in enumerate(zip(*pair, strict=True)):
                if cell.data_type == "f" and result.value is None and result.data_type == "n":
                    sheet.rows += [[] for _ in range(row + 1 - len(sheet.rows))]
                    sheet.rows[row] += [""] * (column + 1 - len(sheet.rows[row]))
                    sheet.rows[row][column] = getattr(cell.value, "text", cell.value)


def restore_label_zeros(sheet: Sheet, column: int, rows: Sequence[int]) -> None:
    """Where a number format shows the label 7 as 007, or 12.1 as 12.10, put that text in the number's place."""
    numbers = {row: cell for row in rows if isinstance(cell := sheet.rows[row][column], float)}
    if not sheet.xlsx or not numbers:
        return
    with ZipFile(BytesIO(sheet.xlsx)) as archive, suppress(Exception):  # with unreadable formats, the numbers stand
        if all(map(float.is_integer, numbers.values())) and not _ZERO_PADDED_FORMAT.search(
            archive.read("xl/styles.xml")
        ):
            return
        from openpyxl import load_workbook  # slow, but calamine knows no formats

        worksheet = load_workbook(BytesIO(sheet.xlsx), read_only=True, data_only=True)[sheet.name]
        for row, (cell,) in enumerate(worksheet.iter_rows(1, max(numbers) + 1, column + 1, column + 1)):
            if row in numbers and (zeros := re.fullmatch(r"(0+)(?:\.(0+))?", cell.number_format)):
                whole, point, part = cell_text(numbers[row]).partition(".")
                shown = whole.zfill(len(zeros[1])) + point + (part and part.ljust(len(zeros[2] or ""), "0"))
                sheet.rows[row][column] = shown


def _load_text(file: str, data: bytes) -> Sheet:
    """Load a CSV or TSV file, whatever its encoding and its delimiter."""
    from charset_normalizer import from_bytes

    check_lines(file, data)
    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", CODE_PAGE], threshold=100, preemptive_behaviour=False)
    # Unicode wins where it fits: the library's own first choice reads "N°" as "NÂ°".
    best = min(readings, key=lambda reading: reading.encoding == CODE_PAGE, default=None)
    if best is None or "\0" in (text := str(best).lstrip("\ufeff")) or text.startswith("%PDF"):
        raise FieldsexError(f"{file} is not a table, or its text is in another language's code page.", _FORMAT_ADVICE)
    delimiter, is_spaced = _detect_delimiter(text[:200_000].splitlines()[:HEADER_SEARCH_ROWS])
    lines = TextIOWrapper(BytesIO(text.encode()), "utf-8", newline="")  # StringIO would take four times the memory
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=is_spaced, strict=True)
    rows: list[list] = []
    widest = lines_read = 0
    try:
        for row in reader:
            if reader.line_num > lines_read + 1 and _swallows_rows(row, delimiter, is_spaced, max(widest, len(row))):
                raise FieldsexError(
                    f"{file}, line {lines_read + 1}: a quotation mark opens here and closes on line {reader.line_num}, "
                    "which would make the rows between them one cell.",
                    "Remove the two marks. If it really is one cell, save the table as xlsx.",
                )
            lines_read = reader.line_num
            rows.append(list(map(sys.intern, row)))
            if len(row) > widest or len(rows) % 1000 == 1:
                check_extent(file, len(rows), widest := max(widest, len(row)), MAX_TEXT_CELLS)
    except csv.Error as error:
        raise FieldsexError(
            f"{file}, row {len(rows) + 1}: a quotation mark is out of place, or a cell is far too long.",
            "Correct that row, or save the table again from a spreadsheet program.",
        ) from error
    if re.search(r"'[=+\-@\t\r]", text):
        rows = [list(map(unguard_formula, row)) for row in rows]
    return Sheet(file, "", rows, delimiter=delimiter, encoding=best.encoding)


def _swallows_rows(row: list[str], delimiter: str, is_spaced: bool, width: int) -> bool:
    """Say whether a cell of several lines holds half a row's separators. In prose a space follows each comma."""
    for cell in row:
        separators = cell.count(delimiter) - (0 if is_spaced else cell.count(f"{delimiter} "))
        if ("\n" in cell or "\r" in cell) and separators >= max(width // 2, 1):
            return True
    return False


def _detect_delimiter(lines: list[str]) -> tuple[str, bool]:
    """Return the delimiter that reveals the most known headers, and whether a space always follows it there."""
    # On a tie the one in most lines wins. A comma loses every tie, since it may be a decimal comma.
    line_counts = {",": 0} | {mark: sum(mark in line for line in lines) for mark in ";\t|"}

    def rank(candidate: tuple[str, str]) -> tuple[int, int]:
        mark, line = candidate
        return sum(bool(read_header(cell.strip('" '))) for cell in line.split(mark)[:2000]), line_counts[mark]

    candidates = ((mark, line) for mark in line_counts for line in lines if mark in line)
    mark, line = max(candidates, key=rank, default=(",", ""))
    return mark, 0 < line.count(mark) == f"{line} ".count(f"{mark} ")
