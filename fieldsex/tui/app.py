"""The app: opening and closing the season, and what happens when something goes wrong."""

import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from textual import events
from textual.app import App

from fieldsex import __version__
from fieldsex.errors import FieldsexError
from fieldsex.recording import preferences
from fieldsex.recording.notebook import Notebook
from fieldsex.season import Change, Season
from fieldsex.season.laptop import home
from fieldsex.tui.season_screen import SeasonScreen
from fieldsex.tui.surveyor import Surveyor
from fieldsex.tui.text import plain
from fieldsex.tui.themes import HUT, SUNLIGHT
from fieldsex.tui.view import Dialog, View


class FieldApp(App[None]):
    """With no season at `path`, it offers to start one. A file that cannot be opened raises FieldsexError at once."""

    TITLE = "fieldsex"
    ENABLE_COMMAND_PALETTE = False  # the screens' own lists their keys, and cannot be set off by callipers

    notebook: Notebook
    home: SeasonScreen
    farewell = ""  # to be printed once it has closed

    def __init__(self, path: Path, demo: bool = False) -> None:
        super().__init__()
        self.path, self.demo = path, demo
        self.surveyor = Surveyor(self)
        self.season = Season.open(path) if path.exists() else None
        if self.season:
            self.notebook = Notebook(self.season)
        for theme in (HUT, SUNLIGHT):
            self.register_theme(theme)
        self.theme = SUNLIGHT.name if preferences.recall("theme") == SUNLIGHT.name else HUT.name

    @property
    def view(self) -> View:
        return cast(View, self.screen)

    def on_mount(self) -> None:
        if self.season:
            self._open()
        else:
            from fieldsex.tui.questions import Start

            self.push_screen(Start(self))

    def begin(self, season: Season) -> None:
        self.season, self.notebook = season, Notebook(season)
        self.pop_screen()
        self._open()

    def _open(self) -> None:
        self.home = SeasonScreen()
        self.push_screen(self.home)
        self.set_interval(2, self._look_for_changes)

    def on_unmount(self) -> None:
        if self.season:
            self.season.close()

    def _look_for_changes(self) -> None:
        if not self.view.holds_season:
            with self.reporting():
                if self.notebook.catch_up():
                    self.changed()
                    self.view.say("Another program has changed the season. This shows it as it is now.", "warning")

    def over_home(self, view: View) -> None:
        while self.screen is not self.home:
            self.pop_screen()
        self.push_screen(view)

    def changed(self) -> None:
        """Bring the screen up to date with the notebook, first closing any whose record has gone."""
        if not self.season or not self.is_running:
            return
        with self.reporting():
            while self.view.is_gone():
                self.pop_screen()
            for view in reversed(self.screen_stack):
                if isinstance(view, View) and view.is_mounted and not view.is_gone():
                    view.show()
                if not isinstance(view, Dialog):  # what is beneath a dialog shows through
                    break
        self.call_after_refresh(self.surveyor.nudge)

    def change(self, done: str, make: Callable[[Season], Change | None]) -> None:
        if change := self.notebook.change(make):
            self.changed()
            header = self.notebook.headers.get(change.burial_id)
            elsewhere = header and header.id != self.view.burial_id and header.label not in change.summary.split()
            self.view.say(f"✓ {done}: {change.summary}" + (f" (burial {header.label})" if header and elsewhere else ""))
        else:
            self.view.say("There is nothing to reverse.", "")

    def action_undo(self) -> None:
        self.change("Undone", Season.undo)

    def action_redo(self) -> None:
        self.change("Redone", Season.redo)

    def action_next_theme(self) -> None:
        self.theme = HUT.name if self.theme == SUNLIGHT.name else SUNLIGHT.name
        preferences.remember("theme", self.theme)

    async def action_quit(self) -> None:
        self.farewell = self._unsaved()
        self.exit()

    def _unsaved(self) -> str:
        typed = [plain(screen.unsaved) for screen in self.screen_stack if isinstance(screen, View) and screen.unsaved]
        return f"Typed but not saved: {'; '.join(typed)}" if typed else ""

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            self.surveyor.last_key = time.monotonic()
        await super().on_event(event)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except FieldsexError as error:
            self.view.complain(error)
            self.bell()  # the user's eyes may be on the callipers

    async def run_action(self, *arguments: Any, **named: Any) -> bool:
        with self.reporting():
            return await super().run_action(*arguments, **named)
        return True

    def _handle_exception(self, error: Exception) -> None:
        """In place of Textual's traceback, which fills the terminal and shows every local variable."""
        if self._exception is None:
            cause = getattr(error, "error", error)  # a worker's is wrapped
            said = f"fieldsex has stopped on an unexpected error. All that was shown as saved is in {self.path}."
            self.farewell = "\n".join(filter(None, [said, self._unsaved(), _logged(cause)]))
        super()._handle_exception(error)
        self._exit_renderables.clear()


def _logged(error: BaseException) -> str:
    path = home() / "logs" / time.strftime("error-%Y%m%d-%H%M%S.log")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"fieldsex {__version__}\n{''.join(traceback.format_exception(error))}", "utf-8", "replace")
    except OSError as failure:
        return f"The details could not be written to {path}: {failure.strerror}. The error was {error!r}."
    return f"Start fieldsex again to go on. To report the error, send this file: {path}"
