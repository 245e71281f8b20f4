"""Look up and replace everyday phrases in a typed line."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

Meaning = TypeVar("Meaning")

LONGEST_PHRASE = 5  # words, as in "lower left milk first molar"


def reword(text: str, replacements: Mapping[str, str]) -> str:
    """Replace each regular expression in turn, ignoring case."""
    for pattern, replacement in replacements.items():
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return text


def match_start(words: Sequence[str], known: Mapping[str, Meaning]) -> tuple[Meaning | None, int]:
    """Return what the longest known phrase at the start of the words stands for, and how many words it has."""
    for length in range(min(len(words), LONGEST_PHRASE), 0, -1):
        if (phrase := " ".join(words[:length]).casefold().strip(",;")) in known:
            return known[phrase], length
    return None, 0
