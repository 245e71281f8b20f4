"""The numbers, codes and translations by which other schools know the measurements.

Those in other_names.csv are model-written, and not checked against their sources. So the user confirms each use of one.
"""

import csv
from functools import cache
from pathlib import Path

from fieldsex.anatomy import MEASUREMENT_TYPES


@cache
def read_other_names() -> list[dict[str, str]]:
    return list(csv.DictReader(Path(__file__).with_name("other_names.csv").read_text("utf-8").splitlines()))


def list_by_martin_number(element: str, number: str) -> list[str]:
    """Return the bone's measurements that have a number such as "1a"."""
    keys = [row["key"] for row in read_other_names() if row["martin"] == number]
    return [key for key in keys if number and MEASUREMENT_TYPES[key].element == element]


def list_by_brothwell_code(code: str) -> list[str]:
    """Return the measurements that have a code such as "FeL1"."""
    return [row["key"] for row in read_other_names() if code and row["brothwell"].casefold() == code.casefold()]
