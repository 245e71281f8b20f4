"""An entry about a bone: its name, then in any order a measurement or landmarks, a side and other details."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, WHOLE
from fieldsex.editing.edits import Edit
from fieldsex.editing.joining import recorded
from fieldsex.editing.typed_values import (
    STATUS_WORDS,
    is_age_word,
    numbered,
    read_age,
    read_amount,
    read_refit,
    read_take,
)
from fieldsex.errors import FieldsexError
from fieldsex.parsing.ages import AGE_CLASSES, age_span
from fieldsex.parsing.bones import (
    Words,
    format_landmarks,
    join_with_or,
    leading_bones,
    match_elements,
    match_landmarks,
    match_measurements,
    rephrased,
    split_words,
)
from fieldsex.parsing.words import SIDE_SPELLINGS, find_measurement
from fieldsex.records.burial import CONDITIONS, Burial, Fragment

# These are never shortened further, so that they cannot be taken for part of a bone's name.
_WORDS: dict[str, tuple[str, Any]] = {word: ("status", word) for word in STATUS_WORDS}
_WORDS |= {word: ("side", side) for side, spellings in SIDE_SPELLINGS.items() for word in spellings.split("|")}
_WORDS |= {word: ("condition", word) for word in CONDITIONS}
_WORDS |= {"unsided": ("side", ""), "unburned": ("condition", "unburnt"), "cremated": ("condition", "calcined")}
_WORDS |= {"stray": ("stray", True), "slight": ("slight", True), "new": ("apart", True), "another": ("apart", True)}
_FOLLOWED = ("age", "refit", "weight")
MODIFIERS = {*SIDE_SPELLINGS, *CONDITIONS, *AGE_CLASSES, *STATUS_WORDS.values(), *_FOLLOWED}
MODIFIERS |= {"stray", "slight", "individual", "spit", "note"}

_VALUE = re.compile(r"[(~+-]?[.,]?\d.*")


class Interpretation(NamedTuple):
    element: str
    key: str = ""
    value: str = ""
    landmarks: Words = ()

    def __str__(self) -> str:
        if self.key:
            return MEASUREMENT_TYPES[self.key].title
        return f"{ELEMENTS[self.element].name} {format_landmarks(self.landmarks)}".strip()


def bone_edit(tokens: list[str], named: dict[str, str], burial: Burial) -> Edit:
    words, details = _details(tokens)
    details |= named
    onto = numbered(burial, details.pop("number")) if "number" in details else None
    status, slight, apart = (details.pop(name, "") for name in ("status", "slight", "apart"))
    reading = _one_reading(words, details.get("side", ""), onto)
    element = ELEMENTS[reading.element]
    if not element.paired and (side := details.pop("side", "")) and side not in " ".join(reading.landmarks):
        raise FieldsexError(f"The {element.name} has no side.", f"Leave out {side}.")
    if status and not reading.key:
        raise FieldsexError(f"“{status}” describes a measurement.", "Add the value.")
    for name in ("individual", "spit", "refit") if not reading.key else ():  # callipers add no space before a value
        if re.search(r"\d[.,]\d\d$", label := details.get(name, "")):
            raise FieldsexError(f"Has a value run into the {name} “{label}”?", "Put a space between them.")
    if "refit" in details:
        details["refit"] = read_refit(details["refit"], burial, element.key)
    takes = (read_take(f"{reading.value} {status}", reading.key),) if reading.key else ()
    implied = element.landmarks if len(element.landmarks) == 1 and not takes and not onto else ()
    entry = Fragment(element.key, measurements=takes, landmarks=reading.landmarks or implied, **details)
    if slight:
        entry = replace(entry, slight=tuple(sorted(entry.proven_landmarks())))
        if not entry.slight:
            raise FieldsexError("Under half of which landmark is there?", "Name it with the word slight.")
    if onto and entry == Fragment(onto.element):
        raise FieldsexError(f"What about the {onto.name}?", "Add a measurement, a landmark or a detail.")
    return recorded(burial, replace(entry, side=entry.side or onto.side) if onto else entry, onto, bool(apart))


class BoneToMeasure(NamedTuple):
    """The bone about to be measured in a form."""

    bone: Fragment = Fragment("")  # with the details that each of its values gets
    apart: bool = False  # whether it is another bone than the current one
    in_hand: str = ""  # the id of the fragment that the form's last value went to


def named_bone(tokens: list[str], named: dict[str, str]) -> BoneToMeasure | None:
    """None unless the line names one bone, and holds nothing that a form would drop."""
    words, details = _details(tokens)
    bones, apart = bones_begun(words), details.pop("apart", False)
    valued = any(map(_VALUE.fullmatch, words)) and not match_elements(split_words(" ".join(words)))
    if len(bones) != 1 or valued or details.keys() - {"side", "condition", "age", "stray"}:
        return None
    details["side"] = details.get("side", "") * ELEMENTS[bones[0]].paired
    details.update(named)
    return BoneToMeasure(Fragment(bones[0], **details), apart)


def bones_begun(tokens: Sequence[str]) -> list[str]:
    words = split_words(" ".join(token for token in tokens if token.casefold() not in _WORDS))
    return leading_bones(words)


def _details(tokens: list[str]) -> tuple[list[str], dict[str, Any]]:
    """The tokens that name the bone and give its value, and what the others say."""
    words, details, rest = [], dict[str, Any](), list(tokens)
    while rest:
        word = (token := rest.pop(0)).casefold()
        if word.strip("().") in _WORDS:
            name, value = _WORDS[word.strip("().")]
        elif not _VALUE.fullmatch(word) and not is_age_word(word) and re.search("[?*~≈<>]", word):
            raise FieldsexError(f"What is in doubt in “{token}”?", "Leave out an unsure side. Put est after a value.")
        elif word in _FOLLOWED:
            if not rest:
                raise FieldsexError(f"The {word} is missing.", f"Type it after the word {word}.")
            two_words = word == "age" and "".join(rest[1:2]).isalpha() and age_span(" ".join(rest[:2]))  # 6 months
            length = 2 if two_words else 1
            text, rest = " ".join(rest[:length]), rest[length:]
            name, value = word, read_age(text) if word == "age" else read_amount(text) if word == "weight" else text
        elif word.startswith("#"):
            name, value = "number", token
        elif re.fullmatch(r"[\d.,]+g", word):
            name, value = "weight", read_amount(token)
        elif is_age_word(word):
            name, value = "age", word
        elif (
            word[0] in "lr" and not find_measurement(word) and word[1:].isalpha() and find_measurement(word[1:])
        ):  # LFHD
            words.append(word[1:])
            name, value = _WORDS[word[0]]
        else:
            words.append(token)
            continue
        if details.setdefault(name, value) != value:
            raise FieldsexError(f"The line gives both {details[name]} and {value}.", "Keep one.")
    return words, details


def _one_reading(tokens: list[str], side: str, onto: Fragment | None, as_typed: bool = True) -> Interpretation:
    value = tokens[-1] if tokens and _VALUE.fullmatch(tokens[-1]) else ""
    name = " ".join(tokens[:-1] if value else tokens)
    key = find_measurement(name) if value and name else None
    if key and (not onto or MEASUREMENT_TYPES[key].element == onto.element):
        return Interpretation(MEASUREMENT_TYPES[key].element, key, value)
    if not (split_words(name) or onto):
        raise FieldsexError("Name the bone first.", "Such as: rad head L 19.8")
    bones = list(_bones(split_words(name), value, onto))
    for element, words, _ in bones if value.isdigit() else ():  # the 50 of `femur area 50` is a level
        if words and value not in words and len(keys := match_measurements(element, (*words, value))) == 1:
            raise _no_value(keys)
    found = _readings(bones, side) or _readings([] if onto else _unnamed(split_words(name), value, bones), side)
    if len(found) == 1:
        return found[0]
    if found:
        bone = ELEMENTS[found[0].element].name if len({reading.element for reading in found}) == 1 else ""
        options = [str(reading).removeprefix(bone).strip() for reading in found]
        asked = f" {bone} {'measurement' if value else 'landmark'}" * bool(bone)
        raise FieldsexError(f"Which{asked}?", join_with_or(options))
    if as_typed:
        return _one_reading(rephrased(tokens), side, onto, as_typed=False)
    raise _not_found(name, value, bones)


Bone = tuple[str, Words, str]  # an element, the words after its name, and the value


def _bones(words: Words, value: str, onto: Fragment | None) -> Iterator[Bone]:
    """The longest name comes first. A final whole number may be the bone's own, as in `rib 3`."""
    if value.isdigit() and not onto:
        yield from ((element, (), "") for element in match_elements((*words, value)))
    for length in range(min(len(words), 4), 0, -1):
        for element in match_elements(words[:length]):
            if not onto or element == onto.element:
                yield element, words[length:], value
    if onto:
        yield onto.element, words, value


