"""The skeleton's grid and the dental chart: arrows move, and one key records."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Generic

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widget import Widget

from fieldsex.anatomy import WHOLE
from fieldsex.anatomy.skeleton import BONE_GROUPS, SKELETON, Bone
from fieldsex.anatomy.teeth import TEETH
from fieldsex.commingling.presence import map_bone_states
from fieldsex.editing import charting, grids
from fieldsex.editing.edits import Edit
from fieldsex.editing.entry_text import describe_field
from fieldsex.editing.notices import Notice
from fieldsex.editing.person_forms import build_bone_form, build_tooth_form
from fieldsex.editing.typed_values import list_editable_fields
from fieldsex.formatting import capitalise
from fieldsex.parsing.bones import format_landmarks
from fieldsex.records.burial import Burial
from fieldsex.records.dentition import Tooth
from fieldsex.records.inventory import ABSENT, FRAGMENTS, NOT_OBSERVABLE, compute_completeness, format_completeness
from fieldsex.records.owners import list_teeth
from fieldsex.tui.screens.record_forms import BurialForm
from fieldsex.tui.screens.sheet_screen import SheetScreen
from fieldsex.tui.styled_text import lay_out_keys, make_line
from fieldsex.tui.widgets.bars import KeyHints, WrappedText
from fieldsex.tui.widgets.cell_grid import CellGrid, GridCell, GridRow, Item
from fieldsex.tui.widgets.dental_chart import SECOND_TOOTH, STATE_KEYS, draw_cell, lay_out_chart
from fieldsex.tui.widgets.skeleton_figure import FIGURE_WIDTH, draw_skeleton, mark_states

_LINES_AROUND_GRID = 13  # the box, the legend, the status, the keys and a banner


class GridScreen(SheetScreen, Generic[Item]):
    """A letter records the cell under the cursor and moves on, and a capital records its whole row.

    Space is the first of `KEYS`, and `a` fills every cell that is still blank.

    No digit does anything, so callipers that are pressed by accident change nothing.
    """

    BINDINGS = [
        Binding("left", "across(-1)", show=False),
        Binding("right", "across(1)", show=False),
        Binding("up", "down(-1)", show=False),
        Binding("down", "down(1)", show=False),
        Binding("home", "end(False)", show=False),
        Binding("end", "end(True)", show=False),
        Binding("enter", "open", "Details"),
        Binding("delete", "clear", "Clear"),
        Binding("backspace", "clear", show=False),
        Binding("tab", "next_person", "Next person"),
        Binding("ctrl+z", "app.undo", "Undo"),
        Binding("ctrl+y", "app.redo", show=False),
        Binding("escape", "back", "Close"),
    ]
    DEFAULT_CSS = "GridScreen Horizontal { height: auto; }"
    SUBJECT = ""  # for the title
    MARKS: tuple[str, ...] = ()  # lines that say what the marks mean
    KEYS: dict[str, str] = {}  # what each letter records

    def __init__(self, burial_id: str, individual: str, grid: CellGrid[Item]) -> None:
        super().__init__(self.SUBJECT, burial_id)
        self.individual, self.grid, self.legend = individual, grid, WrappedText()
        self.status.min_lines = 1
        self._hidden_notice: Notice | None = None

    def compose(self) -> ComposeResult:
        with self.make_box():
            yield Horizontal(self.grid, *self.compose_beside_grid())
            yield from (self.legend, self.banner, self.status, KeyHints())

    def compose_beside_grid(self) -> Iterator[Widget]:
        yield from ()

    def draw(self, burial: Burial) -> str:
        """Draw the person's record, and return a few words on it for the title."""
        raise NotImplementedError

    def describe_selected(self) -> str:
        raise NotImplementedError

    def make_edit(self, letter: str, items: Sequence[Item]) -> Edit | None:
        """Return what a letter does to these cells. A blank letter clears them."""
        raise NotImplementedError

    def update_content(self) -> None:
        burial = self.burial
        self.update_banner()
        self._hidden_notice = None
        if self.app.size.height < len(self.grid.rows) + _LINES_AROUND_GRID:
            self._hidden_notice = self.banner.notice
            self.banner.show_notices([])
        owner = f", individual {self.individual}" if len(grids.list_labels(burial)) > 1 else ""
        title = f"{self.SUBJECT} of burial {burial.label}{owner} · {self.draw(burial)}"
        self.set_box_title(title)
        marks = [make_line((line, "muted")) for line in self.MARKS]
        self.legend.show(*lay_out_keys(self.KEYS.items(), self.box_width - 4, "  "), *marks)
        self._show_selected()

    def _show_selected(self) -> None:
        """Describe the cell under the cursor. A notice for which there is no room gets one line."""
        notice = self._hidden_notice
        warning = [make_line((f"! {notice.title}: Esc closes the grid and shows it.", "warning"))] if notice else []
        self.status.show(make_line((self.describe_selected(), "strong")), *warning)

    def handle_text(self, text: str) -> None:
        letter = next(iter(self.KEYS)) if text == " " else text.casefold()
        if letter not in self.KEYS:
            self.app.bell()
            return
        with self.services.showing_errors():
            edit = self.make_edit(letter, self.grid.selected_row if text.isupper() else [self.grid.selected])
            if edit and edit.burial != self.burial:
                self.save_edit(edit)
            if text.isupper():
                self.grid.move_down(1)
            elif letter != "a":
                self.grid.move_across(1)
            self.services.update_screens()

    def action_clear(self) -> None:
        if (edit := self.make_edit("", [self.grid.selected])) and edit.burial != self.burial:
            self.save_edit(edit)
            self.services.update_screens()

    def action_across(self, step: int) -> None:
        self.grid.move_across(step)
        self._show_selected()

    def action_down(self, step: int) -> None:
        self.grid.move_down(step)
        self._show_selected()

    def action_end(self, is_last: bool) -> None:
        self.grid.move_to_end(is_last)
        self._show_selected()

    def on_cell_grid_clicked(self) -> None:
        self._show_selected()

    def action_next_person(self) -> None:
        labels = grids.list_labels(self.burial)
        following = labels.index(self.individual) + 1 if self.individual in labels else 0
        self.individual = labels[following % len(labels)]
        self.update_content()


