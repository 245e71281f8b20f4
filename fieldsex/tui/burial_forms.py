"""The forms of one burial, each with the banner, so that a flag shows at the value that raises it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from textual.binding import Binding
from textual.widget import Widget

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.editing import forms
from fieldsex.editing.bone_line import BoneToMeasure
from fieldsex.editing.edits import Edit
from fieldsex.editing.entry_text import describe_details
from fieldsex.editing.form_fields import FormField
from fieldsex.editing.joining import with_usual_condition
from fieldsex.formatting import capitalise
from fieldsex.records.burial import CONDITIONS, Burial, Fragment, Side
from fieldsex.reports.phrases import format_sex_result
from fieldsex.tui.banner import Banner, Settling
from fieldsex.tui.form import Form
from fieldsex.tui.picker import ONE_COLUMN, Item, Picker
from fieldsex.tui.view import View


class BurialForm(Form):
    BINDINGS = [Binding("ctrl+z", "undo", "Undo"), Binding("ctrl+y", "app.redo", show=False)]

    def __init__(self, title: str, burial_id: str, blanks: Callable[[Burial], Iterable[FormField]]) -> None:
        super().__init__(title, lambda: blanks(self.notebook.assessment(burial_id).burial), self._store)
        self.burial_id = burial_id

    def _store(self, edit: Edit) -> str:
        self.notebook.save(self.notebook.assessment(self.burial_id).burial, edit.burial, edit.summary)
        return f"✓ Saved. {edit.summary}."


class Measuring(Form, Settling):
    """Number, Enter, next: callipers that type need no other key."""

    BINDINGS = [*Settling.BINDINGS, *BurialForm.BINDINGS, Binding("ctrl+n", "another", "Another bone")]

    def __init__(self, title: str, burial_id: str, keys: list[str], tray: BoneToMeasure) -> None:
        super().__init__(title, lambda: forms.measuring_form(self.burial, keys, self.tray), self._store)
        self.burial_id, self.tray, self.banner = burial_id, tray, Banner()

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
        self.tray = self.tray._replace(apart=False, in_hand=self.latest_id)
        for estimate in self.notebook.assessment(self.burial_id).estimates:
            if estimate.individual and any(fragment.id == self.latest_id for fragment in estimate.fragments):
                waiting = ", provisional" * self.notebook.is_provisional(self.burial.site)
                said += f" · bones: {format_sex_result(estimate.sex, estimate.p_male)}{waiting}"
        return said

    def action_another(self) -> None:
        self.commit()
        self.tray, self.rows.cursor = self.tray._replace(apart=True), 0
        self.show()
        self.say("The next value starts another bone.")

    def action_back(self) -> None:
        super().action_back()
        if isinstance(below := self.app.view, Settling) and self.latest_id:
            below.latest_id = self.latest_id


class PeopleForm(BurialForm):
    """It opens at the age of this individual, or else of the first."""

    def __init__(self, burial: Burial, individual: str) -> None:
        super().__init__(f"Individuals of burial {burial.label}", burial.id, forms.people_form)
        headings = (at for at, one in enumerate(forms.people_form(burial)) if one.heading and one.text == individual)
        self.rows.cursor = next(headings, 0)


class FragmentForm(BurialForm):
    def __init__(self, burial_id: str, fragment: Fragment) -> None:
        super().__init__(
            capitalise(fragment.name), burial_id, lambda burial: forms.fragment_form(burial, *self._fragments())
        )
        self.fragment_id = fragment.id

    def _fragments(self) -> list[Fragment]:
        return [own for own in self.notebook.assessment(self.burial_id).burial.fragments if own.id == self.fragment_id]

    def is_gone(self) -> bool:
        return super().is_gone() or not self._fragments()


def open_measuring(view: View, burial: Burial, tray: BoneToMeasure) -> None:
    """The form of the bone on the tray. Its condition, and the bone and side, are asked for if they are not known."""

    def in_condition(condition: Any) -> None:
        _open_form(view, burial, tray._replace(bone=replace(tray.bone, condition=condition)))

    bone = with_usual_condition(burial, tray.bone)
    if burial.condition_of(bone):
        _open_form(view, burial, tray._replace(bone=bone))
    else:
        items = [Item([name], partial(in_condition, name)) for name in CONDITIONS]
        view.app.push_screen(Picker("What condition is the bone in?", ONE_COLUMN, lambda: items))


def _open_form(view: View, burial: Burial, tray: BoneToMeasure) -> None:
    bone = tray.bone

    def show_form(name: str, keys: list[str], side: Side) -> None:
        whose = [f"individual {bone.individual}"] * bool(bone.individual)
        title, sided = ", ".join([name, *whose, *describe_details(bone)]), tray._replace(bone=replace(bone, side=side))
        view.app.push_screen(Measuring(title, burial.id, keys, sided))

    items = []
    for name, keys in forms.measuring_sets(burial.site, burial.condition_of(bone)).items():
        element = ELEMENTS[MEASUREMENT_TYPES[keys[0]].element]
        sides: tuple[Side, ...] = ("left", "right", "") if element.paired or name.startswith("all") else ("",)
        for side in sides:
            title = capitalise(f"{name}, {side or 'side unknown'}" if len(sides) > 1 else name)
            if (bone.element, bone.side, name) == (element.key, side, element.name) and (side or not element.paired):
                show_form(title, keys, side)
                return
            items.append(Item([title], partial(show_form, title, keys, side)))
    picker = Picker("Measure which bone?", ONE_COLUMN, lambda: items, "fieldsex knows no measurement of that bone.")
    picker.entry.put(f"{ELEMENTS[bone.element].name} " if bone.element else "")
    view.app.push_screen(picker)
