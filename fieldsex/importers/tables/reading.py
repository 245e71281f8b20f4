"""Reading one or more files into one set of burials, and saying how they were read."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, overload

from fieldsex.errors import FieldsexError
from fieldsex.formatting import format_count, join_first_few
from fieldsex.importers.catalogue.reader import read_catalogue
from fieldsex.importers.tables.burials import gather_burials
from fieldsex.importers.tables.cells import cell_text
from fieldsex.importers.tables.headers import normalise_header
from fieldsex.importers.tables.layout import RESULTS_SHEET, Layout
from fieldsex.importers.tables.layout_finding import find_layout, holds_records
from fieldsex.importers.tables.limits import check_records
from fieldsex.importers.tables.mapping import ColumnMapping, check_profile, parse_map_options, save_mapping
from fieldsex.importers.tables.questions import (
    ColumnQuestion,
    MappingNeeded,
    advise_on_mapping,
    describe_doubts,
    list_questions,
)
from fieldsex.importers.tables.remarks import Remarks, quote
from fieldsex.importers.tables.rows import read_rows
from fieldsex.importers.tables.sheets import HEADER_SEARCH_ROWS, Sheet, load_frame, load_sheets
from fieldsex.importers.tables.table_row import RowContents, TableRow
from fieldsex.parsing.options import parse_age_option, parse_bone_options, parse_condition_option
from fieldsex.parsing.profiles import Profile, merge_profiles, read_profile
from fieldsex.progress import Progress, pause_garbage_collection
from fieldsex.records.burial import Burial, Fragment

if TYPE_CHECKING:
    from pandas import DataFrame


class _ReadSheet(NamedTuple):
    """A sheet with its records, by their rows' indexes. One that was not read has no layout."""

    sheet: Sheet
    layout: Layout | None
    rows: dict[int, TableRow]


class SheetSource(NamedTuple):
    """A sheet, and what became of each of its rows."""

    sheet: Sheet
    layout: Layout | None  # without its copy of the cells
    rows: dict[int, RowContents]


@dataclass(frozen=True)
class Table(Sequence[Burial]):
    """The burials that were read, as a sequence, with notes on how they were read."""

    burials: tuple[Burial, ...]
    notes: tuple[str, ...]  # how it was read
    sources: tuple[SheetSource, ...] = ()
    rowless: tuple[int, ...] = ()  # the indexes of the burials that come from scans or a catalogue

    @overload
    def __getitem__(self, place: int) -> Burial: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[Burial]: ...
    def __getitem__(self, place: int | slice) -> Burial | Sequence[Burial]:
        return self.burials[place]

    def __len__(self) -> int:
        return len(self.burials)