_CAPTIONS = {"os_coxae": "hip", "nasal_concha": "con", "maxilla": "max", "mandible": "jaw", "atlas": "1", "axis": "2"}


def _lay_out_skeleton() -> list[GridRow[Bone]]:
    """Arrange every bone in 17 rows, so that the grid fits a terminal of 80 by 24."""

    def make_cells(bones: Sequence[Bone], side: str, letters: int) -> list[GridCell[Bone]]:
        cells = []
        for bone in (bone for bone in bones if bone.side == side):
            last_word = bone.element.rpartition("_")[2]
            cells.append(GridCell(bone, _CAPTIONS.get(bone.element) or last_word[:letters]))
        return cells

    def make_bare_cells(groups: Sequence[str], side: str) -> list[GridCell[Bone]]:
        """The bones of a hand or a foot are too many for captions."""
        runs = ([bone for bone in BONE_GROUPS[group] if bone.side == side] for group in groups)
        return [GridCell(bone, gap=0 if place else 2) for run in runs for place, bone in enumerate(run)]

    groups, sides = BONE_GROUPS, ("left", "right")
    trunk = [bone for bone in (*groups["spine"], *groups["chest"]) if bone not in groups["vertebrae"]]
    return [
        GridRow("skull", make_cells(groups["skull"], "", 5)),
        *(GridRow(f"skull {side[0].upper()}", make_cells(groups["skull"], side, 3)) for side in sides),
        GridRow("neck", make_cells(groups["cervicals"], "", 2)),
        GridRow("thoracic", make_cells(groups["thoracics"], "", 2)),
        GridRow("lumbar", make_cells(groups["lumbars"], "", 2)),
        GridRow("trunk", make_cells(trunk, "", 7)),
        *(GridRow(f"ribs {side[0].upper()}", make_cells(groups["ribs"], side, 2)) for side in sides),
        *(
            GridRow(f"arm {side[0].upper()}", make_cells(groups["shoulders"] + groups["arms"], side, 8))
            for side in sides
        ),
        *(
            GridRow(f"hand {side[0].upper()}", make_bare_cells(("carpals", "metacarpals", "fingers"), side))
            for side in sides
        ),
        *(GridRow(f"leg {side[0].upper()}", make_cells(groups["hips"] + groups["legs"], side, 7)) for side in sides),
        *(
            GridRow(f"foot {side[0].upper()}", make_bare_cells(("tarsals", "metatarsals", "toes"), side))
            for side in sides
        ),
    ]


