"""The cards of the published methods that are not fitted here."""

from pathlib import Path

import numpy as np

from fieldsex.methods.cards import Card, write_model
from fieldsex.methods.sex import patella_dfa
from fieldsex.training.card_figures import summarise_accuracy
from scripts.models.build_stack import load_whole_patellae

_CRISP = "Waltenberger, Beitel, Bischeri, Rebay-Salisbury, Sperduti and Cavazzuti, doi:10.1371/journal.pone.0346813"
_CAVAZZUTI = "Cavazzuti et al. 2019, doi:10.1371/journal.pone.0209423"
_SAMPLE = "Bronze and Iron Age cremations from Italy, with gender from grave goods standing for sex"
_CAVAZZUTI_SAMPLE = f"124 {_SAMPLE}; 6 to 38 of each sex for a measurement."


def build(folder: Path) -> None:
    """Write the cards into the folder."""
    for card in (*_CREMATION, _make_patella_card()):
        write_model(card, {}, folder)


_CREMATION = (
    Card(
        "crisp",
        "CRISP: naive Bayes on 19 measurements of calcined bone",
        f"{_CRISP}.",
        f"155 {_SAMPLE}; 6 to 42 of each sex for a measurement.",
        {"As published, each person left out in turn": {"accuracy": 0.86}},
        "It takes a person's measurements as independent, so with several its probability is too sure. At the "
        "extremes of nine measurements, a larger value can point more to female. Its patella height and width are "
        "probably exchanged; they are kept as published. Left and right are averaged. Its warnings that traits "
        "disagree are common in single people, and do not show a second person.",
    ),
    Card(
        "cutoff",
        "Cut-off points: one for each of 19 measurements of calcined bone",
        f"After {_CAVAZZUTI}.",
        _CAVAZZUTI_SAMPLE,
        {"As published for the printed cut-offs, mean of single measurements": {"accuracy": 0.75}},
        "These are not the printed cut-offs: each is derived from the published means and SDs, as the point where "
        "the two sexes' normal curves cross. There is no probability, so a value just past the cut-off counts as "
        "much as one far past it. Measurements that disagree give ambiguous.",
    ),
    Card(
        "logistic",
        "Logistic curves: one for each of 19 measurements of calcined bone",
        f"After {_CRISP}, with the means and SDs of {_CAVAZZUTI}.",
        _CAVAZZUTI_SAMPLE,
        {"As published for the fitted curves, mean of single measurements": {"accuracy": 0.77}},
        "These are not the paper's coefficients: each curve is derived from the published means and SDs, with one "
        "variance for both sexes. The curves are never combined. A person's probability is that of the one "
        "measurement taken that parts the sexes best, whatever the others say.",
    ),
)


def _make_patella_card() -> Card:
    people = load_whole_patellae()
    answers = patella_dfa.score(people.readings(), [0.5] * len(people))
    return Card(
        "patella_dfa",
        "The patella functions: 12 discriminant functions for the unburnt patella",
        "Bidmos, Olateju, Latiff, Rahman and Chowdhury, Int J Legal Med 137:471, doi:10.1007/s00414-022-02899-7.",
        "130 men and 130 women, modern South Africans of three ancestries, from the Dart collection.",
        {
            "As published, the best function (stepwise)": _published_figures(0.842, 0.838, 0.846),
            "As published, the weakest (lateral facet alone)": _published_figures(0.692, 0.715, 0.669),
            "Other modern people, by height and width (D1)": summarise_accuracy(
                np.array([answer.p_male for _, answer in answers]), people.male
            ),
        },
        "The most accurate function that the measurements allow is used, on the mean of left and right. The paper "
        "gives a score; the probability is derived from it and from the sexes' mean scores. A population that is "
        "larger or smaller than the sample errs toward one sex.",
    )


def _published_figures(accuracy: float, male: float, female: float) -> dict[str, float]:
    return {"n": 260, "accuracy": accuracy, "male": male, "female": female}
