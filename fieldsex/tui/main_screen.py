"""The keys that the season and the burial screens share. A screen is imported when it is first opened."""

from functools import partial
from typing import TYPE_CHECKING

from textual.binding import Binding

from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial
from fieldsex.tui.line import Line
from fieldsex.tui.picker import Item, Picker
from fieldsex.tui.rows import Column
from fieldsex.tui.text import key_name
from fieldsex.tui.view import View

if TYPE_CHECKING:
    from fieldsex.tui.panel import Account


def command(key: str, action: str, hint: str, explanation: str) -> Binding:
    """The help and the palette list its explanation. Its hint is for the foot of the screen."""
    return Binding(key, action, hint, tooltip=explanation)


class MainScreen(View):
    BINDINGS = [
        command("f1", "help", "Help", "Help"),
        command("ctrl+n", "new", "New", "Add a new burial"),
        command("ctrl+p", "palette", "Menu", "Find any command"),
        command("ctrl+g", "flags", "Flags", "Go to an open flag or conflict, in any burial"),
        command("ctrl+f", "account", "", "Full estimate, with every curve and weight"),
        command("ctrl+z", "app.undo", "Undo", "Undo"),
        command("ctrl+y", "app.redo", "", "Redo"),
        command("ctrl+o", "import", "Import", "Import a table, a scan or a folder of scans"),
        command("ctrl+e", "export", "Export", "Export the catalogue, or this burial's sheet"),
        command("ctrl+t", "app.next_theme", "", "Theme: sunlight or hut"),
        Binding("ctrl+s", "reassure", show=False),
    ]
    DEFAULT_CSS = """
    MainScreen .body { height: 1fr; }
    MainScreen > Line, MainScreen > Line:focus { border: round $accent; height: 3; background: $background; }
    MainScreen > Line:focus { background-tint: $background 0%; }
    MainScreen.-short > Line, MainScreen.-short > Line:focus {
        border: none; border-left: thick $accent; height: 1; background: $panel;
    }
    """
    VERTICAL_BREAKPOINTS = [(0, "-short"), (30, "-tall")]
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]

    entry: Line

    @property
    def current(self) -> Burial | None:
        """The burial that is open, or under the cursor."""
        raise NotImplementedError

    def account(self) -> "Account":
        raise NotImplementedError

    def needed(self) -> Burial:
        if not (burial := self.current):
            raise FieldsexError("There is no burial here.", "Ctrl+N adds one.")
        return burial

    def commands(self) -> list[Binding]:
        found = [active.binding for active in self.active_bindings.values() if active.binding.tooltip]
        return sorted(found, key=lambda binding: (binding.key.startswith("ctrl"), binding.key))

    def action_help(self) -> None:
        from fieldsex.tui.help import help_page

        self.app.push_screen(help_page(self.commands()))

    def action_palette(self) -> None:
        run = partial(self.call_next, self.app.run_action)
        items = [Item([one.tooltip, key_name(one.key)], partial(run, one.action, self)) for one in self.commands()]
        self.app.push_screen(Picker("Commands", (Column("", 30, grows=True), Column("", 7)), lambda: items))

    def action_new(self) -> None:
        from fieldsex.tui.questions import ask_for_burial

        self.need_saved()
        ask_for_burial(self.app.home, self.current, self.app.home.wanted_label if self is self.app.home else "")

    def action_details(self) -> None:
        from fieldsex.editing.forms import burial_form
        from fieldsex.tui.burial_forms import BurialForm

        self.app.push_screen(BurialForm(f"Burial {self.needed().label}", self.needed().id, burial_form))

    def action_flags(self) -> None:
        from fieldsex.tui.flag_list import flag_list

        self.need_saved()
        self.app.push_screen(flag_list(self.app.home))

    def action_account(self) -> None:
        from fieldsex.tui.page import Page

        page: Page = Page(
            f"Burial {self.needed().label}", lambda: list(self.account().lines(page.box_width - 5, True, whole=True))
        )
        page.burial_id = self.needed().id
        self.app.push_screen(page)

    def action_import(self) -> None:
        from fieldsex.tui.importing import ImportQuestion

        self.app.push_screen(ImportQuestion(self.app.home.site))

    def action_export(self) -> None:
        from fieldsex.tui.exporting import ask_for_export

        ask_for_export(self, self.current)

    def action_reassure(self) -> None:
        self.say("There is nothing to save: Enter saves each entry at once.")
