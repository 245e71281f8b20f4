"""The kinds of file and the sizes of paper that reports come in."""

from collections.abc import Sequence
from pathlib import Path

from fieldsex.errors import FieldsexError

CATALOGUE_SUFFIXES = (".pdf", ".xlsx", ".csv", ".sqlite")
_PAPER_SIZES = {"a4": (595.28, 841.89), "letter": (612.0, 792.0)}


def find_paper_size(paper: str) -> tuple[float, float]:
    """Return the width and the height in points."""
    if paper.casefold() not in _PAPER_SIZES:
        raise FieldsexError(f'"{paper}" is not a paper size that fieldsex knows.', "Choose A4 or Letter.")
    return _PAPER_SIZES[paper.casefold()]


def check_suffix(path: Path, suffixes: Sequence[str] = CATALOGUE_SUFFIXES) -> str:
    """Return the file's suffix in lower case, or refuse one that is not among these."""
    if path.suffix.lower() not in suffixes:
        remedy = f"End its name in {', '.join(suffixes[:-1])} or {suffixes[-1]}."
        raise FieldsexError(f"Cannot tell what kind of file {path} should be.", remedy)
    return path.suffix.lower()
