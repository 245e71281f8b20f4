"""Vector charts that stay legible in greyscale: every series differs in lightness or dash, and is named in place."""

import math
from collections.abc import Iterable, Sequence

from reportlab.graphics import shapes
from reportlab.graphics.shapes import Circle, Drawing, Group, Line, PolyLine, Rect, String
from reportlab.lib.colors import Color
from reportlab.lib.styles import ParagraphStyle

from fieldsex.reports.pdf.typeface import (
    BLACK,
    FEMALE,
    GREY,
    MALE,
    NOTE,
    REGULAR,
    SMALL,
    SMALL_BOLD,
    measure_text,
    prepare_text,
    shorten_text,
)

shapes.STATE_DEFAULTS["fontName"] = REGULAR  # or every drawing would name Times, which is not embedded

Point = tuple[float, float]
DASHED = (3, 2)


def choose_ticks(low: float, high: float, max_count: int = 6) -> list[float]:
    """Return round numbers from `low` to `high`, at most about `max_count` of them."""
    power = 10 ** math.floor(math.log10((high - low) / max_count))
    step = next(power * factor for factor in (1, 2, 5, 10) if (high - low) / (power * factor) <= max_count)
    return [round(n * step, 10) for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def make_label(x: float, y: float, text: str, style: ParagraphStyle, anchor: str = "start") -> String:
    """Make one line of text for a drawing. `anchor` is "start", "middle" or "end"."""
    font = {"fontName": style.fontName, "fontSize": style.fontSize, "fillColor": style.textColor}
    return String(x, y, prepare_text(text), textAnchor=anchor, **font)


def arrange_in_rows(drawings: Sequence[Drawing], per_row: int, gap: float, space_before: float) -> list[Drawing]:
    """Join drawings side by side, with their tops level. A page may end between rows."""
    rows = []
    for start in range(0, len(drawings), per_row):
        members = drawings[start : start + per_row]
        width = sum(drawing.width + gap for drawing in members) - gap
        row, left = Drawing(width, max(drawing.height for drawing in members) + space_before), 0.0
        for drawing in members:
            row.add(Group(*drawing.contents, transform=(1, 0, 0, 1, left, row.height - space_before - drawing.height)))
            left += drawing.width + gap
        rows.append(row)
    return rows


class Plot:
    """A drawing on which lines, bars and dots are placed by their values."""

    def __init__(
        self, size: Point, x_range: Point, y_range: Point, title: str, x_title: str = "", y_axis_width: float = 0
    ) -> None:
        width, height = size
        self.drawing = Drawing(width, height)
        self._x_range, self._y_range = x_range, y_range
        self._left, self._right, self._top, self._bottom = y_axis_width, width, height - 18, 23 if x_title else 13
        style = SMALL_BOLD if measure_text(title, SMALL_BOLD) <= width else NOTE
        self.drawing.add(make_label(0, height - 8, shorten_text(title, style, width), style))
        if x_title:
            self.drawing.add(make_label((self._left + width) / 2, 3, x_title, NOTE, "middle"))

    def _locate(self, x: float, y: float) -> Point:
        """Convert values to points on the drawing."""
        (x_low, x_high), (y_low, y_high) = self._x_range, self._y_range
        return (
            self._left + (x - x_low) / (x_high - x_low) * (self._right - self._left),
            self._bottom + (y - y_low) / (y_high - y_low) * (self._top - self._bottom),
        )

    def add_line(
        self, points: Iterable[Point], colour: Color = BLACK, thickness: float = 0.9, dash: Sequence[int] | None = None
    ) -> None:
        coordinates = [coordinate for point in points for coordinate in self._locate(*point)]
        self.drawing.add(PolyLine(coordinates, strokeColor=colour, strokeWidth=thickness, strokeDashArray=dash))

    def add_sex_curves(self, female_mean: float, male_mean: float, spread: float, peak: float = 1) -> None:
        """Draw a normal curve for each sex across the plot, the women's dashed."""
        low, high = self._x_range
        xs = [low + (high - low) * n / 70 for n in range(71)]
        for mean, colour, dash in ((female_mean, FEMALE, DASHED), (male_mean, MALE, None)):
            self.add_line([(x, peak * math.exp(-0.5 * ((x - mean) / spread) ** 2)) for x in xs], colour, dash=dash)

    def add_histogram(self, counts: dict[int, int], bin_width: float, fill: Color) -> None:
        """Draw a bar for each bin, where bin n starts at n times `bin_width`, and an axis of counts."""
        for index, count in sorted(counts.items()):
            (left, top), (right, bottom) = (
                self._locate(index * bin_width, count),
                self._locate((index + 1) * bin_width, 0),
            )
            self.drawing.add(_make_bar(left, bottom, right - left, top - bottom, fill))
        self.add_y_axis((n, f"{n:,.0f}") for n in choose_ticks(0, self._y_range[1], 5) if n == int(n))

    def add_dot(self, x: float, y: float, fill: Color = BLACK, radius: float = 2) -> None:
        self.drawing.add(Circle(*self._locate(x, y), radius, fillColor=fill, strokeColor=BLACK, strokeWidth=0.4))

    def add_label(self, x: float, y: float, text: str) -> None:
        """Centre a text just above a point, and move it in where it would leave the drawing."""
        (centre, baseline), half = self._locate(x, y), measure_text(text, SMALL) / 2
        self.drawing.add(make_label(min(max(centre, half), self._right - half), baseline + 2, text, SMALL, "middle"))

    def add_x_axis(self, ticks: Iterable[tuple[float, str]]) -> None:
        """Draw the axis, leaving out any label that would run into the one before."""
        self._add_axis_line(self._left, self._bottom, self._right, self._bottom)
        free_from = -math.inf
        for value, text in sorted(ticks):
            x, half = self._locate(value, 0)[0], measure_text(text, NOTE) / 2
            self._add_axis_line(x, self._bottom, x, self._bottom - 2)
            centre = min(max(x, half), self._right - half)
            if centre - half >= free_from:
                self.drawing.add(make_label(centre, self._bottom - 10, text, NOTE, "middle"))
                free_from = centre + half + 4

    def add_y_axis(self, ticks: Iterable[tuple[float, str]]) -> None:
        self._add_axis_line(self._left, self._bottom, self._left, self._top)
        for value, text in ticks:
            y = self._locate(0, value)[1]
            self._add_axis_line(self._left - 2, y, self._left, y)
            self.drawing.add(make_label(self._left - 4, y - 2.3, text, NOTE, "end"))

    def _add_axis_line(self, *ends: float) -> None:
        self.drawing.add(Line(*ends, strokeColor=GREY, strokeWidth=0.5))


def _make_bar(left: float, bottom: float, width: float, height: float, fill: Color) -> Rect:
    return Rect(left, bottom, width, height, fillColor=fill, strokeColor=GREY, strokeWidth=0.4)


def draw_bar_chart(title: str, bars: Sequence[tuple[str, float, Color]], decimals: int, width: float) -> Drawing:
    """Draw a horizontal bar for each (name, count, colour), with the count at its end."""
    left = max(measure_text(name, SMALL) for name, _, _ in bars) + 6
    scale = (width - left - 34) / (max(count for _, count, _ in bars) or 1)
    drawing = Drawing(width, 16 + len(bars) * 12.5)
    drawing.add(make_label(0, drawing.height - 8, shorten_text(title, SMALL_BOLD, width), SMALL_BOLD))
    for index, (name, count, fill) in enumerate(bars):
        bottom = drawing.height - 24.5 - index * 12.5
        drawing.add(make_label(0, bottom + 1.5, name, SMALL))
        drawing.add(make_label(left + count * scale + 3, bottom + 1.5, f"{count:,.{decimals}f}", SMALL))
        if count:
            drawing.add(_make_bar(left, bottom, count * scale, 8.5, fill))
    return drawing


def draw_sex_legend(women: str, men: str) -> Drawing:
    """Draw the key to `Plot.add_sex_curves`, with these names for the two curves."""
    drawing, left = Drawing(250, 12), 0.0
    for name, colour, dash in ((women, FEMALE, DASHED), (men, MALE, None)):
        drawing.add(Line(left, 4, left + 16, 4, strokeColor=colour, strokeDashArray=dash))
        drawing.add(make_label(left + 20, 1.7, name, NOTE))
        left += 32 + measure_text(name, NOTE)
    return drawing
