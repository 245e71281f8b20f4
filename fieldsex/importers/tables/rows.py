"""Reading a table's cells into one `TableRow` for each record, before the rows are gathered into burials."""

import datetime
import math
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.anatomy.skeleton import BONES
from fieldsex.anatomy.teeth import TEETH
from fieldsex.errors import FieldsexError
from fieldsex.importers.tables.cells import Cell, cell_text, decode, is_recorded, remove_zero_decimal
from fieldsex.importers.tables.headers import Header, find_key_for_bone
from fieldsex.importers.tables.labels import fill_down, read_role_texts
from fieldsex.importers.tables.layout import Layout
from fieldsex.importers.tables.remarks import Remarks, quote
from fieldsex.importers.tables.roles import (
    FIELD_OF_ROLE,
    INDIVIDUAL_FIELDS,
    INVENTORY_FIELDS,
    ONE_BONE,
    PRESENCE,
    WEIGHT_FIELDS,
    WEIGHT_ROLES,
)
from fieldsex.importers.tables.row_records import move_facts_to_records, parse_bone_state
from fieldsex.importers.tables.table_row import TableRow
from fieldsex.parsing.bones import parse_bone, parse_landmarks
from fieldsex.parsing.header_guesses import complete_bone
from fieldsex.parsing.hints import find_child_words, find_condition_words
from fieldsex.parsing.numbers import may_be_thousands, parse_grams
from fieldsex.parsing.scan_names import parse_scan_name
from fieldsex.parsing.words import MISSING_MARKS, parse_rite, parse_sex
from fieldsex.records.burial import Measurement
from fieldsex.records.observations import parse_observation
from fieldsex.records.scales import Number, Text

_DATA_ROLES = ("element", "tooth", "lesion", *INVENTORY_FIELDS, "individual", "age", *INDIVIDUAL_FIELDS, *WEIGHT_FIELDS)
# A table with none of these has a person in each row.
_BONE_NAMING_ROLES = ("side", "element", "fragment", "individual", "tooth", "lesion")
_NO_LABEL = re.compile(r"[-–—?`]+|#?n/a|unknown|#(REF!|VALUE!|NAME\?)", re.IGNORECASE)
_BONE_OF_KEY = {  # for each measurement and each side that a table may give it
    key: {side: (kind.element, side if ELEMENTS[kind.element].paired else "") for side in ("", "left", "right")}
    for key, kind in MEASUREMENT_TYPES.items()
}
_REMARK_IF_UNREADABLE = {
    "side": "a side that is not left or right was read as unsided",
    "rite": "a rite that is not cremation, inhumation or disarticulated was kept as a note",
    "sex": "a sex that is not M, F, M? or F? was kept as a note",
    "stray": "a stray mark that is not yes or no was kept as a note",
}
# An age that cannot be read is flagged by the assessment, and a bone's name is read together with its landmarks.
_KEPT_AS_TYPED = ("age", "element", "landmarks", "site", "burial", "individual", "fragment")
_MEASUREMENT_ORDER = {key: place for place, key in enumerate(MEASUREMENT_TYPES)}


def read_rows(layout: Layout, element: str, side: str, remarks: Remarks) -> dict[int, TableRow]:
    """Return the records by their rows' indexes. `element` and `side` override those of a table of scans."""
    columns, holds_scans = read_role_texts(layout, remarks), layout.holds_scans
    has_data = _mark_rows_with_data(layout, columns)
    fill_down(layout, columns, has_data, remarks)
    rows = _create_rows(layout)
    for role, values in columns.items():
        read = _read_weight_column if role in WEIGHT_ROLES else _read_field_column
        read(layout, role, values, rows, remarks)
    _read_sheet_name(layout, rows, remarks)
    if holds_scans or "element" in columns or "landmarks" in columns:
        for row, is_filled in zip(rows, has_data, strict=True):
            _read_bone_name(row, remarks)
            if holds_scans and is_filled:
                _read_scan_name(layout, row, element, side)
    for column, header in sorted(layout.measures.items(), key=lambda item: _MEASUREMENT_ORDER.get(item[1].key, 0)):
        _read_measurement_column(layout, column, header, rows, remarks)
    for column, header in layout.ticks.items():
        _read_tick_column(layout, column, header, rows, remarks)
    if not columns.keys().isdisjoint(("tooth", "lesion", PRESENCE)):
        for row in rows:
            move_facts_to_records(row, remarks)
    names_bones = layout.value_column is not None or any(any(columns.get(role, ())) for role in _BONE_NAMING_ROLES)
    names_bones |= holds_scans and any(role in row.facts for row in rows for role in _BONE_NAMING_ROLES)
    if (layout.measures or layout.ticks or _lists_people(layout)) and not names_bones:
        for row in rows:
            row.is_person = (bool(row.bones) or not row.grams) and "species" not in row.facts
    return _select_records(layout, rows, has_data, "burial" in columns, remarks)


