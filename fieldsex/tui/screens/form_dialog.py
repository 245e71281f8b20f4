"""Forms and questions. One text line moves from row to row, so a form opens at once however long it is."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.widget import Widget

from fieldsex.editing.form_fields import FormField, complete_path, make_form_field
from fieldsex.errors import FieldsexError
from fieldsex.formatting import make_printable
from fieldsex.records.fields import Field
from fieldsex.records.scales import TEXT, Scale
from fieldsex.tui.screens.base_screen import CURSOR_KEYS, Dialog
from fieldsex.tui.styled_text import make_line
from fieldsex.tui.widgets.bars import KeyHints
from fieldsex.tui.widgets.row_list import ListColumn, RowList
from fieldsex.tui.widgets.text_line import TextLine

_MIN_VALUE_WIDTH = 12
_LONG_VALUE_WIDTH = 36  # hints give way to a value up to this long


class Form(Dialog):
    """Leaving a row saves it, by whichever key. A subclass gives `build_fields` and `save`."""

    BINDINGS = [
        *CURSOR_KEYS,
        Binding("enter", "enter", "Save and next"),
        Binding("tab", "tab", show=False),
        Binding("shift+tab", "move(-1)", show=False),
        Binding("escape", "back", "Close"),
    ]
    DEFAULT_CSS = """
    Form .fields { height: auto; }
    Form TextLine { position: absolute; padding: 0; background: $background; }
    """

    text_line: TextLine

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.rows, self.text_line = RowList(), TextLine(completer=self._complete)
        self.fields: list[FormField] = []
        self.status.min_lines = 3
        self._edited_row = -1  # where the text line is
        self._saved_text = ""  # of that row
        self._submitted_text = ""  # if it was refused, a second Esc drops it
        self._confirmation = ""  # of the last save

    def build_fields(self) -> Iterable[FormField]:
        """Return the rows. This is called again after every change."""
        raise NotImplementedError

    def save(self, change: Any) -> str:
        """Save what submitting a row returned, and say what was done."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with self.make_box():
            yield Vertical(self.rows, self.text_line, classes="fields")
            yield from self.compose_below_fields()
            yield from (self.status, KeyHints())

    def compose_below_fields(self) -> Iterator[Widget]:
        yield from ()

    def on_mount(self) -> None:
        self.update_content()
        self._skip_heading()

    def on_resize(self) -> None:
        self.update_content()

    def on_row_list_scrolled(self) -> None:
        self._position_text_line()

    @property
    def field(self) -> FormField:
        """The row under the cursor."""
        return self.fields[self.rows.cursor]

    @property
    def unsaved_text(self) -> str:
        return self.text_line.value if self.text_line.value != self._saved_text else ""

    def discard_typing(self) -> None:
        self._start_editing()

    @property
    def max_visible_rows(self) -> int:
        return self.app.size.height - 4 - self.status.min_lines

    def update_content(self) -> None:
        self.fields = fields = list(self.build_fields())
        label_width = max(len(field.label) for field in fields)
        value_width = max(_MIN_VALUE_WIDTH, *(min(len(field.text), _LONG_VALUE_WIDTH) for field in fields))
        hint_room = self.box_width - 9 - label_width - value_width
        hint_width = max(0, min(max(len(field.hint) for field in fields), hint_room))
        columns = (
            ListColumn("", label_width + 1),
            ListColumn("", _MIN_VALUE_WIDTH, grows=True),
            ListColumn("", hint_width),
        )
        self.rows.styles.height = max(1, min(len(fields), self.max_visible_rows))
        self.rows.fill(
            columns, len(fields), lambda row: (fields[row].label, fields[row].text, (fields[row].hint, "muted"))
        )
        is_untouched = self.text_line.value == self._saved_text
        if is_untouched and (self._edited_row, self._saved_text) != (self.rows.cursor, make_printable(self.field.text)):
            self._start_editing()
        self.call_after_refresh(self._position_text_line)

    def _start_editing(self) -> None:
        """Put the text line on the row under the cursor, with its text selected so that typing replaces it."""
        self._edited_row, self._saved_text = self.rows.cursor, make_printable(self.field.text)
        if self.text_line.value != self._saved_text:
            self.text_line.set_text(self._saved_text)
        self.text_line.select_all()
        self.respond_to_typing()
        self._position_text_line()

    def _position_text_line(self) -> None:
        label_width, value_width, hint_width = self.rows.compute_widths()
        self.text_line.styles.width = value_width if self.field.hint else value_width + hint_width
        self.text_line.styles.offset = (label_width + 3, self.rows.cursor - self.rows.scroll_offset.y)

    def _list_completions(self, text: str) -> list[str]:
        options = self.field.complete(text) if self.field.complete else ()
        return [option for option in options if option.casefold().startswith(text.casefold())]

    def _complete(self, text: str) -> str:
        options = self._list_completions(text)
        return options[0] if len(options) == 1 else max(text, os.path.commonprefix(options), key=len)

    def respond_to_typing(self) -> None:
        """Show the row's help or, while the user types, what the text may be completed to."""
        field, typed = self.field, self.text_line.value
        is_hint_cut = self.rows.size.width and len(field.hint) > self.rows.compute_widths()[2]
        advice = f"{field.help} ({field.hint})".strip() if is_hint_cut else field.help
        if self.unsaved_text and (options := self._list_completions(typed)):
            advice = "  ".join(option.removeprefix(os.path.dirname(typed)) for option in options[:12])  # noqa: PTH120
        confirmation = [make_line((self._confirmation, "good"))] if self._confirmation else []
        self.status.show(make_line((advice[:220], "muted")), *confirmation)

    def show_status(self, text: str, tone: str = "good") -> None:
        self._confirmation = text
        self.respond_to_typing()

    def save_row(self) -> None:
        """Save the row under the cursor if it has been changed. If that adds a heading, go there."""
        typed = self.text_line.value
        if typed.strip() == self._saved_text.strip():
            return
        self._submitted_text = typed
        try:
            self._confirmation = self.save(self.field.submit(typed))
        except FieldsexError:
            self.text_line.select_all()  # so that the next thing typed replaces it, and does not run into it
            raise
        self._saved_text = typed
        old_count = len(self.fields)
        old_headings = {(field.label, field.text) for field in self.fields if field.is_heading}
        self.update_content()
        for row, field in enumerate(self.fields):
            if len(self.fields) >= old_count and field.is_heading and (field.label, field.text) not in old_headings:
                self.go_to_row(row)
                break
        self.app.call_after_refresh(self.services.update_screens)

    def go_to_row(self, row: int) -> None:
        self.rows.move_cursor_to(row)
        self._start_editing()

    def _skip_heading(self) -> None:
        if self.field.is_heading:
            self.action_move(1)

    def action_move(self, step: int, by_pages: bool = False) -> None:
        self.save_row()
        self.rows.move_cursor_by(step, by_pages)
        self._start_editing()

    def action_undo(self) -> None:
        """Undo, and go back to the row that was undone, where the next value is meant to go."""
        before = self.fields[: self.rows.cursor + 1]
        self.services.action_undo()
        pairs = enumerate(zip(before, self.fields, strict=False))
        if undone := [row for row, (old, new) in pairs if (old.text, old.hint) != (new.text, new.hint)]:
            self.go_to_row(undone[-1])

    def action_tab(self) -> None:
        if self.unsaved_text and self.text_line.complete():
            self.respond_to_typing()
        else:
            self.action_move(1)
            self._skip_heading()

    def action_enter(self) -> None:
        self.save_row()
        if self.rows.cursor == len(self.fields) - 1:
            self.action_back()
        else:
            self.action_move(1)
            self._skip_heading()

    def action_back(self) -> None:
        if self.text_line.value != self._submitted_text or not self.text_line.value:
            try:
                self.save_row()
            except FieldsexError as error:
                raise FieldsexError(error.problem, f"{error.remedy} Esc again leaves it as it was.") from error
        super().action_back()
        if self._confirmation:
            self.services.top_screen.show_status(self._confirmation)


