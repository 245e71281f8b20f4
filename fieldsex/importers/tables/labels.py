"""Which site, burial and individual each row of a table belongs to."""

import datetime
import re
from itertools import pairwise

from fieldsex.formatting import clean_label
from fieldsex.importers.tables.cells import cell_text, decode
from fieldsex.importers.tables.layout import Layout
from fieldsex.importers.tables.remarks import Remarks, quote
from fieldsex.importers.tables.roles import LABEL_PREFIX
from fieldsex.parsing.ages import ANY_AGE, age_span, overlap
from fieldsex.parsing.words import MISSING_MARKS

_DITTO_MARKS = frozenset({'"', "''", "〃", "”", "“", "„", '-"-', "ditto", "Ditto", "do."})
_MONTH = "(jan|feb|mar|mrz|apr|may|mai|jun|jul|aug|sep|oct|okt|nov|dec|dez)"
_DATE_TEXT = re.compile(rf"[0-9]{{1,2}}(-|\. ?){_MONTH}|{_MONTH}[- ][0-9]{{2}}", re.IGNORECASE)
LABEL_ROLES = ("site", "burial", "individual", "fragment", "spit", "refit")


def _read_column_texts(layout: Layout, column: int) -> list[str]:
    """Return a column's texts without stray spaces, and with its ditto marks written out."""
    cells = layout.cells[column]
    texts = [clean_label(cell_text(cell)) if cell != "" else "" for cell in cells]
    if not _DITTO_MARKS.isdisjoint(texts):
        for index in range(1, len(texts)):
            texts[index] = texts[index - 1] if texts[index] in _DITTO_MARKS else texts[index]
    return texts


def read_role_texts(layout: Layout, remarks: Remarks) -> dict[str, list[str]]:
    """Return the texts of each column that has a role. `burial` is blank only where nothing names one."""
    columns = {role: _read_column_texts(layout, column) for role, column in layout.roles.items()}
    for role in columns.keys() - {"site", "burial"}:
        columns[role] = [text if text and text.casefold() not in MISSING_MARKS else "" for text in columns[role]]
    if "age" in columns and (codes := layout.find_codes("age")):
        columns["age"] = [decode(text, codes) for text in columns["age"]]
    for role, column in layout.second_columns:
        seconds = (text if text.casefold() not in MISSING_MARKS else "" for text in _read_column_texts(layout, column))
        columns[role] = [_merge_cells(role, *pair) for pair in zip(columns[role], seconds, strict=True)]
    for role in LABEL_ROLES:
        if role in columns:
            _report_labels_changed_by_excel(layout, layout.roles[role], columns[role], remarks)
    if (prefixes := columns.pop(LABEL_PREFIX, None)) and (labels := columns.get("burial")):
        columns["burial"] = [
            label and f"{prefix} {label}".strip() for prefix, label in zip(prefixes, labels, strict=True)
        ]
    return columns


def _merge_cells(role: str, first: str, second: str) -> str:
    """Read two columns of one meaning, such as "age" and "age class". The second fills the first one's blanks."""
    if role != "age" or not (first and second):
        return first or second
    spans = age_span(first), age_span(second)
    if spans[0] is None or spans[1] is None or (second.isdigit() and spans[0] != ANY_AGE):  # a class's code is no age
        return first
    if shared := overlap([spans[0], spans[1]]):
        return first if shared == spans[0] else second
    return f"{first}, but also {second}"  # which cannot be read, so it is flagged and nothing is scored


def _report_labels_changed_by_excel(layout: Layout, column: int, labels: list[str], remarks: Remarks) -> None:
    """Remark on labels that Excel has made into dates or decimal numbers."""
    title, address = layout.sheet.title, layout.sheet.column_address(column)
    for row, cell, label in zip(layout.body, layout.cells[column], labels, strict=True):
        if isinstance(cell, float):
            if not cell.is_integer():
                remark = "labels stored as decimal numbers lose a final zero (12.10 is 12.1), unless formatted as text"
                remarks.add(f"{title}: {remark}", f"{address}{row + 1}")
        elif isinstance(cell, datetime.date | datetime.time) or (len(label) < 8 and _DATE_TEXT.fullmatch(label)):
            remark = "Excel has turned labels into dates. Format the column as text and type them again"
            remarks.add(f"{title}: {remark}", f"{address}{row + 1} {quote(label)}")


def fill_down(layout: Layout, columns: dict[str, list[str]], has_data: list[bool], remarks: Remarks) -> None:
    """Copy a burial, site or individual that is written only once into the blank cells below it."""
    title, labels = layout.sheet.title, columns.get("burial", [])
    is_written_once = {
        role: _is_written_once(columns[role], labels, role) for role in ("site", "individual") if role in columns
    }
    # Where most rows of a burial repeat its label, a blank one was forgotten, and may be anybody's.
    blanks = sum(is_filled and not label for label, is_filled in zip(labels, has_data, strict=False))
    blanks_continue = blanks >= sum(bool(text) and text == following for text, following in pairwise(labels))
    blanks_continue &= layout.roles.get("burial") != layout.roles.get("fragment")  # an id that names one bone
    above = None
    for index, row in enumerate(layout.body):
        if above is not None and has_data[index]:
            new_site = "site" in columns and columns["site"][index] not in ("", columns["site"][above])
            continues_burial = blanks_continue and bool(labels and labels[above]) and not labels[index] and not new_site
            carried = {
                "burial": continues_burial,
                "site": continues_burial or is_written_once.get("site"),
                "condition": continues_burial,
                "individual": continues_burial and is_written_once.get("individual"),
            }
            for role, is_carried in carried.items():
                if is_carried and role in columns and not columns[role][index] and columns[role][above]:
                    columns[role][index] = columns[role][above]
                    remarks.add(f"{title}: a blank {role} was read as the one above it", f"row {row + 1}")
        if has_data[index] or (labels and labels[index]) or ("site" in columns and columns["site"][index]):
            above = index


def _is_written_once(values: list[str], labels: list[str], role: str) -> bool:
    """Say whether the column never repeats the cell above: for an individual, within one burial."""
    starts = labels[1:] if labels and role == "individual" else [""] * (len(values) - 1)
    return not any(
        text and text == following and not starts_burial
        for (text, following), starts_burial in zip(pairwise(values), starts, strict=True)
    )
