"""What typed text means, in a table's cell or on the entry line.

Each word parser gives "" for a blank and None for text that it does not understand: it never guesses.
"""

import re
from functools import cache

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.parsing.profiles import list_aliases

MISSING_MARKS = frozenset({"", "-", "--", "–", "—", "na", "n/a", "n.a.", "n.o.", "n.r.", "nil"})
SIDE_SPELLINGS = {
    "left": "left|lt|l|sin|sinister|sinistra|sinistro|sx|links|li|gauche|izq",
    "right": "right|rt|r|dex|dext|dexter|dextra|destro|dx|rechts|re|droit|der",
}
_UNKNOWN_MARKS = MISSING_MARKS | {"?", "u", "unknown", "indet", "indet.", "indeterminate", "undetermined"}

_YES_NO = dict.fromkeys(("yes", "y", "true", "1", "x"), True) | dict.fromkeys(("no", "n", "false", "0"), False)
_HUMAN = re.compile(
    r"(modern)?humans?(bones?|remains)?|h(omo)?s(apiens)*|homo(sp)?|hs|mensch|humaine?|h?uman[oa]|uomo|homme"
)


def normalise_name(text: str) -> str:
    """Remove case, spaces and punctuation, so that names can be compared."""
    return "".join(filter(str.isalnum, text.casefold()))


def _index_spellings(words: dict[str, str]) -> dict[str, str]:
    """Turn {"left": "l|sin"} into {"l": "left", "sin": "left"}."""
    return {spelling: word for word, listed in words.items() for spelling in listed.split("|")}


_SIDES = _index_spellings(SIDE_SPELLINGS | {"": "unsided|midline|axial|unpaired|none"})
_CONDITIONS = _index_spellings(
    {
        "unburnt": "unburnt|unburned|notburnt|uncremated|inhumed|inhumation",
        "charred": "charred|carbonised|carbonized",
        "calcined": "calcined|calcinated|cremated|cremation",
    }
)
_RITES = _index_spellings(
    {
        "cremation": "cremation|cremated|cremationburial|crem",
        "inhumation": "inhumation|inhumed|inhumationburial|inh",
        "disarticulated": "disarticulated|disarticulatedbone|ossuary|charnel|charnelpit",
    }
)
_SEXES = _index_spellings({"M": "m|male|man|männlich|♂", "F": "f|female|woman|weiblich|♀"})


def _look_up(text: str, words: dict[str, str]) -> str | None:
    """Return the word that the text spells. A question mark counts, so "L?" is not read as left."""
    text = text.strip().casefold()
    return "" if text in _UNKNOWN_MARKS else words.get(re.sub(r"[\s._-]", "", text))


def parse_side(text: str) -> str | None:
    """Return "left" or "right"."""
    return _look_up(text, _SIDES)


def parse_condition(text: str) -> str | None:
    """Return "unburnt", "charred" or "calcined". "Burnt" is not understood, as it may be either of two."""
    return _look_up(text, _CONDITIONS)


def parse_rite(text: str) -> str | None:
    """Return "cremation", "inhumation" or "disarticulated"."""
    return _look_up(text, _RITES)


def parse_sex(text: str) -> str | None:
    """Return "M" or "F" for a plain male or female. `parse_sex_word` also reads doubt."""
    return _look_up(text, _SEXES)


def parse_sex_word(text: str) -> str | None:
    """Read a sex with its doubt, such as "F?" or "?male", or "ambiguous"."""
    word = text.strip().casefold()
    if word in ("?", "indet", "indet.", "indeterminate", "ambiguous"):
        return "ambiguous"
    if word == "not assessable":
        return word
    sex = parse_sex(word.replace("?", ""))
    return sex + "?" * word.count("?") if sex and word.count("?") <= 2 else None


def parse_yes_no(text: str) -> bool | None:
    return _YES_NO.get(text.strip().casefold())


def parse_species(text: str) -> str:
    """Return the species of an animal bone as it was typed. Human bone has none."""
    is_human = text.strip().casefold() in MISSING_MARKS or ("?" not in text and _HUMAN.fullmatch(normalise_name(text)))
    return "" if is_human else text.strip()


@cache
def _index_elements() -> dict[str, str]:
    return {
        normalise_name(name): key for key, element in ELEMENTS.items() for name in (*element.aliases, element.name, key)
    }


@cache
def _index_measurements() -> dict[str, str]:
    return {
        normalise_name(name): key
        for key, kind in MEASUREMENT_TYPES.items()
        for name in (kind.title, *kind.aliases, *list_aliases(key), key)
    }


def find_element(text: str) -> str | None:
    """Return the key of the bone with this key, name or alias."""
    if text.strip().casefold() in MISSING_MARKS:
        return ""
    if re.search(r"\?|[0-9]\W+[0-9]", text):  # "femur?" is in doubt, and "rib 1-2" is not rib 12
        return None
    return _index_elements().get(normalise_name(text))


def find_measurement(text: str) -> str | None:
    """Return the key of the measurement with this key, title or alias."""
    return _index_measurements().get(normalise_name(text)) if text.strip() else ""
