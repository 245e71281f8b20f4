"""An estimated age or stature with its interval, and how each is written."""

import math
from typing import NamedTuple

from fieldsex.frozen import frozen_dataclass

TERM_WEEKS, WEEKS_A_YEAR = 40, 365.25 / 7


class PublishedRange(NamedTuple):
    """The ages that a method's authors give for one phase. An end that they leave open is None."""

    source: str  # such as "Suchey-Brooks 1990, women"
    phase: str  # such as "left phase 3"
    low: float | None
    high: float | None

    def __str__(self) -> str:
        if self.low is None:
            return f"{self.source}, {self.phase}: up to {self.high:g} years"
        years = f"{self.low:g} years or older" if self.high is None else f"{self.low:g} to {self.high:g} years"
        return f"{self.source}, {self.phase}: {years}"


@frozen_dataclass
class RangeEstimate:
    """An age in years from birth at term, or a stature in cm, with its 95% interval. A fetus's age is negative.

    Where an end is open, the evidence sets no limit on that side: neither that end nor `estimate` may be printed.
    """

    estimate: float
    low: float
    high: float
    basis: str  # what it was estimated from, in print
    open_below: bool = False
    open_above: bool = False
    published: tuple[PublishedRange, ...] = ()
    model: str = ""  # the name of the card of the model that gave it

    @property
    def is_open(self) -> bool:
        return self.open_below or self.open_above

    def to_json(self) -> dict[str, object]:
        """Return plain data, with None for whatever an open end leaves unknown."""
        published = {"published": [one._asdict() for one in self.published]} if self.published else {}
        return {
            "estimate": None if self.is_open else round(self.estimate, 2),
            "low": None if self.open_below else round(self.low, 2),
            "high": None if self.open_above else round(self.high, 2),
            "basis": self.basis,
            **published,
        }


def format_age(age: RangeEstimate) -> str:
    """Write an age in the unit that suits it: "34 years (25 to 47)", "7 months (4 to 11)" or "16 years or older"."""
    if age.open_below and age.open_above:
        return "any age"
    top = age.low if age.open_above else age.high
    if top < 0.2 or (age.estimate < 0.02 and top < 0.5 and not age.is_open):
        unit, factor, offset, step = "weeks of gestation", WEEKS_A_YEAR, TERM_WEEKS, 1.0
    elif top < 2:
        unit, factor, offset, step = "months", 12.0, 0, 1.0
    else:
        unit, factor, offset, step = "years", 1.0, 0, 0.5 if top < 12 else 1.0
    estimate, low, high = (max(years * factor + offset, 0) / step for years in (age.estimate, age.low, age.high))
    # The interval is rounded outward, so that it never claims more than was found.
    estimate, low, high = round(estimate) * step, math.floor(low + 1e-9) * step, math.ceil(high - 1e-9) * step
    if age.open_above:
        return f"{low:g} {unit} or older"
    if age.open_below:
        return f"up to {high:g} {unit}"
    interval = f"{low:g} to {high:g}"
    if age.low < 0 and not offset:  # it reaches back to before birth at term
        interval = f"{math.floor(age.low * WEEKS_A_YEAR + TERM_WEEKS)} weeks of gestation to {high:g} {unit}"
    return f"{estimate:g} {unit.removesuffix('s') if estimate == 1 else unit} ({interval})"


def format_stature(stature: RangeEstimate) -> str:
    """Write a stature as in "165 cm (157 to 174)"."""
    return f"{stature.estimate:.0f} cm ({math.floor(stature.low)} to {math.ceil(stature.high)})"
