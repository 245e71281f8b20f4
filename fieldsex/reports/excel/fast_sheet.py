"""An xlsxwriter worksheet that writes a row at a time.

xlsxwriter makes several calls and objects for each cell, which took half the time of sexing a large table. This
writes the cells' XML directly into the same temporary file, and leaves the rest of the workbook to xlsxwriter.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from xlsxwriter.format import Format
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from fieldsex.errors import FieldsexError

_LONGEST_TEXT = 32_767
_MOST_ROWS = 1_048_576
# What XML cannot hold, which Excel writes as _x0007_, and the underscore of a text that already looks like that.
_NEEDS_CODE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")


class FastSheet(Worksheet):
    """Use it in a workbook with `constant_memory`, and write its cells only through `append_rows`."""

    rows_written = 0
    dim_colmax: int | None

    def append_rows(
        self, rows: Iterable[Sequence[Any]], formats: Mapping[int, Format], time_formats: Mapping[type, Format]
    ) -> None:
        """Add rows below those written so far. `formats` are by column. Text is never a formula."""
        styles = {column: f' s="{style._get_xf_index()}"' for column, style in formats.items()}
        starts: list[str] = []  # for each column, what comes before the row's number in a cell
        ends: list[str] = []  # and what comes after it
        number, write = self.rows_written, self.fh.write
        for number, cells in enumerate(rows, self.rows_written + 1):
            for column in range(len(starts), len(cells)):
                starts.append(f'<c r="{xl_col_to_name(column)}')
                ends.append('"' + styles.get(column, ""))
            row = str(number)
            parts = [f'<row r="{row}">']
            for start, end, cell in zip(starts, ends, cells, strict=False):
                if cell is None or cell == "":
                    continue
                kind = type(cell)
                if kind is int or (kind is float and math.isfinite(cell)):
                    parts.append(f"{start}{row}{end}><v>{cell!r}</v></c>")
                elif isinstance(cell, str):
                    if len(cell) > _LONGEST_TEXT:
                        raise FieldsexError(
                            f"Row {row} of the sheet {self.name} has a text too long for Excel: “{cell[:30]}…”.",
                            f"Shorten it to {_LONGEST_TEXT:,} characters, or write a CSV file.",
                        )
                    parts.append(f"{start}{row}{end}{_encode_text(cell)}")
                elif kind in time_formats:
                    style = time_formats[kind]._get_xf_index()
                    parts.append(f'{start}{row}" s="{style}"><v>{self._convert_date_time(cell)!r}</v></c>')
                else:
                    parts.append(f"{start}{row}{end}{_encode_rare_value(cell)}")
            parts.append("</row>")
            write("".join(parts))
        if number > _MOST_ROWS:
            raise FieldsexError(f"The sheet {self.name} has more rows than Excel can hold.", "Write a CSV file.")
        self.rows_written = number
        if number:
            self.dim_rowmin, self.dim_rowmax = 0, number - 1
            self.dim_colmin, self.dim_colmax = 0, max(self.dim_colmax or 0, len(starts) - 1)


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
