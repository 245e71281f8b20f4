"""Single cells: their text, their addresses, and the guard that keeps CSV text from running as a formula."""

import datetime
import re
from functools import cache

Cell = str | float | int | bool | datetime.date | datetime.time | datetime.timedelta
Merged = tuple[tuple[int, int], tuple[int, int]]  # the row and column of a merged range's first and last cells

_RUNS = re.compile(r"'*[=+\-@\t\r]")
_HARMLESS = re.compile(r"[-+][0-9.,]*(?:[eE][-+]?[0-9]+)?")


def cell_text(cell: Cell) -> str:
    """As a spreadsheet shows it: the number 12 is "12", never "12.0"."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return str(cell).removesuffix(" 00:00:00")


@cache
def column_letters(column: int) -> str:
    """A for 0, AA for 26."""
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def guard_formula(text: str) -> str:
    return f"'{text}" if _RUNS.match(text) and not _HARMLESS.fullmatch(text) else text


def unguard_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _RUNS.match(text) else text
