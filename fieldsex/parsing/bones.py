"""Names of bones, measurements and landmarks, for the entry line and for tables.

The `match_` functions accept shortened words and return everything that fits, for the entry line to show. The `parse_`
functions know the same names, but only in whole words, since nobody watches a table being read.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from fieldsex.anatomy import ELEMENT_ORDER, ELEMENTS, MEASUREMENT_TYPES, WHOLE
from fieldsex.errors import FieldsexError
from fieldsex.parsing.profiles import list_aliases
from fieldsex.parsing.words import find_element, normalise_name, parse_side

Words = tuple[str, ...]

_FILLER_WORDS = {"at", "of", "the"}
_INTERCHANGEABLE = {"breadth": "width", "width": "breadth"}
_ADJECTIVES = "cranial|mandibular|scapular|humeral|radial|ulnar|femoral|patellar|tibial|fibular|talar|calcaneal"
_NOUNS = "cranium|mandible|scapula|humerus|radius|ulna|femur|patella|tibia|fibula|talus|calcaneus"
_SYNONYMS = dict(zip(_ADJECTIVES.split("|"), _NOUNS.split("|"), strict=True))
_SYNONYMS |= {"first": "1st", "second": "2nd", "third": "3rd", "fourth": "4th", "fifth": "5th"}
_SYNONYMS |= {"dp": "dorsoplantar", "ml": "mediolateral", "odontoid": "dens", "capitellum": "capitulum"}
_SYNONYMS |= {"diaphyseal": "diaphysis", "diaphysial": "diaphysis", "hip": "os coxae", "jaw": "mandible"}
_SYNONYMS |= {
    "epiphysis": "end",
    "kneecap": "patella",
    "collarbone": "clavicle",
    "finger": "hand",
    "toe": "foot",
    "entire": WHOLE,
    "intact": WHOLE,
}
# What a bone's ends are called, where its landmarks have other names. The landmark is the one that MNI counts there.
_ENDS = {
    "femur": {"proximal": "head"},
    "humerus": {"proximal": "head", "distal": "trochlea"},
    "radius": {"proximal": "head"},
    "ulna": {"proximal": "olecranon"},
    "fibula": {"proximal": "head"},
    "clavicle": {"sternal": "medial", "acromial": "lateral"},
}
_ENDS_OF_A_SMALL_LONG_BONE = {"proximal": "base", "distal": "head"}


@lru_cache(maxsize=4096)
def split_words(text: str) -> Words:
    """Split text into lower-case words and numbers: `MT1: head-neck` is mt, 1, head, neck."""
    return tuple(word for word in re.findall(r"[^\W\d_]+|\d+", text.casefold()) if word not in _FILLER_WORDS)


def _abbreviates(typed: str, word: str) -> bool:
    return typed == word or (word.startswith(typed) and not typed.isdigit())


def _score_spelling(typed: Words, spellings: Sequence[Words]) -> int:
    """Return 2 if the words are one of the spellings, 1 if they abbreviate one, and otherwise 0."""
    if typed in spellings:
        return 2
    return int(any(len(typed) == len(words) and all(map(_abbreviates, typed, words)) for words in spellings))


def _pick_best(scores: dict[str, int]) -> list[str]:
    best = max(scores.values(), default=0)
    return [key for key, score in scores.items() if score == best]


@cache
def _list_element_spellings() -> dict[str, list[Words]]:
    return {
        key: [split_words(name) for name in (element.name, key, *element.aliases)] for key, element in ELEMENTS.items()
    }


@cache
def _group_element_spellings() -> dict[tuple[str, int], dict[str, list[Words]]]:
    """Return the bones' spellings by their first letter and their number of words."""
    groups: dict[tuple[str, int], dict[str, list[Words]]] = {}
    for key, spellings in _list_element_spellings().items():
        for words in spellings:
            groups.setdefault((words[0][0], len(words)), {}).setdefault(key, []).append(words)
    return groups


