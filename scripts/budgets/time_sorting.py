"""`fieldsex sort` on simulated graves of two people, and `sort --across` and `check` on a whole season."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from fieldsex import Burial, Season, sort_burial
from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.demo import simulate_burials
from fieldsex.demo.measured_bones import Sizes, draw_sizes, list_sides
from fieldsex.records.burial import Fragment, Measurement
from scripts.budgets import Timing, time_call, time_command

BONES_OF_A_PERSON = 20


def choose_bones(sizes: Sizes, random: Random) -> list[Fragment]:
    """Return some of a person's bones, each with all of its usual measurements."""
    keys: dict[str, list[str]] = {}
    for key in sizes["left"]:
        keys.setdefault(MEASUREMENT_TYPES[key].element, []).append(key)
    bones = [
        Fragment(element, side, tuple(Measurement(key, sizes[side or "left"][key]) for key in own))
        for element, own in keys.items()
        for side in list_sides(element)
    ]
    return random.sample(bones, BONES_OF_A_PERSON)


def simulate_double_graves(number: int) -> Iterator[Burial]:
    random, rng = Random(number), np.random.default_rng(number)
    people = [draw_sizes("unburnt", sex, rng) for sex in "MF"]
    for grave in range(1, number + 1):
        bones = [bone for _ in range(2) for bone in choose_bones(next(random.choice(people)), random)]
        numbered = (replace(bone, id=str(n), number=str(n)) for n, bone in enumerate(bones, 1))
        yield Burial(str(grave), tuple(numbered), rite="inhumation")


def run_timings(scratch: Path, scale: int) -> Iterator[Timing]:
    graves, burials, mixed, whole = 50 * scale, 500 * scale, scratch / "mixed.db", scratch / "whole.db"
    for path, contents in ((mixed, simulate_double_graves(graves)), (whole, simulate_burials(burials, seed=3))):
        with Season.open(path, create=True) as season:
            season.import_burials(contents)
    yield time_command(
        f"Sort {graves} graves of two people, 40 bones each", 2 * scale, "sort", "--db", mixed, repeats=1
    )
    with Season.open(mixed) as season:
        doubles = season.burials()
    work = f"Sort {graves} graves of two people, 40 bones each"
    yield time_call(work, None, lambda: list(map(sort_burial, doubles)), repeats=1)
    yield time_command(f"Rank pairs across {burials:,} burials", 8, "sort", "--across", "--db", whole, repeats=1)
    yield time_command(f"Check {burials:,} burials", None, "check", "--db", whole, repeats=1)
