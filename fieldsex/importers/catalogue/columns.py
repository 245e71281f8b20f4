"""The sheets and columns of the catalogue workbook and CSV, for its writer and its reader.

They follow from the declared fields. Each kind of record that a burial holds has a sheet.
"""

import dataclasses
import json
from collections.abc import Callable
from operator import attrgetter
from typing import Any

from fieldsex.anatomy import MEASUREMENT_TYPES, SECTION_LEVELS
from fieldsex.records.burial import Burial, Dismissal, Fragment, Individual, Measurement, Scan
from fieldsex.records.fields import Field, list_child_types, list_fields
from fieldsex.records.observations import format_observation
from fieldsex.records.scales import TEXT as TEXT_SCALE
from fieldsex.records.scales import Categories, Number, Text
from fieldsex.records.site import Site

RECORD = "record"  # in the CSV, the sheet that a row belongs to
ORDER = "order"  # a record's place among those of its kind, so that rows may be sorted freely
FRAGMENT_ORDER = "fragment_order"  # with `fragment`, tells a measurement's fragment even where that has no number
IMPLIED = "implied"  # marks an individual who has an estimate and no record
FORMAT = "catalogue_format"  # see `CURRENT_FORMAT`
OUTLINES = tuple(f"scan_outline_{level}" for level in SECTION_LEVELS)

# The sheet of each of Burial's tuples of records. Dismissals are listed beside the flags that they dismiss.
CHILD_SHEETS = {name: "flags" if kind is Dismissal else name for name, kind in list_child_types(Burial).items()}


def _list_columns(record_type: type) -> tuple[Field, ...]:
    """Return the record's declared fields and its id, in the order of the dataclass."""
    fields = list_fields(record_type) | {"id": Field(TEXT_SCALE, name="id", column="id", default="")}
    return tuple(fields[attribute.name] for attribute in dataclasses.fields(record_type) if attribute.name in fields)


COLUMNS: dict[type, tuple[Field, ...]] = {
    record_type: _list_columns(record_type)
    for record_type in (Site, Burial, Measurement, *list_child_types(Burial).values())
}
COLUMNS[Scan] = tuple(Field(TEXT_SCALE, name=name, column=f"scan_{name}", default="") for name in ("file", "checksum"))

# The headers of the columns that hold text, even where it looks like a number.
TEXT = {field.column for fields in COLUMNS.values() for field in fields if isinstance(field.scale, Text | Categories)}


def list_headers(record_type: type) -> tuple[str, ...]:
    return tuple(field.column for field in COLUMNS[record_type])


def _list_sheets() -> dict[str, tuple[str, ...]]:
    """Return each sheet's headers, without those of results. The writer may show them in any order."""
    extra_headers: dict[type, tuple[str, ...]] = {Individual: (IMPLIED,), Fragment: (*list_headers(Scan), *OUTLINES)}
    sheets = {"burials": (*list_headers(Site), *list_headers(Burial), FORMAT)}
    children = list_child_types(Burial)
    for name in sorted(children, key=lambda name: (children[name] is not Individual, children[name] is Dismissal)):
        child = children[name]
        sheets[CHILD_SHEETS[name]] = ("site", "burial", *list_headers(child), *extra_headers.get(child, ()), ORDER)
        if child is Fragment:
            sheets["measurements"] = ("site", "burial", "fragment", *list_headers(Measurement), FRAGMENT_ORDER, ORDER)
    return sheets


SHEETS = _list_sheets()
# Fields are added and never removed, so the number of columns tells a newer catalogue from an older one.
CURRENT_FORMAT = sum(map(len, SHEETS.values()))


def _make_cell_writer(record_type: type) -> Callable[[Any], list[Any]]:
    """Return a function that gives a record's cells under its headers, or blanks for None."""
    fields = COLUMNS[record_type]
    get_values = attrgetter(*(field.name for field in fields))
    worded = [
        (index, field) for index, field in enumerate(fields) if not isinstance(field.scale, Text | Categories | Number)
    ]

    def write_cells(record: Any) -> list[Any]:
        if record is None:
            return [""] * len(fields)
        cells = list(get_values(record))
        for index, field in worded:
            is_blank = not cells[index] and cells[index] == field.default
            cells[index] = "" if is_blank else field.format(cells[index])
        if record_type is Burial:
            cells.append(CURRENT_FORMAT)
        elif record_type is Measurement and record.value is not None and MEASUREMENT_TYPES[record.key].is_score:
            cells[list_headers(Measurement).index("value")] = format_observation(record.value, record.key)
        return cells

    return write_cells


CELLS = {record_type: _make_cell_writer(record_type) for record_type in COLUMNS}


def outline_cells(scan: Scan | None) -> list[str]:
    """Write each of a scan's outlines as JSON: a list of [x, y]."""
    cells = [json.dumps(outline, separators=(",", ":")) for outline in scan.outlines] if scan else []
    return cells + [""] * (len(OUTLINES) - len(cells))
