"""The skeleton diagram and the dental chart, as vectors in black, grey and white.

They are drawn on the canvas and not as `Drawing`s, which would take minutes for a large catalogue. Whatever
recurs, such as a whole left hand, is stored in the file once, as a PDF form.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from functools import cache, lru_cache

from reportlab.pdfgen.canvas import Canvas
from reportlab.pdfgen.pathobject import PDFPathObject
from reportlab.platypus import Flowable

from fieldsex.anatomy import WHOLE
from fieldsex.anatomy.skeleton import Bone
from fieldsex.anatomy.teeth import TEETH, Jaw, ToothType, list_chart_row
from fieldsex.records.dentition import Tooth
from fieldsex.records.inventory import ABSENT, FRAGMENTS, is_present
from fieldsex.reports.pdf.paragraphs import set_text_style
from fieldsex.reports.pdf.skeleton_outlines import (
    CHILD_DROP,
    HALF_WIDTH,
    HEIGHT,
    INSET_LABELS,
    INSET_X,
    BonePiece,
    Point,
    list_piece_groups,
)
from fieldsex.reports.pdf.typeface import LABEL, NOTE, SMALL_BOLD, TINY, measure_text

TOOTH_STATE_MARKS = {
    "loose": "L",
    "root only": "R",
    "unerupted": "U",
    "erupting": "E",
    "lost after death": "/",
    "lost in life": "X",
    "never formed": "N",
}
_PRECISION = 10  # paths are stored in whole tenths of a unit, which keeps the file small


class Shade(Enum):
    """How a bone or a tooth is painted, with its name in the key."""

    PRESENT = "present"
    PARTLY = "in part"
    ABSENT = "absent"
    UNKNOWN = "not recorded or not observable"


_FILL_AND_OUTLINE = {  # from 0 for black to 1 for white
    Shade.PRESENT: (0.36, 0.0),
    Shade.PARTLY: (0.77, 0.0),
    Shade.ABSENT: (1.0, 0.0),
    Shade.UNKNOWN: (1.0, 0.35),
}


def choose_shade(piece: BonePiece, state: str) -> Shade:
    """Return the shade of one piece of a bone that is in this state of the inventory."""
    if state == WHOLE:
        return Shade.PRESENT
    if not is_present(state):
        return Shade.ABSENT if state == ABSENT else Shade.UNKNOWN
    found = set(state.split("+")).intersection(piece.landmarks)
    if len(found) == len(piece.landmarks):
        return Shade.PRESENT
    return Shade.PARTLY if found or state == FRAGMENTS else Shade.ABSENT


def _set_shade(canvas: Canvas, shade: Shade, unit: float = _PRECISION) -> None:
    fill, outline = _FILL_AND_OUTLINE[shade]
    canvas.setFillGray(fill)
    canvas.setStrokeGray(outline)
    canvas.setDash([0.45 * unit, 0.6 * unit] if shade is Shade.UNKNOWN else [])  # a pale line is lost in a photocopy


def _encode_outline(outline: Sequence[Point]) -> str:
    """Return the PDF code that fills and strokes an outline."""
    path = PDFPathObject()
    first, *rest = ((round(x * _PRECISION), round(y * _PRECISION)) for x, y in outline)
    path.moveTo(*first)
    for point in rest:
        path.lineTo(*point)
    path.close()
    return f"{path.getCode()} B*"


@cache
def _list_bones_and_codes(is_child: bool, group: int) -> tuple[list[Bone], list[str]]:
    pieces = list_piece_groups(is_child)[group]
    return [piece.bone for piece in pieces], [_encode_outline(piece.outline) for piece in pieces]


@lru_cache(maxsize=512)
def _sort_by_shade(is_child: bool, group: int, states: tuple[str | None, ...]) -> dict[Shade, list[str]]:
    """Return the code of each piece of a group, such as a hand, by its shade. `states` are those of their bones."""
    _, codes = _list_bones_and_codes(is_child, group)
    by_shade = defaultdict(list)
    for piece, code, state in zip(list_piece_groups(is_child)[group], codes, states, strict=True):
        by_shade[choose_shade(piece, state or "")].append(code)
    return by_shade


class SkeletonFigure(Flowable):
    """A skeleton with each bone shaded by its state. `scale` is in points to one of the outlines' units."""

    def __init__(self, states: Mapping[Bone, str], is_child: bool, scale: float = 1.1) -> None:
        super().__init__()
        self.states, self.is_child, self.scale = states, is_child, scale
        self.width, self.height = 2 * HALF_WIDTH * scale, HEIGHT * scale

    def draw(self) -> None:
        canvas = self.canv
        set_text_style(canvas, LABEL)
        canvas.translate(self.width / 2, self.height)
        for letter, x in (("R", -46), ("L", 46)):
            canvas.drawCentredString(x * self.scale, -86 * self.scale, letter)
        set_text_style(canvas, TINY)
        for name, y in INSET_LABELS.items():
            canvas.drawCentredString(INSET_X * self.scale, -(y + CHILD_DROP if self.is_child else y) * self.scale, name)
        canvas.scale(self.scale / _PRECISION, -self.scale / _PRECISION)
        for group in range(len(list_piece_groups(self.is_child))):
            bones, _ = _list_bones_and_codes(self.is_child, group)
            paths = _sort_by_shade(self.is_child, group, tuple(map(self.states.get, bones)))
            if len(paths) > 1:
                _draw_pieces(canvas, paths)
                continue
            name = f"{'child' if self.is_child else 'adult'}-{group}-{next(iter(paths)).name}"
            if not canvas.hasForm(name):
                reach = (HALF_WIDTH + 1) * _PRECISION
                canvas.beginForm(name, -reach, -_PRECISION, reach, (HEIGHT + 1) * _PRECISION)
                _draw_pieces(canvas, paths)
                canvas.endForm()
            canvas.doForm(name)


