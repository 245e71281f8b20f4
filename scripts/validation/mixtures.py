"""Mix people whose bones are known, sort them again, and score the result."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.sorting import sort_burial
from fieldsex.commingling.splits import align_people
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import MEASUREMENT_KEYS, Floats, Ints, Readings
from fieldsex.records.burial import Burial, Fragment, Measurement, Rite, Side
from fieldsex.training.people import People

_SIDES: tuple[Side, ...] = ("left", "right", "", "")


def build_fragments(readings: Readings) -> list[list[Fragment]]:
    """Turn each person's readings into fragments, as they would be recorded."""
    takes: dict[tuple[int, int, int], list[Measurement]] = {}
    columns = (readings.person, readings.fragment, readings.side, readings.key, readings.value)
    for person, fragment, side, key, value in zip(*(column.tolist() for column in columns), strict=True):
        takes.setdefault((person, fragment, side), []).append(Measurement(MEASUREMENT_KEYS[key], value))
    found: list[list[Fragment]] = [[] for _ in range(readings.people)]
    for (person, _, side), belonging in takes.items():
        found[person].append(Fragment(MEASUREMENT_TYPES[belonging[0].key].element, _SIDES[side], tuple(belonging)))
    return found


def mix_burials(people: People, readings: Readings, size: int, rite: Rite, rng: Generator) -> list[tuple[Burial, Ints]]:
    """Make burials of `size` people from one site, using nobody twice.

    Each comes with the true owner of every fragment.
    """
    belonging = build_fragments(readings)
    found: list[tuple[Burial, Ints]] = []
    for site in rng.permutation(np.unique(people.site)):
        neighbours = rng.permutation(np.flatnonzero((people.site == site) & (readings.counts() > 0)))
        for group in neighbours[: len(neighbours) // size * size].reshape(-1, size):
            bones = [(owner, fragment) for owner, person in enumerate(group) for fragment in belonging[person]]
            bones = [bones[index] for index in rng.permutation(len(bones))]
            fragments = tuple(replace(fragment, number=str(n)) for n, (_, fragment) in enumerate(bones, 1))
            found.append((Burial(str(len(found)), fragments, rite=rite), np.array([owner for owner, _ in bones])))
    return [found[index] for index in rng.permutation(len(found))]


def sort_and_score(burial: Burial, owner: Ints, using: Sequence[Reference], rng: Generator) -> Floats:
    """Sort a burial, and return a row for each fragment.

    It holds the probability, and whether the fragment is assigned, right, and right by a random split.

    A fragment is right if its likeliest individual is the one who has most of its owner's bones.
    """
    sorting = sort_burial(burial, using=using)
    likeliest = np.unique(sorting.likeliest, return_inverse=True)[1]
    random_split = np.zeros_like(owner)
    kinds = [(f.element, f.side, f.proven_landmarks()) for f in burial.fragments]
    for kind in dict.fromkeys(kinds):
        same = [index for index, other in enumerate(kinds) if other == kind]
        random_split[same] = rng.permutation(owner.max() + 1)[: len(same)]
    people, weight = max(likeliest.max(), owner.max()) + 1, np.ones(len(owner))
    right = [align_people(owner[None], split, weight, people)[0] == split for split in (likeliest, random_split)]
    return np.c_[[(p, bool(label)) for _, label, p in sorting.placements], *right]


def summarise_sorting(rows: Floats) -> dict[str, float]:
    """Average the rows that `sort_and_score` returns."""
    probability, placed, right, by_chance = rows.T
    return {
        "right": right.mean(),
        "chance": by_chance.mean(),
        "claimed": probability.mean(),
        "placed": placed.mean(),
        "right_when_placed": right[placed == 1].mean(),
    }
