"""A file as sheets of raw cells. Nothing is stripped or converted here."""

import csv
import locale
import re
from dataclasses import dataclass, field
from io import BytesIO, StringIO
from itertools import islice
from pathlib import Path

from fieldsex.errors import FieldsexError
from fieldsex.tables.headers import read_header
from fieldsex.tables.limits import TEXT_CELLS, check_bytes, check_extent, check_lines, check_packed
from fieldsex.tables.values import Cell, column_letters, unguarded

HEADER_SEARCH = 100  # rows
KINDS = "Give a table saved as xlsx, xls, ods, csv or tsv."
_PACKED, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# A few names cannot tell one Latin code page from another, so the only one tried is that of this laptop's Excel.
_LATIN = locale.getencoding() if locale.getencoding() in ("cp1250", "cp1254", "cp1257") else "cp1252"
_CODE_PAGES = ["utf_8", "utf_16", _LATIN, "cp1251", "cp1253"]

Corner = tuple[int, int]


@dataclass(slots=True)
class Sheet:
    """`rows[0][0]` is A1, and a blank cell is "". A text file's rows may differ in length, and hold only text.

    An error cell is its text, such as "#DIV/0!", and so is a formula that was never calculated.
    """

    file: str
    name: str  # blank for a text file
    rows: list[list[Cell]]
    merged: list[tuple[Corner, Corner]] = field(default_factory=list)
    delimiter: str = ""
    encoding: str = ""

    @property
    def title(self) -> str:
        return f"{self.file}, sheet {self.name}" if self.name else self.file

    def column_address(self, column: int) -> str:
        return (f"{self.name}!" if self.name else "") + column_letters(column)

    def place(self, row: int, column: int) -> str:
        """A cell, for the start of a message."""
        return f"{self.file}, cell {self.column_address(column)}{row + 1}"


def load_sheets(path: Path) -> list[Sheet]:
    try:
        check_bytes(path.name, path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        remedy = "If it is open in Excel, close it." if isinstance(error, PermissionError) else "Check its name."
        raise FieldsexError(f"Cannot read {path}: {error.strerror or error}.", remedy) from error
    if not data.strip():
        raise FieldsexError(f"{path.name} is empty.", "Save the table again.")
    if data.startswith((_PACKED, _OLD_EXCEL)) or path.suffix.lower() in (".xlsx", ".xlsm", ".ods"):
        return _workbook(path.name, data)
    return [_text(path.name, data)]


def _workbook(file: str, data: bytes) -> list[Sheet]:
    from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum

    try:
        uncalculated = data.startswith(_PACKED) and check_packed(file, data)
        book, sheets = CalamineWorkbook.from_filelike(BytesIO(data)), []
        is_ods = b"opendocument" in data[:200] or file.lower().endswith(".ods")
        for name in (about.name for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet):
            found = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
            check_extent(file, *(last + 1 for last in found.end or (0, 0)))
            rows: list[list] = found.to_python(skip_empty_area=False, preserve_errors=True)
            for row in rows:
                if CellError in map(type, row):
                    row[:] = [cell.value if isinstance(cell, CellError) else cell for cell in row]
            sheets.append(Sheet(file, name, rows, [] if is_ods else found.merged_cell_ranges))
        if uncalculated:
            _show_formulas(sheets, data)
    except (FieldsexError, KeyboardInterrupt):
        raise
    except PasswordError as error:
        raise FieldsexError(f"{file} is locked with a password.", "Save a copy without one.") from error
    except BaseException as error:  # a damaged file raises anything, even a panic of the library's Rust code
        raise FieldsexError(f"{file} is damaged, or is not a workbook.", KINDS) from error
    return sheets


def _show_formulas(sheets: list[Sheet], data: bytes) -> None:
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


def _text(file: str, data: bytes) -> Sheet:
    from charset_normalizer import from_bytes

    check_lines(file, data)
    readings = from_bytes(data, cp_isolation=_CODE_PAGES, threshold=100, preemptive_behaviour=False)
    best = min(readings, key=lambda reading: not reading.encoding.startswith("utf"), default=None)
    if best is None or "\0" in (text := str(best).lstrip("\ufeff")) or text.startswith("%PDF"):
        raise FieldsexError(f"{file} is not a table.", KINDS)
    delimiter = max(",;\t|", key=lambda delimiter: _known_headers(text[:200_000], delimiter))
    reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, strict=True)
    rows: list[list] = []
    widest = 0
    try:
        for row in reader:
            rows.append(row)
            if len(row) > widest or len(rows) % 1000 == 1:
                check_extent(file, len(rows), widest := max(widest, len(row)), TEXT_CELLS)
    except csv.Error as error:
        raise FieldsexError(
            f"{file}, row {len(rows) + 1}: a quotation mark is out of place, or a cell is far too long.",
            "Correct that row, or save the table again from a spreadsheet program.",
        ) from error
    if re.search(r"'[=+\-@\t\r]", text):
        rows = [list(map(unguarded, row)) for row in rows]
    return Sheet(file, "", rows, delimiter=delimiter, encoding=best.encoding)


def _known_headers(text: str, delimiter: str) -> tuple[int, int]:
    """The separator is the one that lays bare the most headers."""
    lines = [line for line in islice(text.splitlines(), HEADER_SEARCH) if delimiter in line]
    known = (sum(bool(read_header(cell.strip('" '))) for cell in line.split(delimiter)[:2000]) for line in lines)
    return max(known, default=0), len(lines) if delimiter != "," else 0
