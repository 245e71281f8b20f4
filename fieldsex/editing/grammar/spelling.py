"""Tell which words the entry line knows, and what a slip such as `raduis` stands for."""

import re
from difflib import get_close_matches
from functools import cache, lru_cache
from os.path import commonprefix

from fieldsex.anatomy.teeth import TEETH
from fieldsex.editing.grammar.bone_lists import GROUPS
from fieldsex.editing.grammar.vocabulary import LESION_KINDS_BY_NAME, TABLES, list_table_words
from fieldsex.editing.typed_values import list_editable_fields
from fieldsex.parsing.ages import AGE_CLASSES, age_span
from fieldsex.parsing.bones import find_singular, list_anatomy_words
from fieldsex.parsing.words import SIDE_SPELLINGS, find_measurement
from fieldsex.records.burial import Burial, Fragment, Individual, Weights
from fieldsex.records.dentition import Tooth
from fieldsex.records.pathology import Lesion

_SHORTEST_WORD = 4
_NEAR = 0.72  # difflib's ratio: "fibia" is this near to both tibia and fibula


@cache
def list_standard_words() -> frozenset[str]:
    """Return the words that the entry line itself uses, which Tab completes."""
    phrases = {*TABLES["synonyms"], *LESION_KINDS_BY_NAME, *AGE_CLASSES, *SIDE_SPELLINGS, *list_anatomy_words(), "note"}
    phrases |= {tooth.name for tooth in TEETH.values()}
    for record_type in (Burial, Fragment, Individual, Weights, Tooth, Lesion):
        for name, field in list_editable_fields(record_type).items():
            phrases.update((name, *field.scale.options))
    return _split_into_words(phrases)


@cache
def list_vocabulary() -> frozenset[str]:
    """Return every word that means something on the entry line."""
    phrases = list_table_words(TABLES | {"notes": [TABLES["notes"]["words"], TABLES["notes"]["beyond_the_record"]]})
    return list_standard_words() | _split_into_words({*phrases, *SIDE_SPELLINGS.values(), *GROUPS})


def _split_into_words(phrases: set[str]) -> frozenset[str]:
    return frozenset(re.findall(r"[a-z]+", " ".join(phrases).casefold()))


@cache
def _group_by_initial() -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for word in sorted(list_vocabulary()):
        groups.setdefault(word[0], []).append(word)
    return groups


@lru_cache(maxsize=4096)
def is_known(word: str) -> bool:
    """Say whether this is a word of the vocabulary, its plural or its start, or has a figure or a sign in it."""
    if not word.isalpha() or word.removesuffix("s") in list_vocabulary():
        return True
    is_start = any(known.startswith(word) for known in _group_by_initial().get(word[0], ()))
    return is_start or bool(find_singular(word) or find_measurement(word) or age_span(word))


@lru_cache(maxsize=4096)
def correct_spelling(word: str) -> str:
    """Return the one word of which this is surely a slip, or else the word itself.

    A slip is one letter added, dropped or changed, after the first. A short word is near too many others, so in that
    only two letters may have changed places.
    """
    if len(word) < 3 or is_known(word):
        return word
    similar = [known for known in _group_by_initial().get(word[0], ()) if abs(len(known) - len(word)) <= 1]
    swaps = {word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)}
    near = swaps.intersection(similar)
    if not near and len(word) > _SHORTEST_WORD:
        near = {known for known in similar if _differs_by_a_letter(word, known)}
    near = near & list_standard_words() or near
    near = {known for known in near if known.removesuffix("s") == known or known[:-1] not in near}
    return min(near) if len(near) == 1 else word


def _differs_by_a_letter(first: str, second: str) -> bool:
    at = len(commonprefix([first, second]))
    return first[at + 1 :] in (second[at + 1 :], second[at:]) or first[at:] == second[at + 1 :]


@lru_cache(maxsize=1024)
def list_near_words(word: str) -> list[str]:
    """Return the names from anatomy that an unknown word may have been meant for."""
    if len(word) < _SHORTEST_WORD or is_known(word):
        return []
    names = sorted(name for name in list_anatomy_words() if abs(len(name) - len(word)) <= 2)
    return get_close_matches(word, names, n=3, cutoff=_NEAR)
