"""A list with columns that draws only the rows in view, so that its length costs nothing."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from fieldsex.formatting import make_printable
from fieldsex.tui.text import TONES, Toned

MOVES = [
    Binding("up", "move(-1)", show=False),
    Binding("down", "move(1)", show=False),
    Binding("pageup", "move(-1, True)", show=False),
    Binding("pagedown", "move(1, True)", show=False),
]


class Column(NamedTuple):
    title: str
    width: int  # the least, where it grows
    grows: bool = False
    right: bool = False
    optional: bool = False  # left out where there is no room


class Rows(ScrollView, can_focus=False):
    """It never takes the focus, which stays on the screen's line; the screen moves its cursor."""

    DEFAULT_CSS = """
    Rows { height: 1fr; overflow: hidden auto; scrollbar-size-vertical: 1; background: transparent; }
    Rows > .rows--cursor { background: $cursor-row; color: $cursor-text; }
    """
    COMPONENT_CLASSES = {"rows--cursor"}
    ALLOW_SELECT = False

    def __init__(self, moved: Callable[[], object] = lambda: None, empty: str = "") -> None:
        super().__init__()
        self.moved, self.empty = moved, empty
        self.columns: Sequence[Column] = ()
        self.count = self.cursor = 0
        self._cells: Callable[[int], Sequence[Toned]] = lambda _: ()

    def fill(self, columns: Sequence[Column], count: int, cells: Callable[[int], Sequence[Toned]]) -> None:
        """Columns with no titles have no heading."""
        self.columns, self.count, self._cells = columns, count, cells
        self.virtual_size = Size(0, count + self._heading)
        self.point_at(self.cursor)

    @property
    def _heading(self) -> int:
        return any(column.title for column in self.columns)

    @property
    def page(self) -> int:
        return max(1, self.size.height - self._heading)

    @property
    def in_view(self) -> range:
        return range(self.scroll_offset.y, min(self.count, self.scroll_offset.y + self.page))

    def point_at(self, place: int) -> None:
        self.cursor = max(0, min(place, self.count - 1))
        if self.size.height:
            top = min(max(self.scroll_offset.y, self.cursor - self.page + 1), self.cursor)
            self.scroll_target_y = self.scroll_y = top
        self.refresh()

    def move(self, step: int, pages: bool = False) -> None:
        self.point_at(self.cursor + step * (self.page if pages else 1))
        self.moved()

    def on_resize(self) -> None:
        self.point_at(self.cursor)

    async def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) and at.y >= self._heading:
            step = self.scroll_offset.y + at.y - self._heading - self.cursor
            await self.app.run_action(f"move({step})" if event.chain == 1 else "open", self.screen)

    def widths(self) -> list[int]:
        """0 for a column that is left out. Each column has a space after it, and the first the cursor before it."""
        room = self.scrollable_content_region.width - 2 - sum(c.width + 1 for c in self.columns if not c.optional)
        widths = []
        for column in self.columns:
            fits = not column.optional or room > column.width
            room -= (column.width + 1) * (column.optional and fits)
            widths.append(column.width * fits)
        growing = [place for place, column in enumerate(self.columns) if column.grows and widths[place]]
        for place in growing:
            widths[place] = max(1, widths[place] + room // len(growing))
        return widths

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base, self._widths = self.rich_style, self.widths()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        place, base = y + self.scroll_offset.y - self._heading, self._base
        mark, cells = "  ", list[Toned]()
        if y < self._heading:
            cells = [(column.title, "muted") for column in self.columns]
        elif place < self.count:
            cells = list(self._cells(place))
            if place == self.cursor:
                mark, base = "▸ ", base + self.get_component_rich_style("rows--cursor")
        elif not self.count and y > self._heading:
            mark += "".join(self.empty.splitlines()[y - self._heading - 1 : y - self._heading])
        segments = [Segment(mark, base)]
        for column, width, cell in zip(self.columns, self._widths, cells, strict=False):
            text, tone = (cell, "") if isinstance(cell, str) else cell
            if width:
                style = base + self._get_style(TONES[tone]).rich_style if tone and mark != "▸ " else base
                segments.append(Segment(f"{_fitted(make_printable(text), width, column.right)} ", style))
        return Strip(segments).adjust_cell_length(self.size.width, base)


def _fitted(text: str, width: int, right: bool) -> str:
    spare = width - cell_len(text)
    return set_cell_size(text, width - 1) + "…" if spare < 0 else " " * spare + text if right else text + " " * spare
