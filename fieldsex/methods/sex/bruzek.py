"""Bruzek's vote on 11 traits of the hip bone: Bruzek 2002, Am J Phys Anthropol 117:157."""

from collections.abc import Iterator, Sequence
from typing import Any, cast

import numpy as np

from fieldsex.formatting import format_count
from fieldsex.methods.method import Method
from fieldsex.methods.readings import SIDE_NUMBER, Floats, Ints, Readings
from fieldsex.methods.trait_sex import tabulate_levels
from fieldsex.results import AMBIGUOUS, MethodResult

TRAITS = (
    "preauricular_depression",
    "preauricular_border",
    "preauricular_tubercle",
    "notch_proportion",
    "notch_symmetry",
    "notch_recurve",
    "composite_arch",
    "ramus_eversion",
    "ramus_phallic_ridge",
    "ramus_robusticity",
    "ischiopubic_proportion",
)
_TRIPLES, _SINGLES = [[0, 1, 2], [3, 4, 5], [7, 8, 9]], [6, 10]  # the five characters, as indices into TRAITS
_SIDES = {number: side for side, number in SIDE_NUMBER.items()}


def count_votes(levels: Floats) -> Ints:
    """Count the female, neutral and male characters of each bone: (..., TRAITS) gives (..., 3).

    The levels are 0 for f, 1 for i, 2 for m, and NaN for missing. A character of three traits needs two of them, and
    takes a sex where two agree.
    """
    triples = levels[..., _TRIPLES]
    agreed = 1.0 + ((triples == 2).sum(axis=-1) >= 2) - ((triples == 0).sum(axis=-1) >= 2)
    agreed[np.isnan(triples).sum(axis=-1) >= 2] = np.nan
    characters = np.concatenate([agreed, levels[..., _SINGLES]], axis=-1)
    return (characters[..., None] == np.arange(3)).sum(axis=-2)


def score(readings: Readings, _: Sequence[float]) -> Iterator[tuple[int, MethodResult]]:
    """Let each hip bone vote by itself. A person is ambiguous if their bones call both sexes, or neither."""
    readings = readings.with_keys(TRAITS)
    people = np.flatnonzero(readings.counts())
    votes = count_votes(tabulate_levels(readings.of(people), TRAITS))
    for person, sides in zip(people.tolist(), votes.tolist(), strict=True):
        bones = [
            {
                "side": _SIDES.get(side, ""),
                "call": _call(female, male),
                "female": female,
                "neutral": neutral,
                "male": male,
            }
            for side, (female, neutral, male) in enumerate(sides)
            if female + neutral + male
        ]
        if bones:
            calls = {bone["call"] for bone in bones} - {AMBIGUOUS}
            yield person, MethodResult(calls.pop() if len(calls) == 1 else AMBIGUOUS, None, {"bones": bones})


def _call(female: int, male: int) -> str:
    return "F" if female > male else "M" if male > female else AMBIGUOUS


def describe(result: MethodResult) -> str:
    """Give each bone's votes, as in "left: of 5 characters, 4 female and 1 male"."""
    phrases = []
    for bone in cast(list[dict[str, Any]], result.details["bones"]):
        votes = {name: bone[name] for name in ("female", "neutral", "male") if bone[name]}
        counts = " and ".join(f"{count} {name}" for name, count in votes.items())
        side = f"{bone['side']}: " if bone["side"] else ""
        phrases.append(f"{side}of {format_count(sum(votes.values()), 'character')}, {counts}")
    return "; ".join(phrases)


METHOD = Method("bruzek", "Bruzek", "sex", ("unburnt",), score, describe, reads_scores=True, position=1)
