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


def read_unit_row(headers: Sequence[Header | None], row: Sequence[Cell]) -> dict[int, str]:
    """If this row gives units instead of values, return each column's. Otherwise return nothing."""
    units = {}
    for column, (header, cell) in enumerate(zip(headers, row, strict=True)):
        text = normalise_name(cell_text(cell))
        if unit := re.fullmatch(r"(?:in)?(?:(mm|cm)[24²⁴]?|deg|degrees|g|gr|grams)", text):
            units[column] = unit[1] or "g"
        elif (
            text[:1].isdigit()
            and "-" not in cell_text(cell)
            or (
                header
                and header.role in BURIAL_NAMES
                and cell_text(cell).strip().casefold() not in ("unit", "units", *MISSING_MARKS)
            )
        ):
            return {}
    return units


def _normalise_row(row: Sequence[Cell]) -> list[str]:
    return [normalise_name(cell_text(cell)) for cell in row]
