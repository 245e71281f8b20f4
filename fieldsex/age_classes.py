"""The age that a person is counted under, and the classes by which a catalogue counts ages."""

import math
from typing import NamedTuple

from fieldsex.parsing.ages import ADULT, ANY_AGE, OLDEST_AGE, AgeInterval, age_span, parse_age_interval
from fieldsex.range_estimates import format_age
from fieldsex.results import Estimate

NOT_AGED = "not aged"
_WIDEST_CLASSED_RANGE = 20  # years: a wider recorded range says too little to be classed by its middle


class AgeClass(NamedTuple):
    name: str
    low: float  # in years
    high: float  # the class ends just before this


# By `Site.age_classes`. They are after Buikstra and Ubelaker 1994, and after Martin. Both get a class for perinates.
_PERINATE = AgeClass("perinate", -1, 0.1)
AGE_SCHEMES = {
    "Buikstra and Ubelaker": (
        _PERINATE,
        AgeClass("infant", 0.1, 3),
        AgeClass("child", 3, 12),
        AgeClass("adolescent", 12, 20),
        AgeClass("young adult", 20, 35),
        AgeClass("middle adult", 35, 50),
        AgeClass("old adult", 50, OLDEST_AGE),
    ),
    "Martin": (
        _PERINATE,
        AgeClass("infans I", 0.1, 7),
        AgeClass("infans II", 7, 14),
        AgeClass("juvenis", 14, 20),
        AgeClass("adultus", 20, 40),
        AgeClass("maturus", 40, 60),
        AgeClass("senilis", 60, OLDEST_AGE),
    ),
}
_CLASS_YEARS = {
    age_class.name.casefold(): AgeInterval(max(age_class.low, 0), age_class.high)
    for scheme in AGE_SCHEMES.values()
    for age_class in scheme
}


class AgeAtDeath(NamedTuple):
    """The age that counts: the recorded one if there is one, and otherwise the estimate."""

    text: str  # as typed, or as `format_age` writes it
    basis: str  # "recorded", or what it was estimated from
    years: AgeInterval
    middle: float | None  # one number for a chart; None for a class in words, an open end or a very wide range
    is_recorded: bool


def find_recorded_age(estimate: Estimate) -> str:
    """Return the individual's age as typed or, failing that, the narrowest one typed on any of their bones."""
    if estimate.record and age_span(estimate.record.age) not in (ANY_AGE, None):
        return estimate.record.age
    ages = {f.age: years for f in estimate.fragments if f.age and (years := parse_age_interval(f.age))}
    known = [age for age, years in ages.items() if years.classes != ANY_AGE]
    return min(known, key=lambda age: (ages[age].high - ages[age].low, age), default="")


def find_age_at_death(estimate: Estimate) -> AgeAtDeath | None:
    """Return the age of an individual, or None if nothing is known.

    A recorded age outranks the estimate. A bare class such as "adult" gives way to an estimate that reaches into it.
    """
    estimated, text = estimate.age_estimate, find_recorded_age(estimate) if estimate.individual and estimate.age else ""
    if text and (years := _CLASS_YEARS.get(text.strip().casefold()) or parse_age_interval(text)):
        has_number = any(character.isdigit() for character in text)
        if not has_number and estimated and not estimated.is_open:
            low, high = max(estimated.low, years.low), min(max(estimated.high, 0), years.high)
            if low <= high:  # the person is still counted within the recorded class
                middle = min(max(estimated.estimate, years.low or estimated.low), math.nextafter(years.high, 0))
                return AgeAtDeath(format_age(estimated), estimated.basis, AgeInterval(low, high), middle, False)
        is_narrow = has_number and years.high - years.low <= _WIDEST_CLASSED_RANGE
        return AgeAtDeath(text, "recorded", years, (years.low + years.high) / 2 if is_narrow else None, True)
    if estimated:
        low, high = 0 if estimated.open_below else estimated.low, OLDEST_AGE if estimated.open_above else estimated.high
        years, point = AgeInterval(max(low, 0), max(high, 0)), None if estimated.is_open else estimated.estimate
        return AgeAtDeath(format_age(estimated), estimated.basis, years, point, False)
    if estimate.individual and (years := parse_age_interval(estimate.age)) and estimate.age:
        return AgeAtDeath(estimate.age, "the bones' size", years, None, False)
    return None


def classify_age(years: AgeInterval | None, scheme: str, middle: float | None = None) -> str:
    """Return the class that holds `middle`, or else the whole interval. Failing both, return a name of `VAGUE_AGES`."""
    if years is None:
        return NOT_AGED
    for age_class in AGE_SCHEMES[scheme]:
        if middle is not None and age_class.low <= middle < age_class.high:
            return age_class.name
        if middle is None and age_class.low <= years.low < age_class.high and years.high <= age_class.high:
            return age_class.name
    if years.classes == ADULT:
        return "adult"
    return "non-adult" if years.high <= 20 else NOT_AGED


VAGUE_AGES = ("non-adult", "adult", NOT_AGED)  # for people who fit no one class, in the order of a table


def classify_person(estimate: Estimate, scheme: str) -> str:
    """Return the class under which an individual is counted."""
    age = find_age_at_death(estimate)
    return classify_age(age.years, scheme, age.middle) if age else NOT_AGED
