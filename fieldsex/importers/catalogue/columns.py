"""The columns of the catalogue workbook and CSV, for its writer and its reader. They follow the fields in burial.py."""

import dataclasses
import json
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple, get_args, get_type_hints

from fieldsex.anatomy import SECTION_LEVELS
from fieldsex.records.burial import Burial, Dismissal, Fragment, Individual, Measurement, Scan, Weights
from fieldsex.records.site import Site

RECORD = "record"  # in the CSV, the sheet that a row belongs to
ORDER = "order"  # a record's place among its like, so that rows may be sorted freely
FRAGMENT_ORDER = "fragment_order"  # with `fragment`, tells a measurement's fragment even where that has no number
IMPLIED = "implied"  # an individual who has an estimate and no record

_RECORDS = (Site, Burial, Individual, Fragment, Measurement, Weights, Dismissal, Scan)
_HEADERS: dict[type, dict[str, str]] = {
    Site: {"code": "site", "calibrated": "site_calibrate"},
    Burial: {"label": "burial"},
    Individual: {"label": "individual"},
    Fragment: {"number": "fragment", "weight": "weight_g"},
    Measurement: {"key": "measurement"},
    Weights: {"spit": "spit", "id": "id", "longest_fragment": "longest_fragment_mm"},
    Dismissal: {"kind": "dismissed_kind", "by": "dismissed_by"},
    Scan: {},
}
_PATTERNS = {Site: "site_{}", Weights: "{}_g", Scan: "scan_{}"}
OUTLINES = tuple(f"scan_outline_{level}" for level in SECTION_LEVELS)


class Column(NamedTuple):
    header: str
    name: str  # the field's
    kind: Any  # its annotation


def _columns(record: type) -> Iterator[Column]:
    for field in dataclasses.fields(record):
        kind = get_type_hints(record)[field.name]
        is_record = any(part in _RECORDS for part in (kind, *get_args(kind)))
        if field.name not in ("outlines", "unsettled") and not is_record:
            header = _HEADERS[record].get(field.name) or _PATTERNS.get(record, "{}").format(field.name)
            yield Column(header, field.name, kind)


COLUMNS: dict[type, tuple[Column, ...]] = {record: tuple(_columns(record)) for record in _RECORDS}


def headers(record: type) -> tuple[str, ...]:
    return tuple(column.header for column in COLUMNS[record])


TEXT = {column.header for columns in COLUMNS.values() for column in columns if column.kind is str}

# What each sheet holds besides results. The writer may set these in any order.
SHEETS: dict[str, tuple[str, ...]] = {
    "burials": (*headers(Site), *headers(Burial)),
    "individuals": ("site", "burial", *headers(Individual), IMPLIED, ORDER),
    "fragments": ("site", "burial", *headers(Fragment), *headers(Scan), *OUTLINES, ORDER),
    "measurements": ("site", "burial", "fragment", *headers(Measurement), FRAGMENT_ORDER, ORDER),
    "weights": ("site", "burial", *headers(Weights), ORDER),
    "flags": ("site", "burial", *headers(Dismissal), ORDER),
}


def _writer(record: type) -> Callable[[Any], list[Any]]:
    columns = COLUMNS[record]
    read = attrgetter(*(column.name for column in columns))
    no = "no" if record is Site else ""  # a site's blank cell takes the value in its other rows
    spoken: dict[Any, Callable[[Any], str]] = {bool: lambda true: "yes" if true else no, tuple[str, ...]: ", ".join}
    changes = [(place, spoken[column.kind]) for place, column in enumerate(columns) if column.kind in spoken]

    def cells(value: Any) -> list[Any]:
        found = list(read(value)) if value else [""] * len(columns)
        for place, change in changes:
            found[place] = change(found[place])
        return found

    return cells


CELLS = {record: _writer(record) for record in _RECORDS}  # a record's cells under `headers`; blanks for None


def outline_cells(scan: Scan | None) -> list[str]:
    """Each outline as JSON: a list of [x, y]."""
    cells = [json.dumps(outline, separators=(",", ":")) for outline in scan.outlines] if scan else []
    return cells + [""] * (len(OUTLINES) - len(cells))
