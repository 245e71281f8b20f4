"""Scales: the kinds of value that can be recorded.

A scale owns how its values are parsed, checked, printed and stored, and how repeats of one observation combine.
Every field of a record names one, and so does every row of the anatomy tables.
"""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Generic, TypeVar

from fieldsex.anatomy import ELEMENTS, LANDMARKS
from fieldsex.errors import FieldsexError
from fieldsex.formatting import clean_label
from fieldsex.parsing.ages import age_span
from fieldsex.parsing.numbers import parse_amount
from fieldsex.parsing.words import find_element, parse_sex_word, parse_side, parse_yes_no

T = TypeVar("T")

_COMPASS_POINTS = ("N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW")


class Scale(ABC, Generic[T]):
    """One kind of value, with how it is read and written. Blanks never reach it: see `Field.parse`."""

    unit = ""

    @property
    def options(self) -> tuple[str, ...]:
        """Every value as it is typed, where there are few enough to offer them."""
        return ()

    @property
    def expected(self) -> str:
        """What may be typed, for a hint or an error message."""
        return ", ".join(self.options)

    @abstractmethod
    def read(self, text: str) -> T | None:
        """Return the value that the text means, or None if it means none."""

    @abstractmethod
    def accepts(self, value: object) -> bool:
        """Say whether a record may hold this value."""

    def parse(self, text: str, name: str) -> T:
        """Like `read`, but raise an error that says what can be typed. `name` is what the value was meant for."""
        value = self.read(text.strip())
        if value is None:
            raise FieldsexError(f"“{text.strip()[:60]}” cannot be read as {name}.", f"Write {self.expected}.")
        return value

    def format(self, value: T) -> str:
        """Write the value as it could be typed again."""
        return str(value)

    def combine(self, repeats: Sequence[T]) -> T | None:
        """Return the one value that repeats of an observation stand for, or None if they contradict each other."""
        return repeats[0] if len(set(repeats)) == 1 else None

    def to_json(self, value: T) -> Any:
        """Return the value as it is stored in a season."""
        return value

    def from_json(self, stored: Any) -> T:
        """Undo `to_json`."""
        return stored


@dataclass(frozen=True)
class Text(Scale[str]):
    """Any words. `tidy` makes their usual form."""

    tidy: Callable[[str], str] = str.strip
    usual: tuple[str, ...] = ()  # words that a form offers

    @property
    def expected(self) -> str:
        return "any text"

    def read(self, text: str) -> str | None:
        return self.tidy(text)

    def accepts(self, value: object) -> bool:
        # Half of a surrogate pair, which a terminal can send, cannot be stored.
        return isinstance(value, str) and (value.isascii() or not any("\ud800" <= char <= "\udfff" for char in value))


@dataclass(frozen=True)
class Age(Text):
    """An age, kept as it was typed."""

    @property
    def expected(self) -> str:
        return "years, such as 30-40 or 50+, or a class, such as adult or child"

    def read(self, text: str) -> str | None:
        return None if age_span(text) is None else text


@dataclass(frozen=True)
class Bearing(Text):
    """A direction: a point of the compass, or degrees from north."""

    @property
    def expected(self) -> str:
        return "a point of the compass, such as W or NNE, or degrees from 0 to 360"

    def read(self, text: str) -> str | None:
        point = re.sub(r"[\s-]|(?<=[NS])[OU]+R?TH|(?<=E)AST|(?<=W)EST", "", text.upper())
        is_axis = re.fullmatch(r"[NESW]+ ?[-/] ?[NESW]+", text.upper())  # "W-E" does not say where the head is
        if point in _COMPASS_POINTS and not is_axis:
            return point
        degrees = parse_amount(re.sub(r"(°|deg(rees)?)$", "", text.casefold()))
        return f"{degrees:g}°" if degrees is not None and degrees <= 360 else None


@dataclass(frozen=True)
class Sex(Text):
    """A sex with its degree of doubt."""

    @property
    def options(self) -> tuple[str, ...]:
        return "M", "M?", "M??", "ambiguous", "F??", "F?", "F", "not assessable"

    @property
    def expected(self) -> str:
        return ", ".join(self.options)

    def read(self, text: str) -> str | None:
        return parse_sex_word(text)


