"""Which rows under a header are records, and which are totals, units or the header again."""

import re
from collections.abc import Sequence
from itertools import chain

from fieldsex.errors import FieldsexError
from fieldsex.importers.tables.cells import Cell, cell_text
from fieldsex.importers.tables.headers import Header, read_header
from fieldsex.importers.tables.remarks import Remarks, quote
from fieldsex.importers.tables.roles import BURIAL_NAMES, MEASUREMENT
from fieldsex.importers.tables.sheets import Sheet
from fieldsex.importers.tables.totals import find_totals
from fieldsex.parsing.words import MISSING_MARKS, normalise_name


def is_header(row: Sequence[Cell]) -> bool:
    """Say whether a row is mostly known headers, with a burial and a measurement among them."""
    known = [header for cell in row if isinstance(cell, str) and cell and (header := read_header(cell))]
    roles = {header.role for header in known if not header.may_be_landmark}
    return MEASUREMENT in roles and not roles.isdisjoint(BURIAL_NAMES) and 2 * len(known) > sum(map(bool, row))


def find_record_rows(sheet: Sheet, top: int, headers: Sequence[Header | None], remarks: Remarks) -> list[int]:
    """Return the indexes of the rows under the header, but for blank ones, repeats of the header, and totals."""
    roles = [header.role if header else "" for header in headers]
    rows = {index: row for index, row in enumerate(sheet.rows) if index > top and row.count("") < len(row)}
    labels = [roles.index(name) for name in BURIAL_NAMES if name in roles]
    header_names = _normalise_row(sheet.rows[top])
    for index, row in list(rows.items()):
        first = next(cell for cell in chain((row[column] for column in labels), row) if cell != "")
        word = normalise_name(first) if isinstance(first, str) else "0"
        if word in header_names and _normalise_row(row) == header_names:
            del rows[index]
        elif (word in header_names or word.isalpha()) and is_header(row):
            raise FieldsexError(
                f"{sheet.title}, row {index + 1}: a second table with other headers begins here.",
                "Give each table a sheet or a file of its own.",
            )
    remark = f"{sheet.title}: totals and means were left out (if one is a burial, give it another label)"
    for index, caption in find_totals(rows, roles).items():
        del rows[index]
        remarks.add(remark, f"row {index + 1} {quote(caption)}" if caption else f"row {index + 1}")
    return list(rows)


def apply_unit_row(headers: list[Header | None], row: Sequence[Cell]) -> bool:
    """If this row gives units instead of values, put them into `headers` and return True."""
    cells = [(index, header, cell_text(row[index]).strip()) for index, header in enumerate(headers) if header]
    if any(header.role in BURIAL_NAMES and text.casefold() not in MISSING_MARKS for _, header, text in cells):
        return False
    units = [
        (index, header, normalise_name(text))
        for index, header, text in cells
        if header.role == MEASUREMENT and normalise_name(text)
    ]
    if not units or not all(re.fullmatch(r"(mm|cm)[24²⁴]?|deg|degrees", unit) for _, _, unit in units):
        return False
    for index, header, unit in units:
        headers[index] = header._replace(unit="cm" if unit.startswith("cm") else "mm")
    return True


def _normalise_row(row: Sequence[Cell]) -> list[str]:
    return [normalise_name(cell_text(cell)) for cell in row]
