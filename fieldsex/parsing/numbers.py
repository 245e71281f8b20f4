"""Numbers as people type them: with a decimal comma, a unit, or brackets for an estimate."""

import math
import re
from functools import cache, lru_cache

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.formatting import clean_label
from fieldsex.parsing.words import MISSING_MARKS

_GROUPED_AMOUNT = re.compile(r"[1-9][0-9]{0,2}(?P<mark>[.,' ’])[0-9]{3}(?:(?!(?P=mark))[.,][0-9]+)?")
_NUMBER = r"[+-]?(?:[0-9][0-9.,' ]*|[.,][0-9]+)(?:e[+-]?[0-9]{1,3})?"
_GROUPED_VALUE = re.compile(
    r"(?P<whole>[+-]?[1-9][0-9]{0,2}(?P<mark>[.,' ])[0-9]{3})(?:(?!(?P=mark))[.,](?P<part>[0-9]+))?"
)
_TO_ASCII = str.maketrans("−’０１２３４５６７８９．，", "-'0123456789.,")
_UNIT_PATTERNS = {"mm": "mm", "mm²": r"mm\^?[2²]", "mm⁴": r"mm\^?[4⁴]", "°": "°|deg", "": ""}
# No adult's area or moment is this small, so below it "42,804" and "42.804" can only be thousands.
_SMALLEST_VALUE = {"mm²": 10, "mm⁴": 200}


def parse_value(text: str, key: str) -> tuple[float | None, str] | None:
    """Read a measurement as its value and "exact" or "estimated", or as (None, "unreadable"). None is missing."""
    kind = MEASUREMENT_TYPES[key]
    return _parse_in_unit(text, kind.unit, kind.signed)


@lru_cache(maxsize=1 << 16)
def _parse_in_unit(text: str, unit: str, signed: bool) -> tuple[float | None, str] | None:
    text = clean_label(text).casefold().translate(_TO_ASCII)
    if text in MISSING_MARKS:
        return None
    match = _compile_value_pattern(unit).fullmatch(text) if len(text) < 60 else None
    value = _parse_number(match["number"].strip(), unit, signed) if match else None
    if match is None or value is None:
        return None, "unreadable"
    if value == 0 and not signed:
        return None
    return value, "estimated" if match["open"] or match["about"] or match["star"] or match["last"] else "exact"


@cache
def _compile_value_pattern(unit: str) -> re.Pattern[str]:
    """Match a number with its unit, and with any brackets, tilde or star that mark it as an estimate."""
    unit_pattern = rf" ?(?:{_UNIT_PATTERNS[unit]})? ?"
    return re.compile(
        rf"(?P<open>\( ?)?(?P<about>[~≈] ?)?(?P<number>{_NUMBER})(?P<star>\*)?"
        rf"{unit_pattern}(?(open)\){unit_pattern})(?P<last>\*)?"
    )


def _parse_number(text: str, unit: str, signed: bool) -> float | None:
    """Read digits in which a comma or a point may mark decimals or, in large units, thousands."""
    if grouped := _GROUPED_VALUE.fullmatch(text):
        whole = float(grouped["whole"].replace(grouped["mark"], "") + "." + (grouped["part"] or "0"))
        if unit in _SMALLEST_VALUE and (grouped["part"] or grouped["mark"] in "' "):
            return whole
        if signed and unit in _SMALLEST_VALUE and grouped["mark"] == ",":
            return None  # a product moment of -1,826 may be either
        if not signed and abs(whole) < 1000 * _SMALLEST_VALUE.get(unit, 0):
            return whole
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def parse_grams(text: str) -> float | None:
    """Read a weight or a length, where zero is zero. Return None for no number, and for an ambiguous "1,234"."""
    number = re.sub(r" ?(g|mm)$", "", text.casefold())
    if may_be_thousands(number):
        return None
    if grouped := _GROUPED_AMOUNT.fullmatch(number):
        number = number.replace(grouped["mark"], "")
    return float(number.replace(",", ".")) if re.fullmatch(r"[0-9]{1,9}([.,][0-9]+)?", number) else None


def may_be_thousands(text: str) -> bool:
    """Say whether the mark may separate thousands as well as decimals, as in "12,500"."""
    return bool(re.fullmatch(r"[1-9][0-9]{0,2}[.,][0-9]{3} ?(g|mm)?", text.casefold()))


def parse_amount(text: str, unit: str = "") -> float | None:
    """Read an amount that its unit may follow. None where it is no clear number."""
    number = text.casefold().strip().removesuffix(unit.casefold()).strip("+ ")
    return parse_grams(number) if number[-1:].isdigit() else None
