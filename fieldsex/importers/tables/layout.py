"""A sheet's table: where it is, and what each of its columns holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.importers.tables.cells import Cell, cell_text, column_letters
from fieldsex.importers.tables.headers import Header, normalise_header
from fieldsex.importers.tables.roles import (
    MEASUREMENT,
    ONE_BONE,
    ONE_TOOTH,
    WEIGHT_FIELDS,
)
from fieldsex.importers.tables.sheets import Sheet
from fieldsex.parsing.profiles import Profile
from fieldsex.parsing.words import MISSING_MARKS

RESULTS_SHEET = "fieldsex results"  # written by `sex`, and never read
_BONE_ROLES = {MEASUREMENT, "element", *WEIGHT_FIELDS, ONE_BONE, ONE_TOOTH, "tooth"}


@dataclass(slots=True)
class Layout:
    """The table in a sheet. Rows and columns are given by their indexes, from 0."""

    sheet: Sheet
    top: int  # the index of the header row or, of two, the lower
    names: list[str]  # each column's header as it is written
    headers: list[Header | None]  # and what it means
    caption: str = ""  # the text above the headers
    body: list[int] = field(default_factory=list)  # the indexes of the rows that hold records
    cells: list[Sequence[Cell]] = field(default_factory=list)  # the cells of those rows, column by column
    roles: dict[str, int] = field(default_factory=dict)  # the column of each role; the label's is under "burial"
    measures: dict[int, Header] = field(default_factory=dict)  # the columns of measurements and scores
    notes: list[int] = field(default_factory=list)  # the columns of notes
    unknown: list[int] = field(default_factory=list)  # the columns that are kept as notes, each with its header
    second_columns: list[tuple[str, int]] = field(default_factory=list)  # each with a role that another column has
    codes: dict[str, dict[str, str]] = field(default_factory=dict)  # by role, what a profile says its cells mean
    units: dict[int, str] = field(default_factory=dict)  # by column, from a row of units under the header
    ticks: dict[int, Header] = field(default_factory=dict)  # the columns that are each about one tooth or one bone
    mapping: Profile = field(default_factory=Profile)  # what the user has said of this sheet
    confirmed: set[int] = field(default_factory=set)  # the columns that the user has given a meaning
    # A table with one row for each value gets a further column for each measurement, after the sheet's own.
    value_column: int | None = None
    spread_names: list[str] = field(default_factory=list)

    @property
    def has_bones(self) -> bool:
        """Whether it has a column for measurements, elements or weights, even an empty one."""
        return any(
            header and header.role in _BONE_ROLES and (header.implies or not header.lacks_bone)
            for header in self.headers
        )

    @property
    def holds_scans(self) -> bool:
        """Whether it has a column of cross-section values."""
        return any(
            header.implies if header.lacks_bone else MEASUREMENT_TYPES[header.key].section
            for header in self.measures.values()
        )

    @property
    def implied_condition(self) -> str:
        """The condition that the headers stand for, unless they are of both kinds."""
        if self.mapping.condition:
            return self.mapping.condition
        conditions = {header.implies for header in self.measures.values()} - {""}
        return conditions.pop() if len(conditions) == 1 else ""

    def name(self, column: int) -> str:
        """Return the column's header, or its letter if it has none."""
        if column >= len(self.names):
            return self.spread_names[column - len(self.names)]
        return self.names[column] or f"column {column_letters(column)}"

    def name_uniquely(self, column: int) -> str:
        """Return the name by which a mapping knows the column: its letter, where another has the same header."""
        name = self.name(column)
        is_repeated = sum(normalise_header(other) == normalise_header(name) for other in self.names) > 1
        return f"column {column_letters(column)}" if is_repeated else name

    def list_spellings(self, column: int) -> tuple[str, str]:
        """Return the two names that a mapping may give the column: its letter and its header."""
        return f"column {column_letters(column)}", self.name(column)

    def format_address(self, column: int) -> str:
        """Return the address of the sheet's column that holds this column's cells."""
        is_spread = self.value_column is not None and column >= len(self.names)
        return self.sheet.column_address(self.value_column or 0 if is_spread else column)

    def list_texts(self, column: int, most: int | None = None) -> list[str]:
        """Return the column's cells that are filled in, as text."""
        texts = (cell_text(cell).strip() for cell in self.cells[column] if cell != "")
        return list(islice((text for text in texts if text.casefold() not in MISSING_MARKS), most))

    def find_codes(self, role: str) -> dict[str, str]:
        """Return a profile's codes for a role or a score. Those under "fusion" serve for every fusion_ score."""
        family = role.partition("_")[0] if role in MEASUREMENT_TYPES else role
        return self.codes.get(family, {}) | self.codes.get(role, {})

    def mentions(self, pattern: str) -> bool:
        """Say whether the sheet's name or the text above its headers matches a regular expression."""
        return bool(re.search(pattern, f"{self.sheet.name} {self.caption}", re.IGNORECASE))

    @property
    def is_scored_after_ferembach(self) -> bool:
        """Whether its scores run from -2 to 2, on which 1 and 2 are male, and not from 1 to 5."""
        if self.mentions(r"ferembach|acs[aá]di|-2\D+\+2"):
            return True
        columns = (
            column for column, name in enumerate(self.names[: len(self.cells)]) if "ferembach" not in name.casefold()
        )
        scores = (set(self.list_texts(column, most=200)) for column in columns)
        return any("-2" in texts and texts <= {"-2", "-1", "0", "1", "2", "+1", "+2"} for texts in scores)

    @property
    def is_register(self) -> bool:
        """Whether it names burials and says something of them, though perhaps nothing of their bones."""
        return "burial" in self.roles and not self.roles.keys() <= {"burial", "site", "individual"}
