"""The cards of the published methods that are not fitted here."""

from pathlib import Path

import numpy as np

from fieldsex.methods.cards import Card, write_model
from fieldsex.methods.sex import bruzek, patella_dfa
from fieldsex.training.card_figures import summarise_accuracy
from scripts.models.build_stack import load_whole_patellae
from scripts.models.sources import load_reference_people

_CRISP = "Waltenberger, Beitel, Bischeri, Rebay-Salisbury, Sperduti and Cavazzuti, doi:10.1371/journal.pone.0346813"
_CAVAZZUTI = "Cavazzuti et al. 2019, doi:10.1371/journal.pone.0209423"
_SAMPLE = "Bronze and Iron Age cremations from Italy, with gender from grave goods standing for sex"
_CAVAZZUTI_SAMPLE = f"124 {_SAMPLE}; 6 to 38 of each sex for a measurement."


def build(folder: Path) -> None:
    """Write the cards into the folder."""
    for card in (*_CREMATION, *_SCORES, _make_bruzek_card(), _make_patella_card()):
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


_ONE_COPY = "Cited from a secondary source."
_UNTESTED = "Its accuracy was not measured for fieldsex, for want of scores of people of documented sex."
_SCORES = (
    Card(
        "klales",
        "Klales's equation for the pubis",
        f"Klales et al. 2012, Am J Phys Anthropol 149:104. {_ONE_COPY}",
        "Nothing is fitted here: the equation is the authors'.",
        {},
        f"It needs all three scores. Left and right are averaged. {_UNTESTED}",
    ),
    Card(
        "walker",
        "Walker's equations for the skull",
        f"Equations 1, 3 and 5 of Walker 2008, Am J Phys Anthropol 136:39. {_ONE_COPY}",
        "Nothing is fitted here: the equations are the author's.",
        {},
        "Each of the three needs the mental eminence, so a skull without its jaw gets no answer. Walker's other "
        f"equations are left out, as the source is unreliable for them. Left and right are averaged. {_UNTESTED}",
    ),
    Card(
        "walker_notch",
        "Walker's table for the sciatic notch",
        f"Walker 2005, Am J Phys Anthropol 127:385. {_ONE_COPY}",
        "165 men and 131 women.",
        {},
        "The table is as published: it reflects a sample with more men than women, and a 5 is slightly less male than "
        f"a 4. {_UNTESTED}",
    ),
    Card(
        "ferembach",
        "Ferembach's weighted traits",
        f"Ferembach et al. 1979, as extended by OpenAtlas. {_ONE_COPY}",
        "Nothing is fitted here: the weights are the authors'.",
        {},
        "It gives an index from -2 to 2 and no probability: within 0.3 of zero is ambiguous, and from 0.7 is firm, "
        "however few traits were scored. The traits' descriptions in fieldsex are model-written, and were not checked "
        f"against the paper's drawings. {_UNTESTED}",
    ),
)


def _make_bruzek_card() -> Card:
    people = load_reference_people("pelvis_traits")
    p_male = np.full(len(people), np.nan)
    for person, result in bruzek.score(people.readings(), [0.5] * len(people)):
        p_male[person] = {"M": 1, "F": 0}.get(result.sex, 0.5)
    figures = summarise_accuracy(p_male, people.male)
    return Card(
        "bruzek",
        "Bruzek's visual method for the hip bone",
        "Bruzek 2002, Am J Phys Anthropol 117:157, as the R package PELVIS 2.0.4 computes it (Santos et al. 2019, "
        "169:435). The rule was read in that package, not in the original paper.",
        f"Nothing is fitted. It is checked on {len(people)} people of documented sex from five collections.",
        {"Both hip bones, a tie counting as wrong": {key: figures[key] for key in ("n", "accuracy", "male", "female")}},
        "Five characters vote, and a tie is ambiguous, as are two hip bones that disagree. It gives no probability, "
        "and one character alone decides as firmly as five that agree.",
    )
