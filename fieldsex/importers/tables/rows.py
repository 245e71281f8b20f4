"""A table's cells, read: one Row for each record, before rows are gathered into burials."""

import datetime
import math
import re
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from pathlib import PurePath

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.errors import FieldsexError
from fieldsex.importers.tables.cells import Cell, cell_text
from fieldsex.importers.tables.headers import WEIGHTS, Header, bare_key
from fieldsex.importers.tables.labels import fill_down, role_texts
from fieldsex.importers.tables.layout import Layout
from fieldsex.importers.tables.remarks import Remarks, quoted
from fieldsex.importers.tables.row_words import READERS, goldman_sex, read_bone, read_landmarks
from fieldsex.parsing.hints import find_child_words, find_condition_words
from fieldsex.parsing.numbers import may_be_thousands, parse_grams, parse_value
from fieldsex.parsing.scan_names import parse_scan_name
from fieldsex.parsing.words import parse_rite
from fieldsex.records.burial import Condition, Fragment, Measurement, Scan

Bone = tuple[str, str]  # an element and a side
_DATA = ("element", "age", "sex", "individual", *WEIGHTS)
_ONE_BONE = ("side", "element", "fragment", "individual")  # a table with none of these has a person in each row
_NO_LABEL = re.compile(r"[-–—?`]+|#?n/a|unknown|#(REF!|VALUE!|NAME\?)", re.IGNORECASE)
_BONES = {bone: bone for bone in product(ELEMENTS, ("", "left", "right"))}  # one copy of each, for all rows
_ORDER = {key: place for place, key in enumerate(MEASUREMENT_TYPES)}


@dataclass(slots=True, eq=False)
class TableRow:
    title: str  # its file and sheet
    source: str  # "Sheet1 row 7"
    number: int
    facts: dict[str, str]  # by role, and never blank
    bones: dict[Bone, list[Measurement]] = field(default_factory=dict)  # the one that `element` names may have none
    implied: Condition = ""  # by the layout or by --condition; a condition or a rite on record outranks it
    is_person: bool = False
    landmarks: tuple[str, ...] = ()
    grams: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    scan: Scan | None = None
    # Where it went, once the rows are gathered.
    burial: int = 0
    fragments: list[Fragment] = field(default_factory=list)

    @property
    def has_bone(self) -> bool:
        return bool(self.bones) or "element" in self.facts

    @property
    def place(self) -> str:
        return f"row {self.number}"


def read_rows(layout: Layout, element: str, side: str, remarks: Remarks) -> dict[int, TableRow]:
    """By their places in the sheet. `element` and `side` override those of a table of scans."""
    columns, is_scans = role_texts(layout, remarks), layout.is_scans
    has_data = _have_data(layout, columns)
    fill_down(layout, columns, has_data, remarks)
    rows = _noted_rows(layout)
    for role, values in columns.items():
        read = _amounts if role in (*WEIGHTS, "weight") else _facts
        read(layout, role, values, rows, remarks)
    _read_sheet_name(layout, rows, remarks)
    if is_scans or "element" in columns or "landmarks" in columns:
        for row, has in zip(rows, has_data, strict=True):
            _name_bone(row, remarks)
            if is_scans and has:
                _name_scan(layout, row, element, side)
    for column, header in sorted(layout.measures.items(), key=lambda item: _ORDER.get(item[1].key, 0)):
        _measurements(layout, column, header, rows, remarks)
    names_bones = any(any(columns.get(role, ())) for role in _ONE_BONE)
    names_bones |= is_scans and any(role in row.facts for row in rows for role in _ONE_BONE)
    if layout.measures and not names_bones:
        for row in rows:
            row.is_person = (bool(row.bones) or not row.grams) and "species" not in row.facts
    return _labelled(layout, rows, has_data, "burial" in columns, remarks)


def _read_sheet_name(layout: Layout, rows: list[TableRow], remarks: Remarks) -> None:
    """A sheet called "Cremations" gives its rows their rite. A name such as "Subadults" is kept in their notes.

    A text file's name counts only where it is that one word, since it often names much else.
    """
    name = layout.sheet.name or PurePath(layout.sheet.file).stem
    words = re.findall(r"[^\W\d_]+", name)
    rite = parse_rite("".join(words).casefold().removesuffix("s"))
    if rite and not layout.roles.keys() & {"rite", "condition"}:
        remarks.add(f"{layout.sheet.title}: the rite was read from its name")
        for row in rows:
            row.facts["rite"] = rite
    elif (layout.sheet.name or len(words) == 1) and (find_child_words(name) or find_condition_words(name)):
        for row in rows:
            row.notes.append(f"sheet: {name}")


