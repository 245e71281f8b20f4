"""What is recorded, as plain frozen values. Change one with `dataclasses.replace`.

An empty string is a field left blank. An `id` is empty until a table or a season gives one. Each field
is declared here and nowhere else: see `fields`.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, ClassVar, Literal, get_args

from fieldsex.anatomy import ELEMENTS, LANDMARKS, MEASUREMENT_TYPES, WHOLE, Side
from fieldsex.parsing.words import (
    find_element,
    find_measurement,
    parse_condition,
    parse_rite,
    parse_side,
    parse_species,
)
from fieldsex.records.fields import Field, Merge, RecordKind
from fieldsex.records.scales import AGE, GRAMS, LABEL, MILLIMETRES, SEX, TEXT, YES_NO, Categories, ListOf, Number, Text
from fieldsex.records.site import Site

Condition = Literal["unburnt", "charred", "calcined", ""]
Rite = Literal["cremation", "inhumation", "disarticulated", ""]
Status = Literal["exact", "confirmed", "estimated", "pathological", "unreadable", "conflict"]

CONDITIONS = ("unburnt", "charred", "calcined")
SCORED_CONDITIONS: tuple[Condition, ...] = ("calcined", "unburnt")
RITES = ("cremation", "inhumation", "disarticulated")
SCORED_STATUSES: frozenset[Status] = frozenset({"exact", "confirmed"})
UNNAMED = "unnamed"  # the id that a table gives to a burial's only person, where a row that names nobody describes them
FIRST_OF_SECOND = {"2": "1", "B": "A", "b": "a", "II": "I", "ii": "i"}  # a second person's label implies a first
CONDITION_OF_RITE: dict[Rite, Condition] = {"cremation": "calcined", "inhumation": "unburnt"}

_CONDITION = Categories(CONDITIONS, parse_condition)
_ELEMENT = Categories(tuple(ELEMENTS), find_element, "a bone, such as femur or rib_3")
_LANDMARKS = ListOf(Categories(tuple(sorted(LANDMARKS)), description="a landmark, such as head or midshaft"))
_MEASUREMENT = Categories(tuple(MEASUREMENT_TYPES), find_measurement, "a measurement, such as femur_length")
_SOURCE = Field(TEXT, merge=Merge.KEEP_FIRST, internal=True)
_AGE_HINT = "adult, child, infant, 30-40, 50+"
_NOTE = Field(TEXT, merge=Merge.CHOOSE_OR_JOIN)


@dataclass(frozen=True, slots=True)
class Measurement:
    """One take of a measurement or a score. `value` is None when it is unreadable.

    The scale of its `key` parses and prints the value, and combines repeats: see `observations`.
    """

    KIND: ClassVar = RecordKind("measurement")

    key: Annotated[str, Field(_MEASUREMENT, column="measurement", affects_estimates=True)]
    value: Annotated[float | None, Field(Number(least=-math.inf), affects_estimates=True)]
    status: Annotated[Status, Field(Categories(get_args(Status)), affects_estimates=True)] = "exact"
    text: Annotated[str, Field(TEXT)] = ""  # what was typed, where it is unreadable
    source: Annotated[str, _SOURCE] = ""  # a cell address, such as "Sheet1!C7"
    id: str = ""


@dataclass(frozen=True, slots=True)
class Scan:
    """What is kept of a mesh: five outlines from proximal to distal, as (x, y) in mm about their centroids."""

    file: str
    checksum: str
    outlines: tuple[tuple[tuple[float, float], ...], ...]


@dataclass(frozen=True, slots=True)
class Fragment:
    """A bone or a piece of one, measured or not."""

    KIND: ClassVar = RecordKind("fragment")

    element: Annotated[str, Field(_ELEMENT, label="Bone", headers=("bone",), affects_estimates=True)]
    side: Annotated[
        Side,
        Field(
            Categories(("left", "right"), parse_side),
            headers=("lr", "laterality", "seite", "lato"),
            affects_estimates=True,
        ),
    ] = ""
    measurements: tuple[Measurement, ...] = ()
    condition: Annotated[
        Condition,
        Field(_CONDITION, help="Blank follows the burial's rite. Charred bone is not scored.", affects_estimates=True),
    ] = ""
    landmarks: Annotated[
        tuple[str, ...], Field(_LANDMARKS, hint="beside those measured", headers=("landmark", "landmarks present"))
    ] = ()
    slight: Annotated[tuple[str, ...], Field(_LANDMARKS, hint="landmarks under half there")] = ()
    individual: Annotated[str, Field(LABEL, hint="a label, such as 2", affects_estimates=True)] = ""
    stray: Annotated[
        bool,
        Field(YES_NO, help="A stray counts toward MNI, and is part of nobody's estimate.", affects_estimates=True),
    ] = False
    age: Annotated[str, Field(AGE, hint=_AGE_HINT, help="Blank follows its individual.", affects_estimates=True)] = ""
    number: Annotated[  # as written on the bag
        str, Field(LABEL, column="fragment", headers=("fragment", "frag"), merge=Merge.KEEP_FIRST)
    ] = ""
    refit: Annotated[str, Field(TEXT, hint="the number of one it joins")] = ""  # or a tag that the pieces share
    spit: Annotated[str, Field(LABEL)] = ""
    weight: Annotated[float | None, Field(GRAMS, column="weight_g")] = None
    note: Annotated[str, _NOTE] = ""
    scan: Scan | None = None
    source: Annotated[str, _SOURCE] = ""  # a place in a file, such as "row 7"
    id: str = ""
    # What a table's layout or --condition suggests. A condition or a rite on record outranks it.
    implied_condition: Annotated[Condition, Field(_CONDITION, affects_estimates=True, internal=True)] = ""
    species: Annotated[
        str,
        Field(
            Text(parse_species),
            hint="blank is human",
            help="Animal bone is neither scored nor counted. Type animal if you cannot name it.",
            headers=("taxon", "taxa", "tierart", "specie", "espèce", "especie"),
            affects_estimates=True,
        ),
    ] = ""

    def proven_landmarks(self) -> frozenset[str]:
        """The landmarks that count toward MNI."""
        keys = [take.key for take in self.measurements if take.status != "unreadable"]
        return _proven(self.element, self.landmarks, self.slight, *keys)

    @property
    def name(self) -> str:
        """As an osteologist would point to it: "left radius head (A12)"."""
        element, proven = ELEMENTS[self.element], self.proven_landmarks()
        name = f"{self.side} {element.name}".strip()
        if 0 < len(proven) < len(element.landmarks) and len(proven) <= 2:
            name += " " + " and ".join(mark.replace("_", " ") for mark in element.landmarks if mark in proven)
        return f"{name} ({self.place})" if self.place else name

    @property
    def place(self) -> str:
        """Where to find it: the number on its bag, or else its row in a file."""
        return self.number or self.source


@dataclass(frozen=True, slots=True)
class Individual:
    """A person. Each line of evidence for sex is kept apart, as a word such as "M", "F?" or "ambiguous"."""

    KIND: ClassVar = RecordKind("individual")

    label: Annotated[str, Field(LABEL, column="individual", headers=("individual", "ind", "indiv", "person"))]
    age: Annotated[
        str,
        Field(
            AGE,
            hint=_AGE_HINT,
            headers=(
                *("age class", "age group", "age category", "age at death", "age range", "age estimate"),
                *("estimated age", "alter", "età"),
            ),
            affects_estimates=True,
        ),
    ] = ""
    sex: Annotated[str, Field(SEX, label="Sex in an imported table", headers=("known sex",))] = ""
    morphology: Annotated[str, Field(SEX, label="Sex from morphology")] = ""
    molecular: Annotated[str, Field(SEX, label="Sex from DNA or peptides")] = ""
    grave_goods: Annotated[str, Field(SEX, label="Gender from grave goods")] = ""
    conclusion: Annotated[str, Field(SEX)] = ""
    note: Annotated[str, _NOTE] = ""
    id: str = ""

    @property
    def known_sex(self) -> str:
        """A plain "M" or "F" from the firmest evidence that gives one, else blank."""
        return next((word for word in (self.molecular, self.sex, self.morphology) if word in ("M", "F")), "")


@dataclass(frozen=True, slots=True)
class Weights:
    """Grams of bone in one spit, or in the whole burial when `spit` is blank. None is not weighed, never zero."""

    KIND: ClassVar = RecordKind("weights", noun="weighing", key=("spit",))

    spit: Annotated[str, Field(LABEL)] = ""
    over_10: Annotated[
        float | None, Field(GRAMS, label=">10 mm", column="over_10_g", headers=("over 10 mm", "10 mm"))
    ] = None
    from_5_to_10: Annotated[
        float | None,
        Field(
            GRAMS,
            label="5–10 mm",
            column="from_5_to_10_g",
            headers=("5-10", "5-10 mm", "10-5 mm", "5 to 10", "5 to 10 mm", "from 5 to 10 mm"),
        ),
    ] = None
    from_2_to_5: Annotated[
        float | None,
        Field(
            GRAMS,
            label="2–5 mm",
            column="from_2_to_5_g",
            headers=("2-5 mm", "5-2 mm", "2 to 5", "2 to 5 mm", "from 2 to 5 mm"),
        ),
    ] = None
    skull: Annotated[float | None, Field(GRAMS, column="skull_g")] = None
    axial: Annotated[float | None, Field(GRAMS, column="axial_g")] = None
    upper_limb: Annotated[float | None, Field(GRAMS, column="upper_limb_g")] = None
    lower_limb: Annotated[float | None, Field(GRAMS, column="lower_limb_g")] = None
    longest_fragment: Annotated[
        float | None, Field(MILLIMETRES, column="longest_fragment_mm", headers=("longest fragment mm",))
    ] = None
    id: str = ""


@dataclass(frozen=True, slots=True)
class Dismissal:
    """A decision to set a flag aside. It holds only while the flag's `evidence` stays the same."""

    KIND: ClassVar = RecordKind("dismissal", noun="dismissed flag", matched_by=("kind", "evidence"))

    kind: Annotated[str, Field(TEXT, column="dismissed_kind")]
    evidence: Annotated[str, Field(TEXT, internal=True)]
    by: Annotated[str, Field(TEXT, column="dismissed_by")]
    reason: Annotated[str, Field(TEXT)]
    id: str = ""


