"""Forms. One line moves from blank to blank, so a form opens at once however long it is."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.widget import Widget

from fieldsex.editing.form_fields import FormField
from fieldsex.errors import FieldsexError
from fieldsex.formatting import make_printable
from fieldsex.tui.bars import Hints
from fieldsex.tui.line import Line
from fieldsex.tui.rows import MOVES, Column, Rows
from fieldsex.tui.text import line
from fieldsex.tui.view import Dialog

_VALUE = 12  # the least width of a value


class Form(Dialog):
    """Leaving a blank saves it, by whichever key. `save` takes what a blank gives, and says what was done."""

    BINDINGS = [
        *MOVES,
        Binding("enter", "enter", "Save and next"),
        Binding("tab", "tab", show=False),
        Binding("shift+tab", "move(-1)", show=False),
        Binding("escape", "back", "Close"),
    ]
    DEFAULT_CSS = """
    Form .blanks { height: auto; }
    Form Line { position: absolute; padding: 0; background: $background; }
    """

    entry: Line

    def __init__(self, title: str, blanks: Callable[[], Iterable[FormField]], save: Callable[[Any], str]) -> None:
        super().__init__()
        self.heading, self.make_blanks, self.save = title, blanks, save
        self.rows, self.entry = Rows(), Line(self._typed, completed=self._completed)
        self.blanks: list[FormField] = []
        self.original = self.refused = self.said = ""
        self.begun = -1  # the blank that the line is on
        self.status.least = 3

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = line(self.heading)
            yield Vertical(self.rows, self.entry, classes="blanks")
            yield from self.below()
            yield from (self.status, Hints())

    def below(self) -> Iterator[Widget]:
        yield from ()

    def on_mount(self) -> None:
        self.watch(self.rows, "scroll_y", self._place, init=False)
        self.show()
        self._pass_heading()

    def _pass_heading(self) -> None:
        if self.blanks[self.rows.cursor].heading:
            self.action_move(1)

    def _headings(self) -> dict[str, int]:
        return {blank.text: at for at, blank in enumerate(self.blanks) if blank.heading}

    @property
    def unsaved(self) -> str:
        return self.entry.value if self.entry.value != self.original else ""

    def take_back(self) -> None:
        self.entry.put(self.original)
        self.entry.select_all()

    @property
    def room(self) -> int:
        """Lines for the blanks."""
        return self.app.size.height - 4 - self.status.least

    def show(self) -> None:
        self.blanks = blanks = list(self.make_blanks())
        longest, hints = max(len(blank.label) for blank in blanks), max(len(blank.hint) for blank in blanks)
        width = self.box_width - 9
        hints = max(0, min(hints, width - longest - _VALUE))
        columns = Column("", longest + 1), Column("", _VALUE, grows=True), Column("", hints)
        self.rows.styles.height = max(1, min(len(blanks), self.room))
        self.rows.fill(columns, len(blanks), lambda at: (blanks[at].label, blanks[at].text, (blanks[at].hint, "muted")))
        if self.entry.value == self.original and (self.original, self.rows.cursor) != self._now():
            self._begin()
        self.call_after_refresh(self._place)

    def _now(self) -> tuple[str, int]:
        return make_printable(self.blanks[self.rows.cursor].text), self.begun

    def on_resize(self) -> None:
        self.show()

    def _begin(self) -> None:
        self.original, self.begun = self._now()[0], self.rows.cursor
        if self.entry.value != self.original:
            self.entry.put(self.original)
        self.entry.select_all()
        self._typed()
        self._place()

    def _place(self) -> None:
        label, value, hint = self.rows.widths()
        self.entry.styles.width = value if self.blanks[self.rows.cursor].hint else value + hint
        self.entry.styles.offset = (label + 3, self.rows.cursor - self.rows.scroll_offset.y)

    def _options(self, text: str) -> list[str]:
        options = self.blanks[self.rows.cursor].options
        return [one for one in options(text) if one.casefold().startswith(text.casefold())] if options else []

    def _completed(self, text: str) -> str:
        options = self._options(text)
        return options[0] if len(options) == 1 else max(text, os.path.commonprefix(options), key=len)

    def _typed(self) -> None:
        blank = self.blanks[self.rows.cursor]
        cut = self.rows.size.width and len(blank.hint) > self.rows.widths()[2]
        advice = f"{blank.help} ({blank.hint})".strip() if cut else blank.help
        if self.unsaved and (options := self._options(self.entry.value)):
            advice = "  ".join(one.removeprefix(os.path.dirname(self.entry.value)) for one in options[:12])  # noqa: PTH120
        self.status.show(line((advice[:220], "muted")), *[line((self.said, "good"))] * bool(self.said))

    def say(self, text: str, tone: str = "good") -> None:
        self.said = text
        self._typed()

    def commit(self) -> None:
        typed = self.entry.value
        if typed.strip() != self.original.strip():
            self.refused = typed
            self.said = self.save(self.blanks[self.rows.cursor].fill(typed))
            self.original, known = typed, self._headings()
            self.show()
            if added := [at for text, at in self._headings().items() if text not in known]:  # it may stand elsewhere
                self.rows.point_at(added[0])
                self._begin()
            self.app.call_after_refresh(self.app.changed)

    def action_move(self, step: int, pages: bool = False) -> None:
        self.commit()
        self.rows.move(step, pages)
        self._begin()

    def action_undo(self) -> None:
        """Go back to the blank that was undone, where the next value is meant to go."""
        before = [(blank.text, blank.hint) for blank in self.blanks[: self.rows.cursor + 1]]
        self.app.action_undo()
        pairs = enumerate(zip(before, self.blanks, strict=False))
        if undone := [at for at, (old, blank) in pairs if old != (blank.text, blank.hint)]:
            self.rows.point_at(undone[-1])
            self._begin()

    def action_tab(self) -> None:
        if not (self.unsaved and self.entry.complete()):
            self.action_move(1)
            self._pass_heading()

    def action_enter(self) -> None:
        self.commit()
        if self.rows.cursor == len(self.blanks) - 1:
            self.action_back()
        else:
            self.action_move(1)
            self._pass_heading()

    def action_back(self) -> None:
        if self.entry.value != self.refused or not self.entry.value:
            try:
                self.commit()
            except FieldsexError as error:
                raise FieldsexError(error.problem, f"{error.remedy} Esc again leaves it as it was.") from error
        super().action_back()
        if self.said:
            self.app.view.say(self.said)


class Question(Form):
    """Answers for one task. Nothing happens until Enter, which `finish` acts on; it closes the question itself."""

    BINDINGS = [
        Binding("enter", "enter", "OK"),
        Binding("down", "move(1)", "Next"),
        Binding("escape", "back", "Cancel"),
    ]

    def __init__(self, title: str, blanks: Callable[[], Iterable[FormField]], finish: Callable[[], object]) -> None:
        super().__init__(title, blanks, lambda _: "")
        self.finish = finish

    def action_enter(self) -> None:
        self.commit()
        self.finish()

    def action_back(self) -> None:
        Dialog.action_back(self)
