"""Helpers for long jobs: reporting their progress, and pausing garbage collection during them."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[int, int], None] | None  # called with (done, total)
_STEPS = 500  # of each stage
_MANY_OBJECTS = 100_000


def track_stage(progress: Progress, number: int, stages: int) -> Callable[[int, int], None]:
    """Return a callback for one of a job's equal stages, counted from 0, that reports on the whole job."""

    def advance(done: int, total: int) -> None:
        if progress:
            progress(number * _STEPS + _STEPS * done // max(total, 1), stages * _STEPS)

    return advance


@contextmanager
def pause_garbage_collection() -> Iterator[None]:
    """Pause the cycle collector, which finds nothing in these values and would double the time to build them."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
                gc.freeze()  # together, these two make the new objects old without a collection that visits them all
                gc.unfreeze()
            gc.enable()
