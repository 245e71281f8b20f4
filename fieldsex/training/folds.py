"""Splitting people for cross-validation, both sides of a person together."""

from collections.abc import Callable

import numpy as np

from fieldsex.methods.normal_model.log_odds import score_people
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Bools, Floats, sigmoid
from fieldsex.training.people import People

Predictor = Callable[[Reference, People, np.random.Generator], Floats]  # P(male) for each


def assign_folds(people: People) -> np.ndarray:
    """The `fold` column; else whole sites, where there are five or more of a fair size; else people at random."""
    if all(people.fold) and len(set(people.fold)) > 1:
        return people.fold
    _, site, sizes = np.unique(people.site, return_inverse=True, return_counts=True)
    if len(sizes) >= 5 and sizes.max() < len(people) / 2:
        return np.argsort(np.argsort(-sizes, kind="stable"))[site] % 10
    order = np.lexsort((people.label, people.site))
    shuffled = order[np.random.default_rng(0).permutation(len(people))]
    return np.argsort(shuffled[np.argsort(people.male[shuffled], kind="stable")]) % 10


def describe_folds(people: People, folds: np.ndarray) -> str:
    """What was kept together, such as "10 folds of whole sites"."""

    def whole(groups: np.ndarray) -> bool:
        return len(set(zip(groups, folds, strict=True))) == len(set(groups))

    kind = "from the fold column" if whole(people.fold) else "of whole sites" if whole(people.site) else "of people"
    return f"{len(set(folds))} folds {kind}"


def predict_out_of_fold(folds: np.ndarray, predict: Callable[[Bools, Bools], Floats]) -> Floats:
    """Each row's prediction by a model that was fitted without its fold. `predict` takes (training, test) rows."""
    tests = [folds == fold for fold in np.unique(folds)]
    predicted = np.concatenate([predict(~test, test) for test in tests])
    return predicted[np.argsort(np.concatenate([np.flatnonzero(test) for test in tests]))]


def predict_uncalibrated(reference: Reference, people: People, _: object = None) -> Floats:
    found = score_people(reference, people.readings())
    return np.where(found.count > 0, sigmoid(found.log_odds), np.nan)


def cross_validate(
    fit: Callable[[People], Reference], people: People, folds: np.ndarray, method: Predictor = predict_uncalibrated
) -> Floats:
    chance = np.random.default_rng(0)
    return predict_out_of_fold(folds, lambda training, test: method(fit(people[training]), people[test], chance))
