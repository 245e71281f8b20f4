"""The bundled typeface, the styles and colours of text, and what becomes of a character that it cannot print."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from pathlib import Path

from reportlab.lib.colors import Color
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import getFont, registerFont, registerFontFamily, stringWidth
from reportlab.pdfbase.ttfonts import TTFont

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"
for _name in (REGULAR, BOLD):
    _font = TTFont(_name, Path(__file__).with_name("fonts") / f"{_name}.ttf")
    _font.stringWidth = lru_cache(maxsize=5_000)(_font.stringWidth)  # a paragraph measures each of its words
    registerFont(_font)
registerFontFamily(REGULAR, REGULAR, BOLD)

BLACK, GREY, WHITE = Color(0, 0, 0), Color(0.26, 0.26, 0.28), Color(1, 1, 1)
LIGHT_GREY, PALE_GREY, ACCENT = Color(0.68, 0.68, 0.7), Color(0.93, 0.93, 0.94), Color(0.1, 0.22, 0.36)
# The sexes differ in lightness as well as in hue, so that they stay apart in greyscale.
MALE, FEMALE, PALE_FEMALE = Color(0.16, 0.31, 0.48), Color(0.72, 0.42, 0.1), Color(0.96, 0.8, 0.56)


def _define_style(
    name: str, size: float, leading: float, font: str = REGULAR, colour: Color = BLACK, **options: float
) -> ParagraphStyle:
    return ParagraphStyle(
        name, fontName=font, fontSize=size, leading=leading, textColor=colour, allowWidows=0, **options
    )


TITLE = _define_style("title", 24, 30, BOLD, ACCENT)
SUBTITLE = _define_style("subtitle", 12, 17, spaceBefore=2)
CHAPTER = _define_style("chapter", 15, 20, BOLD, ACCENT, spaceBefore=26)
SECTION = _define_style("section", 10, 14, BOLD, ACCENT, spaceBefore=15, keepWithNext=True)
BODY = _define_style("body", 8.5, 12.5, spaceBefore=4)
BODY_BOLD = _define_style("body bold", 8.5, 12.5, BOLD, spaceBefore=4)
BODY_GREY = _define_style("body grey", 8.5, 12.5, colour=GREY, spaceBefore=8)
SMALL = _define_style("small", 7.2, 9.8)
SMALL_BOLD = _define_style("small bold", 7.2, 9.8, BOLD)
TABLE_TITLE = _define_style("table title", 7.2, 9.8, BOLD, spaceBefore=9)
LABEL = _define_style("label", 6.8, 9.8, BOLD, GREY)
NOTE = _define_style("note", 6.8, 9.5, colour=GREY)
TINY = _define_style("tiny", 5.8, 7, colour=GREY)
REFERENCE = _define_style("reference", 7.5, 10.5, leftIndent=14, firstLineIndent=-14, spaceBefore=2.5)
CAPTION = _define_style("caption", 6.8, 9.5, colour=GREY, spaceBefore=3, spaceAfter=3)

_INVISIBLE = re.compile("[\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_is_usual_text = re.compile("[ -~\xa0·–±×]*").fullmatch  # which needs no preparing
_replaced_characters: ContextVar[list[str]] = ContextVar("replaced_characters")


@contextmanager
def record_replaced_characters() -> Iterator[list[str]]:
    """Collect the characters that `prepare_text` replaces within this block, so that the user can be warned."""
    characters: list[str] = []
    token = _replaced_characters.set(characters)
    try:
        yield characters
    finally:
        _replaced_characters.reset(token)


def prepare_text(text: str) -> str:
    """Return the text as it will be printed. A character that the typeface lacks becomes its code: [U+4E2D]."""
    if _is_usual_text(text):
        return text
    text = _INVISIBLE.sub("", unicodedata.normalize("NFC", text)).replace("\t", " ")
    text = "\n".join(text.splitlines())
    if missing := [character for character in dict.fromkeys(text) if not _can_print(character)]:
        _replaced_characters.get([]).extend(missing)
        return text.translate({ord(character): f"[U+{ord(character):04X}]" for character in missing})
    return text


@cache
def _can_print(character: str) -> bool:
    if unicodedata.bidirectional(character) in ("R", "AL"):
        return False  # Arabic and Hebrew have glyphs, but would come out unjoined and backwards
    code = ord(character)
    has_glyph = 32 <= code <= 0xFFFF and all(code in getFont(name).face.charToGlyph for name in (REGULAR, BOLD))
    return has_glyph or character == "\n"


@lru_cache(maxsize=10_000)
def measure_text(text: str, style: ParagraphStyle) -> float:
    """Return the width of one line of prepared text, in points."""
    return float(stringWidth(text, style.fontName, style.fontSize))


def shorten_text(text: str, style: ParagraphStyle, width: float) -> str:
    """Prepare a text as one line that fits the width, for a place that only points to the full text."""
    text = " ".join(prepare_text(text).split())
    if measure_text(text, style) <= width:
        return text
    text = text[: int(width)]  # no letter is narrower than a point
    while text and measure_text(f"{text}…", style) > width:
        text = text[:-1]
    return f"{text.rstrip()}…"
