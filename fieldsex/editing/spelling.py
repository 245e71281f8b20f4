"""Find the words that a misspelt one may stand for."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher, get_close_matches
from typing import NamedTuple

_SHORTEST_WORD = 4
_NEAR = 0.72  # difflib's ratio: "fibia" is this near to both tibia and fibula
_SURE = 0.8


class Respelling(NamedTuple):
    """A line with one word changed."""

    line: str
    typed: str
    meant: str

    @property
    def is_close(self) -> bool:
        """Whether the word can be taken as meant with no question. A short one is near too many others.

        A slip of the finger keeps the first letter and about the length, so "incomplete" is no slip for "complete".
        """
        typed = self.typed.casefold()
        is_slip = typed[0] == self.meant[0] and abs(len(typed) - len(self.meant)) <= 1
        return is_slip and len(typed) > _SHORTEST_WORD and SequenceMatcher(None, typed, self.meant).ratio() >= _SURE


def list_respellings(line: str, vocabulary: Collection[str]) -> list[Respelling]:
    """Return the line with its first unknown word replaced by each near one. A plural or a word's start is known."""
    for match in re.finditer(rf"\b[A-Za-z]{{{_SHORTEST_WORD},30}}\b", line):
        word = match[0].casefold()
        if word.removesuffix("s") not in vocabulary and not any(known.startswith(word) for known in vocabulary):
            near = get_close_matches(word, sorted(vocabulary), n=4, cutoff=_NEAR)
            is_likely = any(meant[0] == word[0] for meant in near) and get_close_matches(word, near, cutoff=_SURE)
            near = near if is_likely else []  # "Roman" is no slip for "woman"
            return [Respelling(line[: match.start()] + meant + line[match.end() :], match[0], meant) for meant in near]
    return []
