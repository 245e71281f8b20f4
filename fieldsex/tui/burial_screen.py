"""One burial: its fragments, the entry line, the live panel and the banner."""

import re

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from fieldsex.editing import edits, forms
from fieldsex.editing.bone_line import BoneToMeasure
from fieldsex.editing.entry_line import complete_line, parse_bone_to_measure, parse_line
from fieldsex.errors import FieldsexError
from fieldsex.formatting import format_count
from fieldsex.records.burial import Burial, Fragment
from fieldsex.reports.phrases import format_site_name
from fieldsex.reports.weights import SIEVE_FRACTIONS, sum_burial_weights
from fieldsex.tui.banner import Banner, Settling
from fieldsex.tui.bars import Hints, Title
from fieldsex.tui.burial_forms import BurialForm, open_measuring
from fieldsex.tui.fragment_list import FragmentList
from fieldsex.tui.history import open_history
from fieldsex.tui.line import Line
from fieldsex.tui.main_screen import MainScreen, command
from fieldsex.tui.panel import Account, Panel
from fieldsex.tui.rows import MOVES
from fieldsex.tui.text import line

_HINTS = "f1 f2 f3 f4 ctrl+z ctrl+p escape ctrl+w ctrl+n ctrl+a ctrl+d ctrl+b"
_FIRST_STEPS = """Type below, then Enter:

rad head L 19,8    a measurement
temporal R petrous unmeasured
sieve 512 300 88   grams by sieve
age 30-40          or: child
conclusion F?      your own

Or F2 for a form, bone by bone."""


class BurialScreen(MainScreen, Settling):
    BINDINGS = [
        *MOVES,
        Binding("enter", "record", show=False),
        Binding("tab", "complete", show=False),
        command("f2", "measure", "Form", "Measure a bone in a form, with definitions"),
        command("f3", "open", "Edit", "Edit the fragment under the cursor"),
        command("f4", "people", "People", "Individuals: age, other evidence, conclusion"),
        command("ctrl+w", "weights", "Weights", "Sieve weights, by spit"),
        command("ctrl+b", "details", "Burial", "Burial details: rite, area, goods, notes"),
        command("ctrl+a", "assign", "Assign", "Assign the fragment to an individual, or as a stray"),
        command("ctrl+k", "sort", "", "Sort the fragments into individuals"),
        command("ctrl+d", "delete", "Delete", "Delete the measurement or fragment under the cursor"),
        command("ctrl+r", "history", "", "History of this burial, and restore what was deleted"),
    ]

    def __init__(self, burial_id: str, wanted: str | None = None) -> None:
        super().__init__()
        self.burial_id, self.wanted = burial_id, wanted
        self.heading, self.panel, self.banner = Title(), Panel(), Banner()
        self.fragments = FragmentList(self._moved, _FIRST_STEPS)
        self.entry = Line(self._typed, "Type an entry, such as:  rad head L 19,8", complete_line)
        self.followed_id: str | None = None  # the latest fragment, once the cursor has been put on it

    def compose(self) -> ComposeResult:
        yield self.heading
        yield Horizontal(self.fragments, self.panel, classes="body")
        yield from (self.banner, self.entry, self.status, Hints(_HINTS))

    @property
    def unsaved(self) -> str:
        return self.entry.value

    @property
    def current(self) -> Burial:
        return self.burial

    def show(self) -> None:
        assessment = self.notebook.assessment(self.burial_id)
        burial = assessment.burial
        self.show_notices(self.wanted)
        self.fragments.list(assessment)
        if self.followed_id is None:  # it has just opened
            self.fragments.point_at(self.fragments.count)
            self.fragments.find(self.banner.notice and self.banner.notice.fragment)
        elif self.latest_id != self.followed_id:
            self.fragments.find(next((f for f in burial.fragments if f.id == self.latest_id), None))
        self.wanted, self.followed_id = None, self.latest_id
        (grams, complete), flags = sum_burial_weights(burial, SIEVE_FRACTIONS), self.notebook.unsettled(self.burial_id)
        weight = f"{'' if complete else 'at least '}{grams:,.0f} g" if grams else ""
        facts = [burial.rite or "no rite", format_count(len(burial.fragments), "fragment"), weight]
        self.heading.show(
            line((f"Burial {burial.label}", "strong"), *(f" · {fact}" for fact in facts if fact)),
            line((f"! {flags} to settle  " * bool(flags), "warning"), (format_site_name(burial.site)[:30], "muted")),
        )
        self._moved()

    def pointed_id(self) -> str:
        return self._fragment().id

    def account(self) -> Account:
        return Account(self.notebook, self.notebook.assessment(self.burial_id), *self.fragments.pointed)

    def _moved(self) -> None:
        self.panel.show(self.account())

    def _typed(self) -> None:
        if not self.entry.value.strip():
            self.say("")
            return
        try:
            edit = parse_line(self.entry.value, self.burial)
        except FieldsexError as error:
            self.status.show(line(f"{error.problem} ", (error.remedy, "muted")))
        else:
            remark = f" · {edit.remark}" * bool(edit.remark)
            self.status.show(line(("Enter saves: ", "muted"), (edit.summary, "strong"), (remark, "muted")))

    def action_record(self) -> None:
        if self.entry.value.strip():
            said = self.store(parse_line(self.entry.value, self.burial))
            self.entry.put("")
            self.followed_id = ""
            self.say(said)
            self.app.changed()

    def action_complete(self) -> None:
        if re.search(r"\d[.,]\d\d$", self.entry.value):  # callipers that end their value with Tab
            self.action_record()
        else:
            self.entry.complete()

    def action_move(self, step: int, pages: bool = False) -> None:
        self.fragments.move(step, pages)

    def action_back(self) -> None:
        if self.entry.value:
            self.entry.put("")
        else:
            super().action_back()

    def action_next_notice(self) -> None:
        super().action_next_notice()
        self.fragments.find(self.banner.notice and self.banner.notice.fragment)
        self._moved()

    def _fragment(self) -> Fragment:
        if not (fragment := self.fragments.pointed[0]):
            raise FieldsexError("There is no fragment yet.", "Type one, such as: rad head L 19.8")
        return fragment

    def action_open(self) -> None:
        self.edit(self._fragment())

    def action_assign(self) -> None:
        self.need_saved()
        self.assign(self._fragment())

    def action_sort(self) -> None:
        self.need_saved()
        self.sort()

    def action_delete(self) -> None:
        self.need_saved()
        self.apply(edits.removed(self.burial, self._fragment(), self.fragments.pointed[1]))

    def action_measure(self) -> None:
        if not (tray := parse_bone_to_measure(self.entry.value)):
            self.need_saved()
        self.entry.put("")
        open_measuring(self, self.burial, tray or BoneToMeasure())

    def action_people(self) -> None:
        self.open_people()

    def action_weights(self) -> None:
        self.app.push_screen(BurialForm(f"Weights of burial {self.burial.label}", self.burial_id, forms.weights_form))

    def action_history(self) -> None:
        open_history(self, self.burial, self.fragments.pointed[0])
