"""Burials whose truth is known, for setting and checking the commingling flags."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from fieldsex.anatomy import MEASUREMENT_TYPES, WHOLE
from fieldsex.assessment.settings import load_plausible_limits
from fieldsex.methods.readings import KEY_NUMBER, MEASUREMENT_KEYS, UNSIDED, Ints, Readings, map_columns
from fieldsex.training.people import People

LONG_BONES = ("humerus", "radius", "femur", "tibia")
JOINT_ENDS = ("humerus_head_vertical", "femur_head_diameter", "tibia_plateau_breadth")


def blank_implausible(people: People, condition: str = "unburnt") -> People:
    """Blank the values that `assess` would flag as implausible and leave out."""
    low, high = np.array([load_plausible_limits("")[condition][key] for key in people.keys]).T
    return replace(people, values=np.where((low <= people.values) & (people.values <= high), people.values, np.nan))


def select_complete(people: People, names: tuple[str, ...], sides: int) -> People:
    """Keep the people who have all of the named measurements or bones, on the left or on both sides."""
    people = people.with_keys([key for key in people.keys if key in names or MEASUREMENT_TYPES[key].element in names])
    people.values[:, sides:] = np.nan
    return people[np.flatnonzero(~np.isnan(people.values[:, :sides]).any(axis=(1, 2)))]


def break_bones(people: People) -> Readings:
    """Make each landmark a fragment of its own.

    Long bones lose their lengths; small bones measured whole stay whole.
    """
    measures = [MEASUREMENT_TYPES[key] for key in people.keys]
    whole = {measure.element for measure in measures if WHOLE in measure.landmarks}.difference(LONG_BONES)
    measures = [measure for measure in measures if measure.element in whole or WHOLE not in measure.landmarks]
    names = [measure.element + ("" if measure.element in whole else measure.landmarks[-1]) for measure in measures]
    part = np.zeros(len(MEASUREMENT_KEYS), dtype=np.intp)
    part[[KEY_NUMBER[measure.key] for measure in measures]] = np.unique(names, return_inverse=True)[1]
    readings = people.with_keys([measure.key for measure in measures]).readings()
    return replace(readings, fragment=(readings.person * 2 + readings.side) * len(measures) + part[readings.key])


def sample_fragments(readings: Readings, fragments: int, rng: Generator) -> Readings:
    """Keep so many of each person's fragments at random, and nothing of a person who has fewer."""
    _, first, fragment = np.unique(readings.fragment, return_index=True, return_inverse=True)
    place = _rank_at_random(readings.person[first], rng)
    enough = np.bincount(readings.person[first], minlength=readings.people) >= fragments
    return readings.where((place[fragment] < fragments) & enough[readings.person])


def list_recording_styles(people: People, rng: Generator) -> Iterator[tuple[str, Readings]]:
    """Yield the name and the readings of each way in which a skeleton gets recorded."""
    long = people.with_keys([key for key in people.keys if MEASUREMENT_TYPES[key].element in LONG_BONES])
    for state, readings in (
        ("whole bones", people.readings()),
        ("long bones", long.readings()),
        ("broken bones", break_bones(people)),
    ):
        yield state, readings
        yield f"{state}, one side", readings.where(readings.side == 0)
        yield f"{state}, unsided", replace(readings, side=readings.side + UNSIDED)
        yield f"{state}, one value each", readings.where(_rank_at_random(readings.fragment, rng) == 0)


def swap_in_stranger(people: People, readings: Readings, rng: Generator) -> tuple[Readings, Ints, Ints]:
    """Exchange one fragment of each person for a neighbour's from the same site; nothing where no neighbour has it.

    Also returns, for each person, the fragment and the neighbour.
    """
    chosen = sample_fragments(readings, 1, rng)
    swapped = np.isin(readings.fragment, chosen.fragment)
    column, side = map_columns(people.keys)[readings.key], readings.side % UNSIDED
    value = np.where(swapped, np.nan, readings.value)
    fragment, donor = np.full((2, len(people)), -1)
    fragment[chosen.person] = chosen.fragment
    for person, rows in zip(*_group_rows(readings.person, swapped), strict=True):
        neighbours = np.flatnonzero((people.site == people.site[person]) & (np.arange(len(people)) != person))
        theirs = people.values[neighbours][:, side[rows], column[rows]]
        if len(complete := np.flatnonzero(~np.isnan(theirs).any(axis=1))):
            chosen_donor = rng.choice(complete)
            value[rows], donor[person] = theirs[chosen_donor], neighbours[chosen_donor]
    return replace(readings, value=value).where(donor[readings.person] >= 0), fragment, donor


def _group_rows(person: Ints, chosen: np.ndarray) -> tuple[Ints, list[Ints]]:
    people, starts = np.unique(person[chosen], return_index=True)
    return people, np.split(np.flatnonzero(chosen), starts)[1:]


def _rank_at_random(group: Ints, rng: Generator) -> Ints:
    """Each item's place in a random order of its group."""
    order = np.lexsort((rng.random(len(group)), group))
    place = np.empty_like(order)
    place[order] = np.arange(len(order)) - np.searchsorted(group[order], group[order])
    return place
