"""The papers' figures, kept as CSV files beside this module."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from fieldsex.methods.readings import Floats


@dataclass(frozen=True)
class PublishedTable:
    rows: dict[str, dict[str, str]]  # by the first column

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.rows)

    def only(self, names: Sequence[str]) -> "PublishedTable":
        return PublishedTable({name: self.rows[name] for name in names})

    def numbers(self, *columns: str) -> Floats:
        """(columns, rows), NaN where a cell is empty."""
        return np.array([[float(row[column] or "nan") for row in self.rows.values()] for column in columns])


@cache
def load_published_table(file: str) -> PublishedTable:
    rows = csv.DictReader(Path(__file__).with_name(f"{file}.csv").read_text("utf-8").splitlines())
    return PublishedTable({next(iter(row.values())): row for row in rows})
