"""Work out which bone, and which of its measurements or landmarks, the words of an entry name. Nothing is guessed."""

import re
from collections.abc import Iterator
from functools import cache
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
    rephrase,
    split_words,
)
from fieldsex.parsing.words import find_measurement
from fieldsex.records.observations import find_scale

NUMBER_TOKEN = re.compile(r"[(~+-]?[.,]?\d.*")
_ONE_DIGIT = re.compile(r"[+-]?\d([.,]\d+)?")
_MOST_WORDS_IN_A_NAME = 4
_MOST_LANDMARK_LISTS = 8
_MOST_WORDS_IN_A_LEVEL = 2
_FEREMBACH = "ferembach"  # must be typed, since its traits have the names of other scores, on another scale
# Words that do not say which bone is meant, even where only one bone has such a measurement.
_GENERAL_WORDS = (
    *("length", "width", "breadth", "height", "depth", "thickness", "diameter", "circumference"),
    *("maximum", "minimum", "total", "least", "greatest", "upper", "lower", "middle", "outer", "front", "rear"),
    *("base", "proximal", "distal", "medial", "lateral", "anterior", "posterior", "parallel", "shaft", "end"),
)
_WHOLE_REGIONS = {"pelvis", "cranium"}  # a name that may also stand before a part of one of their bones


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
    failures = []
    for phrase in (tokens, _put_bone_first(tokens)):
        name, value = _split_off_value(phrase)
        key = find_measurement(name) if value and name else None
        if key and value[0].isalpha() and find_scale(key).read(value) is None:
            key = None  # `ischiopubic ramus fusing` is not the score of that name
        if key and element in ("", MEASUREMENT_TYPES[key].element):
            return Interpretation(MEASUREMENT_TYPES[key].element, key, value)
        words = split_words(name)
        if not (words or element):
            raise FieldsexError("Name the bone first.", "Such as: rad head L 19.8")
        splits = list(_list_splits(words, value, element))
        if value and not element and splits and splits[0].element in _WHOLE_REGIONS and splits[0].words:
            region = ELEMENTS[splits[0].element].region  # `skull mastoid 4`
            splits += [splits[0]._replace(element=key) for key, bone in ELEMENTS.items() if bone.region == region]
        if side and not value:  # the left pelvis is the left hip bone
            splits = [split._replace(element="os_coxae") if split.element == "pelvis" else split for split in splits]
        _check_value_is_no_level(splits, value)
        meanings = _list_meanings(splits, side)
        if not meanings and not element:
            meanings = _list_meanings(_list_splits_with_no_bone(words, value, splits), side)
        if len(meanings) == 1:
            return meanings[0]
        if meanings:
            raise _ask_which(meanings)
        failures.append((name, value, splits))
    raise _explain_failure(*failures[-1 if splits else 0])


def _put_bone_first(tokens: list[str]) -> list[str]:
    """Rephrase the entry. A score's word stays at the end, as in `distal femur unfused`."""
    name, value = _split_off_value(tokens)
    return [*rephrase(name.split()), *value.split()] if value[:1].isalpha() else rephrase(tokens)


def names_a_score(tokens: list[str]) -> bool:
    """Say whether the tokens end in a level's word, and those before it name a score that has that level."""
    words = split_words(" ".join(tokens[:-1]))
    keys = _index_levels().get(tokens[-1].casefold(), ()) if words else ()
    return any(
        words[-1] in split_words(MEASUREMENT_TYPES[key].name) or find_measurement(" ".join(words)) == key
        for key in keys
    )


