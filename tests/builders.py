"""Short ways to build burials in tests."""

from dataclasses import replace

import numpy as np

from fieldsex import assess
from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.methods.normal_model.reference import load_reference
from fieldsex.records.burial import Burial, Dismissal, Fragment, Individual, Measurement, Scan, Weights
from fieldsex.records.dentition import Tooth
from fieldsex.records.inventory import Inventory
from fieldsex.records.pathology import Lesion
from fieldsex.records.site import Site


def bone(key, value, side="", status="exact", **fields):
    return Fragment(MEASUREMENT_TYPES[key].element, side, (Measurement(key, value, status),), **fields)


def piece(element, side="", *landmarks, **fields):
    return Fragment(element, side, landmarks=landmarks, **fields)


def grave(*fragments, rite="inhumation", **fields):
    return Burial("1", fragments, rite=rite, **fields)


def urn(*fragments, **fields):
    return grave(*fragments, rite="cremation", **fields)


def found(burial, **options):
    return assess([burial], **options)[0]


def only(burial, **options):
    (estimate,) = found(burial, **options).estimates
    return estimate


def kinds(result):
    return [flag.kind for flag in result.flags]


def whole_bones(values, condition):
    takes = {}
    for key, value in values.items():
        takes.setdefault(MEASUREMENT_TYPES[key].element, []).append(Measurement(key, value))
    return tuple(Fragment(element, "left", tuple(own), condition) for element, own in takes.items())


def cemetery(name, keys, men, women, size=1.0, known=0, seed=0, site=Site("S")):  # noqa: B008
    """Simulated people of a site whose bones are `size` times the reference's; men first."""
    reference, rng = load_reference(name), np.random.default_rng(seed)
    at = [reference.keys.index(key) for key in keys]
    male = np.arange(men + women) < men
    logs = rng.multivariate_normal(reference.mean, reference.within + reference.side, len(male))
    values = np.exp(logs + np.outer(male - 0.5, reference.difference))[:, at]
    values *= [size ** MEASUREMENT_TYPES[key].power for key in keys]
    anchors = rng.permutation(len(male)) < known
    return [
        Burial(
            str(number),
            whole_bones(dict(zip(keys, row.tolist(), strict=True)), reference.condition),
            site,
            individuals=(Individual("1", sex="FM"[int(male[number])] if anchors[number] else ""),),
        )
        for number, row in enumerate(values)
    ]


def adult_cemetery(*args, **options):
    """With everyone recorded as adult, so that the smallest are not taken for children."""
    return [replace(b, individuals=(replace(b.individuals[0], age="adult"),)) for b in cemetery(*args, **options)]


MAN = {
    "humerus": {"length": 325, "head_vertical": 46, "epicondylar_breadth": 62},
    "radius": {"length": 247},
    "femur": {"length": 455, "head_diameter": 47, "epicondylar_breadth": 81},
    "tibia": {"length": 378, "plateau_breadth": 75},
}


def bone_with(side="", number="", **values):
    """One bone with several measurements, given by key."""
    element = MEASUREMENT_TYPES[next(iter(values))].element
    return Fragment(element, side, tuple(Measurement(key, value) for key, value in values.items()), number=number)


def skeleton(scale=1.0, sides=("left", "right")):
    """The long bones of an invented man, at this scale."""
    return [
        bone_with(side, **{f"{element}_{name}": round(value * scale, 1) for name, value in values.items()})
        for element, values in MAN.items()
        for side in sides
    ]


def numbered_burial(*fragments, rite="inhumation", label="1", **more):
    """A burial whose fragments are numbered from 1."""
    numbered = tuple(replace(one, number=one.number or str(n)) for n, one in enumerate(fragments, 1))
    return Burial(label, numbered, rite=rite, **more)


RADIUS_HEAD = "radius_head_max"


def radius_head(*values, side="left", **fields):
    return Fragment("radius", side, tuple(Measurement(RADIUS_HEAD, value) for value in values), **fields)


def labelled_urn(label="112", *fragments, **fields):
    return Burial(label, fragments, **{"site": Site("Narde"), "rite": "cremation"} | fields)


def full_burial():
    """An invented burial with something in every field."""
    measurements = (
        Measurement("femur_head_diameter", 44.5, "confirmed", "44,5", "Sheet1!C7"),
        Measurement("femur_head_diameter", 44.1, "estimated"),
        Measurement("femur_length", None, "unreadable", "4?0"),
        Measurement("femur_ixy_50", -1234.5),
    )
    scan = Scan("femur.obj", "ab12", (((0.5, 1.0), (-1.0, 2.25)), ((3.0, 4.0),)))
    femur = Fragment("femur", "left", measurements, "unburnt", ("head",), ("midshaft",), "Ä", True, "30-40", "B7")
    femur = replace(femur, refit="B8", spit="2", weight=0.0, note="[/] femur [left]", scan=scan, source="row 7")
    femur = replace(femur, implied_condition="calcined", species="pig", count=3)
    burial = Burial(
        "Τάφος 1'; --",
        (femur, Fragment("patella", number="B8")),
        Site("Narde", "Le Narde", "2026", "Bronze Age", "europe", 0.8, 0.4, False, "models/narde", "AB", "", "Martin"),
        "inhumation",
        (Individual("Ä", "adult", "F", "F?", "F", "M??", "F", "=1+1", stature_in_grave=161.5),),
        (Weights("2", 1.5, 2.5, 0.0, 4.0, 5.0, 6.0, 7.0, 80.0, under_2=9.0, unidentified=3.0, total=4.0),),
        (Dismissal("atypical", "0123", "AB", "measured twice"),),
        *("T1", "urn", "ploughed", "2026-07-01", "AB", "pin", "two\nlines", "3"),
    )
    return replace(
        burial,
        site=replace(burial.site, stature_equations="ruff_2012_north"),
        inventories=(Inventory("Ä", (("left femur", "head+midshaft"), ("right femur", "absent")), "5+"),),
        teeth=(Tooth("36", "loose", "Ä", 2, "present", "1", "absent", "2", "not observable", "4", "Ac", "none"),),
        lesions=(Lesion("trauma", "ulna", "left", "midshaft", "healed", "parry\nfracture", "Ä"),),
        **{
            "cut": "[10]",
            "fill": "011",
            "skeleton_number": "12",
            "phase": "II",
            "container": "coffin",
            "photos": "1-4",
            "drawings": "7",
        },
        **{"easting": 512345.678, "northing": -0.5, "level": 0.0, "head_toward": "NNE"},
        **{"body_position": "prone", "arm_position": "behind the back", "leg_position": "flexed"},
        **{"colours": (("grey", 20.0), ("white", 80.0)), "wahl_stage": "4", "warping": "present", "cracks": "curved"},
        **{"pyre_goods": "bead", "pyre_debris": "charcoal", "animal_bone": "sheep"},
    )
