"""The condition, age, bone and side that a user gives for a whole file. Each is blank where none is given."""

from collections.abc import Callable
from typing import cast

from fieldsex.anatomy import LONG_BONES, Side
from fieldsex.errors import FieldsexError
from fieldsex.parsing.ages import age_span
from fieldsex.parsing.words import find_element, parse_condition, parse_side


def parse_condition_option(text: str) -> str:
    """Read --condition."""
    return _parse_option(text, parse_condition, "condition", "unburnt, charred or calcined")


def parse_age_option(text: str) -> str:
    """Check --age, and return it as it was typed."""
    if age_span(text) is None:
        raise FieldsexError(f"“{text}” is not an age.", "Give a class, such as adult or child, or years: 30-40, 18+.")
    return text.strip()


def parse_bone_options(element: str, side: str) -> tuple[str, Side]:
    """Read --element and --side, which describe a scan or a table of scans."""
    bone = _parse_option(element, _find_long_bone, "bone that can be scanned", "one of " + ", ".join(LONG_BONES))
    return bone, cast(Side, _parse_option(side, parse_side, "side", "left or right"))


def _find_long_bone(text: str) -> str | None:
    return element if (element := find_element(text)) in LONG_BONES else None


def _parse_option(text: str, parse: Callable[[str], str | None], kind: str, choices: str) -> str:
    if text and not parse(text):
        raise FieldsexError(f"“{text}” is not a {kind}.", f"Give {choices}.")
    return parse(text) or ""
