"""Split the clues of a supposed person into groups of clearly different ages, and give each group its age classes."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fieldsex.commingling.age_clues import AgeClue
from fieldsex.methods.age_model.age_estimates import choose_age, estimate_adult_ages, estimate_child_ages
from fieldsex.methods.age_model.age_values import (
    FUSING,
    AgeValues,
    build_child_evidence,
    has_child_values,
    has_limb_end,
    list_adult_score_keys,
    list_shaft_keys,
)
from fieldsex.methods.age_model.child_age import AGES, PRIOR, load_child_age_model
from fieldsex.methods.age_model.shaft_growth import SiteScale
from fieldsex.methods.readings import Floats
from fieldsex.parsing.ages import ADULT, ANY_AGE, NON_ADULT, AgeInterval, Span
from fieldsex.range_estimates import RangeEstimate

Clues = tuple[AgeClue, ...]

DIFFERENT_AGES = math.log(100)  # the log Bayes factor from which two clues are of two people
_AGE_OF_ADULT_SCORES = 14.0  # years: the youngest who can have scores that rule out a child
_MATURE, _NEARLY_ADULT = 12.0, 16.0  # years: the least ages that lift a doubt by size, and that count as adult
_AT_ONCE, _MOST_REMEMBERED = 250, 20_000  # people
_remembered: dict[tuple[Clues, SiteScale], tuple["AgeGroup", ...]] = {}


class AgeGroup(NamedTuple):
    """Clues that can be one person's. The ages are before any allowance for the person's sex or the site's growth."""

    members: tuple[int, ...]  # places among the clues
    as_child: RangeEstimate | None
    as_adult: RangeEstimate | None
    classes: Span  # ANY_AGE where the evidence neither shows an adult nor rules one out
    is_mature: bool  # it shows enough maturity to lift a doubt that rests on size alone
    parts: tuple["AgeGroup", ...] = ()  # where its clues disagree, but too little to show two people

    @property
    def age(self) -> RangeEstimate | None:
        return choose_age(self.as_child, self.as_adult)


def find_age_groups(clues: Clues, scale: SiteScale) -> tuple[AgeGroup, ...]:
    """Return the groups, the oldest first. Nearly always there is just one."""
    if (groups := _remembered.get((clues, scale))) is None:
        (groups,) = _group_people([clues], scale)
        _remember([(clues, groups)], scale)
    return groups


def prepare_age_groups(people: Iterable[Clues], scale: SiteScale) -> None:
    """Work out many people's groups together, which is far quicker, for `find_age_groups` to look up."""
    new = [clues for clues in dict.fromkeys(people) if clues and (clues, scale) not in _remembered][:_MOST_REMEMBERED]
    chunks = (new[first : first + _AT_ONCE] for first in range(0, len(new), _AT_ONCE))
    _remember([pair for chunk in chunks for pair in zip(chunk, _group_people(chunk, scale), strict=True)], scale)


def _remember(results: Sequence[tuple[Clues, tuple[AgeGroup, ...]]], scale: SiteScale) -> None:
    if len(_remembered) + len(results) > _MOST_REMEMBERED:
        _remembered.clear()
    _remembered.update({(clues, scale): groups for clues, groups in results})


def _group_people(people: Sequence[Clues], scale: SiteScale) -> list[tuple[AgeGroup, ...]]:
    """Split each person's clues by age, and estimate each group's age."""
    adult_ages = estimate_adult_ages([_join(clues) for clues in people], [0.5] * len(people))
    compared = [len(clues) > 1 and has_child_values(_join(clues)) for clues in people]
    singles = [
        _join([clue]) for clues, is_compared in zip(people, compared, strict=True) if is_compared for clue in clues
    ]
    rows = iter(load_child_age_model().log_likelihood(build_child_evidence(singles), scale) if singles else ())

    splits = []
    for clues, adult_age, is_compared in zip(people, adult_ages, compared, strict=True):
        if is_compared:
            least_ages = np.array([_find_least_age(clue, adult_age) for clue in clues])[:, None]
            too_young = np.where(least_ages > 0, np.clip(6 * (AGES - least_ages), -20, 0), 0)
            splits.append(_split(np.array([next(rows) for _ in clues]) + too_young))
        else:
            splits.append([tuple(range(len(clues)))])

    values = [
        _join(clues[n] for n in members) for clues, split in zip(people, splits, strict=True) for members in split
    ]
    child_ages = iter(zip(values, estimate_child_ages(values, scale), strict=True))
    found = [
        [_build_group(members, *next(child_ages), None if place else adult) for place, members in enumerate(split)]
        for split, adult in zip(splits, adult_ages, strict=True)
    ]
    return [_merge_doubtful(groups, clues, scale) for groups, clues in zip(found, people, strict=True)]


