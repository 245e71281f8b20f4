"""Record burials, estimate sex from bone measurements and find commingling, offline."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each name is imported on first use, so that a command loads only the libraries on its own path.
_HOMES = {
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
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fieldsex' has no attribute {name!r}")
    return getattr(import_module(f"fieldsex.{_HOMES[name]}"), name)
