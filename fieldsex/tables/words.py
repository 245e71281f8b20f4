"""What the words in a row mean: its side, condition, rite, sex, element and landmarks."""

import re
from collections.abc import Callable
from functools import lru_cache

from fieldsex.anatomy import ELEMENTS, REGIONS, WHOLE
from fieldsex.anatomy.typed import MISSING, find_element, fold, parse_condition, parse_rite, parse_sex, parse_side

YES_NO = dict.fromkeys(("yes", "y", "true", "1", "x"), True) | dict.fromkeys(("no", "n", "false", "0"), False)
_HUMAN = re.compile(
    r"(modern)?humans?(bones?|remains)?|h(omo)?s(apiens)*|homo(sp)?|hs|mensch|humaine?|h?uman[oa]|uomo|homme"
)
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?P<mark>[.,' ’])[0-9]{3}(?:(?!(?P=mark))[.,][0-9]+)?")
_STRAY = {word: "yes" if true else "" for word, true in YES_NO.items()} | {"stray": "yes"}


def read_species(text: str) -> str:
    """Return the species of an animal bone as it was typed. Human bone has none."""
    is_human = text.strip().casefold() in MISSING or ("?" not in text and _HUMAN.fullmatch(fold(text)))
    return "" if is_human else text.strip()


# For each role: what reads it, and what becomes of a word that is not understood.
READERS: dict[str, tuple[Callable[[str], str | None], str]] = {
    "side": (parse_side, "a side that is not left or right was read as unsided"),
    "condition": (parse_condition, ""),
    "rite": (parse_rite, "a rite that is not cremation, inhumation or disarticulated was kept as a note"),
    "sex": (parse_sex, "a sex that is not a plain male or female was kept as a note"),
    "species": (read_species, ""),
    "stray": (lambda text: _STRAY.get(text.casefold()), "a stray mark that is not yes or no was kept as a note"),
    "region": (
        lambda text: next((region for region in REGIONS if fold(region) == fold(text)), None),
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
    known = {fold(mark): mark for mark in (*ELEMENTS[element].landmarks, WHOLE)} | {"complete": WHOLE}
    found, rest = set[str](), []
    for part in filter(str.strip, re.split(r"[,;|/+&]|\band\b", text.casefold())):
        names = [fold(part)] if fold(part) in known else [fold(word) for word in part.split()]
        if "?" not in part and all(name in known for name in names):
            found.update(known[name] for name in names)
        else:
            rest.append(part.strip())
    return tuple(mark for mark in dict.fromkeys(known.values()) if mark in found), ", ".join(rest)


def read_grams(text: str) -> float | None:
    """A weight or a length, where zero is zero. None where it is no number, or where "1,234" may be either of two."""
    number = re.sub(r" ?(g|mm)$", "", text.casefold())
    if may_be_thousands(number):
        return None
    if grouped := _THOUSANDS.fullmatch(number):
        number = number.replace(grouped["mark"], "")
    return float(number.replace(",", ".")) if re.fullmatch(r"[0-9]{1,9}([.,][0-9]+)?", number) else None


def may_be_thousands(text: str) -> bool:
    """Say whether the mark may part thousands as well as decimals, as in "12,500"."""
    return bool(re.fullmatch(r"[1-9][0-9]{0,2}[.,][0-9]{3} ?(g|mm)?", text.casefold()))
