"""The one value of a field that several rows of a burial or a person may each give."""

from collections.abc import Sequence
from typing import Any

from fieldsex.importers.tables.remarks import Remarks, quote
from fieldsex.importers.tables.table_row import TableRow
from fieldsex.records.fields import Field


def find_agreed_value(rows: Sequence[TableRow], role: str, remarks: Remarks) -> Any:
    """Return the value that the rows give, or None. Where they disagree, each keeps its own as a note."""
    if len(rows) == 1:
        return rows[0].facts.get(role)
    rows_with_value = [row for row in rows if role in row.facts]
    if len({row.facts[role] for row in rows_with_value}) > 1:
        remarks.add(f"The {role} differs between rows, and was left blank, in burial", quote(rows[0].facts["burial"]))
        for row in rows_with_value:
            row.add_fact_to_notes(role)
        return None
    return rows_with_value[0].facts[role] if rows_with_value else None


def collect_agreed_fields(rows: Sequence[TableRow], fields: dict[str, Field], remarks: Remarks) -> dict[str, Any]:
    """Return by name the values on which the rows agree. `fields` is keyed by role."""
    roles = {role for row in rows for role in row.facts if role in fields}
    if not roles:
        return {}
    values = {field.name: find_agreed_value(rows, role, remarks) for role, field in fields.items() if role in roles}
    return {name: value for name, value in values.items() if value is not None}
