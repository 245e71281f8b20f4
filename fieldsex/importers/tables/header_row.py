"""Finding a sheet's headers, which may stand under a title and take up to three rows."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, zip_longest

from fieldsex.importers.tables.body import is_header
from fieldsex.importers.tables.cells import Cell, cell_text
from fieldsex.importers.tables.headers import read_header
from fieldsex.importers.tables.layout import Layout
from fieldsex.importers.tables.roles import IGNORED, MEASUREMENT
from fieldsex.importers.tables.sheets import HEADER_SEARCH_ROWS, Sheet
from fieldsex.parsing.header_guesses import guess_bone, guess_side


def find_header_row(sheet: Sheet) -> Layout | None:
    """Return the sheet's layout with only its headers filled in, or None if no row looks like headers."""
    filled = list(islice((index for index, row in enumerate(sheet.rows) if any(row)), HEADER_SEARCH_ROWS))
    top = _choose_row(sheet, filled)
    if top is None:
        return None
    first = next(index for index in filled if index == top or (index < top - 1 and is_header(sheet.rows[index])))
    if first != top:
        return _read_rows(sheet, [first])
    rows = [top]
    while len(rows) < 3 and rows[0] - 1 in filled and _is_stacked(sheet, [rows[0] - 1], rows):
        rows.insert(0, rows[0] - 1)
    while len(rows) < 3 and rows[-1] + 1 in filled and _is_stacked(sheet, rows, [rows[-1] + 1]):
        rows.append(rows[-1] + 1)
    return _read_rows(sheet, rows)


def is_number(cell: Cell) -> bool:
    return bool(re.fullmatch(r"\W*[0-9][0-9.,]* ?(mm)?\W*", cell_text(cell).replace(">", "over")))


def _count_filled(row: Sequence[Cell]) -> int:
    return len(row) - row.count("")


def _choose_row(sheet: Sheet, filled: list[int]) -> int | None:
    """Return the first row with the most known headers, unless its shape shows it to be a title or a record.

    Then, and where no header is known, it is the first row of words that is about as wide as the table.
    """
    rows = sheet.rows
    widest = max((_count_filled(rows[index]) for index in filled), default=0)
    wide = (index for index in filled if 2 * _count_filled(rows[index]) > widest > 1)
    wordy = next((index for index in wide if 2 * sum(map(is_number, rows[index])) < _count_filled(rows[index])), None)
    scores = {index: _score_headers(_read_rows(sheet, [index])) for index in filled}
    best = max(scores, key=scores.__getitem__, default=None)
    if best is None or not scores[best]:
        return wordy
    meanings = {header[:3] for header in _read_rows(sheet, [best]).headers if header}
    if wordy is None or len(meanings) > 2 or (len(meanings) == 2 and scores[best] > 2):
        return best
    is_title = best < wordy - 1 and 2 * _count_filled(rows[best]) <= _count_filled(rows[wordy])
    is_listed = len(meanings) == 1 and _count_filled(rows[best]) > 2 and best > wordy + 1  # as in a list of definitions
    is_record = best > wordy and (is_listed or any(map(is_number, rows[best])))
    return wordy if is_title or is_record else best


def _is_stacked(sheet: Sheet, upper: list[int], lower: list[int]) -> bool:
    """Say whether these rows are one header: together they say more, or the upper cells span the lower ones."""
    above, below = sheet.rows[upper[-1]], sheet.rows[lower[0]]
    has_numbers = any(map(is_number, below))
    apart = max(_score_headers(_read_rows(sheet, rows)) for rows in (upper, lower))
    if not has_numbers and _score_headers(_read_rows(sheet, upper + lower)) > apart:
        return True
    pairs = list(zip_longest(map(cell_text, above), map(cell_text, below), fillvalue=""))
    for (span, name), (next_span, next_name) in zip(pairs[1:], pairs[2:], strict=False):
        if span and name and next_name and not next_span:
            are_sides = {guess_side(name), guess_side(next_name)} == {"left", "right"}
            are_values = is_number(name) and not all(re.fullmatch(r"[0-9]{1,2}[a-c]?", n) for n in (name, next_name))
            if are_sides or ((guess_bone(span) or guess_side(span)) and len(span.split()) < 4 and not are_values):
                return True
    return False


def _read_rows(sheet: Sheet, rows: list[int]) -> Layout:
    """Read rows as one header. "Femur" in an upper row spans "head diameter" and "length" below it."""
    names = [cell_text(cell).strip() for cell in sheet.rows[rows[0]]]
    for index in rows[1:]:
        lower = [cell_text(cell).strip() for cell in sheet.rows[index]]
        spans: Iterator[str] = accumulate(names + [""] * (len(lower) - len(names)), lambda last, own: own or last)
        names = [_join_headers(*cells) for cells in zip_longest(names, spans, lower, fillvalue="")]
    names = [" ".join(name.split()) for name in names]
    title = " ".join(cell for row in sheet.rows[: rows[0]] for cell in row if isinstance(cell, str) and cell)
    return Layout(sheet, rows[-1], names, [read_header(name) if name else None for name in names], title)


def _join_headers(own: str, span: str, name: str) -> str:
    """Return a column's header from the cell above it (`own`), the last filled cell of that row (`span`) and `name`."""
    if not (span and name):
        return name or own
    joined, alone = read_header(f"{span} {name}"), read_header(name)
    if joined and joined.role == MEASUREMENT:
        return f"{span} {name}"
    if (alone is None or alone.lacks_bone) and (guess_bone(span) or guess_side(span) or guess_side(name)):
        return f"{span} {name}"  # a measurement that fieldsex does not know, of this bone and no other
    return own if read_header(own) and not alone else name


def _score_headers(layout: Layout) -> int:
    """Score how much a row looks like the header row."""
    known = [header for header in layout.headers if header and header.role != IGNORED and not header.may_be_landmark]
    if all(header.role != "element" for header in known):  # then "head diameter" needs the bone's name from above
        known = [header for header in known if header.implies or not header.lacks_bone]
    return sum(
        1 + bool(header.side) + bool(header.unit) + (header.role == MEASUREMENT and not header.lacks_bone)
        for header in known
    )
