"""Shortened words for bones, measurements and landmarks. Words that fit several things give them all."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, WHOLE
from fieldsex.errors import FieldsexError

Words = tuple[str, ...]

_FILLERS = {"at", "of", "the"}
_SAME = {"breadth": "width", "width": "breadth"}
_ADJECTIVES = "cranial|mandibular|scapular|humeral|radial|ulnar|femoral|patellar|tibial|fibular|talar|calcaneal"
_NOUNS = "cranium|mandible|scapula|humerus|radius|ulna|femur|patella|tibia|fibula|talus|calcaneus"
_OTHERWISE = dict(zip(_ADJECTIVES.split("|"), _NOUNS.split("|"), strict=True))
_OTHERWISE |= {"first": "1st", "second": "2nd", "third": "3rd", "fourth": "4th", "fifth": "5th"}
_OTHERWISE |= {"dp": "dorsoplantar", "ml": "mediolateral", "odontoid": "dens", "capitellum": "capitulum"}


def split_words(text: str) -> Words:
    """`MT1: head-neck` is mt, 1, head, neck."""
    return tuple(word for word in re.findall(r"[^\W\d_]+|\d+", text.casefold()) if word not in _FILLERS)


def _begins(typed: str, word: str) -> bool:
    return typed == word or (word.startswith(typed) and not typed.isdigit())


def _closeness(typed: Words, spellings: Sequence[Words]) -> int:
    """2 for a spelling in full, 1 for one with each word shortened, else 0."""
    if typed in spellings:
        return 2
    return int(any(len(typed) == len(words) and all(map(_begins, typed, words)) for words in spellings))


def _closest(scores: dict[str, int]) -> list[str]:
    best = max(scores.values(), default=0)
    return [key for key, score in scores.items() if score == best]


@cache
def _element_spellings() -> dict[str, list[Words]]:
    return {key: [split_words(name) for name in (e.name, key, *e.aliases)] for key, e in ELEMENTS.items()}


@lru_cache(maxsize=1024)
def match_elements(typed: Words) -> list[str]:
    scores = {key: _closeness(typed, spellings) for key, spellings in _element_spellings().items()}
    return _closest({key: score for key, score in scores.items() if score})


def leading_bones(words: Words) -> list[str]:
    """Those that the first words may name."""
    return next(filter(None, (match_elements(words[:length]) for length in (4, 3, 2, 1))), [])


def rephrased(tokens: Sequence[str]) -> list[str]:
    """In the catalogue's words and order: `femoral head 44`, `head of femur 44` and `femur 44 head` come out alike."""
    text = " ".join(_OTHERWISE.get(token.casefold(), token) for token in tokens)
    name = re.sub(r"\b(\d+)(?:st|nd|rd|th) (\S+)", r"\2 \1", text).split()
    numbers = [at for at, token in enumerate(name) if re.fullmatch(r"\d+[.,]?\d+(mm)?", token)]
    is_value = len(numbers) == 1 and not match_elements(split_words(" ".join(name[: numbers[0] + 1])))  # unlike rib 12
    value = [name.pop(numbers[0])] if is_value else []
    if not leading_bones(split_words(" ".join(name))):
        at = next((at for at in range(len(name)) if match_elements(split_words(" ".join(name[at:])))), 0)
        name = name[at:] + name[:at]
    return name + value


@cache
def _measure_words(element: str) -> dict[str, tuple[list[Words], set[str]]]:
    """For each of a bone's measurements: its names, and every word that may describe it."""
    found = {}
    for key, measure in MEASUREMENT_TYPES.items():
        if measure.element == element:
            name = split_words(measure.name)
            names = [name, tuple(_SAME.get(word, word) for word in name), split_words(key.partition("_")[2])]
            described = [split_words(alias.partition(":")[2]) for alias in measure.aliases]
            greatest = {"maximum", "greatest"} if "greatest" in measure.definition.casefold() else set()
            found[key] = names, greatest.union(*names, *described)
    return found


def match_measurements(element: str, typed: Words) -> list[str]:
    """A whole name wins over part of one, so `length` is not `bicondylar length`."""
    return _closest(
        {
            key: _closeness(typed, names)
            for key, (names, known) in _measure_words(element).items()
            if all(any(_begins(word, other) for other in known) for word in typed)
        }
    )


def match_landmarks(element: str, typed: Words) -> Iterator[Words]:
    """Every list of the bone's landmarks that the words may mean."""
    if not typed:
        yield ()
        return
    marks = {mark: split_words(mark) for mark in ELEMENTS[element].landmarks} | {WHOLE: (WHOLE,)}
    for length in (2, 1):
        some = (WHOLE,) if typed[:length] == ("complete",) else typed[:length]
        scores = {
            mark: _closeness(some, [words]) or -1
            for mark, words in marks.items()
            if _closeness(some, [words, *zip(words)])
        }
        if scores:
            for rest in match_landmarks(element, typed[length:]):
                yield from ((mark, *rest) for mark in _closest(scores))
            return


def format_landmarks(marks: Sequence[str]) -> str:
    return ", ".join(mark.replace("_", " ") for mark in marks)


def words_after(elements: Sequence[str]) -> set[str]:
    """The words that may follow these bones' names or, with no bone, begin one."""
    if not elements:
        return {word for element in ELEMENTS.values() for word in split_words(element.name)[:1]}
    names = [names[0] for element in elements for names, _ in _measure_words(element).values()]
    names += [split_words(mark) for element in elements for mark in (*ELEMENTS[element].landmarks, WHOLE)]
    return set().union(*names)


def parse_choice(text: str, options: Sequence[str]) -> str:
    """The option that the text spells or begins; blank for blank text."""
    typed = text.strip().casefold().replace("_", " ")
    spelt = {option.casefold().replace("_", " "): option for option in options}
    if not typed or typed in spelt:
        return spelt.get(typed, "")
    begun = [option for name, option in spelt.items() if name.startswith(typed)]
    if len(begun) != 1:
        raise FieldsexError(f"“{text.strip()}” is not clear.", f"Type {join_with_or(begun or options, 9)}.")
    return begun[0]


def join_with_or(options: Sequence[str], most: int = 7) -> str:
    if len(options) > most:
        return f"{', '.join(options[:most])}, …"
    return " or ".join(filter(None, (", ".join(options[:-1]), options[-1])))
