"""Where a sheet's table is, and what each of its columns holds."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice, zip_longest

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.errors import FieldsexError
from fieldsex.importers.tables.body import apply_unit_row, find_record_rows, is_header
from fieldsex.importers.tables.cells import Cell, cell_text, column_letters, read_size
from fieldsex.importers.tables.headers import Header, read_header, read_profile_meaning
from fieldsex.importers.tables.remarks import Remarks, quote
from fieldsex.importers.tables.roles import BURIAL_NAMES, IGNORED, MEASUREMENT, WEIGHT_FIELDS, WEIGHT_ROLES
from fieldsex.importers.tables.sheets import HEADER_SEARCH_ROWS, Sheet, restore_label_zeros
from fieldsex.parsing.profiles import Profile, load_known_profiles
from fieldsex.parsing.words import find_element, normalise_name, parse_condition, parse_rite

RESULTS_SHEET = "fieldsex results"  # written by `sex`, and never read
_PRESERVATION = re.compile("(very|to|excellent|good|fair|moderate|poor|bad|(in)?complete|fragment(ed|ary)|eroded|na)*")
_SMALLEST_DIAMETER = 5  # mm; smaller numbers are counts or codes
_BONE_ROLES = {MEASUREMENT, "element", *WEIGHT_FIELDS}


@dataclass(slots=True)
class Layout:
    """The table in a sheet. Rows and columns are given by their indexes, from 0."""

    sheet: Sheet
    top: int  # the index of the header row or, of two, the lower
    names: list[str]  # each column's header as it is written
    headers: list[Header | None]  # and what it means
    body: list[int] = field(default_factory=list)  # the indexes of the rows that hold records
    cells: list[Sequence[Cell]] = field(default_factory=list)  # the cells of those rows, column by column
    roles: dict[str, int] = field(default_factory=dict)  # the column of each role; the label's is under "burial"
    measures: dict[int, Header] = field(default_factory=dict)  # the columns of measurements and scores
    notes: list[int] = field(default_factory=list)  # the columns of notes
    unknown: list[int] = field(default_factory=list)  # the columns that are kept as notes, each with its header
    second_columns: list[tuple[str, int]] = field(default_factory=list)  # each with a role that another column has
    codes: dict[str, dict[str, str]] = field(default_factory=dict)  # by role, what a profile says its cells mean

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
        conditions = {header.implies for header in self.measures.values()} - {""}
        return conditions.pop() if len(conditions) == 1 else ""

    def name(self, column: int) -> str:
        """Return the column's header, or its letter if it has none."""
        return self.names[column] or f"column {column_letters(column)}"


def find_layout(sheet: Sheet, remarks: Remarks) -> Layout | None:
    """Find the sheet's table and give each column its role. Return None if there is no table."""
    layout = _find_header_row(sheet) if sheet.name != RESULTS_SHEET else None
    if layout is None:
        return None
    _check_row_lengths(layout)
    width = max(map(len, sheet.rows))
    for row in sheet.rows:
        row += [""] * (width - len(row))
    layout.names += [""] * (width - len(layout.names))
    layout.headers += [None] * (width - len(layout.headers))
    for profile in load_known_profiles():
        if _has_layout_of(layout, profile):
            _apply_profile(layout, profile)
    _spread_merged_cells(layout)
    layout.body = find_record_rows(sheet, layout.top, layout.headers, remarks)
    if layout.body and apply_unit_row(layout.headers, sheet.rows[layout.body[0]]):
        del layout.body[0]
    layout.cells = list(zip(*(sheet.rows[row] for row in layout.body), strict=True))
    _assign_columns(layout, remarks)
    for column in (layout.roles[role] for role in ("burial", "individual", "fragment") if role in layout.roles):
        restore_label_zeros(sheet, column, layout.body)
        layout.cells[column] = tuple(sheet.rows[row][column] for row in layout.body)
    is_blank_form = not layout.body and sum(map(bool, layout.headers)) > 1
    if "burial" in layout.roles or "element" in layout.roles or is_blank_form:
        return layout
    numbers = (_is_number(cell) for column in layout.measures for cell in layout.cells[column])
    # With no label and no number, the sheet only lists definitions.
    return layout if any(numbers) or layout.roles.keys() & WEIGHT_FIELDS else None


def _has_layout_of(layout: Layout, profile: Profile) -> bool:
    """Say whether the sheet has the headers that the profile is recognised by, and measurements of its kind."""
    if not profile.recognised_by:
        return any(header and header.profile is profile for header in layout.headers)
    names = set(map(normalise_name, layout.names))
    conditions = {header.implies for header in layout.headers if header} - {""}
    has_headers = names.issuperset(map(normalise_name, profile.recognised_by))
    return has_headers and (not profile.condition or conditions == {profile.condition})


