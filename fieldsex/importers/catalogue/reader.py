"""Reading back the catalogue workbook or CSV, also after it has been sorted, filtered or edited in Excel."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.formatting import join_first_few
from fieldsex.importers.catalogue.catalogue_row import CatalogueRow
from fieldsex.importers.catalogue.columns import CHILD_SHEETS, FRAGMENT_ORDER, IMPLIED, ORDER, OUTLINES
from fieldsex.importers.catalogue.structure import list_catalogue_rows
from fieldsex.importers.tables.remarks import quote
from fieldsex.importers.tables.sheets import Sheet
from fieldsex.records.burial import Burial, Dismissal, Fragment, Individual, Measurement, Scan, Status, natural_order
from fieldsex.records.fields import list_child_types, list_fields
from fieldsex.records.observations import parse_observation
from fieldsex.records.scales import YES_NO, Number
from fieldsex.records.site import Site

_ORDER_SCALE = Number()


def read_catalogue(sheets: Sequence[Sheet], notes: list[str]) -> list[Burial] | None:
    """Return the burials, sorted by site and label, or None if this is no catalogue. `notes` gets what was not read."""
    rows = list_catalogue_rows(sheets, notes)
    if rows is None:
        return None
    sites = _read_sites(rows["burials"])
    burial_rows: dict[tuple[str, str], CatalogueRow] = {}
    for row in rows.pop("burials"):
        if (first := burial_rows.setdefault(row.name, row)) is not row:
            problem = f"burial {row.name[1]} is also in row {first.index + 1}"
            raise row.make_error("burial", problem, "Remove one of them.")
    tidy_names = {_tidy_name(name): name for name in burial_rows}
    child_rows: dict[tuple[str, str], dict[str, list[CatalogueRow]]] = defaultdict(lambda: defaultdict(list))
    for sheet, sheet_rows in rows.items():
        for row in sorted(sheet_rows, key=lambda row: row.read_value(ORDER, _ORDER_SCALE) or math.inf):
            name = row.name if row.name in burial_rows else tidy_names.get(_tidy_name(row.name))
            if name is None:
                problem = f"burial {row.name[1]} of site “{row.name[0]}” is not among the burials"
                raise row.make_error("burial", problem, "Correct the site or the label, or add a row for the burial.")
            child_rows[name][sheet].append(row)
    if unreadable := list(_find_new_unreadable_values(rows["measurements"])):
        notes.append(f"Values that cannot be read are flagged, and not used: {join_first_few(unreadable)}.")
    return [
        Burial(
            name[1],
            **burial_rows[name].read_fields(Burial, skip="label"),
            site=sites[name[0]],
            **_read_children(child_rows[name]),
        )
        for name in sorted(burial_rows, key=lambda name: [natural_order(part) for part in name])
    ]


def _find_new_unreadable_values(rows: Sequence[CatalogueRow]) -> Iterator[str]:
    """Yield the text and the cell of each value that has been typed over with something unreadable."""
    for row in rows:
        if row.get_plain_number("value") is None and row.get_text("status") not in ("unreadable", "conflict"):
            measurement = _read_measurement(row)
            if measurement and measurement.status == "unreadable":
                yield f"{quote(measurement.text)} in {measurement.source}"


def _tidy_name(name: tuple[str, str]) -> tuple[str, ...]:
    """Remove what differs when a site and a label are typed again by hand."""
    return tuple(unicodedata.normalize("NFC", part).strip() for part in name)


def _read_sites(rows: Sequence[CatalogueRow]) -> dict[str, Site]:
    """Read the sites, whose settings every burial's row repeats. A blank takes the value in the site's other rows."""
    sites: dict[str, dict[str, tuple[Any, CatalogueRow]]] = defaultdict(dict)
    for row in rows:
        settings = sites[row.name[0]]
        for name, value in row.read_fields(Site).items():
            earlier, first = settings.setdefault(name, (value, row))
            if earlier != value:
                header = list_fields(Site)[name].column
                problem = f"{header} differs from that in row {first.index + 1}, which is of the same site"
                raise row.make_error(header, problem, "Make it the same in all of the site's rows.")
    return {code: Site(**{name: value for name, (value, _) in settings.items()}) for code, settings in sites.items()}


def _read_children(rows: dict[str, list[CatalogueRow]]) -> dict[str, Any]:
    """Read one burial's rows, given by sheet, as its tuples of records."""
    children = {}
    for name, record_type in list_child_types(Burial).items():
        own_rows = rows[CHILD_SHEETS[name]]
        records: Iterator[object]
        if record_type is Individual:
            records = _read_individuals(own_rows)
        elif record_type is Fragment:
            records = _read_fragments(own_rows, rows["measurements"])
        elif record_type is Dismissal:
            records = _read_dismissals(own_rows)
        else:
            records = (record_type(**row.read_complete_fields(record_type)) for row in own_rows)
        children[name] = tuple(records)
    return children


