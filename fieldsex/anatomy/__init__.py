"""The catalogue of bones, landmarks and measurements. Adding one is a row in the CSV files beside this module."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

Side = Literal["left", "right", ""]

WHOLE = "whole"
MIDLINE_LANDMARK = "symphysis"  # the one landmark of a sided bone that a person has only once
REGIONS = ("africa", "americas", "asia_pacific", "europe", "modern")
LONG_BONES = ("femur", "humerus", "tibia", "ulna")  # those with cross-sections
SECTION_LEVELS = (20, 35, 50, 65, 80)  # per cent of the length, from the proximal end


class Element(NamedTuple):
    """A bone. One with no landmarks, such as an unnumbered rib, never counts toward MNI."""

    key: str
    name: str
    region: str  # skull, axial, upper_limb or lower_limb
    paired: bool
    landmarks: tuple[str, ...]
    aliases: tuple[str, ...]


class Level(NamedTuple):
    """One value of a score."""

    value: int  # as it is stored: its own number or, where the levels are words, its place from 0
    spellings: tuple[str, ...]  # the first is the one that is printed
    description: str  # what it looks like on the bone


class MeasurementType(NamedTuple):
    """Something that can be observed on a bone: a measurement, or a score if it has `levels`."""

    key: str
    element: str
    landmarks: tuple[str, ...]
    name: str  # without the element: "head diameter"
    definition: str
    aliases: tuple[str, ...] = ()
    unit: str = "mm"
    section: bool = False  # one of a scanned bone's 61 values
    signed: bool = False  # zero and negative values are real
    scale: str = "millimetres"  # or "grades" or "categories": see `records.observations`
    levels: tuple[Level, ...] = ()
    group: str = ""  # the heading under which forms and reports list it, if not under its bone
    evidence: str = "size"  # for sex: "size", "pelvis" or "skull"; for age: "child_age" or "adult_age"; or blank
    usual: bool = False  # forms show it first
    larger_in_women: bool = False

    @property
    def is_score(self) -> bool:
        return bool(self.levels)

    @property
    def title(self) -> str:
        return f"{ELEMENTS[self.element].name} {self.name}"

    @property
    def power(self) -> int:
        """How it scales with the bone's size: 2 for an area, 0 for a ratio or an angle."""
        return {"mm": 1, "mm²": 2, "mm⁴": 4}.get(self.unit, 0)


def _read_rows(file: str) -> list[dict[str, str]]:
    return list(csv.DictReader(Path(__file__).with_name(file).read_text("utf-8").splitlines()))


def _split_list(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, cell.split("|")))


def _read_elements() -> Iterator[Element]:
    """A row with `numbers` stands for the unnumbered bone, which has no landmarks, and for each numbered one."""
    for row in _read_rows("elements.csv"):
        key, name, landmarks, aliases = (
            row["key"],
            row["name"],
            _split_list(row["landmarks"]),
            _split_list(row["aliases"]),
        )
        region, paired = row["region"], row["paired"] == "yes"
        yield Element(key, name, region, paired, () if row["numbers"] else landmarks, aliases)
        if row["numbers"]:
            first, last = map(int, row["numbers"].split("-"))
            for n in range(first, last + 1):
                yield Element(f"{key}_{n}", f"{name} {n}", region, paired, landmarks, tuple(f"{a}{n}" for a in aliases))


def _read_levels(cell: str) -> tuple[Level, ...]:
    """Read a cell such as "1=Wide|2|3=Narrow" or "no/absent|yes/present": spellings, and after = a description."""
    parts = [level.partition("=") for level in _split_list(cell)]
    spellings = [tuple(names.split("/")) for names, _, _ in parts]
    is_numbered = all(names[0].lstrip("-").isdigit() for names in spellings)
    return tuple(
        Level(int(names[0]) if is_numbered else place, names, description)
        for place, (names, (_, _, description)) in enumerate(zip(spellings, parts, strict=True))
    )


def _read_measurement_types() -> Iterator[MeasurementType]:
    for row in (*_read_rows("measurements.csv"), *_read_rows("scores.csv")):
        yield MeasurementType(
            row["key"],
            row["element"],
            _split_list(row["landmarks"]),
            row["name"],
            row["definition"],
            _split_list(row["aliases"]),
            unit="mm" if row["scale"] == "millimetres" else "",
            scale=row["scale"],
            levels=_read_levels(row["levels"]),
            group=row["group"],
            evidence=row["evidence"],
            usual=row["usual"] == "yes",
            larger_in_women=row["larger_in_women"] == "yes",
        )
    shaft = dict(
        zip(SECTION_LEVELS, ("upper_shaft", "upper_shaft", "midshaft", "lower_shaft", "lower_shaft"), strict=True)
    )
    for row in _read_rows("sections.csv"):
        for element in LONG_BONES:
            for level in SECTION_LEVELS if "{}" in row["key"] else (0,):
                key, name, definition = (row[column].format(level) for column in ("key", "name", "definition"))
                marks, signed = (shaft.get(level, WHOLE),), row["signed"] == "yes"
                yield MeasurementType(
                    f"{element}_{key}", element, marks, name, definition, (), row["unit"], True, signed
                )


ELEMENTS = {element.key: element for element in _read_elements()}  # from head to foot
ELEMENT_ORDER = {key: rank for rank, key in enumerate(ELEMENTS)}
LANDMARKS = {WHOLE}.union(*(element.landmarks for element in ELEMENTS.values()))
MEASUREMENT_TYPES = {
    measure.key: measure
    for measure in sorted(_read_measurement_types(), key=lambda measure: ELEMENT_ORDER[measure.element])
}
