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


def compare_classifiers(bones: str, known: People, step: Callable[[int, int], None]) -> ClassifierComparison | None:
    """None where too few people have a measurement in common."""
    people = _keep_complete_cases(known[np.lexsort((known.label, known.site))])
    if not people.keys:
        return None
    values, male = people.readings().table(people.keys), people.male
    folds = np.unique(assign_folds(people), return_inverse=True)[1] % FOLDS
    parts = [folds != fold for fold in np.unique(folds)]
    if any(_count_rarer_sex(male[part]) < _SMALLEST_PART for part in parts):
        return None
    few = np.empty((min(MAX_RANKED_INPUTS, len(people.keys)), len(male)))
    found: dict[str, Floats] = defaultdict(lambda: np.empty(len(male)))
    for done, part in enumerate(parts):
        step(done, len(parts))
        ranked = values[:, np.argsort(-_measure_importance(FOREST, values[part], male[part]), kind="stable")]
        for count in range(len(few)):
            forest = clone(CLASSIFIERS[FOREST][0]).fit(ranked[part, : count + 1], male[part])
            few[count, ~part] = forest.predict_proba(ranked[~part, : count + 1])[:, 1]
        fitted = {name: fit_tuned(name, ranked[part, :CLASSIFIER_INPUTS], male[part]) for name in CLASSIFIERS}
        fitted["Stack"] = fit_stacked(
            [fitted[FOREST], fitted[EXTRA_TREES]], ranked[part, :CLASSIFIER_INPUTS], male[part]
        )
        for name, classifier in fitted.items():
            found[name][~part] = classifier.predict_proba(ranked[~part, :CLASSIFIER_INPUTS])[:, 1]
    shares = {name: _measure_importance(name, values, male) for name in (FOREST, EXTRA_TREES, XGBOOST)}
    order = np.argsort(-shares[FOREST], kind="stable")
    return ClassifierComparison(
        bones,
        int(male.sum()),
        int((~male).sum()),
        describe_folds(people, folds),
        {people.keys[at]: {name: float(own[at]) for name, own in shares.items()} for at in order},
        tuple(rate_predictions(p_male, male) for p_male in few),
        min(CLASSIFIER_INPUTS, len(people.keys)),
        {name: rate_predictions(p_male, male) for name, p_male in found.items()},
    )


def _keep_complete_cases(people: People) -> People:
    """The classifiers take no gaps. Measurements join, commonest first, while half the first one's people remain."""
    seen = ~np.isnan(people.readings().table(people.keys))
    whole, keys = np.ones(len(people), dtype=bool), []
    for column in np.argsort(-seen.sum(axis=0), kind="stable"):
        left = whole & seen[:, column]
        if 2 * left.sum() >= seen.sum(axis=0).max() and _count_rarer_sex(people.male[left]) >= MIN_PEOPLE:
            whole = left
            keys.append(people.keys[column])
    return people[whole].with_keys(keys)


def _count_rarer_sex(male: Bools) -> int:
    return int(min(male.sum(), (~male).sum()))


def _measure_importance(name: str, values: Floats, male: Bools) -> Floats:
    """Shares that add up to 1. Histogram boosting keeps none of its own, so each measurement is shuffled in turn."""
    fitted = clone(CLASSIFIERS[name][0]).fit(values, male)
    if name != XGBOOST:
        return fitted.feature_importances_
    lost = permutation_importance(fitted, values, male, scoring="neg_brier_score", n_repeats=3, random_state=0)
    return (gains := np.maximum(lost.importances_mean, 0)) / (gains.sum() or 1)