class TableReader:
    """Collects tables and scans. Rows of one site and burial add up, whichever sheet, file or scan they come from."""

    def __init__(
        self,
        condition: str = "",
        element: str = "",
        side: str = "",
        age: str = "",
        mapping: ColumnMapping | None = None,
    ) -> None:
        self._mapping = mapping or ColumnMapping()
        check_profile(self._mapping.profile)
        self.condition, self.age = parse_condition_option(condition), parse_age_option(age)
        self.element, self.side = parse_bone_options(element, side)
        self._remarks = Remarks()
        self._sources: list[_ReadSheet] = []
        self._tables: list[list[TableRow]] = []
        self._catalogued: list[Burial] = []
        self._notes: list[str] = []
        self._checksums: set[bytes] = set()
        self._row_count = self._value_count = 0

    def add_table(self, path: Path) -> None:
        """Read a file, unless it is a copy of one that has been read."""
        sheets = load_sheets(path)
        if (checksum := hashlib.sha256(path.read_bytes()).digest()) in self._checksums:
            self._remarks.add("Copies of another file were left out", path.name)
            return
        self._checksums.add(checksum)
        if any(source.sheet.file == path.name for source in self._sources):  # of another folder
            for sheet in sheets:
                sheet.file = str(path)
        self.add_sheets(path.name, sheets)

    def add_sheets(self, name: str, sheets: list[Sheet]) -> None:
        """Read the sheets of one file, as a catalogue if they are one."""
        if (catalogued := read_catalogue(sheets, self._notes)) is not None:
            self._notes.append(f"{name}: a fieldsex catalogue of {len(catalogued):,} burials.")
            self._catalogued += catalogued
            return
        for sheet in sheets:
            if sheet.is_hidden and any(map(any, sheet.rows)):
                self._remarks.add(f"{sheet.file}: hidden sheets were not read", quote(sheet.name))
            elif sheet.hidden_rows:
                self._remarks.add(f"{sheet.title}: hidden rows are read too, and it has {sheet.hidden_rows:,}")
        sheets = [sheet for sheet in sheets if not sheet.is_hidden]
        sources = [self._read_sheet(sheet, len(sheets) == 1) for sheet in sheets]
        if not any(source.layout and (source.layout.has_bones or source.layout.is_register) for source in sources):
            raise _explain_unknown_headers(name, sheets)
        if not any(source.rows for source in sources):
            raise FieldsexError(f"{name} has headers but no rows under them.", "Fill it in, and save it.")
        for sheet in (source.sheet for source in sources if not source.layout):
            if sheet.name != RESULTS_SHEET and any(map(any, sheet.rows)):
                self._remarks.add(f"{sheet.file}: sheets with no known headers were not read", quote(sheet.name))
        self._sources += sources
        self._tables += [list(source.rows.values()) for source in sources]

    def add_note(self, note: str) -> None:
        self._notes.append(note)

    def add_scan(self, label: str, bone: Fragment, file: str) -> None:
        """Add a measured scan to the burial with this label."""
        facts = {"burial": label, "element": bone.element} | ({"side": bone.side} if bone.side else {})
        row = TableRow(file, file, 0, facts, {(bone.element, bone.side): bone.measurements}, "unburnt", scan=bone.scan)
        if bone.note:
            row.notes.append(bone.note)
            self._remarks.add(f"{file}: {bone.note.removesuffix('.')}")
        self._tables.append([row])

    def build_table(self, progress: Progress = None) -> Table:
        """Gather everything that was added into burials."""
        self._check_mapped_headers()
        burials = gather_burials(self._tables, self.condition, self.age, self._remarks, progress)
        self._remember_mappings()
        rowless = {row.burial for rows in self._tables for row in rows[:1] if row.scan}
        rowless.update(range(len(burials), len(burials) + len(self._catalogued)))
        notes = (
            *(line for source in self._sources for line in _describe_reading(source)),
            *self._notes,
            *self._remarks,
        )
        sources = tuple(_summarise_sheet(source, burials) for source in self._sources)
        return Table((*burials, *self._catalogued), notes, sources, tuple(sorted(rowless)))

    def _check_mapped_headers(self) -> None:
        layouts = [source.layout for source in self._sources if source.layout]
        columns = [(layout, column) for layout in layouts for column in layout.confirmed]
        names = {normalise_header(name) for layout, column in columns for name in layout.list_spellings(column)}
        if missing := [header for header in self._mapping.must_match if normalise_header(header) not in names]:
            raise FieldsexError(
                f"No table has a column {quote(missing[0])} to map.", "Spell it as its header is spelt."
            )

    def _remember_mappings(self) -> None:
        """Save what the user has said of each sheet's columns, now that it has been read with success."""
        for source in self._sources:
            if source.layout and self._mapping.saved_in:
                try:
                    if path := save_mapping(source.layout, self._mapping.saved_in):
                        self._notes.append(f"{source.sheet.title}: what its columns mean is remembered in {path}.")
                except (OSError, FieldsexError):
                    self._notes.append(f"{source.sheet.title}: what its columns mean could not be remembered.")

    def _ask(self, layout: Layout, is_only_sheet: bool) -> None:
        """Stop for the user's answers, or only name the doubts if nobody can answer and the rest can be read."""
        questions = list_questions(layout)
        doubts = [question for question in questions if question.is_open]
        is_table = holds_records(layout)
        if not (is_table or any(map(ColumnQuestion.proposes_measurement, doubts)) or is_only_sheet):
            return
        is_readable = is_table and (layout.has_bones or layout.is_register)
        must_ask = self._mapping.asks_everything or (is_only_sheet and not is_readable)
        if self._mapping.reviews or any(question.is_essential or must_ask for question in doubts):
            raise MappingNeeded(layout.sheet.title, questions)
        if doubts := [question for question in doubts if question.proposals or question.code]:
            self._notes.append(f"{layout.sheet.title}: {describe_doubts(doubts)} {advise_on_mapping(doubts)}")

    def _read_sheet(self, sheet: Sheet, is_only_sheet: bool) -> _ReadSheet:
        layout = find_layout(sheet, self._mapping, self._remarks)
        if layout is not None:
            self._ask(layout, is_only_sheet)
        if layout is None or not holds_records(layout):
            return _ReadSheet(sheet, None, {})
        sheet = layout.sheet
        self._row_count += len(layout.body)
        self._value_count += sum(len(layout.body) - layout.cells[column].count("") for column in layout.measures)
        check_records(sheet.title, self._row_count, self._value_count)
        return _ReadSheet(sheet, layout, read_rows(layout, self.element, self.side, self._remarks))


