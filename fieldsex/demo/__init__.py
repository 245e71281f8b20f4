"""A simulated cemetery, for the demo and for benchmarks. Half of its burials are fully recorded skeletons."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES, WHOLE
from fieldsex.commingling.individuals import assign_individuals
from fieldsex.demo.cremations import simulate_charnel_pit, simulate_cremation
from fieldsex.demo.measured_bones import Sizes, choose_measured_fragments, draw_sizes, mix_two_people
from fieldsex.demo.skeletons import simulate_adult_skeleton, simulate_child_skeleton
from fieldsex.records.burial import Burial, Dismissal, Fragment, Individual
from fieldsex.records.site import Site

DEMO_SITE = Site("DEMO", "Simulated cemetery", season="simulated data", period="Iron Age", author="Simulation")

# What stands out in a burial, by its place in each run of 40.
_CYCLE = 40
_ADULT_SKELETONS = {1, 5, 8, 11, 12, 13, 17, 19, 21, 22, 26, 27, 29, 31, 33, 37, 38}
_CHILD_SKELETONS = (24, 15, 3)  # from the youngest
_CREMATED_CHILDREN = {6, 35}
_COMMINGLED, _TYPING_ERROR, _UNEVENLY_BURNT, _WITH_INFANT, _ESTIMATED, _CHARNEL_PIT = 2, 4, 9, 10, {7, 12, 30}, 39

_GOODS = ("", "", "bronze pin", "two fibulae, spindle whorl", "iron knife", "accessory cup", "glass beads", "razor")
_NOTES = (
    *[""] * 5,
    "Charcoal throughout the fill.",
    "Green staining on the vault, from a bronze object.",
    "Cut by a field drain on the north side.",
)


def simulate_burials(n: int, seed: int = 0) -> list[Burial]:
    """Simulate cremations and skeletons, with children, typing errors, mixed urns and loose bone."""
    random, rng = Random(seed), np.random.default_rng(seed)
    sizes = {(name, sex): draw_sizes(name, sex, rng) for name in ("calcined", "unburnt") for sex in "MF"}
    burials = []
    for place in range(n):
        burial = _simulate_bone(random, str(place + 1), place % _CYCLE, sizes)
        burial = _add_context(random, _add_oddity(burial, place % _CYCLE), place)
        burials.append(_dismiss_flags(burial) if place % _CYCLE == _UNEVENLY_BURNT else burial)
    return burials


def write_demo(path: Path) -> Path:
    """Write a new season file with one run of the simulated burials."""
    from fieldsex.storage import Season

    with Season.open(path, create=True) as season:
        season.import_burials(simulate_burials(_CYCLE), summary="Simulate a cemetery")
    return path


def _simulate_bone(random: Random, label: str, role: int, sizes: Mapping[tuple[str, str], Iterator[Sizes]]) -> Burial:
    """Return a burial with its bone and its people. `role` is its place in the run."""
    sex = random.choice("MF")
    if role == _CHARNEL_PIT:
        return simulate_charnel_pit(random, label)
    if role == _COMMINGLED:
        mixed = mix_two_people(next(sizes["calcined", "M"]), next(sizes["calcined", "F"]))
        return simulate_cremation(random, label, mixed, 2400)
    if role in _CHILD_SKELETONS:
        burial, person = simulate_child_skeleton(random, label, _CHILD_SKELETONS.index(role)), Individual("1")
    elif role in _CREMATED_CHILDREN:
        burial = simulate_cremation(random, label, [], 250)
        person = Individual("1", random.choice(("infant", "child", "6-8")))
    elif role in _ADULT_SKELETONS:
        measured = choose_measured_fragments(random, next(sizes["unburnt", sex]), cremated=False)
        burial = simulate_adult_skeleton(random, label, measured, sex)
        person = Individual("1", molecular=sex if random.random() < 0.15 else "")
    else:
        measured = choose_measured_fragments(random, next(sizes["calcined", sex]), cremated=True)
        burial, morphology = simulate_cremation(random, label, measured, 1300), random.choice(("", "", "", f"{sex}?"))
        age = random.choice(("adult", "adult", "20-35", "30-50", "50+", ""))
        person = Individual("1", age, morphology=morphology, conclusion=morphology)
    return replace(burial, individuals=(person,))


def _add_oddity(burial: Burial, role: int) -> Burial:
    fragments, people = list(burial.fragments), burial.individuals
    sized = [
        place
        for place, fragment in enumerate(fragments)
        if fragment.measurements and not MEASUREMENT_TYPES[fragment.measurements[0].key].is_score
    ]
    if role == _TYPING_ERROR:
        fragments[-1] = _drop_decimal_point(fragments[-1])
    elif role in _ESTIMATED and sized:
        fragments[sized[-1]] = _mark_eroded(fragments[sized[-1]])
    elif role == _UNEVENLY_BURNT:
        fragments.insert(0, Fragment("foot_distal_phalanx_1", "left", condition="unburnt", landmarks=(WHOLE,)))
    elif role == _WITH_INFANT:
        fragments = [replace(fragment, individual="1") for fragment in fragments]
        fragments.append(Fragment("temporal", "left", landmarks=("petrous",), individual="2", age="infant"))
        people += (Individual("2", "infant", note="One petrous part, at the bottom of the urn."),)
    numbered = (replace(one, number=f"S{n}", id=f"simulated {n}") for n, one in enumerate(fragments, 1))
    return replace(burial, fragments=tuple(numbered), individuals=people)


def _add_context(random: Random, burial: Burial, place: int) -> Burial:
    context = 1000 + 3 * place
    return replace(
        burial,
        site=DEMO_SITE,
        area=f"Trench {'ABCD'[place // 12 % 4]}",
        phase=random.choice(("I", "I", "II") if burial.rite == "cremation" else ("I", "II", "II")),
        cut=str(context),
        fill=str(context + 1),
        skeleton_number=str(context + 2) if burial.rite == "inhumation" else "",
        easting=round(100 + 2.5 * (place % 12) + random.random(), 2),
        northing=round(200 + 3 * (place // 12) + random.random(), 2),
        level=round(random.uniform(11.2, 12), 2),
        photos=f"{2 * place + 1}-{2 * place + 2}",
        disturbance=random.choice(("intact", "intact", "truncated by ploughing")),
        date=f"2026-07-{place // 3 % 28 + 1:02}",
        recorder="simulation",
        grave_goods=random.choice(_GOODS),
        notes=random.choice(_NOTES),
    )


def _dismiss_flags(burial: Burial) -> Burial:
    reason = "A toe from the edge of the pyre, of the right size for this adult."
    flags = assign_individuals(burial).flags
    return replace(
        burial, dismissals=tuple(Dismissal(flag.kind, flag.evidence, "simulation", reason) for flag in flags)
    )


def _drop_decimal_point(fragment: Fragment) -> Fragment:
    """Make the first value ten times too large, as a typing error does."""
    first, *others = fragment.measurements
    return replace(fragment, measurements=(replace(first, value=float(round((first.value or 0) * 10))), *others))


def _mark_eroded(fragment: Fragment) -> Fragment:
    first, *others = fragment.measurements
    return replace(fragment, measurements=(replace(first, status="estimated"), *others), note="Margin eroded.")
