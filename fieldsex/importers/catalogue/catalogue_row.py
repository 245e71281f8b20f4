"""One row of a catalogue, read as the fields of a record."""

import datetime
import json
import math
import re
from typing import Any

from fieldsex.errors import FieldsexError
from fieldsex.importers.catalogue.columns import COLUMNS
from fieldsex.importers.tables.cells import Cell, cell_text, remove_zero_decimal
from fieldsex.importers.tables.sheets import Sheet
from fieldsex.parsing.words import MISSING_MARKS
from fieldsex.records.scales import Number, Scale, Text

RESTORE_ADVICE = "Put it back, or export the catalogue again."
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")


class CatalogueRow:
    """A row of a sheet, read by its headers. `name` is its site's code and its burial's label."""

    __slots__ = ("_cells", "_columns", "_sheet", "index", "name")

    def __init__(self, sheet: Sheet, columns: dict[str, int], index: int) -> None:
        self._sheet, self._columns, self.index, self._cells = sheet, columns, index, sheet.rows[index]
        if isinstance(self.get_cell("burial"), datetime.date):
            problem = "Excel has turned this label into a date"
            raise self.make_error("burial", problem, "Format it as text and type it again.")
        self.name = self.get_text("site"), self.require_text("burial")

    def get_cell(self, header: str) -> Cell:
        """Return the cell under this header, or a blank if the sheet has no such column."""
        column = self._columns.get(header, -1)
        return self._cells[column] if 0 <= column < len(self._cells) else ""

    def get_text(self, header: str) -> str:
        return cell_text(self.get_cell(header))

    def require_text(self, header: str) -> str:
        if not (text := self.get_text(header)):
            raise self._make_blank_error(header)
        return text

    def get_plain_number(self, header: str) -> float | None:
        """Return the cell if it is a plain number, as the writer leaves it."""
        cell = self.get_cell(header)
        if isinstance(cell, str):
            return float(cell) if _PLAIN_NUMBER.fullmatch(cell) else None
        return float(cell) if isinstance(cell, int | float) and not isinstance(cell, bool) else None

    def read_value(self, header: str, scale: Scale[Any]) -> Any:
        """Read a cell on a scale. Return None if it is blank. Text comes back exactly as it was written."""
        if (cell := self.get_cell(header)) == "":
            return None
        if (
            isinstance(scale, Number)
            and (number := self.get_plain_number(header)) is not None
            and scale.accepts(number)
        ):
            return scale.to_json(number)
        text = cell_text(cell)
        if isinstance(scale, Text):
            return None if text.strip() and not scale.tidy(text) else text  # "human" is a blank species
        if text.strip().casefold() in MISSING_MARKS and scale.read(text.strip()) in (None, "", ()):
            return None
        try:
            value = scale.parse(remove_zero_decimal(text), header)
        except FieldsexError as error:
            raise self.make_error(header, error.problem.removesuffix("."), error.remedy) from error
        return None if value == "" else value

    def read_fields(self, record_type: type, skip: str = "") -> dict[str, Any]:
        """Return by name those of the record's fields that are filled in."""
        values = {}
        for field in COLUMNS[record_type]:
            if field.name != skip and (value := self.read_value(field.column, field.scale)) is not None:
                values[field.name] = value
        return values

    def read_complete_fields(self, record_type: type, skip: str = "") -> dict[str, Any]:
        """Like `read_fields`, but refuse a blank in a field that the record cannot do without."""
        values = self.read_fields(record_type, skip)
        for field in COLUMNS[record_type]:
            if field.name not in values and field.is_required and field.name != skip:
                raise self._make_blank_error(field.column)
        return values

    def read_outline(self, header: str) -> tuple[tuple[float, float], ...]:
        """Read one of a scan's outlines from its JSON."""
        try:
            points = tuple((float(x), float(y)) for x, y in json.loads(self.get_text(header)))
            if all(math.isfinite(x + y) for x, y in points):
                return points
        except (ValueError, TypeError, OverflowError, RecursionError):
            pass
        raise self.make_error(header, "this outline is damaged", RESTORE_ADVICE)

    def format_address(self, header: str) -> str:
        return f"{self._sheet.column_address(self._columns[header])}{self.index + 1}"

    def make_error(self, header: str, problem: str, remedy: str) -> FieldsexError:
        """Return an error that names the cell under this header."""
        column = self._columns.get(header, self._columns["burial"])
        return FieldsexError(f"{self._sheet.place(self.index, column)}: {problem}.", remedy)

    def _make_blank_error(self, header: str) -> FieldsexError:
        return self.make_error(header, f"the {header} is blank", "Fill it in, or remove the row.")
