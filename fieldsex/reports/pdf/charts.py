"""Vector charts that stay legible in greyscale: every series differs in lightness or dash, and is named in place."""

import math
from collections.abc import Iterable, Sequence

from fieldsex.reports.pdf.blocks import Block, Mark, Point, box, path, text
from fieldsex.reports.pdf.type import CELL, CELL_BOLD, GREY, INK, NOTE, SMALL, Colour, shortened, text_width

Range = tuple[float, float]


def ticks(low: float, high: float, most: int = 6) -> list[float]:
    """Round numbers from `low` to `high`, at most about `most` of them."""
    power = 10 ** math.floor(math.log10((high - low) / most))
    step = next(power * factor for factor in (1, 2, 5, 10) if (high - low) / (power * factor) <= most)
    return [round(n * step, 10) for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


class Plot:
    """Marks placed by their values. Draw on it, then take its `block()`."""

    def __init__(self, width: float, height: float, x: Range, y: Range, title: str = "", left: float = 0) -> None:
        """`left` is room for a y axis. Below the plot there is room for the x axis's numbers."""
        self.width, self.height, self.x, self.y = width, height, x, y
        self.left, self.top, self.bottom = left, 18.0 if title else 4.0, height - 13
        style = next(
            (style for style in (CELL_BOLD, CELL_BOLD._replace(size=6.8)) if text_width(title, style) <= width), SMALL
        )
        self.marks: list[Mark] = [text(0, 8, shortened(title, style, width), style)] if title else []

    def at(self, x: float, y: float) -> Point:
        across, up = (x - self.x[0]) / (self.x[1] - self.x[0]), (y - self.y[0]) / (self.y[1] - self.y[0])
        return self.left + across * (self.width - self.left), self.bottom - up * (self.bottom - self.top)

    def line(
        self, points: Iterable[Point], stroke: Colour = INK, fill: Colour = "", weight: float = 0.9, dash: str = ""
    ) -> None:
        self.marks.append(path([self.at(x, y) for x, y in points], stroke, fill, weight, dash))

    def bar(self, start: float, end: float, value: float, fill: Colour) -> None:
        (left, top), (right, bottom) = self.at(start, value), self.at(end, self.y[0])
        self.marks.append(box(left, top, right - left, bottom - top, GREY, fill))

    def dot(self, x: float, y: float, fill: Colour = INK, radius: float = 2) -> None:
        across, down = self.at(x, y)
        ring = [
            (across + radius * math.cos(n * math.pi / 8), down + radius * math.sin(n * math.pi / 8)) for n in range(16)
        ]
        self.marks.append(path(ring, INK, fill, 0.4))

    def label(self, x: float, y: float, words: str, lift: float = 3) -> None:
        """Centred `lift` points above a place, and moved in where it would leave the plot."""
        (across, down), half = self.at(x, y), text_width(words, SMALL) / 2
        self.marks.append(text(min(max(across, half), self.width - half), down - lift, words, SMALL, 0.5))

    def x_axis(self, values: Iterable[tuple[float, str]], title: str = "") -> None:
        self.marks.append(path([(self.left, self.bottom), (self.width, self.bottom)], GREY, weight=0.5))
        free = -math.inf  # a number that would run into the one before is left out
        for value, words in sorted(values):
            across, half = self.at(value, self.y[0])[0], text_width(words, NOTE) / 2
            self.marks.append(path([(across, self.bottom), (across, self.bottom + 2)], GREY, weight=0.5))
            if (centre := min(max(across, half), self.width - half)) - half >= free:
                self.marks.append(text(centre, self.bottom + 10, words, NOTE, 0.5))
                free = centre + half + 4
        if title:
            self.height += 10
            self.marks.append(text((self.left + self.width) / 2, self.bottom + 20, title, NOTE, 0.5))

    def y_axis(self, values: Iterable[tuple[float, str]]) -> None:
        self.marks.append(path([(self.left, self.top), (self.left, self.bottom)], GREY, weight=0.5))
        for value, words in values:
            down = self.at(self.x[0], value)[1]
            self.marks.append(path([(self.left - 2, down), (self.left, down)], GREY, weight=0.5))
            self.marks.append(text(self.left - 4, down + 2.3, words, NOTE, 1))

    def block(self, before: float = 0) -> Block:
        return Block(self.height, self.marks, before)


def bell(centre: float, spread: float, low: float, high: float, peak: float = 1) -> list[Point]:
    """A normal curve from `low` to `high`."""
    places = (low + (high - low) * n / 70 for n in range(71))
    return [(x, peak * math.exp(-0.5 * ((x - centre) / spread) ** 2)) for x in places]


def bar_chart(title: str, bars: Sequence[tuple[str, int, Colour]], width: float) -> Block:
    """A named bar for each count, with the count at its end."""
    start = max(text_width(name, CELL) for name, _, _ in bars) + 6
    scale = (width - start - 28) / max(1, *(count for _, count, _ in bars))
    marks = [text(0, 8, title, CELL_BOLD)]
    for place, (name, count, fill) in enumerate(bars):
        y = 16 + place * 12.5
        marks += [text(0, y + 7, name, CELL), text(start + count * scale + 3 * bool(count), y + 7, f"{count:,}", CELL)]
        if count:
            marks.append(box(start, y, count * scale, 8.5, GREY, fill))
    return Block(16 + len(bars) * 12.5, marks)


def legend(lines: Iterable[tuple[str, Colour, str]], before: float = 3) -> Block:
    """A row of (name, colour, dash) for the lines of a plot."""
    marks, x = [], 0.0
    for name, colour, dash in lines:
        marks += [path([(x, 5), (x + 16, 5)], colour, weight=1, dash=dash), text(x + 20, 7.3, name, NOTE)]
        x += 32 + text_width(name, NOTE)
    return Block(10, marks, before)
