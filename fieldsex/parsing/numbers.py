"""Numbers as people type them: with a decimal comma, a unit, or brackets for an estimate."""

import math
import re
from functools import cache, lru_cache

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.formatting import clean_label
from fieldsex.parsing.words import MISSING_MARKS

_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?P<mark>[.,' ’])[0-9]{3}(?:(?!(?P=mark))[.,][0-9]+)?")
_NUMBER = r"[+-]?(?:[0-9][0-9.,' ]*|[.,][0-9]+)(?:e[+-]?[0-9]{1,3})?"
_GROUPED = re.compile(r"(?P<whole>[+-]?[1-9][0-9]{0,2}(?P<mark>[.,' ])[0-9]{3})(?:(?!(?P=mark))[.,](?P<part>[0-9]+))?")
_PLAIN = str.maketrans("−’０１２３４５６７８９．，", "-'0123456789.,")
_UNITS = {"mm": "mm", "mm²": r"mm\^?[2²]", "mm⁴": r"mm\^?[4⁴]", "°": "°|deg", "": ""}
# No adult's area or moment is this small, so below it "42,804" and "42.804" can only be thousands.
_LEAST = {"mm²": 10, "mm⁴": 200}


def parse_value(text: str, key: str) -> tuple[float | None, str] | None:
    """None where the measurement is missing; else its value and "exact" or "estimated", or (None, "unreadable")."""
    measure = MEASUREMENT_TYPES[key]
    return _value(text, measure.unit, measure.signed)


@lru_cache(maxsize=1 << 16)
def _value(text: str, unit: str, signed: bool) -> tuple[float | None, str] | None:
    text = clean_label(text).casefold().translate(_PLAIN)
    if text in MISSING_MARKS:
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


def parse_grams(text: str) -> float | None:
    """A weight or a length, where zero is zero. None where it is no number, or where "1,234" may be either of two."""
    number = re.sub(r" ?(g|mm)$", "", text.casefold())
    if may_be_thousands(number):
        return None
    if grouped := _THOUSANDS.fullmatch(number):
        number = number.replace(grouped["mark"], "")
    return float(number.replace(",", ".")) if re.fullmatch(r"[0-9]{1,9}([.,][0-9]+)?", number) else None


def may_be_thousands(text: str) -> bool:
    """Say whether the mark may part thousands as well as decimals, as in "12,500"."""
    return bool(re.fullmatch(r"[1-9][0-9]{0,2}[.,][0-9]{3} ?(g|mm)?", text.casefold()))


def parse_amount(text: str, unit: str = "") -> float | None:
    """Read an amount that its unit may follow. None where it is no clear number."""
    number = text.casefold().strip().removesuffix(unit.casefold()).strip("+ ")
    return parse_grams(number) if number[-1:].isdigit() else None
