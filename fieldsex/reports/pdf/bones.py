"""A burial's bones from head to foot: its measurements, its cross-sections, and what is present but unmeasured."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from fieldsex.anatomy import ELEMENT_ORDER, ELEMENTS, MEASUREMENT_TYPES, SECTION_LEVELS, WHOLE
from fieldsex.formatting import capitalise
from fieldsex.methods.readings import KEY_NUMBER
from fieldsex.records.burial import Fragment, Measurement, natural_order
from fieldsex.reports.pdf.blocks import (
    GUTTER,
    Block,
    Column,
    baseline,
    head,
    in_columns,
    kept,
    paragraph,
    row,
    stacked,
    table,
    together,
)
from fieldsex.reports.pdf.type import NOTE, SMALL, shortened, text_width
from fieldsex.reports.phrases import (
    find_implausible_values,
    find_usual_condition,
    format_animal_bone,
    format_bone_name,
    format_number,
    map_fragment_owners,
)
from fieldsex.results import Assessment

BETWEEN = 20.0  # two columns
MARKS = {
    "estimated": ("*", "estimated, not scored"),
    "pathological": ("†", "pathological, not scored"),
    "implausible": ("‡", "implausible, not scored"),
    "conflict": (".", "in conflict with another entry, not scored"),
    "unreadable": ("?", "unreadable, not scored"),
    "confirmed": ("✓", "confirmed"),
}
_SIDES = {"left": "L ", "right": "R ", "": ""}
_BY_LEVEL = {
    "area": "Area",
    "perimeter": "Perim.",
    "arper": "Round.",
    "ix": "Ix",
    "iy": "Iy",
    "ixy": "Ixy",
    "imin": "Imin",
    "imax": "Imax",
    "ix_iy": "Ix/Iy",
    "imax_imin": "Imax/ Imin",
    "theta": "Theta",
}


def head_to_foot(fragment: Fragment) -> tuple[int, str, object]:
    """A sort key: by bone, then left, right and unsided."""
    return ELEMENT_ORDER[fragment.element], fragment.side or "unsided", natural_order(fragment.number)


def measurements(assessment: Assessment, room: float) -> list[Block]:
    """Two columns of values, a table for each set of sections, remarks on these bones, and a key to the marks."""
    burial, implausible, usual = (
        assessment.burial,
        find_implausible_values(assessment),
        find_usual_condition(assessment.burial),
    )
    measured = sorted((fragment for fragment in burial.fragments if fragment.measurements), key=head_to_foot)
    if not measured:
        return []
    takes = [take for fragment in measured for take in fragment.measurements]
    state = {id(take): "implausible" if id(take) in implausible else take.status for take in takes}
    marks = {take: MARKS[name][0] if name in MARKS else "" for take, name in state.items()}
    listed, sections = [], []
    for fragment in measured:
        grid = _grid(fragment)
        listed += [(fragment, take) for take in fragment.measurements if take.key not in grid]
        sections += _sections(fragment, grid, marks, room) if grid else []
    listed.sort(key=lambda pair: KEY_NUMBER[pair[1].key])
    blocks = _values(listed, _whose(assessment), marks, room) + sections
    remarks = [
        f"{capitalise(format_bone_name(one))}: {said}"
        for one in measured
        if (said := _remarks(one, usual, _extra_landmarks(one)))
    ]
    remarks.append("   ".join(f"{mark}\xa0{said}." for name, (mark, said) in MARKS.items() if name in state.values()))
    notes = [block for said in remarks for block in paragraph(said, room, NOTE)]
    if notes:
        blocks[-1].keep, notes[0].before = True, 1.5
    return blocks + notes


def _whose(assessment: Assessment) -> dict[int, str]:
    """Empty where all the bones are one person's."""
    return map_fragment_owners(assessment) if len(assessment.estimates) > 1 else {}


def _values(
    listed: list[tuple[Fragment, Measurement]], whose: dict[int, str], marks: dict[int, str], room: float
) -> list[Block]:
    if not listed:
        return []
    width = (room - BETWEEN) / 2
    numbers = [shortened(fragment.number, SMALL, 90) for fragment, _ in listed]
    people = [shortened(whose.get(id(fragment)) or "–", SMALL, 60) if whose else "" for fragment, _ in listed]
    number, person = (_fitted(title, cells) for title, cells in (("No.", numbers), ("Ind.", people)))
    columns = [number, person, Column("Measurement", width - number.width - person.width - 22, style=SMALL)]
    rows, seen = [], Counter[tuple[int, str]]()
    for (fragment, take), *cells in zip(listed, numbers, people, strict=True):
        seen[id(fragment), take.key] += 1
        measure, nth = MEASUREMENT_TYPES[take.key], seen[id(fragment), take.key]
        name = f"{_SIDES[fragment.side]}{measure.title}{f', take {nth}' if nth > 1 else ''}"
        if fragment.species:
            name += f", {format_animal_bone(fragment)}"
        lines = row(columns, (*cells, name if measure.unit in ("mm", "") else f"{name} ({measure.unit})"))
        value = "" if take.value is None else format_number(take.value)
        point = max(width - 8 - text_width(value.partition(".")[0], SMALL), 0)
        point = min(point, width + 5 - text_width(value, SMALL))  # aligned on the decimal point, where there is room
        lines[0].marks.append((point, baseline(SMALL), (value + marks[id(take)], SMALL)))
        rows.append(lines[0] if len(lines) == 1 else stacked(lines))
    return in_columns(rows, 2, width + BETWEEN, 28, [head([*columns, Column("mm", 22, True)])])