@lru_cache(maxsize=1024)
def match_elements(typed: Words) -> list[str]:
    """Return the keys of the bones that the words name best."""
    group = _group_element_spellings().get((typed[0][0], len(typed)), {}) if typed else {}
    scores = {key: _score_spelling(typed, spellings) for key, spellings in group.items()}
    return _pick_best({key: score for key, score in scores.items() if score})


def find_leading_bones(words: Words) -> list[str]:
    """Return the bones that the first words may name."""
    return next(filter(None, (match_elements(words[:length]) for length in (4, 3, 2, 1))), [])


def rephrase(tokens: Sequence[str]) -> list[str]:
    """Put an entry into fieldsex's words and order: `femoral head 44` and `head of femur 44` come out alike."""
    text = " ".join(_SYNONYMS.get(token.casefold(), token) for token in tokens)
    text = re.sub(r"(?i)\b(proximal|distal) 3rd\b|\b(dens) process\b", r"\1\2", text)
    name = re.sub(r"\b(\d+)(?:st|nd|rd|th) (\S+)", r"\2 \1", text).split()
    numbers = [index for index, token in enumerate(name) if re.fullmatch(r"\d+[.,]?\d+(mm)?", token)]
    is_value = len(numbers) == 1 and not match_elements(split_words(" ".join(name[: numbers[0] + 1])))  # unlike rib 12
    value = [name.pop(numbers[0])] if is_value else []
    if not find_leading_bones(split_words(" ".join(name))):
        index = next((index for index in range(len(name)) if match_elements(split_words(" ".join(name[index:])))), 0)
        name = name[index:] + name[:index]
    return name + value


@cache
def _list_measurement_words(element: str) -> dict[str, tuple[list[Words], set[str]]]:
    """Return, for each of a bone's measurements, its names and every word that may describe it."""
    found = {}
    for key, kind in MEASUREMENT_TYPES.items():
        if kind.element == element:
            name = split_words(kind.name)
            names = [name, tuple(_INTERCHANGEABLE.get(word, word) for word in name)]
            names += [] if kind.is_score else [split_words(key.partition("_")[2])]
            described = [split_words(alias.partition(":")[2]) for alias in list_aliases(key)]
            greatest = {"maximum", "greatest"} if "greatest" in kind.definition.casefold() else set()
            authors = split_words(" ".join(re.findall(r"\((.*?)\)", kind.definition))) if kind.is_score else ()
            also = {"shaft"} if "diaphysis" in name else set()
            if kind.usual and kind.name == "head diameter":  # `femur proximal, head 47`
                also = {"proximal"}
            if kind.is_score:  # `femur proximal end unfused`, `greater sciatic notch 4`, `pubis phase 3`
                also = {word for word, landmark in _list_ends(element).items() if landmark in kind.landmarks}
                also.update(*map(split_words, kind.landmarks), ("end", "score", "stage", "phase"))
                also.update(["greater"] if "notch" in name else [])
            found[key] = names, greatest.union(*names, *described, authors, also)
    return found


@cache
def _index_measurement_words() -> dict[str, set[str]]:
    """Return the measurements that each word may describe."""
    index: dict[str, set[str]] = {}
    for element in {kind.element for kind in MEASUREMENT_TYPES.values()}:
        for key, (_, words) in _list_measurement_words(element).items():
            for word in words:
                index.setdefault(word, set()).add(key)
    return index


@lru_cache(maxsize=1024)
def _find_described(typed: str) -> set[str]:
    return set().union(*(keys for word, keys in _index_measurement_words().items() if _abbreviates(typed, word)))


def match_measurements(element: str, typed: Words) -> dict[str, int]:
    """Return the bone's measurements and scores that the words fit.

    Each has 2 if the words are its whole name, 1 if they abbreviate that, and 0 if they are only some of its words.
    """
    own = _list_measurement_words(element)
    fitting = set(own).intersection(*map(_find_described, typed))
    return {key: _score_spelling(typed, names) for key, (names, _) in own.items() if key in fitting}


