"""The bundled typeface: its styles, the width of a text, and breaking a text into lines.

A character that the face cannot print is measured, and later printed, as its code: [U+4E2D].
"""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont

Colour = str  # red, green and blue from 0 to 1, as PDF writes them
INK, GREY, RULE, TINT, WHITE = "0 0 0", ".36 .36 .38", ".68 .68 .7", ".93 .93 .94", "1 1 1"
# The sexes differ in lightness as well as in hue, so that they stay apart in greyscale.
ACCENT, MALE, FEMALE, PALE_FEMALE = ".1 .22 .36", ".16 .31 .48", ".72 .42 .1", ".96 .8 .56"


class Style(NamedTuple):
    size: float
    leading: float
    bold: bool = False
    colour: Colour = INK


TITLE = Style(24, 30, True, ACCENT)
SUBTITLE = Style(12, 17)
CHAPTER = Style(15, 20, True, ACCENT)
SECTION = Style(10, 14, True, ACCENT)
BODY = Style(8.5, 12.5)
BODY_BOLD = Style(8.5, 12.5, True)
CELL = Style(7.5, 10)
CELL_BOLD = Style(7.5, 10, True)
SMALL = Style(7, 9.5)
LABEL = Style(6.8, 10, True, GREY)
NOTE = Style(6.8, 9.5, False, GREY)


@cache
def font(bold: bool) -> TTFont:
    name = "DejaVuSans-Bold" if bold else "DejaVuSans"
    face = TTFont(name, Path(__file__).with_name("fonts") / f"{name}.ttf")
    registerFont(face)
    return face


@cache
def printed(character: str, bold: bool) -> str:
    """The character, or its code. Arabic and Hebrew have glyphs, but would come out unjoined and backwards."""
    code = ord(character)
    known = 32 <= code <= 0xFFFF and code in font(bold).face.charToGlyph
    return character if known and unicodedata.bidirectional(character) not in ("R", "AL") else f"[U+{code:04X}]"


@cache
def _advance(character: str, bold: bool) -> float:
    return sum(font(bold).face.charWidths[ord(glyph)] for glyph in printed(character, bold)) / 1000


@lru_cache(maxsize=20_000)
def _ems(word: str, bold: bool) -> float:
    return sum([_advance(character, bold) for character in word])


def text_width(text: str, style: Style) -> float:
    return _ems(text, style.bold) * style.size


def plain(text: str) -> str:
    """Accents joined to their letters, and no invisible formatting characters."""
    if text.isascii():
        return text
    return re.sub("[\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]", "", unicodedata.normalize("NFC", text))


@lru_cache(maxsize=20_000)
def wrap(text: str, style: Style, width: float) -> tuple[str, ...]:
    """Lines no wider than `width`. The text's own line ends are kept, and a word too long for a line is cut."""
    bold, room, space = style.bold, width / style.size + 1e-6, _advance(" ", style.bold)
    lines = []
    for paragraph in plain(text).replace("\t", " ").strip().splitlines():
        line: list[str] = []
        used = -space
        for word in filter(None, paragraph.split(" ")):
            wide = _ems(word, bold)
            if line and used + space + wide > room:
                lines.append(" ".join(line))
                line, used = [], -space
            if wide > room:
                *full, word = _cut(word, bold, room)
                lines += full
                wide = _ems(word, bold)
            line.append(word)
            used += space + wide
        if line:
            lines.append(" ".join(line))
    return tuple(lines)


def _cut(word: str, bold: bool, room: float) -> list[str]:
    pieces, start, used = [], 0, 0.0
    for place, character in enumerate(word):
        used += _advance(character, bold)
        if used > room and place > start:
            pieces.append(word[start:place])
            start, used = place, _advance(character, bold)
    return [*pieces, word[start:]]


def shortened(text: str, style: Style, width: float) -> str:
    """One line, for a place that only points to the full text."""
    text = " ".join(plain(text).split())
    if text_width(text, style) <= width + 1e-6:
        return text
    return _cut(text, style.bold, width / style.size - _advance("…", style.bold))[0].rstrip() + "…"
