"""The results of `assess`, as frozen values. They are computed afresh each time, and never stored."""

import hashlib
from collections.abc import Hashable, Mapping
from dataclasses import field
from typing import Any, Literal

from fieldsex.frozen import frozen_dataclass
from fieldsex.messages import Message, flag_sentences, site_sentences
from fieldsex.messages.flag_kinds import IMPLAUSIBLE, FlagKind
from fieldsex.range_estimates import RangeEstimate
from fieldsex.records.burial import Burial, Condition, Dismissal, Fragment, Individual, Measurement
from fieldsex.records.site import Site

MIN_PEOPLE_TO_EXAMINE = 5  # an uncalibrated site with fewer is not compared with the references

AMBIGUOUS, MIXED, NOT_ASSESSABLE = "ambiguous", "mixed", "not assessable"
RESULT_WORDS = ("M", "M?", "M??", AMBIGUOUS, "F??", "F?", "F", MIXED, NOT_ASSESSABLE)

EVIDENCE_NAMES = ("pelvis", "skull", "size")  # in the order in which an osteologist weighs them

_MODEL_TITLES = {
    "skull": "skull measurements",
    "bruzek_traits": "Bruzek's pelvic traits",
    "pelvis_scores": "pelvic scores",
    "skull_scores": "skull scores",
}

SexBasis = Literal["conclusion", "molecular", "recorded", "morphology", "estimate"]
BASIS_NAMES: dict[SexBasis, str] = {
    "conclusion": "conclusion",
    "molecular": "DNA or peptides",
    "recorded": "recorded sex",
    "morphology": "morphology",
    "estimate": "estimate",
}


def list_recorded_sexes(record: Individual | None) -> dict[SexBasis, str]:
    """Each sex that is recorded for a person, the highest in rank first. Grave goods do not count."""
    if record is None or not (record.conclusion or record.molecular or record.sex or record.morphology):
        return {}
    words: dict[SexBasis, str] = {
        "conclusion": record.conclusion,
        "molecular": record.molecular,
        "recorded": record.sex,
        "morphology": record.morphology,
    }
    return {basis: word if word in RESULT_WORDS else AMBIGUOUS for basis, word in words.items() if word}


def choose_sex_word(p_male: float | None, threshold: float = 0.65) -> str:
    """Return the cremation paper's word: M or F from 0.90, M? from 0.80, and M?? from the threshold."""
    if p_male is None:
        return NOT_ASSESSABLE
    confidence = p_male if p_male > 0.5 else 1 - p_male
    if confidence < threshold or confidence == 0.5:
        return AMBIGUOUS
    return ("M" if p_male > 0.5 else "F") + ("" if confidence >= 0.9 else "?" if confidence >= 0.8 else "??")


def format_probability(p: float | None) -> str:
    """Write a probability in per cent. It never claims certainty, nor rounds up past the limit of a sex word."""
    if p is None:
        return ""
    confidence = max(p, 1 - p)
    if confidence > 0.99:
        return ">99%" if p > 0.5 else "<1%"
    shown = round(100 * confidence)
    if shown in (65, 80, 90) and confidence < shown / 100:
        shown -= 1
    return f"{shown if p > 0.5 else 100 - shown}%"


def format_sex_with_probability(p_male: float | None, threshold: float = 0.65) -> str:
    """Write the sex word with the probability of the likelier sex, as in "F? (84% female)"."""
    if p_male is None:
        return NOT_ASSESSABLE
    likelier = f"{format_probability(p_male)} male" if p_male >= 0.5 else f"{format_probability(1 - p_male)} female"
    return f"{choose_sex_word(p_male, threshold)} ({likelier})"


def describe_reference(reference: str) -> str:
    """Name what a reference scores, as in "calcined bone" or "femur sections"."""
    if reference in _MODEL_TITLES:
        return _MODEL_TITLES[reference]
    bone = reference.removeprefix("sections_")
    return f"{reference} bone" if bone == reference else f"{bone} sections"