def _draw_pieces(canvas: Canvas, paths: Mapping[Shade, Iterable[str]]) -> None:
    canvas.setLineWidth(0.25 * _PRECISION)
    canvas.setLineJoin(1)
    for shade, shaded_paths in paths.items():
        _set_shade(canvas, shade)
        canvas.addLiteral("\n".join(shaded_paths))


class ShadeKey(Flowable):
    """One line that says what each shade means."""

    def __init__(self) -> None:
        super().__init__()
        self.width, self.height = 250, 12

    def draw(self) -> None:
        canvas = self.canv
        if not canvas.hasForm("shade-key"):
            canvas.beginForm("shade-key", -1, 0, self.width + 20, self.height)
            canvas.setLineWidth(0.3)
            left = 0.0
            for shade in Shade:
                _set_shade(canvas, shade, 1.5)
                canvas.rect(left, 2, 6, 6, fill=1)
                set_text_style(canvas, NOTE)
                canvas.drawString(left + 9, 2.6, shade.value)
                left += 17 + measure_text(shade.value, NOTE)
            canvas.endForm()
        canvas.doForm("shade-key")


_TOOTH_STEP, _JAW_HEIGHT, _CHART_MARGIN = 15.0, 34.0, 11.0
_BITE_GAP = 9.5  # from the line between the jaws to a crown, with the tooth's number in between
# Half of each kind of tooth, as (across, away from the bite): the crown, and then the roots.
_TOOTH_HALVES = {
    "I": (((0, 0), (3.4, 0), (3.4, 3), (2.2, 7)), ((2.2, 7), (1.5, 13), (0, 16))),
    "C": (((0, -0.4), (3.6, 2.2), (3.5, 4.4), (2.4, 7)), ((2.4, 7), (1.6, 14), (0, 17.5))),
    "P": (((0, 1), (1.8, 0), (4, 1.6), (3.9, 4.4), (2.7, 7)), ((2.7, 7), (1.8, 13), (0, 16))),
    "M": (((0, 1.1), (3, 0), (5.6, 1.2), (5.7, 4.2), (4.4, 7)), ((4.4, 7), (4.4, 12), (3, 15.5), (1.6, 11), (0, 9.5))),
}


def list_dentitions(teeth: Mapping[str, Tooth], is_child: bool) -> list[bool]:
    """Return `is_milk` for each set of teeth to chart: those with a recorded tooth, and a child's milk teeth."""
    recorded = {TEETH[number].is_milk for number in teeth}
    return sorted(recorded | {True} if is_child and teeth else recorded)


