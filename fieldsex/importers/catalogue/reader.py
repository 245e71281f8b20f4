"""Reading back the catalogue workbook or CSV, also after it has been sorted, filtered or edited in Excel."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.importers.catalogue.columns import COLUMNS, FRAGMENT_ORDER, IMPLIED, ORDER, OUTLINES
from fieldsex.importers.catalogue.records import CatalogueRow, catalogue_rows, outline
from fieldsex.importers.tables.sheets import Sheet
from fieldsex.parsing.numbers import parse_value
from fieldsex.records.burial import Burial, Dismissal, Fragment, Individual, Measurement, Scan, Weights, natural_order
from fieldsex.records.site import Site

Name = tuple[str, str]  # a site's code and a burial's label


def read_catalogue(sheets: Sequence[Sheet], notes: list[str]) -> list[Burial] | None:
    """The burials by site and label, or None where the sheets are not a catalogue. `notes` gets what was not read."""
    rows = catalogue_rows(sheets, notes)
    if rows is None:
        return None
    sites = _sites(rows["burials"])
    headers: dict[Name, CatalogueRow] = {}
    for row in rows["burials"]:
        if (first := headers.setdefault(row.name, row)) is not row:
            raise row.error("burial", f"burial {row.name[1]} is also in row {first.number + 1}", "Remove one of them.")
    retyped = {_tidied(name): name for name in headers}
    parts: dict[str, dict[Name, list[CatalogueRow]]] = {sheet: defaultdict(list) for sheet in rows}
    for sheet in rows.keys() - {"burials"}:
        for row in sorted(rows[sheet], key=lambda row: row.value(ORDER, float | None) or math.inf):
            name = row.name if row.name in headers else retyped.get(_tidied(row.name))
            if name is None:
                problem = f"burial {row.name[1]} of site “{row.name[0]}” is not among the burials"
                raise row.error("burial", problem, "Correct the site or the label, or add a row for the burial.")
            parts[sheet][name].append(row)
    return [
        Burial(
            **headers[name].fields(Burial),
            site=sites[name[0]],
            individuals=tuple(_individuals(parts["individuals"][name])),
            fragments=tuple(_fragments(parts["fragments"][name], parts["measurements"][name])),
            weights=tuple(Weights(**row.fields(Weights)) for row in parts["weights"][name]),
            dismissals=tuple(_dismissals(parts["flags"][name])),
        )
        for name in sorted(headers, key=lambda name: [natural_order(part) for part in name])
    ]


def _tidied(name: Name) -> tuple[str, ...]:
    return tuple(unicodedata.normalize("NFC", part).strip() for part in name)


def _sites(rows: Sequence[CatalogueRow]) -> dict[str, Site]:
    """Every burial repeats its site's settings. A blank takes those of the other rows."""
    given: dict[str, dict[str, tuple[Any, CatalogueRow]]] = defaultdict(dict)
    headers = {column.name: column.header for column in COLUMNS[Site]}
    for row in rows:
        settings = given[row.name[0]]
        for name, value in row.fields(Site).items():
            earlier, first = settings.setdefault(name, (value, row))
            if earlier != value:
                problem = f"{headers[name]} differs from that in row {first.number + 1}, which is of the same site"
                raise row.error(headers[name], problem, "Make it the same in all of the site's rows.")
    return {code: Site(**{name: value for name, (value, _) in own.items()}) for code, own in given.items()}


def _individuals(rows: Sequence[CatalogueRow]) -> Iterator[Individual]:
    """An implied individual becomes a record once something is written about them."""
    labels = set()
    for row in rows:
        fields = row.fields(Individual)
        if fields.keys() - {"label"} or not row.value(IMPLIED, bool):
            if (label := row.required("individual", str)) in labels:
                raise row.error("individual", f"the burial already has an individual {label}", "Give another label.")
            labels.add(label)
            yield Individual(**fields)


def _dismissals(rows: Sequence[CatalogueRow]) -> Iterator[Dismissal]:
    for row in rows:
        if fields := row.fields(Dismissal):
            if "evidence" not in fields or "kind" not in fields:
                raise row.error(
                    "reason", "a flag cannot be dismissed here", "Clear the cells and dismiss it in the app."
                )
            yield Dismissal(**{"by": "", "reason": ""} | fields)


def _fragments(rows: Sequence[CatalogueRow], measurements: Sequence[CatalogueRow]) -> Iterator[Fragment]:
    found = [(row.fields(Fragment), list[Measurement]()) for row in rows]
    known: dict[tuple[Any, Any], list[int]] = defaultdict(list)  # a measurement may give the number, the order or both
    for place, row in enumerate(rows):
        row.required("element", str)
        number, order = row.value("fragment", str), row.value(ORDER, float | None)
        for key in {(number, order), (number, None), (None, order)}:
            known[key].append(place)
    for row in measurements:
        if take := _measurement(row):
            places = known[row.value("fragment", str), row.value(FRAGMENT_ORDER, float | None)]
            if len(places) != 1:
                problem = f"{len(places) or 'no'} fragments of this burial have this number and {FRAGMENT_ORDER}"
                remedy = f"Give the fragment a number of its own, put that here, and clear {FRAGMENT_ORDER}."
                raise row.error("fragment", problem, remedy)
            fields, takes = found[places[0]]
            if MEASUREMENT_TYPES[take.key].element != fields["element"]:
                problem = f"this fragment's element is {ELEMENTS[fields['element']].name}, which has no {take.key}"
                raise row.error("measurement", problem, "Correct the measurement or the fragment.")
            takes.append(take)
    for row, (fields, takes) in zip(rows, found, strict=True):
        yield Fragment(**fields, measurements=tuple(takes), scan=_scan(row))


def _scan(row: CatalogueRow) -> Scan | None:
    if not (fields := row.fields(Scan)):
        return None
    outlines = tuple(outline(row, header) for header in OUTLINES if row.cell(header) != "")
    return Scan(**{"file": "", "checksum": ""} | fields, outlines=outlines)


def _measurement(row: CatalogueRow) -> Measurement | None:
    """A value is read as in any table. With none, the row stands only for unreadable text."""
    key, fields, cell = row.required("measurement", str), row.fields(Measurement, but="value"), row.cell("value")
    take = Measurement(**fields, value=None)
    if (value := row.number_in("value")) is not None:
        read: tuple[float | None, str] | None = (value, "exact") if value or MEASUREMENT_TYPES[key].signed else None
    else:
        read = parse_value(str(cell), key)
    if read is None:
        return take if take.status in ("unreadable", "conflict") else None
    if read[0] is None:
        return replace(take, status="unreadable", text=str(cell), source=row.address("value"))
    if take.status == "unreadable" or (read[1] == "estimated" and take.status != "pathological"):
        return Measurement(key, read[0], read[1], "", take.source, take.id)  # type: ignore[arg-type]
    return Measurement(key, read[0], take.status, take.text, take.source, take.id)