@dataclass(frozen=True)
class Categories(Scale[str]):
    """One of a few words, in no order. `parse_word` knows their other spellings."""

    words: tuple[str, ...]
    parse_word: Callable[[str], str | None] | None = None
    description: str = ""  # for where there are too many to list

    @property
    def options(self) -> tuple[str, ...]:
        return () if self.description else self.words

    @property
    def expected(self) -> str:
        return self.description or ", ".join(self.words)

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        return {word.casefold().replace(" ", "_").replace("-", "_"): word for word in self.words}

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.words)

    def read(self, text: str) -> str | None:
        if self.parse_word:
            return self.parse_word(text)
        spelling = "_".join(text.casefold().replace("-", " ").split())
        return self._by_spelling.get(spelling)

    def accepts(self, value: object) -> bool:
        return isinstance(value, str) and value in self._known


@dataclass(frozen=True)
class Suggestions(Categories):
    """Categories for typing. Any other text can be stored, and is judged where it is used."""

    def accepts(self, value: object) -> bool:
        return TEXT.accepts(value)


@dataclass(frozen=True)
class YesNo(Scale[bool]):
    """Yes or no."""

    @property
    def options(self) -> tuple[str, ...]:
        return "yes", "no"

    def read(self, text: str) -> bool | None:
        return parse_yes_no(text)

    def accepts(self, value: object) -> bool:
        return isinstance(value, bool)

    def format(self, value: bool) -> str:
        return "yes" if value else "no"


@dataclass(frozen=True)
class Number(Scale[float]):
    """An amount from `least` to `most`, such as a weight. Repeats are averaged."""

    unit: str = ""
    least: float = 0
    most: float = math.inf

    @property
    def expected(self) -> str:
        if self.most < math.inf:
            return f"a number from {self.least:g} to {self.most:g}"
        return f"a number of {self.unit}, such as 1250 or 12.5" if self.unit else "a number"

    def read(self, text: str) -> float | None:
        value = parse_amount(text, self.unit)
        return value if self.accepts(value) else None

    def accepts(self, value: object) -> bool:
        if isinstance(value, bool) or not isinstance(value, int | float):
            return False
        return math.isfinite(value) and self.least <= value <= self.most

    def format(self, value: float) -> str:
        return f"{value:.10g}"

    def combine(self, repeats: Sequence[float]) -> float | None:
        return sum(repeats) / len(repeats)

    def to_json(self, value: float) -> Any:
        return float(value)


@dataclass(frozen=True)
class Share(Number):
    """A share from 0 to 1. Typed, 0.65, 65 and 65% are the same."""

    @property
    def expected(self) -> str:
        return f"a share from {max(self.least, 0.01):g} to {min(self.most, 0.99):g}"

    def read(self, text: str) -> float | None:
        value = parse_amount(f"0{text}" if text.startswith((".", ",")) else text, "%")
        if value is not None and (value > 1 or "%" in text):
            value /= 100
        return value if self.accepts(value) else None


@dataclass(frozen=True)
class Coordinate(Number):
    """A place on the site's grid, which may be negative. A point or a comma in it is always a decimal mark."""

    least: float = -math.inf

    def read(self, text: str) -> float | None:
        number = text.replace("−", "-").replace(",", ".").removesuffix("m").strip()
        return float(number) if re.fullmatch(r"[+-]?[0-9]{1,10}(\.[0-9]+)?", number) else None

    def format(self, value: float) -> str:
        return f"{value:.15g}"


@dataclass(frozen=True)
class WholeNumber(Number):
    """A count."""

    @property
    def expected(self) -> str:
        return f"a whole number from {self.least:g} to {self.most:g}" if self.most < math.inf else "a whole number"

    def read(self, text: str) -> int | None:
        value = super().read(text)
        return None if value is None else int(value)

    def accepts(self, value: object) -> bool:
        return super().accepts(value) and isinstance(value, int | float) and value == int(value)

    def combine(self, repeats: Sequence[float]) -> float | None:
        return Scale.combine(self, repeats)

    def to_json(self, value: float) -> Any:
        return int(value)


