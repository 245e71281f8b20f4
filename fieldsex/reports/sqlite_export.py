"""The catalogue as plain related tables in one SQLite file, for QGIS, R and archives. fieldsex never reads it back.

The tables are SQLModel classes that are made from the records' declarations, so a new field gets a column with no code.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import create_model
from sqlalchemy import Table
from sqlalchemy.dialects import sqlite
from sqlalchemy.orm import registry
from sqlalchemy.schema import CreateTable
from sqlmodel import Field as SqlField
from sqlmodel import SQLModel

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment import Findings
from fieldsex.errors import FieldsexError
from fieldsex.files import write_atomically
from fieldsex.progress import Progress
from fieldsex.records.burial import Burial, Fragment, Individual, Measurement
from fieldsex.records.fields import Field, list_child_types, list_fields
from fieldsex.records.owners import find_default_owner
from fieldsex.records.scales import Number, WholeNumber, YesNo
from fieldsex.records.site import Site
from fieldsex.reports.calibration_text import CalibrationNotes
from fieldsex.reports.overwriting import remember_written
from fieldsex.reports.people import PERSON_RESULTS, build_person_results, list_people
from fieldsex.reports.phrases import format_value, sort_for_catalogue
from fieldsex.results import Assessment

# Burial's kinds of record that need no code here. Individuals are rows of `person`, which has everyone in the MNI.
_PLAIN_KINDS: dict[str, Any] = {
    name: kind for name, kind in list_child_types(Burial).items() if kind not in (Individual, Fragment)
}


class _ExportedRow(SQLModel, registry=registry()):
    """A row of the export. Its own registry keeps these tables out of a season file."""

    id: int = SqlField(primary_key=True)


def _define_table(name: str, parents: tuple[str, ...], record_type: type | None, **results: type) -> Table:
    """Define a table with a key to each parent table, a record's declared fields, and some results."""
    types: dict[str, type] = {f"{parent}_id": int for parent in parents}
    if record_type:
        types |= {field.name: _choose_type(field) for field in list_fields(record_type).values()}
    keys = {f"{parent}_id": f"{parent}.id" for parent in parents}
    # Pydantic keeps some names, such as `copy`, for itself, so each attribute has a suffix and names its column.
    attributes: dict[str, Any] = {
        f"{column}_": (kind | None, SqlField(None, foreign_key=keys.get(column), sa_column_kwargs={"name": column}))
        for column, kind in (types | results).items()
    }
    create_model(name, __base__=_ExportedRow, __cls_kwargs__={"table": True}, **attributes)
    return _ExportedRow.metadata.tables[name]


def _choose_type(field: Field) -> type:
    if isinstance(field.scale, WholeNumber | YesNo):
        return int
    return float if isinstance(field.scale, Number) else str


@cache
def _define_tables() -> list[Table]:
    return [
        _define_table("site", (), Site, calibration=str),
        _define_table("burial", ("site",), Burial, mni=int, open_flags=int),
        _define_table("person", ("burial",), Individual, **PERSON_RESULTS),
        _define_table("fragment", ("burial", "person"), Fragment),
        _define_table("measurement", ("fragment",), Measurement, unit=str, score=str, implausible=int),
        _define_table("bone", ("burial", "person"), None, element=str, side=str, state=str),
        _define_table("flag", ("burial",), None, kind=str, message=str, dismissed=int),
        *(
            _define_table(kind.KIND.name, ("burial", "person") if _is_personal(kind) else ("burial",), kind)
            for kind in _PLAIN_KINDS.values()
        ),
    ]


def _is_personal(record_type: type) -> bool:
    return "individual" in list_fields(record_type)


