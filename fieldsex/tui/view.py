"""What all screens share: the notebook, a line for messages, and going back."""

from typing import TYPE_CHECKING

from textual import events
from textual.binding import Binding
from textual.screen import Screen

from fieldsex.editing.session import EditSession
from fieldsex.errors import FieldsexError
from fieldsex.tui.bars import Words
from fieldsex.tui.line import Line
from fieldsex.tui.text import line

if TYPE_CHECKING:
    from fieldsex.tui.app import FieldApp


class View(Screen[None], inherit_bindings=False):
    """A key's action may raise FieldsexError: the screen then shows it, and keeps what was typed."""

    app: "FieldApp"
    AUTO_FOCUS = "Line"
    BINDINGS = [Binding("escape", "back", "Back"), Binding("ctrl+c", "copy_text", show=False)]

    burial_id = ""  # the burial without which this screen cannot stay open
    entry: Line | None = None  # where typing goes
    holds_season = False  # whether another thread is at work on the season

    def __init__(self) -> None:
        super().__init__()
        self.status = Words(2, "status")

    @property
    def notebook(self) -> EditSession:
        return self.app.notebook

    @property
    def unsaved(self) -> str:
        """What has been typed here, and would be lost."""
        return ""

    def need_saved(self) -> None:
        """For a command that would drop what is typed, or that a key for editing text may have set off."""
        if self.unsaved:
            raise FieldsexError(
                f"“{self.unsaved[:40]}” is not saved yet.", "Finish it with Enter, or clear it with Esc."
            )

    def take_back(self) -> None:
        """Undo the typing."""
        if self.entry:
            self.entry.put("")

    def is_gone(self) -> bool:
        """Whether the record that it shows has been deleted."""
        return bool(self.burial_id) and self.burial_id not in self.notebook.headers

    def show(self) -> None:
        """Draw what the notebook now holds."""

    def say(self, text: str, tone: str = "good") -> None:
        self.status.show(line((text, tone)))

    def complain(self, error: FieldsexError) -> None:
        self.status.show(line((f"✗ {error.problem} ", "error"), error.remedy))

    def on_screen_resume(self) -> None:
        self.app.changed()

    async def take(self, event: events.Key | events.Paste) -> None:
        """Act on a key, or on pasted text, to the end."""
        if self.entry and not self.focused:
            self.set_focus(self.entry)
        if isinstance(event, events.Paste):
            self._type(event.text.strip("\r\n"))
        elif event.is_printable:
            self._type(event.character or "")
        elif active := self.active_bindings.get(event.key):
            await self.app.run_action(active.binding.action, active.node)

    def _type(self, text: str) -> None:
        if self.entry:
            self.entry.add(text)
        else:
            self.app.bell()

    def action_copy_text(self) -> None:
        if self.get_selected_text():
            super().action_copy_text()
        else:
            self.say("Ctrl+Q quits.", "")

    def action_back(self) -> None:
        if self.is_active:
            self.app.pop_screen()


class Dialog(View):
    """A box over the screen that opened it."""

    DEFAULT_CSS = """
    Dialog { align: center middle; background: $background 70%; }
    Dialog > .box {
        width: 100%; max-width: 100; height: auto; max-height: 100%;
        background: $surface; border: round $accent; border-title-style: bold;
    }
    Dialog Hints { background: transparent; }
    """

    @property
    def box_width(self) -> int:
        return min(self.app.size.width, 100)
