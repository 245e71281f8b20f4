"""Giving each column of a table its role, by its header and by what stands beside and under it."""

import re
from collections import Counter
from collections.abc import Sequence

from fieldsex.errors import FieldsexError
from fieldsex.importers.tables.cells import Cell, cell_text, column_letters, read_size
from fieldsex.importers.tables.headers import Header
from fieldsex.importers.tables.layout import Layout
from fieldsex.importers.tables.remarks import Remarks, quote
from fieldsex.importers.tables.roles import (
    BURIAL_NAMES,
    IGNORED,
    KEPT_AS_NOTE,
    MEASUREMENT,
    ONE_BONE,
    ONE_TOOTH,
)
from fieldsex.parsing.words import normalise_name, parse_condition, parse_rite

_PRESERVATION = re.compile("(very|to|excellent|good|fair|moderate|poor|bad|(in)?complete|fragment(ed|ary)|eroded|na)*")
_SMALLEST_DIAMETER = 5  # mm; smaller numbers are counts or codes


def assign_columns(layout: Layout, remarks: Remarks) -> None:
    """Sort the columns that are not empty into roles, measurements, notes and unknown ones."""
    taken: dict[object, int] = {}
    for column, (header, cells) in enumerate(zip(layout.headers, layout.cells, strict=False)):
        if (header and header.role == IGNORED) or not any(cell_text(cell).strip() for cell in cells):
            continue
        is_doubted = header and column not in layout.confirmed and _means_something_else(header, cells)
        if header is None or header.role == KEPT_AS_NOTE or is_doubted:
            layout.unknown.append(column)
        elif header.role == "notes":
            layout.notes.append(column)
        elif (first := taken.setdefault(header[:3], column)) != column:
            if cells != layout.cells[first]:
                _assign_second_column(layout, header, first, column)
        elif header.role == MEASUREMENT:
            layout.measures[column] = header
        elif header.role in (ONE_BONE, ONE_TOOTH):
            layout.ticks[column] = header
        else:
            layout.roles[header.role] = column
    _choose_label_columns(layout)
    if layout.roles.keys().isdisjoint(("rite", "condition")):
        _find_rite_column(layout, remarks)


def _find_rite_column(layout: Layout, remarks: Remarks) -> None:
    """Recognise a column such as "Type" by its words, since its cremations must not pass for unburnt bone."""
    for column in sorted(set(layout.unknown) - layout.confirmed, key=layout.name):
        words = Counter(map(cell_text, layout.cells[column]))
        for role, parse in (("rite", parse_rite), ("condition", parse_condition)):
            is_usual = 2 * sum(count for word, count in words.items() if parse(word)) >= words.total()
            if is_usual and (role == "rite" or None not in map(parse, words)):
                layout.roles[role] = column
                layout.unknown.remove(column)
                remarks.add(f"{layout.sheet.title}: the {role} was read from the column", quote(layout.name(column)))
                return


def _means_something_else(header: Header, cells: Sequence[Cell]) -> bool:
    """Say whether "condition" is how well the bone is preserved, or "femoral head" only whether it is there."""
    if header.role == "condition":
        return all(_PRESERVATION.fullmatch(normalise_name(cell_text(cell))) for cell in set(cells))
    return header.may_be_landmark and all(read_size(cell) < _SMALLEST_DIAMETER for cell in set(cells))


def _assign_second_column(layout: Layout, header: Header, first: int, second: int) -> None:
    """Deal with two columns that mean the same and hold different values."""
    if header.role in layout.roles and normalise_name(layout.name(first)) != normalise_name(layout.name(second)):
        # Of "Grave" and "Tomb", or "Age" and "Age class", one leads whatever their order, and the other is a note too.
        leading, other = sorted(
            (first, second), key=lambda index: ((name := normalise_name(layout.name(index))) != header.role, name)
        )
        if layout.roles[header.role] == first:
            layout.roles[header.role] = leading
            layout.unknown.append(other)
            if header.role not in BURIAL_NAMES:
                layout.second_columns.append((header.role, other))
            return
    raise FieldsexError(
        f"{layout.sheet.title}: columns {column_letters(first)} and {column_letters(second)} "
        f"({quote(layout.name(first))} and {quote(layout.name(second))}) mean the same, and their values differ.",
        "Add left or right to their headers, or rename one." if header.role == MEASUREMENT else "Rename one.",
    )


def _choose_label_columns(layout: Layout) -> None:
    """Decide which columns name the burial, the individual and the fragment."""
    roles = layout.roles
    named = {name: roles.pop(name) for name in BURIAL_NAMES if name in roles}
    if named:
        roles["burial"] = next(iter(named.values()))
    elif "individual" in roles:
        roles["burial"] = roles["individual"]
    if named.keys() >= {"burial", "grave"}:
        _check_one_grave_per_burial(layout, named["burial"], named["grave"])
    if "element" in roles and "id" in named:
        roles.setdefault("fragment", named["id"])
    if "skeleton" in named and named["skeleton"] != roles["burial"]:
        roles.setdefault("individual", named["skeleton"])
    layout.unknown += [column for column in named.values() if column not in roles.values()]
    layout.unknown.sort()


def _check_one_grave_per_burial(layout: Layout, burial: int, grave: int) -> None:
    """Refuse burials that are numbered within each grave, which would pool the people of different graves."""
    sites = layout.cells[layout.roles["site"]] if "site" in layout.roles else [""] * len(layout.body)
    graves: dict[tuple[Cell, Cell], str] = {}
    for row, site, label, cell in zip(layout.body, sites, layout.cells[burial], layout.cells[grave], strict=True):
        if label != "" and (own := cell_text(cell).strip()) and (other := graves.setdefault((site, label), own)) != own:
            raise FieldsexError(
                f"{layout.sheet.place(row, burial)}: burial {quote(cell_text(label))} is in grave {quote(other)} "
                f"and in grave {quote(own)}.",
                f"If {quote(layout.name(burial))} counts the people in a grave, rename it “individual”; "
                "if it is the kind of burial, “rite”. Otherwise correct the label.",
            )