def _unnamed(words: Words, value: str, named: list[Bone]) -> list[Bone]:
    """`petrous` and `dens AP 9.5` need no bone's name."""
    return [] if named and len(words[0]) > 2 and len(words) > 1 else [(element, words, value) for element in ELEMENTS]


def _readings(bones: list[Bone], side: str) -> list[Interpretation]:
    found = []
    for element, words, value in bones:
        if value:
            found += [Interpretation(element, key, value) for key in match_measurements(element, words)]
            continue
        sided = (side, *words) if side and not ELEMENTS[element].paired else words  # the frontal's left orbit
        lists = list(islice(match_landmarks(element, sided), 8)) or islice(match_landmarks(element, words), 8)
        found += [Interpretation(element, landmarks=tuple(dict.fromkeys(marks))) for marks in lists]
    return list(dict.fromkeys(found))


def _not_found(name: str, value: str, bones: list[Bone]) -> FieldsexError:
    if not bones:
        if key := find_measurement(name):
            return _no_value([key])
        return FieldsexError(f"No bone is called “{name}”.", "Begin with a bone, such as: femur head L 44.5")
    bones = [bone for bone in bones if len(bone[1]) == len(bones[0][1])]
    element, words, _ = bones[0]
    marks = [mark.replace("_", " ") for mark in (*ELEMENTS[element].landmarks, WHOLE)]
    if not value and (keys := [key for element, words, _ in bones for key in match_measurements(element, words)]):
        waiting = _no_value(keys)
        return FieldsexError(waiting.problem, f"{waiting.remedy}. Unmeasured, it takes {join_with_or(marks, 9)}.")
    if any(map(str.isdigit, words)):
        return FieldsexError("A line takes one measurement, with a plain number.", "F2 opens a form for several.")
    known = [m.name for m in MEASUREMENT_TYPES.values() if m.element == element and not m.section]
    if value and not known:
        return FieldsexError(f"fieldsex knows no measurement of the {ELEMENTS[element].name}.", "Leave out the value.")
    problem = f"The {ELEMENTS[element].name} has no {'measurement' if value else 'landmark'} “{' '.join(words)}”."
    return FieldsexError(problem, f"It has {join_with_or(known if value else marks, 9)}.")


def _no_value(keys: list[str]) -> FieldsexError:
    titles = [MEASUREMENT_TYPES[key].title for key in keys]
    return (
        FieldsexError("Now the value:", titles[0]) if len(keys) == 1 else FieldsexError("Which?", join_with_or(titles))
    )
