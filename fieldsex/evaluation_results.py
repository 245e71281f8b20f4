"""What `evaluate` finds on people of known sex, as plain frozen values. Shares run from 0 to 1."""

from dataclasses import dataclass

REFITTED = "refitted"  # in place of a method's name: the fieldsex model, trained on the table that is evaluated


@dataclass(frozen=True)
class Proportion:
    """`count` of `n`, with Wilson's 95% interval. The figures are None where `n` is 0."""

    count: int
    n: int
    share: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class ThresholdAccuracy:
    """The accuracy when people whose probability is under a threshold are set aside as ambiguous."""

    threshold: float
    accuracy: Proportion  # among the others
    ambiguous: Proportion


@dataclass(frozen=True)
class ReliabilityBand:
    """The people whose P(male) lies in one tenth of the scale: a point of a reliability curve."""

    p_male: float  # their mean
    men: Proportion


@dataclass(frozen=True)
class Rating:
    """How right one method was. Male is the positive class, so `male` is sensitivity and `female` specificity."""

    accuracy: Proportion  # a person who gets no call counts as wrong
    male: Proportion
    female: Proportion
    precision: float | None
    f1: float | None
    auc: float | None = None
    thresholds: tuple[ThresholdAccuracy, ...] = ()
    reliability: tuple[ReliabilityBand, ...] = ()
    roc: tuple[tuple[float, float], ...] = ()  # the shares of women and of men who are called male


@dataclass(frozen=True)
class MethodEvaluation:
    """How one method did on one kind of bone."""

    method: str  # a method's name, or REFITTED
    bones: str  # a condition or, for a refitted model, its reference's name
    folds: str  # how the table was split, where the method was trained on it
    rating: Rating


@dataclass(frozen=True)
class SampleMoments:
    """One measurement in one sex."""

    n: int
    mean: float
    sd: float


@dataclass(frozen=True)
class TraitEvaluation:
    """One measurement, as the mean of each person's sides. Accuracies leave each person out in turn."""

    key: str
    condition: str
    male: SampleMoments
    female: SampleMoments
    t: float  # Student's
    p: float
    d_value: float
    auc: float | None
    cutoff: float
    cutoff_accuracy: Proportion
    logistic_accuracy: Proportion


@dataclass(frozen=True)
class ClassifierComparison:
    """The patella paper's study, on the people who have every one of the ranked measurements."""

    bones: str  # a reference's name
    men: int
    women: int
    folds: str
    ranking: dict[str, dict[str, float]]  # by measurement, best first: its share of each ranker's importance
    best_few: tuple[Rating, ...]  # a random forest on the best one, two and so on
    measurements: int  # how many of the best the classifiers read
    classifiers: dict[str, Rating]


@dataclass(frozen=True)
class Evaluation:
    """Everything that `evaluate` found on one table."""

    table: str
    men: int
    women: int
    methods: tuple[MethodEvaluation, ...]
    traits: tuple[TraitEvaluation, ...]
    comparisons: tuple[ClassifierComparison, ...]
    notes: tuple[str, ...]
