"""What `assess` finds, as plain frozen values. None of it is ever stored."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from fieldsex.records.burial import Burial, Condition, Dismissal, Fragment, Individual, Measurement
from fieldsex.records.site import Site

FlagKind = Literal[
    "duplicate",
    "age_conflict",
    "condition_conflict",
    "sex_conflict",
    "possible_child",
    "pair_mismatch",
    "size_mismatch",
    "implausible",
    "atypical",
    "unreadable",
]

AMBIGUOUS, MIXED, NOT_ASSESSABLE = "ambiguous", "mixed", "not assessable"
RESULT_WORDS = ("M", "M?", "M??", AMBIGUOUS, "F??", "F?", "F", MIXED, NOT_ASSESSABLE)
METHODS = ("fieldsex", "crisp", "cutoff", "logistic", "patella_dfa", "patella_stack", "longbone_ensemble")

SexBasis = Literal["conclusion", "molecular", "recorded", "morphology", "estimate"]
BASIS_NAMES: dict[SexBasis, str] = {
    "conclusion": "conclusion",
    "molecular": "DNA or peptides",
    "recorded": "recorded sex",
    "morphology": "morphology",
    "estimate": "estimate",
}


def list_recorded_sexes(record: Individual | None) -> dict[SexBasis, str]:
    """Each sex that is recorded for a person, as one of WORDS, the highest in rank first. Grave goods are no sex."""
    if record is None:
        return {}
    words: dict[SexBasis, str] = {
        "conclusion": record.conclusion,
        "molecular": record.molecular,
        "recorded": record.sex,
        "morphology": record.morphology,
    }
    return {basis: word if word in RESULT_WORDS else AMBIGUOUS for basis, word in words.items() if word}


def choose_sex_word(p_male: float | None, threshold: float = 0.65) -> str:
    """The cremation paper's words: M or F from 0.90, M? from 0.80, M?? from the threshold."""
    if p_male is None:
        return NOT_ASSESSABLE
    sure = p_male if p_male > 0.5 else 1 - p_male
    if sure < threshold or sure == 0.5:
        return AMBIGUOUS
    return ("M" if p_male > 0.5 else "F") + ("" if sure >= 0.9 else "?" if sure >= 0.8 else "??")


def format_probability(p: float | None) -> str:
    """A probability for print. It never claims certainty, nor rounds up into a word that it has not earned."""
    if p is None:
        return ""
    sure = max(p, 1 - p)
    if sure > 0.99:
        return ">99%" if p > 0.5 else "<1%"
    shown = round(100 * sure)
    if shown in (65, 80, 90) and sure < shown / 100:
        shown -= 1
    return f"{shown if p > 0.5 else 100 - shown}%"


def format_sex_with_probability(p_male: float | None, threshold: float = 0.65) -> str:
    """The word with the probability of the likelier sex: "F? (84% female)"."""
    if p_male is None:
        return NOT_ASSESSABLE
    likelier = f"{format_probability(p_male)} male" if p_male >= 0.5 else f"{format_probability(1 - p_male)} female"
    return f"{choose_sex_word(p_male, threshold)} ({likelier})"


def describe_reference(reference: str) -> str:
    """What the reference of this name scores: "calcined bone", "femur sections"."""
    bone = reference.removeprefix("sections_")
    return f"{reference} bone" if bone == reference else f"{bone} sections"


@dataclass(frozen=True, slots=True)
class Flag:
    """Something for the osteologist to settle. The fragment most in question comes first."""

    kind: FlagKind
    message: str
    fragments: tuple[Fragment, ...]
    subject: str = ""  # the landmark or the measurement's key, where the flag is about one
    measurement: Measurement | None = None
    suggestion: float | None = None  # the value that was probably meant
    dismissal: Dismissal | None = None

    @property
    def evidence(self) -> str:
        """A fingerprint of what raised the flag, the same on every laptop."""
        facts = sorted(
            repr((f.number, f.element, f.side, f.age, sorted(repr((m.key, m.value, m.text)) for m in f.measurements)))
            for f in self.fragments
        )
        return hashlib.sha256(repr((self.kind, self.subject, facts)).encode()).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class MethodResult:
    """One published method's answer. `cutoff` gives a sex with no probability."""

    sex: str
    p_male: float | None
    details: Mapping[str, object] = field(default_factory=dict)  # plain JSON, such as `warnings` or `level`


