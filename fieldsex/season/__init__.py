"""The season record: one SQLite file of appended revisions, from which every burial is worked out on reading."""

from fieldsex.season.conflicts import Conflict
from fieldsex.season.history import Change, Deleted, Event
from fieldsex.season.importing import ImportSummary
from fieldsex.season.season import Season

__all__ = ["Change", "Conflict", "Deleted", "Event", "ImportSummary", "Season"]
