"""Choosing one of a list, which narrows as one types."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from fieldsex.tui.bars import Hints
from fieldsex.tui.line import Line
from fieldsex.tui.rows import MOVES, Column, Rows
from fieldsex.tui.text import line
from fieldsex.tui.view import Dialog

ONE_COLUMN = (Column("", 20, grows=True),)


class Item(NamedTuple):
    cells: Sequence[str]
    pick: Callable[[], object]
    detail: str = ""


def _fits(item: Item, typed: Sequence[str]) -> bool:
    """Each typed word, longest first, begins a word of its own: `rad r` is the right radius, and not the left."""
    words = " ".join(item.cells).casefold().split() if typed else []
    for start in typed:
        if not (word := next((word for word in words if word.startswith(start)), "")):
            return False
        words.remove(word)
    return True


class Picker(Dialog):
    BINDINGS = [*MOVES, Binding("enter", "open", "Choose")]

    entry: Line

    def __init__(
        self, title: str, columns: Sequence[Column], items: Callable[[], Sequence[Item]], empty: str = "None."
    ) -> None:
        super().__init__()
        self.heading, self.columns, self.items = title, columns, items
        self.rows, self.entry = Rows(self._moved, empty), Line(self._narrow, "Type to narrow the list")
        self.all: Sequence[Item] = ()
        self.found: list[Item] = []

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = line(self.heading)
            yield from (self.entry, self.rows, self.status, Hints())

    def show(self) -> None:
        self.all = self.items()
        self.status.least = 3 * any(item.detail for item in self.all)
        self.query_one(".box").styles.height = min(30, max(3, len(self.all)) + 5 + self.status.least)
        self._narrow(self.rows.cursor)

    def _narrow(self, cursor: int = 0) -> None:
        typed = sorted(self.entry.value.casefold().split(), key=len, reverse=True)
        self.found = [item for item in self.all if _fits(item, typed)]
        self.rows.cursor = cursor
        self.rows.fill(self.columns, len(self.found), lambda place: self.found[place].cells)
        self._moved()

    def _moved(self) -> None:
        self.say(self.found[self.rows.cursor].detail if self.found else "", "")

    def action_move(self, step: int, pages: bool = False) -> None:
        self.rows.move(step, pages)

    def action_open(self) -> None:
        if self.found:
            self.action_back()
            self.found[self.rows.cursor].pick()
