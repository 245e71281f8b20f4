"""Paragraphs and headings as Platypus flowables. Lengths are in points, and no text is ever read as markup."""

from functools import cache
from typing import Any

from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, HRFlowable, Paragraph

from fieldsex.reports.content import Aside, Strong
from fieldsex.reports.pdf.typeface import ACCENT, BODY, CHAPTER, NOTE, SECTION, SMALL, SMALL_BOLD, prepare_text


def make_paragraph(text: str, style: ParagraphStyle = BODY) -> Paragraph:
    """Make a paragraph of plain text, which keeps its own line ends."""
    # Handing over ready-made fragments skips the markup parser, so nothing needs escaping. It is also much faster.
    words, line_break = _parse_sample_fragments(style)
    first, *others = prepare_text(text).strip().split("\n")
    fragments = [words.clone(text=first)]
    for line in others:
        fragments += [line_break.clone(), words.clone(text=line)]
    return Paragraph("", style, frags=fragments)


@cache
def _parse_sample_fragments(style: ParagraphStyle) -> list[Any]:
    """Return reportlab's fragments for some words and for a line break in this style."""
    return list(Paragraph("words<br/>", style).frags[:2])


def choose_style(text: str) -> ParagraphStyle:
    """Return the style of a text in a table or an entry."""
    if isinstance(text, Aside):
        return NOTE
    return SMALL_BOLD if isinstance(text, Strong) else SMALL


def make_chapter_title(title: str) -> list[Flowable]:
    return [make_paragraph(title, CHAPTER), make_rule(1)]


def make_section_title(title: str) -> Flowable:
    return make_paragraph(title, SECTION)


def make_rule(thickness: float) -> Flowable:
    return HRFlowable("100%", thickness, "butt", ACCENT, spaceBefore=1, spaceAfter=4)


def keep_with_next(*flowables: Flowable) -> list[Flowable]:
    """Keep these on one page with each other and with whatever follows them."""
    for flowable in flowables:
        vars(flowable)["keepWithNext"] = True  # a Drawing refuses this as an attribute
    return list(flowables)


def set_text_style(canvas: Canvas, style: ParagraphStyle) -> None:
    canvas.setFont(style.fontName, style.fontSize)
    canvas.setFillColor(style.textColor)
