"""A grid of small cells with a cursor, for ticking bones and charting teeth."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from fieldsex.tui.styled_text import TonedText, join_lines, make_line

Item = TypeVar("Item")


class GridCell(NamedTuple, Generic[Item]):
    item: Item
    caption: str = ""  # drawn after its mark
    gap: int = 1  # spaces before it


class GridRow(NamedTuple, Generic[Item]):
    label: str
    cells: Sequence[GridCell[Item]]


class CellGrid(Widget, Generic[Item]):
    """Each cell is a mark of `mark_width` characters and a caption. The screen moves the cursor."""

    DEFAULT_CSS = "CellGrid { width: 1fr; padding: 0 1; text-wrap: nowrap; text-overflow: clip; }"
    ALLOW_SELECT = False

    class Clicked(Message):
        """The user has put the cursor on a cell with the mouse."""

    def __init__(self, rows: Sequence[GridRow[Item]], mark_width: int = 1) -> None:
        super().__init__()
        self.rows, self.row, self.column = rows, 0, 0
        self.styles.height = len(rows)
        self.make_mark: Callable[[Item], TonedText] = lambda _: " " * mark_width
        self._label_width = max(len(row.label) for row in rows)
        self._cell_starts: list[list[int]] = []  # the column on screen at which each cell begins, by row
        for row in rows:
            starts, end = [], self._label_width
            for cell in row.cells:
                starts.append(end + cell.gap)
                end += cell.gap + mark_width + len(cell.caption)
            self._cell_starts.append(starts)

    @property
    def selected(self) -> Item:
        return self.rows[self.row].cells[self.column].item

    @property
    def selected_row(self) -> list[Item]:
        return [cell.item for cell in self.rows[self.row].cells]

    def show(self, make_mark: Callable[[Item], TonedText]) -> None:
        self.make_mark = make_mark
        self.refresh()

    def move_across(self, step: int) -> None:
        """Go on to the next row at the end of one, and around at the end of the grid."""
        self.column += step
        if not 0 <= self.column < len(self.rows[self.row].cells):
            self.row = (self.row + step) % len(self.rows)
            self.column = 0 if step > 0 else len(self.rows[self.row].cells) - 1
        self.refresh()

    def move_down(self, step: int) -> None:
        self._move_near((self.row + step) % len(self.rows), self._cell_starts[self.row][self.column])

    def move_to_end(self, is_last: bool) -> None:
        self._move_near(self.row, 1000 if is_last else 0)

    def _move_near(self, row: int, x: int) -> None:
        starts = self._cell_starts[row]
        self.row, self.column = row, min(range(len(starts)), key=lambda column: abs(starts[column] - x))
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) and offset.y < len(self.rows):
            self._move_near(offset.y, max((x for x in self._cell_starts[offset.y] if x <= offset.x), default=0))
            self.post_message(self.Clicked())

    def render(self) -> Content:
        return join_lines(map(self._draw_row, range(len(self.rows))))

    def _draw_row(self, index: int) -> Content:
        row = self.rows[index]
        parts: list[TonedText] = [(row.label.ljust(self._label_width), "key" if index == self.row else "muted")]
        for column, cell in enumerate(row.cells):
            mark, is_selected = self.make_mark(cell.item), (index, column) == (self.row, self.column)
            if is_selected:
                text = mark if isinstance(mark, str) else mark[0]
                parts += (" " * cell.gap, (text + cell.caption, "cursor"))
            else:
                parts += (" " * cell.gap, mark, (cell.caption, "muted"))
        return make_line(*parts)
