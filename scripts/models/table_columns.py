"""Read reference tables into the arrays that the graded models are fitted to."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fieldsex.methods.readings import Floats

Rows = list[dict[str, str]]


def read_rows(path: Path) -> Rows:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_numbers(rows: Rows, columns: Sequence[str]) -> Floats:
    """The columns as numbers, shape (rows, columns). A blank cell, or a column that the table lacks, gives NaN."""
    return np.array([[float(row.get(column) or "nan") for column in columns] for row in rows])


def read_text(rows: Rows, column: str) -> np.ndarray:
    return np.array([row[column] for row in rows])
