"""What a header or a coded cell may mean, going by its words alone. Nothing here is used until the user confirms it.

The Martin numbers, Brothwell codes and translations in other_names.csv are model-written, and not checked against
their sources.
"""

import csv
import re
from functools import cache, lru_cache
from pathlib import Path

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.parsing.bones import match_elements
from fieldsex.parsing.header_wording import (
    index_spellings,
    list_bone_words,
    list_wordings,
    load_header_words,
    split_header,
    translate_words,
)
from fieldsex.parsing.words import find_element, normalise_name, parse_side

_BONE_OF_INITIALS = {"f": "femur", "h": "humerus", "r": "radius", "u": "ulna", "t": "tibia", "fi": "fibula"}
_BONE_OF_INITIALS |= {"fe": "femur", "hu": "humerus", "ra": "radius", "ul": "ulna", "ti": "tibia", "cl": "clavicle"}
_SIZE_WORDS = {"length", "breadth", "height", "thickness", "diameter", "circumference"}
_NUMBER_WORDS = {"n", "no", "nr", "num", "numero", "nummer", "number", "id", "de", "g", "gr"}
BONE_ONLY_SCORE = 0.45  # for a measurement of which only the bone is named, so that the values must decide


@cache
def _index_all_spellings() -> dict[str, str]:
    words = load_header_words()
    known = {word: word for wording in list_wordings() for word in wording.allowed}
    return known | index_spellings(words["english"]) | index_spellings(words["other"])


@cache
def _read_other_names() -> list[dict[str, str]]:
    return list(csv.DictReader(Path(__file__).with_name("other_names.csv").read_text("utf-8").splitlines()))


def _split_compound(word: str) -> list[str]:
    """Split a run of known words, such as "femurkopfdurchmesser". Return [] if it is none."""
    spellings = _index_all_spellings()
    if word in spellings:
        return [word]
    for length in range(len(word) - 2, 2, -1):
        if word[:length] in spellings and (rest := _split_compound(word[length:])):
            return [word[:length], *rest]
    return []


def _mend(word: str) -> list[str]:
    """Return the known words that a compound or a misspelt word stands for, or else the word itself."""
    if len(word) < 5 or len(word) > 40 or word.isdigit():
        return [word]
    if parts := _split_compound(word):
        return parts
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    nearest = process.extractOne(word, list(_index_all_spellings()), scorer=OSA.normalized_similarity, score_cutoff=0.8)
    return [nearest[0] if nearest else word]


def _translate(words: list[str]) -> frozenset[str]:
    return frozenset(translate_words([part for word in words for part in _mend(word)], _index_all_spellings()))


def _find_bone(words: frozenset[str]) -> str:
    named = [element for element in ELEMENTS if list_bone_words(element) <= words]
    measured = [element for element in named if element not in ("frontal", "parietal", "occipital", "nasal")]
    return max(measured, key=lambda element: len(list_bone_words(element)), default="")


@lru_cache(maxsize=1024)
def guess_bone(text: str) -> str:
    """Return the bone that the text names in any known language or abbreviation, or a blank."""
    return _find_bone(_translate(split_header(text)[:12]))


def guess_side(text: str) -> str:
    """Return the side that one word may mean, or a blank."""
    return parse_side(text) or ("" if text.strip().isdigit() else guess_code("side", text))


def guess_code(role: str, text: str) -> str:
    """Return what a cell of this field may mean, or a blank."""
    words = split_header(text)
    if role == "element":
        begun = match_elements(tuple(words)) if words else []
        return _BONE_OF_INITIALS.get("".join(words)) or (begun[0] if len(begun) == 1 else guess_bone(text))
    return index_spellings(load_header_words()["codes"].get(role, {})).get(" ".join(words), "")


def guess_roles(text: str) -> list[str]:
    """Return the fields that a header may mean, the likeliest first."""
    from rapidfuzz import fuzz, process

    spellings = index_spellings(load_header_words()["roles"]) | {role: role for role in load_header_words()["roles"]}
    spellings |= dict.fromkeys(("grave", "grab", "tomb", "tombe", "tomba", "tumba", "skeleton"), "burial")
    spellings |= {"alter": "age", "eta": "age", "seite": "side", "lato": "side", "rito": "rite"}
    words = split_header(re.sub(r"[(\[].*|[°º]", " ", text))
    names = (" ".join(words), " ".join(word for word in words if word not in _NUMBER_WORDS))
    matches = [
        match for name in names for match in process.extract(name, list(spellings), scorer=fuzz.ratio, score_cutoff=86)
    ]
    return list(dict.fromkeys(spellings[match[0]] for match in sorted(matches, key=lambda match: -match[1])))


