"""A list with columns that draws only the rows in view, so that its length costs nothing."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from fieldsex.formatting import make_printable
from fieldsex.tui.styled_text import TONES, TonedText

_CURSOR = "> "


class ListColumn(NamedTuple):
    title: str
    width: int  # the least, where it grows
    grows: bool = False
    align_right: bool = False
    optional: bool = False  # left out where there is no room


def _write_tone_css() -> str:
    """Write each tone as the CSS of a component class, which is how a widget that draws its own lines gets a style."""
    rules = []
    for tone, style in TONES.items():
        properties = [f"{'color' if word.startswith('$') else 'text-style'}: {word};" for word in style.split()]
        if tone not in ("", "cursor"):
            rules.append(f"RowList > .row-list--{tone} {{ {' '.join(properties)} }}")
    return "\n".join(rules)


class RowList(ScrollView, can_focus=False):
    """It never takes the focus, which stays on the screen's text line. The screen moves its cursor."""

    DEFAULT_CSS = f"""
    RowList {{ height: 1fr; overflow: hidden auto; scrollbar-size-vertical: 1; background: transparent; }}
    RowList > .row-list--cursor {{ background: $cursor-row; color: $cursor-text; }}
    {_write_tone_css()}
    """
    COMPONENT_CLASSES = {f"row-list--{name}" for name in ("cursor", *TONES) if name}
    ALLOW_SELECT = False

    class Clicked(Message):
        """The user has clicked the row that is `step` rows from the cursor."""

        def __init__(self, step: int, is_double: bool) -> None:
            super().__init__()
            self.step, self.is_double = step, is_double

    class Scrolled(Message):
        """Other rows have come into view."""

    def __init__(self, empty_text: str = "") -> None:
        super().__init__()
        self.empty_text = empty_text
        self.columns: Sequence[ListColumn] = ()
        self.row_count = self.cursor = 0
        self.make_cells: Callable[[int], Sequence[TonedText]] = lambda _: ()

    def fill(
        self, columns: Sequence[ListColumn], row_count: int, make_cells: Callable[[int], Sequence[TonedText]]
    ) -> None:
        """`make_cells` is called with the index of each row that is drawn. Untitled columns get no heading."""
        self.columns, self.row_count, self.make_cells = columns, row_count, make_cells
        self.virtual_size = Size(0, row_count + self.heading_height)
        self.move_cursor_to(self.cursor)

    @property
    def heading_height(self) -> int:
        return 1 if any(column.title for column in self.columns) else 0

    @property
    def page_height(self) -> int:
        return max(1, self.size.height - self.heading_height)

    @property
    def visible_rows(self) -> range:
        return range(self.scroll_offset.y, min(self.row_count, self.scroll_offset.y + self.page_height))

    def move_cursor_to(self, index: int) -> None:
        self.cursor = max(0, min(index, self.row_count - 1))
        if self.size.height:
            top = min(max(self.scroll_offset.y, self.cursor - self.page_height + 1), self.cursor)
            self.scroll_target_y = self.scroll_y = top
        self.refresh()

    def move_cursor_by(self, step: int, by_pages: bool = False) -> None:
        self.move_cursor_to(self.cursor + step * (self.page_height if by_pages else 1))

    def on_resize(self) -> None:
        self.move_cursor_to(self.cursor)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.post_message(self.Scrolled())

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) and offset.y >= self.heading_height:
            index = self.scroll_offset.y + offset.y - self.heading_height
            self.post_message(self.Clicked(index - self.cursor, event.chain > 1))

    def compute_widths(self) -> list[int]:
        """Return each column's width, without the space after it. A column that is left out has 0."""
        required = sum(column.width + 1 for column in self.columns if not column.optional)
        spare = self.scrollable_content_region.width - len(_CURSOR) - required
        widths = []
        for column in self.columns:
            if column.optional and spare <= column.width:
                widths.append(0)
                continue
            widths.append(column.width)
            if column.optional:
                spare -= column.width + 1
        growing = [index for index, column in enumerate(self.columns) if column.grows and widths[index]]
        for index in growing:
            widths[index] = max(1, widths[index] + spare // len(growing))
        return widths

    def render_lines(self, crop: Region) -> list[Strip]:
        self._row_style, self._column_widths = self.rich_style, self.compute_widths()  # once for all the lines
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        index, row_style = y + self.scroll_offset.y - self.heading_height, self._row_style
        margin = " " * len(_CURSOR)
        cells: Sequence[TonedText] = ()
        if y < self.heading_height:
            cells = [(column.title, "muted") for column in self.columns]
        elif index < self.row_count:
            cells = self.make_cells(index)
            if index == self.cursor:
                margin, row_style = _CURSOR, row_style + self.get_component_rich_style("row-list--cursor")
        elif not self.row_count and y > self.heading_height:
            margin += "".join(self.empty_text.splitlines()[y - self.heading_height - 1 : y - self.heading_height])
        segments = [Segment(margin, row_style)]
        for column, width, cell in zip(self.columns, self._column_widths, cells, strict=False):
            text, tone = (cell, "") if isinstance(cell, str) else cell
            style = row_style
            if tone and margin != _CURSOR:
                style += self.get_component_rich_style(f"row-list--{tone}", partial=True)
            if width:
                segments.append(Segment(f"{_fit_text(make_printable(text), width, column.align_right)} ", style))
        return Strip(segments).adjust_cell_length(self.size.width, row_style)


def _fit_text(text: str, width: int, align_right: bool) -> str:
    spare = width - cell_len(text)
    if spare < 0:
        return set_cell_size(text, width - 1) + "…"
    return " " * spare + text if align_right else text + " " * spare
