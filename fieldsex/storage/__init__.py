"""The season: one SQLite file of appended revisions, from which every burial is worked out when it is read."""

from fieldsex.storage.change_history import Change, Deleted, Event
from fieldsex.storage.conflicts import Conflict
from fieldsex.storage.import_run import ImportSummary
from fieldsex.storage.season import Season

__all__ = ["Change", "Conflict", "Deleted", "Event", "ImportSummary", "Season"]
