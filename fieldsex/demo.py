"""A simulated cemetery, for the demo and for benchmarks. Its people are drawn from the shipped references."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, WHOLE
from fieldsex.commingling.individuals import assign_individuals
from fieldsex.methods.normal_model.reference import load_reference
from fieldsex.methods.normal_model.simulation import draw_skeletons
from fieldsex.records.burial import Burial, Dismissal, Fragment, Individual, Measurement, Side, Weights
from fieldsex.records.site import Site

DEMO_SITE = Site("DEMO", "Simulated cemetery", season="simulated data", period="Iron Age")

Skeleton = dict[Side, dict[str, float]]  # every measurement of one person, by side

# What stands out in a burial, by its place in each run of 40.
_CYCLE = 40
_INHUMATIONS = {1, 5, 8, 12, 15, 19, 22, 26, 29, 33, 37}
_CHILDREN = {6, 15, 24, 35}
_COMMINGLED, _TYPING_ERROR, _UNEVENLY_BURNT, _WITH_INFANT, _ESTIMATED = 2, 4, 9, 10, {7, 12, 30}

# Bones that are identified but not measured, with the part that survives a pyre.
_UNMEASURED = (
    *(("cranium", "vault"), ("frontal", "glabella"), ("occipital", "protuberance"), ("temporal", "petrous")),
    *(("zygomatic", "body"), ("maxilla", "alveolus"), ("atlas", "anterior_arch"), ("rib_1", "head")),
    *(("lumbar_vertebra_5", "body"), ("sacrum", "promontory"), ("ulna", "olecranon"), ("scaphoid", "body")),
    *(("metacarpal_2", "base"), ("fibula", "distal"), ("cuboid", "body"), ("metatarsal_5", "base")),
    *(("tooth", ""), ("vertebra", ""), ("rib", ""), ("hand_phalanx", "")),
)
_GOODS = ("", "", "bronze pin", "two fibulae, spindle whorl", "iron knife", "accessory cup", "glass beads", "razor")
_NOTES = (
    *[""] * 5,
    "Charcoal throughout the fill.",
    "Green staining on the vault, from a bronze object.",
    "Cut by a field drain on the north side.",
)


def simulate_burials(n: int, seed: int = 0) -> list[Burial]:
    """Simulate cremations and inhumations of about 20 fragments, with children, typing errors and mixed urns."""
    random, rng = Random(seed), np.random.default_rng(seed)
    skeletons = {(name, sex): _draw_endlessly(name, sex, rng) for name in ("calcined", "unburnt") for sex in "MF"}
    burials = []
    for place in range(n):
        role, sex = place % _CYCLE, random.choice("MF")
        cremated, child = role not in _INHUMATIONS, role in _CHILDREN
        fragments = _choose_unmeasured_fragments(random, cremated)
        if role == _COMMINGLED:
            fragments += _mix_two_people(next(skeletons["calcined", "M"]), next(skeletons["calcined", "F"]))
        elif not child:
            fragments += _choose_measured_fragments(
                random, next(skeletons["calcined" if cremated else "unburnt", sex]), cremated
            )
        if role == _TYPING_ERROR:
            fragments[-1] = _drop_decimal_point(fragments[-1])
        elif role in _ESTIMATED:
            fragments[-1] = _mark_eroded(fragments[-1])
        elif role == _UNEVENLY_BURNT:
            fragments.insert(0, Fragment("foot_distal_phalanx_1", "left", condition="unburnt", landmarks=(WHOLE,)))
        people = [] if role == _COMMINGLED else [_make_individual(random, sex, child, cremated)]
        if role == _WITH_INFANT:
            fragments = [replace(fragment, individual="1") for fragment in fragments]
            fragments.append(Fragment("temporal", "left", landmarks=("petrous",), individual="2", age="infant"))
            people.append(Individual("2", "infant", note="One petrous part, at the bottom of the urn."))
        burials.append(
            Burial(
                str(place + 1),
                tuple(replace(one, number=f"S{i}", id=f"simulated {i}") for i, one in enumerate(fragments, 1)),
                DEMO_SITE,
                "cremation" if cremated else "inhumation",
                tuple(people),
                _draw_weights(random, 250 if child else 2400 if role == _COMMINGLED else 1300) if cremated else (),
                area=f"Trench {'ABCD'[place // 12 % 4]}",
                deposit=random.choice(("urn", "urn", "pit")) if cremated else "earth grave",
                disturbance=random.choice(("intact", "intact", "truncated by ploughing")),
                date=f"2026-07-{place // 3 % 28 + 1:02}",
                recorder="simulation",
                grave_goods=random.choice(_GOODS),
                notes=random.choice(_NOTES),
            )
        )
        if role == _UNEVENLY_BURNT:
            reason = "A toe from the edge of the pyre, of the right size for this adult."
            settled = (
                Dismissal(flag.kind, flag.evidence, "simulation", reason)
                for flag in assign_individuals(burials[-1]).flags
            )
            burials[-1] = replace(burials[-1], dismissals=tuple(settled))
    return burials


def write_demo(path: Path) -> Path:
    """Write a new season file with one run of the simulated burials."""
    from fieldsex.storage import Season

    with Season.open(path, create=True) as season:
        season.import_burials(simulate_burials(_CYCLE), summary="Simulate a cemetery")
    return path


def _draw_endlessly(name: str, sex: str, rng: np.random.Generator) -> Iterator[Skeleton]:
    """Yield skeletons of this sex from the named reference, rounded as callipers and boards are read."""
    reference = load_reference(name)
    while True:
        values = draw_skeletons(reference, np.full(64, sex == "M"), rng)
        for left, right in np.where(values > 100, values.round(), values.round(1)).tolist():
            yield {
                "left": dict(zip(reference.keys, left, strict=True)),
                "right": dict(zip(reference.keys, right, strict=True)),
            }


def _choose_measured_fragments(random: Random, skeleton: Skeleton, cremated: bool) -> list[Fragment]:
    """Choose a few joint ends from a pyre, or most bones of a skeleton."""
    parts: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for key in skeleton["left"]:
        measure = MEASUREMENT_TYPES[key]
        if measure.element != "ulna":
            apart = cremated and measure.element in ("humerus", "femur")
            parts.setdefault((measure.element, measure.landmarks if apart else ()), []).append(key)
    candidates = [(element, side, keys) for (element, _), keys in parts.items() for side in _list_sides(element)]
    fragments = []
    for element, side, keys in random.sample(candidates, random.randint(2, 8) if cremated else random.randint(6, 14)):
        taken = sorted(random.sample(keys, random.randint(1, min(3, len(keys)))), key=keys.index)
        values = skeleton[side or "left"]
        fragments.append(Fragment(element, side, tuple(Measurement(key, values[key]) for key in taken)))
    return fragments


def _choose_unmeasured_fragments(random: Random, cremated: bool) -> list[Fragment]:
    candidates = [(element, side, landmark) for element, landmark in _UNMEASURED for side in _list_sides(element)]
    return [
        Fragment(element, side, landmarks=((landmark if cremated else WHOLE),) if landmark else ())
        for element, side, landmark in random.sample(candidates, random.randint(10, 18))
    ]


def _list_sides(element: str) -> tuple[Side, ...]:
    return ("left", "right") if ELEMENTS[element].paired else ("",)


def _mix_two_people(man: Skeleton, woman: Skeleton) -> list[Fragment]:
    """Return fragments of two people, three of which occur in both."""
    duplicated = ("radius_head_max", "axis_dens_ap", "humerus_head_vertical")
    bones_of = (
        (man, (*duplicated, "femur_head_diameter", "talus_trochlea_length")),
        (woman, (*duplicated, "patella_width")),
    )
    return [
        Fragment(
            MEASUREMENT_TYPES[key].element,
            _list_sides(MEASUREMENT_TYPES[key].element)[0],
            (Measurement(key, skeleton["left"][key]),),
        )
        for skeleton, keys in bones_of
        for key in keys
    ]


def _drop_decimal_point(fragment: Fragment) -> Fragment:
    """Make the first value ten times too large, as a typing error does."""
    first, *others = fragment.measurements
    return replace(fragment, measurements=(replace(first, value=float(round((first.value or 0) * 10))), *others))


def _mark_eroded(fragment: Fragment) -> Fragment:
    first, *others = fragment.measurements
    return replace(fragment, measurements=(replace(first, status="estimated"), *others), note="Margin eroded.")


def _make_individual(random: Random, sex: str, child: bool, cremated: bool) -> Individual:
    if child:
        return Individual("1", random.choice(("infant", "child", "6-8")))
    morphology = random.choice(("", "", "", f"{sex}?") if cremated else ("", sex, sex, f"{sex}?"))
    return Individual(
        "1",
        random.choice(("adult", "adult", "20-35", "30-50", "50+", "")),
        morphology=morphology,
        molecular=sex if not cremated and random.random() < 0.2 else "",
        conclusion=morphology,
    )


def _draw_weights(random: Random, usual: float) -> tuple[Weights, ...]:
    """Draw the weights of a cremation of about `usual` grams. Some urns are emptied in spits."""
    spits = random.choice((("",), ("",), ("1", "2", "3")))
    weights = []
    for spit in spits:
        total = usual * random.uniform(0.55, 1.3) / len(spits)
        shares = (0.55, 0.33, 0.12, 0.15, 0.08, 0.11, 0.22)
        grams = [round(total * share * random.uniform(0.8, 1.2), 1) for share in shares]
        weights.append(Weights(spit, *grams, float(random.randint(35, 110))))  # type: ignore[arg-type,call-arg]
    return tuple(weights)
