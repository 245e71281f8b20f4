"""How large a table may be. A workbook is checked while still zipped, since reading it fills a grid of its extent."""

import re
import struct
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO

from fieldsex.errors import FieldsexError
from fieldsex.importers.tables.cells import MergedRange, column_number
from fieldsex.records.burial import natural_order

MAX_MEGABYTES, MAX_UNPACKED_MEGABYTES = 100, 500
MAX_ROWS, MAX_COLUMNS = 500_000, 1_000
MAX_CELLS, MAX_TEXT_CELLS = 10_000_000, 30_000_000
MAX_RECORDS, MAX_VALUES = 200_000, 2_000_000  # in one run, which then fits a laptop of 8 GB

_FILLED_CELL = re.compile(rb' r=["\']([A-Z]{1,7})([0-9]{1,12})["\'][^>/]*>')
_UNCALCULATED_FORMULA = re.compile(rb"</f>\s*(?:<v\s*/>|<v></v>)?\s*</c>")
_HIDDEN_ROW = re.compile(rb'<row [^>]*hidden=["\'](?:1|true)')
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[\s/>])([^>]*)>")
_ROWS_SPANNED = re.compile(rb'rows-spanned="([0-9]{1,7})"')
_XLS_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00(.{12})\x00\x00", re.DOTALL)  # the record's type, length and body
_REPEATED = re.compile(rb'-repeated="([0-9]{1,12})"')


def check_bytes(name: str, size: int, limit: int = MAX_MEGABYTES, verb: str = "is") -> None:
    """Refuse a file of more than `limit` megabytes."""
    if size > limit * 10**6:
        raise FieldsexError(
            f"{name} {verb} {size / 10**6:,.0f} MB, and the limit is {limit} MB.", "Split it, or save only the table."
        )


def check_extent(name: str, rows: int, columns: int, cells: int = MAX_CELLS) -> None:
    """Refuse a sheet whose grid would be too large."""
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > cells:
        raise FieldsexError(
            f"{name} reaches row {rows:,} and column {columns:,}, "
            f"and the limit is {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {cells:,} cells.",
            "Delete any stray cell far from the table (Ctrl+End finds it), or split the file.",
        )


def check_records(name: str, rows: int, values: int) -> None:
    """Refuse more rows or measurements than one run can hold."""
    if rows > MAX_RECORDS or values > MAX_VALUES:
        raise FieldsexError(
            f"{name} brings the input to {rows:,} rows and {values:,} measurements, "
            f"and the limit is {MAX_RECORDS:,} rows and {MAX_VALUES:,} measurements.",
            "Split it by site, and give one part at a time.",
        )


def check_xls(name: str, data: bytes) -> None:
    """Refuse an old Excel file by the extent that each of its sheets declares, before a grid of that size is made."""
    for match in _XLS_DIMENSIONS.finditer(data):
        first_row, rows, first_column, columns = struct.unpack("<IIHH", match[1])
        if first_row < rows <= 65_536 and first_column < columns <= 256:
            check_extent(name, rows, columns)


def check_lines(name: str, data: bytes) -> None:
    """Refuse a text file with a line of a megabyte or more, which could hold millions of cells."""
    for start in range(0, len(data) - 10**6, 10**6):
        if all(data.find(end, start, start + 10**6) < 0 for end in (b"\n", b"\r")):
            raise FieldsexError(
                f"{name} has a line of over 1 MB, which no table has.", "Check that it is the right file."
            )


@dataclass
class ArchiveFacts:
    """What calamine does not tell of a workbook. The lists have an entry for each worksheet, in order."""

    has_uncalculated_formulas: bool = False
    ods_merges: list[list[MergedRange]] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)


def inspect_archive(name: str, data: bytes) -> ArchiveFacts:
    """Scan the XML of an xlsx or ods file, and refuse it if it is past a limit."""
    facts = ArchiveFacts()
    with zipfile.ZipFile(BytesIO(data)) as archive:
        check_bytes(name, sum(part.file_size for part in archive.infolist()), MAX_UNPACKED_MEGABYTES, "unpacks to")
        for part in sorted(archive.namelist(), key=natural_order):
            if part == "content.xml":
                _inspect_ods(name, _read_row_blocks(archive, part), facts)
            elif part.lower().startswith("xl/") and part.lower().endswith(".xml") and "sheet" in part.lower():
                rows = columns = hidden = 0
                for block in _read_row_blocks(archive, part):
                    facts.has_uncalculated_formulas |= bool(_UNCALCULATED_FORMULA.search(block))
                    if b"hidden=" in block:
                        hidden += len(_HIDDEN_ROW.findall(block))
                    if filled := _FILLED_CELL.findall(block):
                        letters, numbers = map(set, zip(*filled, strict=True))
                        rows = max(rows, *map(int, numbers))
                        columns = max(columns, *(column_number(text.decode()) + 1 for text in letters))
                        check_extent(name, rows, columns)
                if "/worksheets/" in part:
                    facts.hidden_rows.append(hidden)
    return facts


def _read_row_blocks(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """Yield a file of the archive in blocks that each end with a row."""
    rest = b""
    with archive.open(part) as stream:
        while block := stream.read(1 << 20):
            complete, end, rest = (rest[-(1 << 20) :] + block).rpartition(b"row>")
            yield complete + end
    yield rest


def _inspect_ods(name: str, blocks: Iterator[bytes], facts: ArchiveFacts) -> None:
    """Add each sheet's merged cells and hidden rows to `facts`, and check its extent."""
    merges = facts.ods_merges
    row = column = widest = 0
    for block in blocks:
        for kind, attributes in _ODS_TAG.findall(block):
            times = int(match[1]) if b"-repeated" in attributes and (match := _REPEATED.search(attributes)) else 1
            if kind == b"table":
                row = widest = 0
                merges.append([])
                facts.hidden_rows.append(0)
            elif kind == b"table-row":
                row, column = row + times, 0
                if b'visibility="collapse"' in attributes or b'visibility="filter"' in attributes:
                    facts.hidden_rows[-1] += times
            else:
                if b"-spanned" in attributes and (span := _ROWS_SPANNED.search(attributes)):
                    merges[-1].append(((row - 1, column), (row + int(span[1]) - 2, column)))
                column += times
                if b"value-type" in attributes:
                    widest = max(widest, column)
                    check_extent(name, row, widest)
