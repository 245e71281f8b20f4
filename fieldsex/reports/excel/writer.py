"""Writing sheets and CSV files, whole or not at all. Text stays text, and nothing becomes a formula."""

import csv
import datetime
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from fieldsex.files import write_atomically
from fieldsex.importers.tables.cells import cell_text, guard_formula
from fieldsex.reports.overwriting import WORKBOOK_MARK, remember_written

if TYPE_CHECKING:
    from fieldsex.reports.excel.sheet_rows import SheetRows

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


class OpenWorkbook(NamedTuple):
    """A workbook that is being written."""

    frame: Any  # an xlsxwriter workbook, which holds all but the cells
    rows: "dict[str, SheetRows]"  # by the name of each sheet's part in the zip
    temporary_files: ExitStack


@contextmanager
def create_workbook(path: Path) -> Iterator[OpenWorkbook]:
    """Yield a workbook that is saved as `path` on leaving. Fill it with `add_sheet`."""
    import xlsxwriter

    with write_atomically(path) as scratch, ExitStack() as temporary_files:
        packed_frame = BytesIO()
        book = OpenWorkbook(xlsxwriter.Workbook(packed_frame, {"in_memory": True}), {}, temporary_files)
        book.frame.set_properties({"comments": WORKBOOK_MARK})
        yield book
        book.frame.close()
        with ZipFile(packed_frame) as frame, ZipFile(scratch, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for name in frame.namelist():
                with archive.open(name, "w") as part:
                    if name in book.rows:
                        book.rows[name].fill_sheet(frame.read(name), part)
                    else:
                        part.write(frame.read(name))


def write_workbook(path: Path, sheets: Iterable[SheetContent]) -> None:
    with create_workbook(path) as book:
        for content in sheets:
            add_sheet(book, content)


def add_sheet(book: OpenWorkbook, content: SheetContent) -> Any:
    """Write one sheet, and return it."""
    from fieldsex.reports.excel.sheet_rows import SheetRows

    sheet = book.frame.add_worksheet(_choose_sheet_name(book, content.name))
    rows = SheetRows(sheet.name, book.temporary_files.enter_context(TemporaryFile()))  # noqa: SIM115
    book.rows[f"xl/worksheets/sheet{len(book.rows) + 1}.xml"] = rows
    formats = {column: book.frame.add_format({"num_format": shown}) for column, shown in content.formats.items()}
    for column in range(max([len(content.headers) - 1, *content.widths, *content.formats]) + 1):
        header = cell_text(content.headers[column]) if column < len(content.headers) else ""
        width = content.widths.get(column, min(max(len(header) + 3, 9), 22))
        sheet.set_column(column, column, width, formats.get(column))
    times = {kind: book.frame.add_format({"num_format": shown}) for kind, shown in _TIME_FORMATS.items()}
    rows.append(content.above, formats, times)
    if content.headers:
        bold = book.frame.add_format(
            {"bold": True, "bottom": 1, "bg_color": "#EEEEEE", "text_wrap": True, "valign": "top"}
        )
        rows.append([content.headers], dict.fromkeys(range(len(content.headers)), bold), times)
    rows.append(content.rows, formats, times)
    if content.headers:
        sheet.freeze_panes(len(content.above) + 1, content.frozen_columns)
        sheet.autofilter(len(content.above), 0, rows.count - 1, len(content.headers) - 1)
    return sheet


def _choose_sheet_name(book: OpenWorkbook, wanted: str) -> str:
    """Return a name that Excel allows, and that no other sheet has."""
    name = stem = re.sub(r"[][:*?/\\\x00-\x1f]", "_", wanted)[:31].strip("'") or "Sheet"
    taken, copy = {other.casefold() for other in book.frame.sheetnames}, 1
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
