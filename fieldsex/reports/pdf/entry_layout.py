"""Laying out a burial's entry: its heading, and each part beside a label in the margin."""

import math
from collections.abc import Iterable

from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable, Table

from fieldsex.reports.burial_text import PARTS_BESIDE_DIAGRAM, EntryPart, describe_burial, summarise_burial
from fieldsex.reports.content import EntryContent, SkeletonDiagram, Strong
from fieldsex.reports.pdf.diagrams import DentalFigure, ShadeKey, SkeletonFigure, describe_tooth_marks, list_dentitions
from fieldsex.reports.pdf.paragraphs import choose_style, keep_with_next, make_paragraph, make_rule, set_text_style
from fieldsex.reports.pdf.table_layout import lay_out_table
from fieldsex.reports.pdf.typeface import LABEL, NOTE, REGULAR, SMALL, measure_text, prepare_text, shorten_text
from fieldsex.results import Assessment

_LABEL_WIDTH = 62.0
_PART_GAP, _PERSON_GAP = 4.5, 12.0
_MAX_PARTS_KEPT_WITH_SKELETON = 4  # between an entry's heading and its first skeleton
_MAX_OVERHANG = 130.0  # how far below a skeleton the text beside it may run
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
    body = []
    for parts in _group_parts(describe_burial(assessment)):
        body += _lay_out_parts(parts, width)
    skeletons = [index for index, flowable in enumerate(body) if isinstance(flowable, _BesideFigure)]
    for index in filter(None, skeletons):
        body[index].spaceBefore = _PERSON_GAP
    if skeletons and skeletons[0] <= _MAX_PARTS_KEPT_WITH_SKELETON:
        keep_with_next(*flowables, *body[: skeletons[0]])
    return flowables + body


def _group_parts(parts: Iterable[EntryPart]) -> list[list[EntryPart]]:
    """Start a group at each person's heading line, and after the last part that may stand beside their skeleton."""
    groups: list[list[EntryPart]] = [[]]
    for label, contents in parts:
        if isinstance(contents[0], Strong) or (_find_skeleton(groups[-1]) and label not in PARTS_BESIDE_DIAGRAM):
            groups.append([])
        groups[-1].append((label, contents))
    return groups


def _find_skeleton(parts: Iterable[EntryPart]) -> SkeletonDiagram | None:
    diagrams = (content for _, contents in parts for content in contents if isinstance(content, SkeletonDiagram))
    return next((diagram for diagram in diagrams if diagram.bones), None)


def _lay_out_parts(parts: list[EntryPart], width: float) -> list[Flowable]:
    """If the parts have a skeleton, set it at the right, with as many of them beside it as there is room for."""
    flowables: list[Flowable] = []
    if diagram := _find_skeleton(parts):
        block = _BesideFigure(SkeletonFigure(diagram.bones, diagram.is_child), width)
        while parts and not block.is_full and block.add(lay_out_part(*parts[0], block.text_width)):
            parts = parts[1:]
        flowables.append(block)
    return flowables + [flowable for part in parts for flowable in lay_out_part(*part, width)]


def _lay_out_chart_and_key(diagram: SkeletonDiagram) -> list[Flowable]:
    figures = [make_paragraph(diagram.caption, SMALL)] if diagram.caption else []
    figures += [DentalFigure(diagram.teeth, is_milk) for is_milk in list_dentitions(diagram.teeth, diagram.is_child)]
    figures.append(ShadeKey())
    if marks := describe_tooth_marks(diagram.teeth):
        figures.append(make_paragraph(marks, NOTE))
    return [*keep_with_next(*figures[:-1]), figures[-1]]


def lay_out_part(label: str, contents: Iterable[EntryContent], width: float) -> list[Flowable]:
    """Indent the contents, and put the label in the margin beside the first of them."""
    flowables = []
    for content in contents:
        if isinstance(content, str):
            flowables.append(make_paragraph(content, choose_style(content)))
        elif isinstance(content, SkeletonDiagram):
            flowables += _lay_out_chart_and_key(content)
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
        self.spaceBefore = _PART_GAP if label else max(content.getSpaceBefore(), 1.5)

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


class _BesideFigure(Flowable):
    """A figure at the right, with a column of flowables to its left. It is never split over pages."""

    def __init__(self, figure: Flowable, width: float) -> None:
        super().__init__()
        self.figure, self.width, self.height, self.spaceBefore = figure, width, figure.height, _PART_GAP
        self.text_width = width - figure.width - 10
        self._column: list[tuple[Flowable, float]] = []  # each with the depth of its lower edge

    @property
    def is_full(self) -> bool:
        return bool(self.height > self.figure.height)

    def add(self, flowables: list[Flowable]) -> bool:
        """Add all the flowables to the column if they fit, and say whether they did."""
        depth, added = self._column[-1][1] if self._column else -_PART_GAP, []
        for flowable in flowables:
            depth += flowable.getSpaceBefore() + flowable.wrapOn(None, self.text_width, math.inf)[1]
            added.append((flowable, depth))
        if depth > self.figure.height + _MAX_OVERHANG:
            return False
        self._column += added
        self.height = max(self.height, depth)
        return True

    def draw(self) -> None:
        for flowable, depth in self._column:
            flowable.drawOn(self.canv, 0, self.height - depth)
        self.figure.drawOn(self.canv, self.width - self.figure.width, self.height - self.figure.height)
