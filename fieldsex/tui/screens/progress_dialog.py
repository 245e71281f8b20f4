"""A dialog that runs a long task in its own thread, behind a progress bar."""

import time
from collections.abc import Callable
from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding

from fieldsex.errors import FieldsexError
from fieldsex.progress import Progress
from fieldsex.storage import Season
from fieldsex.tui.screens.base_screen import Dialog
from fieldsex.tui.styled_text import make_line
from fieldsex.tui.widgets.bars import KeyHints, WrappedText

TaskResult = TypeVar("TaskResult")


class ProgressDialog(Dialog, Generic[TaskResult]):
    """`work` gets its own connection to the season, and `finish` its result. Errors go to the screen beneath."""

    BINDINGS = [Binding("escape", "back", "Stop")]
    DEFAULT_CSS = "ProgressDialog .bar { margin-top: 1; }"
    is_working_on_season = True

    def __init__(
        self, title: str, work: Callable[[Season, Progress], TaskResult], finish: Callable[[TaskResult], object]
    ) -> None:
        super().__init__(title)
        self.work, self.finish = work, finish
        self.bar = WrappedText(2, "bar")
        self.share_done = 0.0
        self.is_stopped = False  # whether the user has asked for that
        self._was_interrupted = False
        self.remark = ""  # shown under the bar. The task's thread may set it
        self._start_time = time.monotonic()

    def compose(self) -> ComposeResult:
        with self.make_box():
            yield from (self.bar, KeyHints())

    def on_mount(self) -> None:
        self.set_interval(0.1, self._draw_bar)
        self.run_worker(self._run_work, thread=True)

    def _draw_bar(self) -> None:
        """Textual's own bar uses characters that the old Windows console lacks. With no share known, a block moves."""
        width, seconds = max(1, self.box_width - 17), time.monotonic() - self._start_time
        if self.share_done:
            filled, share = "█" * int(width * self.share_done), f" {self.share_done:.0%}"
        else:
            filled, share = "░" * (int(seconds * 10) % width) + "█", ""
        bar = make_line(filled.ljust(width, "░"), share, (f" {seconds:.0f} s", "muted"))
        self.bar.show(bar, make_line(("Stopping…", "warning") if self.is_stopped else (self.remark, "good")))

    def on_unmount(self) -> None:
        self.is_stopped = True

    def action_back(self) -> None:
        """The dialog stays open until the task has stopped."""
        self.is_stopped = True

    def _note_progress(self, done: int, total: int) -> None:
        if self.is_stopped:
            self._was_interrupted = True
            raise FieldsexError("Stopped before the end.")
        self.share_done = min(1, done / max(1, total))

    def _run_work(self) -> None:
        outcome: TaskResult | FieldsexError
        try:
            with Season.open(self.services.path) as season:
                season.recorder = self.session.season.recorder
                outcome = self.work(season, self._note_progress)
        except FieldsexError as error:
            outcome = error
        self.app.call_later(self._close_with, outcome)

    def _close_with(self, outcome: TaskResult | FieldsexError) -> None:
        super().action_back()
        with self.services.showing_errors():
            self.session.reload_if_changed()
            if not isinstance(outcome, FieldsexError):
                self.finish(outcome)
            elif self._was_interrupted:
                self.services.top_screen.show_status("Stopped before the end. Nothing was changed.", "warning")
            else:
                raise outcome