@dataclass(frozen=True, slots=True)
class Burial:
    """A grave, an urn or another context with human bone, and all that is recorded of it."""

    KIND: ClassVar = RecordKind("burial")

    label: Annotated[str, Field(LABEL, column="burial")]
    fragments: tuple[Fragment, ...] = ()
    site: Site = Site()
    rite: Annotated[
        Rite,
        Field(
            Categories(RITES, parse_rite),
            help="A cremation's bone counts as calcined, and an inhumation's as unburnt.",
            headers=("burial rite", "funerary rite", "ritus", "rito"),
            affects_estimates=True,
        ),
    ] = ""
    individuals: tuple[Individual, ...] = ()
    weights: tuple[Weights, ...] = ()
    dismissals: tuple[Dismissal, ...] = ()
    area: Annotated[str, Field(TEXT, hint="trench or area", headers=("trench",))] = ""
    deposit: Annotated[
        str, Field(TEXT, hint="urn, pit, cist, …", headers=("deposit type",), merge=Merge.CHOOSE_OR_JOIN)
    ] = ""
    disturbance: Annotated[str, Field(TEXT)] = ""
    date: Annotated[str, Field(TEXT)] = ""
    recorder: Annotated[str, Field(TEXT)] = ""
    grave_goods: Annotated[str, _NOTE] = ""
    notes: Annotated[
        str, Field(TEXT, headers=("note", "comment", "comments", "remarks"), merge=Merge.CHOOSE_OR_JOIN)
    ] = ""
    fold: Annotated[str, Field(TEXT, internal=True)] = ""  # for training and evaluation only
    id: str = ""
    unsettled: tuple[str, ...] = field(default=(), compare=False)  # a sentence for each of its conflicts in the season

    def condition_of(self, fragment: Fragment) -> Condition:
        return fragment.condition or CONDITION_OF_RITE.get(self.rite, fragment.implied_condition)


def list_places(fragments: Iterable[Fragment]) -> list[str]:
    return [fragment.place for fragment in fragments if fragment.place]


@lru_cache(maxsize=4096)
def _proven(element: str, landmarks: tuple[str, ...], slight: tuple[str, ...], *keys: str) -> frozenset[str]:
    found = set(landmarks).union(*(MEASUREMENT_TYPES[key].landmarks for key in keys))
    return frozenset(ELEMENTS[element].landmarks if WHOLE in found else found).difference(slight)


def natural_order(label: str) -> tuple[list[str | tuple[int, str]], str]:
    """A sort key that puts labels as people do: 2, 10, 10a."""
    parts = re.split(r"([0-9]+)", label.casefold())
    return [(len(part.lstrip("0")), part.lstrip("0")) if i % 2 else part for i, part in enumerate(parts)], label
