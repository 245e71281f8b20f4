"""What typed text means, in a table's cell or on the entry line.

Each word parser gives "" for a blank and None for text that it does not understand: it never guesses.
"""

import math
import re
from functools import cache, lru_cache

from fieldsex.anatomy import ELEMENTS, MEASURES
from fieldsex.words import clean_label

MISSING = frozenset({"", "-", "--", "–", "—", "na", "n/a", "n.a.", "nil"})
SIDES = {
    "left": "left|lt|l|sin|sinister|sinistra|sinistro|sx|links|li|gauche|izq",
    "right": "right|rt|r|dex|dext|dexter|dextra|destro|dx|rechts|re|droit|der",
}
_UNKNOWN = MISSING | {"?", "u", "unknown", "indet", "indet.", "indeterminate", "undetermined"}

_NUMBER = r"[+-]?(?:[0-9][0-9.,' ]*|[.,][0-9]+)(?:e[+-]?[0-9]{1,3})?"
_GROUPED = re.compile(r"(?P<whole>[+-]?[1-9][0-9]{0,2}(?P<mark>[.,' ])[0-9]{3})(?:(?!(?P=mark))[.,](?P<part>[0-9]+))?")
_PLAIN = str.maketrans("−’０１２３４５６７８９．，", "-'0123456789.,")
_UNITS = {"mm": "mm", "mm²": r"mm\^?[2²]", "mm⁴": r"mm\^?[4⁴]", "°": "°|deg", "": ""}
# No adult's area or moment is this small, so below it "42,804" and "42.804" can only be thousands.
_LEAST = {"mm²": 10, "mm⁴": 200}


def fold(text: str) -> str:
    """Text without its case, spaces and punctuation, for comparing names."""
    return "".join(filter(str.isalnum, text.casefold()))


def parse_value(text: str, key: str) -> tuple[float | None, str] | None:
    """None where the measurement is missing; else its value and "exact" or "estimated", or (None, "unreadable")."""
    measure = MEASURES[key]
    return _value(text, measure.unit, measure.signed)


@lru_cache(maxsize=1 << 16)
def _value(text: str, unit: str, signed: bool) -> tuple[float | None, str] | None:
    text = clean_label(text).casefold().translate(_PLAIN)
    if text in MISSING:
        return None
    found = _spelling(unit).fullmatch(text) if len(text) < 60 else None
    value = _number(found["number"].strip(), unit, signed) if found else None
    if found is None or value is None:
        return None, "unreadable"
    if value == 0 and not signed:
        return None
    return value, "estimated" if found["open"] or found["about"] or found["star"] or found["last"] else "exact"


@cache
def _spelling(unit: str) -> re.Pattern[str]:
    named = rf" ?(?:{_UNITS[unit]})? ?"
    return re.compile(
        rf"(?P<open>\( ?)?(?P<about>[~≈] ?)?(?P<number>{_NUMBER})(?P<star>\*)?{named}(?(open)\){named})(?P<last>\*)?"
    )


def _number(text: str, unit: str, signed: bool) -> float | None:
    if grouped := _GROUPED.fullmatch(text):
        whole = float(grouped["whole"].replace(grouped["mark"], "") + "." + (grouped["part"] or "0"))
        if unit in _LEAST and (grouped["part"] or grouped["mark"] in "' "):
            return whole
        if signed and unit in _LEAST and grouped["mark"] == ",":
            return None  # a product moment of -1,826 may be either
        if not signed and abs(whole) < 1000 * _LEAST.get(unit, 0):
            return whole
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _spellings(words: dict[str, str]) -> dict[str, str]:
    return {spelling: word for word, listed in words.items() for spelling in listed.split("|")}


_SIDES = _spellings(SIDES | {"": "unsided|midline|axial|unpaired|none"})
_CONDITIONS = _spellings(
    {
        "unburnt": "unburnt|unburned|notburnt|uncremated|inhumed|inhumation",
        "charred": "charred|carbonised|carbonized",
        "calcined": "calcined|calcinated|cremated|cremation",
    }
)
_RITES = _spellings(
    {
        "cremation": "cremation|cremated|cremationburial|crem",
        "inhumation": "inhumation|inhumed|inhumationburial|inh",
        "disarticulated": "disarticulated|disarticulatedbone|ossuary|charnel",
    }
)
_SEXES = _spellings({"M": "m|male|man|männlich|♂", "F": "f|female|woman|weiblich|♀"})


def _word(text: str, words: dict[str, str]) -> str | None:
    """A question mark is kept, so that "L?" and "M?" are not read as plain."""
    text = text.strip().casefold()
    return "" if text in _UNKNOWN else words.get(re.sub(r"[\s._-]", "", text))


def parse_side(text: str) -> str | None:
    return _word(text, _SIDES)


def parse_condition(text: str) -> str | None:
    """ "Burnt" is not understood: it may be charred or calcined."""
    return _word(text, _CONDITIONS)


def parse_rite(text: str) -> str | None:
    return _word(text, _RITES)


def parse_sex(text: str) -> str | None:
    """Only a plain male or female gives "M" or "F"."""
    return _word(text, _SEXES)


@cache
def _element_names() -> dict[str, str]:
    return {fold(name): key for key, element in ELEMENTS.items() for name in (*element.aliases, element.name, key)}


@cache
def _measure_names() -> dict[str, str]:
    return {fold(name): key for key, measure in MEASURES.items() for name in (measure.title, *measure.aliases, key)}


def find_element(text: str) -> str | None:
    """The key of the bone with this key, name or alias."""
    if text.strip().casefold() in MISSING:
        return ""
    return None if re.search(r"\?|[0-9]\W+[0-9]", text) else _element_names().get(fold(text))  # "rib 1-2" is no rib 12


def find_measure(text: str) -> str | None:
    """The key of the measurement with this key, title or alias."""
    return _measure_names().get(fold(text)) if text.strip() else ""
