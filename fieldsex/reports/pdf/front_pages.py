"""The catalogue's title page and its table of contents."""

import math
from collections.abc import Mapping, Sequence
from datetime import date

from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Spacer, Table

from fieldsex import __version__
from fieldsex.formatting import format_count
from fieldsex.records.site import Site
from fieldsex.reports.pdf.document import Bookmark
from fieldsex.reports.pdf.paragraphs import keep_with_next, make_paragraph, make_rule, set_text_style
from fieldsex.reports.pdf.typeface import (
    BODY_BOLD,
    BODY_GREY,
    CAPTION,
    CHAPTER,
    GREY,
    REGULAR,
    SMALL,
    SMALL_BOLD,
    SUBTITLE,
    TITLE,
    measure_text,
    shorten_text,
)
from fieldsex.reports.phrases import format_site_name

CATALOGUE_TITLE = "Catalogue of human remains"
_MAX_SITES_NAMED = 6
_MAX_COLUMNS, _COLUMN_GAP, _BAND_DEPTH = 6, 24.0, 10
_PAGE_NUMBER_WIDTH = 26.0
_GRID_STYLE = [
    ("FONT", (0, 0), (-1, -1), REGULAR, SMALL.fontSize, SMALL.leading),
    ("VALIGN", (0, 0), (-1, -1), "TOP"),
    *((f"{side}PADDING", (0, 0), (-1, -1), 0) for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")),
]


def format_site_line(site: Site) -> str:
    """Return a site's name, period and season, or nothing if it has none of them."""
    name = format_site_name(site) if site.name or site.code else ""
    return " · ".join(filter(None, (name, site.period, site.season)))


def lay_out_title_page(sites: Sequence[Site], burial_count: int) -> list[Flowable]:
    lines = map(format_site_line, sites) if len(sites) <= _MAX_SITES_NAMED else [format_count(len(sites), "site")]
    authors = list(dict.fromkeys(site.author for site in sites if site.author))[:_MAX_SITES_NAMED]
    today = date.today()
    imprint = f"{format_count(burial_count, 'burial')} · {today.day} {today:%B %Y} · fieldsex {__version__}"
    return [
        Spacer(0, 70),
        make_paragraph(CATALOGUE_TITLE, TITLE),
        Spacer(0, 6),
        make_rule(1.5),
        Spacer(0, 4),
        *(make_paragraph(line, SUBTITLE) for line in lines),
        *([Spacer(0, 10), make_paragraph("; ".join(authors), SUBTITLE)] if authors else []),
        make_paragraph(imprint, BODY_GREY),
        Spacer(0, 14),
    ]


def lay_out_contents(chapters: Mapping[Bookmark, Mapping[Bookmark, str]], width: float) -> list[Flowable]:
    """List each chapter, with the labels of its burials in columns beneath it."""
    flowables = keep_with_next(make_paragraph("Contents", CHAPTER))
    for chapter, burials in chapters.items():
        line = _ContentsLine(chapter, chapter.title, BODY_BOLD, width)
        line.spaceBefore, line.keepWithNext = 7, bool(burials)
        flowables.append(line)
        if burials:
            flowables += keep_with_next(make_paragraph("Each burial, with its page", CAPTION))
            flowables += _list_burials(burials, width)
    return flowables


def _list_burials(labels: Mapping[Bookmark, str], width: float) -> list[Flowable]:
    widest = max(measure_text(label, SMALL_BOLD) for label in labels.values())
    columns = max(1, min(_MAX_COLUMNS, int(width // (widest + _PAGE_NUMBER_WIDTH + _COLUMN_GAP + 4))))
    step = (width + _COLUMN_GAP) / columns
    lines = [_ContentsLine(target, label, SMALL_BOLD, step - _COLUMN_GAP) for target, label in labels.items()]
    widths = [step] * (columns - 1) + [step - _COLUMN_GAP]
    bands = []
    for start in range(0, len(lines), columns * _BAND_DEPTH):
        band = lines[start : start + columns * _BAND_DEPTH]
        depth = math.ceil(len(band) / columns)
        cells = [band[column * depth : (column + 1) * depth] or "" for column in range(columns)]
        bands.append(Table([cells], widths, style=_GRID_STYLE, spaceBefore=5))
    return bands


class _ContentsLine(Flowable):
    """A title, dots and a page number, which link to a bookmark.

    It is drawn after the last page. Platypus's own table of contents would set the whole catalogue twice.
    """

    def __init__(self, target: Bookmark, title: str, style: ParagraphStyle, width: float) -> None:
        super().__init__()
        self.target, self.text_style, self.width, self.height = target, style, width, style.leading
        self.title = shorten_text(title, style, width - _PAGE_NUMBER_WIDTH)

    def draw(self) -> None:
        self.canv.draw_after_last_page(self._draw_text)
        self.canv.linkRect("", self.target.key, (0, 0, self.width, self.height), relative=1)

    def _draw_text(self, canvas: Canvas) -> None:
        page, style = str(self.target.page), self.text_style
        set_text_style(canvas, style)
        canvas.drawString(0, 2, self.title)
        canvas.setStrokeColor(GREY)
        canvas.setLineWidth(0.5)
        canvas.setDash([0.5, 2])
        canvas.line(measure_text(self.title, style) + 3, 2, self.width - measure_text(page, style) - 3, 2)
        set_text_style(canvas, SMALL if self.target.is_entry else style)
        canvas.drawRightString(self.width, 2, page)
