"""The app: it opens and closes the season, passes keys to the top screen, and opens the main screens."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from rich.console import Console
from textual import events
from textual.app import App
from textual.widget import AwaitMount

from fieldsex.crash import log_crash
from fieldsex.editing import preferences
from fieldsex.editing.closing_backup import ClosingBackup
from fieldsex.editing.places import remember_season
from fieldsex.editing.session import EditSession
from fieldsex.errors import FieldsexError
from fieldsex.folders import find_seasons_folder, warn_of_cloud_folder
from fieldsex.formatting import make_printable
from fieldsex.storage import Change, Season, backups
from fieldsex.tui.background_assessor import BackgroundAssessor, JobEnded, JobProgressed
from fieldsex.tui.screens.base_screen import BaseScreen
from fieldsex.tui.screens.season_screen import SeasonScreen
from fieldsex.tui.screens.text_page import TextPage
from fieldsex.tui.styled_text import make_line
from fieldsex.tui.themes import HUT, SUNLIGHT
from fieldsex.tui.window_close import on_window_close

WATCH_SECONDS = 2  # between looks for what another program has written


class FieldApp(App[None]):
    """With no season at `path`, it offers to start one. A file that cannot be opened raises FieldsexError at once.

    With no `path` at all it opens on the start screen. `notice` is shown once the season is open.

    Screens call the methods that `AppServices` lists. Screens that the first one does not need are imported when they
    are opened, because they load the statistics.
    """

    TITLE = "fieldsex"
    ENABLE_COMMAND_PALETTE = False  # the screens' own palette lists their keys, and cannot be set off by callipers

    session: EditSession  # these three exist once a season is open
    assessor: BackgroundAssessor
    season_screen: SeasonScreen

    def __init__(self, path: Path | None, demo: bool = False, notice: str = "") -> None:
        super().__init__()
        self.path, self.is_demo = path or Path(), demo
        self.backup_to_restore: int | None = None  # `run_app` puts it back once the app has closed the season
        self._has_start_screen, self._notice = path is None, notice
        self.has_season = False
        self._closing_backup: ClosingBackup | None = None
        self._backup_page: TextPage | None = None
        self._backup_failure = self._unsaved_text = ""
        self._up_to_date_screen: BaseScreen | None = None
        self._close_handlers = ExitStack()
        self._crash: BaseException | None = None
        # Textual prints its traceback of an unexpected error here. It shows local variables, and so records: drop it.
        self.error_console = Console(quiet=True)
        if path and path.exists():
            self._open_season()
        for theme in (HUT, SUNLIGHT):
            self.register_theme(theme)
        self.theme = SUNLIGHT.name if preferences.recall("theme") == SUNLIGHT.name else HUT.name

    @property
    def top_screen(self) -> BaseScreen:
        return cast(BaseScreen, self.screen)

    def _list_screens(self) -> list[BaseScreen]:
        return [screen for screen in self.screen_stack if isinstance(screen, BaseScreen)]

    # Opening and closing

    def on_mount(self) -> None:
        self._close_handlers.enter_context(on_window_close(self._close_with_window))
        if self.has_season:
            self._show_season()
        elif self._has_start_screen:
            from fieldsex.tui.screens.start_screen import StartScreen

            self.push_screen(StartScreen(find_seasons_folder()))
        else:
            self._ask_about_new_season()

    def _ask_about_new_season(self) -> None:
        from fieldsex.tui.screens.questions import NewSeasonQuestion

        self.push_screen(NewSeasonQuestion(self.path, self._begin_season))

    def _begin_season(self) -> None:
        """Open the season at `path`, in place of the screens that led to it."""
        self._open_season()
        if self._has_start_screen:  # a report then lands beside its season, and never in the program's folder
            folder = find_seasons_folder() if self.is_demo else self.path.parent
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                os.chdir(folder)
        while self._list_screens():
            self.pop_screen()
        self._show_season()

    def open_season(self, path: Path) -> None:
        """Open a season from the start screen. If it is damaged, offer its backups."""
        self.path = path.absolute()
        if not path.exists():
            self._ask_about_new_season()
            return
        try:
            self._begin_season()
        except FieldsexError as error:
            if not backups.list_backups(path):
                raise
            self.action_offer_backups(error.problem)

    def open_demo(self) -> None:
        from tempfile import TemporaryDirectory

        from fieldsex.demo import write_demo

        scratch = TemporaryDirectory(prefix="fieldsex-demo-", ignore_cleanup_errors=True)
        self.path, self.is_demo = write_demo(Path(self._close_handlers.enter_context(scratch), "demo.db")), True
        self._begin_season()

    def action_offer_backups(self, problem: str = "") -> None:
        from fieldsex.tui.screens.start_screen import make_backup_picker

        def close_and_restore(number: int) -> None:
            self.backup_to_restore = number
            self.exit()

        self._back_up()  # now and not on closing, since a new backup may thin out the one that is chosen
        self.push_screen(make_backup_picker(self.path, close_and_restore, problem))

    def _open_season(self) -> None:
        self.session = EditSession(Season.open(self.path))
        self.session.season.recorder = preferences.recall("recorder")
        self.assessor = BackgroundAssessor(self, self.session, self._is_burial_open)
        self._closing_backup = None if self.is_demo else ClosingBackup(self.session.season)
        self.has_season = True
        if not self.is_demo:
            remember_season(self.path)

    def _is_burial_open(self) -> bool:
        return any(screen.burial_id for screen in self._list_screens())

    def _show_season(self) -> None:
        self.season_screen = SeasonScreen()
        self.push_screen(self.season_screen)
        self.set_interval(WATCH_SECONDS, self.look_for_changes)
        self.set_interval(WATCH_SECONDS, self.assessor.collect_if_user_is_away)
        if notice := self._notice or warn_of_cloud_folder(self.path):
            self.season_screen.show_status(notice, "warning")
        if self._closing_backup and (failure := self._closing_backup.earlier_failure):
            self._show_backup_failure(f"The last time that this season was closed: {failure}", "Esc goes on.")

    def _back_up(self) -> str:
        """Return why the backup failed, or a blank."""
        return self._closing_backup.make() if self._closing_backup else ""

    def _show_backup_failure(self, failure: str, keys: str) -> None:
        saved = f"Your entries are saved in {self.path.absolute()}."
        lines = [make_line((failure, "warning")), make_line(saved), make_line(keys)]
        self._backup_page = TextPage("No backup was made", lambda: lines)
        self.push_screen(self._backup_page)

    async def action_quit(self) -> None:
        """A failed backup is shown here, since a window that was opened by a double click closes with the app."""
        if self.screen is not self._backup_page and (failure := self._back_up()):
            self._show_backup_failure(failure, "Esc goes back. Ctrl+Q tries once more, and quits.")
        else:
            self.exit()

    def _close_with_window(self) -> None:
        """The backup comes first, because the process may be ended at any moment."""
        self._back_up()
        self.exit()

    def on_unmount(self) -> None:
        self._backup_failure = self._back_up()
        if self.has_season:
            self.session.season.close()
        self._close_handlers.close()

    @cached_property
    def farewell(self) -> str:
        """What to print once the app has closed. After an unexpected error, this also writes the log."""
        lines = [f"Typed but not saved: {self._unsaved_text}"] if self._unsaved_text else []
        if self.return_code:
            stopped = f"fieldsex has stopped on an unexpected error. All that was shown as saved is in {self.path}."
            lines = [
                stopped,
                *lines,
                log_crash(self._crash or RuntimeError("The app stopped, and its error was not caught.")),
            ]
        if self._backup_failure:
            lines.append(f"No backup was made. {self._backup_failure}")
        return "\n".join(lines)

    # Keys and errors

    async def on_event(self, event: events.Event) -> None:
        """Finish each key before reading the next, and give it to the screen that the last one left on top.

        Textual would queue keys at the widget that has the focus. Callipers type a number and Enter within
        milliseconds, so one value could run into the next, or be lost with a form that has just closed.
        """
        if not isinstance(event, events.Key | events.Paste) or not isinstance(self.screen, BaseScreen):
            await super().on_event(event)
            return
        self.app_focus = True
        if self.has_season:
            self.assessor.last_key_time = time.monotonic()
        while not self.top_screen.is_mounted:
            await AwaitMount(self.top_screen, [self.top_screen])
        if self.top_screen is not self._up_to_date_screen:
            self.update_screens()
        await self.top_screen.handle_input(event)
        unsaved = (screen.unsaved_text for screen in self._list_screens())
        self._unsaved_text = make_printable("; ".join(filter(None, unsaved)))

    def bell(self) -> None:
        """Ring, and keep an unexpected error for the log.

        Textual has no public hook for such an error. But it sets the return code and rings while it handles one.
        """
        if self.return_code:
            self._crash = self._crash or sys.exc_info()[1]
        super().bell()

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        try:
            yield
        except FieldsexError as error:
            self.top_screen.show_error(error)
            self.bell()  # the user's eyes may be on the callipers

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        with self.showing_errors():
            return await super().run_action(*arguments, **options)
        return True

    # Opening screens and keeping them up to date

    def open_burial(self, burial_id: str, notice: object = None) -> None:
        from fieldsex.tui.screens.burial_screen import BurialScreen

        self.session.assess(burial_id)
        self.season_screen.select_burial(burial_id)
        self._open_over_season(BurialScreen(burial_id, notice))

    def open_site(self, code: str) -> None:
        from fieldsex.tui.screens.site_screen import SiteScreen

        self._open_over_season(SiteScreen(code))

    def _open_over_season(self, screen: BaseScreen) -> None:
        while self.screen is not self.season_screen:
            self.pop_screen()
        self.season_screen.show_status("")
        self.push_screen(screen)

    def update_screens(self) -> None:
        if not self._list_screens() or not self.is_running:
            return
        with self.showing_errors():
            while (closed := self.top_screen).is_record_deleted():
                self.pop_screen()
                if closed.unsaved_text:
                    warning = f"“{closed.unsaved_text}” was not saved: its record has been deleted."
                    self.top_screen.show_status(warning, "warning")
            self._up_to_date_screen = self.top_screen if self.top_screen.is_mounted else None
            for screen in reversed(self._list_screens()):
                if screen.is_mounted and not screen.is_record_deleted():
                    screen.update_content()
                if not screen.shows_screen_beneath:
                    break
        if self.has_season:
            self.call_after_refresh(self.assessor.start_next_job)

    def look_for_changes(self) -> None:
        if not self.top_screen.is_working_on_season:
            with self.showing_errors():
                if self.session.reload_if_changed():
                    warning = "Another program has changed the season. This shows it as it is now."
                    self.top_screen.show_status(warning, "warning")
                    self.update_screens()

    def on_job_progressed(self, message: JobProgressed) -> None:
        self.session.accept(message.result)
        if self._list_screens() and self.top_screen is self.season_screen and message.result.fits is None:
            self.season_screen.show_progress()

    def on_job_ended(self, message: JobEnded) -> None:
        self.assessor.is_busy = False
        if message.error:
            self.top_screen.show_error(message.error)
        if message.is_dropped:  # by a change, which has been drawn already
            self.call_after_refresh(self.assessor.start_next_job)
        else:
            self.update_screens()

    # Commands that work on every screen

    def apply_change(
        self, operation: Callable[[Season], Change | None], verb: str = "Saved", way_back: str = "Ctrl+Z undoes it."
    ) -> None:
        if not (change := self.session.apply(operation)):
            self.top_screen.show_status("There is nothing to reverse.", "")
            return
        self.update_screens()
        screen, header = self.top_screen, self.session.headers.get(change.burial_id)
        if screen.burial_id not in ("", change.burial_id):  # the change cannot be seen, so it is called out
            place = f"in burial {header.label}" if header else "outside this burial"
            screen.show_status(f"! {verb} {place}: {change.summary}. {way_back}", "warning")
            self.bell()
        else:
            is_named = not header or screen.burial_id or header.label in change.summary.split()
            place = f" (burial {header.label})" if header and not is_named else ""
            screen.show_status(f"√ {verb}: {change.summary}{place}. {way_back}")

    def action_undo(self) -> None:
        screen = self.top_screen
        if typed := screen.unsaved_text:
            screen.discard_typing()
            screen.show_status(f"Cleared “{typed[:40]}”. Ctrl+Z again undoes the last saved change.", "")
        else:
            self.apply_change(Season.undo, "Undone", "Ctrl+Y redoes it.")

    def action_redo(self) -> None:
        self.apply_change(Season.redo, "Redone")

    def action_next_theme(self) -> None:
        self.theme = HUT.name if self.theme == SUNLIGHT.name else SUNLIGHT.name
        preferences.remember("theme", self.theme)


def run_app(path: Path | None, demo: bool = False) -> FieldApp:
    """Run the app until the user quits, and return it. To restore a backup, it closes and opens once more."""
    app = FieldApp(path, demo)
    app.run()
    while app.backup_to_restore is not None and not app.return_code:
        backups.restore(app.path, app.backup_to_restore)
        app = FieldApp(app.path, notice="The backup is restored. Ctrl+B lists the season as it was before.")
        app.run()
    return app
