"""The score sheets: one key a trait, with each value described in words."""

from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from fieldsex.anatomy import MEASUREMENT_TYPES, MeasurementType, Side
from fieldsex.editing.edits import Edit
from fieldsex.editing.entry_text import format_as_typed
from fieldsex.editing.grids import ScoreSheet, assign_level_keys, group_scores
from fieldsex.formatting import format_count, join_first_few
from fieldsex.records.burial import Burial, Fragment
from fieldsex.tui.screens.base_screen import CURSOR_KEYS, BaseScreen
from fieldsex.tui.screens.picker import Picker, PickerItem
from fieldsex.tui.screens.sheet_screen import SheetScreen
from fieldsex.tui.styled_text import BLANK_LINE, make_line
from fieldsex.tui.widgets.bars import KeyHints, WrappedText
from fieldsex.tui.widgets.row_list import ListColumn, RowList

_SIDES: tuple[Side, ...] = ("left", "right")


class ScoreScreen(SheetScreen):
    """A level's key saves it and moves to the next trait.

    The sheet stays open after the last, so that a key too many is not typed into the screen previous_screen.
    """

    BINDINGS = [
        *CURSOR_KEYS,
        Binding("enter", "move(1)", "Skip"),
        Binding("delete", "clear", "Clear"),
        Binding("backspace", "move(-1)", show=False),
        Binding("tab", "other_side", "Other side"),
        Binding("ctrl+z", "undo", "Undo"),
        Binding("ctrl+y", "app.redo", show=False),
        Binding("escape", "back", "Close"),
    ]
    DEFAULT_CSS = """
    ScoreScreen > .box { height: 100%; max-height: 30; }
    ScoreScreen Horizontal { height: 1fr; }
    ScoreScreen RowList, ScoreScreen .levels { width: 1fr; }
    ScoreScreen .levels { height: 1fr; border-left: solid $rule; }
    """

    def __init__(self, name: str, burial_id: str, keys: list[str], template: Fragment) -> None:
        super().__init__(name, burial_id)
        self.measurement_keys, self.sheet = keys, ScoreSheet(template)
        self.rows, self.levels = RowList(), WrappedText(classes="levels")
        self._is_finished = False  # the last trait has just been scored

    def compose(self) -> ComposeResult:
        with self.make_box():
            yield Horizontal(self.rows, self.levels)
            yield from (self.banner, self.status, KeyHints())

    @property
    def kind(self) -> MeasurementType:
        """The trait under the cursor."""
        return MEASUREMENT_TYPES[self.measurement_keys[self.rows.cursor]]

    def update_content(self) -> None:
        self.update_banner()
        template, scores = self.sheet.template, self.sheet.map_scores(self.burial)
        owner = f", individual {template.individual}" if template.individual else ""
        self.set_box_title(f"{self.box_title}, {template.side}{owner}")
        texts = {
            key: f"{format_as_typed(take)}, no side" for key, take in self.sheet.map_unsided_scores(self.burial).items()
        }
        texts |= {key: format_as_typed(take) for key, take in scores.items()}
        values = [texts.get(key, "") for key in self.measurement_keys]
        columns = ListColumn("", 10, grows=True), ListColumn("", max(2, *map(len, values)))
        names = [MEASUREMENT_TYPES[key].definition.partition(", on ")[0] for key in self.measurement_keys]
        self.rows.fill(columns, len(self.measurement_keys), lambda row: (names[row], (values[row], "strong")))
        self._describe_levels()

    def _describe_levels(self) -> None:
        lines = [make_line((self.kind.definition, "strong")), BLANK_LINE]
        for key, level in zip(assign_level_keys(self.kind), self.kind.levels, strict=True):
            name = "" if level.spellings[0] == key else f"{level.spellings[0]}: "
            lines.append(make_line((key, "key"), f" {name}{level.description}"))
        self.levels.show(*lines)

    def handle_text(self, text: str) -> None:
        levels = dict(zip(assign_level_keys(self.kind), self.kind.levels, strict=True))
        if text == " ":
            self.action_move(1)
        elif self._is_finished:
            self.app.bell()
            self.show_status("That was the last trait. Esc closes, and Tab goes to the other side.", "warning")
        elif level := levels.get(text.casefold()):
            with self.services.showing_errors():
                confirmation = self._save(self.sheet.set_score(self.burial, self.kind.key, float(level.value)))
                self._is_finished = self.rows.cursor == len(self.measurement_keys) - 1
                self.rows.move_cursor_by(1)
                self.services.update_screens()
                self.show_status(confirmation)
        else:
            self.app.bell()
            self.show_status(f"{self.kind.definition} takes {', '.join(levels)}. Space skips it.", "error")

    def _save(self, edit: Edit) -> str:
        confirmation = self.save_edit(edit)
        if fragment := self.find_fragment(self.latest_fragment_id):
            self.sheet.fragment_ids[fragment.element, fragment.side] = fragment.id
        return confirmation + self.describe_latest_estimate()

    def action_move(self, step: int, by_pages: bool = False) -> None:
        self._is_finished = False
        self.rows.move_cursor_by(step, by_pages)
        self._describe_levels()

    def action_clear(self) -> None:
        self._is_finished = False
        if edit := self.sheet.clear_score(self.burial, self.kind.key):
            self.apply_edit(edit)

    def action_other_side(self) -> None:
        template = self.sheet.template
        self.sheet.template = replace(template, side="right" if template.side == "left" else "left")
        self.rows.cursor, self._is_finished = 0, False
        self.update_content()

    def action_undo(self) -> None:
        """Undo, and go back to the trait that was undone."""
        before = self.sheet.map_scores(self.burial)
        self.services.action_undo()
        if self.is_active:
            after = self.sheet.map_scores(self.burial)
            if undone := [row for row, key in enumerate(self.measurement_keys) if before.get(key) != after.get(key)]:
                self.action_move(undone[0] - self.rows.cursor)


def _list_traits(keys: list[str]) -> str:
    names = [MEASUREMENT_TYPES[key].definition.casefold() for key in keys]
    return f"{format_count(len(keys), 'trait')}: {join_first_few(names, 5)}."


def choose_score_sheet(screen: BaseScreen, burial: Burial, template: Fragment) -> None:
    """List the sheets for each side. `template` has the individual and the condition."""

    def open_sheet(name: str, keys: list[str], side: Side) -> None:
        screen.app.push_screen(ScoreScreen(name, burial.id, keys, replace(template, side=side)))

    items = [
        PickerItem([f"{name}, {side}"], partial(open_sheet, name, keys, side), _list_traits(keys))
        for name, keys in group_scores().items()
        for side in _SIDES
    ]
    screen.app.push_screen(Picker("Score which traits?", items))