def _merge_doubtful(groups: Sequence[AgeGroup], clues: Clues, scale: SiteScale) -> tuple[AgeGroup, ...]:
    """Join two children if their intervals overlap, or one is known only by teeth: a slip would explain that."""
    merged = [groups[0]]
    for younger in groups[1:]:
        older = merged[-1]
        age = older.as_child
        is_teeth = any(_is_aged_by_teeth(clues[member] for member in group.members) for group in (older, younger))
        if age and not age.open_above and younger.as_child and (is_teeth or younger.as_child.high > age.low):
            members = tuple(sorted(older.members + younger.members))
            values = _join(clues[member] for member in members)
            whole = _build_group(members, values, estimate_child_ages([values], scale)[0], older.as_adult)
            merged[-1] = whole._replace(parts=(*(older.parts or (older,)), younger))
        else:
            merged.append(younger)
    return tuple(merged)


def _is_aged_by_teeth(clues: Iterable[AgeClue]) -> bool:
    """Say whether these clues hold a tooth's stage, and no measurement of a child's bone."""
    keys = {key for key, _ in _join(clues)}
    return keys.isdisjoint(list_shaft_keys()) and any(k.startswith(("tooth_", "resorption_")) for k in keys)


def _join(clues: Iterable[AgeClue]) -> AgeValues:
    return tuple(value for clue in clues for value in clue.values + clue.rough_values)


def _find_least_age(clue: AgeClue, adult_age: RangeEstimate | None) -> float:
    """Return the least age of a clue's owner.

    A bone with an adult score above the first level is an adult's, if all those scores together rule out a child.
    """
    is_aged = any(level > 0 and key in list_adult_score_keys() for key, level in clue.values)
    return _AGE_OF_ADULT_SCORES if is_aged and adult_age and not adult_age.open_below else clue.least_age


def _split(log_likelihood: Floats) -> list[tuple[int, ...]]:
    """Group clues (clues, AGES), the oldest group first.

    The two that differ most each start a group, if they differ clearly. So does any further clue that differs clearly
    from all of those. Every other clue joins the one that it fits best.
    """
    likelihood = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))
    alone = likelihood @ PRIOR
    apart = np.log(np.outer(alone, alone)) - np.log((likelihood * PRIOR) @ likelihood.T + 1e-300)
    if apart.max() <= DIFFERENT_AGES:
        return [tuple(range(len(apart)))]
    seeds = list(divmod(int(apart.argmax()), len(apart)))
    while (distance := apart[:, seeds].min(axis=1)).max() > DIFFERENT_AGES:
        seeds.append(int(distance.argmax()))
    seeds.sort(key=lambda seed: -(likelihood[seed] * PRIOR) @ AGES / alone[seed])
    nearest = apart[:, seeds].round(6).argmin(axis=1)
    nearest[seeds] = range(len(seeds))
    return [tuple(np.flatnonzero(nearest == number).tolist()) for number in range(len(seeds))]


def _build_group(
    members: tuple[int, ...], values: AgeValues, as_child: RangeEstimate | None, as_adult: RangeEstimate | None
) -> AgeGroup:
    """Decide a group's age classes from its two estimates."""
    classes = ANY_AGE
    if as_child and not as_child.open_above:
        youngest, oldest = AgeInterval(
            0 if as_child.open_below else max(as_child.low, 0), max(as_child.high, 0)
        ).classes
        classes = min(youngest, NON_ADULT[1]), oldest
    elif as_adult and not as_adult.open_below:
        classes = ADULT
    elif has_limb_end(values, FUSING):
        classes = NON_ADULT[1], ADULT[1]
    elif as_child and not as_child.open_below and as_child.low >= _NEARLY_ADULT:
        classes = ADULT
    is_mature = classes == ADULT or bool(as_child and as_child.open_above and as_child.low >= _MATURE)
    return AgeGroup(members, as_child, as_adult, classes, is_mature)
