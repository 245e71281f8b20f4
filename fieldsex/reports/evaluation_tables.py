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
from fieldsex.methods import HEADLINE_METHOD
from fieldsex.methods.registry import load_methods
from fieldsex.methods.trait_sex import TRAIT_MODEL_NAMES
from fieldsex.results import describe_reference

_NO_VALUE = "-"


class CaptionedTable(NamedTuple):
    """A table of text under a title and a sentence on how to read it."""

    title: str
    caption: str
    headers: list[str]
    rows: list[list[str]]


def describe_sample(evaluation: Evaluation) -> str:
    men, women = format_count(evaluation.men, "man", "men"), format_count(evaluation.women, "woman", "women")
    return f"{evaluation.table}: {men} and {women} of known sex."


def name_method(result: MethodEvaluation) -> str:
    """Return a published method's title or, for a fieldsex model, its name with the kind of bone that it read."""
    if published := load_methods().get(result.method):
        return published.title
    name = result.method if result.method == HEADLINE_METHOD else capitalise(result.method)
    is_of_scores = result.bones in TRAIT_MODEL_NAMES
    return f"{name}, {describe_reference(result.bones) if is_of_scores else result.bones.removeprefix('sections_')}"


def tabulate_all(evaluation: Evaluation) -> Iterator[CaptionedTable]:
    for tabulate in (tabulate_accuracy, tabulate_reliability, tabulate_measurements, tabulate_comparisons):
        yield from tabulate(evaluation)


def tabulate_accuracy(evaluation: Evaluation) -> Iterator[CaptionedTable]:
    results = evaluation.methods
    if not results:
        return
    splits = "".join(f" {name_method(result)}: {result.folds}." for result in results if result.folds)
    yield CaptionedTable(
        "Accuracy",
        f"Per cent right, with 95% intervals. A person who gets no call counts as wrong.{splits}",
        ["Method", "n", "All", "Men", "Women", "AUC"],
        [_format_accuracy(result) for result in results],
    )
    thresholds = max(([f"{step.threshold:.0%}" for step in result.rating.thresholds] for result in results), key=len)
    yield CaptionedTable(
        "Accuracy by threshold",
        "Per cent right among the people whose probability reaches the threshold / per cent left ambiguous.",
        ["Method", *thresholds],
        [
            [name_method(result)]
            + [
                f"{_format_percent(step.accuracy.share)} / {_format_percent(step.ambiguous.share)}"
                for step in result.rating.thresholds
            ]
            + [_NO_VALUE] * (len(thresholds) - len(result.rating.thresholds))
            for result in results
        ],
    )


def tabulate_reliability(evaluation: Evaluation) -> Iterator[CaptionedTable]:
    """Yield the reliability curves in figures, for the terminal."""
    if with_bands := [result for result in evaluation.methods if result.rating.reliability]:
        columns = [
            {min(int(band.p_male * 10), 9): band.men for band in result.rating.reliability} for result in with_bands
        ]
        yield CaptionedTable(
            "Reliability",
            "Per cent who are men (of how many), by the P(male) that they were given. It should lie within the band, "
            "if the sexes are equally many.",
            ["P(male)", *map(name_method, with_bands)],
            [
                [f"{tenth * 10}-{tenth * 10 + 10}%"]
                + [
                    f"{_format_percent(own[tenth].share, 0)} ({own[tenth].n:,})" if tenth in own else _NO_VALUE
                    for own in columns
                ]
                for tenth in range(10)
            ],
        )


def tabulate_measurements(evaluation: Evaluation) -> Iterator[CaptionedTable]:
    for condition in dict.fromkeys(trait.condition for trait in evaluation.traits):
        traits = [trait for trait in evaluation.traits if trait.condition == condition]
        yield CaptionedTable(
            f"Sex differences, {condition} bone",
            "Mean ± SD (n), each person as the mean of their sides, and Student's t-test.",
            ["Measurement", "Men", "Women", "t", "p"],
            [
                [
                    _name_measurement(trait.key),
                    _format_mean_and_sd(trait.male),
                    _format_mean_and_sd(trait.female),
                    f"{trait.t:.1f}",
                    _format_p_value(trait.p),
                ]
                for trait in traits
            ],
        )
        yield CaptionedTable(
            f"Each measurement alone, {condition} bone",
            "D is 1 minus the overlap of the sexes' normal curves, and the cut-off is where they cross. Per cent right "
            "by cut-off and by logistic regression, each person left out in turn.",
            ["Measurement", "D", "AUC", "Cut-off", "By cut-off", "By logistic"],
            [_format_accuracy_alone(trait) for trait in traits],
        )


