"""A worksheet's rows as XML.

xlsxwriter makes several calls and objects for each cell, which took half the time of sexing a large table. So it
writes each sheet without cells, and these rows are put in as the workbook is saved.
"""

import math
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import IO, Any

from xlsxwriter.format import Format
from xlsxwriter.utility import _datetime_to_excel_datetime, xl_col_to_name, xl_range

from fieldsex.errors import FieldsexError

_LONGEST_TEXT = 32_767
_MOST_ROWS = 1_048_576
# What XML cannot hold, which Excel writes as _x0007_, and the underscore of a text that already looks like that.
_NEEDS_CODE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")


class SheetRows:
    """The rows of one sheet, which wait in a temporary file."""

    def __init__(self, sheet_name: str, file: IO[bytes]) -> None:
        self._sheet_name, self._file = sheet_name, file
        self.count = self._width = 0

    def append(
        self, rows: Iterable[Sequence[Any]], formats: Mapping[int, Format], time_formats: Mapping[type, Format]
    ) -> None:
        """Add rows below those written so far. `formats` are by column. Text is never a formula."""
        styles = {column: f' s="{style._get_xf_index()}"' for column, style in formats.items()}
        starts: list[str] = []  # for each column, what comes before the row's number in a cell
        ends: list[str] = []  # and what comes after it
        for cells in rows:
            self.count += 1
            for column in range(len(starts), len(cells)):
                starts.append(f'<c r="{xl_col_to_name(column)}')
                ends.append('"' + styles.get(column, ""))
            row = str(self.count)
            parts = [f'<row r="{row}">']
            for start, end, cell in zip(starts, ends, cells, strict=False):
                kind = type(cell)
                if isinstance(cell, str):
                    if len(cell) > _LONGEST_TEXT:
                        raise FieldsexError(
                            f"Row {row} of the sheet {self._sheet_name} has a text too long for Excel: “{cell[:30]}…”.",
                            f"Shorten it to {_LONGEST_TEXT:,} characters, or write a CSV file.",
                        )
                    if cell:
                        parts.append(f"{start}{row}{end}{_encode_text(cell)}")
                elif (kind is float and math.isfinite(cell)) or kind is int:
                    parts.append(f"{start}{row}{end}><v>{cell!r}</v></c>")
                elif cell is None:
                    continue
                elif kind in time_formats:
                    style, days = time_formats[kind]._get_xf_index(), _datetime_to_excel_datetime(cell, False, False)
                    parts.append(f'{start}{row}" s="{style}"><v>{days!r}</v></c>')
                else:
                    parts.append(f"{start}{row}{end}{_encode_rare_value(cell)}")
            parts.append("</row>")
            self._file.write("".join(parts).encode())
        if self.count > _MOST_ROWS:
            raise FieldsexError(f"The sheet {self._sheet_name} has more rows than Excel can hold.", "Write a CSV file.")
        self._width = max(self._width, len(starts))

    def fill_sheet(self, empty_sheet: bytes, output: IO[bytes]) -> None:
        """Write the XML of a sheet that has no cells, with these rows in it."""
        before, after = empty_sheet.split(b"<sheetData/>")
        extent = xl_range(0, 0, max(self.count - 1, 0), max(self._width - 1, 0))
        dimension = f'<dimension ref="{extent}"/>'.encode()  # some readers stop where this says that the sheet ends
        output.write(re.sub(rb"<dimension [^>]*>", dimension, before) + b"<sheetData>")
        self._file.seek(0)
        shutil.copyfileobj(self._file, output)
        output.write(b"</sheetData>" + after)


@lru_cache(maxsize=8192)
def _encode_text(text: str) -> str:
    """Return the rest of a cell that holds this text."""
    escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    escaped = _NEEDS_CODE.sub(lambda match: f"_x{ord(match[0]):04X}_", escaped)
    space = ' xml:space="preserve"' if text != text.strip() else ""
    return f' t="inlineStr"><is><t{space}>{escaped}</t></is></c>'


def _encode_rare_value(value: float) -> str:
    """Return the rest of a cell that holds a truth value, a numpy number, or a number that is not finite."""
    if isinstance(value, bool):
        return f' t="b"><v>{value:d}</v></c>'
    return f"><v>{float(value)!r}</v></c>" if math.isfinite(value) else ' t="e"><v>#NUM!</v></c>'
