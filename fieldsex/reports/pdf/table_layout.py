"""Laying out a `TextTable`, with columns fitted to what they hold."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise, zip_longest

from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable

from fieldsex.reports.content import Aside, TextCell, TextColumn, TextTable
from fieldsex.reports.pdf.paragraphs import choose_style, keep_with_next, make_paragraph
from fieldsex.reports.pdf.table_rows import Cell, ColumnPlace, Line, TableRow, TableRows
from fieldsex.reports.pdf.typeface import CAPTION, SMALL, TABLE_TITLE, measure_text, prepare_text

_GUTTER = 7.0
_LIST_GAP = 12.0  # between the two halves of a list
_LIST_DEPTH = 16  # a list reads down this many rows, and then down its second half
_DECIMALS_WIDTH = 13.0  # to the right of a decimal point
_MAX_ROWS_KEPT_WITH_NOTE = 28
_MAX_UNSPLIT_ROWS = _LIST_DEPTH + 1  # a band of a list, with its header
_TALL_ROW_GAP = 1.5  # around a header, and a row with several texts in a cell

_Lines = list[Line]  # of one cell
_Row = Sequence[_Lines]


def lay_out_table(table: TextTable, width: float, row_gap: float = 0) -> list[Flowable]:
    """Return the table with its caption and its note. A long table runs over pages, and repeats its header."""
    header = [[Aside(column.title) for column in table.columns]] if any(title for title, _ in table.columns) else []
    if table.is_list:
        flowables = _lay_out_list(table, header, width)
    else:
        rows = _prepare_rows([*header, *table.rows, *table.totals])
        widths = _fit_columns(table.columns, rows, width)
        whole = _make_table(table.columns, rows[: len(header)], rows[len(header) :], widths, row_gap)
        ruled = list(whole.header)
        if table.totals and not isinstance(table.totals[0][0], Aside):
            ruled += whole.rows[: len(table.rows)][-1:]
        for row in ruled:
            row.rules = [(0, whole.width)]
        flowables = [whole]
    if table.caption:
        flowables = keep_with_next(make_paragraph(table.caption, TABLE_TITLE)) + flowables
    if table.note:
        if len(table.rows) <= _MAX_ROWS_KEPT_WITH_NOTE:
            keep_with_next(flowables[-1])
        flowables.append(make_paragraph(table.note, CAPTION))
    return flowables


def _lay_out_list(table: TextTable, header: Sequence[Sequence[str]], width: float) -> list[Flowable]:
    """Set the rows in two halves side by side, in bands that are short enough to read down and then across."""
    titles, rows = _prepare_rows(header), _prepare_rows(table.rows)
    widths = _fit_columns(table.columns, titles + rows, (width - _LIST_GAP) / 2)
    count = len(table.columns)
    blank_row: list[_Lines] = [[] for _ in range(count)]
    bands: list[Flowable] = []
    for start in range(0, len(rows), 2 * _LIST_DEPTH):
        band = rows[start : start + 2 * _LIST_DEPTH]
        depth = math.ceil(len(band) / 2)
        left, right = titles + band[:depth], titles + band[depth:] if band[depth:] else []
        joined: list[list[_Lines]] = [
            [*first, [], *second] for first, second in zip_longest(left, right, fillvalue=blank_row)
        ]
        columns, half = [*table.columns, TextColumn(), *table.columns], sum(widths)
        both = _make_table(columns, joined[: len(header)], joined[len(header) :], [*widths, _LIST_GAP, *widths], 0)
        for row in both.header:
            row.rules = [(0, half), (half + _LIST_GAP, both.width)] if right else [(0, half)]
        bands.append(both)
    return bands


def _prepare_rows(rows: Sequence[Sequence[TextCell]]) -> list[list[_Lines]]:
    """Prepare each cell's texts. Equal cells share theirs, since a long table says the same things many times."""
    prepared: dict[tuple[type, str], _Lines] = {}
    return [[_prepare_cell(cell, prepared) for cell in row] for row in rows]


def _prepare_cell(cell: TextCell, prepared: dict[tuple[type, str], _Lines]) -> _Lines:
    if not isinstance(cell, str):
        return [line for text in cell for line in _prepare_cell(text, prepared)]
    if (key := (type(cell), cell)) not in prepared:
        prepared[key] = [(prepare_text(cell), choose_style(cell))]
    return prepared[key]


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


def _place_columns(columns: Sequence[TextColumn], widths: Sequence[float]) -> list[ColumnPlace]:
    places, start = [], 0.0
    for column, width, indent in zip(columns, widths, _list_indents(columns), strict=True):
        left = _GUTTER if column.holds == "numbers" else indent
        right = {"text": _GUTTER, "numbers": 0, "decimals": _DECIMALS_WIDTH}[column.holds]
        places.append(ColumnPlace(start + left, start + width - right, column.holds))
        start += width
    return places


def _make_table(
    columns: Sequence[TextColumn],
    header: Sequence[_Row],
    rows: Sequence[_Row],
    widths: Sequence[float],
    row_gap: float,
) -> TableRows:
    title_columns = [TextColumn(title, "numbers" if holds == "decimals" else holds) for title, holds in columns]
    titles = [_make_row(row, _place_columns(title_columns, widths), max(row_gap, _TALL_ROW_GAP)) for row in header]
    places = _place_columns(columns, widths)
    body = [_make_row(row, places, row_gap) for row in rows]
    table = TableRows(titles, body, sum(widths), keep_whole=len(titles) + len(body) <= _MAX_UNSPLIT_ROWS)
    table.spaceBefore, table.spaceAfter = 4, 4 * row_gap
    return table


def _make_row(row: _Row, places: Sequence[ColumnPlace], gap: float) -> TableRow:
    """A cell that fits on one line is not made a paragraph, and so is far faster to set."""
    cells: list[Cell] = []
    for lines, (left, right, holds) in zip(row, places, strict=True):
        text, style = line = lines[0] if lines else ("", SMALL)
        room = right - left + (_DECIMALS_WIDTH - _GUTTER if holds == "decimals" else 0)
        if len(lines) > 1 or "\n" in text or (text and measure_text(text, style) > room + 0.01):
            cells.append([make_paragraph(text, own if holds == "text" else _align_right(own)) for text, own in lines])
            gap = max(gap, _TALL_ROW_GAP) if len(lines) > 1 else gap
        else:
            cells.append(line)
    return TableRow(cells, places, gap)


@cache
def _align_right(style: ParagraphStyle) -> ParagraphStyle:
    return style.clone(f"{style.name}, right", alignment=TA_RIGHT)
