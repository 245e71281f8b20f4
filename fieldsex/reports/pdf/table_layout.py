"""Laying out a `TextTable` as Platypus tables, with columns fitted to what they hold."""

import math
from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise, zip_longest

from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable, Table
from reportlab.platypus.tables import CellStyle

from fieldsex.reports.content import Aside, TextCell, TextColumn, TextTable
from fieldsex.reports.pdf.long_table import ROOM_FOR_TALL_ROWS, CountedTable, lay_out_in_pages
from fieldsex.reports.pdf.paragraphs import choose_style, keep_with_next, make_paragraph
from fieldsex.reports.pdf.typeface import CAPTION, LIGHT_GREY, SMALL, TABLE_TITLE, measure_text, prepare_text

_GUTTER = 7.0
_LIST_GAP = 12.0  # between the two halves of a list
_LIST_DEPTH = 16  # a list reads down this many rows, and then down its second half
_DECIMALS_WIDTH = 13.0  # to the right of a decimal point
_MAX_ROWS_KEPT_WITH_NOTE = 28
_MAX_UNSPLIT_ROWS = _LIST_DEPTH + 1  # a band of a list, with its header
_MIN_SPLIT_HEIGHT = 40.0  # of either piece of one row that runs over a page
_ALIGNMENTS = {"text": "LEFT", "numbers": "RIGHT", "decimals": "DECIMAL"}

_Lines = list[tuple[str, ParagraphStyle]]  # the prepared texts of one cell
_Row = Sequence[_Lines]


def lay_out_table(table: TextTable, width: float, row_gap: float = 0) -> list[Flowable]:
    """Return the table with its caption and its note. A long table runs over pages, and repeats its header."""
    header = [[Aside(column.title) for column in table.columns]] if any(title for title, _ in table.columns) else []
    if table.is_list:
        flowables = _lay_out_list(table, header, width)
    else:
        rows = [[_prepare_cell(cell) for cell in row] for row in (*header, *table.rows, *table.totals)]
        widths = _fit_columns(table.columns, rows, width)
        make_part = partial(_make_part, table, widths, row_gap, rows[: len(header)])
        flowables = [lay_out_in_pages(make_part, rows[len(header) :])]
    if table.caption:
        flowables = keep_with_next(make_paragraph(table.caption, TABLE_TITLE)) + flowables
    if table.note:
        if len(table.rows) <= _MAX_ROWS_KEPT_WITH_NOTE:
            keep_with_next(flowables[-1])
        flowables.append(make_paragraph(table.note, CAPTION))
    return flowables


def _make_part(
    table: TextTable,
    widths: Sequence[float],
    row_gap: float,
    header: Sequence[_Row],
    rows: Sequence[_Row],
    is_last: bool,
) -> Flowable:
    """Build a Platypus table of some of the rows, under the header. The last part ends with the totals."""
    ruled_rows = [0] if header else []
    if is_last and table.totals and not isinstance(table.totals[0][0], Aside):
        ruled_rows.append(len(header) + len(rows) - len(table.totals) - 1)
    rules = [("LINEBELOW", (0, row), (-1, row), 0.4, LIGHT_GREY) for row in ruled_rows]
    return _make_table(table.columns, [*header, *rows], widths, rules, len(header), row_gap)


def _lay_out_list(table: TextTable, header: Sequence[Sequence[str]], width: float) -> list[Flowable]:
    """Set the rows in two halves side by side, in bands that are short enough to read down and then across."""
    titles, rows = ([[_prepare_cell(cell) for cell in row] for row in part] for part in (header, table.rows))
    widths = _fit_columns(table.columns, titles + rows, (width - _LIST_GAP) / 2)
    count = len(table.columns)
    blank_row: list[_Lines] = [[] for _ in range(count)]
    bands = []
    for start in range(0, len(rows), 2 * _LIST_DEPTH):
        band = rows[start : start + 2 * _LIST_DEPTH]
        depth = math.ceil(len(band) / 2)
        left, right = titles + band[:depth], titles + band[depth:] if band[depth:] else []
        joined: list[list[_Lines]] = [
            [*first, [], *second] for first, second in zip_longest(left, right, fillvalue=blank_row)
        ]
        rules = []
        if header:
            starts = (0, count + 1) if right else (0,)
            rules = [("LINEBELOW", (first, 0), (first + count - 1, 0), 0.4, LIGHT_GREY) for first in starts]
        columns = [*table.columns, TextColumn(), *table.columns]
        bands.append(_make_table(columns, joined, [*widths, _LIST_GAP, *widths], rules, len(header), 0))
    return bands


def _prepare_cell(cell: TextCell) -> _Lines:
    if isinstance(cell, str):
        return [(prepare_text(cell), choose_style(cell))]
    return [(prepare_text(text), choose_style(text)) for text in cell]