def _take_side(words: list[str]) -> tuple[list[str], str]:
    """Return the words without their side, and that side. A short word is a side only at either end."""
    for index in reversed(range(len(words))):
        word = words[index]
        is_at_end = index == len(words) - 1 or (index == 0 and word in ("l", "r"))
        if len(words) > 1 and (is_at_end or word not in ("der", "l") and len(word) > 1) and (side := guess_side(word)):
            return words[:index] + words[index + 1 :], side
    return words, ""


def guess_measurements(text: str, bone: str = "") -> tuple[dict[str, float], str]:
    """Return the measurements that a header may mean, each with a score from 0 to 1, and the header's side.

    `bone` is the one that the sheet is about, if any.
    """
    words, side = _take_side(split_header(text)[:20])
    translated = _translate(words)
    code = "".join(words)
    by_initials = re.fullmatch(r"([a-z]{1,2})(?:m?[0-9]{1,2}[a-c]?)", code) or re.fullmatch(
        r"([fhrut])[a-z]{1,3}", code
    )
    named = _find_bone(translated) or (_BONE_OF_INITIALS.get(by_initials[1], "") if by_initials else "")
    bone = named or bone
    scores = _score_wordings(translated | (list_bone_words(bone) if bone else set()), bone, bool(named))
    if named and by_initials:  # FL, HHD: the letters are the initials of the title
        for key in scores:
            initials = "".join(word[0] for word in split_header(MEASUREMENT_TYPES[key].title))
            scores[key] += 0.3 if code in (initials, initials[0] + "m" + initials[1:]) else 0
    number = re.search(r"(?<![0-9])[0-9]{1,2}[a-c]?$", code)
    for row in _read_other_names():
        is_martin = number and number[0] == row["martin"] and MEASUREMENT_TYPES[row["key"]].element == bone
        if is_martin or (row["brothwell"] and normalise_name(row["brothwell"]) == code):
            scores[row["key"]] = 0.95 if is_martin else 1
    for key, score in _score_translations(" ".join(words)).items():
        if bone in ("", MEASUREMENT_TYPES[key].element):
            scores[key] = max(scores.get(key, 0), score)
    return scores, side


def _score_wordings(words: frozenset[str], bone: str, is_bone_named: bool) -> dict[str, float]:
    """Score each measurement by how many of its words the header has, and how many of the header's it explains."""
    scores: dict[str, float] = {}
    bone_words = list_bone_words(bone) if bone else frozenset()
    own = words - bone_words
    for key, required, allowed in list_wordings():
        kind, wanted = MEASUREMENT_TYPES[key], required - bone_words - {"ferembach"}
        if bone and kind.element != bone:
            continue
        if wanted and own & wanted and (bone or not (own & wanted) <= _SIZE_WORDS | {"max", "min"}):
            score = 0.6 * len(own & wanted) / len(wanted) + 0.4 * len(own & allowed) / len(own)
            if own & _SIZE_WORDS and not own & allowed & _SIZE_WORDS:  # a circumference is not a diameter
                score -= 0.2
        else:
            is_unexplained = not own & (_SIZE_WORDS - allowed)
            score = BONE_ONLY_SCORE if is_bone_named and kind.usual and not kind.is_score and is_unexplained else 0
        if score:
            scores[key] = max(scores.get(key, 0), score)
    return scores


@cache
def _index_translations() -> dict[str, str]:
    languages = ("german", "french", "italian", "spanish")
    rows = _read_other_names()
    return {" ".join(split_header(row[name])): row["key"] for row in rows for name in languages if row[name]}


def _score_translations(text: str) -> dict[str, float]:
    from rapidfuzz import fuzz, process

    index = _index_translations()
    matches = process.extract(text, list(index), scorer=fuzz.token_sort_ratio, score_cutoff=88, limit=3)
    return {index[name]: (ratio / 100) ** 2 for name, ratio, _ in reversed(matches)}


def complete_bone(text: str) -> str:
    """Return the one bone whose name begins with these three or more letters, such as "Mand", or a blank."""
    word = text.strip(" .").casefold()
    begun = match_elements((word,)) if len(word) > 2 and word.isalpha() else []
    return begun[0] if len(begun) == 1 else find_element(word) or ""
