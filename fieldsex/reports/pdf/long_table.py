"""Set a table of thousands of rows a page at a time.

Platypus measures and copies all the remaining rows at each page, so its time grows with the square of their number.
"""

from collections.abc import Callable, Sequence
from typing import Any

from reportlab.platypus import Flowable, Table

from fieldsex.reports.pdf.typeface import NOTE

ROOM_FOR_TALL_ROWS = 400.0  # with this much of a page left, rows that should stay together are split all the same
_ROWS_AT_A_TIME = 85  # more than a page can hold

# Builds a `CountedTable` of these rows below one header, and is told whether they are the last.
_MakePart = Callable[[Sequence[Any], bool], Any]


class CountedTable(Table):
    """A table that says how many rows it has below its header. So does each piece that it is split into."""

    def __init__(self, rows: Sequence[Any], *arguments: Any, **options: Any) -> None:
        super().__init__(rows, *arguments, **options)
        self.body_rows = len(rows) - self.repeatRows

    def split(self, width: float, height: float) -> list[Any]:
        """Keep a few rows together at either end, unless they are so tall that no page would hold them."""
        pieces = super().split(width, height)
        if not pieces and height >= ROOM_FOR_TALL_ROWS:
            self._rowSplitRange = None
            pieces = super().split(width, height)
        return list(pieces)


def lay_out_in_pages(make_part: _MakePart, rows: Sequence[Any], start: int = 0) -> Flowable:
    """Return the rows from `start` on as one table if they are few, and otherwise as one that is built page by page."""
    if len(rows) - start > 2 * _ROWS_AT_A_TIME:
        return _LongTable(make_part, rows, start)
    return make_part(rows[start:], True)


class _LongTable(Flowable):
    """Rows that never fit on one page. Each split gives a real table for this page, and the rest."""

    def __init__(self, make_part: _MakePart, rows: Sequence[Any], start: int) -> None:
        super().__init__()
        self._make_part, self._rows, self._start = make_part, rows, start
        self._part = make_part(rows[start : start + _ROWS_AT_A_TIME], False)
        self.spaceBefore = self._part.getSpaceBefore()

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        return width, (len(self._rows) - self._start) * NOTE.leading  # at the least

    def split(self, width: float, height: float) -> list[Flowable]:
        pieces = self._part.splitOn(self.canv, width, height)
        if not pieces:
            return []
        if sum(piece.body_rows for piece in pieces) == _ROWS_AT_A_TIME:  # unless one tall row is now in two pieces
            pieces = pieces[:1]
        done = min(sum(piece.body_rows for piece in pieces), _ROWS_AT_A_TIME)
        return [*pieces, lay_out_in_pages(self._make_part, self._rows, self._start + done)]