def list_measured_bones(typed: Words) -> list[str]:
    """Return the bones with a measurement or a score that the words fit."""
    keys = set.intersection(*map(_find_described, typed)) if typed else set()
    return sorted({MEASUREMENT_TYPES[key].element for key in keys}, key=ELEMENT_ORDER.__getitem__)


@lru_cache(maxsize=1024)
def list_bones_with_landmark(word: str) -> list[str]:
    """Return the bones with a landmark whose name has this word, or one that it shortens."""
    return [key for key in ELEMENTS if any(_abbreviates(word, known) for known in _list_landmark_words(key))]


@cache
def _list_landmark_words(element: str) -> Words:
    return split_words(" ".join(ELEMENTS[element].landmarks))


def match_landmarks(element: str, typed: Words) -> Iterator[Words]:
    """Yield every list of the bone's landmarks that the words may mean."""
    if not typed:
        yield ()
        return
    landmarks = {landmark: split_words(landmark) for landmark in (*ELEMENTS[element].landmarks, WHOLE)}
    if len(typed[0]) > 3 and typed[1:2] != ("shaft",):
        ends = [landmark for word, landmark in _list_ends(element).items() if word.startswith(typed[0])]
        typed = (*ends, *typed[1:]) if ends else typed
    if typed[1:2] == ("shaft",):
        typed = ({"proximal": "upper", "distal": "lower"}.get(typed[0], typed[0]), *typed[1:])
        typed = ("midshaft", *typed[2:]) if typed[0] in ("mid", "middle") else typed
    if typed[1:2] == ("end",) and typed[:2] not in landmarks.values():
        typed = (typed[0], *typed[2:])
    for length in (2, 1):
        leading = (WHOLE,) if typed[:length] == ("complete",) else typed[:length]
        scores = {
            landmark: _score_spelling(leading, [words]) or -1
            for landmark, words in landmarks.items()
            if _score_spelling(leading, [words, *zip(words)])
        }
        if scores:
            for rest in match_landmarks(element, typed[length:]):
                yield from ((landmark, *rest) for landmark in _pick_best(scores))
            return


def _list_ends(element: str) -> dict[str, str]:
    """Return the landmarks that words such as "proximal" stand for on this bone."""
    is_small = {"base", "head"} <= set(ELEMENTS[element].landmarks)
    return _ENDS_OF_A_SMALL_LONG_BONE if is_small else _ENDS.get(element, {})


class NamedBone(NamedTuple):
    """What a phrase such as "left femoral head" says."""

    element: str
    side: str = ""
    landmarks: Words = ()


@lru_cache(maxsize=4096)
def parse_bone(text: str) -> NamedBone | None:
    """Read "femur", "L femur" or "head of left femur". Return None unless every word is understood."""
    if element := find_element(text):
        return NamedBone(element)
    words = re.split(r"[\s,_()]+", text.strip(" ()"))[:12]
    sides = {side for word in words if (side := parse_side(word))}
    if len(sides) > 1:
        return None
    words = [word for word in words if not parse_side(word) and word.casefold() not in _FILLER_WORDS]
    side = "".join(sides)
    return _parse_bone_words(words, side) or _parse_bone_words(rephrase(words), side)


def _parse_bone_words(words: Sequence[str], side: str) -> NamedBone | None:
    """Read a bone's name followed by its landmarks."""
    for length in range(len(words), 0, -1):
        if element := find_element(" ".join(words[:length])):
            landmarks, unknown = parse_landmarks(element, " ".join(words[length:]))
            return None if unknown else NamedBone(element, side, landmarks)
    return None


