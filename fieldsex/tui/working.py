"""A long task in its own thread, behind a progress bar."""

from collections.abc import Callable
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import ProgressBar

from fieldsex.errors import FieldsexError
from fieldsex.progress import Progress
from fieldsex.storage import Season
from fieldsex.tui.bars import Hints
from fieldsex.tui.text import line
from fieldsex.tui.view import Dialog


class Working(Dialog):
    """`work` gets a Season of its own, and `done` its result. An error goes to the screen beneath."""

    BINDINGS = [Binding("escape", "back", "Stop")]
    DEFAULT_CSS = "Working ProgressBar { padding: 1; width: 100%; } Working Bar { width: 1fr; }"
    holds_season = True

    def __init__(self, title: str, work: Callable[[Season, Progress], Any], done: Callable[[Any], object]) -> None:
        super().__init__()
        self.heading, self.work, self.done = title, work, done
        self.bar = ProgressBar(show_eta=False)
        self.reached: tuple[int, int | None] = (0, None)
        self.stopped = False

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = line(self.heading)
            yield from (self.bar, Hints())

    def on_mount(self) -> None:
        self.set_interval(0.1, lambda: self.bar.update(progress=self.reached[0], total=self.reached[1]))
        self.run_worker(self._run, thread=True)

    def on_unmount(self) -> None:
        self.stopped = True

    def _progress(self, done: int, total: int) -> None:
        if self.stopped:
            raise FieldsexError("Stopped before the end.")
        self.reached = done, total

    def _run(self) -> None:
        try:
            with Season.open(self.app.path) as season:
                outcome = self.work(season, self._progress)
        except FieldsexError as error:
            outcome = error
        self.app.call_later(self._finish, outcome)

    def _finish(self, outcome: Any) -> None:
        super().action_back()
        with self.app.reporting():
            self.notebook.catch_up()
            if isinstance(outcome, FieldsexError):
                raise outcome
            self.done(outcome)

    def action_back(self) -> None:
        self.stopped = True