@pause_garbage_collection()
def read_table(
    source: "str | PathLike[str] | DataFrame",
    *,
    condition: str = "",
    element: str = "",
    side: str = "",
    age: str = "",
    columns: Mapping[str, str] | None = None,
    profile: "str | PathLike[str] | None" = None,
) -> Table:
    """Read the burials in an xlsx, xls, ods, csv or tsv file, or in a pandas DataFrame.

    `condition` and `age` apply where the table does not say. `element` and `side` override those in a table of scans.
    `columns` says what headers mean, as in {"F1 li": "femur_length_left"}, and `profile` is a TOML file that does.
    """
    stated = parse_map_options(f"{header}={meaning}" for header, meaning in (columns or {}).items())
    profiles = [read_profile(Path(profile)), stated] if profile else [stated]
    mapping = ColumnMapping(merge_profiles(*profiles), must_match=tuple(stated.columns))
    reader = TableReader(condition, element, side, age, mapping)
    if isinstance(source, str | PathLike):
        reader.add_table(Path(source))
    else:
        sheet = load_frame(source)
        reader.add_sheets(sheet.file, [sheet])
    return reader.build_table()


def _summarise_sheet(source: _ReadSheet, burials: Sequence[Burial]) -> SheetSource:
    """Keep only what is needed to write results beside the sheet's rows."""
    rows = {}
    for index, row in source.rows.items():
        whole_burial = burials[row.burial].fragments
        fragments = whole_burial if len(row.fragments) == len(whole_burial) else tuple(row.fragments)
        rows[index] = RowContents(row.burial, fragments, row.facts.get("individual"), "stray" in row.facts)
    return SheetSource(source.sheet, source.layout and replace(source.layout, cells=[]), rows)


def _describe_reading(source: _ReadSheet) -> Iterator[str]:
    """Yield the sentences that tell the user how a sheet was understood."""
    layout, rows = source.layout, source.rows.values()
    if layout is None or not rows:
        return
    counts = {"row": len(rows), "burial": len({row.burial for row in rows})}
    counts["measurement column"] = len(layout.measures)
    phrases = [", ".join(format_count(count, noun) for noun, count in counts.items())]
    label = layout.roles.get("burial")
    phrases.append("no burial column" if label is None else f"burials named by {quote(layout.name(label))}")
    if label is not None and not source.sheet.xlsx and float in map(type, layout.cells[label]):
        phrases[-1] += " (numbers, without any zeros that a format adds)"
    if any(row.is_person for row in rows):
        phrases.append("each row is a person")
    measured = (row for row in rows if any(fragment.measurements for fragment in row.fragments))
    conditions = sorted({row.facts.get("condition") or row.implied_condition for row in measured} - {""})
    if conditions:
        phrases.append(f"{' and '.join(conditions)} bone")
        if conditions == [layout.implied_condition] and not any("condition" in row.facts for row in rows):
            profile = next((header.profile for header in layout.measures.values() if header.profile), Profile())
            phrases[-1] += f", as {profile.headers_called} imply"
    if source.sheet.encoding.startswith("cp"):
        phrases.append(f"text in Windows-{source.sheet.encoding[2:]} (if letters look wrong, save it as CSV UTF-8)")
    yield f"{source.sheet.title}: {'; '.join(phrases)}."
    second_columns = [column for _, column in layout.second_columns]
    if names := [
        quote(layout.name(column)) for column in layout.unknown if column not in (*second_columns, *layout.confirmed)
    ]:
        yield f"{source.sheet.title}: columns not understood, and kept as notes: {join_first_few(names, 30)}."


def _explain_unknown_headers(file: str, sheets: Sequence[Sheet]) -> FieldsexError:
    """Return the error for a file in which no column is about bones."""
    first_rows = (row for sheet in sheets for row in sheet.rows[:HEADER_SEARCH_ROWS])
    widest = max(
        first_rows, key=lambda row: sum(isinstance(cell, str) and cell[:1].isalpha() for cell in row), default=[]
    )
    names = [name for cell in widest if (name := cell_text(cell).strip())]
    if not names:
        return FieldsexError(f"{file} is empty.", "Save the table again.")
    return FieldsexError(
        f"{file} has no column of measurements, elements or weights that fieldsex knows. "
        f"Its headers seem to be {join_first_few(map(quote, names), 8)}.",
        'Say what they are, as in --map "FHD li=femur_head_diameter_left", or name them as in the sheet that '
        "`fieldsex template blank.xlsx` writes.",
    )