def _list_indents(columns: Sequence[TextColumn]) -> list[float]:
    """Return each column's extra room at its left, which text needs after numbers that end at their column's edge."""
    pairs = pairwise(column.holds for column in columns)
    return [0, *(2 * _GUTTER if pair == ("numbers", "text") else 0 for pair in pairs)]


def _fit_columns(columns: Sequence[TextColumn], rows: Sequence[Sequence[_Lines]], width: float) -> list[float]:
    """Share the width among the columns. Where it is too little, the widest columns give way and their text wraps."""
    needed = []
    for column, indent, cells in zip(columns, _list_indents(columns), zip(*rows, strict=True), strict=True):
        lines = [line for cell in cells for line in cell]
        if column.holds == "decimals":
            whole_parts = [measure_text(text.partition(".")[0], style) for text, style in lines]
            needed.append(max(whole_parts) + _GUTTER + _DECIMALS_WIDTH)
        else:
            needed.append(max((measure_text(*line) for line in lines), default=0) + _GUTTER + indent)
    spare = width - sum(needed)
    if spare >= 0:
        if any(column.holds == "decimals" for column in columns) or not any(title for title, _ in columns):
            needed[needed.index(max(needed))] += spare
            return needed
        return [column_width + spare / len(needed) for column_width in needed]
    for index, column_width in enumerate(sorted(needed)):
        limit = width / (len(needed) - index)
        if column_width > limit:
            break
        width -= column_width
    return [min(column_width, limit) for column_width in needed]


def _make_table(
    columns: Sequence[TextColumn],
    rows: Sequence[Sequence[_Lines]],
    widths: Sequence[float],
    rules: Sequence[tuple[object, ...]],
    header_rows: int,
    row_gap: float,
) -> Flowable:
    """Build the Platypus table. A cell that fits on one line is a plain string, which is far faster to set."""
    cells, styles, indents = [], [], _list_indents(columns)
    heights: list[float | None] = []  # Platypus measures the rows that have paragraphs
    for index, row in enumerate(rows):
        row_cells: list[str | list[Flowable]] = []
        row_styles = []
        is_header = index < header_rows
        gap = 1.5 if is_header or any(len(lines) > 1 for lines in row) else 0
        for column, width, indent, lines in zip(columns, widths, indents, row, strict=True):
            text, style = lines[0] if lines else ("", SMALL)
            holds = "numbers" if is_header and column.holds == "decimals" else column.holds
            is_too_wide = text and measure_text(text, style) > width - _GUTTER - indent + 0.01
            if len(lines) > 1 or "\n" in text or is_too_wide:
                row_cells.append(
                    [make_paragraph(text, style if holds == "text" else _align_right(style)) for text, style in lines]
                )
            else:
                row_cells.append(text)
            row_styles.append(_define_cell_style(style, holds, max(gap, row_gap), indent))
        cells.append(row_cells)
        styles.append(row_styles)
        is_plain = all(isinstance(cell, str) for cell in row_cells)
        heights.append(max(style.leading for style in row_styles) + max(gap, row_gap) if is_plain else None)
    table = _ShortTable if len(rows) <= _MAX_UNSPLIT_ROWS else CountedTable
    return table(
        cells,
        list(widths),
        heights,
        style=rules,
        cellStyles=styles,
        repeatRows=header_rows,
        splitInRow=_MIN_SPLIT_HEIGHT,
        normalizedData=True,
        hAlign="LEFT",
        spaceBefore=4,
        spaceAfter=4 * row_gap,
        rowSplitRange=(3, -3) if table is CountedTable else None,
    )


class _ShortTable(Table):
    """A table of a few rows, which moves whole to the next page unless its rows are very tall."""

    def split(self, width: float, height: float) -> list[Flowable]:
        if height < ROOM_FOR_TALL_ROWS:
            return []
        return list(super().split(width, height))


@cache
def _align_right(style: ParagraphStyle) -> ParagraphStyle:
    return style.clone(f"{style.name}, right", alignment=TA_RIGHT)


@cache
def _define_cell_style(text_style: ParagraphStyle, holds: str, row_gap: float, indent: float) -> CellStyle:
    """Return a style that all such cells share. A `TableStyle` would build a new one for every cell."""
    style = CellStyle(text_style.name)
    style.fontname, style.fontsize, style.leading = text_style.fontName, text_style.fontSize, text_style.leading
    style.color, style.alignment, style.valign = text_style.textColor, _ALIGNMENTS[holds], "TOP"
    style.topPadding = style.bottomPadding = row_gap / 2
    style.leftPadding = _GUTTER if holds == "numbers" else indent
    style.rightPadding = {"text": _GUTTER, "numbers": 0, "decimals": _DECIMALS_WIDTH}[holds]
    return style
