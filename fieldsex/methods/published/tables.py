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
    """One of those files, with its cells as text."""

    rows: dict[str, dict[str, str]]  # by the first column

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.rows)

    def only(self, names: Sequence[str]) -> "PublishedTable":
        """Keep these rows, in this order."""
        return PublishedTable({name: self.rows[name] for name in names})

    def numbers(self, *columns: str) -> Floats:
        """Return these columns as an array (columns, rows), with NaN for an empty cell."""
        return np.array([[float(row[column] or "nan") for row in self.rows.values()] for column in columns])


@cache
def load_published_table(file: str) -> PublishedTable:
    """Read the file of this name, given without `.csv`."""
    rows = csv.DictReader(Path(__file__).with_name(f"{file}.csv").read_text("utf-8").splitlines())
    return PublishedTable({next(iter(row.values())): row for row in rows})
