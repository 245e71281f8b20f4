"""The base of the season's and the burial's screens: the commands that they share.

Dialogs that load the statistics or the reports are imported when they are opened, to keep the first screen quick.
"""

from functools import partial

from textual.binding import Binding

from fieldsex.errors import FieldsexError
from fieldsex.records.burial import Burial, natural_order
from fieldsex.records.site import Site
from fieldsex.tui.screens.base_screen import BaseScreen
from fieldsex.tui.screens.help_page import make_help_page
from fieldsex.tui.screens.picker import Picker, PickerItem
from fieldsex.tui.screens.text_page import TextPage
from fieldsex.tui.styled_text import format_key
from fieldsex.tui.widgets.panel_text import PanelText
from fieldsex.tui.widgets.row_list import ListColumn
from fieldsex.tui.widgets.text_line import TextLine

_TYPED_COMMANDS = {"help": "help", "?": "help", "menu": "palette", "quit": "app.quit", "exit": "app.quit"}


def bind_command(key: str, action: str, hint: str, explanation: str) -> Binding:
    """The hint is for the foot of the screen, and the explanation for the help and the palette."""
    return Binding(key, action, hint, tooltip=explanation)


class MainScreen(BaseScreen):
    BINDINGS = [
        bind_command("f1", "help", "Help", "Help"),
        bind_command("ctrl+n", "new_burial", "New", "Add a new burial"),
        bind_command("ctrl+p", "palette", "Menu", "Find any command"),
        bind_command("ctrl+g", "list_flags", "Flags", "Go to an open flag or conflict, in any burial"),
        bind_command("ctrl+f", "full_estimate", "Full estimate", "Full estimate, with every curve and weight"),
        bind_command("ctrl+z", "app.undo", "Undo", "Undo"),
        bind_command("ctrl+y", "app.redo", "", "Redo"),
        bind_command("ctrl+o", "import", "Import", "Import a table, a scan or a folder of scans"),
        bind_command("ctrl+e", "export", "Export", "Export the catalogue, or this burial's sheet"),
        bind_command("f12", "app.next_theme", "", "Theme: sunlight or hut"),
    ]
    DEFAULT_CSS = """
    MainScreen .body { height: 1fr; }
    MainScreen.-narrow KeyHints { height: 2; }
    MainScreen > TextLine, MainScreen > TextLine:focus { border: solid $accent; height: 3; background: $background; }
    MainScreen > TextLine:focus { background-tint: $background 0%; }
    MainScreen.-short > TextLine, MainScreen.-short > TextLine:focus {
        border: none; border-left: thick $accent; height: 1; background: $panel;
    }
    """
    VERTICAL_BREAKPOINTS = [(0, "-short"), (30, "-tall")]
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]

    text_line: TextLine

    @property
    def current_burial(self) -> Burial | None:
        """The burial that is open or under the cursor. It may be only a header."""
        raise NotImplementedError

    @property
    def current_site(self) -> Site:
        burial = self.current_burial
        return burial.site if burial else next(iter(self.session.sites.values()), Site())

    @property
    def new_burial_label(self) -> str:
        """The label that Ctrl+N offers in place of the next number."""
        return ""

    def make_panel_text(self, in_full: bool = False) -> PanelText:
        return PanelText(self.session, self.require_burial().id, in_full=in_full)

    def require_burial(self) -> Burial:
        if not (burial := self.current_burial):
            raise FieldsexError("There is no burial here.", "Ctrl+N adds one.")
        return burial

    @property
    def typed_command(self) -> str:
        """The action that the text line names, if any. It serves where another program keeps F1, Ctrl+P or Ctrl+Q."""
        return _TYPED_COMMANDS.get(self.text_line.value.strip().casefold(), "")

    def run_typed_command(self) -> bool:
        """Run the command that the text line names, and say whether it names one."""
        if action := self.typed_command:
            self.discard_typing()
            self.call_next(self.app.run_action, action, self)
        return bool(action)

    def _list_commands(self) -> list[Binding]:
        commands = [active.binding for active in self.active_bindings.values() if active.binding.tooltip]
        return sorted(commands, key=lambda command: (command.key.startswith("ctrl"), natural_order(command.key)))

    def action_help(self) -> None:
        self.app.push_screen(make_help_page(self._list_commands()))

    def action_palette(self) -> None:
        run_next = partial(self.call_next, self.app.run_action)
        items = [
            PickerItem([command.tooltip, format_key(command.key)], partial(run_next, command.action, self))
            for command in self._list_commands()
        ]
        self.app.push_screen(Picker("Commands", items, (ListColumn("", 30, grows=True), ListColumn("", 7))))

    def action_new_burial(self) -> None:
        from fieldsex.tui.screens.questions import NewBurialQuestion

        self.refuse_if_text_is_unsaved()
        self.app.push_screen(NewBurialQuestion(self.session, self.current_burial, self.new_burial_label))

    def action_edit_details(self) -> None:
        from fieldsex.tui.screens.record_forms import make_details_form

        self.app.push_screen(make_details_form(self.require_burial()))

    def action_list_flags(self) -> None:
        from fieldsex.tui.screens.flag_picker import make_flag_picker

        self.refuse_if_text_is_unsaved()
        self.app.push_screen(make_flag_picker(self.services))

    def action_full_estimate(self) -> None:
        burial = self.require_burial()
        page: TextPage = TextPage(
            f"Burial {burial.label}",
            lambda: list(self.make_panel_text(in_full=True).write(page.box_width - 5)),
            burial.id,
        )
        self.app.push_screen(page)

    def action_import(self) -> None:
        from fieldsex.tui.screens.import_dialogs import ImportQuestion

        self.app.push_screen(ImportQuestion(self.current_site.code))

    def action_export(self) -> None:
        from fieldsex.tui.screens.export_dialogs import ExportQuestion

        self.app.push_screen(ExportQuestion(self.current_burial if self.burial_id else None))
