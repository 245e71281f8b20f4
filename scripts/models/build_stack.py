"""Build the patella stack, tuned and scored in nested folds."""

from pathlib import Path

import numpy as np
from sklearn.ensemble import StackingClassifier
from sklearn.utils.class_weight import compute_sample_weight

from fieldsex.methods.cards import Card, write_model
from fieldsex.methods.readings import Bools, Floats
from fieldsex.methods.sex.patella_stack import FILE, KEYS, NAME
from fieldsex.training.card_figures import summarise_accuracy
from fieldsex.training.classifiers import EXTRA_TREES, FOREST, fit_stacked, fit_tuned
from fieldsex.training.folds import assign_folds, predict_out_of_fold
from fieldsex.training.people import People
from scripts.models.graphs import build_classifier_graph, serialise_verified
from scripts.models.sources import load_reference_people


def build(folder: Path) -> None:
    """Fit and measure the models, and write their files and cards into the folder."""
    people = load_whole_patellae()
    values, male, folds = people.readings().table(KEYS), people.male, assign_folds(people)
    p_male = predict_out_of_fold(
        folds, lambda rest, test: fit_stack(values[rest], male[rest]).predict_proba(values[test])[:, 1]
    )
    card = Card(
        NAME,
        "The patella stack: gradient boosting over a random forest and extra trees, on height, width and thickness",
        "The design of Bidmos, Olateju, Latiff, Rahman and Chowdhury, Int J Legal Med 137:471, "
        "doi:10.1007/s00414-022-02899-7, trained anew on the reference files of OsteoSort 1.4.0 (J. J. Lynch).",
        f"The patellae of {male.sum()} modern men and {(~male).sum()} modern women, the sexes weighted equally.",
        {"Ten folds, tuned within each": summarise_accuracy(p_male, male)},
        "The paper's bones are not public, so this is not its model, and it does not reach the 90.8% that the paper "
        "reports. It does no better than a discriminant function. Archaeological people are often smaller than "
        "modern ones, and their men then tend to be called female.",
    )
    write_model(card, {FILE: export(fit_stack(values, male), values)}, folder)


def load_whole_patellae() -> People:
    """The modern people who have all three measurements."""
    people = load_reference_people("modern").with_keys(KEYS)
    return people[np.flatnonzero(~np.isnan(people.readings().table(KEYS)).any(axis=1))]


def fit_stack(values: Floats, male: Bools) -> StackingClassifier:
    order = np.random.default_rng(0).permutation(len(male))  # the inner folds are runs of rows
    values, male, weights = values[order], male[order], compute_sample_weight("balanced", male[order])
    forests = [fit_tuned(name, values, male, sample_weight=weights) for name in (FOREST, EXTRA_TREES)]
    return fit_stacked(forests, values, male.astype(int), sample_weight=weights)


def export(stack: StackingClassifier, values: Floats) -> bytes:
    return serialise_verified(
        build_classifier_graph(NAME, stack, len(KEYS)), stack.predict_proba, values.astype(np.float32)
    )