def _split_off_value(tokens: list[str]) -> tuple[str, str]:
    """The value comes last. It is a number, or the words of a score's level, such as `present`."""
    if tokens and NUMBER_TOKEN.fullmatch(tokens[-1]):
        return " ".join(tokens[:-1]), tokens[-1]
    for start in range(max(len(tokens) - _MOST_WORDS_IN_A_LEVEL, 1), len(tokens)):
        name, value = " ".join(tokens[:start]), " ".join(tokens[start:])
        last_word = tuple(word for word in split_words(name) if word != "end")[-1:]
        for key in _index_levels().get(value.casefold(), ()):
            # A level's word may also shorten a landmark's, so the word before it must belong to the score's name.
            if len(value) > 3 or find_measurement(name) == key:
                return name, value
            if key in match_measurements(MEASUREMENT_TYPES[key].element, last_word):
                return name, value
    return " ".join(tokens), ""


@cache
def _index_levels() -> dict[str, list[str]]:
    """Return the scores that have each level, by its spelling."""
    scores: dict[str, list[str]] = {}
    for key, kind in MEASUREMENT_TYPES.items():
        for spelling in (spelling for level in kind.levels for spelling in level.spellings):
            scores.setdefault(spelling.casefold(), []).append(key)
    return scores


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
        if words and value not in words and len(keys := _find_sections(element, (*words, value))) == 1:
            raise _ask_for_value(keys)


def _find_sections(element: str, words: Words) -> list[str]:
    matches = {key: fit for key, fit in match_measurements(element, words).items() if MEASUREMENT_TYPES[key].section}
    return [key for key, fit in matches.items() if fit == max(matches.values())]


def _list_splits_with_no_bone(words: Words, value: str, failed: list[_Split]) -> list[_Split]:
    """`petrous`, `dens AP 9.5` and `mastoid 4` need no bone's name. Nor does the `pubis` of `pelvis pubis`."""
    if failed and failed[0].element in _WHOLE_REGIONS and failed[0].words:
        region = ELEMENTS[failed[0].element].region
        return [failed[0]._replace(element=key) for key, element in ELEMENTS.items() if element.region == region]
    if value and all(any(name.startswith(word) for name in _GENERAL_WORDS) for word in words):
        raise FieldsexError(f"The {' '.join(words)} of which bone?", "Name it first, such as: femur L length 450")
    splits = [_Split(element, words, value) for element in ELEMENTS]
    if failed and len(words[0]) > 2 and len(words) > 1:
        # The first word is a bone's. It may still begin a whole name, as in `frontal chord`, but no looser match.
        return [split for split in splits if value and any(match_measurements(split.element, words).values())]
    return splits


def _choose_measurements(splits: list[_Split]) -> list[str]:
    """Return what the words most plainly name.

    A whole name wins, so `length` is not `bicondylar length`. Next comes a usual score that has this value among its
    levels, so `mastoid 4` is a score and `mastoid 28` a height. Then a usual measurement, an adult's before a child's.
    """
    ranks = {}
    for element, words, value in splits:
        names_ferembach = any(len(word) > 3 and _FEREMBACH.startswith(word) for word in words)
        for key, fit in match_measurements(element, words).items():
            kind = MEASUREMENT_TYPES[key]
            if key.startswith(_FEREMBACH) and not names_ferembach:
                continue
            if not words and value.isdigit() and len(value) == 1:
                continue  # in `clavicle 3`, 3 may be a count
            if words == ("shaft",) and kind.evidence == "child_age":
                continue  # `femur shaft 28` is no fetus's length
            is_level = kind.is_score and find_scale(key).read(value.strip("()~*")) is not None
            is_number = not value or bool(NUMBER_TOKEN.fullmatch(value))
            takes_numbers = not kind.is_score or not kind.levels[0].spellings[0].isalpha()
            if is_level or (is_number and (takes_numbers or fit or not value)):
                suits = is_level or not kind.is_score
                is_adults = kind.evidence != "child_age"
                # `mastoid 3.5` is a score that cannot be read, and no height.
                is_meant_as_score = kind.is_score and kind.usual and bool(is_level or _ONE_DIGIT.fullmatch(value))
                ranks[key] = (
                    fit,
                    suits or is_meant_as_score,
                    is_level and kind.usual,
                    is_meant_as_score,
                    kind.usual,
                    is_adults,
                )
    return [key for key, rank in ranks.items() if rank == max(ranks.values())]


