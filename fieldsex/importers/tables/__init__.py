"""Spreadsheets to burials: a file's sheets, each sheet's layout, its rows, and those gathered into burials."""

from fieldsex.importers.tables.burials import ConditionNeeded
from fieldsex.importers.tables.questions import MappingNeeded
from fieldsex.importers.tables.reading import Table, read_table

__all__ = ["ConditionNeeded", "MappingNeeded", "Table", "read_table"]
