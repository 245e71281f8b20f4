"""A canvas for thousands of pages. It encodes each recurring text once, and keeps no finished page in memory."""

import zlib
from collections.abc import Callable
from threading import Lock
from typing import IO, Any

from reportlab.pdfbase.pdfdoc import PDFDictionary, PDFDocument, PDFName, PDFObject, PDFPage, PDFStream
from reportlab.pdfgen.canvas import Canvas

from fieldsex.progress import checkpoint

_MAX_REMEMBERED_TEXTS = 10_000
_FONT_LOCK = Lock()  # reportlab reads a font file through one cursor, which all documents share

_Drawing = Callable[[Canvas], None]


class FastCanvas(Canvas):
    """It draws plain strings as `Canvas` does, but ignores options for spacing and for the direction of writing.

    Finished pages wait in the file `spool` until the PDF is saved to `output`.
    """

    def __init__(self, output: IO[bytes], spool: IO[bytes], **options: Any) -> None:
        super().__init__(output, **options)
        self._output, self._spool = output, spool
        self._forms = PDFDictionary({})  # one list for all pages: each page's own would take 4 kB
        self._encoded: dict[tuple[str, str, float], tuple[str, float]] = {}
        self._postponed: dict[int, list[tuple[tuple[float, float], _Drawing]]] = {}  # by page, each with its origin

    def draw_after_last_page(self, draw: _Drawing) -> None:
        """Have something drawn at the present origin once all pages are set, such as the number of a later page."""
        self._postponed.setdefault(self.getPageNumber(), []).append((self.absolutePosition(0, 0), draw))

    def showPage(self) -> None:
        if self.getPageNumber() in self._postponed:
            self.doForm(f"postponed-{self.getPageNumber()}")
        super().showPage()
        page = self._doc.Pages.pages[-1]
        page.Contents, page.stream = self._doc.Reference(_SpooledPage(page, self._spool, self._output)), None
        if page.XObjects:
            self._forms.dict.update(page.XObjects.dict)
            page.XObjects = self._doc.Reference(self._forms)

    def save(self) -> None:
        for page, drawings in self._postponed.items():
            self.beginForm(f"postponed-{page}")
            for origin, draw in drawings:
                self.saveState()
                self.translate(*origin)
                draw(self)
                self.restoreState()
            self.endForm()
        self._postponed.clear()
        self._encoded.clear()
        with _FONT_LOCK:
            super().save()

    def _encode(self, text: str) -> tuple[str, float]:
        """Return the PDF code that shows the text at the origin in the current font, and the text's width."""
        key = text, self._fontname, self._fontsize
        if (encoded := self._encoded.get(key)) is None:
            if len(self._encoded) > _MAX_REMEMBERED_TEXTS:
                self._encoded.clear()
            text_object = self.beginText()
            text_object.textLine(text)
            encoded = self._encoded[key] = text_object.getCode(), self.stringWidth(text)
        return encoded

    def drawString(self, x: float, y: float, text: str, *_: Any, **__: Any) -> None:
        self._draw_text(x, y, text, 0)

    def drawRightString(self, x: float, y: float, text: str, *_: Any, **__: Any) -> None:
        self._draw_text(x, y, text, 1)

    def drawCentredString(self, x: float, y: float, text: str, *_: Any, **__: Any) -> None:
        self._draw_text(x, y, text, 0.5)

    def _draw_text(self, x: float, y: float, text: str, share_left_of_x: float) -> None:
        if text:
            code, width = self._encode(text)
            self.addLiteral(f"q 1 0 0 1 {x - width * share_left_of_x:.2f} {y:.2f} cm {code} Q")


class _SpooledPage(PDFObject):
    """The compressed contents of a page, which are read back from the spool only as they are saved."""

    def __init__(self, page: PDFPage, spool: IO[bytes], output: IO[bytes]) -> None:
        self._page, self._spool, self._output, self._start = page, spool, output, spool.tell()
        self._length = spool.write(zlib.compress(page.stream.encode(), 3))

    def format(self, document: PDFDocument) -> bytes:
        checkpoint()
        # reportlab gathers the whole file and writes it at the end. Write what it has so far, and leave it the rest.
        gathered = document.__accum__.strings
        self._output.writelines(gathered)
        gathered.clear()
        self._page.Resources = None  # made for saving the page, which came just before
        self._spool.seek(self._start)
        stream = PDFStream(PDFDictionary({"Filter": PDFName("FlateDecode")}), self._spool.read(self._length))
        return bytes(stream.format(document))
