"""The app: opening and closing the season, and what happens when something goes wrong."""

import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, cast

from textual import events
from textual.app import App
from textual.widget import AwaitMount

from fieldsex.crash import log_crash
from fieldsex.editing import preferences
from fieldsex.editing.session import EditSession
from fieldsex.errors import FieldsexError
from fieldsex.formatting import make_printable
from fieldsex.storage import Change, Season
from fieldsex.tui.background_assessor import BackgroundAssessor
from fieldsex.tui.closing import on_window_close
from fieldsex.tui.season_screen import SeasonScreen
from fieldsex.tui.text import line
from fieldsex.tui.themes import HUT, SUNLIGHT
from fieldsex.tui.view import Dialog, View

WATCH = 2  # seconds between looks for what another program has written


class FieldApp(App[None]):
    """With no season at `path`, it offers to start one. A file that cannot be opened raises FieldsexError at once."""

    TITLE = "fieldsex"
    ENABLE_COMMAND_PALETTE = False  # the screens' own lists their keys, and cannot be set off by callipers

    notebook: EditSession
    home: SeasonScreen
    farewell = ""  # to be printed once it has closed
    _shown: View | None = None  # the top screen, when it was last brought up to date

    def __init__(self, path: Path, demo: bool = False) -> None:
        super().__init__()
        self.path, self.demo = path, demo
        self.surveyor, self._handlers = BackgroundAssessor(self), ExitStack()
        self._backed_up_at = 0  # the end of the season's log when it was last known to need no backup
        self._backup_page: View | None = None
        self.season = Season.open(path) if path.exists() else None
        if self.season:
            self.notebook = EditSession(self.season)
        for theme in (HUT, SUNLIGHT):
            self.register_theme(theme)
        self.theme = SUNLIGHT.name if preferences.recall("theme") == SUNLIGHT.name else HUT.name

    @property
    def view(self) -> View:
        return cast(View, self.screen)

    def on_mount(self) -> None:
        self._handlers.enter_context(on_window_close(self._window_closed))
        if self.season:
            self._open()
        else:
            from fieldsex.tui.questions import Start

            self.push_screen(Start(self))

    def begin(self, season: Season) -> None:
        self.season, self.notebook = season, EditSession(season)
        self.pop_screen()
        self._open()

    def _open(self) -> None:
        self.home = SeasonScreen()
        self.push_screen(self.home)
        self.set_interval(WATCH, self.look_for_changes)
        if missed := preferences.recall(self._missed_backup_name()):
            self._show_backup_failure(f"The last time that this season was closed: {missed}", "Esc goes on.")
        else:
            self._backed_up_at = self.notebook.season.log.end()

    def _missed_backup_name(self) -> str:
        """The preference that keeps the message of this season's failed backup for the next start."""
        return f"missed backup {zlib.crc32(bytes(self.path.resolve())):08x}"

    def _back_up(self) -> str:
        """Back up what has changed. Return why that failed, or blank."""
        if not self.season or self.demo:
            return ""
        try:
            if (end := self.season.log.end()) != self._backed_up_at:
                self.season.back_up("closing")
                self._backed_up_at = end
                preferences.remember(self._missed_backup_name(), "")
        except FieldsexError as error:
            preferences.remember(self._missed_backup_name(), str(error))
            return str(error)
        return ""

    def _show_backup_failure(self, failure: str, keys: str) -> None:
        from fieldsex.tui.page import Page

        lines = [line((failure, "warning")), line(f"Your entries are saved in {self.path.absolute()}."), line(keys)]
        self._backup_page = Page("No backup was made", lambda: lines)
        self.push_screen(self._backup_page)

    def _window_closed(self) -> None:
        """The backup comes first, because the process may be ended at any moment."""
        self._back_up()
        self.exit()

    def on_unmount(self) -> None:
        if failure := self._back_up():
            self.farewell = f"{self.farewell}\nNo backup was made. {failure}".strip()
        if self.season:
            self.season.close()
        self._handlers.close()

    def look_for_changes(self) -> None:
        if not self.view.holds_season:
            with self.reporting():
                if self.notebook.catch_up():
                    self.view.say("Another program has changed the season. This shows it as it is now.", "warning")
                    self.changed()

    def over_home(self, view: View) -> None:
        while self.screen is not self.home:
            self.pop_screen()
        self.home.say("")
        self.push_screen(view)

    def changed(self) -> None:
        """Bring the screen up to date with the notebook, first closing any whose record has gone."""
        if not self.season or not self.is_running:
            return
        with self.reporting():
            while (gone := self.view).is_gone():
                self.pop_screen()
                if gone.unsaved:
                    self.view.say(f"“{gone.unsaved}” was not saved: its record has been deleted.", "warning")
            self._shown = self.view if self.view.is_mounted else None
            for view in reversed(self.screen_stack):
                if isinstance(view, View) and view.is_mounted and not view.is_gone():
                    view.show()
                if not isinstance(view, Dialog):  # what is beneath a dialog shows through
                    break
        self.call_after_refresh(self.surveyor.nudge)

    def change(self, done: str, make: Callable[[Season], Change | None], back: str = "Ctrl+Z undoes it.") -> None:
        """A change that is not in the open burial cannot be seen, so it is called out."""
        if not (change := self.notebook.change(make)):
            self.view.say("There is nothing to reverse.", "")
            return
        self.changed()
        header = self.notebook.headers.get(change.burial_id)
        if self.view.burial_id not in ("", change.burial_id):
            place = f"in burial {header.label}" if header else "outside this burial"
            self.view.say(f"! {done} {place}: {change.summary}. {back}", "warning")
            self.bell()
        else:
            unnamed = header and not self.view.burial_id and header.label not in change.summary.split()
            place = f" (burial {header.label})" if header and unnamed else ""
            self.view.say(f"✓ {done}: {change.summary}{place}. {back}")

    def action_undo(self) -> None:
        if typed := self.view.unsaved:
            self.view.take_back()
            self.view.say(f"Cleared “{typed[:40]}”. Ctrl+Z again undoes the last saved change.", "")
        else:
            self.change("Undone", Season.undo, "Ctrl+Y redoes it.")

    def action_redo(self) -> None:
        self.change("Redone", Season.redo)

    def action_next_theme(self) -> None:
        self.theme = HUT.name if self.theme == SUNLIGHT.name else SUNLIGHT.name
        preferences.remember("theme", self.theme)

    async def action_quit(self) -> None:
        """A failed backup is shown here, since a window that was opened by a double click closes with the app."""
        if self.screen is not self._backup_page and (failure := self._back_up()):
            self._show_backup_failure(failure, "Esc goes back. Ctrl+Q tries once more, and quits.")
            return
        self.farewell = self._unsaved()
        self.exit()

    def _unsaved(self) -> str:
        typed = [
            make_printable(screen.unsaved)
            for screen in self.screen_stack
            if isinstance(screen, View) and screen.unsaved
        ]
        return f"Typed but not saved: {'; '.join(typed)}" if typed else ""

    async def on_event(self, event: events.Event) -> None:
        """Each key is finished with before the next is read, and goes to the screen that the last one left on top.

        Textual would queue keys at the widget that has the focus. Callipers type a number and Enter within
        milliseconds, so one value could run into the next, or be lost with a form that has just closed.
        """
        if not isinstance(event, events.Key | events.Paste) or not isinstance(self.screen, View):
            await super().on_event(event)
            return
        self.surveyor.last_key, self.app_focus = time.monotonic(), True
        while not self.view.is_mounted:
            await AwaitMount(self.view, [self.view])
        if self.view is not self._shown:
            self.changed()
        await self.view.take(event)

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
            self.farewell = "\n".join(filter(None, [said, self._unsaved(), log_crash(cause)]))
        super()._handle_exception(error)
        self._exit_renderables.clear()
