"""Build the fieldsex model's references, each with a card of its measured accuracy."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from fieldsex.anatomy import LONG_BONES
from fieldsex.methods.cards import Card
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.training.card_figures import summarise_accuracy
from fieldsex.training.folds import Predictor, cross_validate, predict_uncalibrated
from fieldsex.training.moments import fit_calcined_reference
from fieldsex.training.own_reference import write_reference
from scripts.models.published_moments import load_cremation_moments
from scripts.models.shipped_fits import fit_sections_reference, fit_unburnt_reference
from scripts.models.skull_fit import fit_skull_reference
from scripts.models.sources import load_reference_people
from scripts.validation import sex_accuracy as accuracy
from scripts.validation.series_left_out import rate_modern_series, rate_skull_populations

_ON_CARD = (
    "hip and limbs, with a pubis length",
    "hip and limbs, with a pubis length, calibrated",
    "all measurements, calibrated",
)


def build(folder: Path) -> None:
    """Fit and measure the models, and write their files and cards into the folder."""
    for reference, card in (_fit_calcined(), _fit_unburnt(), _fit_skull(), *map(_fit_sections, LONG_BONES)):
        write_reference(reference, card, folder)


def _fit_calcined() -> tuple[Reference, Card]:
    moments = load_cremation_moments()
    reference = fit_calcined_reference(moments)
    return reference, Card(
        "calcined",
        "The fieldsex model for calcined bone",
        "Means and SDs from Waltenberger et al., doi:10.1371/journal.pone.0346813, and Cavazzuti et al. 2019, "
        "doi:10.1371/journal.pone.0209423. Correlations are borrowed from unburnt bone.",
        "19 measurements of 155 Bronze and Iron Age cremations from Italy, 6 to 42 of each sex for a measurement, "
        "with gender from grave goods standing for sex.",
        {
            f"Simulated cremations, {traits} of the 19 measurements": accuracy.rate_on_simulated_cremations(
                reference, moments, 0.5, traits, calibrate=False
            )
            for traits in (1, 3, 19)
        },
        "It has not been tested on real cremations: its accuracy is simulated.",
    )


def _fit_unburnt() -> tuple[Reference, Card]:
    goldman, modern = load_reference_people("goldman"), load_reference_people("modern_full")
    choices = {
        "all measurements": (accuracy.keep_everything, 1),
        "three measurements": (accuracy.keep_three_at_random, 20),
        "the femoral head alone": (accuracy.keep_femoral_head, 1),
    }
    return fit_unburnt_reference(goldman, modern), Card(
        "unburnt",
        "The fieldsex model for unburnt bone, by callipers",
        "The Goldman Osteometric Data Set (Auerbach & Ruff 2004, Am J Phys Anthropol 125:331; 2006, J Hum Evol 50:203) "
        "and the reference files of OsteoSort 1.4.0 (J. J. Lynch). Patellar facets from Bidmos et al., "
        "doi:10.1007/s00414-022-02899-7.",
        f"{len(goldman):,} people from around the world, mostly archaeological and sexed by the pelvis, "
        f"and {len(modern)} modern people.",
        {
            f"37 sites, each left out in turn, {what}": accuracy.rate_on_sites_left_out(
                choose, predict_uncalibrated, draws
            )
            for what, (choose, draws) in choices.items()
        }
        | {f"Modern people, each series left out in turn, {what}": rate_modern_series()[what] for what in _ON_CARD},
        "It assumes archaeological body size. A population that is larger or smaller errs toward one sex, "
        "unless a region or calibration is used. Most measurements of the hip, shoulder, hand and foot come from the "
        "modern people alone, and the pubis from 162 of them: how they vary between populations is assumed.",
    )


def _fit_skull() -> tuple[Reference, Card]:
    crania, rated = load_reference_people("skull_howells"), rate_skull_populations()
    return fit_skull_reference(crania), Card(
        "skull",
        "The fieldsex model for measurements of the unburnt cranium",
        "Howells 1973, 1989 and 1995, Peabody Museum Papers 67, 79 and 82.",
        f"{len(crania):,} crania of 30 populations from around the world; 61 measurements.",
        {f"Each population left out in turn, {what}": rated[what] for what in rated if "random" not in what},
        "Howells judged the sex of most of these crania himself, from the skull, which flatters the accuracy. "
        "It has not been tested on people of documented sex.",
    )


def _fit_sections(bone: str) -> tuple[Reference, Card]:
    bones, fit = load_reference_people(f"sections_{bone}"), partial(fit_sections_reference, bone)
    reference = fit(bones)
    figures = {"Ten folds of the collections": summarise_accuracy(cross_validate(fit, bones, bones.fold), bones.male)}
    if (excavated := rate_on_archaeological_bones(reference))["n"]:
        figures["Bones from two archaeological sites"] = excavated
    return reference, Card(
        reference.name,
        f"The fieldsex model for cross-sections of the {bone}",
        "csg-dataset 1.0.0 (A. Bertsatos), CC BY 4.0, doi:10.5281/zenodo.15460970.",
        f"{len(bones)} bones of documented modern people from Athens, Crete and Granada, outliers removed.",
        figures,
        "It is less accurate on archaeological people, whose size and build differ from the collections'.",
    )


def rate_on_archaeological_bones(*references: Reference, method: Predictor = predict_uncalibrated) -> accuracy.Figures:
    """Rate the references on each archaeological bone by itself. Nothing is fitted to these bones."""
    people = load_reference_people("sections_archaeological")
    sides = [replace(people, values=people.values[:, [side]]) for side in (0, 1)]
    found = [method(reference, side, np.random.default_rng(0)) for reference in references for side in sides]
    return summarise_accuracy(np.concatenate(found), np.tile(people.male, len(found)))
