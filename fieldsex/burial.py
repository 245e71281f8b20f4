"""What is recorded, as plain frozen values. Change one with `dataclasses.replace`.

An empty string is a field left blank. An `id` is empty until a table or a season gives one.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from fieldsex.anatomy import ELEMENTS, MEASURES, WHOLE, Side

Condition = Literal["unburnt", "charred", "calcined", ""]
Rite = Literal["cremation", "inhumation", "disarticulated", ""]
Status = Literal["exact", "confirmed", "estimated", "pathological", "unreadable", "conflict"]

CONDITIONS = ("unburnt", "charred", "calcined")
SCORED_CONDITIONS: tuple[Condition, ...] = ("calcined", "unburnt")
RITES = ("cremation", "inhumation", "disarticulated")
SCORED: frozenset[Status] = frozenset({"exact", "confirmed"})
UNNAMED = "unnamed"  # the id that a table gives to a burial's only person, where a row that names nobody describes them
FIRST_OF_SECOND = {"2": "1", "B": "A", "b": "a", "II": "I", "ii": "i"}  # a second person's label implies a first
CONDITION_OF_RITE: dict[Rite, Condition] = {"cremation": "calcined", "inhumation": "unburnt"}


@dataclass(frozen=True, slots=True)
class Site:
    """A site, with the settings under which its people are estimated."""

    code: str = ""
    name: str = ""
    season: str = ""
    period: str = ""
    region: str = ""  # one of `anatomy.REGIONS`
    threshold: float = 0.65  # the lowest probability that names a sex
    prior_male: float = 0.5  # the expected share of men
    calibrated: bool = True
    reference: str = ""  # a folder written by `fieldsex train`
    unsettled: tuple[str, ...] = field(default=(), compare=False)  # a sentence for each setting that is in doubt


@dataclass(frozen=True, slots=True)
class Measurement:
    """One take. Several with one key on one fragment are averaged. `value` is None when it is unreadable."""

    key: str
    value: float | None
    status: Status = "exact"
    text: str = ""  # what was typed, where it is unreadable
    source: str = ""  # a cell address, such as "Sheet1!C7"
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

    element: str  # a key of `anatomy.ELEMENTS`
    side: Side = ""
    measurements: tuple[Measurement, ...] = ()
    condition: Condition = ""  # blank follows the burial's rite
    landmarks: tuple[str, ...] = ()  # present, beyond those that the measurements prove
    slight: tuple[str, ...] = ()  # landmarks of which under half is there, so that they do not count
    individual: str = ""  # an individual's label
    stray: bool = False
    age: str = ""  # as typed; see `anatomy.ages`
    number: str = ""  # as written on the bag
    refit: str = ""  # the number of a fragment that it joins, or a tag that the joining pieces share
    spit: str = ""
    weight: float | None = None  # grams
    note: str = ""
    scan: Scan | None = None
    source: str = ""  # a place in a file, such as "row 7"
    id: str = ""
    implied_condition: Condition = ""  # what a table's layout suggests; a condition or a rite on record outranks it
    species: str = ""  # of animal bone, which is neither scored nor counted; blank is human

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

    label: str
    age: str = ""
    sex: str = ""  # a table's `sex` column: "M", "F" or blank
    morphology: str = ""
    molecular: str = ""  # DNA or peptides
    grave_goods: str = ""  # gender
    conclusion: str = ""
    note: str = ""
    id: str = ""

    @property
    def known_sex(self) -> str:
        """A plain "M" or "F" from the firmest evidence that gives one, else blank."""
        return next((word for word in (self.molecular, self.sex, self.morphology) if word in ("M", "F")), "")


@dataclass(frozen=True, slots=True)
class Weights:
    """Grams of bone in one spit, or in the whole burial when `spit` is blank. None is not weighed, never zero."""

    spit: str = ""
    over_10: float | None = None
    from_5_to_10: float | None = None
    from_2_to_5: float | None = None
    skull: float | None = None
    axial: float | None = None
    upper_limb: float | None = None
    lower_limb: float | None = None
    longest_fragment: float | None = None  # mm
    id: str = ""


@dataclass(frozen=True, slots=True)
class Dismissal:
    """A decision to set a flag aside. It holds only while the flag's `evidence` stays the same."""

    kind: str
    evidence: str
    by: str
    reason: str
    id: str = ""


@dataclass(frozen=True, slots=True)
class Burial:
    label: str
    fragments: tuple[Fragment, ...] = ()
    site: Site = Site()
    rite: Rite = ""
    individuals: tuple[Individual, ...] = ()
    weights: tuple[Weights, ...] = ()
    dismissals: tuple[Dismissal, ...] = ()
    area: str = ""  # trench or area
    deposit: str = ""
    disturbance: str = ""
    date: str = ""
    recorder: str = ""
    grave_goods: str = ""
    notes: str = ""
    fold: str = ""  # for training and evaluation only
    id: str = ""
    unsettled: tuple[str, ...] = field(default=(), compare=False)  # a sentence for each of its conflicts in the season

    def condition_of(self, fragment: Fragment) -> Condition:
        return fragment.condition or CONDITION_OF_RITE.get(self.rite, fragment.implied_condition)


def places_of(fragments: Iterable[Fragment]) -> list[str]:
    return [fragment.place for fragment in fragments if fragment.place]


@lru_cache(maxsize=4096)
def _proven(element: str, landmarks: tuple[str, ...], slight: tuple[str, ...], *keys: str) -> frozenset[str]:
    found = set(landmarks).union(*(MEASURES[key].landmarks for key in keys))
    return frozenset(ELEMENTS[element].landmarks if WHOLE in found else found).difference(slight)


def natural_order(label: str) -> tuple[list[str | tuple[int, str]], str]:
    """A sort key that puts labels as people do: 2, 10, 10a."""
    parts = re.split(r"([0-9]+)", label.casefold())
    return [(len(part.lstrip("0")), part.lstrip("0")) if i % 2 else part for i, part in enumerate(parts)], label
