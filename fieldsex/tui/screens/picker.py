"""A dialog for choosing one item from a list, which narrows as the user types."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding

from fieldsex.tui.screens.base_screen import CURSOR_KEYS, Dialog
from fieldsex.tui.widgets.bars import KeyHints
from fieldsex.tui.widgets.row_list import ListColumn, RowList
from fieldsex.tui.widgets.text_line import TextLine

ONE_COLUMN = (ListColumn("", 20, grows=True),)


class PickerItem(NamedTuple):
    cells: Sequence[str]
    pick: Callable[[], object]  # called once the picker has closed
    detail: str = ""  # shown while the cursor is on the item


class Picker(Dialog):
    """Give `items` as a function if they can change while the picker is open."""

    BINDINGS = [*CURSOR_KEYS, Binding("enter", "open", "Choose")]

    text_line: TextLine

    def __init__(
        self,
        title: str,
        items: Sequence[PickerItem] | Callable[[], Sequence[PickerItem]],
        columns: Sequence[ListColumn] = ONE_COLUMN,
        empty_text: str = "None.",
    ) -> None:
        super().__init__(title)
        self.item_source, self.columns = items, columns
        self.rows, self.text_line = RowList(empty_text), TextLine("Type to narrow the list")
        self.items: Sequence[PickerItem] = ()
        self.matches: list[PickerItem] = []

    def compose(self) -> ComposeResult:
        with self.make_box():
            yield from (self.text_line, self.rows, self.status, KeyHints())

    def update_content(self) -> None:
        self.items = self.item_source() if callable(self.item_source) else self.item_source
        self.status.min_lines = 3 if any(item.detail for item in self.items) else 0
        self.query_one(".box").styles.height = min(30, max(3, len(self.items)) + 5 + self.status.min_lines)
        self._list_matches()

    def respond_to_typing(self) -> None:
        self.rows.cursor = 0
        self._list_matches()

    def _list_matches(self) -> None:
        typed_words = sorted(self.text_line.value.casefold().split(), key=len, reverse=True)
        self.matches = [item for item in self.items if _matches(item, typed_words)]
        self.rows.fill(self.columns, len(self.matches), lambda index: self.matches[index].cells)
        self._show_detail()

    def _show_detail(self) -> None:
        self.show_status(self.matches[self.rows.cursor].detail if self.matches else "", "")

    def action_move(self, step: int, by_pages: bool = False) -> None:
        self.rows.move_cursor_by(step, by_pages)
        self._show_detail()

    def action_open(self) -> None:
        if self.matches:
            self.action_back()
            self.matches[self.rows.cursor].pick()


def _matches(item: PickerItem, typed_words: Sequence[str]) -> bool:
    """Each typed word, longest first, must begin a word of its own: `rad r` is the right radius and not the left."""
    words = " ".join(item.cells).casefold().split() if typed_words else []
    for typed in typed_words:
        if not (word := next((word for word in words if word.startswith(typed)), "")):
            return False
        words.remove(word)
    return True
