"""Which rows under a header are records, and which are totals, units or the header again."""

import re
from collections.abc import Sequence

from fieldsex.anatomy.typed import MISSING, fold, parse_value
from fieldsex.errors import FieldsexError
from fieldsex.tables.headers import BURIAL_NAMES, MEASUREMENT, Header, read_header
from fieldsex.tables.remarks import Remarks
from fieldsex.tables.sheets import Sheet
from fieldsex.tables.values import Cell, cell_text

_SUMS = r"(grand|sub)?totals?|totale|sum|summe|gesamt|mean|average|avg|mittelwert|media|moyenne|median|count"
_SUMS += r"|std?dev|standarddeviation|minimum|maximum"
_SHORT_SUMS = r"n|min|max|sd|std"  # which may be labels, unless the sheet has one of the others


def is_header(row: Sequence[Cell]) -> bool:
    known = [header for cell in row if isinstance(cell, str) and cell and (header := read_header(cell))]
    roles = {header.role for header in known}
    return MEASUREMENT in roles and not roles.isdisjoint(BURIAL_NAMES) and 2 * len(known) > sum(map(bool, row))


def record_rows(sheet: Sheet, top: int, headers: Sequence[Header | None], remarks: Remarks) -> list[int]:
    """The rows under the header but for blank ones, the header again, and totals."""
    roles = [header and header.role for header in headers]
    rows = {at: row for at, row in enumerate(sheet.rows) if at > top and row.count("") < len(row)}
    labels = [roles.index(name) for name in BURIAL_NAMES if name in roles]
    others = [column for column, role in enumerate(roles) if role in ("site", "spit", "element")]
    own, sums, short_sums = _folded(sheet.rows[top]), re.compile(_SUMS), re.compile(_SHORT_SUMS)
    captions = {}
    for at, row in list(rows.items()):
        caption = next((row[column] for column in labels if row[column] != ""), "")
        if caption == "":
            caption = next((cell for cell in row if cell != ""), "")
        for column in others:
            if sums.fullmatch(word := fold(cell_text(row[column]))) and word != "media":  # also a site's name
                caption = word
        if isinstance(caption, str):
            captions[at] = word = fold(caption.partition("(")[0])
            if word in own and sum(map(str.__eq__, _folded(row), own)) == len(own):
                del rows[at]
            elif (word in own or word.isalpha()) and is_header(row):
                raise FieldsexError(
                    f"{sheet.title}, row {at + 1}: a second table with other headers begins here.",
                    "Give each table a sheet or a file of its own.",
                )
    totals = {at for at, word in captions.items() if sums.fullmatch(word)}
    measures = [column for column, role in enumerate(roles) if role == MEASUREMENT]
    records = [at for at in rows if at not in totals]
    if labels and len(records) > 3 and _adds_up(rows[records[-1]], [rows[at] for at in records[:-1]], measures):
        totals.add(records[-1])
    if totals:
        totals.update(at for at, word in captions.items() if short_sums.fullmatch(word))
        remarks.add(f"{sheet.title}: totals and means were left out", *(f"row {at + 1}" for at in sorted(totals)))
    return [at for at in rows if at not in totals]


def _adds_up(last: Sequence[Cell], above: Sequence[Sequence[Cell]], measures: Sequence[int]) -> bool:
    """Whether a last row with no label holds only the sums or the means of its columns."""
    filled = [column for column, cell in enumerate(last) if cell != ""]
    if not set(filled) <= set(measures):
        return False
    tolerance = 0.051 if len(filled) > 1 else 0.0051  # one rounded value may equal the mean by chance
    for column in filled:
        values = [value for row in above if (value := _value(row[column]))]
        expected = (sum(values), sum(values) / len(values)) if len(values) > 1 else ()
        if not any(abs(_value(last[column]) - one) < tolerance for one in expected):
            return False
    return True


def _value(cell: Cell) -> float:
    return (parse_value(cell_text(cell), "femur_length") or (0, ""))[0] or 0


def take_units(headers: list[Header | None], row: Sequence[Cell]) -> bool:
    """Whether this row, the first under the header, gives units instead of values."""
    cells = [(at, header, cell_text(row[at]).strip()) for at, header in enumerate(headers) if header]
    if any(header.role in BURIAL_NAMES and text.casefold() not in MISSING for _, header, text in cells):
        return False
    units = [(at, header, fold(text)) for at, header, text in cells if header.role == MEASUREMENT and fold(text)]
    if not units or not all(re.fullmatch(r"(mm|cm)[24²⁴]?|deg|degrees", unit) for _, _, unit in units):
        return False
    for at, header, unit in units:
        headers[at] = header._replace(unit="cm" if unit.startswith("cm") else "mm")
    return True


def _folded(row: Sequence[Cell]) -> list[str]:
    return [fold(cell_text(cell)) for cell in row]
