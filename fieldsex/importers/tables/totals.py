"""Telling a table's totals and means from its graves, one of which may be called N or SD."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from statistics import fmean, median, stdev

from fieldsex.importers.tables.cells import Cell, cell_text
from fieldsex.importers.tables.headers import BURIAL_NAMES, MEASUREMENT, WEIGHTS
from fieldsex.parsing.numbers import parse_value
from fieldsex.parsing.words import normalise_name

Statistic = Callable[[list[float]], float]
Cells = Sequence[Cell]

_WORDS: dict[Statistic, str] = {
    sum: "total|totals|grandtotal|subtotal|totale|sum|summe|gesamt",
    fmean: "mean|average|avg|mittelwert|media|moyenne",
    median: "median",
    len: "count|n",
    stdev: "standarddeviation|stdev|stddev|std|sd",
    min: "minimum|min",
    max: "maximum|max",
}
_STATISTICS = {word: statistic for statistic, words in _WORDS.items() for word in words.split("|")}
_SEX = re.compile(r"\b(fe)?males?\b|\(.*", re.IGNORECASE)


def find_totals(rows: Mapping[int, Cells], roles: Sequence[str]) -> tuple[list[int], list[int]]:
    """The rows that sum up others, and the graves that are only named as if they did."""
    labels = [roles.index(name) for name in BURIAL_NAMES if name in roles]
    parts = [column for column, role in enumerate(roles) if role in ("spit", "element")]
    amounts = [column for column, role in enumerate(roles) if role in (MEASUREMENT, "weight", *WEIGHTS)]
    sites = [column for column, role in enumerate(roles) if role == "site"]
    captions = {at: _caption(row, labels, parts, sites) for at, row in rows.items()}
    plain = (at for at in reversed(list(rows)) if not captions[at][0] and any(_value(rows[at][c]) for c in amounts))
    last = next(plain, -1)
    totals, namesakes, records, start, follows = list[int](), list[int](), list[Cells](), 0, False
    for at, row in rows.items():
        word, is_label = captions[at]
        if word:
            runs = [records[start:], records] if start and at > last else [records[start:]]
            is_total = _is_total(word, is_label, row, runs, amounts, at > last) or (follows and at > last)
        else:
            is_total = at == last and bool(labels) and _adds_up(row, records, amounts)
        if is_total:
            totals.append(at)
        else:
            start = len(records) if follows else start
            records.append(row)
            if is_label and len(word) > 2:
                namesakes.append(at)
        follows = is_total
    return totals, namesakes


def _caption(row: Cells, labels: Sequence[int], parts: Sequence[int], sites: Sequence[int]) -> tuple[str, bool]:
    """The statistic that the row names, if any, and whether that stands where a burial's label does."""
    for column in parts:
        if len(word := _word(row[column])) > 2:
            return word, False
    for column in sites:
        if "total" in (word := _word(row[column])):  # beside which even the labels may have been added up
            return word, False
    for column in labels:
        if row[column] != "":
            return _word(row[column]), True
    return next(filter(None, (_word(cell) for cell in row if isinstance(cell, str) and cell)), ""), False


@lru_cache(maxsize=1024)
def _word(cell: Cell) -> str:
    return word if isinstance(cell, str) and (word := normalise_name(_SEX.sub("", cell))) in _STATISTICS else ""


def _is_total(
    word: str, is_label: bool, row: Cells, runs: list[list[Cells]], amounts: Sequence[int], at_foot: bool
) -> bool:
    """Where the word may be a label, the values decide. A mean at the foot may be of only some of the rows."""
    statistic, filled = _STATISTICS[word], [column for column in amounts if _value(row[column])]
    if len(word) > 3 and not (is_label and filled):
        return True
    if at_foot and len(word) > 3 and statistic is not fmean:
        return True
    if not filled:
        return False
    for run in runs:
        agreeing = 0
        for column in filled:
            values, value = _column(run, column), _value(row[column])
            roughly = at_foot and statistic is fmean and bool(values) and min(values) <= value <= max(values)
            agreeing += roughly or _equals(value, statistic, values, 0.051)
        if 2 * agreeing >= len(filled) and (len(run) > 1 or not is_label):
            return True
    return False


def _adds_up(row: Cells, above: Sequence[Cells], amounts: Sequence[int]) -> bool:
    """Whether a last row with no caption holds only the sums or the means of its columns."""
    filled = [column for column, cell in enumerate(row) if cell != ""]
    if len(above) < 3 or not set(filled) <= set(amounts):
        return False
    tolerance = 0.051 if len(filled) > 1 else 0.0051  # one rounded value may equal the mean by chance
    columns = [(_value(row[column]), _column(above, column)) for column in filled]
    return all(
        len(values) > 1 and (_equals(value, sum, values, tolerance) or _equals(value, fmean, values, tolerance))
        for value, values in columns
    )


def _equals(value: float, statistic: Statistic, values: list[float], tolerance: float) -> bool:
    least = 2 if statistic is stdev else 1
    return len(values) >= least and abs(statistic(values) - value) < tolerance


def _column(rows: Sequence[Cells], column: int) -> list[float]:
    return [value for row in rows if (value := _value(row[column]))]


def _value(cell: Cell) -> float:
    return (parse_value(cell_text(cell), "femur_length") or (0, ""))[0] or 0
