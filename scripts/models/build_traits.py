"""Build the three models of sex from scores of the pelvis and the skull."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from fieldsex.methods.cards import Card
from fieldsex.methods.sex import walker_notch
from fieldsex.methods.trait_sex import SEXES, TraitSexModel
from fieldsex.training.graded_fit import round_values
from fieldsex.training.own_reference import write_reference
from fieldsex.training.trait_fit import fit_trait_model
from scripts.models.sources import load_reference_people
from scripts.models.trait_designs import DESIGNS
from scripts.validation.series_left_out import rate_bruzek_collections

PELVIS_ACCURACY, SKULL_ACCURACY = 0.90, 0.85  # the most that all the scores of each system may claim
_DUTCH_SOURCE = "M. E. Feiler 2019, master's thesis, Leiden."
_DUTCH_SAMPLE = "186 people of two Dutch cemeteries, whose sex is a vote of these same traits."
_CALCINED = "On calcined bone, for which no test exists, the scores count for less."


def build(folder: Path) -> None:
    """Fit and measure the models, and write their files and cards into the folder."""
    for model, card in (_fit_bruzek(), _fit_pelvis_scores(), _fit_skull_scores()):
        write_reference(model, card, folder)


def _fit(name: str, source: str) -> TraitSexModel:
    return fit_trait_model(name, load_reference_people(source), DESIGNS[name])


def _fit_bruzek() -> tuple[TraitSexModel, Card]:
    both, one = rate_bruzek_collections(True), rate_bruzek_collections(False)
    figures = {"all 11 traits": both["all 11"], "all 11 traits of one hip bone": one["all 11"], "any 3": both["any 3"]}
    return _fit("bruzek_traits", "pelvis_traits"), Card(
        "bruzek_traits",
        "The fieldsex model for Bruzek's 11 traits of the hip bone",
        "The data of the R package PELVIS 2.0.4: Santos, Guyomarc'h, Rmoutilova & Bruzek 2019, Am J Phys Anthropol "
        "169:435.",
        "592 people of documented sex, from five collections.",
        {f"Each collection left out in turn, {what}": rated for what, rated in figures.items()},
        f"The allowance for other observers is assumed. {_CALCINED}",
    )


def _fit_pelvis_scores() -> tuple[TraitSexModel, Card]:
    # Walker's table is the only test of any of these scores on documented sex, so the notch may claim no more.
    model = limit_certainty(_fit("pelvis_scores", "traits_dutch"), "sciatic_notch", float(walker_notch.P_MALE.max()))
    return limit_accuracy(model, PELVIS_ACCURACY), Card(
        "pelvis_scores",
        "The fieldsex model for the three pubic scores and the sciatic notch",
        _DUTCH_SOURCE,
        _DUTCH_SAMPLE,
        {},
        "It has not been tested on documented sex. All four scores together are held to an expected accuracy of at "
        f"most {PELVIS_ACCURACY:.0%}. It follows one observer, for whom a notch of 2 leans to female, whereas in "
        f"Walker's table it leans to male. {_CALCINED}",
    )


def _fit_skull_scores() -> tuple[TraitSexModel, Card]:
    return limit_accuracy(_fit("skull_scores", "traits_dutch"), SKULL_ACCURACY), Card(
        "skull_scores",
        "The fieldsex model for the five scores of the skull",
        _DUTCH_SOURCE,
        _DUTCH_SAMPLE,
        {},
        "It has not been tested on documented sex. All five scores together are held to an expected accuracy of at "
        f"most {SKULL_ACCURACY:.0%}. It is not calibrated to the site, so a gracile people will look "
        f"female. {_CALCINED}",
    )


def compute_claimed_accuracy(model: TraitSexModel) -> float:
    """Return the accuracy that the model expects of itself with every trait scored, on 20,000 simulated people."""
    scores = model.graded.simulate(np.repeat(SEXES, 10_000), np.random.default_rng(0))
    patterns, counts = np.unique(scores, axis=0, return_counts=True)
    return float(np.average(expit(np.abs(model.log_odds(patterns))), weights=counts))


def limit_accuracy(model: TraitSexModel, accuracy: float) -> TraitSexModel:
    """Draw the sexes' means together until the model claims no more than `accuracy`.

    This is for sexes that were judged from the same traits. The hidden value keeps its variance over both sexes.
    """

    def shrink(share: float) -> TraitSexModel:
        means = np.array(model.graded.means)
        sds = np.sqrt(np.square(model.graded.sds) + means**2 * (1 - share**2))
        return TraitSexModel(
            model.name, replace(model.graded, means=round_values(means * share), sds=round_values(sds))
        )

    if compute_claimed_accuracy(model) <= accuracy:
        return model
    share = brentq(lambda share: compute_claimed_accuracy(shrink(share)) - accuracy, 0.1, 1, xtol=1e-4)
    return shrink(np.floor(share * 200) / 200)


def limit_certainty(model: TraitSexModel, key: str, probability: float) -> TraitSexModel:
    """Widen the spread of a trait's structure until no level of that trait alone gives more than `probability`."""
    graded = model.graded
    trait = graded.traits[graded.keys.index(key)]
    while True:
        chances = graded.level_probabilities(trait, SEXES)
        if (chances / chances.sum(axis=0)).max() <= probability:
            return TraitSexModel(model.name, graded)
        wider = round(graded.spreads[trait.structure] + 0.02, 5)
        graded = replace(graded, spreads={**graded.spreads, trait.structure: wider})
