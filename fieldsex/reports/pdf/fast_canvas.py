"""A canvas for thousands of pages: it encodes each recurring text once, and compresses each page as it is finished."""

import zlib
from typing import Any

from reportlab.pdfbase.pdfdoc import PDFDictionary, PDFName, PDFStream
from reportlab.pdfgen.canvas import Canvas

_MAX_REMEMBERED_TEXTS = 20_000


class FastCanvas(Canvas):
    """It draws plain strings as `Canvas` does, but ignores options for spacing and for the direction of writing."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._encoded: dict[tuple[str, str, float], tuple[str, float]] = {}

    def showPage(self) -> None:
        """reportlab would hold every page as text until the end, which takes five times the memory."""
        super().showPage()
        page = self._doc.Pages.pages[-1]
        packed = zlib.compress(page.stream.encode("utf-8"), 3)
        page.Contents, page.stream = PDFStream(PDFDictionary({"Filter": PDFName("FlateDecode")}), packed), None

    def _encode(self, text: str) -> tuple[str, float]:
        """Return the PDF code that shows the text at the origin in the current font, and the text's width."""
        key = text, self._fontname, self._fontsize
        if key not in self._encoded:
            if len(self._encoded) > _MAX_REMEMBERED_TEXTS:
                self._encoded.clear()
            text_object = self.beginText()
            text_object.textLine(text)
            self._encoded[key] = text_object.getCode(), self.stringWidth(text)
        return self._encoded[key]

    def drawString(self, x: float, y: float, text: str, *_: Any, **__: Any) -> None:
        if text:
            self.addLiteral(f"q 1 0 0 1 {x:.2f} {y:.2f} cm {self._encode(text)[0]} Q")

    def drawRightString(self, x: float, y: float, text: str, *_: Any, **__: Any) -> None:
        self.drawString(x - self._encode(text)[1], y, text)

    def drawCentredString(self, x: float, y: float, text: str, *_: Any, **__: Any) -> None:
        self.drawString(x - self._encode(text)[1] / 2, y, text)
