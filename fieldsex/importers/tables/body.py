"""Which rows under a header are records, and which are totals, units or the header again."""

import re
from collections.abc import Sequence
from itertools import chain

from fieldsex.errors import FieldsexError
from fieldsex.importers.tables.cells import Cell, cell_text
from fieldsex.importers.tables.headers import BURIAL_NAMES, MEASUREMENT, Header, read_header
from fieldsex.importers.tables.remarks import Remarks
from fieldsex.importers.tables.sheets import Sheet
from fieldsex.importers.tables.totals import find_totals
from fieldsex.parsing.words import MISSING_MARKS, normalise_name


def is_header(row: Sequence[Cell]) -> bool:
    known = [header for cell in row if isinstance(cell, str) and cell and (header := read_header(cell))]
    roles = {header.role for header in known}
    return MEASUREMENT in roles and not roles.isdisjoint(BURIAL_NAMES) and 2 * len(known) > sum(map(bool, row))


def record_rows(sheet: Sheet, top: int, headers: Sequence[Header | None], remarks: Remarks) -> list[int]:
    """The rows under the header but for blank ones, the header again, and totals."""
    roles = [header.role if header else "" for header in headers]
    rows = {at: row for at, row in enumerate(sheet.rows) if at > top and row.count("") < len(row)}
    labels = [roles.index(name) for name in BURIAL_NAMES if name in roles]
    own = _folded(sheet.rows[top])
    for at, row in list(rows.items()):
        first = next(cell for cell in chain((row[column] for column in labels), row) if cell != "")
        word = normalise_name(first) if isinstance(first, str) else "0"
        if word in own and _folded(row) == own:
            del rows[at]
        elif (word in own or word.isalpha()) and is_header(row):
            raise FieldsexError(
                f"{sheet.title}, row {at + 1}: a second table with other headers begins here.",
                "Give each table a sheet or a file of its own.",
            )
    totals, namesakes = find_totals(rows, roles)
    for at in totals:
        del rows[at]
        remarks.add(f"{sheet.title}: totals and means were left out", f"row {at + 1}")
    for at in namesakes:
        remarks.add(
            f"{sheet.title}: a row named like a total, with other values, was read as a burial", f"row {at + 1}"
        )
    return list(rows)


def take_units(headers: list[Header | None], row: Sequence[Cell]) -> bool:
    """Whether this row, the first under the header, gives units instead of values."""
    cells = [(at, header, cell_text(row[at]).strip()) for at, header in enumerate(headers) if header]
    if any(header.role in BURIAL_NAMES and text.casefold() not in MISSING_MARKS for _, header, text in cells):
        return False
    units = [
        (at, header, normalise_name(text))
        for at, header, text in cells
        if header.role == MEASUREMENT and normalise_name(text)
    ]
    if not units or not all(re.fullmatch(r"(mm|cm)[24²⁴]?|deg|degrees", unit) for _, _, unit in units):
        return False
    for at, header, unit in units:
        headers[at] = header._replace(unit="cm" if unit.startswith("cm") else "mm")
    return True


def _folded(row: Sequence[Cell]) -> list[str]:
    return [normalise_name(cell_text(cell)) for cell in row]
