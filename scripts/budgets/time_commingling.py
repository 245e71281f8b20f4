"""Checking one burial through `assess`, sorting a mixed one, and ranking a site's pairs. All on simulated people."""

from dataclasses import replace
from functools import partial

import numpy as np

from fieldsex import assess, rank_pairs, sort_burial
from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, MIDLINE_LANDMARK
from fieldsex.commingling.proposal import MAX_PEOPLE
from fieldsex.demo import simulate_burials
from fieldsex.methods.normal_model.reference import load_reference
from fieldsex.methods.normal_model.simulation import draw_skeletons
from fieldsex.methods.readings import Readings
from fieldsex.records.burial import Burial, Fragment
from scripts.budgets import Timing, time_call
from scripts.validation.known_burials import LONG_BONES
from scripts.validation.mixtures import build_fragments


def draw_long_bones(people: int) -> list[Fragment]:
    """Both humeri, radii, femora and tibiae of each person, with every calliper measurement."""
    chance, reference = np.random.default_rng(people), load_reference("unburnt")
    values = draw_skeletons(reference, chance.choice([False, True], people), chance)
    long = [at for at, key in enumerate(reference.keys) if MEASUREMENT_TYPES[key].element in LONG_BONES]
    readings = Readings.from_table([reference.keys[at] for at in long], values[..., long].round(1))
    return [fragment for own in build_fragments(readings) for fragment in own]


def make_burial(fragments: list[Fragment], size: int = 0) -> Burial:
    """Made up to `size` with one person's other landmarks, and then with ribs."""
    others = [
        Fragment(key, side, landmarks=(landmark,))
        for key, element in ELEMENTS.items()
        for landmark in element.landmarks
        for side in (("left", "right") if element.paired and landmark != MIDLINE_LANDMARK else ("",))
        if key not in LONG_BONES
    ]
    fragments = fragments + (others + [Fragment("rib")] * size)[: max(0, size - len(fragments))]
    return Burial("1", tuple(replace(one, number=str(n)) for n, one in enumerate(fragments)), rite="inhumation")


def run_timings(scratch, scale):
    odd = draw_long_bones(1)[:-1] + draw_long_bones(2)[-1:]
    checks = [
        ("one person and a stranger's bone, 30 fragments", 0.02, make_burial(odd, 30)),
        ("3 people mixed, 30 fragments", 0.02, make_burial(draw_long_bones(3), 30)),
        ("one person, 500 fragments", 0.1, make_burial(odd, 500)),
        ("62 people mixed, 500 fragments", 0.1, make_burial(draw_long_bones(62), 500)),
    ]
    found: list[Timing] = []
    if scale == 1:
        assess([checks[0][2]])
        found += [time_call(f"Check a burial: {what}", limit, partial(assess, [one]), 9) for what, limit, one in checks]
    for people, budget in [(2, None), (20, 5)] if scale == 1 else [(MAX_PEOPLE, None)]:
        mixed = make_burial(draw_long_bones(people))
        found.append(time_call(f"Sort {people} people's long bones", budget, partial(sort_burial, mixed), 1))
    site = simulate_burials(500 * scale, 3)
    return [
        *found,
        time_call(f"Rank left-right pairs across {len(site):,} burials", None, partial(rank_pairs, site), 1),
    ]
