"""The public tables that the shipped models are fitted to. They are not part of fieldsex: see docs/data.md."""

import csv
import os
from functools import cache
from pathlib import Path

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.errors import FieldsexError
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
    keys = tuple(key for key in rows[0] if key in MEASUREMENT_TYPES)
    people = {(row["site"], row["burial"]): row for row in rows}
    place = {person: number for number, person in enumerate(people)}
    values = np.full((len(people), 2, len(keys)), np.nan)
    for row in rows:
        bones = values[place[row["site"], row["burial"]], int(row.get("side") == "right")]
        bones[:] = np.fmax(bones, [float(row[key] or "nan") for key in keys])
    sex, *labels = (
        np.array([row.get(column, "") for row in people.values()])
        for column in ("sex", "site", "region", "burial", "fold")
    )
    return People(keys, values, sex == "M", *labels)
