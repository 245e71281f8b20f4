"""Something to read, which may be longer than the screen."""

from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.content import Content

from fieldsex.tui.bars import Hints, Words
from fieldsex.tui.rows import MOVES
from fieldsex.tui.text import line
from fieldsex.tui.view import Dialog

SCROLLS = [MOVES[0], Binding("down", "move(1)", "Scroll"), *MOVES[2:]]


class Scroller(VerticalScroll, can_focus=False):
    DEFAULT_CSS = "Scroller { scrollbar-size-vertical: 1; }"

    def move(self, step: int, pages: bool) -> None:
        self.scroll_relative(y=step * (self.size.height if pages else 2), animate=False)


class Page(Dialog):
    BINDINGS = [*SCROLLS]
    DEFAULT_CSS = "Page Scroller { height: auto; }"

    def __init__(self, title: str, lines: Callable[[], Sequence[Content]]) -> None:
        super().__init__()
        self.heading, self.lines = title, lines
        self.words, self.scroller = Words(), Scroller()
        self.status.least = 0

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = line(self.heading)
            with self.scroller:
                yield self.words
            yield from (self.status, Hints())

    def show(self) -> None:
        self.words.show(*self.lines())

    def on_resize(self) -> None:
        self.scroller.styles.max_height = self.size.height - 3

    def action_move(self, step: int, pages: bool = False) -> None:
        self.scroller.move(step, pages)
