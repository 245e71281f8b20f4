"""Laying out a burial's entry: its heading, and each part beside a label in the margin."""

from collections.abc import Iterable

from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable, Table

from fieldsex.reports.burial_text import describe_burial, summarise_burial
from fieldsex.reports.content import Content
from fieldsex.reports.pdf.paragraphs import choose_style, make_paragraph, make_rule, set_text_style
from fieldsex.reports.pdf.table_layout import lay_out_table
from fieldsex.reports.pdf.typeface import LABEL, REGULAR, SMALL, measure_text, prepare_text, shorten_text
from fieldsex.results import Assessment

_LABEL_WIDTH = 62.0
_HEADING_STYLE = [
    ("FONT", (0, 0), (-1, -1), REGULAR, SMALL.fontSize, SMALL.leading),
    ("ALIGN", (1, 0), (1, 0), "RIGHT"),
    *((f"{side}PADDING", (0, 0), (-1, -1), 0) for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")),
    ("BOTTOMPADDING", (1, 0), (1, 0), 1.5),
]


def lay_out_entry(assessment: Assessment, title: str, title_style: ParagraphStyle, width: float) -> list[Flowable]:
    facts = prepare_text(summarise_burial(assessment))
    facts_width = measure_text(facts, SMALL) + 12
    cells = [[make_paragraph(title, title_style), facts]]
    flowables = [Table(cells, [width - facts_width, facts_width], style=_HEADING_STYLE, splitInRow=40), make_rule(0.7)]
    for label, contents in describe_burial(assessment):
        flowables += lay_out_part(label, [one for one in contents if isinstance(one, Content)], width)
    return flowables


def lay_out_part(label: str, contents: Iterable[Content], width: float) -> list[Flowable]:
    """Indent the contents, and put the label in the margin beside the first of them."""
    flowables = []
    for content in contents:
        if isinstance(content, str):
            flowables.append(make_paragraph(content, choose_style(content)))
        else:
            flowables += lay_out_table(content, width - _LABEL_WIDTH)
    label = shorten_text(label, LABEL, _LABEL_WIDTH - 3)
    return [_Indented(flowable, "" if index else label) for index, flowable in enumerate(flowables)]


class _Indented(Flowable):
    """A flowable that is moved in from the margin. If it is split over pages, the label stays with its first piece."""

    def __init__(self, content: Flowable, label: str) -> None:
        super().__init__()
        self.content, self.label = content, label
        self.keepWithNext = content.getKeepWithNext()
        self.spaceBefore = 4.5 if label else max(content.getSpaceBefore(), 1.5)

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        self.width, self.height = width, self.content.wrapOn(self.canv, width - _LABEL_WIDTH, height)[1]
        return self.width, self.height

    def split(self, width: float, height: float) -> list[Flowable]:
        pieces = self.content.splitOn(self.canv, width - _LABEL_WIDTH, height)
        return [_Indented(piece, "" if index else self.label) for index, piece in enumerate(pieces)]

    def draw(self) -> None:
        if self.label:
            set_text_style(self.canv, LABEL)
            self.canv.drawString(0, self.height - SMALL.fontSize, self.label)
        self.content.drawOn(self.canv, _LABEL_WIDTH, 0)
