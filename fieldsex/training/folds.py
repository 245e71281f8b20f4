"""Cross-validation, with both sides of a person in one fold."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fieldsex.methods.normal_model.log_odds import score_people
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Bools, Floats, sigmoid
from fieldsex.methods.trait_sex import TraitSexModel, tabulate_levels
from fieldsex.progress import Progress
from fieldsex.training.people import People

SexModel = Reference | TraitSexModel
Predictor = Callable[[Any, People, np.random.Generator], Floats]  # P(male) for each


def assign_folds(people: People) -> np.ndarray:
    """Return each person's fold.

    That is the `fold` column if there is one; else whole sites, where there are five or more and none holds half the
    people; else people at random.
    """
    if all(people.fold) and len(set(people.fold)) > 1:
        return people.fold
    _, site, sizes = np.unique(people.site, return_inverse=True, return_counts=True)
    if len(sizes) >= 5 and sizes.max() < len(people) / 2:
        return np.argsort(np.argsort(-sizes, kind="stable"))[site] % 10
    order = np.lexsort((people.label, people.site))
    shuffled = order[np.random.default_rng(0).permutation(len(people))]
    return np.argsort(shuffled[np.argsort(people.male[shuffled], kind="stable")]) % 10


def describe_folds(people: People, folds: np.ndarray) -> str:
    """Say what was kept together, as in "10 folds of whole sites"."""

    def stay_together(groups: np.ndarray) -> bool:
        return len(set(zip(groups, folds, strict=True))) == len(set(groups))

    kind = (
        "from the fold column"
        if stay_together(people.fold)
        else "of whole sites"
        if stay_together(people.site)
        else "of people"
    )
    return f"{len(set(folds))} folds {kind}"


def predict_out_of_fold(
    folds: np.ndarray, predict: Callable[[Bools, Bools], Floats], progress: Progress = None
) -> Floats:
    """Predict each row by a model fitted without its fold. `predict` takes the training rows and the test rows."""
    tests = [folds == fold for fold in np.unique(folds)]
    parts = []
    for test in tests:
        parts.append(predict(~test, test))
        if progress:
            progress(len(parts), len(tests))
    predicted = np.concatenate(parts)
    return predicted[np.argsort(np.concatenate([np.flatnonzero(test) for test in tests]))]


def predict_uncalibrated(reference: SexModel, people: People, _: object = None) -> Floats:
    """Return each person's P(male), or NaN if the reference has none of their measurements."""
    readings = reference.covered(people.readings())
    if isinstance(reference, TraitSexModel):
        log_odds = reference.log_odds(tabulate_levels(readings, reference.keys))
    else:
        log_odds = score_people(reference, readings).log_odds
    return np.where(readings.counts() > 0, sigmoid(log_odds), np.nan)


def cross_validate(
    fit: Callable[[People], SexModel],
    people: People,
    folds: np.ndarray,
    method: Predictor = predict_uncalibrated,
    progress: Progress = None,
) -> Floats:
    """Return each person's P(male) from a reference that `fit` made without their fold."""
    rng = np.random.default_rng(0)
    return predict_out_of_fold(folds, lambda training, test: method(fit(people[training]), people[test], rng), progress)