class SkeletonScreen(GridScreen[Bone]):
    DEFAULT_CSS = f"SkeletonScreen .figure {{ width: {FIGURE_WIDTH + 2}; }}"
    SUBJECT = "Skeleton"
    MARKS = ("■ whole  ▒ in part  · absent  ? not observable  _ not recorded  Shift: a row",)
    KEYS = {"w": "whole", "x": "absent", "f": "fragments", "n": "not observable", "a": "all the rest whole"}
    _STATES = {"w": WHOLE, "x": ABSENT, "f": FRAGMENTS, "n": NOT_OBSERVABLE, "": ""}

    def __init__(self, burial_id: str, individual: str) -> None:
        super().__init__(burial_id, individual, CellGrid(_lay_out_skeleton()))
        self.figure = WrappedText(classes="figure")
        self.states: dict[Bone, str] = {}  # from ticks and from fragments

    def compose_beside_grid(self) -> Iterator[Widget]:
        yield self.figure

    def draw(self, burial: Burial) -> str:
        estimates = self.session.assess(self.burial_id).estimates
        fragments = next((one.fragments for one in estimates if one.individual == self.individual), ())
        self.states = map_bone_states(burial, self.individual, fragments)
        self.grid.show(lambda bone: mark_states([self.states.get(bone, "")]))
        self.figure.show(*draw_skeleton(self.states))
        preservation = charting.find_inventory(burial, self.individual).preservation
        completeness = f"{format_completeness(compute_completeness(self.states))} complete"
        return f"{completeness} · preservation {preservation or 'not recorded'}"

    def _map_ticks(self) -> dict[Bone, str]:
        return charting.find_inventory(self.burial, self.individual).map_states()

    def describe_selected(self) -> str:
        bone = self.grid.selected
        state = format_landmarks(self.states.get(bone, "not recorded").split("+"))
        has_unsided = any(one.element == bone.element and not one.side for one in self.burial.fragments)
        if has_unsided and bone.side and bone not in self.states:
            return f"{capitalise(bone.name)}: one is listed with no side. F3 in the list gives it one."
        series = re.sub(r"_\d+$", "", bone.element)  # "rib" for the third rib
        unnumbered = sum(one.count or 1 for one in self.burial.fragments if one.element == series != bone.element)
        if unnumbered and bone not in self.states:
            return f"{capitalise(bone.name)}: not recorded. The list has {unnumbered} with no number."
        is_ticked = self._map_ticks().get(bone) == self.states.get(bone)
        return f"{capitalise(bone.name)}: {state}{'' if is_ticked else ', with its listed fragments'}"

    def make_edit(self, letter: str, items: Sequence[Bone]) -> Edit | None:
        if letter != "a":
            return grids.tick_bones(self.burial, self.individual, items, self._STATES[letter])
        ticked = self._map_ticks()
        rest = [bone for bone in SKELETON if bone not in ticked]
        return grids.tick_bones(self.burial, self.individual, rest, WHOLE) if rest else None

    def action_open(self) -> None:
        build = partial(build_bone_form, individual=self.individual, bone=self.grid.selected)
        self.app.push_screen(BurialForm(capitalise(self.grid.selected.name), self.burial, build))


class TeethScreen(GridScreen[str]):
    SUBJECT = "Teeth"
    MARKS = (
        f"■ in jaw  + present  * diseased  {SECOND_TOOTH} two teeth  _ not recorded  Shift: a row",
        "Seen from the front: the person's right is on the left.",
    )
    _TOGGLES = {"c": "caries", "h": "hypoplasia", "p": "periapical"}
    KEYS = {**{key: state for state, key in STATE_KEYS.items()}, **_TOGGLES, "a": "all the rest in jaw"}

    def __init__(self, burial_id: str, individual: str) -> None:
        super().__init__(burial_id, individual, CellGrid(lay_out_chart(), mark_width=4))
        self.teeth: dict[str, Tooth] = {}  # those that the keys change
        self.places: dict[str, list[Tooth]] = {}  # with any second teeth
        self.status.min_lines = 2

    def draw(self, burial: Burial) -> str:
        self.teeth = grids.map_teeth(burial, self.individual)
        teeth = list_teeth(burial, self.individual)
        self.places = grids.group_teeth(teeth)
        self.grid.show(lambda number: draw_cell(number, self.places.get(number, ())))
        return f"{sum(tooth.is_present for tooth in teeth)} present of {len(teeth)} charted"

    def describe_selected(self) -> str:
        number = self.grid.selected
        each = ". Another: ".join(map(_describe_tooth, self.places.get(number, ())))
        return f"{number}, {TEETH[number].name}: {each or 'not recorded'}"

    def make_edit(self, letter: str, items: Sequence[str]) -> Edit | None:
        chart = partial(grids.chart_teeth, self.burial, self.individual)
        if not letter:
            return grids.clear_teeth(self.burial, self.individual, items)
        if letter == "a":  # of the milk teeth or of the permanent ones, whichever the cursor is on
            is_milk = TEETH[self.grid.selected].is_milk
            rest = [number for number, kind in TEETH.items() if kind.is_milk == is_milk and number not in self.teeth]
            return chart(rest, {"state": "in jaw"}) if rest else None
        if name := self._TOGGLES.get(letter):
            is_set = getattr(self.teeth.get(self.grid.selected), name, "") == "present"
            if len(items) > 1:  # a row: only the teeth that are there can be diseased
                items = [number for number in items if number in self.teeth and self.teeth[number].is_present]
            return chart(items, {name: "absent" if is_set else "present"}) if items else None
        return chart(items, {"state": self.KEYS[letter]})

    def action_open(self) -> None:
        number = self.grid.selected
        build = partial(build_tooth_form, individual=self.individual, number=number)
        self.app.push_screen(BurialForm(f"Tooth {number}, {TEETH[number].name}", self.burial, build))


def _describe_tooth(tooth: Tooth) -> str:
    facts = [
        value if name == "state" else describe_field(field, value)
        for name, field in list_editable_fields(Tooth).items()
        if name not in Tooth.KIND.key and (value := getattr(tooth, name)) != field.default
    ]
    return ", ".join(facts) or "present"
