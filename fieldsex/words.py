"""Counts, lists and users' text in a sentence."""

from collections.abc import Iterable


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def some(names: Iterable[str], most: int = 6, between: str = ", ") -> str:
    """The first few, as in "7, 8 and 40 more"."""
    listed = list(names)
    return between.join(listed[:most]) + (f" and {len(listed) - most:,} more" if len(listed) > most else "")


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


def printable(text: str) -> str:
    """Line ends and terminal codes, which an imported label may hold, become spaces."""
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)
