"""Finding a catalogue's rows among a file's sheets, and reading their cells as the fields of records."""

import datetime
import json
import math
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, get_args

from fieldsex.anatomy import LANDMARKS
from fieldsex.errors import FieldsexError
from fieldsex.importers.catalogue.columns import COLUMNS, FRAGMENT_ORDER, RECORD, SHEETS
from fieldsex.importers.tables.cells import Cell, cell_text
from fieldsex.importers.tables.headers import RESULT_PREFIX
from fieldsex.importers.tables.sheets import HEADER_SEARCH, Sheet
from fieldsex.parsing.words import (
    MISSING_MARKS,
    YES_NO,
    find_element,
    find_measurement,
    parse_condition,
    parse_rite,
    parse_side,
)
from fieldsex.records.burial import Condition, Rite, Side, Status

_SIGNS = {"site_prior_male", "scan_checksum", "dismissed_kind", FRAGMENT_ORDER}  # headers that only a catalogue has
_OPTIONAL = {"source", "fold", "id", "order", FRAGMENT_ORDER}  # without any other column, records would change
_OPTIONAL |= {"site_calibrate", "implied_condition", "species"}  # format 0001 lacks these
# Format 0001 wrote "no" here wherever nobody had chosen, so it cannot be told from a choice.
_UNCHOSEN_CALIBRATION = "site_calibrated"
_AGAIN = "Put it back, or export the catalogue again."
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")


def _landmarks(text: str) -> tuple[str, ...] | None:
    marks = tuple(filter(None, (mark.strip().casefold().replace(" ", "_") for mark in re.split("[,;|+]", text))))
    return marks if LANDMARKS.issuperset(marks) else None


def _amount(text: str) -> float | str | None:
    """ "1,250" is refused, as it may be either a thousand or one."""
    if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", text.strip()):
        return None
    if text.strip().casefold() in MISSING_MARKS:
        return ""
    found = _NUMBER.fullmatch(text.strip().replace(",", "."))
    return float(found[0]) if found and not text.startswith("-") else None


# By header, or else by the field's type: what reads the text (None where it cannot), and what is expected.
_READERS: dict[Any, tuple[Callable[[str], Any], str]] = {
    "element": (find_element, "a bone, such as femur or rib_3"),
    "measurement": (find_measurement, "a measurement, such as femur_length"),
    Side: (parse_side, "left or right"),
    Condition: (parse_condition, "unburnt, charred or calcined"),
    Rite: (parse_rite, "cremation, inhumation or disarticulated"),
    Status: (lambda text: {s: s for s in get_args(Status)}.get(text.strip().casefold()), " or ".join(get_args(Status))),
    bool: (lambda text: YES_NO.get(text.strip().casefold()), "yes or no"),
    tuple[str, ...]: (_landmarks, "a list of landmarks, such as head, midshaft"),
    float: (_amount, "a number of 0 or more"),
    float | None: (_amount, "a number of 0 or more"),
}
_READERS = {kind: (cache(read) if read is not _amount else read, said) for kind, (read, said) in _READERS.items()}


class CatalogueRow:
    """A row of a sheet, read by its headers. `name` is its site's code and its burial's label."""

    __slots__ = ("_cells", "_columns", "_sheet", "name", "number")

    def __init__(self, sheet: Sheet, columns: dict[str, int], number: int) -> None:
        self._sheet, self._columns, self.number, self._cells = sheet, columns, number, sheet.rows[number]
        if isinstance(self.cell("burial"), datetime.date):
            raise self.error(
                "burial", "Excel has turned this label into a date", "Format it as text and type it again."
            )
        self.name: tuple[str, str] = self.value("site", str) or "", self.required("burial", str)

    def cell(self, header: str) -> Cell:
        column = self._columns.get(header, -1)
        return self._cells[column] if 0 <= column < len(self._cells) else ""

    def number_in(self, header: str) -> float | None:
        """The cell where it is a plain number, as the writer leaves it."""
        cell = self.cell(header)
        if isinstance(cell, str):
            return float(cell) if _NUMBER.fullmatch(cell) else None
        return float(cell) if isinstance(cell, int | float) and not isinstance(cell, bool) else None

    def value(self, header: str, kind: Any) -> Any:
        """None where the cell is blank."""
        if (cell := self.cell(header)) == "":
            return None
        reader = _READERS.get(header) or _READERS.get(kind)
        if not reader:
            return cell_text(cell)
        if reader[0] is _amount and type(cell) is float and cell >= 0:
            return cell
        value = reader[0](text) if (text := cell_text(cell)).strip() else ""
        if value is None:
            raise self.error(header, f"“{text[:60]}” cannot be read as {header}", f"Write {reader[1]}.")
        return None if value == "" else value

    def required(self, header: str, kind: Any) -> Any:
        if (value := self.value(header, kind)) is None:
            raise self.error(header, f"the {header} is blank", "Fill it in, or remove the row.")
        return value

    def fields(self, record: type, but: str = "") -> dict[str, Any]:
        """Those of the record's fields that are filled in."""
        found = ((name, self.value(header, kind)) for header, name, kind in COLUMNS[record] if name != but)
        return {name: value for name, value in found if value is not None}

    def address(self, header: str) -> str:
        return f"{self._sheet.column_address(self._columns[header])}{self.number + 1}"

    def error(self, header: str, cause: str, remedy: str) -> FieldsexError:
        return FieldsexError(f"{self._sheet.place(self.number, self._columns[header])}: {cause}.", remedy)


