"""The one place on a screen where typing goes."""

from collections.abc import Callable

from textual.binding import Binding
from textual.widgets import Input

from fieldsex.formatting import make_printable

_EDITING = {"left", "right", "shift+left", "shift+right", "ctrl+left", "ctrl+right", "home", "end"}
_EDITING |= {"backspace", "delete", "ctrl+u", "ctrl+v"}


class Line(Input, inherit_bindings=False):
    BINDINGS = [binding for binding in Binding.make_bindings(Input.BINDINGS) if binding.key in _EDITING]
    DEFAULT_CSS = """
    Line { border: none; height: 1; padding: 0 1; }
    Line:focus { border: none; }
    """

    def __init__(
        self, typed: Callable[[], object], placeholder: str = "", completed: Callable[[str], str] | None = None
    ) -> None:
        self._typed, self._completed = typed, completed
        super().__init__(placeholder=placeholder, select_on_focus=False)
        self.cursor_blink = False

    def put(self, text: str) -> None:
        self.value = make_printable(text)
        self.cursor_position = len(self.value)

    def add(self, text: str) -> None:
        self.replace(make_printable(text), *self.selection)

    def complete(self) -> bool:
        """Whether there was anything to add."""
        old = self.value
        self.put(self._completed(old) if self._completed else old)
        return self.value != old

    def watch_value(self) -> None:
        if self.is_mounted:
            if self._completed and self.value:
                self._suggestion = make_printable(
                    self._completed(self.value)
                )  # a Suggester would start a task at each key
            self._typed()
