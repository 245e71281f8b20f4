"""The season record: one SQLite file of appended revisions, from which every burial is worked out on reading."""

from fieldsex.storage.conflicts import Conflict
from fieldsex.storage.history import Change, Deleted, Event
from fieldsex.storage.importing import ImportSummary
from fieldsex.storage.season import Season

__all__ = ["Change", "Conflict", "Deleted", "Event", "ImportSummary", "Season"]