class Question(Form):
    """A form that collects `answers`, by their labels, for one task. Nothing happens until Enter calls `finish`."""

    BINDINGS = [
        Binding("enter", "enter", "OK"),
        Binding("down", "move(1)", "Next"),
        Binding("escape", "back", "Cancel"),
    ]

    def __init__(self, title: str, answers: dict[str, Any] | None = None) -> None:
        super().__init__(title)
        self.answers = answers or {}

    def ask(self, label: str, scale: Scale[Any] = TEXT, hint: str = "", help: str = "") -> FormField:
        """Make the row for one answer. It starts blank unless `answers` holds a value."""
        field = Field(scale, label, hint, help, name=label.lower(), default="")
        return make_form_field(field, self.answers.setdefault(label, ""), partial(self.answers.__setitem__, label))

    def ask_for_path(self, label: str, hint: str = "", help: str = "") -> FormField:
        return self.ask(label, hint=hint, help=help)._replace(complete=complete_path)

    def go_to_answer(self, label: str) -> None:
        self.go_to_row([field.label for field in self.fields].index(label))

    def finish(self) -> None:
        """Do the task, and close the question if that is wanted."""
        raise NotImplementedError

    def save(self, change: Any) -> str:
        return ""

    def action_enter(self) -> None:
        self.save_row()
        self.finish()

    def action_back(self) -> None:
        Dialog.action_back(self)
