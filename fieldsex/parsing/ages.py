"""Ages as people write them, read as a run of age classes."""

import re
from collections.abc import Iterable
from functools import lru_cache

AGE_CLASSES = ("perinate", "infant", "child", "adolescent", "adult")
_STARTS = (0.0, 0.1, 3.0, 12.0, 18.0)  # the age in years at which each class begins

Span = tuple[int, int]  # the youngest and the oldest class that fit, as places in CLASSES
ADULT: Span = (4, 4)
NON_ADULT: Span = (0, 3)
ANY_AGE: Span = (0, 4)

_STAGE = r"(young(er)?|early|prime|mid(dle)?( aged)?|mature|late|old(er)?|elderly|früh|spät)"
_WORDS: dict[str, Span] = {
    r"perinat(e|al)|f(o|oe|e)?etus|f(o)?etal|neonat(e|al|us)|newborn": (0, 0),
    r"infant|baby": (1, 1),
    r"infans( i| 1| i ii)?|inf (i|1|i ii)": (1, 2),
    rf"({_STAGE} )?child|inf(ans)? (ii|2)": (2, 2),
    r"adolescent|juvenis|teen(ager)?": (3, 3),
    r"(non|sub) ?adult|sa|juv(enile?)?|immature": NON_ADULT,
    rf"({_STAGE} ?(to )?)*(adult(us|s|e|o)?|matur(e|us)?|senil(e|is)?)|ad|[ymo]?a|[yo]ma|elderly|middle aged": ADULT,
}
_UNITS = {"d": 1 / 365, "w": 1 / 52, "m": 1 / 12}
_NUMBER = r"\d{1,3}(?:[.,]\d+)?"
_YEARS = re.compile(
    rf"(?P<bound>[<>]=?|[≤≥]|under|over)? ?(?P<low>{_NUMBER})"
    rf"(?: ?(?:-|to) ?(?P<high>{_NUMBER})| ?(?:±|\+/?-) ?(?P<error>{_NUMBER}))? ?(?P<plus>\+|-x)? ?"
    r"(?P<unit>y|yrs?|years?|a|m|mo|mths?|months?|w|wks?|weeks?|d|days?)?\.?(?: old)? ?(?P<plus_after>\+)?"
)
_HEDGES = re.compile(r"[?~]|\b(probabl[ye]|prob|approx|about|ca?)(?![a-z])\.?")
_UNKNOWN = {"", "-", "na", "n/a", "nil", "n.d.", "nd", "unk", "unknown", "indet", "indet.", "indeterminate"}
_GROWN = 20  # years: a range that reaches below 18 is an adult's if it lies mostly above this, as 17-25 does


@lru_cache(maxsize=4096)
def age_span(text: str) -> Span | None:
    """The classes that an age allows: ANY_AGE when none is given, None when it cannot be read."""
    text = " ".join(_HEDGES.sub("", re.sub("[–—]", "-", text.casefold())).replace("()", "").split())
    if text in _UNKNOWN:
        return ANY_AGE
    if span := _named(text) or _counted(text):
        return span
    if both := re.fullmatch(r"([^(\d]+?)(?: ?\((.+)\)|[ ,:]+([<>≤≥]? ?\d.*))", text):  # "young adult (20-35)"
        word, years = _named(both[1]), _counted(both[2] or both[3])
        if word and years:  # each narrows the other; classes of non-adults differ from school to school
            return overlap([word, years]) or (None if word == ADULT else word)
        return word
    return None


def _named(text: str) -> Span | None:
    """One class, or two neighbours as in "adolescent/adult"."""
    words = " ".join(re.sub(r"[-_/.]", " ", text).split())
    if span := _class_named(words):
        return span
    for gap in re.finditer(" (to |or )?", words):
        if (first := _class_named(words[: gap.start()])) and (last := _class_named(words[gap.end() :])):
            span = min(first[0], last[0]), max(first[1], last[1])
            return (3, 4) if span == ANY_AGE else span  # "subadult/adult" lies at the border
    return None


def _class_named(words: str) -> Span | None:
    return next((span for pattern, span in _WORDS.items() if re.fullmatch(pattern, words)), None)


def _counted(text: str) -> Span | None:
    if not (match := _YEARS.fullmatch(text)):
        return None
    unit = _UNITS.get((match["unit"] or "y")[0], 1.0)
    numbers = match["low"], match["high"] or match["low"], match["error"] or "0"
    low, high, error = (float(number.replace(",", ".")) * unit for number in numbers)
    if not low <= high <= 125:
        return None
    if unit == _UNITS["w"] and low >= 20 * unit:  # weeks of gestation
        return 0, 0
    low, high = max(low - error, 0), high + error
    if match["plus"] or match["plus_after"] or match["bound"] in (">", ">=", "≥", "over"):
        high = 125
    elif match["bound"]:
        low = 0
    if low >= 16 and low + high > 2 * _GROWN:
        return ADULT
    # A range ends before its upper bound: 12-18 is an adolescent.
    span = _class_at(low), _class_at(max(low, high - 1e-9))
    return NON_ADULT if span == ANY_AGE and high <= _GROWN else span


def _class_at(years: float) -> int:
    return sum(years >= start for start in _STARTS) - 1


def overlap(spans: Iterable[Span]) -> Span | None:
    """The ages that fit all of the spans, or None where they exclude one another."""
    youngest, oldest = ANY_AGE
    for low, high in set(spans):
        youngest, oldest = max(youngest, low), min(oldest, high)
    return (youngest, oldest) if youngest <= oldest else None


def format_age_classes(span: Span) -> str:
    """The name of a run of classes; blank for any age."""
    if span in (ANY_AGE, NON_ADULT):
        return "" if span == ANY_AGE else "non-adult"
    return AGE_CLASSES[span[0]] if span[0] == span[1] else f"{AGE_CLASSES[span[0]]} to {AGE_CLASSES[span[1]]}"
