"""What is recorded, as plain frozen values. Change one with `dataclasses.replace`.

An empty string is a field left blank. An `id` is empty until a table or a season gives one. Each field
is declared here and nowhere else: see `fields`.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import field
from functools import lru_cache
from typing import Annotated, ClassVar, Literal, get_args

from fieldsex.anatomy import ELEMENTS, MEASUREMENT_TYPES, WHOLE, Side
from fieldsex.frozen import frozen_dataclass
from fieldsex.parsing.words import (
    find_measurement,
    parse_condition,
    parse_rite,
    parse_species,
)
from fieldsex.records.cremation import COLOUR_SHARES, DEPOSIT_TYPES, Weights, is_only_charred
from fieldsex.records.dentition import Tooth
from fieldsex.records.fields import Field, Merge, RecordKind
from fieldsex.records.inventory import Inventory
from fieldsex.records.pathology import Lesion
from fieldsex.records.scales import (
    AGE,
    ELEMENT,
    GRAMS,
    LABEL,
    LANDMARK,
    PRESENCE,
    SEX,
    SIDE,
    TEXT,
    YES_NO,
    Bearing,
    Categories,
    Coordinate,
    ListOf,
    Number,
    Text,
    WholeNumber,
)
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
_LANDMARKS = ListOf(LANDMARK)
_MEASUREMENT = Categories(tuple(MEASUREMENT_TYPES), find_measurement, "a measurement, such as femur_length")
_SOURCE = Field(TEXT, merge=Merge.KEEP_FIRST, internal=True)
_CONTEXT, _POSITION, _BURNING = "Context", "Position", "Burning"
_COORDINATE = Coordinate()
_AGE_HINT = "adult, child, infant, 30-40, 50+"
_NOTE = Field(TEXT, merge=Merge.CHOOSE_OR_JOIN)


@frozen_dataclass
class Measurement:
    """One value of a measurement or a score. `value` is None when it is unreadable.

    The scale of its `key` parses and prints the value, and combines repeats: see `observations`.
    """

    KIND: ClassVar = RecordKind("measurement")

    key: Annotated[str, Field(_MEASUREMENT, column="measurement", affects_estimates=True)]
    value: Annotated[float | None, Field(Number(least=-math.inf), affects_estimates=True)]
    status: Annotated[Status, Field(Categories(get_args(Status)), affects_estimates=True)] = "exact"
    text: Annotated[str, Field(TEXT)] = ""  # what was typed, where it is unreadable
    # A cell, such as "Sheet1!C7". Or only its column, "Sheet1!C", where the row is its fragment's: see `find_cell`.
    source: Annotated[str, _SOURCE] = ""
    id: str = ""


@frozen_dataclass
class Scan:
    """What is kept of a mesh: five outlines from proximal to distal, as (x, y) in mm about their centroids."""

    file: str
    checksum: str
    outlines: tuple[tuple[tuple[float, float], ...], ...]


@frozen_dataclass
class Fragment:
    """A bone or a piece of one, measured or not."""

    KIND: ClassVar = RecordKind("fragment")

    element: Annotated[str, Field(ELEMENT, label="Bone", headers=("bone",), affects_estimates=True)]
    side: Annotated[
        Side,
        Field(
            SIDE,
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
    count: Annotated[
        int,
        Field(
            WholeNumber(least=1, most=9999),
            help="How many such fragments this line stands for. Each counts toward MNI.",
            affects_estimates=True,
        ),
    ] = 1

    def proven_landmarks(self) -> frozenset[str]:
        """Return the landmarks that count toward MNI: those recorded, and those that a measurement proves."""
        keys = [measurement.key for measurement in self.measurements if measurement.status != "unreadable"]
        return _find_proven_landmarks(self.element, self.landmarks, self.slight, *keys)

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


@frozen_dataclass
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
    stature_in_grave: Annotated[
        float | None,
        Field(
            Number("cm", least=10, most=250),
            column="stature_in_grave_cm",
            help="The length of the skeleton as it lay, from crown to heel.",
            headers=("length in grave",),
        ),
    ] = None

    @property
    def known_sex(self) -> str:
        """A plain "M" or "F" from the firmest evidence that gives one, else blank."""
        return next((word for word in (self.molecular, self.sex, self.morphology) if word in ("M", "F")), "")


@frozen_dataclass
class Dismissal:
    """A decision to set a flag aside. It holds only while the flag's `evidence` stays the same."""

    KIND: ClassVar = RecordKind("dismissal", noun="dismissed flag", matched_by=("kind", "evidence"))

    kind: Annotated[str, Field(TEXT, column="dismissed_kind")]
    evidence: Annotated[str, Field(TEXT, internal=True)]
    by: Annotated[str, Field(TEXT, column="dismissed_by")]
    reason: Annotated[str, Field(TEXT)]
    id: str = ""