@frozen_dataclass
class Flag:
    """Something for the osteologist to settle. The fragment most in question comes first."""

    kind: FlagKind
    message: Message
    fragments: tuple[Fragment, ...]
    subject: str = ""  # the landmark or the measurement's key, where the flag is about one
    measurement: Measurement | None = None
    suggestion: float | None = None  # the value that was probably meant
    dismissal: Dismissal | None = None

    @property
    def identity(self) -> Hashable:
        """What tells this flag from the burial's others. It does not change with the wording or the calibration."""
        return self.message.code, self.subject, self.fragments, self.measurement

    @property
    def suggests_second_person(self) -> bool:
        """Whether sorting could settle it. A note that contradicts an implied condition is settled by a rite."""
        is_about_rite = self.message.code == flag_sentences.contradicted_condition.code
        return bool(self.fragments) and self.kind.suggests_second_person and not is_about_rite

    @property
    def evidence(self) -> str:
        """A fingerprint of what raised the flag, the same on every laptop. Seasons store it: never change it."""
        facts = sorted(
            repr((f.number, f.element, f.side, f.age, sorted(repr((m.key, m.value, m.text)) for m in f.measurements)))
            for f in self.fragments
        )
        return hashlib.sha256(repr((str(self.kind), self.subject, facts)).encode()).hexdigest()[:16]


@frozen_dataclass
class MethodResult:
    """One published method's answer. A method may give a sex with no probability."""

    sex: str
    p_male: float | None
    details: Mapping[str, object] = field(default_factory=dict)  # plain JSON, such as `warnings` or `level`


@frozen_dataclass
class Evidence:
    """What one line of evidence says of a person's sex when it is taken alone."""

    name: str  # one of EVIDENCE_NAMES
    p_male: float


@frozen_dataclass
class PartialEstimate:
    """The estimate from part of a person's bones: one fragment, or the fragments of one condition."""

    name: str
    fragments: tuple[Fragment, ...]
    condition: Condition
    sex: str
    p_male: float | None


@frozen_dataclass
class Estimate:
    """One individual's sex. With a blank `individual` it holds the unassigned fragments, which are not pooled."""

    individual: str
    sex: str  # one of RESULT_WORDS
    p_male: float | None
    method: str
    condition: Condition
    n_measurements: int
    fragments: tuple[Fragment, ...]
    flags: tuple[Flag, ...] = ()
    published: Mapping[str, MethodResult] = field(default_factory=dict)
    parts: tuple[PartialEstimate, ...] = ()  # for mixed or unassigned fragments, and for a condition conflict
    age: str = ""  # an age class, "non-adult", or blank when unknown
    notes: tuple[Message, ...] = ()  # such as "adult assumed", or why there is no estimate
    references: tuple[str, ...] = ()  # the references that scored it, by their cards' names
    calibrated: bool = False
    record: Individual | None = None
    evidence: tuple[Evidence, ...] = ()  # those lines that the fieldsex model had, in the order of EVIDENCE_NAMES
    age_estimate: RangeEstimate | None = None
    stature_cm: RangeEstimate | None = None

    @property
    def final_sex(self) -> str:
        """What the person is counted and headed as: one of RESULT_WORDS. `sex` stays the estimate from the bones."""
        return self._choose_final_sex()[1] if self.record else self.sex

    @property
    def final_sex_basis(self) -> SexBasis:
        """Where `final_sex` comes from."""
        return self._choose_final_sex()[0] if self.record else "estimate"

    def _choose_final_sex(self) -> tuple[SexBasis, str]:
        """A conclusion always stands. Other evidence that names no sex gives way to the next that does."""
        on_record = list_recorded_sexes(self.record)
        for basis, word in on_record.items():
            if basis == "conclusion" or word[0] in "MF":
                return basis, word
        if on_record and self.sex == NOT_ASSESSABLE:
            return next(iter(on_record.items()))
        return "estimate", self.sex


@frozen_dataclass
class MniEvidence:
    """The fragments that set the minimum number of people of one age."""

    people: int
    age: str
    what: str  # such as "2 × left radius (head)"
    fragments: tuple[Fragment, ...]


