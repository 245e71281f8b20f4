"""Tables of other shapes than one row for each skeleton or bone: turned on their side, or one row for each value."""

import re
from dataclasses import replace
from itertools import zip_longest

from fieldsex.importers.tables.cells import cell_text
from fieldsex.importers.tables.header_row import is_number
from fieldsex.importers.tables.headers import Header, normalise_header, read_header, split_unit
from fieldsex.importers.tables.layout import Layout
from fieldsex.importers.tables.limits import MAX_COLUMNS, check_extent
from fieldsex.importers.tables.roles import BURIAL_NAMES, IGNORED, MEASUREMENT
from fieldsex.importers.tables.sheets import Sheet
from fieldsex.parsing.header_guesses import guess_bone, guess_roles
from fieldsex.parsing.words import MISSING_MARKS

_NAME_HEADERS: tuple[str, ...] = (
    "measurement",
    "measure",
    "variable",
    "trait",
    "mass",
    "mesure",
    "misura",
    "medida",
    "dimension",
)
_NAME_HEADERS += ("martin", "martinnr", "martinno", "massnr", "messung")
_VALUE_HEADERS = ("value", "result", "wert", "messwert", "valeur", "valore", "valor", "")  # blank if it is only "mm"


def _names_measurement(text: str) -> bool:
    header = read_header(text)
    return (
        header.role == MEASUREMENT and not header.may_be_landmark
        if header
        else len(text) < 60 and bool(guess_bone(text))
    )


def turn_if_on_its_side(layout: Layout) -> Sheet | None:
    """If the first column lists measurements and each further one is a skeleton, return the sheet turned upright."""
    sheet, roles = layout.sheet, [header.role if header else "" for header in layout.headers]
    if len(sheet.rows) > MAX_COLUMNS or {MEASUREMENT, "element", *BURIAL_NAMES} & set(roles[1:]) or "element" in roles:
        return None
    body = [row for row in sheet.rows if row and any(map(is_number, row[1:]))]
    names = [cell_text(row[0]).strip() for row in body]
    measured = [name for name in names if _names_measurement(name)]
    if len(measured) < 2 or 2 * len(measured) < len(names) or len(set(measured)) < len(measured):
        return None
    cells = [cell for row in body for cell in row[1:] if cell_text(cell).strip().casefold() not in MISSING_MARKS]
    if sum(map(is_number, cells)) < 0.7 * len(cells):  # a list of definitions, with their usual ranges
        return None
    widest = max(len(row) - 1 - row[1:].count("") for row in body)  # a label may span two or three columns
    top = next(index for index, row in enumerate(sheet.rows) if 3 * sum(cell != "" for cell in row[1:]) >= widest)
    rows = [list(column) for column in zip_longest(*sheet.rows[top:], fillvalue="")]
    corner = read_header(cell_text(rows[0][0]))
    if not corner or corner.role not in (*BURIAL_NAMES, "individual", "site"):
        rows[0][0] = "burial"
    return replace(sheet, rows=rows, merged=[], xlsx=b"")


def _remove_brackets(name: str) -> str:
    """Return a header without its unit and what it has in brackets, ready to be compared."""
    return normalise_header(re.sub(r"[(\[].*", "", split_unit(name)[0]))


def spread_values(layout: Layout) -> None:
    """If one column names a measurement and another holds its value, add a column for each measurement."""
    plain = [_remove_brackets(name) if name else "-" for name in layout.names]
    name_column = next((column for column, name in enumerate(plain) if name in _NAME_HEADERS), None)
    value_column = next((column for column, name in enumerate(plain) if name in _VALUE_HEADERS), None)
    if name_column is None or value_column is None or not layout.body:
        return
    roles = (
        [header.role] if header else guess_roles(layout.name(column)) for column, header in enumerate(layout.headers)
    )
    parts = [column for column, meanings in enumerate(roles) if "element" in meanings][:1]
    units = [
        column for column, name in enumerate(plain) if name in ("unit", "units", "einheit", "unité", "unità", "unidad")
    ][:1]
    unit = split_unit(layout.names[value_column])[1]
    names = []
    for index in range(len(layout.body)):
        *bone, name = (cell_text(layout.cells[column][index]).strip() for column in (*parts, name_column))
        header = read_header(name)
        is_complete = (header and not header.lacks_bone) or guess_bone(name)
        own_unit = cell_text(layout.cells[units[0]][index]) if units else unit
        names.append(" ".join([*([] if is_complete else bone), name, "" if own_unit == "mm" else own_unit]).strip())
    layout.value_column, layout.spread_names = value_column, list(dict.fromkeys(names))
    check_extent(layout.sheet.title, len(names), len(layout.spread_names))
    for spread_name in layout.spread_names:
        pairs = zip(names, layout.cells[value_column], strict=True)
        layout.cells.append([cell if name == spread_name else "" for name, cell in pairs])
        header = read_header(spread_name)
        layout.headers.append(header)
    for column in (name_column, value_column, *units):
        layout.headers[column] = Header(IGNORED)
