"""Where a sheet's table is, and what each of its columns holds."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice, zip_longest

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.errors import FieldsexError
from fieldsex.importers.tables.body import is_header, record_rows, take_units
from fieldsex.importers.tables.cells import Cell, cell_text, column_letters
from fieldsex.importers.tables.headers import BURIAL_NAMES, IGNORED, MEASUREMENT, WEIGHTS, Header, read_header
from fieldsex.importers.tables.remarks import Remarks, quoted
from fieldsex.importers.tables.sheets import HEADER_SEARCH, Sheet, show_zeros
from fieldsex.parsing.words import find_element, normalise_name, parse_condition, parse_rite
from fieldsex.records.burial import Condition

RESULTS_SHEET = "fieldsex results"  # written by `sex`, and never read
_PRESERVATION = re.compile("(very|to|excellent|good|fair|moderate|poor|bad|(in)?complete|fragment(ed|ary)|eroded|na)*")
_OF_BONES = {MEASUREMENT, "element", *WEIGHTS}


@dataclass(slots=True)
class Layout:
    sheet: Sheet
    top: int  # the header's row or, of two, the lower
    names: list[str]
    headers: list[Header | None]
    body: list[int] = field(default_factory=list)  # the rows that hold records
    cells: list[Sequence[Cell]] = field(default_factory=list)  # theirs, by column
    roles: dict[str, int] = field(default_factory=dict)  # the label's column is under "burial"
    measures: dict[int, Header] = field(default_factory=dict)
    notes: list[int] = field(default_factory=list)
    unknown: list[int] = field(default_factory=list)
    second_columns: list[tuple[str, int]] = field(default_factory=list)  # with a role that another column has

    @property
    def has_bones(self) -> bool:
        """Whether it has a column for measurements, elements or weights, even an empty one."""
        return any(h and h.role in _OF_BONES and (h.implies or not h.bare) for h in self.headers)

    @property
    def is_scans(self) -> bool:
        return any(h.implies if h.bare else MEASUREMENT_TYPES[h.key].section for h in self.measures.values())

    @property
    def is_goldman(self) -> bool:
        return {"inst", "id"} <= {header.role for header in self.headers if header} and self.implied == "unburnt"

    @property
    def implied(self) -> Condition:
        """The condition that the headers stand for, unless they are of both kinds."""
        implied = {header.implies for header in self.measures.values()} - {""}
        return implied.pop() if len(implied) == 1 else ""

    def name(self, column: int) -> str:
        return self.names[column] or f"column {column_letters(column)}"


def find_layout(sheet: Sheet, remarks: Remarks) -> Layout | None:
    """None where the sheet has no table that fieldsex can read."""
    layout = _header(sheet) if sheet.name != RESULTS_SHEET else None
    if layout is None:
        return None
    _check_lengths(layout)
    width = max(map(len, sheet.rows))
    for row in sheet.rows:
        row += [""] * (width - len(row))
    layout.names += [""] * (width - len(layout.names))
    layout.headers += [None] * (width - len(layout.headers))
    _unmerge(layout)
    layout.body = record_rows(sheet, layout.top, layout.headers, remarks)
    if layout.body and take_units(layout.headers, sheet.rows[layout.body[0]]):
        del layout.body[0]
    layout.cells = list(zip(*(sheet.rows[row] for row in layout.body), strict=True))
    _assign(layout, remarks)
    for column in (layout.roles[role] for role in ("burial", "individual", "fragment") if role in layout.roles):
        show_zeros(sheet, column, layout.body)
        layout.cells[column] = tuple(sheet.rows[row][column] for row in layout.body)
    is_blank_form = not layout.body and sum(map(bool, layout.headers)) > 1
    if "burial" in layout.roles or "element" in layout.roles or is_blank_form:
        return layout
    numbers = (_is_number(cell) for column in layout.measures for cell in layout.cells[column])
    return layout if any(numbers) or layout.roles.keys() & WEIGHTS else None  # else a list of definitions


def _header(sheet: Sheet) -> Layout | None:
    """The first row with the most known headers, alone or together with a neighbour."""
    filled = list(islice((at for at, row in enumerate(sheet.rows) if any(row)), HEADER_SEARCH))
    best = max((_read(sheet, at) for at in filled), key=_score, default=None)
    if best is None or not _score(best):
        return None
    lower = (at for at in (best.top, best.top + 1) if at in filled and at - 1 in filled)
    pairs = (_read(sheet, at, at - 1) for at in lower if not any(map(_is_number, sheet.rows[at])))
    best = max([best, *pairs], key=_score)
    first = next(at for at in filled if at == best.top or is_header(sheet.rows[at]) and at < best.top - 1)
    return best if first == best.top else _read(sheet, first)


def _read(sheet: Sheet, top: int, upper: int | None = None) -> Layout:
    """With `upper`, a header such as "Femur" or "FHD" spans the columns of "head diameter" or "L" and "R" below it."""
    names = [cell_text(cell).strip() for cell in sheet.rows[top]]
    if upper is not None:
        above = [cell_text(cell).strip() for cell in sheet.rows[upper]]
        spans: Iterator[str] = accumulate(above + [""] * (len(names) - len(above)), lambda last, own: own or last)
        names = [_stacked(own, span, name) for own, span, name in zip_longest(above, spans, names, fillvalue="")]
    return Layout(sheet, top, names, [read_header(name) if name else None for name in names])


def _stacked(own: str, span: str, name: str) -> str:
    if span and name and (header := read_header(f"{span} {name}")) and header.role == MEASUREMENT:
        return f"{span} {name}"
    if name and find_element(span) and (read_header(name) or Header("", bare=True)).bare:
        return f"{span} {name}"  # a measurement that fieldsex does not know, of this bone and no other
    return own if not name or (read_header(own) and not read_header(name)) else name


def _is_number(cell: Cell) -> bool:
    return bool(re.fullmatch(r"\W*[0-9][0-9.,]* ?(mm)?\W*", cell_text(cell).replace(">", "over")))


def _score(layout: Layout) -> int:
    known = [header for header in layout.headers if header and header.role != IGNORED]
    if all(header.role != "element" for header in known):  # then "head diameter" needs the bone's name from above
        known = [header for header in known if header.implies or not header.bare]
    return sum(1 + bool(h.side) + bool(h.unit) + (h.role == MEASUREMENT and not h.bare) for h in known)


def _check_lengths(layout: Layout) -> None:
    """In a text file, a row with more cells than the header has its values under the wrong headers."""
    sheet, width = layout.sheet, len(layout.sheet.rows[layout.top])
    if not sheet.delimiter:
        return
    for at, row in enumerate(sheet.rows[layout.top + 1 :], layout.top + 2):
        if len(row) > max(width, len(layout.names)):
            line = ",".join(cell_text(cell) if column else "" for column, cell in enumerate(row))
            if any(row[width:]) or (sheet.delimiter == "," and re.search(r",[0-9]+,[0-9]+,", line)):
                raise FieldsexError(
                    f"{sheet.file}, row {at}: it has {len(row)} cells, and the header has {width}.",
                    f"Put quotation marks round any value with “{sheet.delimiter}” in it, or name the extra column.",
                )


def _unmerge(layout: Layout) -> None:
    """A merged label holds for each of its rows. A merged measurement or weight counts once."""
    rows = layout.sheet.rows
    for (top, column), (bottom, _) in layout.sheet.merged:
        header = layout.headers[column] if column < len(layout.headers) and layout.top < top < len(rows) else None
        if header and header.role not in (MEASUREMENT, "weight", *WEIGHTS):
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]


def _assign(layout: Layout, remarks: Remarks) -> None:
    """Give each column that is not empty its job."""
    taken: dict[object, int] = {}
    for column, (header, cells) in enumerate(zip(layout.headers, layout.cells, strict=False)):
        if (header and header.role == IGNORED) or not any(cell_text(cell).strip() for cell in cells):
            continue
        if header is None or (header.role == "condition" and _is_preservation(cells)):
            layout.unknown.append(column)
        elif header.role == "notes":
            layout.notes.append(column)
        elif (first := taken.setdefault(header[:3], column)) != column:
            if cells != layout.cells[first]:
                _second_column(layout, header, first, column)
        elif header.role == MEASUREMENT:
            layout.measures[column] = header
        else:
            layout.roles[header.role] = column
    _choose_labels(layout)
    if layout.roles.keys().isdisjoint(("rite", "condition")):
        _find_rite(layout, remarks)


def _find_rite(layout: Layout, remarks: Remarks) -> None:
    """A column headed "Type", say, is known by its words, since its cremations must not pass for unburnt bone."""
    for column in sorted(layout.unknown, key=layout.name):
        words = Counter(map(cell_text, layout.cells[column]))
        for role, parse in (("rite", parse_rite), ("condition", parse_condition)):
            is_usual = 2 * sum(count for word, count in words.items() if parse(word)) >= words.total()
            if is_usual and (role == "rite" or None not in map(parse, words)):
                layout.roles[role] = column
                layout.unknown.remove(column)
                remarks.add(f"{layout.sheet.title}: the {role} was read from the column", quoted(layout.name(column)))
                return


def _is_preservation(cells: Sequence[Cell]) -> bool:
    """Many sheets use "condition" for how well the bone has lasted."""
    return all(_PRESERVATION.fullmatch(normalise_name(cell_text(cell))) for cell in set(cells))


def _second_column(layout: Layout, header: Header, first: int, second: int) -> None:
    if header.role != MEASUREMENT and normalise_name(layout.names[first]) != normalise_name(layout.names[second]):
        # Of "Grave" and "Tomb", or "Age" and "Age class", one leads whatever their order, and the other is a note too.
        read, kept = sorted(
            (first, second), key=lambda at: ((name := normalise_name(layout.names[at])) != header.role, name)
        )
        if layout.roles[header.role] == first:
            layout.roles[header.role] = read
            layout.unknown.append(kept)
            if header.role not in BURIAL_NAMES:
                layout.second_columns.append((header.role, kept))
            return
    raise FieldsexError(
        f"{layout.sheet.title}: columns {column_letters(first)} and {column_letters(second)} "
        f"({quoted(layout.names[first])} and {quoted(layout.names[second])}) mean the same, and their values differ.",
        "Add left or right to their headers, or rename one." if header.role == MEASUREMENT else "Rename one.",
    )


def _choose_labels(layout: Layout) -> None:
    roles = layout.roles
    if layout.is_goldman:
        site = next((column for column in layout.notes if normalise_name(layout.names[column]) == "note"), None)
        if site is not None and roles.setdefault("site", site) == site:
            layout.notes.remove(site)
    elif "inst" in roles:
        layout.unknown.append(roles.pop("inst"))
    named = {name: roles.pop(name) for name in BURIAL_NAMES if name in roles}
    if named:
        roles["burial"] = next(iter(named.values()))
    elif "individual" in roles:
        roles["burial"] = roles["individual"]
    if named.keys() >= {"burial", "grave"}:
        _check_graves(layout, named["burial"], named["grave"])
    if "element" in roles and "id" in named:
        roles.setdefault("fragment", named["id"])
    if "skeleton" in named and named["skeleton"] != roles["burial"]:
        roles.setdefault("individual", named["skeleton"])
    layout.unknown += [column for column in named.values() if column not in roles.values()]
    layout.unknown.sort()


def _check_graves(layout: Layout, burial: int, grave: int) -> None:
    """Burials that are numbered within each grave would pool the people of different graves."""
    sites = layout.cells[layout.roles["site"]] if "site" in layout.roles else [""] * len(layout.body)
    graves: dict[tuple[Cell, Cell], str] = {}
    for row, site, label, cell in zip(layout.body, sites, layout.cells[burial], layout.cells[grave], strict=True):
        if label != "" and (own := cell_text(cell).strip()) and (other := graves.setdefault((site, label), own)) != own:
            raise FieldsexError(
                f"{layout.sheet.place(row, burial)}: burial {quoted(cell_text(label))} is in grave {quoted(other)} "
                f"and in grave {quoted(own)}.",
                f"If {quoted(layout.name(burial))} counts the people in a grave, rename it “individual”; "
                "if it is the kind of burial, “rite”. Otherwise correct the label.",
            )
