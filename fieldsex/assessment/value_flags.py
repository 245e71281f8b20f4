"""The flags for single values: unreadable, disputed or implausible, with the slip that would explain them."""

import math
from collections.abc import Callable, Iterator, Sequence

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.commingling.mni import Piece, list_fragments
from fieldsex.formatting import capitalise
from fieldsex.methods.normal_model.ranges import Limits
from fieldsex.methods.readings import Floats
from fieldsex.records.burial import SCORED_CONDITIONS, Burial, Condition, Fragment, Measurement
from fieldsex.results import Flag

ANY_SIZE = (1e-9, 1e12)


def unreadable_flag(fragment: Fragment, take: Measurement) -> Flag:
    message = f"{_place(fragment, take)}: “{take.text}” is not a measurement. It is kept as text and not scored."
    return Flag("unreadable", message, (fragment,), take.key, take)


def disputed_flag(piece: Piece, key: str, takes: Floats) -> Flag:
    message = (
        f"The {piece.fragments[0].name} has takes of its {MEASUREMENT_TYPES[key].name} that disagree "
        f"({' and '.join(f'{value:g}' for value in sorted(takes))}). Their mean is scored. "
        "Is one of them a slip, or another bone?"
    )
    return Flag("atypical", message, piece.fragments, key)


def exchanged_flag(fragment: Fragment, take: Measurement, other_key: str, other: Measurement | None) -> Flag:
    """`other` is the value that stands under `other_key`, if this row has one."""
    what, name = "columns" if take.source else "values", MEASUREMENT_TYPES[other_key].name
    if other:
        why = f"{take.value:g} fits the {name}, and the {other.value:g} given for that fits here. Neither is scored"
    else:
        why = f"in other rows, this column holds the {name}. The {take.value:g} is not scored"
    message = f"{_place(fragment, take)}: These two {what} look exchanged: {why} until corrected or confirmed."
    return Flag("implausible", message, (fragment,), take.key, take, other.value if other else None)


def implausible_flag(
    burial: Burial, group: Sequence[Piece], fragment: Fragment, take: Measurement, limits: dict[str, Limits]
) -> Flag:
    condition, unit = burial.condition_of(fragment), MEASUREMENT_TYPES[take.key].unit
    low, high = limits[condition].get(take.key, ANY_SIZE)
    reach = (
        f"{_rounded(low, math.ceil)} to {_rounded(high, math.floor)} {unit}".strip()
        if take.key in limits[condition]
        else "above 0"
    )
    others = [other for part in list_fragments(group) for other in part.measurements]
    hint, suggestion = next(_slips(take, others, condition, limits), ("", None))
    message = (
        f"{_place(fragment, take)}: {take.value:g} is outside what {f'{condition} ' if condition else ''}adult bone "
        f"measures ({reach}). {hint}It is left out until corrected or confirmed."
    )
    return Flag("implausible", message, (fragment,), take.key, take, suggestion)


def _slips(
    take: Measurement, others: Sequence[Measurement], condition: Condition, limits: dict[str, Limits]
) -> Iterator[tuple[str, float | None]]:
    """The slips that would explain an implausible value, the likeliest first, each with the value that was meant."""

    def fits(key: str, value: float | None, condition: Condition = condition) -> bool:
        low, high = limits[condition].get(key, (math.inf, 0))
        return value is not None and low <= value <= high

    value, power = take.value or 0, MEASUREMENT_TYPES[take.key].power
    for other in others:
        if not fits(other.key, other.value) and fits(take.key, other.value) and fits(other.key, value):
            yield f"Was it exchanged with the {MEASUREMENT_TYPES[other.key].title}? ", other.value
    factors = [(10**power, "Is it in centimetres, for {}? "), (1000**power, "Is it in metres, for {}? ")]
    for factor, question in factors + [(10.0**shift, "Did you mean {}? ") for shift in (-1, -2, 1, 2, -3, 3)]:
        if fits(take.key, meant := float(f"{value * factor:.12g}")):
            yield question.format(f"{meant:g}"), meant
    for instead in SCORED_CONDITIONS:
        if fits(take.key, value, instead):
            smaller = " or a non-adult" if instead == "calcined" else ""
            yield f"It would fit {instead} bone{smaller}: is that what it is? ", None
    if 0 < value < limits[condition].get(take.key, ANY_SIZE)[0]:
        yield "Is it a non-adult's? ", None


def _place(fragment: Fragment, take: Measurement) -> str:
    what = f"{fragment.side} {MEASUREMENT_TYPES[take.key].title}".strip()
    where = take.source or fragment.place
    return capitalise(what) + (f" ({where})" if where else "")


def _rounded(limit: float, inward: Callable[[float], int]) -> str:
    step = 10.0 ** (math.floor(math.log10(limit)) - 2)
    return f"{inward(limit / step) * step:g}"