def _read_individuals(rows: Sequence[CatalogueRow]) -> Iterator[Individual]:
    """Yield the individuals. One who was only implied becomes a record once something is written about them."""
    labels = set()
    for row in rows:
        fields = row.read_fields(Individual)
        if fields.keys() - {"label"} or not row.read_value(IMPLIED, YES_NO):
            if (label := row.require_text("individual")) in labels:
                problem = f"the burial already has an individual {label}"
                raise row.make_error("individual", problem, "Give another label.")
            labels.add(label)
            fields["label"] = label
            yield Individual(**fields)


def _read_dismissals(rows: Sequence[CatalogueRow]) -> Iterator[Dismissal]:
    """Yield the dismissals from the sheet of flags, whose other rows are results."""
    for row in rows:
        if fields := row.read_fields(Dismissal):
            if "evidence" not in fields or "kind" not in fields:
                remedy = "Clear the cells and dismiss it in the app."
                raise row.make_error("reason", "a flag cannot be dismissed here", remedy)
            yield Dismissal(**{"by": "", "reason": ""} | fields)


def _read_fragments(rows: Sequence[CatalogueRow], measurement_rows: Sequence[CatalogueRow]) -> Iterator[Fragment]:
    """Yield the fragments with their measurements, each of which names its fragment by number, by order or by both."""
    fragments = [(row.read_complete_fields(Fragment), list[Measurement]()) for row in rows]
    indexes: dict[tuple[str, float | None], list[int]] = defaultdict(list)
    for index, row in enumerate(rows):
        number, order = row.get_text("fragment"), row.read_value(ORDER, _ORDER_SCALE)
        for key in {(number, order), (number, None), ("", order)}:
            indexes[key].append(index)
    for row in measurement_rows:
        if measurement := _read_measurement(row):
            matches = indexes[row.get_text("fragment"), row.read_value(FRAGMENT_ORDER, _ORDER_SCALE)]
            if len(matches) != 1:
                problem = f"{len(matches) or 'no'} fragments of this burial have this number and {FRAGMENT_ORDER}"
                remedy = f"Give the fragment a number of its own, put that here, and clear {FRAGMENT_ORDER}."
                raise row.make_error("fragment", problem, remedy)
            fields, measurements = fragments[matches[0]]
            if MEASUREMENT_TYPES[measurement.key].element != fields["element"]:
                element = ELEMENTS[fields["element"]].name
                problem = f"this fragment's element is {element}, which has no {measurement.key}"
                raise row.make_error("measurement", problem, "Correct the measurement or the fragment.")
            measurements.append(measurement)
    for row, (fields, measurements) in zip(rows, fragments, strict=True):
        yield Fragment(**fields, measurements=tuple(measurements), scan=_read_scan(row))


def _read_scan(row: CatalogueRow) -> Scan | None:
    if not (fields := row.read_fields(Scan)):
        return None
    outlines = tuple(row.read_outline(header) for header in OUTLINES if row.get_cell(header) != "")
    return Scan(**{"file": "", "checksum": ""} | fields, outlines=outlines)


def _read_measurement(row: CatalogueRow) -> Measurement | None:
    """Read a measurement, whose value may have been typed over as in any table. Return None if it was cleared."""
    fields, text = row.read_complete_fields(Measurement, skip="value"), row.get_text("value")
    kind, status = MEASUREMENT_TYPES[fields["key"]], fields.get("status")
    observation: tuple[float | None, Status] | None
    if not kind.is_score and (number := row.get_plain_number("value")) is not None:
        observation = (number, "exact") if number or kind.signed else None
    else:
        observation = parse_observation(text, kind.key)
    if observation is None:
        return Measurement(**fields, value=None) if status in ("unreadable", "conflict") else None
    value, typed_status = observation
    measurement = Measurement(**fields, value=value)
    if value is None:
        return replace(measurement, status="unreadable", text=text, source=row.format_address("value"))
    if status == "unreadable" or (typed_status == "estimated" and status != "pathological"):
        return replace(measurement, status=typed_status, text="")
    return measurement