@frozen_dataclass
class Assessment:
    """One burial: at least one estimate, and every flag, the estimates' own among them."""

    burial: Burial
    estimates: tuple[Estimate, ...]
    mni: int
    counts: tuple[MniEvidence, ...]  # the evidence, where MNI is above 1
    flags: tuple[Flag, ...]
    burial_flags: tuple[Flag, ...] = ()  # those of `flags` that belong to no estimate: of stray bone and of weights

    @property
    def open_flags(self) -> tuple[Flag, ...]:
        """The flags that nobody has dismissed."""
        return tuple(flag for flag in self.flags if flag.dismissal is None) if self.flags else ()

    def map_owners(self) -> dict[Fragment, str]:
        """Return the individual that each fragment is counted with. Equal fragments always have the same one."""
        return {fragment: estimate.individual for estimate in self.estimates for fragment in estimate.fragments}

    def find_implausible_values(self) -> set[tuple[Fragment, Measurement]]:
        """Return the values that are left out as implausible. Dismissing a value's flag does not bring it back in."""
        return {(f.fragments[0], f.measurement) for f in self.flags if f.kind == IMPLAUSIBLE and f.measurement}

    def list_open_flags(self, estimate: Estimate) -> list[Flag]:
        """Return the flags to print beside an estimate. Stray bone is nobody's, so its flags go with the first."""
        strays = self.burial_flags if estimate is self.estimates[0] else ()
        return [flag for flag in (*estimate.flags, *strays) if flag.dismissal is None]


@frozen_dataclass
class Curve:
    """One measurement in the two sexes: each is log-normal about its median, with one `spread` (SD of the log)."""

    key: str
    female: float
    male: float
    spread: float
    low: float  # the usual range, which holds about 95% of adults
    high: float


@frozen_dataclass
class Contribution:
    """One value's share of a person's log-odds: above 0 points to male."""

    fragment: Fragment
    value: float
    log_odds: float
    curve: Curve


@frozen_dataclass
class ScoreContribution:
    """One score's share of a person's log-odds: above 0 points to male. A score has no curve."""

    fragment: Fragment
    key: str
    value: float
    log_odds: float


@frozen_dataclass
class Explanation:
    """Why an estimate is what it is, and what would improve it most."""

    contributions: tuple[Contribution, ...]  # heaviest first
    # Keys of measurements and of scores, with the expected gain in accuracy (0 to 1), best first.
    measure_next: tuple[tuple[str, float], ...]
    scores: tuple[ScoreContribution, ...] = ()  # heaviest first


@frozen_dataclass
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
    declined: Message | None  # why calibration is refused, if it is
    scores: tuple[float, ...]
    shift: float
    spread: float

    @property
    def margin(self) -> float:
        """The uncertainty of `percent`, as it is printed after ±."""
        return max(2 * self.percent_sd, 1)


@frozen_dataclass
class SiteFit:
    """How a site compares with the references, and the settings under which its people were estimated."""

    site: Site
    sizes: tuple[SiteSize, ...]
    settings: tuple[Message, ...] = ()  # the region and the calibration that were applied, as parts of a sentence
    remarks: tuple[Message, ...] = ()  # further sentences on the calibration
    warnings: tuple[Message, ...] = ()  # what the user should hear about this site
    offsets: Mapping[str, Any] = field(default_factory=dict, repr=False)  # a `SiteOffset` for each reference's name
    growth: Mapping[Hashable, Any] = field(default_factory=dict, repr=False)  # see `assessment.age_and_stature`
    misread: Condition = ""  # the recorded condition, where the site's sizes fit the other one far better

    @property
    def is_calibrated(self) -> bool:
        """Whether a calibration was applied. It may be turned on and yet be impossible or unsafe."""
        return any(not offset.one_sex for offset in self.offsets.values())

    @property
    def description_without_title(self) -> str:
        """The settings and the remarks, for where several sites share them."""
        return " ".join([f"{'; '.join(self.settings)}.", *self.remarks]) if self.settings else ""

    @property
    def description(self) -> str:
        """The site's title, its settings and the remarks."""
        title = site_sentences.site_title(self.site.code, self.site.region)
        return f"{title}: {self.description_without_title}" if self.settings else ""

    @property
    def used(self) -> str:
        """The description, and what a calibration assumes if one was applied."""
        return f"{self.description} {site_sentences.one_sex_caveat()}" if self.is_calibrated else self.description

    @property
    def advice(self) -> str:
        """The warnings as one text, which is blank when nothing stands out."""
        return " ".join(self.warnings)


def find_site_fit(site: Site, fits: Mapping[str, SiteFit]) -> SiteFit | None:
    """Find a site in `Findings.sites`, where one code may stand under several settings."""
    named = fits.get(site.code)
    if named and named.site == site:
        return named
    return next((fit for fit in fits.values() if fit.site == site), named)
