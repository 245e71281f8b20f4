"""Writing sheets and CSV files, whole or not at all. Text stays text, and nothing becomes a formula."""

import csv
import datetime
import re
import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from fieldsex.files import write_atomically
from fieldsex.importers.tables.cells import cell_text, guard_formula
from fieldsex.reports.overwriting import WORKBOOK_MARK, remember_written

PROBABILITY_FORMAT = '[>0.99]">99%";[<0.01]"<1%";0%'  # a number format that never shows certainty
_TIME_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


class SheetContent(NamedTuple):
    """A sheet to write. `rows` may be lazy; None and "" are blank cells."""

    name: str
    headers: Sequence[Any]  # frozen and filterable, unless there are none
    rows: Iterable[Sequence[Any]]
    widths: Mapping[int, float] = {}  # in characters, by column; else as wide as the header
    formats: Mapping[int, str] = {}  # number formats, by column
    above: Sequence[Sequence[Any]] = ()  # title rows
    frozen_columns: int = 0


@contextmanager
def create_workbook(path: Path) -> Iterator[Any]:
    """Yield an xlsxwriter workbook that is saved as `path` on leaving. Fill it with `add_sheet`."""
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    with write_atomically(path) as scratch:
        packed = BytesIO()
        book = xlsxwriter.Workbook(packed, {"constant_memory": True})
        book.set_properties({"comments": WORKBOOK_MARK})
        try:
            yield book
        finally:
            try:
                book.close()  # which also removes its temporary files
            except FileCreateError as error:
                traceback.clear_frames(error.args[0].__traceback__)  # or its open zip complains as Python exits
                raise error.args[0] from error
        scratch.write_bytes(packed.getbuffer())


def write_workbook(path: Path, sheets: Iterable[SheetContent]) -> None:
    with create_workbook(path) as book:
        for content in sheets:
            add_sheet(book, content)


def add_sheet(book: Any, content: SheetContent) -> Any:
    """Write one sheet, and return it."""
    from fieldsex.reports.excel.fast_sheet import FastSheet

    sheet = book.add_worksheet(_choose_sheet_name(book, content.name), FastSheet)
    formats = {column: book.add_format({"num_format": shown}) for column, shown in content.formats.items()}
    for column in range(max([len(content.headers) - 1, *content.widths, *content.formats]) + 1):
        header = cell_text(content.headers[column]) if column < len(content.headers) else ""
        width = content.widths.get(column, min(max(len(header) + 3, 9), 22))
        sheet.set_column(column, column, width, formats.get(column))
    times = {kind: book.add_format({"num_format": shown}) for kind, shown in _TIME_FORMATS.items()}
    sheet.append_rows(content.above, formats, times)
    if content.headers:
        bold = book.add_format({"bold": True, "bottom": 1, "bg_color": "#EEEEEE", "text_wrap": True, "valign": "top"})
        sheet.append_rows([content.headers], dict.fromkeys(range(len(content.headers)), bold), times)
    sheet.append_rows(content.rows, formats, times)
    if content.headers:
        sheet.freeze_panes(len(content.above) + 1, content.frozen_columns)
        sheet.autofilter(len(content.above), 0, sheet.rows_written - 1, len(content.headers) - 1)
    return sheet


def _choose_sheet_name(book: Any, wanted: str) -> str:
    """Return a name that Excel allows, and that no other sheet has."""
    name = stem = re.sub(r"[][:*?/\\\x00-\x1f]", "_", wanted)[:31].strip("'") or "Sheet"
    taken, copy = {other.casefold() for other in book.sheetnames}, 1
    while name.casefold() in taken:
        copy += 1
        name = f"{stem[:25]} ({copy})"
    return name


def write_csv(path: Path, rows: Iterable[Sequence[Any]], delimiter: str = ",", decimal: str = ".") -> None:
    """Write UTF-8 with the mark that Excel needs.

    Text that Excel would run as a formula gets an apostrophe, which fieldsex removes when it reads the file.
    """

    def format_cell(cell: Any) -> str:
        if isinstance(cell, str):
            return cell and guard_formula(cell)
        if isinstance(cell, float):
            return repr(float(cell)).removesuffix(".0").replace(".", decimal)
        return "" if cell is None else cell_text(cell)

    with write_atomically(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(map(format_cell, row) for row in rows)
    remember_written(path)