@dataclass(frozen=True, slots=True)
class PartialEstimate:
    """The estimate from part of a person's bones: one fragment, or the fragments of one condition."""

    name: str
    fragments: tuple[Fragment, ...]
    condition: Condition
    sex: str
    p_male: float | None


@dataclass(frozen=True, slots=True)
class Estimate:
    """One individual's sex. With a blank `individual` it holds the unassigned fragments, which are not pooled."""

    individual: str
    sex: str  # one of WORDS
    p_male: float | None
    method: str
    condition: Condition
    n_measurements: int
    fragments: tuple[Fragment, ...]
    flags: tuple[Flag, ...] = ()
    published: Mapping[str, MethodResult] = field(default_factory=dict)
    parts: tuple[PartialEstimate, ...] = ()  # for mixed or unassigned fragments, and for a condition conflict
    age: str = ""  # an age class, "non-adult", or blank when unknown
    notes: tuple[str, ...] = ()  # such as "adult assumed", or why there is no estimate
    references: tuple[str, ...] = ()  # the references that scored it, by their cards' names
    calibrated: bool = False
    record: Individual | None = None

    @property
    def final_sex(self) -> str:
        """What the person is counted and headed as: one of WORDS. `sex` stays the estimate from the bones."""
        return self._final()[1]

    @property
    def final_sex_basis(self) -> SexBasis:
        """Where `final_sex` comes from."""
        return self._final()[0]

    def _final(self) -> tuple[SexBasis, str]:
        """A conclusion always stands. Other evidence that names no sex gives way to the next that does."""
        on_record = list_recorded_sexes(self.record)
        for basis, word in on_record.items():
            if basis == "conclusion" or word[0] in "MF":
                return basis, word
        if on_record and self.sex == NOT_ASSESSABLE:
            return next(iter(on_record.items()))
        return "estimate", self.sex


@dataclass(frozen=True, slots=True)
class MniEvidence:
    """The fragments that set the minimum number of people of one age."""

    people: int
    age: str
    what: str  # such as "2 × left radius (head)"
    fragments: tuple[Fragment, ...]


@dataclass(frozen=True, slots=True)
class Assessment:
    """One burial: at least one estimate, and every flag, the estimates' own among them."""

    burial: Burial
    estimates: tuple[Estimate, ...]
    mni: int
    counts: tuple[MniEvidence, ...]  # the evidence, where MNI is above 1
    flags: tuple[Flag, ...]

    @property
    def open_flags(self) -> tuple[Flag, ...]:
        return tuple(flag for flag in self.flags if flag.dismissal is None)


@dataclass(frozen=True, slots=True)
class Curve:
    """One measurement in the two sexes: each is log-normal about its median, with one `spread` (SD of the log)."""

    key: str
    female: float
    male: float
    spread: float
    low: float  # the usual range, which holds about 95% of adults
    high: float


@dataclass(frozen=True, slots=True)
class Contribution:
    """One value's share of a person's log-odds: above 0 points to male."""

    fragment: Fragment
    value: float
    log_odds: float
    curve: Curve


@dataclass(frozen=True, slots=True)
class Explanation:
    contributions: tuple[Contribution, ...]  # heaviest first
    measure_next: tuple[tuple[str, float], ...]  # keys with the expected gain in accuracy (0 to 1), best first


@dataclass(frozen=True, slots=True)
class SiteSize:
    """A site's people against one reference.

    `scores` place each person on an axis where the reference's women average -0.5 and its men 0.5, each sex with
    SD `spread`. The site's own two means lie `shift` from those.
    """

    reference: str
    people: int
    anchors: int
    percent: float  # how much larger than the reference
    percent_sd: float
    male_share: float
    declined: str  # why calibration is refused, if it is
    scores: tuple[float, ...]
    shift: float
    spread: float

    @property
    def margin(self) -> float:
        """Of `percent`, as it is printed after ±."""
        return max(2 * self.percent_sd, 1)


@dataclass(frozen=True, slots=True)
class SiteFit:
    site: Site
    sizes: tuple[SiteSize, ...]
    used: str  # a sentence for reports: the region and the calibration that were applied
    advice: str  # what the user should hear about this site; blank when nothing stands out
    offsets: Mapping[str, Any] = field(default_factory=dict, repr=False)  # `bayes.site.Offset`, if calibration is on
    misread: Condition = ""  # the recorded condition, where the site's sizes fit the other one far better