def _fitted(title: str, cells: list[str]) -> Column:
    if not any(cells):
        return Column("", 0, style=SMALL)
    return Column(title, min(max(text_width(cell, SMALL) for cell in (title, *cells)), 60) + GUTTER + 0.1, style=SMALL)


def _grid(fragment: Fragment) -> dict[str, Measurement]:
    """The values that go in a table by level: a few sections are listed like any measurement, as are second takes."""
    if len(fragment.measurements) < 10:
        return {}
    takes = Counter(take.key for take in fragment.measurements)
    keys = {f"{fragment.element}_{name}_{level}" for name in _BY_LEVEL for level in SECTION_LEVELS}
    return {take.key: take for take in fragment.measurements if take.key in keys and takes[take.key] == 1}


def _sections(fragment: Fragment, grid: dict[str, Measurement], marks: dict[int, str], room: float) -> list[Block]:
    def cell(name: str, level: int) -> str:
        if not (take := grid.get(f"{fragment.element}_{name}_{level}")):
            return "–"
        digits = 2 if name in ("arper", "ix_iy", "imax_imin") else 1 if name in ("area", "perimeter", "theta") else 0
        return ("" if take.value is None else f"{take.value:.{digits}f}") + marks[id(take)]

    cells = {name: [cell(name, level) for level in SECTION_LEVELS] for name in _BY_LEVEL}
    cells = {name: own for name, own in cells.items() if set(own) != {"–"}}
    width = min(52, (room - 26) / len(cells))
    columns = [Column("Level", 26, style=SMALL), *(Column(_BY_LEVEL[name], width, True, SMALL) for name in cells)]
    rows = zip((f"{level}%" for level in SECTION_LEVELS), *cells.values(), strict=True)
    title = paragraph(f"Sections of the {format_bone_name(fragment)}, in mm², mm, mm⁴ and degrees", room, SMALL)
    return together(kept(title) + table(columns, rows), 5, 9)


def inventory(assessment: Assessment, room: float) -> list[Block]:
    """The unmeasured bones in running text, by individual where there are several."""
    burial, whose, usual = assessment.burial, _whose(assessment), find_usual_condition(assessment.burial)
    fragments = sorted((fragment for fragment in burial.fragments if not fragment.measurements), key=head_to_foot)
    animal = [_described(fragment, usual) for fragment in fragments if fragment.species]
    fragments = [fragment for fragment in fragments if not fragment.species]
    blocks = []
    fragments.sort(key=lambda one: (not whose.get(id(one)), natural_order(whose.get(id(one), ""))))
    for label, own in groupby(fragments, lambda one: whose.get(id(one), "")):
        names = "; ".join(_described(fragment, usual) for fragment in own)
        lead = f"Individual {label}: " if label else "Unassigned: " if whose else ""
        blocks += paragraph(f"{lead}{names if lead else capitalise(names)}.", room, SMALL)
    if animal:
        blocks += paragraph(f"Not human: {'; '.join(animal)}.", room, SMALL)
    return blocks


def _described(fragment: Fragment, usual: str) -> str:
    element = ELEMENTS[fragment.element]
    name = _SIDES[fragment.side].replace(" ", "\xa0") + element.name
    if fragment.landmarks and (len(element.landmarks) > 1 or WHOLE in fragment.landmarks):
        name += f", {_spoken(fragment.landmarks)}"
    details = "; ".join(filter(None, (fragment.number, _remarks(fragment, usual, ()).removesuffix("."))))
    return f"{name}\xa0[{details}]" if details else name


def _extra_landmarks(fragment: Fragment) -> list[str]:
    proven = {mark for take in fragment.measurements for mark in MEASUREMENT_TYPES[take.key].landmarks}
    return [] if WHOLE in proven else [mark for mark in fragment.landmarks if mark not in proven]


def _remarks(fragment: Fragment, usual: str, landmarks: Sequence[str]) -> str:
    remarks = (
        fragment.species and format_animal_bone(fragment),
        landmarks and f"with {_spoken(landmarks)}",
        fragment.slight and f"under half of {_spoken(fragment.slight)}",
        fragment.condition != usual and (fragment.condition or (not usual and fragment.implied_condition)),
        fragment.age and f"age {fragment.age}",
        fragment.stray and "stray",
        fragment.refit and f"refits {fragment.refit}",
        fragment.spit and f"spit {fragment.spit}",
        fragment.weight is not None and f"{format_number(fragment.weight)}\xa0g",
        fragment.scan and f"scanned as {fragment.scan.file}",
        fragment.note,
    )
    return "; ".join(remark for remark in remarks if remark and isinstance(remark, str))


def _spoken(landmarks: Sequence[str]) -> str:
    return " + ".join(landmarks).replace("_", " ")
