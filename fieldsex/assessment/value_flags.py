"""Flags for single values that are unreadable, inconsistent or implausible, with the likely mistake."""

import math
from collections.abc import Iterator, Sequence

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.messages import Message, flag_sentences
from fieldsex.messages.flag_kinds import ATYPICAL, IMPLAUSIBLE, UNREADABLE
from fieldsex.methods.normal_model.ranges import ANY_SIZE, Limits
from fieldsex.records.burial import SCORED_CONDITIONS, Burial, Condition, Fragment, Measurement
from fieldsex.records.observations import name_and_locate, rescale_value
from fieldsex.results import Flag


def flag_unreadable_value(fragment: Fragment, measurement: Measurement) -> Flag:
    text = measurement.text if measurement.value is None else f"{measurement.value:g}"  # a level that the score lacks
    message = flag_sentences.unreadable_value(*name_and_locate(fragment, measurement), text)
    return Flag(UNREADABLE, message, (fragment,), measurement.key, measurement)


def flag_disagreeing_repeats(fragments: tuple[Fragment, ...], key: str, values: Sequence[float]) -> Flag:
    name = MEASUREMENT_TYPES[key].name
    message = flag_sentences.repeats_disagree(fragments[0].name, name, sorted(values))
    return Flag(ATYPICAL, message, fragments, key)


def flag_exchanged_value(
    fragment: Fragment, measurement: Measurement, other_key: str, other_value: float | None
) -> Flag:
    """`other_value` is what stands under `other_key`, if this row has anything there."""
    message = flag_sentences.exchanged_values(
        *name_and_locate(fragment, measurement),
        measurement.value or 0,
        MEASUREMENT_TYPES[other_key].name,
        other_value,
        in_table=bool(measurement.source),
    )
    return Flag(IMPLAUSIBLE, message, (fragment,), measurement.key, measurement, other_value)


def flag_implausible_value(
    burial: Burial,
    others: Sequence[Measurement],
    fragment: Fragment,
    measurement: Measurement,
    limits: dict[str, Limits],
) -> Flag:
    """`others` are all of the person's values, and `limits` are by condition."""
    condition = burial.condition_of(fragment)
    allowed = limits[condition].get(measurement.key)
    hint, suggestion = next(_suggest_mistakes(measurement, others, condition, limits), (None, None))
    message = flag_sentences.implausible_value(
        *name_and_locate(fragment, measurement),
        measurement.value or 0,
        condition,
        _round_inward(*allowed) if allowed else None,
        MEASUREMENT_TYPES[measurement.key].unit,
        hint,
    )
    return Flag(IMPLAUSIBLE, message, (fragment,), measurement.key, measurement, suggestion)


def _suggest_mistakes(
    measurement: Measurement, others: Sequence[Measurement], condition: Condition, limits: dict[str, Limits]
) -> Iterator[tuple[Message, float | None]]:
    """Yield the mistakes that would explain a value, the likeliest first, each with the value that was meant."""

    def fits(key: str, value: float | None, condition: Condition = condition) -> bool:
        low, high = limits[condition].get(key, (math.inf, 0))
        return value is not None and low <= value <= high

    key, value = measurement.key, measurement.value or 0
    for other in others:
        if not fits(other.key, other.value) and fits(key, other.value) and fits(other.key, value):
            yield flag_sentences.hint_exchanged(MEASUREMENT_TYPES[other.key].title), other.value
    for unit, millimetres in (("centimetres", 10), ("metres", 1000)):
        if fits(key, meant := rescale_value(value, millimetres ** MEASUREMENT_TYPES[key].power)):
            yield flag_sentences.hint_wrong_unit(unit, meant), meant
    for places in (-1, -2, 1, 2, -3, 3):
        if fits(key, meant := rescale_value(value, 10.0**places)):
            yield flag_sentences.hint_decimal_point(meant), meant
    for other_condition in SCORED_CONDITIONS:
        if fits(key, value, other_condition):
            yield flag_sentences.hint_other_condition(other_condition), None
    if 0 < value < limits[condition].get(key, ANY_SIZE)[0]:
        yield flag_sentences.hint_non_adult(), None


def _round_inward(low: float, high: float) -> tuple[float, float]:
    """Round limits to three figures, so that the rounded ones are themselves plausible."""
    low_step, high_step = (10.0 ** (math.floor(math.log10(limit)) - 2) for limit in (low, high))
    return math.ceil(low / low_step) * low_step, math.floor(high / high_step) * high_step
