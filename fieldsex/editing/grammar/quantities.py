"""Numbers with their units, such as `41.8cm` and `1,2kg`."""

import re

from fieldsex.parsing.numbers import may_be_thousands

NUMBER = re.compile(r"\(?[+-]?\.?\d[\d.,]*(?:[cm]?m)?[)*]?(?:mm[24²⁴]?|cm|m|°)?")  # a measurement's value
_SIZES = {"mm": ("length", 1), "cm": ("length", 10), "m": ("length", 1000), "g": ("mass", 1), "kg": ("mass", 1000)}


def convert(word: str, unit: str) -> str:
    """Write a number such as "41.8cm" in another unit. Any other word is returned as it is."""
    match = re.fullmatch(r"(\(?)(\d*[.,]?\d+)([)*]?)([a-z]+)(\)?)", word)
    if not match or match[4] == unit or match[4] not in _SIZES or unit not in _SIZES:
        return word
    (kind, size), (wanted_kind, wanted_size) = _SIZES[match[4]], _SIZES[unit]
    if kind != wanted_kind or (size < wanted_size and may_be_thousands(match[2])):
        return word
    value = float(match[2].replace(",", ".")) * size / wanted_size
    return f"{match[1]}{value:.10g}{match[3]}{match[5]}"
