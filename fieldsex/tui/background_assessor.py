"""Run the session's slow jobs in a thread, one at a time, and hold them back while the user types."""

import gc
import sys
import time
from collections.abc import Callable
from functools import partial

from textual.dom import DOMNode
from textual.message import Message
from textual.worker import get_current_worker

from fieldsex.editing.background_jobs import Job, JobResult, warm_up_methods
from fieldsex.editing.session import EditSession
from fieldsex.errors import FieldsexError
from fieldsex.progress import pause_garbage_collection

IDLE_SECONDS = 0.4  # without a key, before a job goes on
SMALL_SEASON = 100  # burials: few enough to be fitted between two entries
# Fitting a larger season after every entry would drain the battery. So while a burial is open, the next fit waits for
# this many seconds without a key for each burial: 2 s for 500 burials.
IDLE_SECONDS_PER_BURIAL = 0.004
AWAY_SECONDS = 30  # without a key, before a garbage collection through the whole season
_THREAD_SWITCH_SECONDS = 0.0005  # until a job reaches its next pause, a save waits this long at each database call


class JobProgressed(Message):
    """A job has a result for the session."""

    def __init__(self, result: JobResult) -> None:
        super().__init__()
        self.result = result


class JobEnded(Message):
    """A job has finished, been dropped, or failed with this error."""

    error: FieldsexError | None = None
    is_dropped = False


class _JobDropped(Exception):
    pass


class BackgroundAssessor:
    """It posts its messages to `owner`, which clears `is_busy` at JobEnded."""

    def __init__(self, owner: DOMNode, session: EditSession, is_burial_open: Callable[[], bool]) -> None:
        sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
        self.is_busy = False
        self.last_key_time = 0.0
        self._owner, self._session, self._is_burial_open = owner, session, is_burial_open
        self._is_warm = False
        self._collected_at = time.monotonic()
        self._failed_version = 0  # a job that failed is tried again after the next change

    def start_next_job(self) -> None:
        """Read the burials, then load any methods that they did not need, then fit the season: whichever is next."""
        session = self._session
        if self.is_busy or self._failed_version == session.version:
            return
        if job := session.make_reading_job():
            self._start(job, is_fit=False)
        elif not self._is_warm:
            self._is_warm = True
            self._start(warm_up_methods, is_fit=False)
        elif not session.is_fitted:
            self._start(session.make_fitting_job(), is_fit=True)

    def collect_if_user_is_away(self) -> None:
        """Free the screens that were open when a job froze its results. In a large season that takes half a second."""
        if not self.is_busy and self._collected_at < self.last_key_time < time.monotonic() - AWAY_SECONDS:
            gc.unfreeze()
            gc.collect()
            gc.freeze()
            self._collected_at = time.monotonic()

    def _choose_idle_seconds_before_fit(self) -> float:
        burials = len(self._session.headers)
        if self._session.fits and burials > SMALL_SEASON and self._is_burial_open():
            return max(IDLE_SECONDS, IDLE_SECONDS_PER_BURIAL * burials)
        return IDLE_SECONDS

    def _start(self, job: Job, is_fit: bool) -> None:
        self.is_busy = True
        # Without a description Textual makes one with `repr`, which would write out every burial that the job holds.
        work = partial(self._run, job, self._session.version, is_fit)
        self._owner.run_worker(work, description="assess in the background", thread=True)

    def _run(self, job: Job, version: int, is_fit: bool) -> None:
        worker, session = get_current_worker(), self._session

        def pause(find_idle_seconds: Callable[[], float] = lambda: IDLE_SECONDS) -> None:
            # Any change outdates a fit. Burials that have been read stay good until the session is reloaded.
            while not worker.is_cancelled and (session.version if is_fit else session.reloaded_version) <= version:
                if time.monotonic() >= self.last_key_time + find_idle_seconds():
                    return
                time.sleep(0.05)
            raise _JobDropped

        ended = JobEnded()
        try:
            pause()
            if is_fit:  # one follows every change
                gc.collect()  # now, so that it falls into no key, and so that closed screens are not frozen below
                pause(self._choose_idle_seconds_before_fit)
            with pause_garbage_collection():
                for result in job(pause):
                    self._owner.post_message(JobProgressed(result))
                if not is_fit or len(session.headers) > SMALL_SEASON:
                    gc.freeze()  # burials hold no cycles, and a collection through all of them would stall typing
        except _JobDropped:
            ended.is_dropped = True
        except FieldsexError as error:
            self._failed_version, ended.error = version, error
        self._owner.post_message(ended)