class _RowCollector:
    """Numbers the rows of each table, and passes them to the database in batches."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._last_ids: dict[str, int] = defaultdict(int)
        self._waiting: dict[str, list[Mapping[str, object]]] = defaultdict(list)

    def add(self, table: str, record: object | None, **cells: object) -> int:
        """Add a row with a record's fields and these other cells, and return its id."""
        self._last_ids[table] += 1
        self._waiting[table].append({"id": self._last_ids[table], **dict(_list_cells(record)), **cells})
        return self._last_ids[table]

    def flush(self) -> None:
        for table in _define_tables():
            names = [column.name for column in table.columns]
            rows = ([row.get(name) for name in names] for row in self._waiting.pop(table.name, ()))
            self._database.executemany(f'INSERT INTO "{table.name}" VALUES ({", ".join("?" * len(names))})', rows)


def _list_cells(record: object | None) -> Iterator[tuple[str, object]]:
    """Yield a record's fields that are filled in. A blank is left to be NULL."""
    record_type: type = type(record)
    for name, field in list_fields(record_type).items() if record else ():
        value = getattr(record, name)
        if isinstance(value, int | float):
            yield name, value
        elif value:
            yield name, value if isinstance(value, str) else field.format(value)


def write_sqlite(findings: Findings, path: Path, progress: Progress) -> None:
    """Write the file whole or not at all."""
    calibration, site_ids = CalibrationNotes(findings.sites), dict[Site, int]()
    try:
        with write_atomically(path) as scratch, closing(sqlite3.connect(scratch)) as database:
            database.execute("PRAGMA journal_mode = OFF")  # a failed file is thrown away whole
            for table in _define_tables():
                database.execute(str(CreateTable(table).compile(dialect=sqlite.dialect())))
            rows = _RowCollector(database)
            for done, assessment in enumerate(sort_for_catalogue(findings), 1):
                site = assessment.burial.site
                if site not in site_ids:
                    site_ids[site] = rows.add("site", site, calibration=calibration.describe(site))
                _add_burial(rows, assessment, site_ids[site])
                rows.flush()
                if progress:
                    progress(done, len(findings))
            database.commit()
    except sqlite3.OperationalError as error:
        raise FieldsexError(f"Cannot write {path}: {error}.", "Check that the disk has room.") from error
    remember_written(path)


def _add_burial(rows: _RowCollector, assessment: Assessment, site_id: int) -> None:
    burial = assessment.burial
    burial_id = rows.add("burial", burial, site_id=site_id, mni=assessment.mni, open_flags=len(assessment.open_flags))
    person_ids: dict[str, int] = {}
    person_id: int | None
    for person in list_people(assessment):
        person_id = rows.add("person", person.record, burial_id=burial_id, **build_person_results(person))
        if person.label:
            person_ids[person.label] = person_id
            for bone, state in person.map_bones().items():
                place = {"element": bone.element, "side": bone.side or None, "state": state}
                rows.add("bone", None, burial_id=burial_id, person_id=person_id, **place)
    owners, implausible = assessment.map_owners(), assessment.find_implausible_values()
    for fragment in burial.fragments:
        person_id = person_ids.get(owners.get(fragment, ""))
        fragment_id = rows.add("fragment", fragment, burial_id=burial_id, person_id=person_id)
        for take in fragment.measurements:
            kind = MEASUREMENT_TYPES[take.key]
            meaning = {"score": format_value(take)} if kind.is_score else {"unit": kind.unit}
            is_left_out = bool(implausible) and (fragment, take) in implausible
            rows.add("measurement", take, fragment_id=fragment_id, implausible=is_left_out, **meaning)
    default_owner = find_default_owner(burial)
    for attribute, kind in _PLAIN_KINDS.items():
        for record in getattr(burial, attribute):
            label = getattr(record, "individual", "")
            person_id = person_ids.get(label or default_owner)
            rows.add(kind.KIND.name, record, burial_id=burial_id, person_id=person_id)
    for flag in assessment.flags:
        facts = {"kind": str(flag.kind), "message": str(flag.message), "dismissed": flag.dismissal is not None}
        rows.add("flag", None, burial_id=burial_id, **facts)