def _have_data(layout: Layout, columns: dict[str, list[str]]) -> list[bool]:
    """For each row, whether it says anything of a bone, a person or a weight."""
    data = [layout.cells[column] for column in layout.measures] + [columns[role] for role in _DATA if role in columns]
    has_data = [any(cells) and any(_says(cell) for cell in cells if cell) for cells in zip(*data, strict=True)]
    return has_data or [False] * len(layout.body)


def _noted_rows(layout: Layout) -> list[TableRow]:
    """The rows, with nothing in them yet but their notes and the cells of columns that were not understood."""
    prefix, title, implied = _prefix(layout), layout.sheet.title, layout.implied
    rows = [TableRow(title, f"{prefix}row {at + 1}", at + 1, {}, implied=implied) for at in layout.body]
    for column in sorted(layout.notes + layout.unknown):
        start = f"{layout.name(column)}: " if column in layout.unknown else ""
        for row, cell in zip(rows, layout.cells[column], strict=True):
            if cell != "" and (text := cell_text(cell).strip()):
                row.notes.append(start + text)
    return rows


def _labelled(
    layout: Layout, rows: list[TableRow], has_data: list[bool], has_labels: bool, remarks: Remarks
) -> dict[int, TableRow]:
    """The rows that are records, each with a burial."""
    last, found = max((at for at, has in enumerate(has_data) if has), default=len(rows)), {}
    for at, (place, row) in enumerate(zip(layout.body, rows, strict=True)):
        label = row.facts.get("burial", "")
        label = "" if _NO_LABEL.fullmatch(label) else label  # rows whose burial is unknown are not of one burial
        is_footnote = at > last and label.count(" ") > 2 and len(row.facts) == 1
        if not has_data[at] and (not label or is_footnote):
            if row.facts or row.notes:
                remarks.add(f"{row.title}: rows with no burial and no bone were left out", row.place)
            continue
        if not label:
            row.facts["burial"] = f"{layout.sheet.file}:{_prefix(layout)}{place + 1}"
            if has_labels:
                remarks.add(f"{row.title}: a row with no burial is named after the file", row.place)
        found[place] = row
    return found


def _prefix(layout: Layout) -> str:
    return f"{layout.sheet.name} " if layout.sheet.name else ""


def _says(cell: Cell) -> bool:
    return not isinstance(cell, str) or parse_value(cell, "femur_length") is not None


def _facts(layout: Layout, role: str, values: list[str], rows: list[TableRow], remarks: Remarks) -> None:
    read, otherwise = READERS.get(role, (str, ""))
    read = cache(goldman_sex if role == "sex" and layout.is_goldman else read)
    for at, (row, text) in enumerate(zip(rows, values, strict=True)):
        if not text:
            continue
        if word := read(text):
            row.facts[role] = word
        elif word is None and role == "condition":
            raise FieldsexError(
                f"{layout.sheet.place(layout.body[at], layout.roles[role])}: {quoted(text)} is not a condition.",
                "Write unburnt, charred or calcined. If the column is about something else, rename it.",
            )
        elif word is None:
            _keep(row, layout.name(layout.roles[role]), text, otherwise, remarks)
            if role == "rite":  # "cremation?" must not be scored as the layout's unburnt bone
                row.implied = ""


def _keep(row: TableRow, name: str, text: str, why: str, remarks: Remarks) -> None:
    row.notes.append(f"{name}: {text}")
    remarks.add(f"{row.title}: {why}", f"{quoted(text)} in {row.place}")