def _lists_people(layout: Layout) -> bool:
    """Say whether this is a register in which a grave that repeats holds a second person."""
    return not layout.has_bones and not layout.roles.keys().isdisjoint(("age", "sex"))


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
    conditions = find_condition_words(layout.caption)
    if len(conditions) == 1 and layout.implied_condition not in ("", *conditions):  # the title contradicts the headers
        for row in rows:
            row.notes.append(f"title: {''.join(conditions.values())}")


def _mark_rows_with_data(layout: Layout, columns: dict[str, list[str]]) -> list[bool]:
    """Say for each row whether it tells anything of a bone, a person or a weight."""
    label_column = layout.roles.get("burial")  # which may be that of the individual, and is no data
    roles = (role for role in _DATA_ROLES if role in columns and layout.roles[role] != label_column)
    data: list[Sequence[Cell]] = [columns[role] for role in roles]
    for column, header in layout.measures.items():
        cells = layout.cells[column]
        if not header.lacks_bone and MEASUREMENT_TYPES[header.key].is_score:  # where 0 may be a score
            cells = [cell_text(cell).strip().casefold() not in MISSING_MARKS for cell in cells]
        data.append(cells)
    data += [[cell != "" for cell in layout.cells[column]] for column in layout.ticks]
    has_data = [any(map(is_recorded, filter(None, cells))) for cells in zip(*data, strict=True)]
    return has_data or [False] * len(layout.body)


def _create_rows(layout: Layout) -> list[TableRow]:
    """Create the rows, with only their notes and the cells of columns that were not understood."""
    prefix, title, implied_condition = _format_sheet_prefix(layout), layout.sheet.title, layout.implied_condition
    rows = [
        TableRow(title, f"{prefix}row {index + 1}", index + 1, {}, implied_condition=implied_condition)
        for index in layout.body
    ]
    for column in sorted(layout.notes + layout.unknown):
        start = f"{layout.name(column)}: " if column in layout.unknown else ""
        for row, cell in zip(rows, layout.cells[column], strict=True):
            if cell != "" and (text := cell_text(cell).strip()):
                row.notes.append(start + text)
    return rows


def _select_records(
    layout: Layout, rows: list[TableRow], has_data: list[bool], has_labels: bool, remarks: Remarks
) -> dict[int, TableRow]:
    """Return the rows that are records. One that has no burial is named after its file and row."""
    last, records = max((index for index, is_filled in enumerate(has_data) if is_filled), default=len(rows)), {}
    for index, (place, row) in enumerate(zip(layout.body, rows, strict=True)):
        label = row.facts.get("burial", "")
        label = "" if _NO_LABEL.fullmatch(label) else label  # rows whose burial is unknown are not of one burial
        is_footnote = index > last and label.count(" ") > 2 and set(row.facts.values()) == {label}
        if not has_data[index] and (not label or is_footnote):
            if row.facts or row.notes:
                remarks.add(f"{row.title}: rows with no burial and no bone were left out", row.place)
            continue
        if not label:
            row.facts["burial"] = f"{layout.sheet.file}:{_format_sheet_prefix(layout)}{place + 1}"
            if has_labels:
                remarks.add(f"{row.title}: a row with no burial is named after the file", row.place)
        records[place] = row
    return records


def _format_sheet_prefix(layout: Layout) -> str:
    return f"{layout.sheet.name} " if layout.sheet.name else ""


