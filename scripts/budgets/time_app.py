"""The app as a user meets it: a whole process on a terminal of 140 by 40, timed from a key to the text on screen."""

import fcntl
import os
import select
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from random import Random

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.demo import DEMO_SITE, simulate_burials
from fieldsex.records.burial import Burial
from fieldsex.storage import Season
from scripts.budgets import Timing

ENTRIES = 60
THINKING = (0.0, 0.0, 0.6)  # seconds between the last letter and Enter: after a pause, background work has resumed


class Terminal:
    """The app on a pseudo-terminal, to which keys are sent and from which drawn text is read."""

    def __init__(self, screen: int, process: subprocess.Popen) -> None:
        self.screen, self.process = screen, process

    def press(self, keys: str, until: str) -> float:
        """The seconds from these keys until the text is drawn."""
        start, drawn = time.perf_counter(), b""
        os.write(self.screen, keys.encode())
        while until.encode() not in drawn:
            if not select.select([self.screen], [], [], 120)[0]:
                raise RuntimeError(f"{until!r} did not follow {keys!r}: {drawn[-2000:]!r}")
            drawn = drawn[-100:] + os.read(self.screen, 1 << 16)
        return time.perf_counter() - start

    def wait(self, seconds: float = 0.15) -> None:
        end = time.perf_counter() + seconds
        while select.select([self.screen], [], [], max(0, end - time.perf_counter()))[0]:
            os.read(self.screen, 1 << 16)

    def megabytes(self) -> float | None:
        status = Path(f"/proc/{self.process.pid}/status")
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024 if status.exists() else None


@contextmanager
def run_app(path: Path) -> Iterator[Terminal]:
    screen, keyboard = os.openpty()
    fcntl.ioctl(keyboard, termios.TIOCSWINSZ, struct.pack("4H", 40, 140, 0, 0))
    line, settings = [sys.executable, "-m", "fieldsex", "--db", str(path)], os.environ | {"TERM": "xterm-256color"}
    process = subprocess.Popen(line, stdin=keyboard, stdout=keyboard, stderr=keyboard, env=settings)
    try:
        yield Terminal(screen, process)
    finally:
        process.kill()
        process.wait()
        os.close(screen)
        os.close(keyboard)


def percentile_95(seconds: list[float]) -> float:
    return sorted(seconds)[int(0.95 * len(seconds)) - 1]


def time_entries(terminal: Terminal, labels: list[str]) -> float:
    """Time typing measurements into these burials. They are strangers' bones, so that flags are raised too."""
    chance, seconds = Random(1), []
    fragments = [f for burial in simulate_burials(40, seed=3) if burial.rite == "cremation" for f in burial.fragments]
    lines = [f"{MEASUREMENT_TYPES[take.key].title} {f.side} {take.value}" for f in fragments for take in f.measurements]
    for label in labels:
        terminal.press(label, label)
        terminal.wait()
        terminal.press("\r", "ype an entry")
        for _ in range(ENTRIES // len(labels)):
            terminal.press(chance.choice(lines), "Enter saves")
            terminal.wait(0.2 + chance.choice(THINKING))
            seconds.append(terminal.press("\r", "Saved"))
            terminal.wait(0.1)
        terminal.press("\x1b", "Rite")
        terminal.press("\x15", "earch")
    return percentile_95(seconds)


def run_timings(scratch: Path, scale: int) -> Iterator[Timing]:
    path, burials = scratch / "season.db", simulate_burials(500 * scale, seed=7)
    bones = [fragment for burial in burials[:80] if burial.rite == "cremation" for fragment in burial.fragments][:500]
    heap = tuple(replace(bone, id=str(n), number=f"S{n}", individual="") for n, bone in enumerate(bones))
    with Season.open(path, create=True) as season:
        season.import_burials([*burials, Burial("heap", heap, DEMO_SITE, "cremation")])
    size = f"{len(burials):,} burials"
    cremations = [burial.label for burial in burials[200:] if burial.rite == "cremation"]

    starts = []
    for _ in range(3):
        with run_app(path) as terminal:
            starts.append(terminal.press("", "inhumation"))
    yield Timing(f"First screen, {size}", "app", sorted(starts)[1], 1.5)
    with run_app(path) as terminal:
        yield Timing(f"Totals, {size}", "app", terminal.press("", " unsexed"))
        terminal.wait(0.5)
        pages = [terminal.press("\x1b[6~", ">") for _ in range(14) if not terminal.wait(0.1)]
        yield Timing(f"A page down, 95th percentile, {size}", "app", percentile_95(pages))
    with run_app(path) as terminal:
        terminal.press("", "% ")
        seconds = time_entries(terminal, cremations[:6])
        yield Timing(
            f"Enter to flagged, 95th percentile, from the start, {size}", "app", seconds, 0.05, terminal.megabytes()
        )
        yield Timing(
            f"Enter to flagged in a burial of 500 fragments, {size}", "app", time_entries(terminal, ["heap"]), 0.15
        )
    with Season.open(path) as season:
        season.save_site(replace(DEMO_SITE, calibrated=True))
    with run_app(path) as terminal:
        terminal.press("", " unsexed")
        seconds = time_entries(terminal, cremations[6:12])
        yield Timing(f"Enter to flagged on a calibrated site, {size}", "app", seconds, 0.05, terminal.megabytes())