def _amounts(layout: Layout, role: str, values: list[str], rows: list[TableRow], remarks: Remarks) -> None:
    name = layout.name(layout.roles[role])
    for row, text, cell in zip(rows, values, layout.cells[layout.roles[role]], strict=True):
        if not text:
            continue
        grams = cell if isinstance(cell, float) and 0 <= cell < math.inf else parse_grams(text)
        if grams is None and may_be_thousands(text):
            question = "is the mark for thousands or decimals? Write 12500 or 12.5. Until then these weights are notes"
            _keep(row, name, text, question, remarks)
        elif grams is None:
            _keep(row, name, text, "a weight that is no plain number is a note", remarks)
        elif role == "weight" and "element" not in layout.roles:
            row.notes.append(f"{name}: {text}")  # of no one bone, and of no one sieve
        else:
            row.grams[role] = grams


def _name_bone(row: TableRow, remarks: Remarks) -> None:
    facts = row.facts
    if text := facts.pop("element", ""):
        element, side, row.landmarks = read_bone(text) or ("", "", ())
        if not element:
            _keep(row, "element", text, "a bone that fieldsex does not know counts only by its measurements", remarks)
        facts["element"] = element or "unidentified"
        if side and facts.setdefault("side", side) != side:
            _keep(row, "element", text, "a bone given both sides was read as unsided", remarks)
            del facts["side"]
    if text := facts.pop("landmarks", ""):
        landmarks, rest = read_landmarks(facts.get("element", "unidentified"), text)
        row.landmarks += tuple(mark for mark in landmarks if mark not in row.landmarks)
        if rest:
            _keep(row, "landmarks", rest, "a landmark that the row's element lacks does not count toward MNI", remarks)


def _name_scan(layout: Layout, row: TableRow, element: str, side: str) -> None:
    """csg-toolkit's table names each sample as the scan was named."""
    facts, is_bare = row.facts, any(header.bare for header in layout.measures.values())
    label, named, named_side = parse_scan_name(facts.get("burial", "")) if is_bare else ("", "", "")
    given = {"burial": label, "element": (element if is_bare else "") or facts.get("element") or named}
    given["side"] = side or facts.get("side") or named_side
    if is_bare and not given["element"]:
        raise FieldsexError(
            f"{row.title}, {row.place}: nothing says which bone these sections are of.",
            "Put the bone in the sample's name or in an element column, or give --element.",
        )
    facts.update((role, word) for role, word in given.items() if word)


def _measurements(layout: Layout, column: int, header: Header, rows: list[TableRow], remarks: Remarks) -> None:
    address, key = layout.sheet.column_address(column), header.key
    cells = layout.cells[column]
    if header.unit == "cm":
        remarks.add(f"{layout.sheet.title}: centimetres were turned into millimetres", quoted(layout.name(column)))
    for at, (row, cell) in enumerate(zip(rows, cells, strict=True)):
        if cell == "":
            continue
        if header.bare:
            key = bare_key(row.facts.get("element", "unidentified"), header.key) or ""
            if not key:
                if _says(cell) and cell:
                    why = "a value was kept as a note, since the row's element has no such measurement"
                    _keep(row, layout.name(column), cell_text(cell), why, remarks)
                continue
        measure, source = MEASUREMENT_TYPES[key], f"{address}{layout.body[at] + 1}"
        if type(cell) is float and 0 < cell < 1e12 and header.unit != "cm":
            take = Measurement(key, cell, "exact", "", source)
        elif not (take := _take(cell, key, header.unit, source)):  # type: ignore[assignment]
            continue
        side = row.facts.get("side", "")
        if header.side and side and side != header.side:
            remarks.add(f"{row.title}: where a header and its row give different sides, the header's was used", source)
        side = (header.side or side) if ELEMENTS[measure.element].paired else ""
        row.bones.setdefault(_BONES[measure.element, side], []).append(take)


def _take(cell: Cell, key: str, unit: str, source: str) -> Measurement | None:
    text = cell_text(cell).strip()
    if isinstance(cell, datetime.date | datetime.time):
        return Measurement(key, None, "unreadable", f"{text} (Excel has made it a date)", source)
    if unit == "cm":
        read = parse_value(text.removesuffix("cm"), key) if "mm" not in text.casefold() else (None, "unreadable")
    else:
        read = parse_value(text, key)
    if read is None:
        return None
    value, status = read
    if value and unit == "cm":
        value = round(value * 10 ** MEASUREMENT_TYPES[key].power, 9)
    return Measurement(key, value, status, text if value is None else "", source)  # type: ignore[arg-type]
