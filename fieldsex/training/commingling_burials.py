"""Burials whose truth is known, for setting and checking the commingling flags."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from fieldsex.anatomy import MEASUREMENT_TYPES, WHOLE
from fieldsex.assessment.settings import load_plausible_limits
from fieldsex.methods.readings import KEY_NUMBER, MEASUREMENT_KEYS, UNSIDED, Ints, Readings, map_columns
from fieldsex.training.moments import BETWEEN_BONES, LEFT_RIGHT, WITHIN_BONE, cremation_moments
from fieldsex.training.people import People

LONG_BONES = ("humerus", "radius", "femur", "tibia")
JOINT_ENDS = ("humerus_head_vertical", "femur_head_diameter", "tibia_plateau_breadth")
SITE_SHARE = 0.1  # of a simulated cremation's variance within one sex


def believable(people: People, condition: str = "unburnt") -> People:
    """Without the values that `assess` would flag as implausible and leave out."""
    low, high = np.array([load_plausible_limits("")[condition][key] for key in people.keys]).T
    return replace(people, values=np.where((low <= people.values) & (people.values <= high), people.values, np.nan))


def simulated_cremations(correlation: float, sites: int, chance: Generator) -> People:
    """Cemeteries of 20, each with true moments that differ from the published as samples of their size may."""
    moments = cremation_moments()
    k, male = len(moments.keys), np.arange(20) % 2
    mean, variance = moments.resampled(sites, chance)
    _, element = np.unique([MEASUREMENT_TYPES[key].element for key in moments.keys], return_inverse=True)
    bone, side = WITHIN_BONE - BETWEEN_BONES, (1 - LEFT_RIGHT) * (1 - correlation) / (1 - BETWEEN_BONES)
    noise = (
        chance.normal(0, SITE_SHARE**0.5, (sites, 1, 1, 1))
        + chance.normal(0, (correlation - SITE_SHARE) ** 0.5, (sites, 20, 1, 1))
        + chance.normal(0, bone**0.5, (sites, 20, 1, k))[..., element]
        + chance.normal(0, (1 - correlation - bone - side) ** 0.5, (sites, 20, 1, k))
        + chance.normal(0, side**0.5, (sites, 20, 2, k))
    )
    values = np.exp(mean[:, male, None] + np.sqrt(variance[:, male, None]) * noise).reshape(-1, 2, k)
    values[:, 1, [MEASUREMENT_TYPES[key].element == "axis" for key in moments.keys]] = np.nan
    site, blank = np.repeat(np.arange(sites), 20).astype(str), np.full(sites * 20, "")
    return believable(People(moments.keys, values, np.tile(male, sites) == 1, site, blank, blank, blank), "calcined")


def having(people: People, names: tuple[str, ...], sides: int) -> People:
    """Those who have all of these measurements, or all of these bones', on the left or on both sides."""
    people = people.with_keys([key for key in people.keys if key in names or MEASUREMENT_TYPES[key].element in names])
    people.values[:, sides:] = np.nan
    return people[np.flatnonzero(~np.isnan(people.values[:, :sides]).any(axis=(1, 2)))]


def broken(people: People) -> Readings:
    """Each landmark as a fragment of its own. Long bones lose their lengths; small bones measured whole stay whole."""
    measures = [MEASUREMENT_TYPES[key] for key in people.keys]
    whole = {measure.element for measure in measures if WHOLE in measure.landmarks}.difference(LONG_BONES)
    measures = [measure for measure in measures if measure.element in whole or WHOLE not in measure.landmarks]
    names = [measure.element + ("" if measure.element in whole else measure.landmarks[-1]) for measure in measures]
    part = np.zeros(len(MEASUREMENT_KEYS), dtype=np.intp)
    part[[KEY_NUMBER[measure.key] for measure in measures]] = np.unique(names, return_inverse=True)[1]
    readings = people.with_keys([measure.key for measure in measures]).readings()
    return replace(readings, fragment=(readings.person * 2 + readings.side) * len(measures) + part[readings.key])


def some(readings: Readings, fragments: int, chance: Generator) -> Readings:
    """That many of each person's fragments, at random; nothing of a person who has fewer."""
    _, first, fragment = np.unique(readings.fragment, return_index=True, return_inverse=True)
    place = _random_place(readings.person[first], chance)
    enough = np.bincount(readings.person[first], minlength=readings.people) >= fragments
    return readings.where((place[fragment] < fragments) & enough[readings.person])


def mixes(people: People, chance: Generator) -> Iterator[tuple[str, Readings]]:
    """The ways in which a skeleton gets recorded."""
    long = people.with_keys([key for key in people.keys if MEASUREMENT_TYPES[key].element in LONG_BONES])
    for state, readings in (
        ("whole bones", people.readings()),
        ("long bones", long.readings()),
        ("broken bones", broken(people)),
    ):
        yield state, readings
        yield f"{state}, one side", readings.where(readings.side == 0)
        yield f"{state}, unsided", replace(readings, side=readings.side + UNSIDED)
        yield f"{state}, one value each", readings.where(_random_place(readings.fragment, chance) == 0)


def with_stranger(people: People, readings: Readings, chance: Generator) -> tuple[Readings, Ints, Ints]:
    """Exchange one fragment of each person for a neighbour's from the same site; nothing where no neighbour has it.

    Also returns, for each person, the fragment and the neighbour.
    """
    chosen = some(readings, 1, chance)
    odd = np.isin(readings.fragment, chosen.fragment)
    column, side = map_columns(people.keys)[readings.key], readings.side % UNSIDED
    value = np.where(odd, np.nan, readings.value)
    fragment, donor = np.full((2, len(people)), -1)
    fragment[chosen.person] = chosen.fragment
    for person, rows in zip(*_split(readings.person, odd), strict=True):
        neighbours = np.flatnonzero((people.site == people.site[person]) & (np.arange(len(people)) != person))
        theirs = people.values[neighbours][:, side[rows], column[rows]]
        if len(complete := np.flatnonzero(~np.isnan(theirs).any(axis=1))):
            one = chance.choice(complete)
            value[rows], donor[person] = theirs[one], neighbours[one]
    return replace(readings, value=value).where(donor[readings.person] >= 0), fragment, donor


def _split(person: Ints, chosen: np.ndarray) -> tuple[Ints, list[Ints]]:
    people, starts = np.unique(person[chosen], return_index=True)
    return people, np.split(np.flatnonzero(chosen), starts)[1:]


def _random_place(group: Ints, chance: Generator) -> Ints:
    """Each item's place in a random order of its group."""
    order = np.lexsort((chance.random(len(group)), group))
    place = np.empty_like(order)
    place[order] = np.arange(len(order)) - np.searchsorted(group[order], group[order])
    return place