def _read_field_column(layout: Layout, role: str, texts: list[str], rows: list[TableRow], remarks: Remarks) -> None:
    """Put a field's values into the rows' facts. What its scale cannot read becomes a note."""
    declared, column, codes = FIELD_OF_ROLE[role], layout.roles[role], layout.find_codes(role)
    values = {text: _parse_field(role, text, codes) for text in set(texts) if text}
    for index, (row, text) in enumerate(zip(rows, texts, strict=True)):
        if not text:
            continue
        value = values[text]
        if value is None and isinstance(declared.scale, Number):  # the number 1.125 is clear, though its text is not
            cell = layout.cells[column][index]
            value = cell if declared.scale.accepts(cell) else None
        if value is not None:
            if value != "" and value != declared.default:
                row.facts[role] = value
        elif role == "condition":
            raise FieldsexError(
                f"{layout.sheet.place(layout.body[index], column)}: {quote(text)} is not a condition.",
                "Write unburnt, charred or calcined. If the column is about something else, rename it.",
            )
        else:
            name, expected = role.replace("_", " "), declared.scale.expected
            reason = f"a {name} that is not {'one of ' if declared.scale.options else ''}{expected} was kept as a note"
            row.keep_as_note(layout.name(column), text, _REMARK_IF_UNREADABLE.get(role, reason), remarks)
            if role == "rite":  # "cremation?" must not be scored as the layout's unburnt bone
                row.implied_condition = ""


def _parse_field(role: str, text: str, codes: dict[str, str]) -> Any:
    """Return the value that a cell's text means, or None. `codes` are a profile's, such as 0 for male."""
    text = decode(text, codes)
    if role in _KEPT_AS_TYPED or not text:
        return text
    if role == "sex":  # "unknown" and "?" are blanks here, so that they do not outrank the estimate
        return "" if parse_sex(text) == "" else FIELD_OF_ROLE[role].scale.read(text)
    if role == "stray" and text.casefold() == "stray":
        return True
    scale = FIELD_OF_ROLE[role].scale
    return scale.read(text if isinstance(scale, Text) else remove_zero_decimal(text))


def _read_weight_column(layout: Layout, role: str, values: list[str], rows: list[TableRow], remarks: Remarks) -> None:
    """Put a column's weights into the rows. One that is unclear becomes a note."""
    name = layout.name(layout.roles[role])
    for row, text, cell in zip(rows, values, layout.cells[layout.roles[role]], strict=True):
        if not text:
            continue
        grams = cell if isinstance(cell, float) and 0 <= cell < math.inf else parse_grams(text)
        if grams is None and may_be_thousands(text):
            question = "is the mark for thousands or decimals? Write 12500 or 12.5. Until then these weights are notes"
            row.keep_as_note(name, text, question, remarks)
        elif grams is None:
            row.keep_as_note(name, text, "a weight that is no plain number is a note", remarks)
        elif role == "weight" and "element" not in layout.roles:
            row.notes.append(f"{name}: {text}")  # of no one bone, and of no one sieve
        else:
            row.grams[role] = grams


def _read_bone_name(row: TableRow, remarks: Remarks) -> None:
    """Replace the row's element and landmarks, as they were typed, with what they mean."""
    facts = row.facts
    if text := facts.pop("element", ""):
        element, side, row.landmarks = parse_bone(text) or (complete_bone(text), "", ())
        if not element:
            row.keep_as_note(
                "element", text, "a bone that fieldsex does not know counts only by its measurements", remarks
            )
        facts["element"] = element or "unidentified"
        if side and facts.setdefault("side", side) != side:
            row.keep_as_note("element", text, "a bone given both sides was read as unsided", remarks)
            del facts["side"]
    if text := facts.pop("landmarks", ""):
        landmarks, unknown = parse_landmarks(facts.get("element", "unidentified"), text)
        row.landmarks += tuple(landmark for landmark in landmarks if landmark not in row.landmarks)
        if unknown:
            row.keep_as_note(
                "landmarks", unknown, "a landmark that the row's element lacks does not count toward MNI", remarks
            )


def _read_scan_name(layout: Layout, row: TableRow, element: str, side: str) -> None:
    """Read the burial, bone and side from a sample's name, which in a table of scans is the scan's."""
    facts, lacks_bone = row.facts, any(header.lacks_bone for header in layout.measures.values())
    label, named, named_side = parse_scan_name(facts.get("burial", "")) if lacks_bone else ("", "", "")
    given = {"burial": label, "element": (element if lacks_bone else "") or facts.get("element") or named}
    given["side"] = side or facts.get("side") or named_side
    if lacks_bone and not given["element"]:
        raise FieldsexError(
            f"{row.title}, {row.place}: nothing says which bone these sections are of.",
            "Put the bone in the sample's name or in an element column, or give --element.",
        )
    facts.update((role, word) for role, word in given.items() if word)


