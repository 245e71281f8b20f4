"""The one line on a screen where typing goes."""

from collections.abc import Callable

from textual.binding import Binding
from textual.suggester import SuggestionReady
from textual.widgets import Input

from fieldsex.formatting import make_printable

# Input's other keys, such as Ctrl+D and Ctrl+W, are commands of the screens.
_EDITING_KEYS = {
    *("left", "right", "shift+left", "shift+right", "ctrl+left", "ctrl+right", "home", "end"),
    *("backspace", "delete", "ctrl+u", "ctrl+v"),
}


class TextLine(Input, inherit_bindings=False):
    """`completer` returns the text with whatever can be added to it for certain."""

    BINDINGS = [binding for binding in Binding.make_bindings(Input.BINDINGS) if binding.key in _EDITING_KEYS]
    DEFAULT_CSS = """
    TextLine { border: none; height: 1; padding: 0 1; }
    TextLine:focus { border: none; }
    """

    def __init__(self, placeholder: str = "", completer: Callable[[str], str] | None = None) -> None:
        self.completer = completer
        super().__init__(placeholder=placeholder, select_on_focus=False)
        self.cursor_blink = False

    def set_text(self, text: str) -> None:
        self.value = make_printable(text)
        self.cursor_position = len(self.value)

    def type_text(self, text: str) -> None:
        self.replace(make_printable(text), *self.selection)

    def complete(self) -> bool:
        """Complete the text, and say whether anything was added."""
        before = self.value
        self.set_text(self.completer(before) if self.completer else before)
        return self.value != before

    def watch_value(self) -> None:
        """Show the completion faintly. Textual's Suggester would start a task at each key."""
        if self.is_mounted and self.completer and self.value:
            self.post_message(SuggestionReady(self.value, make_printable(self.completer(self.value))))
