"""The catalogue of bones, landmarks and measurements. Adding one is a row in the CSV files beside this module."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

Side = Literal["left", "right", ""]

WHOLE = "whole"
MIDLINE = "symphysis"  # the one landmark of a sided bone that a person has only once
REGIONS = ("africa", "americas", "asia_pacific", "europe", "modern")
LONG_BONES = ("femur", "humerus", "tibia", "ulna")  # those with cross-sections
LEVELS = (20, 35, 50, 65, 80)  # per cent of the length, from the proximal end


class Element(NamedTuple):
    """A bone. One with no landmarks, such as an unnumbered rib, never counts toward MNI."""

    key: str
    name: str
    region: str  # skull, axial, upper_limb or lower_limb
    paired: bool
    landmarks: tuple[str, ...]
    aliases: tuple[str, ...]


class Measure(NamedTuple):
    key: str
    element: str
    landmarks: tuple[str, ...]
    name: str  # without the element: "head diameter"
    definition: str
    aliases: tuple[str, ...] = ()
    unit: str = "mm"
    section: bool = False  # one of a scanned bone's 61 values
    signed: bool = False  # zero and negative values are real

    @property
    def title(self) -> str:
        return f"{ELEMENTS[self.element].name} {self.name}"

    @property
    def power(self) -> int:
        """How it scales with the bone's size: 2 for an area, 0 for a ratio or an angle."""
        return {"mm": 1, "mm²": 2, "mm⁴": 4}.get(self.unit, 0)


def _rows(file: str) -> list[dict[str, str]]:
    return list(csv.DictReader(Path(__file__).with_name(file).read_text("utf-8").splitlines()))


def _listed(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, cell.split("|")))


def _elements() -> Iterator[Element]:
    """A row with `numbers` stands for the unnumbered bone, which has no landmarks, and for each numbered one."""
    for row in _rows("elements.csv"):
        key, name, landmarks, aliases = row["key"], row["name"], _listed(row["landmarks"]), _listed(row["aliases"])
        region, paired = row["region"], row["paired"] == "yes"
        yield Element(key, name, region, paired, () if row["numbers"] else landmarks, aliases)
        if row["numbers"]:
            first, last = map(int, row["numbers"].split("-"))
            for n in range(first, last + 1):
                yield Element(f"{key}_{n}", f"{name} {n}", region, paired, landmarks, tuple(f"{a}{n}" for a in aliases))


def _measures() -> Iterator[Measure]:
    for row in _rows("measurements.csv"):
        yield Measure(
            row["key"],
            row["element"],
            _listed(row["landmarks"]),
            row["name"],
            row["definition"],
            _listed(row["aliases"]),
        )
    shaft = dict(zip(LEVELS, ("upper_shaft", "upper_shaft", "midshaft", "lower_shaft", "lower_shaft"), strict=True))
    for row in _rows("sections.csv"):
        for element in LONG_BONES:
            for level in LEVELS if "{}" in row["key"] else (0,):
                key, name, definition = (row[column].format(level) for column in ("key", "name", "definition"))
                marks, signed = (shaft.get(level, WHOLE),), row["signed"] == "yes"
                yield Measure(f"{element}_{key}", element, marks, name, definition, (), row["unit"], True, signed)


ELEMENTS = {element.key: element for element in _elements()}  # from head to foot
RANK = {key: rank for rank, key in enumerate(ELEMENTS)}
LANDMARKS = {WHOLE}.union(*(element.landmarks for element in ELEMENTS.values()))
MEASURES = {measure.key: measure for measure in sorted(_measures(), key=lambda measure: RANK[measure.element])}
