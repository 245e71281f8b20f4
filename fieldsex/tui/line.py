"""The one place on a screen where typing goes."""

from collections.abc import Callable

from textual import events
from textual.binding import Binding
from textual.suggester import Suggester
from textual.widgets import Input

from fieldsex.tui.text import plain

_EDITING = {"left", "right", "shift+left", "shift+right", "ctrl+left", "ctrl+right", "home", "end"}
_EDITING |= {"backspace", "delete", "ctrl+u", "ctrl+v"}


class Line(Input, inherit_bindings=False):
    """It acts on each key before it reads the next.

    Textual queues a binding's action behind the characters that follow. Callipers type a number and Enter within
    milliseconds, so one value could otherwise run into the next.
    """

    BINDINGS = [binding for binding in Binding.make_bindings(Input.BINDINGS) if binding.key in _EDITING]
    DEFAULT_CSS = """
    Line { border: none; height: 1; padding: 0 1; }
    Line:focus { border: none; }
    """

    def __init__(
        self, typed: Callable[[], object], placeholder: str = "", completed: Callable[[str], str] | None = None
    ) -> None:
        self._typed, self._completed = typed, completed
        suggester = completed and _Completion(completed)
        super().__init__(placeholder=placeholder, select_on_focus=False, suggester=suggester)
        self.cursor_blink = False

    def put(self, text: str) -> None:
        self.value = plain(text)
        self.cursor_position = len(self.value)

    def complete(self) -> bool:
        """Whether there was anything to add."""
        old = self.value
        self.put(self._completed(old) if self._completed else old)
        return self.value != old

    def watch_value(self) -> None:
        if self.is_mounted:
            self._typed()

    async def on_key(self, event: events.Key) -> None:
        if not event.is_printable and (active := self.screen.active_bindings.get(event.key)):
            event.stop()
            if self.screen.is_active:  # a key held down must not act again on a screen that it has closed
                await self.app.run_action(active.binding.action, active.node)


class _Completion(Suggester):
    def __init__(self, completed: Callable[[str], str]) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._completed = completed

    async def get_suggestion(self, value: str) -> str:
        return plain(self._completed(value))
