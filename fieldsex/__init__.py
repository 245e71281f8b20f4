"""Record burials, estimate sex from bone measurements and find commingling, offline."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each name is imported on first use, so that a command loads only the libraries on its own path.
_HOMES = {
    "FieldsexError": "errors",
    "Burial": "burial",
    "Fragment": "burial",
    "Individual": "burial",
    "Measurement": "burial",
    "Site": "burial",
    "assess": "assessment",
    "explain": "assessment",
    "rank_pairs": "assessment.partners",
    "sort_burial": "assessment.sorting",
    "measure": "geometry",
    "read_table": "tables",
    "Season": "season",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fieldsex' has no attribute {name!r}")
    return getattr(import_module(f"fieldsex.{_HOMES[name]}"), name)
