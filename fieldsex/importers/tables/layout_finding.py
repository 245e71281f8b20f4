"""From a sheet's raw cells to its layout: the headers, the rows of records, and each column's role."""

import re

from fieldsex.errors import FieldsexError
from fieldsex.importers.tables.body import find_record_rows, read_unit_row
from fieldsex.importers.tables.cells import cell_text
from fieldsex.importers.tables.column_roles import assign_columns
from fieldsex.importers.tables.header_context import add_english_codes, read_headers_in_context
from fieldsex.importers.tables.header_row import find_header_row, is_number
from fieldsex.importers.tables.layout import RESULTS_SHEET, Layout
from fieldsex.importers.tables.mapping import ColumnMapping, apply_known_profiles, apply_users_mapping, choose_mapping
from fieldsex.importers.tables.remarks import Remarks
from fieldsex.importers.tables.reshaping import spread_values, turn_if_on_its_side
from fieldsex.importers.tables.roles import MEASUREMENT, WEIGHT_FIELDS, WEIGHT_ROLES
from fieldsex.importers.tables.sheets import Sheet, restore_label_zeros


def find_layout(sheet: Sheet, mapping: ColumnMapping, remarks: Remarks) -> Layout | None:
    """Find the sheet's table and give each column its role. Return None if no row looks like headers."""
    layout = find_header_row(sheet) if sheet.name != RESULTS_SHEET else None
    if layout and (turned := turn_if_on_its_side(layout)):
        remarks.add(f"{sheet.title}: each column is a skeleton, so messages and results call column B row 2, and so on")
        layout, sheet = find_header_row(turned), turned
    if layout is None:
        return None
    if saved := choose_mapping(layout, mapping):
        remarks.add(f"{sheet.title}: its columns were read as you confirmed earlier. To be asked again, delete {saved}")
    if any(layout.headers):
        _check_row_lengths(layout)
    width = max(map(len, sheet.rows))
    for row in sheet.rows:
        row += [""] * (width - len(row))
    layout.names += [""] * (width - len(layout.names))
    layout.headers += [None] * (width - len(layout.headers))
    apply_known_profiles(layout)
    apply_users_mapping(layout)
    _spread_merged_cells(layout)
    layout.body = find_record_rows(sheet, layout.top, layout.headers, remarks)
    if layout.body and (units := read_unit_row(layout.headers, sheet.rows[layout.body[0]])):
        layout.units = units
        del layout.body[0]
    layout.cells = list(zip(*(sheet.rows[row] for row in layout.body), strict=True))
    spread_values(layout)
    if layout.spread_names:
        apply_users_mapping(layout)
    read_headers_in_context(layout)
    assign_columns(layout, remarks)
    add_english_codes(layout)
    for column in (layout.roles[role] for role in ("burial", "individual", "fragment") if role in layout.roles):
        restore_label_zeros(sheet, column, layout.body)
        layout.cells[column] = tuple(sheet.rows[row][column] for row in layout.body)
    return layout


def holds_records(layout: Layout) -> bool:
    """Say whether the sheet is a table of records, or a blank form for them, and not a list of definitions."""
    is_blank_form = not layout.body and sum(map(bool, layout.headers)) > 1
    if "burial" in layout.roles or "element" in layout.roles or is_blank_form or layout.roles.keys() & WEIGHT_FIELDS:
        return True
    return any(is_number(cell) for column in layout.measures for cell in layout.cells[column])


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
