"""Which site, burial and individual each row of a table belongs to."""

import datetime
import re
from itertools import pairwise

from fieldsex.formatting import clean_label
from fieldsex.importers.tables.cells import cell_text
from fieldsex.importers.tables.layout import Layout
from fieldsex.importers.tables.remarks import Remarks, quoted
from fieldsex.parsing.ages import ANY_AGE, age_span, overlap
from fieldsex.parsing.words import MISSING_MARKS

_DITTO = frozenset({'"', "''", "〃", "”", "“", "„", '-"-', "ditto", "Ditto", "do."})
_MONTH = "(jan|feb|mar|mrz|apr|may|mai|jun|jul|aug|sep|oct|okt|nov|dec|dez)"
_DATE = re.compile(rf"[0-9]{{1,2}}(-|\. ?){_MONTH}|{_MONTH}[- ][0-9]{{2}}", re.IGNORECASE)
LABEL_ROLES = ("site", "burial", "individual", "fragment", "spit", "refit")


def _texts(layout: Layout, column: int) -> list[str]:
    """A column without stray spaces, and with its ditto marks written out."""
    cells = layout.cells[column]
    found = [clean_label(cell_text(cell)) if cell != "" else "" for cell in cells]
    if not _DITTO.isdisjoint(found):
        for at in range(1, len(found)):
            found[at] = found[at - 1] if found[at] in _DITTO else found[at]
    return found


def role_texts(layout: Layout, remarks: Remarks) -> dict[str, list[str]]:
    """The text of each column that has a role. `burial` is blank only where nothing names one."""
    columns = {role: _texts(layout, column) for role, column in layout.roles.items()}
    for role in columns.keys() - {"site", "burial"}:
        columns[role] = [text if text and text.casefold() not in MISSING_MARKS else "" for text in columns[role]]
    for role, column in layout.second_columns:
        seconds = (text if text.casefold() not in MISSING_MARKS else "" for text in _texts(layout, column))
        columns[role] = [_merge_cells(role, *pair) for pair in zip(columns[role], seconds, strict=True)]
    for role in LABEL_ROLES:
        if role in columns:
            _name_changed_labels(layout, layout.roles[role], columns[role], remarks)
    if institutions := columns.pop("inst", None):
        labels = columns.get("burial", [""] * len(institutions))
        columns["burial"] = [label and f"{at} {label}".strip() for at, label in zip(institutions, labels, strict=True)]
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


def _name_changed_labels(layout: Layout, column: int, labels: list[str], remarks: Remarks) -> None:
    title, address = layout.sheet.title, layout.sheet.column_address(column)
    for row, cell, label in zip(layout.body, layout.cells[column], labels, strict=True):
        if isinstance(cell, float):
            if not cell.is_integer():
                remark = "labels stored as decimal numbers lose a final zero (12.10 is 12.1), unless formatted as text"
                remarks.add(f"{title}: {remark}", f"{address}{row + 1}")
        elif isinstance(cell, datetime.date | datetime.time) or (len(label) < 8 and _DATE.fullmatch(label)):
            remark = "Excel has turned labels into dates. Format the column as text and type them again"
            remarks.add(f"{title}: {remark}", f"{address}{row + 1} {quoted(label)}")


def fill_down(layout: Layout, columns: dict[str, list[str]], has_data: list[bool], remarks: Remarks) -> None:
    """A burial, site or individual that is written only once holds for the blank cells below it."""
    title, labels = layout.sheet.title, columns.get("burial", [])
    once = {role: _written_once(columns[role], labels, role) for role in ("site", "individual") if role in columns}
    # Where most rows of a burial repeat its label, a blank one was forgotten, and may be anybody's.
    blanks = sum(has and not label for label, has in zip(labels, has_data, strict=False))
    continues = blanks >= sum(bool(one) and one == next_ for one, next_ in pairwise(labels))
    continues &= layout.roles.get("burial") != layout.roles.get("fragment")  # an id that names one bone
    above = None
    for at, row in enumerate(layout.body):
        if above is not None and has_data[at]:
            new_site = "site" in columns and columns["site"][at] not in ("", columns["site"][above])
            goes_on = continues and bool(labels and labels[above]) and not labels[at] and not new_site
            carried = {
                "burial": goes_on,
                "site": goes_on or once.get("site"),
                "condition": goes_on,
                "individual": goes_on and once.get("individual"),
            }
            for role, is_carried in carried.items():
                if is_carried and role in columns and not columns[role][at] and columns[role][above]:
                    columns[role][at] = columns[role][above]
                    remarks.add(f"{title}: a blank {role} was read as the one above it", f"row {row + 1}")
        if has_data[at] or (labels and labels[at]) or ("site" in columns and columns["site"][at]):
            above = at


def _written_once(values: list[str], labels: list[str], role: str) -> bool:
    """Whether the column never repeats the cell above: for an individual, within one burial."""
    starts = labels[1:] if labels and role == "individual" else [""] * (len(values) - 1)
    return not any(one and one == next_ and not new for (one, next_), new in zip(pairwise(values), starts, strict=True))
