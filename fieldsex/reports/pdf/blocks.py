"""Blocks: strips of a page, each of known height. A page may end after any block that is not kept with the next.

Lengths are in points, x from the block's left edge and y down from its top. No text is ever read as markup.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fieldsex.reports.pdf.type import (
    ACCENT,
    BODY,
    CELL,
    CELL_BOLD,
    CHAPTER,
    INK,
    NOTE,
    RULE,
    SECTION,
    Colour,
    Style,
    text_width,
    wrap,
)

Point = tuple[float, float]
Cell = str | Sequence[tuple[str, Style]]  # several texts stand one below the other
GUTTER = 7.0  # between the columns of a table


class Link(NamedTuple):
    """A click within `width` of the block's left edge leads to a heading."""

    width: float
    target: "Heading"


@dataclass(eq=False, slots=True)
class Heading:
    """A place for the contents, the bookmarks and the running head. `page` is set when it is placed."""

    title: str
    level: int = 0
    page: int = 0


# What is drawn at (x, y): a text on its baseline, PDF path operators, a link, or another block.
Mark = tuple[float, float, "tuple[str, Style] | str | Link | Block"]


@dataclass(slots=True)
class Block:
    height: float
    marks: list[Mark]
    before: float = 0  # space above, dropped at the top of a page
    keep: bool = False  # on one page with the next block
    new_page: bool = False
    heading: Heading | None = None
    repeat: "tuple[Block, ...]" = ()  # set above it when it opens a page, such as its table's head


class Column(NamedTuple):
    title: str
    width: float
    right: bool = False
    style: Style = CELL


def text(x: float, y: float, words: str, style: Style, align: float = 0) -> Mark:
    """One line on the baseline `y`. `align` is 0 to start at x, 0.5 to centre on it and 1 to end there."""
    return (x - align * text_width(words, style) if align else x, y, (words, style))


def path(points: Iterable[Point], stroke: Colour = "", fill: Colour = "", weight: float = 0.6, dash: str = "") -> Mark:
    """A line through the points, closed where it is filled. `dash` gives the lengths on and off, such as "3 2"."""
    first, *rest = (f"{x:.2f} {-y:.2f}" for x, y in points)
    paint = "b" if fill and stroke else "f" if fill else "S"
    pen = f"{stroke} RG {weight} w [{dash}] 0 d " if stroke else ""
    return (0, 0, f"{pen}{f'{fill} rg ' if fill else ''}{first} m {' l '.join(rest)} l {paint}")


def box(x: float, y: float, width: float, height: float, stroke: Colour = "", fill: Colour = "") -> Mark:
    corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height), (x, y)]
    return path(corners, stroke, fill, 0.4)


def rule(y: float, width: float, colour: Colour = RULE, weight: float = 0.4) -> Mark:
    return (0, y, f"{colour} RG {weight} w 0 0 m {width:.2f} 0 l S")


def baseline(style: Style) -> float:
    return style.leading / 2 + style.size * 0.35


def together(blocks: list[Block], before: float = 0, ends: int = 2) -> list[Block]:
    """Never part the first or the last `ends` blocks from each other."""
    for block in blocks[: min(ends, len(blocks)) - 1] + blocks[-ends:-1]:
        block.keep = True
    if blocks:
        blocks[0].before = before
    return blocks


def paragraph(words: str, width: float, style: Style = BODY, before: float = 0) -> list[Block]:
    y = baseline(style)
    return together([Block(style.leading, [(0, y, (line, style))]) for line in wrap(words, style, width)], before)


def kept(blocks: list[Block]) -> list[Block]:
    """On one page with each other and with what follows."""
    for block in blocks:
        block.keep = True
    return blocks


def chapter(title: str, width: float, new_page: bool = True) -> list[Block]:
    blocks = kept([*paragraph(title, width, CHAPTER, 26), Block(6, [rule(2, width, ACCENT, 1)])])
    blocks[0].heading, blocks[0].new_page = Heading(title), new_page
    return blocks


def section(title: str, width: float) -> list[Block]:
    return kept(paragraph(title, width, SECTION, 13))


def row(columns: Sequence[Column], cells: Sequence[Cell], style: Style | None = None) -> list[Block]:
    """A block for each line of a table's row, so that even one cell may run over a page."""
    lines: list[Block] = []
    x, first = 0.0, style or columns[0].style
    y = baseline(first)
    for (_, width, right, own), cell in zip(columns, cells, strict=True):
        number = 0
        for words, used in ((cell, style or own),) if isinstance(cell, str) else cell:
            for line in wrap(words, used, width - GUTTER) if words else ():
                if number == len(lines):
                    lines.append(Block(first.leading, []))
                lines[number].marks.append(text(x + width, y, line, used, 1) if right else (x, y, (line, used)))
                number += 1
        x += width
    return together(lines, ends=3) if len(lines) > 1 else lines


def head(columns: Sequence[Column]) -> Block:
    top = stacked(row(columns, [column.title for column in columns], NOTE))
    line = rule(top.height + 0.5, sum(column.width for column in columns))
    return Block(top.height + 2, [*top.marks, line], keep=True)


def table(
    columns: Sequence[Column],
    rows: Iterable[Sequence[Cell]],
    total: Sequence[str] = (),
    before: float = 0,
    gap: float = 0,
) -> list[Block]:
    """Rows under a head that is repeated on each page, `gap` apart, with an optional row of totals."""
    top, body = head(columns), []
    for cells in rows:
        if lines := row(columns, cells):
            lines[0].before = gap
            body += lines
    if total:
        lines = row(columns, total, CELL_BOLD if gap else None)
        lines[0].before = gap + 1.5
        lines[0].marks.append(rule(-0.75 - gap / 2, sum(column.width for column in columns), INK if gap else RULE))
        body += lines
    for block in body:
        block.repeat = (top,)
    return together([top, *body], before, 3)


def stacked(blocks: Iterable[Block]) -> Block:
    """One block that is never split."""
    marks: list[Mark] = []
    y = 0.0
    for block in blocks:
        y += block.before if marks else 0
        marks.append((0, y, block))
        y += block.height
    return Block(y, marks)


def beside(blocks: Sequence[Block], step: float, before: float = 0) -> Block:
    """Blocks side by side, their left edges `step` apart."""
    marks: list[Mark] = [(place * step, 0, block) for place, block in enumerate(blocks)]
    return Block(max(block.height for block in blocks), marks, before)


def in_columns(rows: Sequence[Block], count: int, step: float, most: int, top: Sequence[Block] = ()) -> list[Block]:
    """Rows that read down `count` columns, in bands of at most `most` rows, each column under its own `top`."""
    bands = []
    for start in range(0, len(rows), count * most):
        band = rows[start : start + count * most]
        deep = -(-len(band) // count)
        columns = [stacked([*top, *band[i : i + deep]]) for i in range(0, len(band), deep)]
        bands.append(beside(columns, step, 6 if start else 0))
    return bands
