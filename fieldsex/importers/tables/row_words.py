"""What the words in a row mean: its side, condition, rite, sex, element and landmarks."""

import re
from collections.abc import Callable
from functools import lru_cache

from fieldsex.anatomy import ELEMENTS, REGIONS, WHOLE
from fieldsex.parsing.words import (
    YES_NO,
    find_element,
    normalise_name,
    parse_condition,
    parse_rite,
    parse_sex,
    parse_side,
    parse_species,
)

_STRAY = {word: "yes" if true else "" for word, true in YES_NO.items()} | {"stray": "yes"}


# For each role: what reads it, and what becomes of a word that is not understood.
READERS: dict[str, tuple[Callable[[str], str | None], str]] = {
    "side": (parse_side, "a side that is not left or right was read as unsided"),
    "condition": (parse_condition, ""),
    "rite": (parse_rite, "a rite that is not cremation, inhumation or disarticulated was kept as a note"),
    "sex": (parse_sex, "a sex that is not a plain male or female was kept as a note"),
    "species": (parse_species, ""),
    "stray": (lambda text: _STRAY.get(text.casefold()), "a stray mark that is not yes or no was kept as a note"),
    "region": (
        lambda text: next((region for region in REGIONS if normalise_name(region) == normalise_name(text)), None),
        f"a region that is not one of {', '.join(REGIONS)} was kept as a note",
    ),
}


def goldman_sex(text: str) -> str | None:
    """Its 2 and 3 are probable men and women."""
    return {"0": "M", "1": "F"}.get(text.removesuffix(".0").removesuffix(",0")) or parse_sex(text)


@lru_cache(maxsize=4096)
def read_bone(text: str) -> tuple[str, str, tuple[str, ...]] | None:
    """The element, side and landmarks in "femur", "L femur" or "left femur head"."""
    if element := find_element(text):
        return element, "", ()
    words = re.split(r"[\s,_()]+", text.strip(" ()"))[:12]
    sides = {parse_side(word) or "" for word in words} - {""}
    words = [word for word in words if not parse_side(word)]
    if len(sides) > 1:
        return None
    for length in range(len(words), 0, -1):
        if element := find_element(" ".join(words[:length])):
            landmarks, rest = read_landmarks(element, " ".join(words[length:]))
            return None if rest else (element, "".join(sides), landmarks)
    return None


@lru_cache(maxsize=4096)
def read_landmarks(element: str, text: str) -> tuple[tuple[str, ...], str]:
    """The element's landmarks that a list names, and the rest of it."""
    known = {normalise_name(mark): mark for mark in (*ELEMENTS[element].landmarks, WHOLE)} | {"complete": WHOLE}
    found, rest = set[str](), []
    for part in filter(str.strip, re.split(r"[,;|/+&]|\band\b", text.casefold())):
        names = (
            [normalise_name(part)] if normalise_name(part) in known else [normalise_name(word) for word in part.split()]
        )
        if "?" not in part and all(name in known for name in names):
            found.update(known[name] for name in names)
        else:
            rest.append(part.strip())
    return tuple(mark for mark in dict.fromkeys(known.values()) if mark in found), ", ".join(rest)
