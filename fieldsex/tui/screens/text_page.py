"""A dialog with text to read, which may be longer than the screen."""

from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content

from fieldsex.tui.screens.base_screen import CURSOR_KEYS, Dialog
from fieldsex.tui.widgets.bars import KeyHints, WrappedText

SCROLL_KEYS = [*(binding for binding in CURSOR_KEYS if binding.key != "down"), Binding("down", "move(1)", "Scroll")]


class Scroller(VerticalScroll, can_focus=False):
    DEFAULT_CSS = "Scroller { scrollbar-size-vertical: 1; }"

    def scroll_by(self, step: int, by_pages: bool) -> None:
        self.scroll_relative(y=step * (self.size.height if by_pages else 2), animate=False)


class TextPage(Dialog):
    """`write_lines` is called again whenever the season changes."""

    BINDINGS = [*SCROLL_KEYS]
    DEFAULT_CSS = "TextPage Scroller { height: auto; }"

    def __init__(self, title: str, write_lines: Callable[[], Sequence[Content]], burial_id: str = "") -> None:
        super().__init__(title)
        self.write_lines, self.burial_id = write_lines, burial_id
        self.body, self.scroller = WrappedText(), Scroller()
        self.status.min_lines = 0

    def compose(self) -> ComposeResult:
        with self.make_box():
            with self.scroller:
                yield self.body
            yield from (self.status, KeyHints())

    def update_content(self) -> None:
        self.body.show(*self.write_lines())

    def on_resize(self) -> None:
        self.scroller.styles.max_height = self.size.height - 3

    def action_move(self, step: int, by_pages: bool = False) -> None:
        self.scroller.scroll_by(step, by_pages)
