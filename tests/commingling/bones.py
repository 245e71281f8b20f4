"""Invented bones for the commingling tests."""

from dataclasses import replace

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.records.burial import Burial, Fragment, Measurement

MAN = {
    "humerus": {"length": 325, "head_vertical": 46, "epicondylar_breadth": 62},
    "radius": {"length": 247},
    "femur": {"length": 455, "head_diameter": 47, "epicondylar_breadth": 81},
    "tibia": {"length": 378, "plateau_breadth": 75},
}


def bone(side="", number="", **values):
    element = MEASUREMENT_TYPES[next(iter(values))].element
    return Fragment(element, side, tuple(Measurement(key, value) for key, value in values.items()), number=number)


def skeleton(scale=1.0, sides=("left", "right")):
    return [
        bone(side, **{f"{element}_{name}": round(value * scale, 1) for name, value in values.items()})
        for element, values in MAN.items()
        for side in sides
    ]


def burial(*fragments, rite="inhumation", label="1", **more):
    numbered = tuple(replace(one, number=one.number or str(n)) for n, one in enumerate(fragments, 1))
    return Burial(label, numbered, rite=rite, **more)
