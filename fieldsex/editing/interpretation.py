"""Work out which bone, and which of its measurements or landmarks, the words of an entry name. Nothing is guessed."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, WHOLE
from fieldsex.errors import FieldsexError
from fieldsex.parsing.bones import (
    Words,
    format_landmarks,
    join_with_or,
    match_elements,
    match_landmarks,
    match_measurements,
    rephrased,
    split_words,
)
from fieldsex.parsing.words import find_measurement
from fieldsex.records.observations import find_scale

NUMBER_TOKEN = re.compile(r"[(~+-]?[.,]?\d.*")
_MOST_WORDS_IN_A_NAME = 4
_MOST_LANDMARK_LISTS = 8


class Interpretation(NamedTuple):
    """One meaning of an entry: a bone with either a measurement and its typed value, or landmarks."""

    element: str
    key: str = ""
    value: str = ""
    landmarks: Words = ()

    def __str__(self) -> str:
        if self.key:
            return MEASUREMENT_TYPES[self.key].title
        return f"{ELEMENTS[self.element].name} {format_landmarks(self.landmarks)}".strip()


class _Split(NamedTuple):
    """One way to divide an entry into the bone's name, the words after it, and the value."""

    element: str
    words: Words
    value: str


def interpret(tokens: list[str], side: str, element: str = "") -> Interpretation:
    """Return the only meaning of the tokens, or raise an error that lists the meanings or says what is wrong.

    `element` is the bone, where the entry names a fragment by its number.
    """
    for rephrase in (list, rephrased):
        name, value = _split_off_value(rephrase(tokens))
        key = find_measurement(name) if value and name else None
        if key and element in ("", MEASUREMENT_TYPES[key].element):
            return Interpretation(MEASUREMENT_TYPES[key].element, key, value)
        words = split_words(name)
        if not (words or element):
            raise FieldsexError("Name the bone first.", "Such as: rad head L 19.8")
        splits = list(_list_splits(words, value, element))
        _check_value_is_no_level(splits, value)
        meanings = _list_meanings(splits, side)
        if not meanings and not element and not (splits and len(words[0]) > 2 and len(words) > 1):
            # `petrous` and `dens AP 9.5` need no bone's name.
            meanings = _list_meanings([_Split(any_element, words, value) for any_element in ELEMENTS], side)
        if len(meanings) == 1:
            return meanings[0]
        if meanings:
            raise _ask_which(meanings)
    raise _explain_failure(name, value, splits)


def _split_off_value(tokens: list[str]) -> tuple[str, str]:
    """The value comes last. It is a number, or the words of a score's level, such as `present`."""
    if tokens and NUMBER_TOKEN.fullmatch(tokens[-1]):
        return " ".join(tokens[:-1]), tokens[-1]
    scores = [kind for kind in MEASUREMENT_TYPES.values() if kind.is_score]
    for start in range(len(tokens)):
        name, value = " ".join(tokens[:start]), " ".join(tokens[start:])
        for score in scores:
            # A level's word may also be a landmark's, so the word before it must belong to the score's name.
            if find_scale(score.key).read(value) is not None and (
                find_measurement(name) == score.key
                or (name and score.key in match_measurements(score.element, split_words(name)[-1:]))
            ):
                return name, value
    return " ".join(tokens), ""


def _list_splits(words: Words, value: str, known_element: str) -> Iterator[_Split]:
    """The longest name comes first. A final whole number may be part of the name, as in `rib 3`."""
    if value.isdigit() and not known_element:
        yield from (_Split(element, (), "") for element in match_elements((*words, value)))
    for length in range(min(len(words), _MOST_WORDS_IN_A_NAME), 0, -1):
        for element in match_elements(words[:length]):
            if known_element in ("", element):
                yield _Split(element, words[length:], value)
    if known_element:
        yield _Split(known_element, words, value)


def _check_value_is_no_level(splits: list[_Split], value: str) -> None:
    """The 50 of `femur area 50` is the level of a cross-section, and its value is still to come."""
    for element, words, _ in splits if value.isdigit() else ():
        if words and value not in words and len(keys := match_measurements(element, (*words, value))) == 1:
            raise _ask_for_value(keys)


def _list_meanings(splits: list[_Split], side: str) -> list[Interpretation]:
    meanings = []
    for element, words, value in splits:
        if value:
            meanings += [Interpretation(element, key, value) for key in match_measurements(element, words)]
            continue
        # In a bone with no side, the side may belong to a landmark, such as the frontal's left orbit.
        sided_words = (side, *words) if side and not ELEMENTS[element].paired else words
        lists = list(islice(match_landmarks(element, sided_words), _MOST_LANDMARK_LISTS))
        lists = lists or list(islice(match_landmarks(element, words), _MOST_LANDMARK_LISTS))
        meanings += [Interpretation(element, landmarks=tuple(dict.fromkeys(landmarks))) for landmarks in lists]
    return list(dict.fromkeys(meanings))


def _ask_which(meanings: list[Interpretation]) -> FieldsexError:
    if len({meaning.element for meaning in meanings}) > 1:
        return FieldsexError("Which?", join_with_or([str(meaning) for meaning in meanings]))
    bone = ELEMENTS[meanings[0].element].name
    options = [str(meaning).removeprefix(bone).strip() for meaning in meanings]
    return FieldsexError(f"Which {bone} {'measurement' if meanings[0].key else 'landmark'}?", join_with_or(options))


def _ask_for_value(keys: list[str]) -> FieldsexError:
    titles = [MEASUREMENT_TYPES[key].title for key in keys]
    return FieldsexError("Now the value:" if len(keys) == 1 else "Which?", join_with_or(titles))


def _explain_failure(name: str, value: str, splits: list[_Split]) -> FieldsexError:
    if not splits:
        if key := find_measurement(name):
            return _ask_for_value([key])
        return FieldsexError(f"No bone is called “{name}”.", "Begin with a bone, such as: femur head L 44.5")
    element, words, _ = splits[0]
    bone = ELEMENTS[element]
    landmarks = [format_landmarks([landmark]) for landmark in (*bone.landmarks, WHOLE)]
    longest_named = [split for split in splits if len(split.words) == len(words)]
    keys = [key for split in longest_named for key in match_measurements(split.element, split.words)]
    if keys and not value:
        question = _ask_for_value(keys)
        return FieldsexError(question.problem, f"{question.remedy}. Unmeasured, it takes {join_with_or(landmarks, 9)}.")
    if any(map(str.isdigit, words)):
        return FieldsexError("A line takes one measurement, with a plain number.", "F2 opens a form for several.")
    measurements = [kind.name for kind in MEASUREMENT_TYPES.values() if kind.element == element and not kind.section]
    if value and not measurements:
        return FieldsexError(f"fieldsex knows no measurement of the {bone.name}.", "Leave out the value.")
    problem = f"The {bone.name} has no {'measurement' if value else 'landmark'} “{' '.join(words)}”."
    return FieldsexError(problem, f"It has {join_with_or(measurements if value else landmarks, 9)}.")
