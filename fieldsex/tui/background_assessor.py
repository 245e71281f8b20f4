"""The thread that checks burials and fits sites in the background, and stands back while anyone types."""

import gc
import sys
import time
from functools import partial
from typing import TYPE_CHECKING

from textual.worker import get_current_worker

from fieldsex.editing.background_jobs import JobResult, warm_up
from fieldsex.editing.session import Job
from fieldsex.errors import FieldsexError

if TYPE_CHECKING:
    from fieldsex.tui.app import FieldApp

QUIET = 0.4  # seconds without a key before it goes on
SMALL_SEASON = 100  # burials: few enough to be fitted between two entries
PAUSE = 2.0  # seconds without a key before a larger season is fitted again during entry
TURN = 0.0005  # seconds for which it may keep the screen waiting; a save waits this long at each database call
REDRAW = 0.5  # seconds between showing its progress


class _Cancelled(Exception):
    pass


class BackgroundAssessor:
    def __init__(self, app: "FieldApp") -> None:
        self.app = app
        self.busy = False
        sys.setswitchinterval(TURN)
        self.last_key = self._shown = 0.0
        self._first: list[Job] = [warm_up]
        self._failed_at = 0  # the notebook's tick when a job failed; it is tried again after the next change

    def nudge(self) -> None:
        """Start the next job, if there is one."""
        if self.busy or not self.app.season or self._failed_at == self.app.notebook.tick:
            return
        notebook, quiet = self.app.notebook, QUIET
        job = self._first.pop() if self._first else notebook.reading_job()
        fitting = not job and not notebook.is_fitted
        if fitting:
            job = notebook.fitting_job()
            if notebook.fits and len(notebook.headers) > SMALL_SEASON and self._entering():
                quiet = PAUSE
        if job:
            self.busy = True
            self.app.run_worker(partial(self._run, job, notebook.tick, quiet, fitting), thread=True)

    def _entering(self) -> bool:
        return any(getattr(screen, "burial_id", "") for screen in self.app.screen_stack)

    def _run(self, job: Job, tick: int, quiet: float, fitting: bool) -> None:
        """A fit is dropped if the season changes while it waits, since it would be out of date at once."""
        worker, later = get_current_worker(), self.app.call_later

        def rest() -> None:
            while not worker.is_cancelled and time.monotonic() < self.last_key + quiet:
                time.sleep(0.05)
            notebook = self.app.notebook
            if worker.is_cancelled or (notebook.tick if fitting else notebook.reloaded) > tick:
                raise _Cancelled
            gc.collect()  # now that it is quiet, so that closed screens are not frozen with the results

        try:
            for found in job(rest):
                if not fitting or len(found.assessments) > SMALL_SEASON:
                    gc.freeze()  # burials hold no cycles, and a collection through all of them would stall typing
                later(self._take, found)
        except _Cancelled:
            pass
        except FieldsexError as error:
            self._failed_at = tick
            later(lambda error=error: self.app.view.complain(error))
        later(self._finish)

    def _take(self, found: JobResult) -> None:
        self.app.notebook.take(found)
        if time.monotonic() > self._shown + REDRAW and not self.app.view.burial_id:
            self._shown = time.monotonic()
            self.app.changed()

    def _finish(self) -> None:
        self.busy = False
        self.app.changed()
