"""Work out which bone, and which measurements or landmarks, words such as `hum troch` may name."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.editing.grammar.bone_lists import read_portion
from fieldsex.editing.grammar.quantities import NUMBER
from fieldsex.parsing.bones import (
    Words,
    format_landmarks,
    list_bones_with_landmark,
    list_measured_bones,
    match_elements,
    match_landmarks,
    match_measurements,
    rephrase,
    split_words,
)
from fieldsex.parsing.words import find_measurement
from fieldsex.records.observations import find_scale

_ONE_DIGIT = re.compile(r"[+-]?\d([.,]\d+)?")
_MOST_WORDS_IN_A_NAME = 4
_MOST_LANDMARK_LISTS = 8
_FEREMBACH = "ferembach"  # its traits have the names of other scores, so this or a signed score must be typed
_SIGNED_SCORE = re.compile(r"[+-][12]")
_DIMENSIONS = {"length", "width", "breadth", "height", "depth", "thickness", "diameter", "circumference"}
# Words that do not say which bone is meant, even where only one bone has such a measurement.
_GENERAL_WORDS = (
    *_DIMENSIONS,
    *("maximum", "minimum", "total", "least", "greatest", "upper", "lower", "middle", "outer", "front", "rear"),
    *("base", "proximal", "distal", "medial", "lateral", "anterior", "posterior", "parallel", "shaft", "end"),
    *("phase", "stage", "score", "surface", "body", "side", "change", "joint", "suture", "sutures", "immature", "size"),
)
_WHOLE_REGIONS = {"pelvis", "cranium"}  # a name that may also stand before a part of one of their bones


class Part(NamedTuple):
    """A bone, and those of its landmarks that are named."""

    element: str
    landmarks: Words = ()

    def __str__(self) -> str:
        return f"{ELEMENTS[self.element].name} {format_landmarks(self.landmarks)}".strip()


class _Split(NamedTuple):
    """One way to divide the words into a bone's name and the others."""

    element: str
    words: Words


@cache
def index_levels() -> dict[str, list[str]]:
    """Return the scores that have each level, by its spelling."""
    scores: dict[str, list[str]] = {}
    for key, kind in MEASUREMENT_TYPES.items():
        for spelling in (spelling for level in kind.levels for spelling in level.spellings):
            scores.setdefault(spelling.casefold(), []).append(key)
    return scores


def _list_splits(words: Words, known_element: str, start: int = 0) -> Iterator[_Split]:
    for length in range(min(len(words) - start, _MOST_WORDS_IN_A_NAME), 0, -1):
        if len(words[start]) > (2 if start else 1) or length > 1:
            for element in match_elements(words[start : start + length]):
                if known_element in ("", element):
                    yield _Split(element, words[:start] + words[start + length :])


def _list_divisions(name: Words, known_element: str) -> Iterator[list[_Split]]:
    """Yield ever looser ways to find the bone: in the first words, in any others, and in none."""
    words, reworded = split_words(" ".join(name)), split_words(" ".join(rephrase(name)))
    if not words:
        yield [_Split(known_element, ())] if known_element else []
        return
    yield _add_bones_of_region(list(_list_splits(words, known_element)), known_element)
    anywhere = [split for start in range(len(reworded)) for split in _list_splits(reworded, known_element, start)]
    yield _add_bones_of_region(anywhere, known_element)
    if known_element:
        yield from ([_Split(known_element, words)], [_Split(known_element, reworded)])


def _add_bones_of_region(splits: list[_Split], known_element: str) -> list[_Split]:
    """In `skull mastoid 4` and `pelvis pubis`, the bone is one of the region's."""
    whole = next((split for split in splits if split.element in _WHOLE_REGIONS and split.words), None)
    if not whole or known_element or _are_general(whole.words):
        return splits
    region = ELEMENTS[whole.element].region
    return splits + [_Split(key, whole.words) for key, element in ELEMENTS.items() if element.region == region]


@lru_cache(maxsize=1024)
def list_parts(name: Words, side: str = "", known_element: str = "") -> list[Part]:
    """Return what the words may mean as an unmeasured piece. `petrous` and `dens` need no bone's name."""
    if any(not re.fullmatch(r"[\w /]+", word) for word in name):
        return []
    if portion := next(
        filter(None, (_read_portion_anywhere(name, index, known_element) for index in range(len(name)))), None
    ):
        return [portion]
    if "/" in "".join(name):
        return []
    for splits in _list_divisions(name, known_element):
        is_region = bool(splits) and splits[0].element in _WHOLE_REGIONS and bool(splits[0].words)
        if side:  # the left pelvis is the left hip bone
            splits = [split._replace(element="os_coxae") if split.element == "pelvis" else split for split in splits]
        if parts := (is_region and _match_parts(splits[:1], side)) or _match_parts(splits, side):
            return parts
    words = split_words(" ".join(rephrase(name)))
    if known_element or not words or len(words[0]) < 4 or _are_general(words):
        return []
    return _match_parts([_Split(element, words) for element in list_bones_with_landmark(words[0])], side)


def _read_portion_anywhere(name: Words, index: int, known_element: str) -> Part | None:
    """Read `proximal half` before or after a long bone's name."""
    if name[index] not in ("proximal", "distal", "upper", "lower", "top", "bottom"):
        return None
    for length in (3, 2):
        others = split_words(" ".join(name[:index] + name[index + length :]))
        elements = match_elements(others) or ([] if others else list(filter(None, [known_element])))
        text = " ".join(name[index : index + length])
        if len(elements) == 1 and (portion := read_portion(elements[0], text)) and portion[1] == text:
            return Part(elements[0], portion[0])
    return None


