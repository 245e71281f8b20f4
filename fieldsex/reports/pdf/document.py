"""Pouring blocks onto pages, and writing the pages as a PDF with running heads, bookmarks and links."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from itertools import groupby
from pathlib import Path
from threading import Lock

from reportlab import rl_config
from reportlab.pdfgen.canvas import Canvas

from fieldsex import __version__
from fieldsex.files import write_atomically
from fieldsex.formatting import join_first_few, make_printable
from fieldsex.reports.formats import find_paper_size
from fieldsex.reports.pdf.blocks import Block, Heading, Link, Mark, rule, text
from fieldsex.reports.pdf.type import CELL, NOTE, Style, font, printed, shortened

rl_config.useA85 = 0  # text-safe streams are a quarter larger and slow to encode
_SIDE, _TOP, _BOTTOM = 62.0, 66.0, 62.0  # margins, wide enough at either side for a binding
_REMEMBERED = 20_000  # texts
_SUBSETTING = Lock()  # reportlab reads a font through one shared cursor


@dataclass
class _Page:
    name: str  # its printed number
    running: Heading | None  # the heading in force at its top
    open: bool = True  # its blocks are still being placed
    pen: str = ""  # the operators that set the colour and font now in force
    operators: list[str] = field(default_factory=list)
    headings: list[tuple[float, Heading]] = field(default_factory=list)
    links: list[tuple[tuple[float, float, float, float], Heading]] = field(default_factory=list)


class Document:
    """Call `add` with the body, then `save`. `width` is the room that blocks have."""

    def __init__(self, title: str, paper: str) -> None:
        self.title = title
        self._size = find_paper_size(paper)
        self.width, self.height = self._size[0] - 2 * _SIDE, self._size[1] - _TOP - _BOTTOM
        self.headings: list[Heading] = []
        self._canvas = Canvas(BytesIO(), self._size, pageCompression=1, initialFontName=font(False).fontName)
        self._pages: list[_Page] = []
        self._y = 0.0
        self._shown: dict[tuple[str, Style], tuple[str, str]] = {}
        self._lacking: dict[str, dict[str, None]] = {}  # place: characters
        self._running: Heading | None = None
        self._front = False

    def add(self, blocks: Iterable[Block]) -> None:
        for run in _runs(blocks):
            tall = sum(block.before + block.height for block in run)
            if not self._pages or run[0].new_page or self.height - self._y < tall <= self.height:
                self._turn(run[0])
                self._pages[-1].running = next((block.heading for block in run if block.heading), self._running)
            for block in run:
                if self._y and self._y + block.before + block.height > self.height + 0.01:
                    self._turn(block)
                self._place(block, block.before if self._y else 0)

    def save(self, path: Path, front: Iterable[Block] = ()) -> list[str]:
        """Write the file, with `front` before page 1, and return a warning for each place that the font failed."""
        body, self._pages, self._running, self._front = self._pages, [], None, True
        self.add(front)
        canvas = self._canvas
        canvas.setTitle(_outline_text(self.title))
        canvas.setAuthor("")
        canvas.setSubject("")
        canvas.setCreator(f"fieldsex {__version__}")
        if self._pages:
            canvas.addPageLabel(0, "ROMAN_LOWER")
            canvas.addPageLabel(len(self._pages), "ARABIC", 1)
            canvas.showOutline()
        for number, page in enumerate(self._pages + body):
            page.open = False
            if number:
                self._furnish(page)
            if body and number >= len(self._pages):
                self._draw(page, text(self.width / 2, self.height + 28, page.name, CELL, 0.5), 0, 0)
            self._write(page)
        with _SUBSETTING:
            content = canvas.getpdfdata()
        with write_atomically(path) as scratch:
            scratch.write_bytes(content)
        return [_warning(place, list(characters)) for place, characters in self._lacking.items()]

    def _turn(self, first: Block) -> None:
        for full in self._pages[-1:]:
            full.operators[:] = ["\n".join(full.operators)]  # far less memory than its many short strings
        if len(self._shown) > _REMEMBERED:
            self._shown.clear()
        name = "" if self._front else str(len(self._pages) + 1)
        self._pages.append(_Page(name, first.heading or self._running))
        self._y = 0
        for block in first.repeat:
            self._place(block, 0)

    def _place(self, block: Block, space: float) -> None:
        page = self._pages[-1]
        self._y += space
        if block.heading:
            self._running, block.heading.page = block.heading, len(self._pages)
            self.headings.append(block.heading)
            page.headings.append((self._y, block.heading))
        self._draw(page, (0, self._y, block), 0, 0)
        self._y += block.height

    def _draw(self, page: _Page, mark: Mark, left: float, top: float) -> None:
        x, y, what = mark
        x, y = x + left, y + top
        if isinstance(what, Block):
            for inner in what.marks:
                self._draw(page, inner, x, y)
            return
        x, y = x + _SIDE, self._size[1] - _TOP - y
        if isinstance(what, Link):
            page.links.append(((x, y - CELL.leading, x + what.width, y), what.target))
        elif isinstance(what, str):
            page.operators.append(f"q 1 0 0 1 {x:.2f} {y:.2f} cm {what} Q")
        else:
            pen, shown = self._shown.get(what) or self._show(page, *what)
            page.operators.append(f"BT {x:.2f} {y:.2f} Td {pen * (pen != page.pen)}{shown}")
            page.pen = "" if " Tf " in shown else pen

    def _show(self, page: _Page, words: str, style: Style) -> tuple[str, str]:
        """The operators that choose a text's pen, and those that print it. Most texts recur, and are encoded once."""
        legible = words
        if not (words.isascii() and words.isprintable()):
            legible = "".join([printed(character, style.bold) for character in words])
        encoder = self._canvas.beginText()
        encoder.setFont(font(style.bold).fontName, style.size, 0)
        encoder.textOut(legible or " ")
        face, bracket, shown = encoder.getCode().partition(" Tm ")[2].partition("(")
        operators = f"{style.colour} rg {face}", bracket + shown
        if legible == words:
            self._shown[words, style] = operators
        elif page.open:
            where = self._running.title if self._running else "The title page"
            lacking = self._lacking.setdefault(f"{where}, page {page.name}" if page.name else where, {})
            lacking.update(dict.fromkeys(c for c in words if printed(c, style.bold) != c))
        return operators

    def _furnish(self, page: _Page) -> None:
        """The running head: the title, and what the page starts and ends with."""
        titles = [heading.title for heading in (page.running, *(heading for _, heading in page.headings)) if heading]
        if page.headings and page.headings[-1][1].level:
            titles = [h.title for h in (page.running, *(h for _, h in page.headings)) if h and h.level > 0]
        ends = [shortened(title, NOTE, self.width * 0.24) for title, _ in groupby(titles[:1] + titles[-1:])]
        left = text(0, -24, shortened(self.title, NOTE, self.width * 0.48), NOTE)
        marks = [left, text(self.width, -24, " – ".join(ends) * (ends != [self.title]), NOTE, 1), rule(-19, self.width)]
        self._draw(page, (0, 0, Block(0, marks)), 0, 0)

    def _write(self, page: _Page) -> None:
        canvas = self._canvas
        canvas.addLiteral("\n".join(page.operators))
        page.operators.clear()
        for y, heading in page.headings:
            canvas.bookmarkPage(str(id(heading)), "XYZ", top=self._size[1] - _TOP - y + 8)
            canvas.addOutlineEntry(_outline_text(heading.title), str(id(heading)), heading.level, heading.level > 0)
        for area, heading in page.links:
            canvas.linkAbsolute("", str(id(heading)), area)
        canvas.showPage()


def _runs(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    """Blocks that belong on one page."""
    run: list[Block] = []
    for block in blocks:
        run.append(block)
        if not block.keep:
            yield run
            run = []
    if run:
        yield run


def _outline_text(title: str) -> str:
    return make_printable(title[:200])


def _warning(place: str, characters: Sequence[str]) -> str:
    named = join_first_few((f"{_outline_text(c)} (U+{ord(c):04X})".lstrip() for c in characters), 8)
    return f"{_outline_text(place)}: the PDF's font cannot print {named}, so the code stands in its place."
