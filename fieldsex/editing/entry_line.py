"""Turn a typed line, such as `rad head L 19,8` or `conclusion F?`, into an edit of a burial."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from functools import cache

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.editing.bone_line import (
    DETAIL_WORDS,
    match_leading_bones,
    parse_bone_entry,
    parse_bone_name,
)
from fieldsex.editing.bone_lists import GROUPS, SIDE_WORDS, SIDED_GROUPS
from fieldsex.editing.burial_line import BURIAL_WORDS, parse_burial_line, parse_named_field
from fieldsex.editing.edits import Edit
from fieldsex.editing.inventory_line import STATE_WORDS, parse_inventory_line
from fieldsex.editing.lesions import LESION_WORDS, parse_lesion_line
from fieldsex.editing.measuring import BoneToMeasure
from fieldsex.editing.person_line import PERSON_WORDS, parse_person_line
from fieldsex.editing.spelling import Respelling, list_respellings
from fieldsex.editing.teeth_line import TEETH_WORDS, parse_teeth_line
from fieldsex.editing.weights_line import WEIGHT_WORDS, parse_weights_line
from fieldsex.errors import FieldsexError
from fieldsex.formatting import clean_label
from fieldsex.parsing.bones import join_with_or, list_anatomy_words, list_next_words, split_words
from fieldsex.records.burial import Burial

_MOST_WORDS = 40  # before any note
_LABEL_WORDS = {"ind": "individual", "individual": "individual", "person": "individual", "spit": "spit"}
_NOTE_WORD = re.compile(r"(?:^|\s)notes?(?::|\s|$)", re.IGNORECASE)
_INDIVIDUAL_LABEL = re.compile(r"\b(?:(?:ind|individual|person)[\s:=]+|ind(?=\d))[^\s,:;]+[,:;]?", re.IGNORECASE)
_SEPARATORS = re.compile(
    r"[=:;] | ,(?!\d) | (?<=[^\W\d_]),"  # punctuation, but not a decimal comma
    r"| (?<=[^\W\d_])(?=\d+[.,]\d)"  # callipers type straight after a word: L19.80
    r"| (?<=\b[lr])(?=\d\d) | (?<=\d)(?=[lr]\b)"  # L44 and 44L, but L5 is a vertebra
    r"| (?<=\bind)(?=\d) | (?<=\bspit)(?=\d)",
    re.IGNORECASE | re.VERBOSE,
)


def parse_line(text: str, burial: Burial) -> Edit:
    """Return what Enter would do. A line that could mean several things raises an error that names them."""
    try:
        return _parse_as_spelt(text, burial)
    except FieldsexError:
        if edit := _parse_respelt(text, burial):
            return edit
        raise


def keep_as_note(text: str, burial: Burial) -> Edit:
    """Return the edit that keeps a whole line as a note."""
    return parse_line(f"note {text}", burial)


def _parse_as_spelt(text: str, burial: Burial) -> Edit:
    if edit := parse_named_field(text, burial):
        return edit
    entry, *after_note = _NOTE_WORD.split(text, maxsplit=1)
    note, tokens = "".join(after_note).strip(), _split_tokens(entry)
    if len(tokens) > _MOST_WORDS:
        raise FieldsexError("That is too long for one entry.", "Put the word note before free text.")
    if not tokens:
        if not note:
            raise FieldsexError("There is nothing to record.", "Type a bone, or the note's text.")
        return Edit(replace(burial, notes=f"{burial.notes}\n{note}".strip()), f"Note on the burial: {note}")
    tokens, labels = _split_off_labels(tokens)
    label, spit = labels.get("individual", ""), labels.get("spit", "")
    if not note and not label and (edit := parse_weights_line(tokens, spit, burial)):
        return edit
    if not spit:
        # These parsers need the punctuation, which the tokens have lost.
        words = _INDIVIDUAL_LABEL.sub(" ", clean_label(entry)).strip(" ,:;")
        edit = parse_person_line(tokens, label, note, burial)
        if not note:
            edit = edit or parse_teeth_line(words, label, burial) or parse_inventory_line(words, label, burial)
            edit = edit or (None if label else parse_burial_line(words, burial))
        if edit := edit or parse_lesion_line(words, label, note, burial):
            return edit
    return parse_bone_entry(tokens, labels | {"note": note}, burial)


def _parse_respelt(text: str, burial: Burial) -> Edit | None:
    """Read a line that has one misspelt word. Ask if several words fit, or if the word gives a side."""
    entry = _NOTE_WORD.split(text, maxsplit=1)[0]
    readings: dict[str, tuple[Respelling, Edit]] = {}
    respellings = list_respellings(entry, _list_vocabulary())
    for respelling in respellings:
        with suppress(FieldsexError):
            edit = _parse_as_spelt(respelling.line + text[len(entry) :], burial)
            readings.setdefault(edit.summary, (respelling, edit))
    if not readings:
        return None
    (nearest, edit), *others = readings.values()
    if others or not nearest.is_close or nearest.meant in SIDE_WORDS:
        meant = join_with_or([respelling.meant for respelling, _ in readings.values()])
        raise FieldsexError(f"“{nearest.typed}” is not known.", f"The nearest is {meant}.")
    return edit._replace(remark=f"“{nearest.typed}” read as {nearest.meant}; {edit.remark}".strip("; "))


@cache
def _list_opening_words() -> set[str]:
    """Return the words, other than bones' names, that can begin a line."""
    return {*BURIAL_WORDS, *LESION_WORDS, *PERSON_WORDS, *TEETH_WORDS, *WEIGHT_WORDS, *GROUPS, "individual", "note"}


