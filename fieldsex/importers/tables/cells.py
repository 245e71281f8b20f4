"""Single cells: their text, their addresses, and the guard that keeps CSV text from running as a formula."""

import datetime
import re
from functools import cache

from fieldsex.parsing.numbers import parse_value

Cell = str | float | int | bool | datetime.date | datetime.time | datetime.timedelta
MergedRange = tuple[tuple[int, int], tuple[int, int]]  # the row and column of a merged range's first and last cells

_FORMULA_START = re.compile(r"'*[=+\-@\t\r]")
_SIGNED_NUMBER = re.compile(r"[-+][0-9.,]*(?:[eE][-+]?[0-9]+)?")


def cell_text(cell: Cell) -> str:
    """Write a cell as a spreadsheet shows it: the number 12 is "12", never "12.0"."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return str(cell).removesuffix(" 00:00:00")


def read_size(cell: Cell) -> float:
    """Return the number in a cell, or 0 if it has none."""
    value, _ = parse_value(cell_text(cell), "femur_length") or (None, "")
    return value or 0


def is_recorded(cell: Cell) -> bool:
    """Say whether a measurement's cell holds anything but a blank, a zero or a mark such as "n/a"."""
    return parse_value(cell, "femur_length") is not None if isinstance(cell, str) else bool(cell)


def remove_zero_decimal(text: str) -> str:
    """Write a grade such as "5.0", as pandas and R save it, as "5"."""
    return text[:-2] if text.endswith((".0", ",0")) and text[:-2].isdigit() else text


def decode(text: str, codes: dict[str, str]) -> str:
    """Return what a profile says that this cell stands for, or else the cell. `codes` has lower-case keys."""
    return codes.get(text.strip().casefold().removesuffix(".0").removesuffix(",0"), text) if codes else text


@cache
def column_letters(column: int) -> str:
    """Return A for column 0, and AA for column 26."""
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def column_number(letters: str) -> int:
    """Undo `column_letters`."""
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def guard_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet program would run as a formula."""
    return f"'{text}" if _FORMULA_START.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def unguard_formula(text: str) -> str:
    """Undo `guard_formula`."""
    return text[1:] if text.startswith("'") and _FORMULA_START.match(text) else text
