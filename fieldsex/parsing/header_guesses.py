"""What a header or a coded cell may mean, going by its words alone. Nothing here is used until the user confirms it."""

import re
from functools import cache, lru_cache

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.parsing.ages import age_span
from fieldsex.parsing.bones import match_elements, parse_bone
from fieldsex.parsing.header_wording import (
    index_spellings,
    list_bone_words,
    list_wordings,
    load_header_words,
    split_header,
    translate_words,
)
from fieldsex.parsing.other_names import list_by_brothwell_code, list_by_martin_number, read_other_names
from fieldsex.parsing.words import find_element, parse_side

_BONE_OF_INITIALS = {"f": "femur", "h": "humerus", "r": "radius", "u": "ulna", "t": "tibia", "fi": "fibula"}
_BONE_OF_INITIALS |= {"fe": "femur", "hu": "humerus", "ra": "radius", "ul": "ulna", "ti": "tibia", "cl": "clavicle"}
_SIZE_WORDS = {"length", "breadth", "height", "thickness", "diameter", "circumference"}
_NUMBER_WORDS = {"n", "no", "nr", "num", "numero", "nummer", "number", "id", "de", "g", "gr"}
_WORDS_FOR_SIDE = ("side", "seite", "cote", "lato", "lado")
_MONTHS = re.compile(r" ?\b(mois|mes[ei]s?|monate?)$", re.IGNORECASE)
_YEARS = re.compile(r" ?\b(ans?|años|anos|anni|jahre?|j)\.?$", re.IGNORECASE)
_SOURCES_OF_SEX = (
    ("molecular", re.compile(r"dna|adn|peptid|genet", re.IGNORECASE)),
    ("morphology", re.compile(r"pelvi|skull|crani|morph|morf|osteo|becken|cox|estim|\best\b", re.IGNORECASE)),
)
_BONE_ONLY_SCORE = 0.55  # for a length of which only the bone is named, so that the values must decide


@cache
def _index_all_spellings() -> dict[str, str]:
    words = load_header_words()
    known = {word: word for wording in list_wordings() for word in wording.allowed}
    return known | index_spellings(words["english"]) | index_spellings(words["other"])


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
    """Return the side that a word, or a phrase such as "Lado derecho", may mean, or a blank."""
    word = " ".join(word for word in split_header(text) if word not in _WORDS_FOR_SIDE)
    return parse_side(word) or ("" if word.isdigit() else guess_code("side", word))


def guess_code(role: str, text: str) -> str:
    """Return what a cell of this field may mean, or a blank."""
    words = split_header(text)
    if role == "element":
        return _guess_element(words) if words else ""
    if role == "age" and (months := _MONTHS.sub(" months", text)) != text:
        return months if age_span(months) else ""
    if role == "age" and (years := _YEARS.sub("", text)) != text:
        return years if age_span(years) else ""
    return index_spellings(load_header_words()["codes"].get(role, {})).get(" ".join(words), "")


def _guess_element(words: list[str]) -> str:
    """Return a bone, with its landmark if the words have one: "Rad head" is radius head, and "Dens" is axis dens."""
    translated = " ".join(translate_words(words, _index_all_spellings()))
    if parse_bone(translated):
        return translated
    owners = [element.name for element in ELEMENTS.values() if "_".join(words) in element.landmarks]
    if len(owners) == 1:
        return f"{owners[0]} {' '.join(words)}"
    begun = match_elements(tuple(words))
    return _BONE_OF_INITIALS.get("".join(words)) or (begun[0] if len(begun) == 1 else guess_bone(" ".join(words)))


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
    roles = [spellings[match[0]] for match in sorted(matches, key=lambda match: -match[1])]
    if roles[:1] == ["sex"] and any(spellings.get(word) == "grave_goods" for word in split_header(text)):
        return ["individual_grave_goods"]  # as in "Sesso (corredo)"
    if roles[:1] == ["sex"] and (source := next((role for role, words in _SOURCES_OF_SEX if words.search(text)), "")):
        return [source]
    return list(dict.fromkeys(roles))


