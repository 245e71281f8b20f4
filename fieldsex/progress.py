"""Helpers for long jobs: reporting their progress, stopping them, and managing their memory."""

import gc
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from itertools import accumulate
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[int, int], None] | None  # called with (done, total)
_STEPS = 500  # of each stage
_MANY_OBJECTS = 100_000
_SECONDS_BETWEEN_REPORTS = 0.002
_ITEMS_BETWEEN_CHECKPOINTS = 20


def track_stage(progress: Progress, number: int, stages: int) -> Callable[[int, int], None]:
    """Return a callback for one of a job's equal stages, counted from 0, that reports on the whole job."""
    return partial(_report_on_stage, progress, number, 1, stages)


def split_progress(progress: Progress, *weights: int) -> list[Callable[[int, int], None]]:
    """Return a callback for each stage of a job, like `track_stage`. `weights` say how long the stages take."""
    starts = accumulate(weights, initial=0)
    return [partial(_report_on_stage, progress, next(starts), weight, sum(weights)) for weight in weights]


def _report_on_stage(progress: Progress, start: int, weight: int, whole: int, done: int, total: int) -> None:
    if progress:
        progress(_STEPS * start + _STEPS * weight * done // max(total, 1), _STEPS * whole)


class _RepeatingReport:
    """Passes reports on to `progress`, and remembers the last one."""

    def __init__(self, progress: Callable[[int, int], None]) -> None:
        self.progress, self.last, self.due = progress, (0, 1), 0.0

    def __call__(self, done: int, total: int) -> None:
        self.progress(done, total)
        self.last, self.due = (done, total), time.perf_counter() + _SECONDS_BETWEEN_REPORTS


_current_report: ContextVar[_RepeatingReport | None] = ContextVar("current_report", default=None)


@contextmanager
def report_at_checkpoints(progress: Progress) -> Iterator[Progress]:
    """Yield a callback to use instead of `progress`. Within the block, `checkpoint` repeats its last report.

    So a caller can pause or stop a job from its callback, without that being passed down to every loop.
    """
    report = _RepeatingReport(progress) if progress else None
    token = _current_report.set(report)
    try:
        yield report
    finally:
        _current_report.reset(token)


def checkpoint() -> None:
    """Mark a place where a job may be paused or stopped: see `report_at_checkpoints`."""
    if (report := _current_report.get()) and time.perf_counter() >= report.due:
        report(*report.last)


def with_checkpoints(items: Iterable[T]) -> Iterable[T]:
    """Return the items of a loop of quick steps, with a checkpoint after every few."""

    def iterate() -> Iterator[T]:
        for number, item in enumerate(items):
            if not number % _ITEMS_BETWEEN_CHECKPOINTS:
                checkpoint()
            yield item

    return iterate() if _current_report.get() else items


@contextmanager
def postpone_ctrl_c() -> Iterator[None]:
    """Let a few short steps that belong together finish, and only then act on a Ctrl+C that came meanwhile."""
    if threading.current_thread() is not threading.main_thread():  # no other thread is interrupted
        yield
        return
    received: list[int] = []
    usual_handler = signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual_handler)
        if received:
            signal.raise_signal(signal.SIGINT)


@contextmanager
def pause_garbage_collection() -> Iterator[None]:
    """Pause the cycle collector, which finds nothing in these values and would double the time to build them."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            _make_objects_old()
            gc.enable()


@contextmanager
def collect_garbage_after() -> Iterator[None]:
    """Free the cycles that a block leaves while the collector is paused, without visiting all that was there before."""
    _make_objects_old()
    yield
    gc.collect(1)


def _make_objects_old() -> None:
    if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
        gc.freeze()  # together, these two make the new objects old without a collection that visits them all
        gc.unfreeze()


def return_freed_memory() -> None:
    """Give freed blocks back to the system. Linux's C library keeps them, where Python's objects cannot use them."""
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):  # only the GNU library has this
            ctypes.CDLL(None).malloc_trim(0)
