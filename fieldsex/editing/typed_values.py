"""Parse single typed values, in the same way on the entry line and in forms."""

import re
from typing import Any

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.errors import FieldsexError
from fieldsex.formatting import clean_label
from fieldsex.parsing.ages import ANY_AGE, age_span
from fieldsex.parsing.bones import join_with_or, parse_choice
from fieldsex.records.burial import Burial, Fragment, Measurement, Status
from fieldsex.records.fields import Field, list_fields
from fieldsex.records.observations import find_scale, parse_observation

STATUS_WORDS: dict[str, Status] = {
    "est": "estimated",
    "estimated": "estimated",
    "confirmed": "confirmed",
    "path": "pathological",
    "pathological": "pathological",
}


def list_editable_fields(record_type: type) -> dict[str, Field]:
    """Return the fields of a record that users fill in, by name."""
    return {name: field for name, field in list_fields(record_type).items() if not field.internal}


def parse_field(field: Field, text: str) -> Any:
    """Parse a field's value. Where it has only a few values, the first letters of one are enough."""
    if text.strip() and field.scale.options and field.scale.read(text.strip()) is None:
        text = parse_choice(text, field.scale.options)
    return field.parse(text)


def parse_measurement(text: str, key: str) -> Measurement:
    """Parse a measurement or a score, which a status word such as `est` may follow."""
    text = text.strip()
    before, _, last_word = text.rpartition(" ")
    stated_status = STATUS_WORDS.get(last_word.casefold())
    value, status = parse_observation(before if stated_status else text, key) or (None, "unreadable")
    if find_scale(key).accepts(value):
        return Measurement(key, value, stated_status or status)
    kind = MEASUREMENT_TYPES[key]
    if kind.is_score:
        options = join_with_or(find_scale(key).options, 12)
        raise FieldsexError(f"“{text}” is not a score of the {kind.name}.", f"Type {options}.")
    in_unit = " of mm" if kind.unit == "mm" else ""
    raise FieldsexError(f"“{text}” is not a measurement.", f"Type a number{in_unit}, such as 17.5 or 17,5.")


def is_age_word(word: str) -> bool:
    """Say whether a word such as `child` is an age by itself. Numbers and initials could be something else."""
    return len(word) > 3 and not re.search(r"\d", word) and age_span(word) not in (None, ANY_AGE)


def find_numbered_fragment(burial: Burial, text: str) -> Fragment:
    """Return the one fragment with this number, or raise an error that lists the numbers."""
    matches = _match_number(burial, text)
    if len(matches) == 1:
        return matches[0]
    numbers = [fragment.number for fragment in matches or burial.fragments[::-1] if fragment.number]
    remedy = f"There is {join_with_or(numbers)}." if numbers else "There is none."
    raise FieldsexError(f"Which fragment is {text}?", remedy)


def _match_number(burial: Burial, text: str) -> list[Fragment]:
    """The laptop's letters before a number may be left out, so `12` matches `ABCD12`."""
    typed = text.lstrip("#").casefold()
    numbered = [(fragment.number.casefold(), fragment) for fragment in burial.fragments if fragment.number and typed]
    return [fragment for number, fragment in numbered if number == typed] or [
        fragment for number, fragment in numbered if number.endswith(typed) and number.removesuffix(typed).isalpha()
    ]


def parse_refit(text: str, burial: Burial, element: str) -> str:
    """Return the full number of the fragment that a piece joins, or else the text as a tag that the pieces share."""
    text = clean_label(text)
    if not _match_number(burial, text) and not text.lstrip("#").isdigit():
        return text
    other = find_numbered_fragment(burial, text)
    if other.element != element:
        raise FieldsexError(f"The {other.name} is no {ELEMENTS[element].name}.", "Only pieces of one bone can refit.")
    return other.number
