"""The measuring form, and the questions that lead to it: which condition, which bone and which side."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from textual.binding import Binding
from textual.widget import Widget

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, Side
from fieldsex.editing.edits import Edit
from fieldsex.editing.entry_text import describe_owner_and_details
from fieldsex.editing.form_fields import FormField
from fieldsex.editing.joining import fill_usual_condition
from fieldsex.editing.measuring import BoneToMeasure, build_measuring_form, group_measurements
from fieldsex.formatting import capitalise
from fieldsex.parsing.ages import ADULT, ANY_AGE, age_span, overlap
from fieldsex.records.burial import CONDITIONS, Burial, Condition, Fragment
from fieldsex.tui.screens.banner_screen import BannerScreen
from fieldsex.tui.screens.base_screen import BaseScreen
from fieldsex.tui.screens.form_dialog import Form
from fieldsex.tui.screens.picker import Picker, PickerItem
from fieldsex.tui.screens.record_forms import UNDO_KEYS
from fieldsex.tui.widgets.banner import Banner


class MeasuringForm(Form, BannerScreen):
    """A row for each measurement. Enter saves the row and moves on, so digital callipers can fill the form alone."""

    BINDINGS = [*BannerScreen.BINDINGS, *UNDO_KEYS, Binding("ctrl+n", "another_bone", "Another bone")]

    def __init__(self, title: str, burial_id: str, keys: list[str], bone: BoneToMeasure) -> None:
        super().__init__(title)
        self.burial_id, self.measurement_keys, self.bone, self.banner = burial_id, keys, bone, Banner()

    def build_fields(self) -> Iterator[FormField]:
        return build_measuring_form(self.burial, self.measurement_keys, self.bone)

    def compose_below_fields(self) -> Iterator[Widget]:
        yield self.banner

    @property
    def max_visible_rows(self) -> int:
        banner_height = self.banner.count_lines(self.box_width - 6) + 2 if self.banner.notices else 0
        return super().max_visible_rows - banner_height

    def update_content(self) -> None:
        self.update_banner()
        super().update_content()

    def save(self, change: Edit) -> str:
        """Save, and return a confirmation. It includes the estimate, because the form hides the panel."""
        confirmation = self.save_edit(change)
        self.bone = self.bone._replace(is_new=False, in_hand_id=self.latest_fragment_id)
        return confirmation + self.describe_latest_estimate()

    def action_another_bone(self) -> None:
        self.save_row()
        self.bone, self.rows.cursor = self.bone._replace(is_new=True), 0
        self.update_content()
        self.show_status("The next value starts another bone.")

    def action_back(self) -> None:
        super().action_back()
        if isinstance(previous_screen := self.services.top_screen, BannerScreen) and self.latest_fragment_id:
            previous_screen.latest_fragment_id = self.latest_fragment_id


def open_measuring_form(screen: BaseScreen, burial: Burial, bone: BoneToMeasure) -> None:
    ask_for_condition(
        screen, burial, bone.fragment, lambda one: _choose_form(screen, burial, bone._replace(fragment=one))
    )


def ask_for_condition(screen: BaseScreen, burial: Burial, fragment: Fragment, then: Callable[[Fragment], None]) -> None:
    """Call `then` with the fragment once its condition is known, which is at once unless the burial gives none."""

    def go_on(condition: Condition) -> None:
        then(replace(fragment, condition=condition))

    if burial.condition_of(usual := fill_usual_condition(burial, fragment)):
        then(usual)
    else:
        items = [PickerItem([name], partial(go_on, name)) for name in CONDITIONS]  # type: ignore[arg-type]
        screen.app.push_screen(Picker("What condition is the bone in?", items))


def _choose_form(screen: BaseScreen, burial: Burial, bone: BoneToMeasure) -> None:
    """Open the form at once if the bone and its side are known, and otherwise list the forms."""
    fragment = bone.fragment

    def open_form(name: str, keys: list[str], side: Side) -> None:
        title = ", ".join([name, *describe_owner_and_details(fragment)])
        sided = bone._replace(fragment=replace(fragment, side=side))
        screen.app.push_screen(MeasuringForm(title, burial.id, keys, sided))

    estimates = screen.session.assess(burial.id).estimates
    ages = (
        [fragment.age]
        if fragment.age
        else [one.age for one in estimates if fragment.individual in ("", one.individual)]
    )
    is_child = bool(ages) and all(age and not overlap([age_span(age) or ANY_AGE, ADULT]) for age in ages)
    items = []
    for name, keys in group_measurements(burial.site, burial.condition_of(fragment), is_child).items():
        element = ELEMENTS[MEASUREMENT_TYPES[keys[0]].element]
        has_sides = any(ELEMENTS[MEASUREMENT_TYPES[key].element].paired for key in keys)
        sides: tuple[Side, ...] = ("left", "right", "") if has_sides else ("",)
        for side in sides:
            title = capitalise(f"{name}, {side or 'side unknown'}" if has_sides else name)
            if (fragment.element, fragment.side, name) == (element.key, side, element.name) and (side or not has_sides):
                open_form(title, keys, side)
                return
            items.append(PickerItem([title], partial(open_form, title, keys, side)))
    picker = Picker("Measure which bone?", items, empty_text="fieldsex knows no measurement of that bone.")
    picker.text_line.set_text(f"{ELEMENTS[fragment.element].name} " if fragment.element else "")
    screen.app.push_screen(picker)
