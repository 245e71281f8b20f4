"""How large a table may be. A workbook is checked while packed, since reading one fills a grid of its whole extent."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO

from fieldsex.errors import FieldsexError
from fieldsex.importers.tables.cells import Merged, column_number
from fieldsex.records.burial import natural_order

MEGABYTES, UNPACKED_MEGABYTES = 100, 500
ROWS, COLUMNS = 500_000, 1_000
CELLS, TEXT_CELLS = 10_000_000, 30_000_000
RECORDS, VALUES = 200_000, 2_000_000  # in one run, which then fits a laptop of 8 GB

_FILLED = re.compile(rb' r=["\']([A-Z]{1,7})([0-9]{1,12})["\'][^>/]*>')
_UNCALCULATED = re.compile(rb"</f>\s*(?:<v\s*/>|<v></v>)?\s*</c>")
_HIDDEN_ROW = re.compile(rb'<row [^>]*hidden=["\'](?:1|true)')
_ODS = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[\s/>])([^>]*)>")
_SPANNED = re.compile(rb'rows-spanned="([0-9]{1,7})"')
_REPEATED = re.compile(rb'-repeated="([0-9]{1,12})"')


def check_bytes(name: str, size: int, most: int = MEGABYTES, state: str = "is") -> None:
    if size > most * 10**6:
        raise FieldsexError(
            f"{name} {state} {size / 10**6:,.0f} MB, and the limit is {most} MB.", "Split it, or save only the table."
        )


def check_extent(name: str, rows: int, columns: int, cells: int = CELLS) -> None:
    if rows > ROWS or columns > COLUMNS or rows * columns > cells:
        raise FieldsexError(
            f"{name} reaches row {rows:,} and column {columns:,}, and the limit is {ROWS:,} rows, {COLUMNS:,} columns "
            f"and {cells:,} cells.",
            "Delete any stray cell far from the table (Ctrl+End finds it), or split the file.",
        )


def check_records(name: str, rows: int, values: int) -> None:
    if rows > RECORDS or values > VALUES:
        raise FieldsexError(
            f"{name} brings the input to {rows:,} rows and {values:,} measurements, "
            f"and the limit is {RECORDS:,} rows and {VALUES:,} measurements.",
            "Split it by site, and give one part at a time.",
        )


def check_lines(name: str, data: bytes) -> None:
    """A line of a megabyte or more could hold millions of cells."""
    for start in range(0, len(data) - 10**6, 10**6):
        if all(data.find(end, start, start + 10**6) < 0 for end in (b"\n", b"\r")):
            raise FieldsexError(
                f"{name} has a line of over 1 MB, which no table has.", "Check that it is the right file."
            )


@dataclass
class PackedFacts:
    """What the quick reader does not tell of a workbook. The lists have an entry for each worksheet, in order."""

    has_uncalculated_formulas: bool = False
    ods_merges: list[list[Merged]] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)


def check_packed(name: str, data: bytes) -> PackedFacts:
    """Refuse an xlsx or ods file that is past a limit."""
    facts = PackedFacts()
    with zipfile.ZipFile(BytesIO(data)) as packed:
        check_bytes(name, sum(part.file_size for part in packed.infolist()), UNPACKED_MEGABYTES, "unpacks to")
        for part in sorted(packed.namelist(), key=natural_order):
            if part == "content.xml":
                _check_ods(name, _blocks(packed, part), facts)
            elif part.lower().startswith("xl/") and part.lower().endswith(".xml") and "sheet" in part.lower():
                rows = columns = hidden = 0
                for block in _blocks(packed, part):
                    facts.has_uncalculated_formulas |= bool(_UNCALCULATED.search(block))
                    if b"hidden=" in block:
                        hidden += len(_HIDDEN_ROW.findall(block))
                    if filled := _FILLED.findall(block):
                        letters, numbers = map(set, zip(*filled, strict=True))
                        rows = max(rows, *map(int, numbers))
                        columns = max(columns, *(column_number(each.decode()) + 1 for each in letters))
                        check_extent(name, rows, columns)
                if "/worksheets/" in part:
                    facts.hidden_rows.append(hidden)
    return facts


def _blocks(packed: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """The part in pieces that each end with a row."""
    rest = b""
    with packed.open(part) as stream:
        while block := stream.read(1 << 20):
            whole, end, rest = (rest[-(1 << 20) :] + block).rpartition(b"row>")
            yield whole + end
    yield rest


def _check_ods(name: str, blocks: Iterator[bytes], facts: PackedFacts) -> None:
    merges = facts.ods_merges
    row = column = widest = 0
    for block in blocks:
        for kind, attributes in _ODS.findall(block):
            times = int(found[1]) if b"-repeated" in attributes and (found := _REPEATED.search(attributes)) else 1
            if kind == b"table":
                row = widest = 0
                merges.append([])
                facts.hidden_rows.append(0)
            elif kind == b"table-row":
                row, column = row + times, 0
                if b'visibility="collapse"' in attributes or b'visibility="filter"' in attributes:
                    facts.hidden_rows[-1] += times
            else:
                if b"-spanned" in attributes and (span := _SPANNED.search(attributes)):
                    merges[-1].append(((row - 1, column), (row + int(span[1]) - 2, column)))
                column += times
                if b"value-type" in attributes:
                    widest = max(widest, column)
                    check_extent(name, row, widest)
