"""An evaluation as titled tables of text, the same on screen and in the PDF."""

from collections.abc import Iterator
from typing import NamedTuple

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.evaluation_results import (
    ClassifierComparison,
    Evaluation,
    MethodEvaluation,
    Proportion,
    Rating,
    SampleMoments,
    TraitEvaluation,
)
from fieldsex.formatting import capitalise, format_count
from fieldsex.reports.phrases import METHOD_NAMES
from fieldsex.results import describe_reference

NONE = "-"


class Exhibit(NamedTuple):
    title: str
    caption: str
    headers: list[str]
    rows: list[list[str]]


def summary(evaluation: Evaluation) -> str:
    men, women = format_count(evaluation.men, "man", "men"), format_count(evaluation.women, "woman", "women")
    return f"{evaluation.table}: {men} and {women} of known sex."


def trial_name(trial: MethodEvaluation) -> str:
    if trial.method not in ("fieldsex", "refitted"):
        return METHOD_NAMES[trial.method]
    return f"{'fieldsex' if trial.method == 'fieldsex' else 'Refitted'}, {trial.bones.removeprefix('sections_')}"


def method_exhibits(evaluation: Evaluation) -> Iterator[Exhibit]:
    trials = evaluation.methods
    if not trials:
        return
    splits = "".join(f" {trial_name(trial)}: {trial.folds}." for trial in trials if trial.folds)
    yield Exhibit(
        "Accuracy",
        f"Per cent right, with 95% intervals. A person who gets no call counts as wrong.{splits}",
        ["Method", "n", "All", "Men", "Women", "AUC"],
        [
            [trial_name(trial), f"{rating.accuracy.n:,}"]
            + [*map(_with_interval, (rating.accuracy, rating.male, rating.female)), _decimal(rating.auc, 3)]
            for trial, rating in ((trial, trial.rating) for trial in trials)
        ],
    )
    thresholds = max(([f"{step.threshold:.0%}" for step in trial.rating.thresholds] for trial in trials), key=len)
    yield Exhibit(
        "Accuracy by threshold",
        "Per cent right among the people whose probability reaches the threshold / per cent left ambiguous.",
        ["Method", *thresholds],
        [
            [trial_name(trial)]
            + [
                f"{_percent(step.accuracy.share)} / {_percent(step.ambiguous.share)}"
                for step in trial.rating.thresholds
            ]
            + [NONE] * (len(thresholds) - len(trial.rating.thresholds))
            for trial in trials
        ],
    )


def reliability_exhibits(evaluation: Evaluation) -> Iterator[Exhibit]:
    """The reliability curves in figures, for the screen."""
    if graded := [trial for trial in evaluation.methods if trial.rating.reliability]:
        columns = [{min(int(band.p_male * 10), 9): band.men for band in trial.rating.reliability} for trial in graded]
        yield Exhibit(
            "Reliability",
            "Per cent who are men (of how many), by the P(male) that they were given. It should lie within the band, "
            "if the sexes are equally many.",
            ["P(male)", *map(trial_name, graded)],
            [
                [f"{tenth * 10}-{tenth * 10 + 10}%"]
                + [f"{_percent(own[tenth].share, 0)} ({own[tenth].n:,})" if tenth in own else NONE for own in columns]
                for tenth in range(10)
            ],
        )


def trait_exhibits(evaluation: Evaluation) -> Iterator[Exhibit]:
    for condition in dict.fromkeys(trait.condition for trait in evaluation.traits):
        traits = [trait for trait in evaluation.traits if trait.condition == condition]
        yield Exhibit(
            f"Sex differences, {condition} bone",
            "Mean ± SD (n), each person as the mean of their sides, and Student's t-test.",
            ["Measurement", "Men", "Women", "t", "p"],
            [[_title(t.key), _moments(t.male), _moments(t.female), f"{t.t:.1f}", _p(t.p)] for t in traits],
        )
        yield Exhibit(
            f"Each measurement alone, {condition} bone",
            "D is 1 minus the overlap of the sexes' normal curves, and the cut-off is where they cross. Per cent right "
            "by cut-off and by logistic regression, each person left out in turn.",
            ["Measurement", "D", "AUC", "Cut-off", "By cut-off", "By logistic"],
            [_alone(trait) for trait in traits],
        )


def comparison_exhibits(evaluation: Evaluation) -> Iterator[Exhibit]:
    for comparison in evaluation.comparisons:
        yield from _compared(comparison, describe_reference(comparison.bones))


def _compared(comparison: ClassifierComparison, bones: str) -> Iterator[Exhibit]:
    rankers = [name.partition(" (")[0] for name in next(iter(comparison.ranking.values()))]
    yield Exhibit(
        f"Ranking, {bones}",
        f"Per cent of each model's importance, on the {comparison.men:,} men and {comparison.women:,} women who have "
        "all of these measurements. Measurements that too few of them have are left out.",
        ["Measurement", *rankers],
        [[_title(key), *map(_percent, shares.values())] for key, shares in comparison.ranking.items()],
    )
    headers = ["Accuracy", "Sensitivity", "Specificity", "Precision", "F1", "AUC"]
    yield Exhibit(
        f"The best few measurements, {bones}",
        f"A random forest on the best one, two and so on, ranked anew within each of {comparison.folds}.",
        ["Measurements", *headers],
        [[f"Best {count}", *_classified(rating)] for count, rating in enumerate(comparison.best_few, 1)],
    )
    yield Exhibit(
        f"Classifiers, {bones}",
        f"Per cent, on the best {format_count(comparison.measurements, 'measurement')}, ranked and tuned within each of "
        f"{comparison.folds}. Sensitivity is the share of men who come out right, and specificity that of women; the "
        "commoner sex is favoured. scikit-learn's histogram boosting stands in for XGBoost. The stack is gradient "
        "boosting over the random forest and the extra trees.",
        ["Classifier", *headers],
        [[name, *_classified(rating)] for name, rating in comparison.classifiers.items()],
    )


def _alone(trait: TraitEvaluation) -> list[str]:
    accuracies = (_percent(trait.cutoff_accuracy.share), _percent(trait.logistic_accuracy.share))
    cutoff = _decimal(trait.cutoff, _places(trait.male))
    return [_title(trait.key), f"{trait.d_value:.2f}", _decimal(trait.auc, 3), cutoff, *accuracies]


def _classified(rating: Rating) -> list[str]:
    shares = (rating.male.share, rating.female.share, rating.precision, rating.f1)
    return [_with_interval(rating.accuracy), *map(_percent, shares), _decimal(rating.auc, 3)]


def _title(key: str) -> str:
    return capitalise(MEASUREMENT_TYPES[key].title)


def _moments(sample: SampleMoments) -> str:
    return f"{_decimal(sample.mean, _places(sample))} ± {_decimal(sample.sd, _places(sample))} ({sample.n:,})"


def _places(sample: SampleMoments) -> int:
    return 0 if sample.mean >= 1000 else 1 if sample.mean >= 100 else 2


def _with_interval(share: Proportion) -> str:
    return f"{_percent(share.share)} ({_percent(share.low, 0)}-{_percent(share.high, 0)})" if share.n else NONE


def _percent(share: float | None, places: int = 1) -> str:
    return NONE if share is None else _decimal(100 * share, places)


def _decimal(value: float | None, places: int) -> str:
    return NONE if value is None else f"{value:.{places}f}"


def _p(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
