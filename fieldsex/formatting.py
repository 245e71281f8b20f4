"""Counts, lists and users' text in a sentence."""

import unicodedata
from collections.abc import Iterable


def format_count(number: int, one: str, many: str = "") -> str:
    """Write "1 bone" or "2 bones". `many` is a plural that is not made with an s."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def join_first_few(names: Iterable[str], most: int = 6, between: str = ", ") -> str:
    """List the first few, as in "7, 8 and 40 more"."""
    listed = list(names)
    return between.join(listed[:most]) + (f" and {len(listed) - most:,} more" if len(listed) > most else "")


def capitalise(words: str) -> str:
    """Raise the first letter, and leave the others as they are."""
    return words[:1].upper() + words[1:]


def make_printable(text: str) -> str:
    """Replace line ends and terminal codes, which an imported label may hold, with spaces."""
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)


def clean_label(text: str) -> str:
    """Make labels that look the same equal: drop invisible characters and stray spaces, and join accents to letters."""
    if not text.isascii() or not text.isprintable():
        text = unicodedata.normalize("NFC", "".join(char for char in text if not _is_invisible(char)))
    return " ".join(text.split())


def _is_invisible(char: str) -> bool:
    is_filler = "\ufe00" <= char <= "\ufe0f" or char in "\u034f\u115f\u1160\u2800\u3164\uffa0"
    return is_filler or (unicodedata.category(char) in ("Cf", "Cc") and not char.isspace())