def _match_parts(splits: list[_Split], side: str) -> list[Part]:
    parts = []
    for element, words in splits:
        # In a bone with no side, the side may belong to a landmark, such as the frontal's left orbit.
        sided_words = (side, *words) if side and not ELEMENTS[element].paired else words
        lists = list(islice(match_landmarks(element, sided_words), _MOST_LANDMARK_LISTS))
        lists = lists or list(islice(match_landmarks(element, words), _MOST_LANDMARK_LISTS))
        parts += [Part(element, tuple(dict.fromkeys(landmarks))) for landmarks in lists]
    return list(dict.fromkeys(parts))


def _are_general(words: Words) -> bool:
    return all(any(name.startswith(word) for name in _GENERAL_WORDS) for word in words)


@lru_cache(maxsize=1024)
def list_measurements(name: Words, value: str, known_element: str = "") -> list[str]:
    """Return the measurements or scores that the words most plainly name, and that can have this value."""
    if any(not re.fullmatch(r"[\w %'-]+", word) for word in name):
        return []
    key = find_measurement(" ".join(name))
    is_other_score = key and value[:1].isalpha() and find_scale(key).read(value) is None  # `ischiopubic ramus fusing`
    if _SIGNED_SCORE.fullmatch(value) and key and not key.startswith(_FEREMBACH):
        key = None
    if key and not is_other_score and known_element in ("", MEASUREMENT_TYPES[key].element):
        return [key]
    for splits in _list_divisions(name, known_element):
        if keys := _choose_measurements(splits, value):
            return keys
    words = split_words(" ".join(name))
    if known_element or not words or _are_general(words) or len("".join(words)) < 3:
        return []
    splits = [_Split(element, words) for element in list_measured_bones(words)]
    if match_elements(words[:1]) and len(words[0]) > 2 and len(words) > 1:
        # The first word is a bone's. It may still begin a whole name, as in `frontal chord`, but no looser match.
        splits = [split for split in splits if any(match_measurements(*split).values())]
    return _choose_measurements(splits, value)


def _choose_measurements(splits: list[_Split], value: str) -> list[str]:
    """Return what the words most plainly name.

    A whole name wins, so `length` is not `bicondylar length`. Next comes a usual score that has this value among its
    levels, so `mastoid 4` is a score and `mastoid 28` a height. Then a usual measurement, an adult's before a child's.
    """
    ranks = {}
    is_number = not value or bool(NUMBER.fullmatch(value))
    is_signed = bool(_SIGNED_SCORE.fullmatch(value))
    for element, words in splits:
        names_ferembach = is_signed or any(len(word) > 3 and _FEREMBACH.startswith(word) for word in words)
        for key, fit in _match_greatest_too(element, words).items():
            kind = MEASUREMENT_TYPES[key]
            if key.startswith(_FEREMBACH) and not names_ferembach:
                continue
            if is_signed and not key.startswith(_FEREMBACH):
                continue
            if words == ("shaft",) and kind.evidence == "child_age":
                continue  # `femur shaft 28` is no fetus's length
            is_level = kind.is_score and find_scale(key).read(value.strip("()~*")) is not None
            takes_numbers = not kind.is_score or (not kind.levels[0].spellings[0].isalpha() and not value.endswith("m"))
            if is_level or (is_number and (takes_numbers or fit or not value)):
                # `mastoid 3.5` is a score that cannot be read, and no height.
                is_meant_as_score = kind.is_score and kind.usual and bool(is_level or _ONE_DIGIT.fullmatch(value))
                suits = is_level or not kind.is_score or is_meant_as_score or not value
                is_adults = kind.evidence != "child_age" or kind.is_score
                ranks[key] = (fit, suits, is_level and kind.usual, is_meant_as_score, kind.usual, is_adults)
    best = max(ranks.values(), default=())
    return [key for key, rank in ranks.items() if rank == best]


def _match_greatest_too(element: str, words: Words) -> dict[str, int]:
    """A bone's length is its greatest, so `max cranial length` is that, and not the greatest malar length."""
    fits = match_measurements(element, words)
    plain = tuple(word for word in words if word not in ("max", "maximum", "greatest"))
    if plain != words and set(plain) <= _DIMENSIONS and not any(fits.values()):
        return {key: fit for key, fit in match_measurements(element, plain).items() if fit} or fits
    return fits


def is_loosely_named(key: str, name: Words) -> bool:
    """Say whether only a dimension is given of a measurement that is of one part, as in `mandible width`."""
    typed, own = set(name) & _DIMENSIONS, set(split_words(MEASUREMENT_TYPES[key].name))
    return (
        bool(typed)
        and bool(match_elements(split_words(" ".join(rephrase([word for word in name if word not in typed])))))
        and not own <= _DIMENSIONS
    )


def is_own_name(key: str, name: Words) -> bool:
    """Say whether a word is from the score's name, and not only from its bone's or its landmark's, as `pubis` is."""
    kind = MEASUREMENT_TYPES[key]
    own = set(split_words(" ".join((kind.name, kind.definition, *kind.aliases)))) - set(
        split_words(ELEMENTS[kind.element].name)
    )
    return any(known.startswith(word) for word in split_words(" ".join(name)) for known in own)