def _list_meanings(splits: list[_Split], side: str) -> list[Interpretation]:
    valued = [split for split in splits if split.value]
    meanings = [
        Interpretation(MEASUREMENT_TYPES[key].element, key, valued[0].value) for key in _choose_measurements(valued)
    ]
    for element, words, value in splits:
        if value:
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
    kinds = [MEASUREMENT_TYPES[meaning.key] for meaning in meanings if meaning.key]
    if kinds and all(kind.is_score and "(" in kind.definition for kind in kinds):  # these name their authors
        options = [kind.definition for kind in kinds]
    return FieldsexError(f"Which {bone} {'measurement' if meanings[0].key else 'landmark'}?", join_with_or(options))


def _ask_for_value(keys: list[str]) -> FieldsexError:
    titles = [MEASUREMENT_TYPES[key].title for key in keys]
    if len(keys) == 1 and (levels := find_scale(keys[0]).options):
        first = MEASUREMENT_TYPES[keys[0]].levels[0].description
        titles = [f"{titles[0]}: {join_with_or(levels, 12)}" + (f" ({levels[0]}: {first})" if first else "")]
    return FieldsexError("Now the value:" if len(keys) == 1 else "Which?", join_with_or(titles))


def _explain_failure(name: str, value: str, splits: list[_Split]) -> FieldsexError:
    if not splits:
        if key := find_measurement(name):
            return _ask_for_value([key])
        anywhere = [_Split(element, split_words(name), "") for element in ELEMENTS]
        if not value and len(name) > 3 and (keys := _choose_measurements(anywhere)):
            return _ask_for_value(keys)
        first_words = [_Split(element, split_words(name)[:-1], "") for element in ELEMENTS]
        if len(name.split()[0]) > 4 and first_words[0].words and 0 < len(keys := _choose_measurements(first_words)) < 4:
            return _ask_for_value(keys)  # as after `sciatic notch wide`
        examples = "femur L head 44.5, all present, 36 caries, age 30-40, supine. F1 has more"
        problem = (
            f"“{name}” is not understood." if re.fullmatch(r"\w+( \w+)+", name) else f"No bone is called “{name}”."
        )
        return FieldsexError(problem, f"Type such as: {examples}.")
    element, words, _ = splits[0]
    bone = ELEMENTS[element]
    landmarks = [format_landmarks([landmark]) for landmark in (*bone.landmarks, WHOLE)]
    longest_named = [split for split in splits if len(split.words) == len(words)]
    keys = _choose_measurements(longest_named)
    if keys and not value:
        question = _ask_for_value(keys)
        return FieldsexError(question.problem, f"{question.remedy}. Unmeasured, it takes {join_with_or(landmarks, 9)}.")
    if value[:1].isalpha() and (scores := _choose_measurements([_Split(element, (), value)])):
        return _ask_which([Interpretation(element, key) for key in scores])
    if value.isdigit() and (words or len(value) == 1) and not keys and list(match_landmarks(element, words)):
        return FieldsexError(f"Is {value} a count?", f"Then write x{value}. For a measurement, add its name.")
    if any(map(str.isdigit, words)):
        return FieldsexError("A line takes one measurement, with a plain number.", "F2 opens a form for several.")
    kinds = [kind for kind in MEASUREMENT_TYPES.values() if kind.element == element and not kind.section]
    measurements = [kind.name for kind in sorted(kinds, key=lambda kind: not kind.usual)]
    if value and not measurements:
        return FieldsexError(f"fieldsex knows no measurement of the {bone.name}.", "Leave out the value.")
    problem = f"The {bone.name} has no {'measurement' if value else 'landmark'} “{' '.join(words)}”."
    return FieldsexError(problem, f"It has {join_with_or(measurements if value else landmarks, 9)}.")
