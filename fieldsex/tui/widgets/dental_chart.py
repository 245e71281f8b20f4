"""The layout and the marks of a dental chart."""

from collections.abc import Iterable, Iterator, Sequence

from textual.content import Content

from fieldsex.anatomy.teeth import Jaw, list_chart_row
from fieldsex.editing.grids import group_teeth
from fieldsex.records.dentition import Tooth
from fieldsex.tui.styled_text import make_line
from fieldsex.tui.widgets.cell_grid import GridCell, GridRow

# Each state's key. The key is also its mark, except that a tooth in the jaw is drawn solid.
STATE_KEYS = {
    "in jaw": "j",
    "loose": "l",
    "root only": "r",
    "lost after death": "d",
    "lost in life": "x",
    "unerupted": "u",
    "erupting": "e",
    "never formed": "n",
}
SECOND_TOOTH = "²"  # the mark of a place with more than one tooth
_ROWS: tuple[tuple[Jaw, bool], ...] = (("upper", False), ("upper", True), ("lower", True), ("lower", False))
_CELL_WIDTH = 4  # the number, the mark, and a sign of disease


def lay_out_chart() -> list[GridRow[str]]:
    """Return the rows of tooth numbers, with the person's right on the left and each milk tooth by its successor."""
    rows = []
    for jaw, is_milk in _ROWS:
        teeth = list_chart_row(jaw, is_milk)
        gaps = {0: 1 + (16 - len(teeth)) // 2 * _CELL_WIDTH, len(teeth) // 2: 2}
        cells = [GridCell(tooth.number, gap=gaps.get(place, 0)) for place, tooth in enumerate(teeth)]
        rows.append(GridRow("milk" if is_milk else jaw, cells))
    return rows


def mark_tooth(tooth: Tooth) -> str:
    """A tooth that is scored but has no state is a plus: it is there, in the jaw or not."""
    return {"in jaw": "■", "": "+"}.get(tooth.state) or STATE_KEYS[tooth.state]


def draw_cell(number: str, teeth: Sequence[Tooth]) -> tuple[str, str]:
    """Return the text and tone for the teeth of one place. An asterisk marks any dental disease, calculus included."""
    if not teeth:
        return f"{number}_ ", "muted"
    tooth = teeth[0]
    if len(teeth) > 1:
        return f"{number}{mark_tooth(tooth)}{SECOND_TOOTH}", "error"
    is_diseased = "present" in (tooth.caries, tooth.hypoplasia, tooth.periapical) or any(
        grade in ("1", "2", "3") for grade in (tooth.calculus, tooth.periodontal)
    )
    return f"{number}{mark_tooth(tooth)}{'*' if is_diseased else ' '}", "strong" if tooth.is_present else "warning"


def draw_small_chart(teeth: Iterable[Tooth]) -> Iterator[Content]:
    """Draw one mark a place, leaving out a row in which none is charted."""
    mark_of = {
        number: mark_tooth(same[0]) if len(same) == 1 else SECOND_TOOTH for number, same in group_teeth(teeth).items()
    }
    for jaw, is_milk in _ROWS:
        marks = "".join(mark_of.get(tooth.number, "_") for tooth in list_chart_row(jaw, is_milk))
        if marks.strip("_"):
            halves = f"{marks[: len(marks) // 2]:>8}│{marks[len(marks) // 2 :]}"
            yield make_line((f" {'milk' if is_milk else jaw:6}", "muted"), halves)
