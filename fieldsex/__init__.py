"""Record burials, estimate sex from bone measurements and find commingling, offline."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

# Each name is imported on first use, so that a command loads only the libraries on its own path.
_MODULES = {
    "FieldsexError": "errors",
    "Burial": "records.burial",
    "Fragment": "records.burial",
    "Individual": "records.burial",
    "Measurement": "records.burial",
    "Site": "records.site",
    "assess": "assessment",
    "explain": "assessment",
    "rank_pairs": "assessment.ranked_pairs",
    "sort_burial": "assessment.sorting",
    "measure": "importers.meshes",
    "read_table": "importers.tables",
    "Season": "storage",
}
__all__ = sorted(_MODULES)

if TYPE_CHECKING:
    from fieldsex.assessment import assess as assess
    from fieldsex.assessment import explain as explain
    from fieldsex.assessment.ranked_pairs import rank_pairs as rank_pairs
    from fieldsex.assessment.sorting import sort_burial as sort_burial
    from fieldsex.errors import FieldsexError as FieldsexError
    from fieldsex.importers.meshes import measure as measure
    from fieldsex.importers.tables import read_table as read_table
    from fieldsex.records.burial import Burial as Burial
    from fieldsex.records.burial import Fragment as Fragment
    from fieldsex.records.burial import Individual as Individual
    from fieldsex.records.burial import Measurement as Measurement
    from fieldsex.records.site import Site as Site
    from fieldsex.storage import Season as Season
else:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'fieldsex' has no attribute {name!r}")
        return getattr(import_module(f"fieldsex.{_MODULES[name]}"), name)
