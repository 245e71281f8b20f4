"""An invented season that fills every field, with labels and texts that spreadsheets and PDFs tend to spoil."""

import math
from dataclasses import replace

import pytest
from pypdf import PdfReader

from fieldsex.anatomy import SECTION_LEVELS
from fieldsex.assessment import assess, find_curve
from fieldsex.demo import simulate_burials
from fieldsex.records.burial import Burial, Dismissal, Fragment, Individual, Measurement, Scan, Weights
from fieldsex.records.dentition import Tooth
from fieldsex.records.inventory import Inventory
from fieldsex.records.pathology import Lesion
from fieldsex.records.site import Site
from fieldsex.reports import export

NORTH = Site(
    "N",
    "Νεκρόπολη Łódź",
    "2026",
    "Iron Age",
    "europe",
    0.8,
    0.6,
    True,
    author="A & B",
    stature_equations="pearson_1899",
    age_classes="Martin",
)
SOUTH = Site("007", calibrated=False)


def _bone(number, element, side, key, value, status="exact", **more):
    return Fragment(element, side, (Measurement(key, value, status),), number=number, **more)


def _scanned():
    ring = [n * math.tau / 24 for n in range(24)]
    outlines = tuple(
        tuple((round(r * math.cos(a), 1), round(14 * math.sin(a), 1)) for a in ring) for r in range(12, 17)
    )
    keys = [f"femur_{name}_{level}" for name in ("area", "perimeter", "imax") for level in SECTION_LEVELS]
    takes = [Measurement(key, round(found.male, 3)) for key in keys if (found := find_curve(key, "unburnt"))]
    takes += [Measurement("femur_ixy_50", -1826.5), Measurement("femur_bending", 0.0)]
    return Fragment("femur", "left", tuple(takes), "unburnt", number="S1", scan=Scan("f 1.obj", "ab12", outlines))


@pytest.fixture(scope="session")
def awkward():
    """In the catalogue's order."""
    takes = (Measurement("radius_head_max", 19.8, source="Sheet1!C7"), Measurement("radius_head_max", 19.9))
    marked = Burial(
        "=1+1",
        (
            Fragment("radius", "left", takes, number="A1", spit="2", weight=3.25, note="A<B & <left> [/]"),
            _bone("A2", "patella", "left", "patella_thickness", 175.0),
            _bone("A3", "patella", "right", "patella_width", 37.5, "estimated", slight=("apex",)),
            _bone("A4", "talus", "left", "talus_trochlea_width", 29.1, "pathological", source="row 9"),
            _bone("A5", "axis", "", "axis_dens_ap", 16.0, "confirmed"),
            Fragment("femur", "", (Measurement("femur_head_diameter", None, "unreadable", "4o.5"),), number="A6"),
            Fragment("humerus", "left", landmarks=("head", "upper_shaft"), number="A7", refit="A8"),
            Fragment("humerus", "left", landmarks=("head",), number="A8", condition="charred"),
            Fragment("temporal", "left", landmarks=("petrous",), number="A9", stray=True, age="infant"),
            Fragment("tibia", "left", number="A10", count=2, species="cattle", implied_condition="unburnt"),
        ),
        NORTH,
        "cremation",
        (Individual("1", "30-40", "M", "M?", "F", "F??", "M?", "Şişli, İzmir: Погребение", stature_in_grave=171.5),),
        (
            Weights("1", 100.0, 50.0, 50.0, 20.0, 0.0, 10.0, 10.0, 61.0, under_2=12.0, unidentified=160.0, total=200.0),
            Weights("2", 200.0, None, 100.0),
        ),
        area="+B",
        deposit="@urn",
        disturbance="-cut",
        date="2026-07-01",
        recorder="'=x",
        grave_goods="<r>pin</r>",
        notes='Line one\nline "two";\ttab, _x0041_ and a bell\x07.',
        fold="3",
        cut="01",
        fill="02",
        skeleton_number="03",
        phase="II",
        container="urn",
        photos="1-3",
        drawings="4",
        easting=-512345.678,
        northing=6123456.789,
        level=12.35,
        head_toward="NW",
        body_position="supine",
        arm_position="on the chest",
        leg_position="flexed",
        colours=(("grey", 20.0), ("white", 80.0)),
        wahl_stage="5",
        warping="present",
        cracks="curved",
        pyre_goods="bead",
        pyre_debris="charcoal",
        animal_bone="pig",
        inventories=(Inventory("1", (("sacrum", "absent"), ("left ulna", "whole")), "5+"),),
        teeth=(
            Tooth("36", "in jaw", "1", 1, "present", "2", "absent", "1", "present", "4", "Ac"),
            Tooth("75", "loose", copy=2, resorption="Res1/4"),
        ),
        lesions=(Lesion("trauma", "ulna", "left", "midshaft", "healed", "<b>parry</b> fracture", "1"),),
    )
    heads = tuple(_bone(f"B{n}", "radius", "left", "radius_head_max", v) for n, v in ((1, 20.8), (2, 16.1)))
    mixed = Burial("007", heads, NORTH, "cremation")
    stale = Dismissal("atypical", "0123456789012345", "AB", "Measured again.")
    dismissal = Dismissal("duplicate", assess([mixed])[0].flags[0].evidence, "CD", "Token bone of a relative.")
    assigned = tuple(replace(head, individual=label) for head, label in zip(heads, "AB", strict=True))
    return [
        Burial("7", (), SOUTH),
        Burial("12.10", (_scanned(),), SOUTH, "inhumation", (Individual("1"),)),
        replace(mixed, dismissals=(stale, dismissal)),
        Burial("7", assigned, NORTH, "cremation", (Individual("A"), Individual("B", conclusion="ambiguous"))),
        Burial("10", tuple(replace(head, condition="calcined") for head in heads), NORTH, "disarticulated", notes="NA"),
        Burial(" NA", (), NORTH, weights=(Weights(skull=12.5),)),
        marked,
    ]


@pytest.fixture(scope="session")
def demo():
    return assess(simulate_burials(40))


@pytest.fixture
def printed(tmp_path):
    """Export a PDF, and return its text with single spaces."""

    def printed(findings, **options):
        export(findings, tmp_path / "out.pdf", **options)
        return " ".join(" ".join(page.extract_text() for page in PdfReader(tmp_path / "out.pdf").pages).split())

    return printed