def _take_side(words: list[str]) -> tuple[list[str], str]:
    """Return the words without their side, and that side. One letter is a side only at an end or after the bone."""
    for index in reversed(range(len(words))):
        word = words[index]
        is_at_end = index == len(words) - 1 or (index == 0 and word in ("l", "r"))
        follows_bone = index > 0 and guess_bone(words[index - 1]) and _translate(words) & _SIZE_WORDS
        if (
            len(words) > 1
            and (is_at_end or (follows_bone and word != "der") or word not in ("der", "l") and len(word) > 1)
            and (side := guess_side(word))
        ):
            return [word for word in words[:index] + words[index + 1 :] if word not in _WORDS_FOR_SIDE], side
    return words, ""


def guess_measurements(text: str, bone: str = "") -> tuple[dict[str, float], str]:
    """Return the measurements that a header may mean, each with a score from 0 to 1, and the header's side.

    `bone` is the one that the sheet is about, if any.
    """
    words = split_header(text)[:20]
    if words[-2:] == ["max", "l"]:  # a length, and not a side
        words[-1] = "length"
    elif "l" in words and any(parse_side(word) for word in words if word != "l"):
        words[words.index("l")] = "length"
    words, side = _take_side(words)
    translated = _translate(words)
    code = "".join(words)
    by_initials = re.fullmatch(r"([a-z]{1,2})(?:m?[0-9]{1,2}[a-c]?)", code) or re.fullmatch(
        r"([fhrut])[a-z]{1,3}", code
    )
    named = _find_bone(translated) or (_BONE_OF_INITIALS.get(by_initials[1], "") if by_initials else "")
    if by_initials and not _find_bone(translated) and code.isalpha() and len(code) == 2 and code[1] != "l":
        named = ""  # two letters say too little
    bone = named or bone
    scores = _score_wordings(translated | (list_bone_words(bone) if bone else set()), bone, bool(named))
    if named and by_initials:  # FL, HHD: the letters are the initials of the title
        for key, kind in MEASUREMENT_TYPES.items():
            initials = "".join(word[0] for word in split_header(kind.title)) if kind.element == bone else ""
            if initials and kind.usual and code in (initials, f"{initials[0]}m{initials[1:]}"):
                scores[key] = 0.6
    scores |= dict.fromkeys(list_by_brothwell_code(code), 1)
    if number := re.search(r"(?<![0-9])[0-9]{1,2}[a-c]?$", code):
        scores |= dict.fromkeys(list_by_martin_number(bone, number[0]), 0.95)
    for key, score in _score_translations(" ".join(words)).items():
        if bone in ("", MEASUREMENT_TYPES[key].element):
            scores[key] = max(scores.get(key, 0), score)
    if scores.get("tibia_length", 0) > 0.9:  # what many call the greatest length
        scores["tibia_condylomalleolar_length"] = max(scores.get("tibia_condylomalleolar_length", 0), 0.85)
    return scores, side


def _score_wordings(words: frozenset[str], bone: str, is_bone_named: bool) -> dict[str, float]:
    """Score each measurement by how many of its words the header has, and how many of the header's it explains."""
    scores: dict[str, float] = {}
    bone_words = list_bone_words(bone) if bone else frozenset()
    unknown = [word for word in words if word not in _index_all_spellings() and word.isalpha() and len(word) > 1]
    for key, required, allowed in list_wordings():
        kind = MEASUREMENT_TYPES[key]
        if bone and kind.element != bone:
            continue
        wanted = required - bone_words - ({"ferembach", *list_bone_words(kind.element)} if kind.is_score else set())
        completed = {short: full for short in unknown for full in sorted(allowed) if full.startswith(short)}
        own = {completed.get(word, word) for word in words} - bone_words
        shared = own & wanted
        if shared and (bone or not shared <= _SIZE_WORDS | {"max", "min"}):
            score = 0.6 * len(shared) / len(wanted) + 0.4 * len(own & allowed) / len(own)
            if own & _SIZE_WORDS and not own & allowed & _SIZE_WORDS:  # a circumference is not a diameter
                score -= 0.3
            scores[key] = max(scores.get(key, 0), score)
        elif is_bone_named and not own and key in (f"{bone}_length", f"{bone}_diaphysis_length"):
            scores[key] = _BONE_ONLY_SCORE
    return scores


@cache
def _index_translations() -> dict[str, str]:
    languages = ("german", "french", "italian", "spanish")
    rows = read_other_names()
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
