"""The public tables that the shipped models are fitted to. They are not part of fieldsex: see docs/data.md."""

import csv
import os
from functools import cache
from pathlib import Path

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.errors import FieldsexError
from fieldsex.parsing.profiles import list_aliases
from fieldsex.parsing.words import find_measurement
from fieldsex.records.observations import find_scale
from fieldsex.training.people import People

VARIABLE = "FIELDSEX_REFERENCE_DATA"


def find_data_folder() -> Path:
    """Return the folder of reference data that the environment names."""
    if not os.environ.get(VARIABLE):
        raise FieldsexError(f"{VARIABLE} is not set.", "Set it to the folder that docs/data.md describes.")
    return Path(os.environ[VARIABLE])


@cache
def load_reference_people(name: str) -> People:
    """Read `reference/<name>.csv`, such as "goldman" or "sections_femur"."""
    with (find_data_folder() / "reference" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    headers = {key: header for header in rows[0] if (key := _find_key(header))}
    keys = tuple(headers)
    people = {(row["site"], row["burial"]): row for row in rows}
    place = {person: number for number, person in enumerate(people)}
    values = np.full((len(people), 2, len(keys)), np.nan)
    for row in rows:
        bones = values[place[row["site"], row["burial"]], int(row.get("side") == "right")]
        bones[:] = np.fmax(bones, [_read_cell(row[header], key) for key, header in headers.items()])
    sex, *labels = (
        np.array([row.get(column, "") for row in people.values()])
        for column in ("sex", "site", "region", "burial", "fold")
    )
    return People(keys, values, sex == "M", *labels)


def _find_key(header: str) -> str | None:
    """Return the key that a column holds, whether its header is that key or a known layout's code."""
    return find_measurement(header) or _index_codes().get(header.casefold())


@cache
def _index_codes() -> dict[str, str]:
    return {code.casefold(): key for key in MEASUREMENT_TYPES for code in list_aliases(key)}


def _read_cell(cell: str, key: str) -> float:
    """Return NaN for a blank, and for a size of 0, which means "not measured" as in any table."""
    kind = MEASUREMENT_TYPES[key]
    if not cell:
        return np.nan
    if kind.is_score:
        return find_scale(key).parse(cell, key)
    return float(cell) if kind.signed else float(cell) or np.nan
