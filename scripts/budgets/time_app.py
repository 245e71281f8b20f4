"""The app as a user meets it: a whole process on a terminal of 140 by 40, timed from a key to the text on screen."""

import fcntl
import os
import select
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from random import Random

from fieldsex.demo import DEMO_SITE, simulate_burials
from fieldsex.editing.entry_text import format_as_typed
from fieldsex.records.burial import Burial, Fragment, Measurement
from fieldsex.storage import Season
from scripts.budgets import Timing

ENTRIES = 60
THINKING = (0.0, 0.0, 0.6)  # seconds between the last letter and Enter: after a pause, background work has resumed
ENTER_BUDGET, KEY_BUDGET = 0.04, 0.03  # seconds
ESCAPE = "\x1b"

# A screen's name, the keys that open it, and text that shows it is open. A grid also has keys that each record
# something, and text that is drawn after each.
GRIDS = (
    ("the skeleton's grid", "\x13", "Skeleton of", "xf" * 10, "skull"),
    ("the dental chart", "\x14", "Teeth of", "xl" * 10, "upper"),
    ("a score sheet", "\x18\r", "Other side", "i" * 11 + "3" * 9, "Saved"),
)
BURIAL_DIALOGS = (
    ("a measuring form", "femur L\x1bOQ", "Another bone"),
    ("the fragment's form", "\x1bOR", "Save and next"),
    ("the individuals' form", "\x1bOS", "Individuals of"),
    ("the burial's form", "\x02", "Save and next"),
    ("the weights' form", "\x17", "Weights of"),
    ("the lesions' form", "\x0c", "Lesions of"),
    ("the full estimate", "\x06", "Scroll"),
    ("the history", "\x12", "History of"),
)
SEASON_DIALOGS = (
    ("the site", "\x1bOQ", "Change the settings"),
    ("the list of flags", "\x07", "Open flags"),
    ("the export's question", "\x05", "Export the catalogue"),
    ("the help", "\x1bOP", "Typing always"),
)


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
def run_app(*arguments: str | Path) -> Iterator[Terminal]:
    screen, keyboard = os.openpty()
    fcntl.ioctl(keyboard, termios.TIOCSWINSZ, struct.pack("4H", 40, 140, 0, 0))
    line, settings = [sys.executable, "-m", "fieldsex", *map(str, arguments)], os.environ | {"TERM": "xterm-256color"}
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


def open_burial(terminal: Terminal, label: str) -> float:
    terminal.press(label, label)
    terminal.wait()
    seconds = terminal.press("\r", "ype an entry")
    terminal.wait()
    return seconds


def close_burial(terminal: Terminal) -> None:
    terminal.press(ESCAPE, "Rite")
    terminal.press("\x15", "earch")


def list_lines(rite: str) -> list[str]:
    """Write other people's measurements and scores as entries, so that they raise flags too."""
    fragments = [one for burial in simulate_burials(40, seed=3) if burial.rite == rite for one in burial.fragments]
    ending = " new" if rite == "inhumation" else ""  # or a skeleton would ask about a value that it has already
    return [f"{take.key} {one.side} {format_as_typed(take)}{ending}" for one in fragments for take in one.measurements]


