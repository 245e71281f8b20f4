"""Reading one or more files into one set of burials, and saying how they were read."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple, overload

from fieldsex.errors import FieldsexError
from fieldsex.formatting import format_count, join_first_few
from fieldsex.importers.catalogue.reader import read_catalogue
from fieldsex.importers.tables.burials import gather
from fieldsex.importers.tables.cells import cell_text
from fieldsex.importers.tables.headers import nearest_header, read_header
from fieldsex.importers.tables.layout import RESULTS_SHEET, Layout, find_layout
from fieldsex.importers.tables.limits import check_records
from fieldsex.importers.tables.remarks import Remarks, quoted
from fieldsex.importers.tables.rows import TableRow, read_rows
from fieldsex.importers.tables.sheets import HEADER_SEARCH, Sheet, load_sheets
from fieldsex.parsing.options import given_age, parse_bone_options, parse_condition_option
from fieldsex.progress import pause_garbage_collection
from fieldsex.records.burial import Burial, Fragment


class SheetSource(NamedTuple):
    """A sheet and what was made of it. One that was not read has no layout."""

    sheet: Sheet
    layout: Layout | None
    rows: dict[int, TableRow]


@dataclass(frozen=True)
class Table(Sequence[Burial]):
    burials: tuple[Burial, ...]
    notes: tuple[str, ...]  # how it was read
    sources: tuple[SheetSource, ...] = ()
    rowless: tuple[int, ...] = ()  # the places of the burials that scans or a catalogue speak of

    @overload
    def __getitem__(self, place: int) -> Burial: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[Burial]: ...
    def __getitem__(self, place: int | slice) -> Burial | Sequence[Burial]:
        return self.burials[place]

    def __len__(self) -> int:
        return len(self.burials)


class TableReader:
    """Rows of one site and burial add up, whichever sheet, file or scan they come from."""

    def __init__(self, condition: str = "", element: str = "", side: str = "", age: str = "") -> None:
        self.condition, self.age = parse_condition_option(condition), given_age(age)
        self.element, self.side = parse_bone_options(element, side)
        self._remarks = Remarks()
        self._sources: list[SheetSource] = []
        self._tables: list[list[TableRow]] = []
        self._catalogued: list[Burial] = []
        self._notes: list[str] = []
        self._seen: set[bytes] = set()
        self._rows = self._values = 0

    def add_table(self, path: Path) -> None:
        sheets = load_sheets(path)
        if (content := hashlib.sha256(path.read_bytes()).digest()) in self._seen:
            self._remarks.add("Copies of another file were left out", path.name)
            return
        self._seen.add(content)
        if any(source.sheet.file == path.name for source in self._sources):  # of another folder
            for sheet in sheets:
                sheet.file = str(path)
        if (catalogued := read_catalogue(sheets, self._notes)) is not None:
            self._notes.append(f"{path.name}: a fieldsex catalogue of {len(catalogued):,} burials.")
            self._catalogued += catalogued
            return
        for sheet in sheets:
            if sheet.is_hidden and any(map(any, sheet.rows)):
                self._remarks.add(f"{sheet.file}: hidden sheets were not read", quoted(sheet.name))
            elif sheet.hidden_rows:
                self._remarks.add(f"{sheet.title}: hidden rows are read too, and it has {sheet.hidden_rows:,}")
        sheets = [sheet for sheet in sheets if not sheet.is_hidden]
        sources = [self._source(sheet) for sheet in sheets]
        if not any(source.layout and source.layout.has_bones for source in sources):
            raise _no_known_column(path.name, sheets)
        if not any(source.rows for source in sources):
            raise FieldsexError(f"{path.name} has headers but no rows under them.", "Fill it in, and save it.")
        for sheet in (source.sheet for source in sources if not source.layout):
            if sheet.name != RESULTS_SHEET and any(map(any, sheet.rows)):
                self._remarks.add(f"{sheet.file}: sheets with no known headers were not read", quoted(sheet.name))
        self._sources += sources
        self._tables += [list(source.rows.values()) for source in sources]

    def add_note(self, note: str) -> None:
        self._notes.append(note)

    def add_scan(self, label: str, bone: Fragment, file: str) -> None:
        facts = {"burial": label, "element": bone.element} | ({"side": bone.side} if bone.side else {})
        row = TableRow(
            file, file, 0, facts, {(bone.element, bone.side): list(bone.measurements)}, "unburnt", scan=bone.scan
        )
        if bone.note:
            row.notes.append(bone.note)
            self._remarks.add(f"{file}: {bone.note.removesuffix('.')}")
        self._tables.append([row])

    def table(self) -> Table:
        burials = gather(self._tables, self.condition, self.age, self._remarks)
        rowless = {row.burial for rows in self._tables for row in rows[:1] if row.scan}
        rowless.update(range(len(burials), len(burials) + len(self._catalogued)))
        notes = (*(line for source in self._sources for line in _account(source)), *self._notes, *self._remarks)
        for row in chain.from_iterable(self._tables):
            row.bones.clear()  # the burials hold them now
        return Table((*burials, *self._catalogued), notes, tuple(self._sources), tuple(sorted(rowless)))

    def _source(self, sheet: Sheet) -> SheetSource:
        layout = find_layout(sheet, self._remarks)
        if layout is None:
            return SheetSource(sheet, None, {})
        self._rows += len(layout.body)
        self._values += sum(len(layout.body) - layout.cells[column].count("") for column in layout.measures)
        check_records(sheet.title, self._rows, self._values)
        return SheetSource(sheet, layout, read_rows(layout, self.element, self.side, self._remarks))


@pause_garbage_collection()
def read_table(path: str | Path, *, condition: str = "", element: str = "", side: str = "", age: str = "") -> Table:
    """The burials in an xlsx, xls, ods, csv or tsv file.

    `condition` and `age` serve where the file does not say. `element` and `side` override those in a table of scans.
    """
    reader = TableReader(condition, element, side, age)
    reader.add_table(Path(path))
    return reader.table()


def _account(source: SheetSource) -> Iterator[str]:
    layout, rows = source.layout, source.rows.values()
    if layout is None or not rows:
        return
    counts = {"row": len(rows), "burial": len({row.burial for row in rows})}
    counts["measurement column"] = len(layout.measures)
    said = [", ".join(format_count(count, noun) for noun, count in counts.items())]
    label = layout.roles.get("burial")
    said.append("no burial column" if label is None else f"burials named by {quoted(layout.name(label))}")
    if label is not None and not source.sheet.xlsx and float in map(type, layout.cells[label]):
        said[-1] += " (numbers, without any zeros that a format adds)"
    said += ["each row is a person"] * any(row.is_person for row in rows)
    conditions = sorted({row.facts.get("condition") or row.implied for row in rows if row.bones} - {""})
    if conditions:
        by_layout = conditions == [layout.implied] and not any("condition" in row.facts for row in rows)
        headers = "CRISP's headers" if layout.implied == "calcined" else "these headers"
        said.append(f"{' and '.join(conditions)} bone{f', as {headers} imply' * by_layout}")
    if source.sheet.encoding.startswith("cp"):
        said.append(f"text in Windows-{source.sheet.encoding[2:]} (if letters look wrong, save it as CSV UTF-8)")
    yield f"{source.sheet.title}: {'; '.join(said)}."
    seconds = [column for _, column in layout.second_columns]
    if names := [_with_nearest(layout.name(column)) for column in layout.unknown if column not in seconds]:
        yield f"{source.sheet.title}: columns not understood, and kept as notes: {join_first_few(names, 30)}."


def _with_nearest(name: str) -> str:
    nearest = "" if read_header(name) else nearest_header(name)
    return quoted(name) + (f" (nearest: {nearest})" if nearest else "")


def _no_known_column(file: str, sheets: Sequence[Sheet]) -> FieldsexError:
    tops = (row for sheet in sheets for row in sheet.rows[:HEADER_SEARCH])
    widest = max(tops, key=lambda row: sum(isinstance(cell, str) and cell[:1].isalpha() for cell in row), default=[])
    names = [name for cell in widest if (name := cell_text(cell).strip())]
    if not names:
        return FieldsexError(f"{file} is empty.", "Save the table again.")
    return FieldsexError(
        f"{file} has no column of measurements, elements or weights that fieldsex knows. "
        f"Its headers seem to be {join_first_few(map(_with_nearest, names[:9]), 8)}.",
        "Name them as in the sheet that `fieldsex template blank.xlsx` writes, such as femur_head_diameter.",
    )
