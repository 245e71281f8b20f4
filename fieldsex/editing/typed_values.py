"""Single typed values, read the same way on the entry line and in the forms."""

import re

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.errors import FieldsexError
from fieldsex.formatting import clean_label
from fieldsex.parsing.ages import ANY_AGE, age_span
from fieldsex.parsing.bones import join_with_or, parse_choice
from fieldsex.parsing.numbers import parse_grams, parse_value
from fieldsex.records.burial import Burial, Fragment, Measurement, Status
from fieldsex.reports.weights import BODY_REGIONS, SIEVE_FRACTIONS
from fieldsex.results import AMBIGUOUS, MIXED, RESULT_WORDS

STATUS_WORDS: dict[str, Status] = {"est": "estimated", "estimated": "estimated", "confirmed": "confirmed"}
STATUS_WORDS |= {"path": "pathological", "pathological": "pathological"}
SEX_WORDS = tuple(word for word in RESULT_WORDS if word != MIXED)
EVIDENCE = {
    "morphology": "sex from morphology",
    "molecular": "sex from DNA or peptides",
    "grave_goods": "gender from grave goods",
    "sex": "sex in an imported table",
    "conclusion": "conclusion",
}
WEIGHTS = {name: (label.lower(), "g") for name, label in (SIEVE_FRACTIONS | BODY_REGIONS).items()}
WEIGHTS |= {"longest_fragment": ("longest fragment", "mm")}


def read_take(text: str, key: str) -> Measurement:
    """A value, which a word such as `est` may follow."""
    number, _, word = text.strip().rpartition(" ")
    status = STATUS_WORDS.get(word.casefold())
    value, read = parse_value(number if status else text, key) or (None, "")
    if value is None or (value <= 0 and not MEASUREMENT_TYPES[key].signed):
        raise FieldsexError(f"“{text.strip()}” is not a measurement.", "Type a number, such as 17.5 or 17,5.")
    return Measurement(key, value, status or read)  # type: ignore[arg-type]


def read_amount(text: str, unit: str = "g") -> float | None:
    """A weight, a length or a share. Blank is None, and zero is zero."""
    if not text.strip():
        return None
    number = text.casefold().strip().removesuffix(unit).strip("+ ")
    if (amount := parse_grams(number)) is None or not number[-1].isdigit():
        raise FieldsexError(f"“{text.strip()}” is not a clear amount.", f"Type it in {unit}, such as 1250 or 12.5.")
    return amount


def is_age_word(word: str) -> bool:
    """Such as `child`, which needs no `age` before it. Figures and initials do, as they may be something else."""
    return len(word) > 3 and not re.search(r"\d", word) and age_span(word) not in (None, ANY_AGE)


def read_age(text: str) -> str:
    if age_span(text) is None:
        raise FieldsexError(f"“{text}” is not an age.", "Type adult, adolescent, child, infant or perinate, or 30-40.")
    return text.strip()


def read_sex(text: str) -> str:
    word = text.strip().casefold()
    spelt = re.sub(r"^(\?+)([mf])$", r"\2\1", word.replace("female", "f").replace("male", "m").replace(" ", ""))
    if spelt in ("m", "m?", "m??", "f", "f?", "f??"):
        return spelt.upper()
    return AMBIGUOUS if word in ("?", "indet", "indeterminate") else parse_choice(text, SEX_WORDS)


def numbered(burial: Burial, text: str) -> Fragment:
    """The fragment with this number, whose laptop's letters may be left out."""
    found = _numbered(burial, text)
    if len(found) != 1:
        numbers = [fragment.number for fragment in found or burial.fragments[::-1] if fragment.number]
        raise FieldsexError(
            f"Which fragment is {text}?", f"There is {join_with_or(numbers)}." if numbers else "There is none."
        )
    return found[0]


def _numbered(burial: Burial, text: str) -> list[Fragment]:
    typed = text.lstrip("#").casefold()
    numbers = [(fragment.number.casefold(), fragment) for fragment in burial.fragments if fragment.number and typed]
    exact = [fragment for number, fragment in numbers if number == typed]
    return exact or [f for number, f in numbers if number.endswith(typed) and number.removesuffix(typed).isalpha()]


def read_refit(text: str, burial: Burial, element: str) -> str:
    """A fragment's number in full, or a tag that the joining pieces share."""
    text = clean_label(text)
    if not _numbered(burial, text) and not text.lstrip("#").isdigit():
        return text
    other = numbered(burial, text)
    if other.element != element:
        raise FieldsexError(f"The {other.name} is no {ELEMENTS[element].name}.", "Only pieces of one bone can refit.")
    return other.number