@cache
def _list_vocabulary() -> frozenset[str]:
    phrases = (
        *list_anatomy_words(),
        *_list_opening_words(),
        *DETAIL_WORDS,
        *STATE_WORDS,
        *SIDED_GROUPS,
        "preservation",
    )
    levels = (word for kind in MEASUREMENT_TYPES.values() for level in kind.levels for word in level.spellings)
    return frozenset(word for phrase in (*phrases, *levels) for word in split_words(phrase) if word.isalpha())


def parse_bone_to_measure(text: str) -> BoneToMeasure | None:
    """Read a line such as `femur L ind 2` as the bone for a measuring form. Return None if it says more than that."""
    if re.search(r"\bnote\b", text, re.IGNORECASE):
        return None
    return parse_bone_name(*_split_off_labels(_split_tokens(text)))


def _split_tokens(text: str) -> list[str]:
    """Split at spaces and separators, keeping a unit with its number."""
    text = _SEPARATORS.sub(" ", clean_label(text))
    return re.sub(r"(?<=\d)\s+(?=(?:mm[24²⁴]?|cm|g)(?:\s|$))", "", text, flags=re.IGNORECASE).split()


def _split_off_labels(tokens: list[str]) -> tuple[list[str], dict[str, str]]:
    """Take out `ind 2` and `spit 3`. Return the other tokens, and these labels by field."""
    others, labels = list(tokens), {}
    for index in reversed(range(len(others))):
        if name := _LABEL_WORDS.get(others[index].casefold()):
            if index + 1 == len(others) or name in labels:
                raise FieldsexError(f"Which {name}?", f"Give one label, such as: {others[index]} 2")
            labels[name] = others[index + 1]
            del others[index : index + 2]
    return others, labels


def complete_line(text: str) -> str:
    """Return the line with its last word spelt out as far as that is certain."""
    match = re.fullmatch(r"(.*?)([A-Za-z]{2,})", text)
    if not match or re.search(r"\b(note\b.*|(ind|individual|spit|refit) +)$", match[1], re.IGNORECASE):
        return text
    earlier_words, last_word = match[1].split(), match[2].casefold()
    bones = match_leading_bones(earlier_words)
    is_first = not earlier_words
    later_words = DETAIL_WORDS | STATE_WORDS
    for vocabulary in (list_next_words(bones), _list_opening_words() if is_first else later_words, _list_vocabulary()):
        if candidates := [word for word in vocabulary if word.startswith(last_word)]:
            ending = os.path.commonprefix(candidates)[len(last_word) :]
            return f"{text}{ending} " if len(candidates) == 1 else text + ending
    return text
