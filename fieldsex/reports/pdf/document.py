"""The pages of a PDF: margins, running heads, page numbers and bookmarks around what Platypus sets."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

from reportlab import rl_config
from reportlab.platypus import BaseDocTemplate, Flowable, Frame, PageTemplate

from fieldsex import __version__
from fieldsex.files import write_atomically
from fieldsex.formatting import join_first_few, make_printable
from fieldsex.progress import checkpoint
from fieldsex.reports.file_kinds import find_paper_size
from fieldsex.reports.pdf.fast_canvas import FastCanvas
from fieldsex.reports.pdf.paragraphs import set_text_style
from fieldsex.reports.pdf.typeface import (
    LIGHT_GREY,
    NOTE,
    REGULAR,
    SMALL,
    record_replaced_characters,
    shorten_text,
)

rl_config.useA85 = 0  # text-safe streams are a quarter larger and slow to encode
_SIDE_MARGIN, _TOP_MARGIN, _BOTTOM_MARGIN = 62.0, 66.0, 62.0  # wide enough at either side for a binding
_MAX_TITLE_LENGTH = 200  # in bookmarks and warnings


class Bookmark(Flowable):
    """An invisible mark before a heading, for the outline, the contents and the running head.

    Level 0 is the top of the outline. Pages are numbered from the first bookmark on.
    """

    def __init__(self, key: str, title: str, level: int = 0, is_entry: bool = False) -> None:
        super().__init__()
        self.key, self.title, self.level, self.is_entry = key, title, level, is_entry
        self.page = 0  # known once it is placed

    def draw(self) -> None:
        self.canv.bookmarkHorizontal(self.key, 0, 8)
        self.canv.addOutlineEntry(_clean_title(self.title), self.key, self.level, closed=self.level > 0)


class Document(BaseDocTemplate):
    """A PDF with one column of text, `width` points wide. Call `write` once."""

    def __init__(self, title: str, paper: str, running_title: str = "") -> None:
        super().__init__(
            None,
            pagesize=find_paper_size(paper),
            leftMargin=_SIDE_MARGIN,
            rightMargin=_SIDE_MARGIN,
            topMargin=_TOP_MARGIN,
            bottomMargin=_BOTTOM_MARGIN,
            title=_clean_title(title),
            author="",
            subject="",
            creator=f"fieldsex {__version__}",
            initialFontName=REGULAR,
            pageCompression=1,
        )
        frame = Frame(self.leftMargin, self.bottomMargin, self.width, self.height, 0, 0, 0, 0)
        self.addPageTemplates(PageTemplate(frames=[frame]))
        self._running_title = running_title or title
        self._story: list[Flowable] = []
        self._sections: Iterator[list[Flowable]] = iter(())
        self._front_pages: int | None = None  # how many stand before page 1
        self._bookmarks_on_page: list[Bookmark] = []
        self._page_has_content = False
        self._continued: Bookmark | None = None  # the chapter or entry that runs on from the page before
        self._last_queued: Bookmark | None = None
        self._replaced_characters: dict[Bookmark | None, list[str]] = {}

    def write(self, path: Path, sections: Iterable[list[Flowable]]) -> list[str]:
        """Write the file whole or not at all, and return a warning for each place where the font lacked a character.

        Sections are asked for one at a time, so that a large catalogue is never held in memory as flowables.
        """
        self._sections = iter(sections)
        self.filterFlowables(self._story)
        with write_atomically(path) as scratch, scratch.open("wb") as output, TemporaryFile() as spool:
            self.build(self._story, output, partial(FastCanvas, spool=spool))
        return [_warn_of_characters(*place) for place in self._replaced_characters.items()]

    def filterFlowables(self, flowables: list[Flowable]) -> None:
        """Queue more sections before the story runs out. Platypus calls this before it sets each flowable."""
        while flowables is self._story and (len(flowables) < 2 or flowables[-1].getKeepWithNext()):
            with record_replaced_characters() as characters:
                section = next(self._sections, None)
            if section is None:
                return
            flowables += section
            bookmarks = (flowable for flowable in reversed(section) if isinstance(flowable, Bookmark))
            self._last_queued = next(bookmarks, self._last_queued)
            if characters:
                self._replaced_characters.setdefault(self._last_queued, []).extend(characters)

    def afterFlowable(self, flowable: Flowable) -> None:
        """Note the page of each bookmark, and whether the page opens with one."""
        checkpoint()
        if not isinstance(flowable, Bookmark):
            self._page_has_content |= getattr(flowable, "height", 0) > 0
            return
        if self._front_pages is None:
            self._front_pages = self.page - 1
            if self._front_pages:
                self.canv.addPageLabel(0, "ROMAN_LOWER")
                self.canv.addPageLabel(self._front_pages, "ARABIC", 1)
                self.canv.showOutline()
        flowable.page = self.page - self._front_pages
        if not self._page_has_content:
            self._continued = None
        self._bookmarks_on_page.append(flowable)

    def afterPage(self) -> None:
        """Draw the running head and the page number."""
        bookmarks = [self._continued, *self._bookmarks_on_page] if self._continued else self._bookmarks_on_page
        if self.page > 1:
            self._draw_running_head(bookmarks)
        if self._front_pages is not None:
            set_text_style(self.canv, SMALL)
            self.canv.drawCentredString(self.pagesize[0] / 2, _BOTTOM_MARGIN - 28, str(self.page - self._front_pages))
        self._continued = bookmarks[-1] if bookmarks else None
        self._bookmarks_on_page, self._page_has_content = [], False

    def _draw_running_head(self, bookmarks: list[Bookmark]) -> None:
        """Print the document's title, and the first and last entries or chapters on the page."""
        if bookmarks and bookmarks[-1].is_entry:
            bookmarks = [bookmark for bookmark in bookmarks if bookmark.is_entry]
        titles = dict.fromkeys(bookmark.title for bookmark in bookmarks[:1] + bookmarks[-1:])
        span = " – ".join(shorten_text(title, NOTE, self.width * 0.24) for title in titles)
        canvas, left, top = self.canv, self.leftMargin, self.bottomMargin + self.height
        set_text_style(canvas, NOTE)
        canvas.drawString(left, top + 28, shorten_text(self._running_title, NOTE, self.width * 0.48))
        if span != self._running_title:
            canvas.drawRightString(left + self.width, top + 28, span)
        if self._continued and self._continued.is_entry:
            canvas.drawString(left, top + 7, f"{shorten_text(self._continued.title, NOTE, self.width - 60)}, continued")
        canvas.setStrokeColor(LIGHT_GREY)
        canvas.setLineWidth(0.4)
        canvas.line(left, top + 23, left + self.width, top + 23)


def _clean_title(title: str) -> str:
    return make_printable(title[:_MAX_TITLE_LENGTH])


def _warn_of_characters(bookmark: Bookmark | None, characters: list[str]) -> str:
    place = f"{_clean_title(bookmark.title)}, page {bookmark.page}" if bookmark else "The title page"
    names = (
        f"{make_printable(character)} (U+{ord(character):04X})".lstrip() for character in dict.fromkeys(characters)
    )
    return f"{place}: the PDF's font cannot print {join_first_few(names, 8)}, so the code stands in its place."