@lru_cache(maxsize=4096)
def parse_landmarks(element: str, text: str) -> tuple[Words, str]:
    """Return the bone's landmarks that a list names, and the part of the list that was not understood."""
    known = {normalise_name(name): name for name in (*ELEMENTS[element].landmarks, WHOLE)} | {"complete": WHOLE}
    known |= _list_ends(element)
    named, unknown = set[str](), []
    for part in filter(str.strip, re.split(r"[,;|/+&]|\band\b", text.casefold())):
        words = [part] if normalise_name(part) in known else part.split()
        names = [normalise_name(_SYNONYMS.get(word, word)) for word in words]
        if "?" not in part and all(name in known for name in names):
            named.update(known[name] for name in names)
        else:
            unknown.append(part.strip())
    return tuple(landmark for landmark in dict.fromkeys(known.values()) if landmark in named), ", ".join(unknown)


def parse_measurement_name(text: str) -> str | None:
    """Return the key of the measurement whose full name this is, in any order: "diameter of femoral head"."""
    words = (_SYNONYMS.get(word, word) for word in split_words(text))
    return _index_measurement_names().get(tuple(sorted(words)))


@cache
def _index_measurement_names() -> dict[Words, str | None]:
    """Map the sorted words of each name to its measurement, or to None where two measurements share them."""
    index: dict[Words, str | None] = {}
    for key, kind in MEASUREMENT_TYPES.items():
        if not kind.section:
            for name in _list_measurement_words(kind.element)[key][0]:
                words = split_words(ELEMENTS[kind.element].name) + name
                words = tuple(sorted(_SYNONYMS.get(word, word) for word in words))
                index[words] = key if index.get(words, key) == key else None
    return index


def format_landmarks(landmarks: Sequence[str]) -> str:
    return ", ".join(landmark.replace("_", " ") for landmark in landmarks)


def list_next_words(elements: Sequence[str]) -> set[str]:
    """Return the words that may follow these bones' names or, with no bone, begin one."""
    if not elements:
        return {word for element in ELEMENTS.values() for word in split_words(element.name)[:1]}
    names = [names[0] for element in elements for names, _ in _list_measurement_words(element).values()]
    names += [split_words(landmark) for element in elements for landmark in (*ELEMENTS[element].landmarks, WHOLE)]
    return set().union(*names, *map(_list_ends, elements))


@cache
def list_anatomy_words() -> set[str]:
    """Return every word in the names of bones, landmarks and measurements."""
    spellings = [words for names in _list_element_spellings().values() for words in names]
    return list_next_words(list(ELEMENTS)).union(*spellings, _SYNONYMS, _index_measurement_words())


@lru_cache(maxsize=4096)
def find_singular(word: str) -> str | None:
    """Return the singular of a bone's name, such as "femur" for "femora", or None if the word is no such plural."""
    if word == "coxae":  # "os coxae" is one bone
        return None
    endings = {"s": "", "ae": "a", "i": "us", "ora": "ur", "ia": "ium", "ges": "x", "es": ""}
    singulars = [word.removesuffix(plural) + ending for plural, ending in endings.items() if word.endswith(plural)]
    return next((singular for singular in singulars if len(singular) > 2 and find_element(singular)), None)


def parse_choice(text: str, options: Sequence[str]) -> str:
    """Return the option that the text spells or begins. Blank text gives a blank."""
    typed = text.strip().casefold().replace("_", " ")
    by_spelling = {option.casefold().replace("_", " "): option for option in options}
    if not typed or typed in by_spelling:
        return by_spelling.get(typed, "")
    candidates = [option for name, option in by_spelling.items() if name.startswith(typed)]
    if len(candidates) != 1:
        raise FieldsexError(f"“{text.strip()}” is not clear.", f"Type {join_with_or(candidates or options, 9)}.")
    return candidates[0]


def join_with_or(options: Sequence[str], most: int = 7) -> str:
    """Write the options as "a, b or c"."""
    if len(options) > most:
        return f"{', '.join(options[:most])}, …"
    return " or ".join(filter(None, (", ".join(options[:-1]), options[-1])))