@frozen_dataclass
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
        str,
        Field(
            Text(usual=DEPOSIT_TYPES),
            hint="urned burial, pit, cist, …",
            headers=("deposit type",),
            merge=Merge.CHOOSE_OR_JOIN,
        ),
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
    inventories: tuple[Inventory, ...] = ()
    teeth: tuple[Tooth, ...] = ()
    lesions: tuple[Lesion, ...] = ()
    cut: Annotated[str, Field(LABEL, group=_CONTEXT, headers=("cut number",))] = ""
    fill: Annotated[str, Field(LABEL, group=_CONTEXT, headers=("fill number",))] = ""
    skeleton_number: Annotated[str, Field(LABEL, group=_CONTEXT)] = ""
    phase: Annotated[str, Field(LABEL, group=_CONTEXT, help="The summary counts each phase apart.")] = ""
    container: Annotated[str, Field(TEXT, group=_CONTEXT, hint="coffin, shroud, urn, …")] = ""
    easting: Annotated[float | None, Field(_COORDINATE, group=_CONTEXT)] = None
    northing: Annotated[float | None, Field(_COORDINATE, group=_CONTEXT)] = None
    level: Annotated[float | None, Field(_COORDINATE, group=_CONTEXT, hint="its height", headers=("elevation",))] = None
    photos: Annotated[str, Field(TEXT, group=_CONTEXT, headers=("photo",), merge=Merge.CHOOSE_OR_JOIN)] = ""
    drawings: Annotated[str, Field(TEXT, group=_CONTEXT, headers=("drawing",), merge=Merge.CHOOSE_OR_JOIN)] = ""
    body_position: Annotated[
        str, Field(Text(usual=("supine", "prone", "left side", "right side", "seated")), group=_POSITION)
    ] = ""
    arm_position: Annotated[
        str, Field(Text(usual=("by the sides", "on the pelvis", "across the waist", "on the chest")), group=_POSITION)
    ] = ""
    leg_position: Annotated[str, Field(Text(usual=("extended", "flexed", "crouched", "crossed")), group=_POSITION)] = ""
    head_toward: Annotated[
        str, Field(Bearing(), group=_POSITION, hint="W, NNE or 270", headers=("head to", "head direction"))
    ] = ""
    colours: Annotated[
        tuple[tuple[str, float], ...],
        Field(COLOUR_SHARES, group=_BURNING, hint="white: 80; grey: 20", headers=("colour",), affects_estimates=True),
    ] = ()
    wahl_stage: Annotated[
        str,
        Field(
            Categories(("1", "2", "3", "4", "5")),
            group=_BURNING,
            label="Wahl's stage",
            help="1 brown, 2 black, 3 grey or blue, 4 chalky white, 5 hard and white. Stages 1 and 2 are not scored.",
            headers=("wahl", "burning stage"),
            affects_estimates=True,
        ),
    ] = ""
    warping: Annotated[str, Field(PRESENCE, group=_BURNING)] = ""
    cracks: Annotated[str, Field(TEXT, group=_BURNING, hint="curved, transverse, none, …")] = ""
    pyre_goods: Annotated[str, Field(TEXT, group=_BURNING, merge=Merge.CHOOSE_OR_JOIN)] = ""
    pyre_debris: Annotated[str, Field(TEXT, group=_BURNING, merge=Merge.CHOOSE_OR_JOIN)] = ""
    animal_bone: Annotated[str, Field(TEXT, group=_BURNING, merge=Merge.CHOOSE_OR_JOIN)] = ""
    unsettled: tuple[str, ...] = field(default=(), compare=False)  # a sentence for each of its conflicts in the season

    def condition_of(self, fragment: Fragment) -> Condition:
        """Return a fragment's own condition, or else what the burial's colour, its rite or a table's layout implies."""
        if fragment.condition:
            return fragment.condition
        condition = CONDITION_OF_RITE.get(self.rite, fragment.implied_condition)
        is_described = condition == "calcined" and (self.colours or self.wahl_stage)
        return "charred" if is_described and is_only_charred(self.colours, self.wahl_stage) else condition


def list_places(fragments: Iterable[Fragment]) -> list[str]:
    """Return where to find each fragment that has a bag number or a row."""
    return [fragment.place for fragment in fragments if fragment.place]


@lru_cache(maxsize=4096)
def _find_proven_landmarks(
    element: str, landmarks: tuple[str, ...], slight: tuple[str, ...], *keys: str
) -> frozenset[str]:
    found = set(landmarks).union(*(MEASUREMENT_TYPES[key].landmarks for key in keys))
    return frozenset(ELEMENTS[element].landmarks if WHOLE in found else found).difference(slight)


def natural_order(label: str) -> tuple[list[str | tuple[int, str]], str]:
    """A sort key that puts labels as people do: 2, 10, 10a."""
    parts = re.split(r"([0-9]+)", label.casefold())
    return [(len(part.lstrip("0")), part.lstrip("0")) if i % 2 else part for i, part in enumerate(parts)], label