@dataclass(frozen=True)
class Grades(Scale[float]):
    """A score: one of a few numbered levels. `names` gives each level's spellings, the printed one first."""

    names: Mapping[int, tuple[str, ...]]
    is_ordered: bool = True  # false for mere categories, of which none is more than another

    @property
    def options(self) -> tuple[str, ...]:
        return tuple(spellings[0] for spellings in self.names.values())

    def read(self, text: str) -> float | None:
        spelling = " ".join(text.casefold().split()).removesuffix(".0")
        for level, spellings in self.names.items():
            if spelling in map(str.casefold, spellings):
                return float(level)
        return None

    def accepts(self, value: object) -> bool:
        return isinstance(value, int | float) and not isinstance(value, bool) and value in self.names

    def format(self, value: float) -> str:
        return self.names[int(value)][0]

    def combine(self, repeats: Sequence[float]) -> float | None:
        """Return the lowest level if all agree, else None. On a long ordered scale, neighbouring levels agree."""
        levels = list(self.names)
        places = [levels.index(int(value)) for value in repeats]
        return min(repeats) if max(places) - min(places) <= (1 if self.is_ordered and len(levels) > 3 else 0) else None


@dataclass(frozen=True)
class ListOf(Scale[tuple[T, ...]]):
    """Several values of another scale, with commas between them."""

    item: Scale[T]

    @property
    def expected(self) -> str:
        return f"a list with commas between, each {self.item.expected}"

    def read(self, text: str) -> tuple[T, ...] | None:
        parts = [part.strip() for part in text.replace(";", ",").split(",") if part.strip()]
        values = tuple(value for value in map(self.item.read, parts) if value is not None)
        return values if len(values) == len(parts) else None

    def accepts(self, value: object) -> bool:
        return isinstance(value, tuple | list) and all(map(self.item.accepts, value))

    def format(self, value: tuple[T, ...]) -> str:
        return ", ".join(map(self.item.format, value))

    def to_json(self, value: tuple[T, ...]) -> Any:
        return [self.item.to_json(item) for item in value]

    def from_json(self, stored: Any) -> tuple[T, ...]:
        return tuple(map(self.item.from_json, stored))


@dataclass(frozen=True)
class Entries(Scale[tuple[tuple[str, T], ...]]):
    """A value for each of some keys, written as in "white: 80; grey: 20". The pairs are kept in the keys' order."""

    keys: Categories
    item: Scale[T]

    @property
    def expected(self) -> str:
        return f"entries with ; between them, each {self.keys.expected}, a colon, and {self.item.expected}"

    def read(self, text: str) -> tuple[tuple[str, T], ...] | None:
        parts = [part.partition(":") for part in text.split(";") if part.strip()]
        entries = {self.keys.read(key.strip()): self.item.read(value.strip()) for key, _, value in parts}
        is_clear = len(entries) == len(parts) and None not in entries and None not in entries.values()
        return self.from_json(entries) if is_clear else None

    def accepts(self, value: object) -> bool:
        pairs = value.items() if isinstance(value, dict) else value if isinstance(value, tuple) else None
        return pairs is not None and all(self.keys.accepts(key) and self.item.accepts(item) for key, item in pairs)

    def format(self, value: tuple[tuple[str, T], ...]) -> str:
        return "; ".join([f"{key}: {self.item.format(item)}" for key, item in value])

    def to_json(self, value: tuple[tuple[str, T], ...]) -> Any:
        return {key: self.item.to_json(item) for key, item in value}

    def from_json(self, stored: Any) -> tuple[tuple[str, T], ...]:
        pairs = tuple([_share_pair(key, stored[key]) for key in self.keys.words if key in stored])
        if len(pairs) != len(stored):
            raise KeyError(min(stored.keys() - set(self.keys.words)))
        return pairs


@lru_cache(maxsize=1 << 14)
def _share_pair(key: str, value: Any) -> tuple[str, Any]:
    """Hold each pair once in memory, since thousands of skeletons have a whole left femur."""
    return key, value


def _parse_presence(text: str) -> str | None:
    if text.strip().casefold() in ("present", "absent", "not observable"):
        return text.strip().casefold()
    return {True: "present", False: "absent", None: None}[parse_yes_no(text)]


TEXT, LABEL, AGE, SEX, YES_NO = Text(), Text(clean_label), Age(), Sex(), YesNo()
GRAMS, MILLIMETRES = Number("g"), Number("mm")
PRESENCE = Categories(("present", "absent", "not observable"), _parse_presence)
SIDE = Categories(("left", "right"), parse_side)
ELEMENT = Categories(tuple(ELEMENTS), find_element, "a bone, such as femur or rib_3")
LANDMARK = Categories(tuple(sorted(LANDMARKS)), description="a landmark, such as head or midshaft")