def _read_measurement_column(
    layout: Layout, column: int, header: Header, rows: list[TableRow], remarks: Remarks
) -> None:
    """Add a column's measurements to the bones of the rows. Equal cells share one `Measurement`."""
    address, key = layout.format_address(column), header.key
    cells = layout.cells[column]
    if codes := layout.find_codes(key):
        cells = [decode(cell_text(cell), codes) for cell in cells]
    if header.unit == "cm":
        remarks.add(f"{layout.sheet.title}: centimetres were turned into millimetres", quote(layout.name(column)))

    @lru_cache(maxsize=None, typed=True)
    def read(key: str, cell: Cell) -> tuple[Measurement, ...]:
        measurement = _read_measurement(cell, key, header.unit, address)
        return (measurement,) if measurement else ()

    for row, cell in zip(rows, cells, strict=True):
        if cell == "":
            continue
        if header.lacks_bone:
            key = find_key_for_bone(row.facts.get("element", "unidentified"), header.key) or ""
            if not key:
                if is_recorded(cell):
                    reason = "a value was kept as a note, since the row's element has no such measurement"
                    row.keep_as_note(layout.name(column), cell_text(cell), reason, remarks)
                continue
        if found := read(key, cell):
            side = row.facts.get("side", "")
            if side and header.side and side != header.side:
                remark = f"{row.title}: where a header and its row give different sides, the header's was used"
                remarks.add(remark, f"{address}{row.number}")
            bone = _BONE_OF_KEY[key][header.side or side]
            row.bones[bone] = row.bones.get(bone, ()) + found


def _read_tick_column(layout: Layout, column: int, header: Header, rows: list[TableRow], remarks: Remarks) -> None:
    """Add a column that is about one bone or one tooth to the rows' inventories or teeth."""
    number, _, name = header.key.partition(" ")
    codes = layout.find_codes(ONE_BONE if header.role == ONE_BONE else name)
    for row, cell in zip(rows, layout.cells[column], strict=True):
        text = decode(remove_zero_decimal(cell_text(cell).strip()), codes)
        if text.casefold() in MISSING_MARKS:
            continue
        value = parse_bone_state(text) if header.role == ONE_BONE else FIELD_OF_ROLE[f"tooth_{name}"].scale.read(text)
        if value is None:
            row.keep_as_note(layout.name(column), text, "a state of a bone or tooth that is unclear is a note", remarks)
        elif header.role == ONE_BONE:
            row.bone_states[BONES[header.key]] = value
        else:
            side = header.side or (row.facts.get("side", "") if header.profile else "")
            row.teeth.setdefault(_mirror_tooth(number) if side not in ("", TEETH[number].side) else number, {})[
                name
            ] = value


def _mirror_tooth(number: str) -> str:
    """Return the FDI number of the same tooth on the other side."""
    quadrant = int(number[0])
    return f"{quadrant + 1 if quadrant % 2 else quadrant - 1}{number[1]}"


def _read_measurement(cell: Cell, key: str, unit: str, source: str) -> Measurement | None:
    """Read one cell on its measurement's scale. Return None if nothing was observed."""
    if type(cell) is float and 0 < cell < 1e12 and unit != "cm" and not MEASUREMENT_TYPES[key].levels:  # as is usual
        return Measurement(key, cell, "exact", "", source)
    text = cell_text(cell).strip()
    if isinstance(cell, datetime.date | datetime.time):
        return Measurement(key, None, "unreadable", f"{text} (Excel has made it a date)", source)
    if unit == "cm" and "mm" in text.casefold():
        return Measurement(key, None, "unreadable", text, source)
    observation = parse_observation(text.removesuffix("cm") if unit == "cm" else text, key)
    if observation is None:
        return None
    value, status = observation
    if value and unit == "cm":
        value = round(value * 10 ** MEASUREMENT_TYPES[key].power, 9)
    return Measurement(key, value, status, text if value is None else "", source)
