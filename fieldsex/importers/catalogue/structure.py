"""Recognising a catalogue, checking its sheets and columns against this version's, and listing its rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fieldsex.errors import FieldsexError
from fieldsex.importers.catalogue.catalogue_row import RESTORE_ADVICE, CatalogueRow
from fieldsex.importers.catalogue.columns import COLUMNS, CURRENT_FORMAT, FORMAT, FRAGMENT_ORDER, RECORD, SHEETS
from fieldsex.importers.tables.cells import read_size
from fieldsex.importers.tables.headers import RESULT_PREFIX
from fieldsex.importers.tables.sheets import HEADER_SEARCH_ROWS, Sheet

_ONLY_IN_CATALOGUES = {"site_prior_male", "scan_checksum", "dismissed_kind", FRAGMENT_ORDER, FORMAT}

# What every catalogue since the first has had, and without which an estimate or a count would change. These two lists
# are a record of that first format, so they never grow.
_FIRST_SHEETS = ("burials", "individuals", "fragments", "measurements", "weights", "flags")
_FIRST_ESSENTIAL_COLUMNS = {
    *("site", "site_region", "site_threshold", "site_prior_male", "site_reference", "burial", "rite"),
    *("individual", "age", "sex", "morphology", "molecular", "conclusion", "implied"),
    *("fragment", "element", "side", "condition", "landmarks", "slight", "stray", "refit"),
    *("measurement", "value", "status", "dismissed_kind", "evidence"),
}
_DERIVED_SHEETS = ("people", "summary")  # they repeat what the others hold
# The first format wrote "no" here wherever nobody had chosen, so it cannot be told from a choice.
_UNCHOSEN_CALIBRATION = "site_calibrated"


class _HeadedSheet(NamedTuple):
    """A sheet with the index of its header row, and the column of each header."""

    sheet: Sheet
    header_row: int
    columns: dict[str, int]

    def list_kinds(self) -> list[str]:
        """Return which of `SHEETS` it holds: the one that it is named after or, in the CSV, all."""
        return [kind for kind in SHEETS if RECORD in self.columns or kind == self.sheet.name.strip().casefold()]

    def list_rows(self) -> Iterator[CatalogueRow]:
        for index in range(self.header_row + 1, len(self.sheet.rows)):
            if any(cell != "" and str(cell).strip() for cell in self.sheet.rows[index]):
                yield CatalogueRow(self.sheet, self.columns, index)


def list_catalogue_rows(sheets: Sequence[Sheet], notes: list[str]) -> dict[str, list[CatalogueRow]] | None:
    """Return the rows of each of `SHEETS`, or None if this is not a catalogue. `notes` gets what was not read."""
    headed_sheets = [
        headed for sheet in sheets if sheet.name not in _DERIVED_SHEETS and (headed := _find_headers(sheet))
    ]
    if not any(_ONLY_IN_CATALOGUES & headed.columns.keys() for headed in headed_sheets):
        return None
    file_format = _read_format(headed_sheets)
    if file_format > CURRENT_FORMAT:
        raise FieldsexError(
            f"{sheets[0].file} was written by a newer fieldsex, and may hold records that this one does not know.",
            "Upgrade fieldsex on this laptop.",
        )
    is_current = file_format == CURRENT_FORMAT
    rows: dict[str, list[CatalogueRow]] = {kind: [] for kind in SHEETS}
    for headed in headed_sheets:
        _check_columns(headed, is_current, notes)
        kinds = headed.list_kinds()
        for row in headed.list_rows() if kinds else ():
            kind = row.require_text(RECORD).strip().casefold() if RECORD in headed.columns else kinds[0]
            if kind not in SHEETS:
                remedy = f"Write one of: {', '.join(SHEETS)}."
                raise row.make_error(RECORD, f"there is no kind of record “{kind}”", remedy)
            rows[kind].append(row)
    present = {kind for headed in headed_sheets for kind in headed.list_kinds()}
    if missing := [kind for kind in (SHEETS if is_current else _FIRST_SHEETS) if kind not in present]:
        raise FieldsexError(
            f"{sheets[0].file} is only part of a catalogue: it lacks the sheet {', '.join(missing)}.",
            "Use the whole workbook, with its sheets named as they were, or the CSV that `fieldsex export` writes.",
        )
    return rows


def _find_headers(sheet: Sheet) -> _HeadedSheet | None:
    """Find the first row that has the header `burial`."""
    for index, row in enumerate(sheet.rows[:HEADER_SEARCH_ROWS]):
        names = ["_".join(cell.casefold().split()) if isinstance(cell, str) else "" for cell in row]
        if "burial" in names:
            return _HeadedSheet(
                sheet, index, {name: column for column, name in reversed(list(enumerate(names))) if name}
            )
    return None


def _read_format(headed_sheets: Sequence[_HeadedSheet]) -> float:
    """Return the format that the catalogue was written in. The first format did not say, and is 0."""
    cells = Counter(
        row[columns[FORMAT]]
        for sheet, header_row, columns in headed_sheets
        if FORMAT in columns
        for row in sheet.rows[header_row + 1 :]
        if columns[FORMAT] < len(row) and row[columns[FORMAT]] != ""
    )
    return read_size(cells.most_common(1)[0][0]) if cells else 0  # not the greatest, which may be a row of totals


def _check_columns(headed: _HeadedSheet, is_current: bool, notes: list[str]) -> None:
    """Refuse a sheet that has lost a column on which estimates depend. Any other missing column takes its default.

    An older catalogue never had the newer columns, so there they are not missed.
    """
    title, kinds = headed.sheet.title, headed.list_kinds()
    expected = dict.fromkeys(header for kind in kinds for header in SHEETS[kind])
    missing = [header for header in expected if header not in headed.columns]
    essential = set(_FIRST_ESSENTIAL_COLUMNS)
    if is_current:
        essential |= {field.column for fields in COLUMNS.values() for field in fields if field.affects_estimates}
        essential.add("site_calibrate")
    if lost := [header for header in missing if header in essential]:
        raise FieldsexError(f"{title}: this catalogue lacks the column {', '.join(lost)}.", RESTORE_ADVICE)
    if missing and is_current:
        notes.append(f"{title}: it lacks the column {', '.join(missing)}, which was read as blank.")
    unknown = [
        name for name in headed.columns if name not in (*expected, RECORD) and not name.startswith(RESULT_PREFIX)
    ]
    if _UNCHOSEN_CALIBRATION in unknown:
        unknown.remove(_UNCHOSEN_CALIBRATION)
        notes.append(f"{title}: its sites are calibrated, as all are unless you turn that off.")
    if not kinds or unknown:
        notes.append(f"{title}: {', '.join(unknown) if kinds else 'this sheet'} was not read.")
