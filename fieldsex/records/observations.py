"""Measurements and scores on their scales: the one way to parse, check and print a `Measurement`'s value."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.parsing.numbers import parse_value
from fieldsex.parsing.words import MISSING_MARKS
from fieldsex.records.burial import Fragment, Measurement, Status
from fieldsex.records.scales import Grades, Number, Scale

_SMALLEST_SIZE = 1e-300  # a size is above zero


@cache
def find_scale(key: str) -> Scale[float]:
    """Return the scale that this row of the anatomy tables names."""
    kind = MEASUREMENT_TYPES[key]
    if kind.is_score:
        return Grades({level.value: level.spellings for level in kind.levels}, is_ordered=kind.scale == "grades")
    return Number(kind.unit, least=-float("inf") if kind.signed else _SMALLEST_SIZE)


def parse_observation(text: str, key: str) -> tuple[float | None, Status] | None:
    """Return the value and its status, which is "unreadable" with no value. None means that nothing was observed."""
    if not MEASUREMENT_TYPES[key].is_score:
        return parse_value(text, key)  # type: ignore[return-value]
    text = text.strip()
    if (value := find_scale(key).read(text)) is not None:
        return value, "exact"
    if text.casefold() in MISSING_MARKS:
        return None
    value = find_scale(key).read(text.strip("()~*? "))
    return value, "unreadable" if value is None else "estimated"


def format_observation(value: float, key: str, with_unit: bool = True) -> str:
    """Write a value as it could be typed again: "44.5 mm", or a score's "3" or "present"."""
    scale = find_scale(key)
    return f"{scale.format(value)} {scale.unit}".strip() if with_unit else scale.format(value)


def name_and_locate(fragment: Fragment, measurement: Measurement) -> tuple[str, str]:
    """Return what a value is, as in "left femur length", and where to find it: its cell, bag or row."""
    name = f"{fragment.side} {MEASUREMENT_TYPES[measurement.key].title}".strip()
    return name, find_cell(fragment.source, measurement) or fragment.place


def find_cell(row: str, measurement: Measurement) -> str:
    """Return the cell that a measurement came from, if any. `row` is its fragment's source, such as "Sheet1 row 7".

    A table's measurements name only their column, so that its equal values can be one object.
    """
    before, _, number = row.rpartition(" ")
    is_column = before.endswith("row") and measurement.source[-1:].isalpha()
    return measurement.source + number if is_column else measurement.source


def name_cells(row: str, measurements: Iterable[Measurement]) -> tuple[Measurement, ...]:
    """Return the measurements with whole cell addresses, so that they can be parted from their row."""
    cells = ((measurement, find_cell(row, measurement)) for measurement in measurements)
    return tuple(one if cell == one.source else replace(one, source=cell) for one, cell in cells)


def rescale_value(value: float, factor: float) -> float:
    """Multiply without floating-point noise in the last digits, since the result may be saved as a correction."""
    return float(f"{value * factor:.12g}")