def _apply_profile(layout: Layout, profile: Profile) -> None:
    """Give the sheet the profile's codes and its meanings for headers. A column of the role's own name wins."""
    layout.codes |= profile.codes
    meanings = {normalise_name(header): meaning for header, meaning in profile.columns.items()}
    for column, name in enumerate(layout.names):
        header = read_profile_meaning(meanings.get(normalise_name(name), ""))
        if header and header.role != MEASUREMENT and header not in layout.headers:
            layout.headers[column] = header


def _find_header_row(sheet: Sheet) -> Layout | None:
    """Find the first row with the most known headers, alone or together with a neighbouring row."""
    filled = list(islice((index for index, row in enumerate(sheet.rows) if any(row)), HEADER_SEARCH_ROWS))
    best = max((_read_header_row(sheet, index) for index in filled), key=_score_headers, default=None)
    if best is None or not _score_headers(best):
        return None
    lower = (index for index in (best.top, best.top + 1) if index in filled and index - 1 in filled)
    pairs = (
        _read_header_row(sheet, index, index - 1) for index in lower if not any(map(_is_number, sheet.rows[index]))
    )
    best = max([best, *pairs], key=_score_headers)
    first = next(
        index for index in filled if index == best.top or is_header(sheet.rows[index]) and index < best.top - 1
    )
    return best if first == best.top else _read_header_row(sheet, first)


def _read_header_row(sheet: Sheet, top: int, upper: int | None = None) -> Layout:
    """Read a row as headers. "Femur" or "FHD" in the `upper` row spans "head diameter" or "L" and "R" below it."""
    names = [cell_text(cell).strip() for cell in sheet.rows[top]]
    if upper is not None:
        above = [cell_text(cell).strip() for cell in sheet.rows[upper]]
        spans: Iterator[str] = accumulate(above + [""] * (len(names) - len(above)), lambda last, own: own or last)
        names = [
            _join_stacked_headers(own, span, name) for own, span, name in zip_longest(above, spans, names, fillvalue="")
        ]
    return Layout(sheet, top, names, [read_header(name) if name else None for name in names])


def _join_stacked_headers(own: str, span: str, name: str) -> str:
    """Return a column's header from the cell above it (`own`), the last filled cell of that row (`span`) and `name`."""
    if span and name and (header := read_header(f"{span} {name}")) and header.role == MEASUREMENT:
        return f"{span} {name}"
    if name and find_element(span) and (read_header(name) or Header("", lacks_bone=True)).lacks_bone:
        return f"{span} {name}"  # a measurement that fieldsex does not know, of this bone and no other
    return own if not name or (read_header(own) and not read_header(name)) else name


def _is_number(cell: Cell) -> bool:
    return bool(re.fullmatch(r"\W*[0-9][0-9.,]* ?(mm)?\W*", cell_text(cell).replace(">", "over")))


def _score_headers(layout: Layout) -> int:
    """Score how much a row looks like the header row."""
    known = [header for header in layout.headers if header and header.role != IGNORED and not header.may_be_landmark]
    if all(header.role != "element" for header in known):  # then "head diameter" needs the bone's name from above
        known = [header for header in known if header.implies or not header.lacks_bone]
    return sum(
        1 + bool(header.side) + bool(header.unit) + (header.role == MEASUREMENT and not header.lacks_bone)
        for header in known
    )


def _check_row_lengths(layout: Layout) -> None:
    """Refuse a text file's row with more cells than the header, since its values are under the wrong headers."""
    sheet, width = layout.sheet, len(layout.sheet.rows[layout.top])
    if not sheet.delimiter:
        return
    for index, row in enumerate(sheet.rows[layout.top + 1 :], layout.top + 2):
        if len(row) > max(width, len(layout.names)):
            line = ",".join(cell_text(cell) if column else "" for column, cell in enumerate(row))
            if any(row[width:]) or (sheet.delimiter == "," and re.search(r",[0-9]+,[0-9]+,", line)):
                raise FieldsexError(
                    f"{sheet.file}, row {index}: it has {len(row)} cells, and the header has {width}.",
                    f"Put quotation marks round any value with “{sheet.delimiter}” in it, or name the extra column.",
                )


def _spread_merged_cells(layout: Layout) -> None:
    """Copy a merged label into each of its rows. A merged measurement or weight still counts once."""
    rows = layout.sheet.rows
    for (top, column), (bottom, _) in layout.sheet.merged:
        header = layout.headers[column] if column < len(layout.headers) and layout.top < top < len(rows) else None
        if header and header.role not in (MEASUREMENT, *WEIGHT_ROLES):
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]


