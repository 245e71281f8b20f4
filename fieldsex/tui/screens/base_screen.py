"""What every screen has: the session, a status line, and a way to take keys."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol, cast

from textual import events
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import Screen
from textual.scrollbar import ScrollBarRender

from fieldsex.editing.session import EditSession
from fieldsex.errors import FieldsexError
from fieldsex.storage import Change, Season
from fieldsex.tui.styled_text import make_line
from fieldsex.tui.widgets.bars import KeyHints, WrappedText
from fieldsex.tui.widgets.row_list import RowList
from fieldsex.tui.widgets.text_line import TextLine

# The ends of Textual's scroll bars are eighths of a block, which the old Windows console cannot draw.
ScrollBarRender.VERTICAL_BARS = [" "] * len(ScrollBarRender.VERTICAL_BARS)

CURSOR_KEYS = [
    Binding("up", "move(-1)", show=False),
    Binding("down", "move(1)", show=False),
    Binding("pageup", "move(-1, True)", show=False),
    Binding("pagedown", "move(1, True)", show=False),
]


class AppServices(Protocol):
    """What screens ask of the app.

    These are calls and not messages, because a message would queue behind the keys that callipers have already sent.
    """

    session: EditSession
    path: Path
    is_demo: bool

    @property
    def top_screen(self) -> "BaseScreen": ...

    def open_burial(self, burial_id: str, notice: object = None) -> None:
        """Close all but the season's screen, and open a burial, at the notice with this identity if one is given."""

    def open_site(self, code: str) -> None:
        """Close all but the season's screen, and open a site."""

    def update_screens(self) -> None:
        """Bring the screens in view up to date with the session, closing any whose record has been deleted."""

    def apply_change(self, operation: Callable[[Season], Change | None]) -> None:
        """Run an operation such as a deletion, and say what it changed."""

    def action_undo(self) -> None:
        """Clear what is being typed, or else undo the last saved change."""

    def showing_errors(self) -> AbstractContextManager[None]:
        """Show a FieldsexError on the top screen instead of raising it."""


class BaseScreen(Screen[None], inherit_bindings=False):
    """A key's action may raise FieldsexError. The screen then shows it, and keeps what was typed."""

    AUTO_FOCUS = "TextLine"
    BINDINGS = [Binding("escape", "back", "Back"), Binding("ctrl+c", "copy_text", show=False)]

    burial_id = ""  # of the burial without which this screen cannot stay open
    text_line: TextLine | None = None
    shows_screen_beneath = False
    is_working_on_season = False  # whether another thread is writing to the season for this screen

    def __init__(self) -> None:
        super().__init__()
        self.status = WrappedText(2, "status")

    @property
    def services(self) -> AppServices:
        return cast(AppServices, self.app)

    @property
    def session(self) -> EditSession:
        return self.services.session

    @property
    def unsaved_text(self) -> str:
        """What has been typed here and would be lost."""
        return ""

    def refuse_if_text_is_unsaved(self) -> None:
        """Refuse a command that would drop what is typed, or that a key for editing text may have set off."""
        if self.unsaved_text:
            problem = f"“{self.unsaved_text[:40]}” is not saved yet."
            raise FieldsexError(problem, "Finish it with Enter, or clear it with Esc.")

    def discard_typing(self) -> None:
        if self.text_line:
            self.text_line.set_text("")
            self.respond_to_typing()

    def is_record_deleted(self) -> bool:
        return bool(self.burial_id) and self.burial_id not in self.session.headers

    def update_content(self) -> None:
        """Draw what the session now holds."""

    def respond_to_typing(self) -> None:
        """Follow a change to the text line. This runs before the next key is read."""

    def show_status(self, text: str, tone: str = "good") -> None:
        self.status.show(make_line((text, tone)))

    def show_error(self, error: FieldsexError) -> None:
        self.status.show(make_line((f"× {error.problem} ", "error"), error.remedy))

    def on_screen_resume(self) -> None:
        self.services.update_screens()

    async def on_key_hints_clicked(self, message: KeyHints.Clicked) -> None:
        await self.app.run_action(message.action, self)

    async def on_row_list_clicked(self, message: RowList.Clicked) -> None:
        await self.app.run_action("open" if message.is_double else f"move({message.step})", self)

    async def handle_input(self, event: events.Key | events.Paste) -> None:
        """Act on a key, or on pasted text, to the end."""
        if self.text_line and not self.focused:
            self.set_focus(self.text_line)
        if isinstance(event, events.Paste):
            self.handle_text(event.text.strip("\r\n"))
        elif event.is_printable:
            self.handle_text(event.character or "")
        elif active := self.active_bindings.get(event.key):
            before = self.text_line.value if self.text_line else ""
            await self.app.run_action(active.binding.action, active.node)
            if self.text_line and active.node is self.text_line and self.text_line.value != before:
                self.respond_to_typing()

    def handle_text(self, text: str) -> None:
        """Act on a printable key, or on pasted text."""
        if self.text_line:
            self.text_line.type_text(text)
            self.respond_to_typing()
        else:
            self.app.bell()

    def action_copy_text(self) -> None:
        if self.get_selected_text():
            super().action_copy_text()
        else:
            self.show_status("Ctrl+Q quits.", "")

    def action_back(self) -> None:
        if self.is_active:
            self.app.pop_screen()


class Dialog(BaseScreen):
    """A box over the screen that opened it."""

    shows_screen_beneath = True
    DEFAULT_CSS = """
    Dialog { align: center middle; background: $background 70%; }
    Dialog > .box {
        width: 100%; max-width: 100; height: auto; max-height: 100%;
        background: $surface; border: solid $accent; border-title-style: bold;
    }
    Dialog KeyHints { background: transparent; }
    """

    def __init__(self, title: str) -> None:
        super().__init__()
        self.box_title = self._shown_title = title

    @property
    def box_width(self) -> int:
        return min(self.app.size.width, 100)

    def set_box_title(self, title: str) -> None:
        """Change the title only if it differs, because that redraws the whole box."""
        if title != self._shown_title:
            self._shown_title = title
            self.query_one(".box").border_title = make_line(title)

    def make_box(self) -> Vertical:
        box = Vertical(classes="box")
        box.border_title = make_line(self.box_title)
        return box
