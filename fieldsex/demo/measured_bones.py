"""Simulated adults' measurements, drawn from the shipped references."""

from collections.abc import Iterator
from random import Random

import numpy as np

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES
from fieldsex.methods.normal_model.reference import load_reference
from fieldsex.methods.normal_model.simulation import draw_skeletons
from fieldsex.records.burial import Fragment, Measurement, Side

Sizes = dict[Side, dict[str, float]]  # one person's usual measurements, by side


def draw_sizes(name: str, sex: str, rng: np.random.Generator) -> Iterator[Sizes]:
    """Yield without end people of this sex from the named reference, rounded as callipers and boards are read."""
    reference = load_reference(name)
    columns = [column for column, key in enumerate(reference.keys) if MEASUREMENT_TYPES[key].usual]
    keys = [reference.keys[column] for column in columns]
    while True:
        values = draw_skeletons(reference, np.full(64, sex == "M"), rng)[..., columns]
        for left, right in np.where(values > 100, values.round(), values.round(1)).tolist():
            yield {"left": dict(zip(keys, left, strict=True)), "right": dict(zip(keys, right, strict=True))}


def list_sides(element: str) -> tuple[Side, ...]:
    return ("left", "right") if ELEMENTS[element].paired else ("",)


def choose_measured_fragments(random: Random, sizes: Sizes, cremated: bool) -> list[Fragment]:
    """Choose a few joint ends from a pyre, or most bones of a skeleton."""
    parts: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for key in sizes["left"]:
        measure = MEASUREMENT_TYPES[key]
        if measure.element not in ("ulna", "pelvis"):
            apart = cremated and measure.element in ("humerus", "femur")
            parts.setdefault((measure.element, measure.landmarks if apart else ()), []).append(key)
    candidates = [(element, side, keys) for (element, _), keys in parts.items() for side in list_sides(element)]
    fragments = []
    for element, side, keys in random.sample(candidates, random.randint(2, 8) if cremated else random.randint(8, 14)):
        taken = sorted(random.sample(keys, random.randint(1, min(3, len(keys)))), key=keys.index)
        if not cremated and keys[0] not in taken:  # the length, which stature needs
            taken.insert(0, keys[0])
        values = sizes[side or "left"]
        fragments.append(Fragment(element, side, tuple(Measurement(key, values[key]) for key in taken)))
    return fragments


def mix_two_people(man: Sizes, woman: Sizes) -> list[Fragment]:
    """Return fragments of two people, three of which occur in both."""
    duplicated = ("radius_head_max", "axis_dens_ap", "humerus_head_vertical")
    bones_of = (
        (man, (*duplicated, "femur_head_diameter", "talus_trochlea_length")),
        (woman, (*duplicated, "patella_width")),
    )
    return [
        Fragment(
            MEASUREMENT_TYPES[key].element,
            list_sides(MEASUREMENT_TYPES[key].element)[0],
            (Measurement(key, sizes["left"][key]),),
        )
        for sizes, keys in bones_of
        for key in keys
    ]
