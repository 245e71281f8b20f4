"""The forms of one burial, each with the banner, so that a flag shows at the value that raises it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from textual.binding import Binding
from textual.widget import Widget

from fieldsex.anatomy import ELEMENTS, MEASURES
from fieldsex.burial import Burial, Fragment, Side
from fieldsex.recording import forms
from fieldsex.recording.blanks import Blank
from fieldsex.recording.edits import Edit
from fieldsex.reports.wording import result
from fieldsex.tui.banner import Banner, Settling
from fieldsex.tui.form import Form
from fieldsex.tui.picker import Item, Picker
from fieldsex.tui.rows import Column
from fieldsex.tui.view import View
from fieldsex.words import capital


class BurialForm(Form):
    BINDINGS = [Binding("ctrl+z", "app.undo", "Undo"), Binding("ctrl+y", "app.redo", show=False)]

    def __init__(self, title: str, burial_id: str, blanks: Callable[[Burial], Iterable[Blank]]) -> None:
        super().__init__(title, lambda: blanks(self.notebook.assessment(burial_id).burial), self._store)
        self.burial_id = burial_id

    def _store(self, edit: Edit) -> str:
        self.notebook.save(self.notebook.assessment(self.burial_id).burial, edit.burial, edit.summary)
        return f"✓ Saved. {edit.summary}."


class Measuring(Form, Settling):
    """Number, Enter, next: callipers that type need no other key."""

    BINDINGS = [*Settling.BINDINGS, *BurialForm.BINDINGS]

    def __init__(self, title: str, burial_id: str, keys: list[str], side: Side) -> None:
        super().__init__(title, lambda: forms.measuring_form(self.burial, keys, side), self._store)
        self.burial_id, self.banner = burial_id, Banner()

    def below(self) -> Iterator[Widget]:
        yield self.banner

    @property
    def room(self) -> int:
        return super().room - (self.banner.lines_at(self.box_width - 6) + 2) * bool(self.banner.notices)

    def show(self) -> None:
        self.show_notices()
        super().show()

    def _store(self, edit: Edit) -> str:
        said = self.store(edit)
        for estimate in self.notebook.assessment(self.burial_id).estimates:
            if estimate.individual and any(fragment.id == self.latest_id for fragment in estimate.fragments):
                waiting = ", provisional" * self.notebook.is_provisional(self.burial.site)
                said += f" · {result(estimate.sex, estimate.p_male)}{waiting}"
        return said

    def action_back(self) -> None:
        super().action_back()
        if isinstance(below := self.app.view, Settling) and self.latest_id:
            below.latest_id = self.latest_id


class FragmentForm(BurialForm):
    def __init__(self, burial_id: str, fragment: Fragment) -> None:
        super().__init__(
            capital(fragment.name), burial_id, lambda burial: forms.fragment_form(burial, *self._fragments())
        )
        self.fragment_id = fragment.id

    def _fragments(self) -> list[Fragment]:
        return [own for own in self.notebook.assessment(self.burial_id).burial.fragments if own.id == self.fragment_id]

    def is_gone(self) -> bool:
        return super().is_gone() or not self._fragments()


def open_measuring(view: View, burial: Burial, bone: tuple[str, str] | None) -> None:
    """The form of this bone and side, or else a list of the forms."""
    items, known = [], False
    for name, keys in forms.measuring_sets(burial).items():
        element = ELEMENTS[MEASURES[keys[0]].element]
        sides: tuple[Side, ...] = ("left", "right", "") if element.paired or name.startswith("all") else ("",)
        for side in sides:
            title = capital(f"{name}, {side or 'side unknown'}" if len(sides) > 1 else name)
            form = partial(Measuring, title, burial.id, keys, side)
            items.append(Item([title], lambda form=form: view.app.push_screen(form())))  # type: ignore[misc]
            if bone == (element.key, side) and name == element.name and (side or not element.paired):
                known = True
                items[-1].pick()
    if not known:
        picker = Picker("Measure which bone?", [Column("", 20, grows=True)], lambda: items)
        picker.entry.put(f"{ELEMENTS[bone[0]].name} " if bone else "")
        view.app.push_screen(picker)