def _assign_columns(layout: Layout, remarks: Remarks) -> None:
    """Sort the columns that are not empty into roles, measurements, notes and unknown ones."""
    taken: dict[object, int] = {}
    for column, (header, cells) in enumerate(zip(layout.headers, layout.cells, strict=False)):
        if (header and header.role == IGNORED) or not any(cell_text(cell).strip() for cell in cells):
            continue
        if header is None or _means_something_else(header, cells):
            layout.unknown.append(column)
        elif header.role == "notes":
            layout.notes.append(column)
        elif (first := taken.setdefault(header[:3], column)) != column:
            if cells != layout.cells[first]:
                _assign_second_column(layout, header, first, column)
        elif header.role == MEASUREMENT:
            layout.measures[column] = header
        else:
            layout.roles[header.role] = column
    _choose_label_columns(layout)
    if layout.roles.keys().isdisjoint(("rite", "condition")):
        _find_rite_column(layout, remarks)


def _find_rite_column(layout: Layout, remarks: Remarks) -> None:
    """Recognise a column such as "Type" by its words, since its cremations must not pass for unburnt bone."""
    for column in sorted(layout.unknown, key=layout.name):
        words = Counter(map(cell_text, layout.cells[column]))
        for role, parse in (("rite", parse_rite), ("condition", parse_condition)):
            is_usual = 2 * sum(count for word, count in words.items() if parse(word)) >= words.total()
            if is_usual and (role == "rite" or None not in map(parse, words)):
                layout.roles[role] = column
                layout.unknown.remove(column)
                remarks.add(f"{layout.sheet.title}: the {role} was read from the column", quote(layout.name(column)))
                return


def _means_something_else(header: Header, cells: Sequence[Cell]) -> bool:
    """Say whether "condition" is how well the bone is preserved, or "femoral head" only whether it is there."""
    if header.role == "condition":
        return all(_PRESERVATION.fullmatch(normalise_name(cell_text(cell))) for cell in set(cells))
    return header.may_be_landmark and all(read_size(cell) < _SMALLEST_DIAMETER for cell in set(cells))


def _assign_second_column(layout: Layout, header: Header, first: int, second: int) -> None:
    """Deal with two columns that mean the same and hold different values."""
    if header.role != MEASUREMENT and normalise_name(layout.names[first]) != normalise_name(layout.names[second]):
        # Of "Grave" and "Tomb", or "Age" and "Age class", one leads whatever their order, and the other is a note too.
        leading, other = sorted(
            (first, second), key=lambda index: ((name := normalise_name(layout.names[index])) != header.role, name)
        )
        if layout.roles[header.role] == first:
            layout.roles[header.role] = leading
            layout.unknown.append(other)
            if header.role not in BURIAL_NAMES:
                layout.second_columns.append((header.role, other))
            return
    raise FieldsexError(
        f"{layout.sheet.title}: columns {column_letters(first)} and {column_letters(second)} "
        f"({quote(layout.names[first])} and {quote(layout.names[second])}) mean the same, and their values differ.",
        "Add left or right to their headers, or rename one." if header.role == MEASUREMENT else "Rename one.",
    )


def _choose_label_columns(layout: Layout) -> None:
    """Decide which columns name the burial, the individual and the fragment."""
    roles = layout.roles
    named = {name: roles.pop(name) for name in BURIAL_NAMES if name in roles}
    if named:
        roles["burial"] = next(iter(named.values()))
    elif "individual" in roles:
        roles["burial"] = roles["individual"]
    if named.keys() >= {"burial", "grave"}:
        _check_one_grave_per_burial(layout, named["burial"], named["grave"])
    if "element" in roles and "id" in named:
        roles.setdefault("fragment", named["id"])
    if "skeleton" in named and named["skeleton"] != roles["burial"]:
        roles.setdefault("individual", named["skeleton"])
    layout.unknown += [column for column in named.values() if column not in roles.values()]
    layout.unknown.sort()


def _check_one_grave_per_burial(layout: Layout, burial: int, grave: int) -> None:
    """Refuse burials that are numbered within each grave, which would pool the people of different graves."""
    sites = layout.cells[layout.roles["site"]] if "site" in layout.roles else [""] * len(layout.body)
    graves: dict[tuple[Cell, Cell], str] = {}
    for row, site, label, cell in zip(layout.body, sites, layout.cells[burial], layout.cells[grave], strict=True):
        if label != "" and (own := cell_text(cell).strip()) and (other := graves.setdefault((site, label), own)) != own:
            raise FieldsexError(
                f"{layout.sheet.place(row, burial)}: burial {quote(cell_text(label))} is in grave {quote(other)} "
                f"and in grave {quote(own)}.",
                f"If {quote(layout.name(burial))} counts the people in a grave, rename it “individual”; "
                "if it is the kind of burial, “rite”. Otherwise correct the label.",
            )
