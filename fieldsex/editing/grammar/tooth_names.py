"""Work out which teeth some words name: `36`, `LLM1`, `UR6`, `13-23`, `lower left dm2`, `upper canines`."""

import re
from typing import NamedTuple

from fieldsex.anatomy.teeth import TEETH, ToothType, find_tooth, list_chart_row

_QUADRANTS = {"ur": "1", "ul": "2", "ll": "3", "lr": "4"}
_KINDS = {"i": "incisor", "c": "canine", "p": "premolar", "pm": "premolar", "m": "molar"}
_JAWS = {"upper": "upper", "maxillary": "upper", "maxilla": "upper", "top": "upper"}
_JAWS |= {"lower": "lower", "mandibular": "lower", "mandible": "lower", "bottom": "lower"}
_PLACES = {word: word for word in ("first", "second", "third", "central", "lateral")}
_PLACES |= {"1st": "first", "2nd": "second", "3rd": "third"}
_INCISOR_PLACES = {"central": "first", "lateral": "second"}
_FRONT = {"front": True, "anterior": True, "back": False, "posterior": False}
_CODE = re.compile(
    r"(?P<jaw>[ul](?=[lr]))?(?P<side>[lr])?(?P<milk>d)?(?:(?P<kind>i|pm|p|m)(?P<place>[1-4])|c)(?P<plural>s)?"
)
_WORDS = {"left", "right", "both", "all", "full", "milk", "permanent", "tooth", "teeth", *_JAWS, *_PLACES, *_FRONT}


class NamedTeeth(NamedTuple):
    """The teeth that fit some words."""

    numbers: list[str]
    is_listed: bool = False  # each was named by its number, code or full name
    is_plural: bool = False  # the words mean all that fit, and not one of them
    is_set: bool = False  # no kind of tooth was named, as in "upper teeth"


def is_tooth_word(word: str) -> bool:
    """Say whether a word may be part of the name of teeth."""
    is_kind = word.removesuffix("s") in _KINDS.values()
    return (
        word in _WORDS or is_kind or bool(read_numbers(word) or _CODE.fullmatch(word) or re.fullmatch("[1-8]s", word))
    )


def read_numbers(word: str) -> list[str]:
    """Read one tooth's number or code, a list such as `18,28`, or a range along one jaw such as `13-23`."""
    if "," in word:
        listed = [read_numbers(part) for part in word.split(",")]
        return [number for numbers in listed for number in numbers] if all(listed) else []
    ends = [_read_number(end) for end in word.split("-")]
    if len(ends) > 2 or not all(ends):
        return []
    row = [tooth.number for tooth in list_chart_row(TEETH[ends[0]].jaw, TEETH[ends[0]].is_milk)]
    if ends[-1] not in row:
        return []
    start, end = sorted((row.index(ends[0]), row.index(ends[-1])))
    return row[start : end + 1]


def read_universal_numbers(word: str) -> list[str]:
    """Return the FDI numbers of a Universal number or range. They run from 1, the upper right third molar, to 32."""
    in_order = [tooth.number for tooth in (*list_chart_row("upper", False), *list_chart_row("lower", False)[::-1])]
    ends = [int(end) for end in word.split("-")]
    return in_order[min(ends) - 1 : max(ends)] if min(ends) > 0 and max(ends) <= len(in_order) else []


def _read_number(word: str) -> str:
    """In the British shorthand, UR6 is the sixth tooth of the upper right, and URe its fifth milk tooth."""
    if (quadrant := _QUADRANTS.get(word[:2])) and len(word) == 3 and word[2] != "c":
        word = f"{int(quadrant) + 4}{'abcde'.index(word[2]) + 1}" if word[2] in "abde" else quadrant + word[2]
    return find_tooth(word.replace("pm", "p")) or ""


def name_teeth(words: list[str]) -> NamedTeeth | None:
    """Return None unless the words are a list of numbers and codes, or one description."""
    listed = [read_numbers(word) for word in words]
    others = {word for word, numbers in zip(words, listed, strict=True) if not numbers}
    if any(listed):
        numbers = list(dict.fromkeys(number for numbers in listed for number in numbers))
        is_redundant = not any(word[0].isdigit() and word not in _PLACES for word in others) and all(
            _fits(TEETH[number], others - {"both", "all"}) for number in numbers
        )
        return NamedTeeth(numbers, is_listed=True) if is_redundant else None
    described = {part for word in words for part in _expand(word)}
    kinds = {word.removesuffix("s") for word in described} & set(_KINDS.values())
    places = {word[0] for word in described if word[0].isdigit() and word not in _PLACES}
    if not (kinds or places or described & {"tooth", "teeth"} or described >= {"all", "milk"}):
        return None
    if len(kinds) > 1 and described & set(_PLACES):
        return None  # "first molars and canines" needs a statement for each
    is_milk = "milk" in described
    numbers = [
        number
        for number, tooth in TEETH.items()
        if tooth.is_milk == is_milk and _fits(tooth, described) and (not places or number[1] in places)
    ]
    is_plural = any(word.endswith("s") or word in ("teeth", "both", "all") for word in described)
    return NamedTeeth(numbers, len(numbers) == 1, is_plural, not (kinds or places)) if numbers else None


def _expand(word: str) -> list[str]:
    """Spell out a code that leaves something open, such as `dm2` or `RM1`."""
    if not (code := _CODE.fullmatch(word)):
        return [word]
    kind = _KINDS[code["kind"] or "c"]
    place = int(code["place"] or 0)
    place -= 2 if kind == "premolar" and place > 2 else 0  # P3 and P4 are other names of the two premolars
    parts = {"u": "upper", "l": "lower"}.get(code["jaw"]), {"l": "left", "r": "right"}.get(code["side"])
    ordinal = ("", "first", "second", "third", "fourth")[place]
    return [word for word in (*parts, code["milk"] and "milk", ordinal, kind + (code["plural"] or "")) if word]


def _fits(tooth: ToothType, described: set[str]) -> bool:
    """Say whether the tooth has one of the jaws, sides, kinds and places that are named, where any is."""
    own = tooth.name.split()
    named_and_own: list[tuple[set, set]] = [
        ({_JAWS[word] for word in described if word in _JAWS}, {tooth.jaw}),
        (described & {"left", "right"}, {tooth.side}),
        ({word.removesuffix("s") for word in described} & set(_KINDS.values()), set(own)),
        (
            {_PLACES[word] for word in described if word in _PLACES} | described & {"fourth"},
            {own[-2], _INCISOR_PLACES.get(own[-2])},
        ),
        ({_FRONT[word] for word in described if word in _FRONT}, {own[-1] in ("incisor", "canine")}),
        (described & {"milk", "permanent"}, {"milk" if tooth.is_milk else "permanent"}),
    ]
    return all(not named or not named.isdisjoint(its) for named, its in named_and_own)
