"""Read ages as people write them. An age is an interval in years, from which its age classes follow."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

AGE_CLASSES = ("perinate", "infant", "child", "adolescent", "adult")
_CLASS_STARTS = (0.0, 0.1, 3.0, 12.0, 18.0)  # the age in years at which each class begins
OLDEST_AGE = 125.0

Span = tuple[int, int]  # the youngest and the oldest class that fit, as places in AGE_CLASSES
ADULT: Span = (4, 4)
NON_ADULT: Span = (0, 3)
BABY: Span = (0, 1)
ANY_AGE: Span = (0, 4)

_STAGE = r"(young(er)?|early|prime|mid(dle)?( aged)?|mature|late|old(er)?|elderly|früh|spät)"
_CLASS_WORDS: dict[str, Span] = {
    r"perinat(e|al)|f(o|oe|e)?etus|f(o)?etal|neonat(e|al|us)|newborn|(at )?birth": (0, 0),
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
_YEARS_AND_MONTHS = re.compile(rf"({_NUMBER}) ?(?:y|yrs?|years?) ?(?:±|\+/?-) ?(\d{{1,2}}) ?(?:m|mo|mths?|months?)")
_HEDGES = re.compile(r"[?~]|\b(probabl[ye]|prob|approx|about|ca?)(?![a-z])\.?")
_UNKNOWN = {"", "-", "na", "n/a", "nil", "n.d.", "nd", "unk", "unknown", "indet", "indet.", "indeterminate"}
_GROWN = 20  # years: a range that reaches below 18 is an adult's if it lies mostly above this, as 17-25 does


class AgeInterval(NamedTuple):
    """Years from birth. A range ends before its upper bound, so that 12-18 is an adolescent."""

    low: float
    high: float

    @classmethod
    def from_classes(cls, span: Span) -> "AgeInterval":
        return cls(_CLASS_STARTS[span[0]], (*_CLASS_STARTS, OLDEST_AGE)[span[1] + 1])

    @property
    def classes(self) -> Span:
        """The age classes that it reaches into. A range around 18, such as 17-25, goes where most of it lies."""
        if self.low >= 16 and self.low + self.high > 2 * _GROWN:
            return ADULT
        span = _find_class(self.low), _find_class(max(self.low, self.high - 1e-9))
        return NON_ADULT if span == ANY_AGE and self.high <= _GROWN else span


@lru_cache(maxsize=4096)
def parse_age_interval(text: str) -> AgeInterval | None:
    """Return the years that an age allows: a whole life if none is given, and None if it cannot be read."""
    text = " ".join(_HEDGES.sub("", re.sub("[–—]", "-", text.casefold())).replace("()", "").split())
    if named := ANY_AGE if text in _UNKNOWN else _parse_classes(text):
        return AgeInterval.from_classes(named)
    if years := _parse_years(text):
        return years
    both = re.fullmatch(r"([^(\d]+?)(?: ?\((.+)\)|[ ,:]+([<>≤≥]? ?\d.*))", text)  # "young adult (20-35)"
    if not both or not (named := _parse_classes(both[1])):
        return None
    years = _parse_years(both[2] or both[3])
    return _narrow(years, named) if years else AgeInterval.from_classes(named)


@lru_cache(maxsize=4096)
def age_span(text: str) -> Span | None:
    """Return the classes that an age allows: ANY_AGE if none is given, and None if it cannot be read."""
    interval = parse_age_interval(text)
    return interval.classes if interval else None


def is_non_adult(text: str) -> bool:
    """Say whether an age rules out an adult. A blank one, or one that cannot be read, does not."""
    return (age_span(text) or ANY_AGE)[1] < ADULT[0]


def find_baby_words(ages: Iterable[str]) -> set[str]:
    """Return those of a burial's ages that may all be one baby's: many people call a newborn an infant."""
    texts = set(filter(None, ages))
    newborn = {text for text in texts if re.search(r"neonat|newborn|perinat", text, re.IGNORECASE)}
    infant = {text for text in texts if re.fullmatch(r"\W*(infant|baby)\W*", text, re.IGNORECASE)}
    return {text for text in newborn | infant if age_span(text) in ((0, 0), (1, 1))} if newborn and infant else set()


def _narrow(years: AgeInterval, named: Span) -> AgeInterval | None:
    """Combine years with the class written beside them.

    Where they disagree, a non-adult's class stands, since schools draw those classes differently. An adult's does not.
    """
    common = overlap([named, years.classes])
    if common is None:
        return None if named == ADULT else AgeInterval.from_classes(named)
    if common == years.classes:
        return years
    bounds = AgeInterval.from_classes(common)
    return AgeInterval(max(years.low, bounds.low), min(years.high, bounds.high))


def _parse_classes(text: str) -> Span | None:
    """Read one class, or two as in "adolescent/adult"."""
    words = " ".join(re.sub(r"[-_/.]", " ", text).split())
    if span := _parse_class_word(words):
        return span
    for gap in re.finditer(" (to |or )?", words):
        if (first := _parse_class_word(words[: gap.start()])) and (last := _parse_class_word(words[gap.end() :])):
            span = min(first[0], last[0]), max(first[1], last[1])
            return (3, 4) if span == ANY_AGE else span  # "subadult/adult" lies at the border
    return None


def _parse_class_word(words: str) -> Span | None:
    return next((span for pattern, span in _CLASS_WORDS.items() if re.fullmatch(pattern, words)), None)


def _parse_years(text: str) -> AgeInterval | None:
    """Read a number or a range with its unit, as in "30-40", "50+" or "6 months"."""
    if mixed := _YEARS_AND_MONTHS.fullmatch(text):
        text = f"{mixed[1]} ± {int(mixed[2]) / 12:.3f}"
    if not (match := _YEARS.fullmatch(text)):
        return None
    unit = _UNITS.get((match["unit"] or "y")[0], 1.0)
    numbers = match["low"], match["high"] or match["low"], match["error"] or "0"
    low, high, error = (float(number.replace(",", ".")) * unit for number in numbers)
    if not low <= high <= OLDEST_AGE:
        return None
    if unit == _UNITS["w"] and low >= 20 * unit:  # weeks of gestation
        return AgeInterval.from_classes((0, 0))
    low, high = max(low - error, 0), high + error
    if match["plus"] or match["plus_after"] or match["bound"] in (">", ">=", "≥", "over"):
        high = OLDEST_AGE
    elif match["bound"]:
        low = 0
    return AgeInterval(low, high)


def _find_class(years: float) -> int:
    return sum(years >= start for start in _CLASS_STARTS) - 1


def overlap(spans: Iterable[Span]) -> Span | None:
    """Return the classes that fit all of the spans, or None if the spans exclude one another."""
    youngest, oldest = ANY_AGE
    for low, high in set(spans):
        youngest, oldest = max(youngest, low), min(oldest, high)
    return (youngest, oldest) if youngest <= oldest else None


def format_age_classes(span: Span) -> str:
    """Name a run of classes, as in "infant to child". Any age at all is a blank."""
    if span in (ANY_AGE, NON_ADULT):
        return "" if span == ANY_AGE else "non-adult"
    return AGE_CLASSES[span[0]] if span[0] == span[1] else f"{AGE_CLASSES[span[0]]} to {AGE_CLASSES[span[1]]}"