class DentalFigure(Flowable):
    """The permanent or the milk teeth, from the person's right to their left."""

    def __init__(self, teeth: Mapping[str, Tooth], is_milk: bool) -> None:
        super().__init__()
        self.teeth, self.is_milk = teeth, is_milk
        self.width, self.height = 16 * _TOOTH_STEP + 2 * _CHART_MARGIN, 2 * _JAW_HEIGHT + 8

    def draw(self) -> None:
        canvas, frame_name = self.canv, f"dental-frame-{int(self.is_milk)}"
        canvas.translate(self.width / 2, self.height / 2)
        if not canvas.hasForm(frame_name):
            self._define_frame(frame_name)
        canvas.doForm(frame_name)
        set_text_style(canvas, SMALL_BOLD)
        paths, caries = defaultdict(list), []
        for x, direction, kind in _place_teeth(self.is_milk):
            tooth = self.teeth.get(kind.number)
            for shade, path in zip(_choose_tooth_shades(tooth), _encode_tooth(kind, x, direction), strict=True):
                paths[shade].append(path)
            if tooth and tooth.state in TOOTH_STATE_MARKS:
                canvas.drawCentredString(x, direction * 31 - 2.6, TOOTH_STATE_MARKS[tooth.state])
            if tooth and tooth.caries == "present":
                caries.append((x * _PRECISION, direction * (_BITE_GAP + 3.7) * _PRECISION))
        canvas.scale(1 / _PRECISION, 1 / _PRECISION)
        _draw_pieces(canvas, paths)
        _set_shade(canvas, Shade.ABSENT)
        for centre in caries:
            canvas.circle(*centre, 1.8 * _PRECISION, fill=1)

    def _define_frame(self, name: str) -> None:
        """Store what every chart has: the teeth's numbers, the midline, and the letters of the sides."""
        canvas, places = self.canv, _place_teeth(self.is_milk)
        reach = max(x for x, _, _ in places) + _TOOTH_STEP / 2
        canvas.beginForm(name, -self.width / 2, -self.height / 2, self.width / 2, self.height / 2)
        set_text_style(canvas, TINY)
        for x, direction, kind in places:
            canvas.drawCentredString(x, direction * 4.6 - 2.1, kind.number)
        set_text_style(canvas, LABEL)
        canvas.drawRightString(-reach - 3, -2.4, "R")
        canvas.drawString(reach + 3, -2.4, "L")
        canvas.setLineWidth(0.4)
        canvas.lines([(-reach, 0, reach, 0), (0, -26, 0, 26)])
        canvas.endForm()


@cache
def _encode_tooth(kind: ToothType, x: float, direction: int) -> list[str]:
    """Return the code of the crown and of the root, in their place on the chart."""
    paths = []
    for half in _TOOTH_HALVES[kind.code.rstrip("123")[-1]]:
        outline = [*half, *((-across, away) for across, away in reversed(half))]
        paths.append(_encode_outline([(x + across, direction * (_BITE_GAP + away)) for across, away in outline]))
    return paths


@cache
def _place_teeth(is_milk: bool) -> list[tuple[float, int, ToothType]]:
    """Return each tooth with its distance from the midline, and 1 for the upper jaw or -1 for the lower."""
    jaws: dict[Jaw, int] = {"upper": 1, "lower": -1}
    places = []
    for jaw, direction in jaws.items():
        row = list_chart_row(jaw, is_milk)
        places += [((index + 0.5 - len(row) / 2) * _TOOTH_STEP, direction, kind) for index, kind in enumerate(row)]
    return places


def _choose_tooth_shades(tooth: Tooth | None) -> tuple[Shade, Shade]:
    """Return the shades of the crown and of the root."""
    if tooth is None:
        return Shade.UNKNOWN, Shade.UNKNOWN
    if not tooth.is_present:
        return Shade.ABSENT, Shade.ABSENT
    return Shade.ABSENT if tooth.state == "root only" else Shade.PRESENT, Shade.PRESENT


def describe_tooth_marks(teeth: Mapping[str, Tooth]) -> str:
    """Return the key to the marks that these teeth's chart uses."""
    states = {tooth.state for tooth in teeth.values()}
    meanings = [f"{mark}\xa0{state}" for state, mark in TOOTH_STATE_MARKS.items() if state in states]
    if any(tooth.caries == "present" for tooth in teeth.values()):
        meanings.append("○\xa0caries")
    return " · ".join(meanings)