def outline(row: CatalogueRow, header: str) -> tuple[tuple[float, float], ...]:
    try:
        points = tuple((float(x), float(y)) for x, y in json.loads(str(row.cell(header))))
        if all(math.isfinite(x + y) for x, y in points):
            return points
    except (ValueError, TypeError, OverflowError, RecursionError):
        pass
    raise row.error(header, "this outline is damaged", _AGAIN)


def catalogue_rows(sheets: Sequence[Sheet], notes: list[str]) -> dict[str, list[CatalogueRow]] | None:
    """The rows of each of SHEETS, or None where this is no catalogue."""
    found = [(sheet, *header) for sheet in sheets if (header := _header(sheet))]
    if not any(_SIGNS & columns.keys() for _, _, columns in found):
        return None
    rows: dict[str, list[CatalogueRow]] = {}
    for sheet, top, columns in found:
        kinds = (
            list(SHEETS) if RECORD in columns else [kind for kind in SHEETS if kind == sheet.name.strip().casefold()]
        )
        wanted = dict.fromkeys(header for kind in kinds for header in SHEETS[kind])
        if missing := [header for header in wanted if header not in columns and header not in _OPTIONAL]:
            raise FieldsexError(f"{sheet.title}: this catalogue lacks the column {', '.join(missing)}.", _AGAIN)
        others = [name for name in columns if name not in (*wanted, RECORD) and not name.startswith(RESULT_PREFIX)]
        if _UNCHOSEN_CALIBRATION in others:
            others.remove(_UNCHOSEN_CALIBRATION)
            notes.append(f"{sheet.title}: its sites are calibrated, as all are unless you turn that off.")
        if not kinds or others:
            notes.append(f"{sheet.title}: {', '.join(others) if kinds else 'this sheet'} was not read.")
        for kind in kinds:
            rows.setdefault(kind, [])
        for number in range(top + 1, len(sheet.rows) if kinds else 0):
            if any(cell != "" and str(cell).strip() for cell in sheet.rows[number]):
                row = CatalogueRow(sheet, columns, number)
                kind = row.required(RECORD, str).strip().casefold() if RECORD in columns else kinds[0]
                if kind not in SHEETS:
                    raise row.error(
                        RECORD, f"there is no kind of record “{kind}”", f"Write one of: {', '.join(SHEETS)}."
                    )
                rows[kind].append(row)
    if missing := [kind for kind in SHEETS if kind not in rows]:
        raise FieldsexError(
            f"{sheets[0].file} is only part of a catalogue: it lacks the sheet {', '.join(missing)}.",
            "Use the whole workbook, with its sheets named as they were, or the CSV that `fieldsex export` writes.",
        )
    return rows


def _header(sheet: Sheet) -> tuple[int, dict[str, int]] | None:
    """The first row that has the header `burial`, with the place of each of its headers."""
    for number, row in enumerate(sheet.rows[:HEADER_SEARCH]):
        names = ["_".join(cell.casefold().split()) if isinstance(cell, str) else "" for cell in row]
        if "burial" in names:
            return number, {name: place for place, name in reversed(list(enumerate(names))) if name}
    return None
