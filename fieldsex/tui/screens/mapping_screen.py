"""A dialog that shows a table's columns, and has the user confirm or change what each means."""

from collections.abc import Callable, Sequence
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.errors import FieldsexError
from fieldsex.importers.tables.headers import format_meaning, read_profile_meaning
from fieldsex.importers.tables.questions import ColumnQuestion, collect_answers, list_possible_answers
from fieldsex.importers.tables.roles import IGNORED, KEPT_AS_NOTE, MEASUREMENT
from fieldsex.parsing.profiles import Profile
from fieldsex.tui.screens.base_screen import CURSOR_KEYS, Dialog
from fieldsex.tui.screens.picker import Picker, PickerItem
from fieldsex.tui.styled_text import TonedText
from fieldsex.tui.widgets.bars import KeyHints
from fieldsex.tui.widgets.row_list import ListColumn, RowList

_COLUMNS = (ListColumn("Column", 16, grows=True), ListColumn("Values", 15), ListColumn("Means", 32, grows=True))
_PLAIN_MEANINGS = {KEPT_AS_NOTE: "kept as a note", IGNORED: "not read"}


class MappingScreen(Dialog):
    """`finish` gets the answers once every question has been confirmed."""

    BINDINGS = [
        *CURSOR_KEYS,
        Binding("enter", "open", "Accept"),
        Binding("tab", "next_proposal", "Next guess"),
        Binding("f2", "pick", "Other"),
        Binding("f3", "refuse", "Note"),
        Binding("f4", "switch_unit", "cm"),
        Binding("f5", "accept_all", "All"),
        Binding("escape", "back", "Cancel"),
    ]

    def __init__(self, title: str, questions: Sequence[ColumnQuestion], finish: Callable[[Profile], object]) -> None:
        super().__init__(f"What do the columns of {title} mean?")
        self.questions, self.finish = sorted(questions, key=lambda question: not question.is_open), finish
        self.answers = ["".join(question.proposals[:1]) for question in self.questions]
        self.unconfirmed = {row for row, question in enumerate(self.questions) if question.is_open}
        self.rows = RowList()
        self.status.min_lines = 3

    def compose(self) -> ComposeResult:
        with self.make_box():
            yield from (self.rows, self.status, KeyHints())

    def update_content(self) -> None:
        self.query_one(".box").styles.height = min(30, len(self.questions) + 8)
        self.rows.fill(_COLUMNS, len(self.questions), self._make_cells)
        self.show_status(self._explain(self.rows.cursor), "")

    def _make_cells(self, row: int) -> Sequence[TonedText]:
        question, meaning = self.questions[row], self._describe(row)
        values = f"code {question.code}" if question.code else ", ".join(question.samples)
        return question.header, (values, "muted"), (f"? {meaning}", "strong") if row in self.unconfirmed else meaning

    def _describe(self, row: int) -> str:
        question, answer = self.questions[row], self.answers[row]
        if question.code:
            return _PLAIN_MEANINGS[KEPT_AS_NOTE] if answer == question.code else answer
        return _describe_meaning(answer)

    def _explain(self, row: int) -> str:
        """Give the definition of the proposed measurement, by which the user can tell it from its look-alikes."""
        question, header = self.questions[row], read_profile_meaning(self.answers[row])
        kind = MEASUREMENT_TYPES.get(header.key) if header and not question.code else None
        said = f"{question.header}: {self._describe(row) or 'Enter lists what it can mean'}."
        to_do = f"{len(self.unconfirmed)} marked ? to confirm." if self.unconfirmed else "F5 goes on."
        return " ".join(filter(None, (said, f"{kind.definition}." if kind else "", to_do)))

    def action_move(self, step: int, by_pages: bool = False) -> None:
        self.rows.move_cursor_by(step, by_pages)
        self.update_content()

    def action_open(self) -> None:
        row = self.rows.cursor
        if row in self.unconfirmed and self.answers[row]:
            self._confirm(self.answers[row])
        else:
            self.action_pick()

    def action_refuse(self) -> None:
        self._confirm(self.questions[self.rows.cursor].refusal)

    def action_next_proposal(self) -> None:
        question, answer = self.questions[self.rows.cursor], self.answers[self.rows.cursor]
        offered = list(dict.fromkeys((*question.proposals, question.refusal)))
        self._propose(offered[(offered.index(answer) + 1) % len(offered)] if answer in offered else offered[0])

    def action_switch_unit(self) -> None:
        header = read_profile_meaning(self.answers[self.rows.cursor])
        if not header or header.role != MEASUREMENT or self.questions[self.rows.cursor].code:
            raise FieldsexError("Only a measurement can be in centimetres.")
        self._propose(f"{format_meaning(header._replace(unit=''))} {'mm' if header.unit == 'cm' else 'cm'}")

    def action_pick(self) -> None:
        question = self.questions[self.rows.cursor]
        items = [
            PickerItem([answer if question.code else _describe_meaning(answer)], partial(self._confirm, answer))
            for answer in list_possible_answers(question)
        ]
        self.app.push_screen(Picker(f"What does {question.subject} mean?", items))

    def action_accept_all(self) -> None:
        for row, question in enumerate(self.questions):
            if not self.answers[row] and question.code:
                self.rows.move_cursor_to(row)
                raise FieldsexError(f"The code {question.code} has no meaning yet.", "Enter lists what it can mean.")
        answers = [(question, self.answers[row] or question.refusal) for row, question in enumerate(self.questions)]
        self.action_back()
        self.finish(collect_answers(answers))

    def _propose(self, answer: str) -> None:
        self.answers[self.rows.cursor] = answer
        self.unconfirmed.add(self.rows.cursor)
        self.update_content()

    def _confirm(self, answer: str) -> None:
        """Take the answer for the row under the cursor, and go to the next question or, after the last, go on."""
        was_last = self.unconfirmed == {self.rows.cursor} and self.questions[self.rows.cursor].is_open
        self.answers[self.rows.cursor] = answer
        self.unconfirmed.discard(self.rows.cursor)
        self.rows.move_cursor_to(min(self.unconfirmed, default=self.rows.cursor))
        self.update_content()
        if was_last:
            self.action_accept_all()


def _describe_meaning(meaning: str) -> str:
    """Write a meaning in words: "left femur length, in cm"."""
    header = read_profile_meaning(meaning)
    if header is None or header.key not in MEASUREMENT_TYPES:
        return _PLAIN_MEANINGS.get(meaning, meaning.replace("_", " "))
    title = f"{header.side} {MEASUREMENT_TYPES[header.key].title}".strip()
    return f"{title}, in cm" if header.unit == "cm" else title
