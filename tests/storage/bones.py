"""Small burials, and edits to them."""

import dataclasses
import itertools
from dataclasses import replace

from fieldsex.records.burial import Burial, Dismissal, Fragment, Individual, Measurement, Scan, Weights
from fieldsex.records.dentition import Tooth
from fieldsex.records.inventory import Inventory
from fieldsex.records.pathology import Lesion
from fieldsex.records.site import Site

HEAD = "radius_head_max"


def radius(*values, side="left", **fields):
    return Fragment("radius", side, tuple(Measurement(HEAD, value) for value in values), **fields)


def urn(label="112", *fragments, **fields):
    return Burial(label, fragments, **{"site": Site("Narde"), "rite": "cremation"} | fields)


def whole():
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
        **dict(
            cut="[10]", fill="011", skeleton_number="12", phase="II", container="coffin", photos="1-4", drawings="7"
        ),
        **dict(easting=512345.678, northing=-0.5, level=0.0, head_toward="NNE"),
        **dict(body_position="prone", arm_position="behind the back", leg_position="flexed"),
        **dict(colours=(("grey", 20.0), ("white", 80.0)), wahl_stage="4", warping="present", cracks="curved"),
        **dict(pyre_goods="bead", pyre_debris="charcoal", animal_bone="sheep"),
    )


def without_ids(value):
    if isinstance(value, tuple):
        return tuple(map(without_ids, value))
    if not hasattr(value, "id"):
        return value
    return type(value)(**{f.name: without_ids(getattr(value, f.name)) for f in dataclasses.fields(value)} | {"id": ""})


def only(season):
    (burial,) = season.burials()
    return burial


def takes(burial):
    return [[(take.value, take.status) for take in fragment.measurements] for fragment in burial.fragments]


def edit(season, burial=None, **fields):
    burial = burial or only(season)
    return season.save(burial, replace(burial, **fields), "Edit")


def add(season, *fragments, to=None):
    burial = to or only(season)
    return edit(season, burial, fragments=burial.fragments + fragments)


def edit_fragment(season, burial=None, place=0, **fields):
    burial = burial or only(season)
    fragments = list(burial.fragments)
    fragments[place] = replace(fragments[place], **fields)
    return edit(season, burial, fragments=tuple(fragments))


def correct(season, value, burial=None, **fields):
    burial = burial or only(season)
    first, *others = burial.fragments[0].measurements
    return edit_fragment(season, burial, measurements=(replace(first, value=value, **fields), *others))


def exchange(*seasons):
    for taker, giver in itertools.permutations(seasons, 2):
        taker.append(giver.log.read_missing_from(taker.log))
    assert all(season.burials() == seasons[0].burials() for season in seasons)
    assert all(season.conflicts() == seasons[0].conflicts() for season in seasons)