def time_entries(terminal: Terminal, labels: list[str], lines: list[str]) -> float:
    """Return the 95th percentile from Enter to the confirmation, for some of the lines typed into these burials."""
    chance, seconds = Random(1), []
    for label in labels:
        open_burial(terminal, label)
        for _ in range(ENTRIES // len(labels)):
            terminal.press(chance.choice(lines), "Enter saves")
            terminal.wait(0.2 + chance.choice(THINKING))
            seconds.append(terminal.press("\r", "Saved"))
            terminal.wait(0.1)
        close_burial(terminal)
    return percentile_95(seconds)


def time_keys(terminal: Terminal, keys: Iterable[str], until: str) -> float:
    seconds = []
    for key in keys:
        terminal.wait()
        seconds.append(terminal.press(key, until))
    return percentile_95(seconds)


def time_screens(terminal: Terminal, skeleton: str, table: Path) -> Iterator[tuple[str, float, float | None]]:
    """Open each screen once. Yield what was done, its seconds and its budget."""

    def visit(keys: str, until: str) -> float:
        terminal.wait(0.3)
        return terminal.press(keys, until)

    def leave(screens: int = 1) -> None:
        for _ in range(screens):
            terminal.press(ESCAPE, "")
            terminal.wait(0.4)

    yield "Open a skeleton", open_burial(terminal, skeleton), None
    for name, keys, title, typed, drawn in GRIDS:
        yield f"Open {name}", visit(keys, title), None
        yield f"A key in {name}, 95th percentile", time_keys(terminal, typed, drawn), KEY_BUDGET
        leave()
    for name, keys, title in BURIAL_DIALOGS:
        yield f"Open {name}", visit(keys, title), None
        leave()
    close_burial(terminal)
    open_burial(terminal, "pair")
    yield "Preview a sort", visit("\x0b", "Save this sorting"), None
    leave()
    close_burial(terminal)
    for name, keys, title in SEASON_DIALOGS:
        yield f"Open {name}", visit(keys, title), None
        leave()
    yield "Preview an import of one row", visit(f"\x0f{table}\r", "Would add"), None
    leave(2)
    foreign = table.with_name("foreign.csv")
    foreign.write_text("Befund;Geschlecht;F1 li;F18 li\n7;w;410;40\n")
    yield "Propose what a table's columns mean", visit(f"\x0f{foreign}\r", "to confirm"), None
    leave(2)


def run_timings(scratch: Path, scale: int) -> Iterator[Timing]:
    path, table, burials = scratch / "season.db", scratch / "table.csv", simulate_burials(500 * scale, seed=7)
    table.write_text("burial,condition,femur_head_diameter\nnew,unburnt,44\n")
    bones = [fragment for burial in burials[:120] if burial.rite == "cremation" for fragment in burial.fragments][:500]
    heap = tuple(replace(bone, id=str(n), number=f"S{n}", individual="") for n, bone in enumerate(bones))
    pair = tuple(Fragment("radius", "left", (Measurement("radius_head_max", value),)) for value in (19.8, 16.9))
    extra = [Burial("heap", heap, DEMO_SITE, "cremation"), Burial("pair", pair, DEMO_SITE, "cremation")]
    with Season.open(path, create=True) as season:
        season.import_burials([*burials, *extra])
    size = f"{len(burials):,} burials"
    cremations = [burial.label for burial in burials[200:] if burial.rite == "cremation"]
    skeletons = [burial.label for burial in burials[200:] if len(burial.teeth) == 32]

    for name, command, drawn in (("The start screen", "start", "demo"), ("The demo's first screen", "demo", "Trench")):
        if scale == 1:
            with run_app(command) as terminal:
                yield Timing(name, "app", terminal.press("", drawn))
    starts = []
    for _ in range(3):
        with run_app("--db", path) as terminal:
            starts.append(terminal.press("", "inhumation"))
    yield Timing(f"First screen, {size}", "app", sorted(starts)[1], 1.0)
    with run_app("--db", path) as terminal:
        yield Timing(f"Totals, {size}", "app", terminal.press("", " unsexed"), 2.0, terminal.megabytes())
        yield Timing(f"A page down, 95th percentile, {size}", "app", time_keys(terminal, ["\x1b[6~"] * 14, "ation"))
        for work, seconds, budget in time_screens(terminal, skeletons[-1], table):
            yield Timing(f"{work}, {size}", "app", seconds, budget)
    with run_app("--db", path) as terminal:
        terminal.press("", "% ")
        for place, labels, rite, budget in (
            ("an urn, from the start", cremations[:6], "cremation", ENTER_BUDGET),
            ("a skeleton", skeletons[:6], "inhumation", ENTER_BUDGET),
            ("a burial of 500 fragments", ["heap"], "cremation", 0.15),
        ):
            seconds = time_entries(terminal, labels, list_lines(rite))
            yield Timing(
                f"Enter to flagged in {place}, 95th percentile, {size}", "app", seconds, budget, terminal.megabytes()
            )