def tabulate_comparisons(evaluation: Evaluation) -> Iterator[CaptionedTable]:
    for comparison in evaluation.comparisons:
        yield from _tabulate_comparison(comparison, describe_reference(comparison.bones))


def _tabulate_comparison(comparison: ClassifierComparison, bones: str) -> Iterator[CaptionedTable]:
    rankers = [name.partition(" (")[0] for name in next(iter(comparison.ranking.values()))]
    yield CaptionedTable(
        f"Ranking, {bones}",
        f"Per cent of each model's importance, on the {comparison.men:,} men and {comparison.women:,} women who have "
        "all of these measurements. Measurements that too few of them have are left out.",
        ["Measurement", *rankers],
        [
            [_name_measurement(key), *map(_format_percent, shares.values())]
            for key, shares in comparison.ranking.items()
        ],
    )
    headers = ["Accuracy", "Sensitivity", "Specificity", "Precision", "F1", "AUC"]
    yield CaptionedTable(
        f"The best few measurements, {bones}",
        f"A random forest on the best one, two and so on, ranked anew within each of {comparison.folds}.",
        ["Measurements", *headers],
        [[f"Best {count}", *_format_rating(rating)] for count, rating in enumerate(comparison.best_few, 1)],
    )
    yield CaptionedTable(
        f"Classifiers, {bones}",
        f"Per cent, on the best {format_count(comparison.measurements, 'measurement')}, ranked and tuned within each "
        f"of {comparison.folds}. Sensitivity is the share of men who come out right, and specificity that of women; "
        "the commoner sex is favoured. scikit-learn's histogram boosting stands in for XGBoost. The stack is gradient "
        "boosting over the random forest and the extra trees.",
        ["Classifier", *headers],
        [[name, *_format_rating(rating)] for name, rating in comparison.classifiers.items()],
    )


def _format_accuracy(result: MethodEvaluation) -> list[str]:
    rating = result.rating
    shares = map(_format_with_interval, (rating.accuracy, rating.male, rating.female))
    return [name_method(result), f"{rating.accuracy.n:,}", *shares, _format_decimal(rating.auc, 3)]


def _format_accuracy_alone(trait: TraitEvaluation) -> list[str]:
    accuracies = (_format_percent(trait.cutoff_accuracy.share), _format_percent(trait.logistic_accuracy.share))
    cutoff = _format_decimal(trait.cutoff, _choose_decimal_places(trait.male))
    return [_name_measurement(trait.key), f"{trait.d_value:.2f}", _format_decimal(trait.auc, 3), cutoff, *accuracies]


def _format_rating(rating: Rating) -> list[str]:
    shares = (rating.male.share, rating.female.share, rating.precision, rating.f1)
    return [_format_with_interval(rating.accuracy), *map(_format_percent, shares), _format_decimal(rating.auc, 3)]


def _name_measurement(key: str) -> str:
    return capitalise(MEASUREMENT_TYPES[key].title)


def _format_mean_and_sd(sample: SampleMoments) -> str:
    places = _choose_decimal_places(sample)
    return f"{sample.mean:.{places}f} ± {sample.sd:.{places}f} ({sample.n:,})"


def _choose_decimal_places(sample: SampleMoments) -> int:
    return 0 if sample.mean >= 1000 else 1 if sample.mean >= 100 else 2


def _format_with_interval(share: Proportion) -> str:
    return (
        f"{_format_percent(share.share)} ({_format_percent(share.low, 0)}-{_format_percent(share.high, 0)})"
        if share.n
        else _NO_VALUE
    )


def _format_percent(share: float | None, places: int = 1) -> str:
    return _NO_VALUE if share is None else _format_decimal(100 * share, places)


def _format_decimal(value: float | None, places: int) -> str:
    return _NO_VALUE if value is None else f"{value:.{places}f}"


def _format_p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
