"""A table's rows as a flowable, which runs over pages and repeats its header.

Platypus's own `Table` is slower for each cell, and its time grows with the square of the number of rows.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable

from fieldsex.reports.pdf.paragraphs import set_text_style
from fieldsex.reports.pdf.typeface import LIGHT_GREY, SMALL

_FEWEST_ROWS_ON_A_PAGE = 3  # at either end of a table, counting the header at its start
_ROOM_TO_SPLIT_ANYWHERE = 400.0  # with this much of a page left, even rows that should stay together are split

Line = tuple[str, ParagraphStyle]  # a prepared text
Cell = Line | list[Flowable]  # one line that fits, or paragraphs


class ColumnPlace(NamedTuple):
    """Where a column's text may stand. Numbers end at `right`, and decimals have their point there."""

    left: float
    right: float
    holds: str


class TableRow:
    """Cells side by side, with half of `gap` above and below. `rules` are the spans of lines beneath the row."""

    __slots__ = ("cells", "gap", "height", "places", "rules")

    def __init__(self, cells: Sequence[Cell], places: Sequence[ColumnPlace], gap: float) -> None:
        self.cells, self.places, self.gap = cells, places, gap
        self.rules: Sequence[tuple[float, float]] = ()
        self.height = gap + max(map(_measure_cell, cells, places))

    def split(self, height: float) -> "tuple[TableRow, TableRow]":
        """Return as much of each cell as this height holds, and the rest."""
        halves = [_split_cell(*cell, height - self.gap) for cell in zip(self.cells, self.places, strict=True)]
        upper, lower = (TableRow(cells, self.places, self.gap) for cells in zip(*halves, strict=True))
        lower.rules = self.rules
        return upper, lower


def _measure_cell(cell: Cell, place: ColumnPlace) -> float:
    if isinstance(cell, tuple):
        return float(cell[1].leading)
    return sum(paragraph.wrap(place.right - place.left, math.inf)[1] for paragraph in cell)


def _split_cell(cell: Cell, place: ColumnPlace, height: float) -> tuple[Cell, Cell]:
    if isinstance(cell, list):
        for index, paragraph in enumerate(cell):
            if paragraph.height > height:
                pieces = paragraph.split(place.right - place.left, height)
                return cell[:index] + pieces[:1], (pieces[1:] if pieces else [paragraph]) + cell[index + 1 :]
            height -= paragraph.height
    return cell, ("", SMALL)


class TableRows(Flowable):
    """Rows below a header of one row or none. With `keep_whole`, they go to the next page together if they can."""

    def __init__(self, header: list[TableRow], rows: list[TableRow], width: float, keep_whole: bool = False) -> None:
        super().__init__()
        self.header, self.rows, self.width, self.keep_whole = header, rows, width, keep_whole
        header_height = sum(row.height for row in header)
        self._depths = list(accumulate((row.height for row in rows), initial=header_height))  # below so many rows
        self.height = self._depths[-1]

    def split(self, width: float, height: float) -> list[Flowable]:
        fitting = bisect_right(self._depths, height) - 1
        count = min(fitting, len(self.rows) - _FEWEST_ROWS_ON_A_PAGE)
        if self.keep_whole or count + len(self.header) < _FEWEST_ROWS_ON_A_PAGE:
            if height < _ROOM_TO_SPLIT_ANYWHERE or fitting < 0:
                return []
            count = fitting
        first, rest = self.rows[:count], self.rows[count:]
        if not first:
            upper, rest[0] = rest[0].split(height - self._depths[0])
            first = [upper]
        pieces = [TableRows(self.header, rows, self.width, self.keep_whole) for rows in (first, rest) if rows]
        pieces[0].spaceBefore, pieces[-1].spaceAfter = self.getSpaceBefore(), self.getSpaceAfter()
        return [*pieces]

    def draw(self) -> None:
        canvas, top, current_style, rules = self.canv, self.height, None, []
        for row in self.header + self.rows:
            text_top = top - row.gap / 2
            for cell, (left, right, holds) in zip(row.cells, row.places, strict=True):
                if isinstance(cell, list):
                    bottom = text_top
                    for paragraph in cell:
                        bottom -= paragraph.height
                        paragraph.drawOn(canvas, left, bottom)
                    continue
                text, style = cell
                if not text:
                    continue
                if style is not current_style:
                    set_text_style(canvas, current_style := style)
                if holds == "text":
                    canvas.drawString(left, text_top - style.fontSize, text)
                elif holds == "numbers":
                    canvas.drawRightString(right, text_top - style.fontSize, text)
                else:
                    canvas.drawAlignedString(right, text_top - style.fontSize, text)
            top -= row.height
            rules += [(start, top, end, top) for start, end in row.rules]
        if rules:
            canvas.setStrokeColor(LIGHT_GREY)
            canvas.setLineWidth(0.4)
            canvas.setLineCap(1)
            canvas.lines(rules)
