"""The patella paper's study of classifiers (doi:10.1007/s00414-022-02899-7), in nested folds, on any measurements."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
from sklearn.base import clone
from sklearn.inspection import permutation_importance

from fieldsex.evaluation_results import ClassifierComparison
from fieldsex.methods.readings import Bools, Floats
from fieldsex.training.classifiers import CLASSIFIERS, EXTRA_TREES, FOREST, XGBOOST, fit_stacked, fit_tuned
from fieldsex.training.folds import assign_folds, describe_folds
from fieldsex.training.own_reference import MIN_PEOPLE
from fieldsex.training.people import People
from fieldsex.training.rating import rate_predictions

FOLDS, CLASSIFIER_INPUTS, MAX_RANKED_INPUTS = (
    5,
    3,
    6,
)  # as in the paper: its classifiers read the best three of six measurements
_SMALLEST_PART = 12  # of each sex in a training part, which is split again for tuning


def compare_classifiers(
    bones: str, known: People, report_progress: Callable[[int, int], None]
) -> ClassifierComparison | None:
    """Rank the measurements and rate each classifier, or return None if too few people share a measurement."""
    people = _keep_complete_cases(known[np.lexsort((known.label, known.site))])
    if not people.keys:
        return None
    values, male = people.readings().table(people.keys), people.male
    folds = np.unique(assign_folds(people), return_inverse=True)[1] % FOLDS
    training_sets = [folds != fold for fold in np.unique(folds)]
    if any(_count_rarer_sex(male[training]) < _SMALLEST_PART for training in training_sets):
        return None
    by_input_count = np.empty((min(MAX_RANKED_INPUTS, len(people.keys)), len(male)))
    predictions: dict[str, Floats] = defaultdict(lambda: np.empty(len(male)))
    for done, training in enumerate(training_sets):
        report_progress(done, len(training_sets))
        ranked = values[:, np.argsort(-_measure_importance(FOREST, values[training], male[training]), kind="stable")]
        for count in range(len(by_input_count)):
            forest = clone(CLASSIFIERS[FOREST][0]).fit(ranked[training, : count + 1], male[training])
            by_input_count[count, ~training] = forest.predict_proba(ranked[~training, : count + 1])[:, 1]
        fitted = {name: fit_tuned(name, ranked[training, :CLASSIFIER_INPUTS], male[training]) for name in CLASSIFIERS}
        fitted["Stack"] = fit_stacked(
            [fitted[FOREST], fitted[EXTRA_TREES]], ranked[training, :CLASSIFIER_INPUTS], male[training]
        )
        for name, classifier in fitted.items():
            predictions[name][~training] = classifier.predict_proba(ranked[~training, :CLASSIFIER_INPUTS])[:, 1]
    shares = {name: _measure_importance(name, values, male) for name in (FOREST, EXTRA_TREES, XGBOOST)}
    order = np.argsort(-shares[FOREST], kind="stable")
    return ClassifierComparison(
        bones,
        int(male.sum()),
        int((~male).sum()),
        describe_folds(people, folds),
        {
            people.keys[index]: {name: float(importances[index]) for name, importances in shares.items()}
            for index in order
        },
        tuple(rate_predictions(p_male, male) for p_male in by_input_count),
        min(CLASSIFIER_INPUTS, len(people.keys)),
        {name: rate_predictions(p_male, male) for name, p_male in predictions.items()},
    )


def _keep_complete_cases(people: People) -> People:
    """Keep measurements and people with no gaps, which the classifiers cannot take.

    Measurements are added, commonest first, as long as half of the people remain.
    """
    measured = ~np.isnan(people.readings().table(people.keys))
    complete, keys = np.ones(len(people), dtype=bool), []
    for column in np.argsort(-measured.sum(axis=0), kind="stable"):
        remaining = complete & measured[:, column]
        if 2 * remaining.sum() >= measured.sum(axis=0).max() and _count_rarer_sex(people.male[remaining]) >= MIN_PEOPLE:
            complete = remaining
            keys.append(people.keys[column])
    return people[complete].with_keys(keys)


def _count_rarer_sex(male: Bools) -> int:
    return int(min(male.sum(), (~male).sum()))


def _measure_importance(name: str, values: Floats, male: Bools) -> Floats:
    """Return each measurement's share of the importance.

    Histogram boosting reports none, so for it each measurement is shuffled in turn.
    """
    fitted = clone(CLASSIFIERS[name][0]).fit(values, male)
    if name != XGBOOST:
        return fitted.feature_importances_
    lost = permutation_importance(fitted, values, male, scoring="neg_brier_score", n_repeats=3, random_state=0)
    return (gains := np.maximum(lost.importances_mean, 0)) / (gains.sum() or 1)
