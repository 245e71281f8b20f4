"""Draw small plots in characters: the sexes' curves, a site against its reference, and a scan's outlines."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from textual.content import Content

from fieldsex.editing.entry_text import format_rounded
from fieldsex.results import Curve, SiteSize
from fieldsex.tui.styled_text import make_line

_HALF_BLOCKS = " ▀▄█"  # by which halves of a character are filled: the upper counts 1, and the lower 2


def is_plot_line(row: Content) -> bool:
    return any(char in "▀▄█▒─" for char in row.plain) or not row.plain.strip(" _·?") and bool(row.plain)


def _draw_bars(label: str, heights: Sequence[float], rows: int, tone: str) -> Iterator[Content]:
    """`heights` run from 0 to 1. The label stands by the lowest row. The old Windows console has only half blocks."""
    for row in reversed(range(rows)):
        marks = ""
        for height in heights:
            halves = min(2, max(0, round(height * rows * 2) - row * 2))
            marks += "_" if row == 0 and not halves and height > 0.03 else " ▄█"[halves]
        yield make_line((label if row == 0 else " " * len(label), tone), (marks, tone))


def _compute_bell_heights(centre: float, spread: float, position: Callable[[int], float], width: int) -> list[float]:
    return [math.exp(-0.5 * ((position(column) - centre) / spread) ** 2) for column in range(width)]


def plot_curves(curve: Curve, value: float, width: int, rows: int) -> Iterator[Content]:
    """Draw one sex above the other on a logarithmic scale, with their medians, and the value marked beneath."""
    width -= 2
    female, male = math.log(curve.female), math.log(curve.male)
    low, high = min(female, male) - 2.8 * curve.spread, max(female, male) + 2.8 * curve.spread
    step = (high - low) / (width - 1)
    marked = round((math.log(value) - low) / step)
    for label, centre, tone in (("F ", female, "female"), ("M ", male, "male")):
        for row in _draw_bars(
            label,
            _compute_bell_heights(centre, curve.spread, lambda position: low + position * step, width),
            rows,
            tone,
        ):
            yield row[: marked + 2] + make_line(("│", "strong")) + row[marked + 3 :] if 0 <= marked < width else row
    yield _draw_axis(low, high, value, marked, width)


def _draw_axis(low: float, high: float, value: float, marked: int, width: int) -> Content:
    """Mark the value at column `marked`, or with an arrow if it is off the scale. `low` and `high` are logarithms."""
    left, right = format_rounded(math.exp(low)), format_rounded(math.exp(high))
    axis = left + right.rjust(width - len(left), "─")
    mark = f"< {value:.6g} " if marked < 0 else f"▲ {value:.6g} " if marked < width - 12 else f" {value:.6g} ▲"
    mark = f" {value:.6g} >" if marked >= width else mark
    start = max(0, marked) if marked < width - 12 else min(marked, width - 1) - len(mark) + 1
    before = axis[:start] if start > len(left) else "─" * start
    after = axis[start + len(mark) :] if width - start - len(mark) > len(right) else "─" * (width - start - len(mark))
    return make_line((f"  {before}", "muted"), (mark, "strong"), (after, "muted"))


def plot_site_against_reference(size: SiteSize, width: int, rows: int) -> Iterator[Content]:
    """Draw the reference's two sexes, and beneath them a histogram of the site's people."""
    width -= 12  # for the labels
    reach = 0.5 + abs(size.shift) + 3 * size.spread
    step = 2 * reach / (width - 1)
    for label, centre, tone in (("Reference F ", -0.5, "female"), ("Reference M ", 0.5, "male")):
        yield from _draw_bars(
            label,
            _compute_bell_heights(centre, size.spread, lambda position: position * step - reach, width),
            rows,
            tone,
        )
    counts = [0] * (width // 2)
    for score in size.scores:
        counts[min(len(counts) - 1, max(0, int(((score + reach) / step + 0.5) / 2)))] += 1
    tallest = max(counts) or 1
    heights = [max(count / tallest, 0.07) if count else 0 for count in counts for _ in range(2)]
    yield from _draw_bars("This site   ", heights, rows + 1, "")
    yield make_line((" " * 12 + "smaller " + " larger".rjust(width - 8, "─"), "muted"))


def plot_outlines(
    shapes: Sequence[Sequence[tuple[float, float]]], labels: Sequence[str], width: int
) -> Iterator[Content]:
    """Draw the outlines side by side at one scale, with two points to a character."""
    columns = min(16, width // len(labels)) // 2 * 2
    reach = max((abs(coordinate) for shape in shapes for point in shape for coordinate in point), default=0) or 1
    scale, cells = (columns / 2 - 0.75) / reach, [[0] * columns * len(labels) for _ in range(columns // 2)]
    for place, shape in enumerate(shapes[: len(labels)]):
        for (x1, y1), (x2, y2) in pairwise((*shape, *shape[:1])):
            steps = int(math.hypot(x2 - x1, y2 - y1) * scale) + 1
            for step in range(steps):
                x = int(columns * (place + 0.5) + (x1 + (x2 - x1) * step / steps) * scale)
                y = int(columns / 2 - (y1 + (y2 - y1) * step / steps) * scale)
                cells[y // 2][x] |= 1 + y % 2
    yield from (make_line("".join(_HALF_BLOCKS[cell] for cell in row)) for row in cells)
    yield make_line(("".join(label.center(columns) for label in labels), "muted"))
