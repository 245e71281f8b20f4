"""Ages as people write them, read as a run of age classes."""

import re
from functools import lru_cache

CLASSES = ("perinate", "infant", "child", "adolescent", "adult")
_STARTS = (0.0, 0.1, 3.0, 12.0, 18.0)  # the age in years at which each class begins

Span = tuple[int, int]  # the youngest and the oldest class that fit, as places in CLASSES
ADULT: Span = (4, 4)
NON_ADULT: Span = (0, 3)
ANY_AGE: Span = (0, 4)

_WORDS: dict[str, Span] = {
    r"perinat(e|al)|f(o|oe|e)?etus|f(o)?etal|neonat(e|al|us)|newborn": (0, 0),
    r"infant|baby": (1, 1),
    r"infans( i| 1)?": (1, 2),
    r"child|infans (ii|2)": (2, 2),
    r"adolescent|juvenis|teen(ager)?": (3, 3),
    r"(non|sub) ?adult|juvenile|immature": NON_ADULT,
    r"((young|younger|prime|middle|middle aged|mid|mature|old|older|elderly) )?adult(us|s)?|ad|"
    r"matur(e|us)?|senil(e|is)?|elderly|middle aged": ADULT,
}
_UNITS = {"d": 1 / 365, "w": 1 / 52, "m": 1 / 12}
_YEARS = re.compile(
    r"(?:ca?\.? ?|~ ?)?(?P<bound>[<>]=?|[≤≥]|under|over)? ?(?P<low>\d{1,3}(?:[.,]\d+)?)"
    r"(?: ?(?:-|–|—|to) ?(?P<high>\d{1,3}(?:[.,]\d+)?))? ?(?P<plus>\+)? ?"
    r"(?P<unit>y|yrs?|years?|a|m|mo|mths?|months?|w|wks?|weeks?|d|days?)?\.?(?: old)? ?(?P<plus_after>\+)?"
)
_UNKNOWN = {"", "-", "?", "na", "n/a", "nil", "unknown", "indet", "indet.", "indeterminate"}


@lru_cache(maxsize=4096)
def age_span(text: str) -> Span | None:
    """The classes that an age allows: ANY_AGE when none is given, None when it cannot be read."""
    text = " ".join(text.casefold().split())
    if text in _UNKNOWN:
        return ANY_AGE
    if bracketed := re.fullmatch(r"([^(]+)\((.+)\)", text):  # "young adult (20-35)"
        return age_span(bracketed[2]) or age_span(bracketed[1])
    words = re.sub(r"[-_ ]+", " ", text)
    for pattern, span in _WORDS.items():
        if re.fullmatch(pattern, words):
            return span
    match = _YEARS.fullmatch(text)
    if not match:
        return None
    unit = _UNITS.get((match["unit"] or "y")[0], 1.0)
    low, high = (float(number.replace(",", ".")) * unit for number in (match["low"], match["high"] or match["low"]))
    if not low <= high <= 125:
        return None
    if unit == _UNITS["w"] and low >= 20 * unit:  # weeks of gestation
        return 0, 0
    if match["plus"] or match["plus_after"] or match["bound"] in (">", ">=", "≥", "over"):
        high = 125
    elif match["bound"]:
        low = 0
    # A range ends before its upper bound: 12-18 is an adolescent.
    return _class_at(low), _class_at(max(low, high - 1e-9))


def _class_at(years: float) -> int:
    return sum(years >= start for start in _STARTS) - 1


def age_name(span: Span) -> str:
    """The name of a run of classes; blank for any age."""
    if span in (ANY_AGE, NON_ADULT):
        return "" if span == ANY_AGE else "non-adult"
    return CLASSES[span[0]] if span[0] == span[1] else f"{CLASSES[span[0]]} to {CLASSES[span[1]]}"
