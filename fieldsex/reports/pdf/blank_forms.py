"""Blank recording forms for a cremation and an inhumation, made from the same declarations as the app's forms."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest
from pathlib import Path

from reportlab.platypus import CondPageBreak, Flowable, PageBreak, Table

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, MeasurementType
from fieldsex.anatomy.skeleton import SKELETON
from fieldsex.anatomy.teeth import Jaw, list_chart_row
from fieldsex.assessment import find_curve
from fieldsex.formatting import capitalise
from fieldsex.records.burial import Burial, Fragment, Individual
from fieldsex.records.cremation import Weights
from fieldsex.records.dentition import Tooth
from fieldsex.records.fields import Field, Merge, list_fields
from fieldsex.records.inventory import ABSENT, Inventory
from fieldsex.records.pathology import Lesion
from fieldsex.records.scales import SEX
from fieldsex.reports.pdf.diagrams import TOOTH_STATE_MARKS, SkeletonFigure
from fieldsex.reports.pdf.document import Bookmark, Document
from fieldsex.reports.pdf.paragraphs import keep_with_next, make_chapter_title, make_paragraph, make_section_title
from fieldsex.reports.pdf.typeface import CAPTION, GREY, NOTE, PALE_GREY, REGULAR, SMALL, TINY

_ROW_HEIGHT = 17.0  # room for handwriting
_TOOTH_ROW_HEIGHT = 14.5
_BOX_WIDTH = 40.0
_GRID = [
    ("FONT", (0, 0), (-1, -1), REGULAR, SMALL.fontSize, SMALL.leading),
    ("GRID", (0, 0), (-1, -1), 0.3, GREY),
    ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
    *((f"{side}PADDING", (0, 0), (-1, -1), 1.5) for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")),
]
_SHADED_HEADER = ("BACKGROUND", (0, 0), (-1, 0), PALE_GREY)
_HOW_TO_FILL_IN = (
    "Leave blank what you did not record. Write “absent” or “not observable” where that is what you found."
)


def write_blank_forms(path: Path, paper: str) -> list[str]:
    """Write the forms for a cremation, an adult's skeleton and a child's, and return any warnings."""
    document = Document("Recording forms", paper, running_title=f"Site {'_' * 16} Burial {'_' * 16}")
    forms = {
        "Cremation": _lay_out_cremation(document.width),
        "Inhumation: adult": _lay_out_inhumation(False, document.width),
        "Inhumation: child": _lay_out_inhumation(True, document.width),
    }
    sections = []
    for index, (title, flowables) in enumerate(forms.items()):
        opening = [Bookmark(f"form-{index}", title), *make_chapter_title(title)]
        sections.append(
            [*([PageBreak()] if index else []), *opening, make_paragraph(_HOW_TO_FILL_IN, CAPTION), *flowables]
        )
    return document.write(path, sections)


def _lay_out_cremation(width: float) -> Iterator[Flowable]:
    yield from _lay_out_burial_fields("Position", width, "skeleton_number")
    yield make_section_title("Weights")
    yield _make_record_grid(_list_shown_fields(Weights), 7, width)
    yield make_section_title("Individuals")
    yield _make_record_grid(_list_shown_fields(Individual, "sex", "stature_in_grave"), 3, width)
    sizes = [kind for kind in MEASUREMENT_TYPES.values() if not kind.section and find_curve(kind.key, "calcined")]
    yield from _lay_out_observations("Measurements, in mm", sizes, width)
    yield make_section_title("Identified bone")
    fields = list_fields(Fragment)
    yield _make_record_grid(
        [fields[name] for name in ("number", "spit", "element", "side", "landmarks", "note")], 20, width
    )


def _lay_out_inhumation(is_child: bool, width: float) -> Iterator[Flowable]:
    yield from _lay_out_burial_fields("Burning", width)
    yield from _lay_out_person([*_list_shown_fields(Individual, "sex"), list_fields(Inventory)["preservation"]], width)
    yield make_section_title("Lesions")
    yield _make_record_grid(_list_shown_fields(Lesion, "individual"), 6, width)
    yield PageBreak()
    yield make_section_title("Bones")
    yield make_paragraph("Fill in the bones that are present, and hatch those that are in fragments.", CAPTION)
    skeleton = SkeletonFigure(dict.fromkeys(SKELETON, ABSENT), is_child, scale=2.8)
    skeleton.hAlign, skeleton.spaceBefore = "CENTER", 14
    yield skeleton
    for is_milk in (True, False) if is_child else (False,):
        yield from _lay_out_teeth(is_milk, is_child, width)
    usual = [kind for kind in MEASUREMENT_TYPES.values() if kind.usual and (kind.evidence == "child_age") == is_child]
    scores = sorted((kind for kind in usual if kind.is_score), key=lambda kind: kind.group)
    for group, kinds in groupby(scores, lambda kind: kind.group):
        yield from _lay_out_observations(group, list(kinds), width)
    yield from _lay_out_observations("Measurements, in mm", [kind for kind in usual if not kind.is_score], width)


def _list_shown_fields(record_type: type, *left_out: str) -> list[Field]:
    return [field for field in list_fields(record_type).values() if not field.internal and field.name not in left_out]


def _lay_out_burial_fields(group_left_out: str, width: float, *left_out: str) -> Iterator[Flowable]:
    fields = [
        field
        for field in _list_shown_fields(Burial, "label", "rite", "notes", *left_out)
        if field.group != group_left_out
    ]
    yield _make_field_grid([("Site", ""), ("Burial", ""), *((field.label, field.hint) for field in fields)], width)
    yield Table(
        [[_name_box("Notes", "")]], [width], [3 * _ROW_HEIGHT], style=[*_GRID, ("VALIGN", (0, 0), (0, 0), "TOP")]
    )


def _lay_out_person(fields: Sequence[Field], width: float) -> Iterator[Flowable]:
    yield make_section_title("Individual")
    yield make_paragraph(f"For sex, write one of: {', '.join(SEX.options)}.", CAPTION)
    yield _make_field_grid([(field.label, "" if field.scale is SEX else field.hint) for field in fields], width)


def _name_box(label: str, hint: str) -> Flowable:
    return make_paragraph(f"{label} ({hint})" if hint else label, NOTE)


def _make_field_grid(labels_and_hints: Sequence[tuple[str, str]], width: float) -> Flowable:
    """Make a box for each field, three to a row, with its name in the corner."""
    boxes = [_name_box(label, hint) for label, hint in labels_and_hints]
    rows = list(zip_longest(boxes[0::3], boxes[1::3], boxes[2::3], fillvalue=""))
    room_to_write = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("BOTTOMPADDING", (0, 0), (-1, -1), 14)]
    return Table(rows, [width / 3] * 3, style=[*_GRID, *room_to_write], spaceBefore=3)


def _make_grid(
    rows: Sequence[Sequence[str | Flowable]],
    widths: Sequence[float],
    row_height: float = _ROW_HEIGHT,
    joins: Sequence[object] = (),
) -> Flowable:
    heights = [row_height] * len(rows)
    return Table(
        rows, widths, style=[*_GRID, _SHADED_HEADER, *joins], minRowHeights=heights, repeatRows=1, spaceBefore=3
    )


def _make_record_grid(fields: Sequence[Field], count: int, width: float) -> Flowable:
    """Make a table with a column for each field, and blank rows."""
    titles = [f"{field.label} ({field.scale.unit})" if field.scale.unit else field.label for field in fields]
    shares = [2 if field.merge is Merge.CHOOSE_OR_JOIN else 1 for field in fields]  # free text gets more room
    widths = [width * share / sum(shares) for share in shares]
    style = NOTE if len(fields) < 10 else TINY
    return _make_grid([[make_paragraph(title, style) for title in titles], *[[""] * len(fields)] * count], widths)


def _lay_out_teeth(is_milk: bool, is_child: bool, width: float) -> Iterator[Flowable]:
    """Make a table for each jaw, with a column for each tooth and a row for each thing that is recorded of it."""
    left_out = [
        "number",
        "individual",
        "copy",
        *(() if is_milk else ["resorption"]),
        *(() if is_child else ["formation"]),
    ]
    fields = _list_shown_fields(Tooth, *left_out)
    states = ", ".join(f"{mark}\xa0{state}" for state, mark in TOOTH_STATE_MARKS.items())
    scales = [f"{field.label}: {', '.join(field.scale.options)}." for field in fields if field.name != "state"]
    yield CondPageBreak(2 * (len(fields) + 3) * _TOOTH_ROW_HEIGHT)
    yield make_section_title("Milk teeth" if is_milk else "Permanent teeth")
    yield make_paragraph(f"State: ✓\xa0in jaw, {states}. {' '.join(scales)}", CAPTION)
    jaws: tuple[Jaw, ...] = ("upper", "lower")
    for jaw in jaws:
        numbers = [tooth.number for tooth in list_chart_row(jaw, is_milk)]
        rows = [
            [f"{capitalise(jaw)}, right to left", *numbers],
            *([field.label, *[""] * len(numbers)] for field in fields),
        ]
        yield _make_grid(rows, [80, *[(width - 80) / len(numbers)] * len(numbers)], _TOOTH_ROW_HEIGHT)


def _lay_out_observations(title: str, kinds: Sequence[MeasurementType], width: float) -> Iterable[Flowable]:
    """Make boxes for the left and the right of each measurement or score. An unpaired bone has one box."""
    yield make_section_title(title)
    if kinds[0].is_score:
        counts = Counter(text for kind in kinds for text in _list_levels(kind))
        shared = [text for text, count in counts.items() if count > len(kinds) / 2]
        if shared:
            yield from keep_with_next(make_paragraph(f"Unless a trait says otherwise: {' '.join(shared)}", CAPTION))
        rows = []
        for kind in kinds:
            own = " ".join(text for text in _list_levels(kind) if text not in shared)
            levels = own or ", ".join(level.spellings[0] for level in kind.levels)
            rows.append([make_paragraph(capitalise(kind.title), SMALL), make_paragraph(levels, NOTE), "", ""])
        widths = [150, width - 150 - 2 * _BOX_WIDTH, _BOX_WIDTH, _BOX_WIDTH]
        yield _make_grid([["Trait", "Scores", "Left", "Right"], *rows], widths, joins=_join_boxes(kinds, 2))
        return
    cells = [[make_paragraph(capitalise(kind.title), SMALL), "", ""] for kind in kinds]
    depth = (len(cells) + 1) // 2
    halves = [[*first, *second] for first, second in zip_longest(cells[:depth], cells[depth:], fillvalue=["", "", ""])]
    widths = [width / 2 - 2 * _BOX_WIDTH, _BOX_WIDTH, _BOX_WIDTH]
    joins = _join_boxes(kinds[:depth], 1) + _join_boxes(kinds[depth:], 4)
    yield _make_grid([["Measurement", "Left", "Right"] * 2, *halves], widths * 2, joins=joins)


def _join_boxes(kinds: Sequence[MeasurementType], column: int) -> list[object]:
    """Return the table commands that join the left and the right box of each unpaired bone."""
    rows = (row for row, kind in enumerate(kinds, 1) if not ELEMENTS[kind.element].paired)
    return [("SPAN", (column, row), (column + 1, row)) for row in rows]


def _list_levels(kind: MeasurementType) -> list[str]:
    return [f"{level.spellings[0]}:\xa0{level.description}." for level in kind.levels]
