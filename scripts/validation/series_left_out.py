"""The accuracy of the hip, shoulder, hand, foot and skull, with each series or population left out in turn."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.methods.sex.bruzek import TRAITS
from fieldsex.methods.trait_sex import TraitSexModel
from fieldsex.training.card_figures import summarise_accuracy
from fieldsex.training.folds import Predictor, SexModel, predict_uncalibrated
from fieldsex.training.people import People
from fieldsex.training.trait_fit import fit_trait_model
from scripts.models.shipped_fits import fit_unburnt_reference
from scripts.models.skull_fit import fit_skull_reference
from scripts.models.sources import load_reference_people
from scripts.models.trait_designs import DESIGNS
from scripts.validation.sex_accuracy import Figures, keep_some_at_random, predict_calibrated

DRAWS = 5  # of random measurements for each person
_SUFFIXES = {"": predict_uncalibrated, ", calibrated": predict_calibrated}


@cache
def rate_modern_series() -> dict[str, Figures]:
    """Rate `unburnt` on the modern people. No region is given, so they are set against archaeological body size."""
    goldman, modern = load_reference_people("goldman"), load_reference_people("modern_full")
    references = {site: fit_unburnt_reference(goldman, modern[modern.site != site]) for site in np.unique(modern.site)}
    hip = [key for key in modern.keys if MEASUREMENT_TYPES[key].element == "os_coxae"]
    with_pubis = modern[np.flatnonzero(modern.with_keys(["os_coxae_pubis_max_length"]).measured())]
    choices = {
        "hip and limbs, with a pubis length": [with_pubis],
        "hip alone, with a pubis length": [with_pubis.with_keys(hip)],
        "hip alone": [modern.with_keys(hip)],
        "all but the hip": [modern.with_keys([key for key in modern.keys if key not in hip])],
        "all measurements": [modern],
    }
    return _rate_both_ways(references, choices | _draw_subsets(modern, (3, 10, 30)))


@cache
def rate_skull_populations() -> dict[str, Figures]:
    """Rate `skull` on Howells's crania."""
    crania = load_reference_people("skull_howells")
    references = {site: fit_skull_reference(crania[crania.site != site]) for site in np.unique(crania.site)}
    usual = crania.with_keys([key for key in crania.keys if MEASUREMENT_TYPES[key].usual])
    choices = {"all measurements": [crania], f"the usual {len(usual.keys)}": [usual]}
    return _rate_both_ways(references, choices | _draw_subsets(crania, (3, 10, 30)))


@cache
def fit_without_each_collection() -> dict[str, TraitSexModel]:
    """Fit `bruzek_traits` without each collection of hip bones."""
    people, design = load_reference_people("pelvis_traits"), DESIGNS["bruzek_traits"]
    return {
        site: fit_trait_model("bruzek_traits", people[people.site != site], design) for site in np.unique(people.site)
    }


@cache
def rate_bruzek_collections(both_bones: bool) -> dict[str, Figures]:
    """Rate `bruzek_traits` on both of each person's hip bones, or on one: the left, if there is one."""
    people = load_reference_people("pelvis_traits")
    models = fit_without_each_collection()
    if not both_bones:
        values = people.values.copy()
        values[~np.isnan(values[:, 0]).all(axis=1), 1] = np.nan
        people = replace(people, values=values)
    subsets = {
        "all 11": TRAITS,
        "the ilium's 7": TRAITS[:7],
        "the preauricular surface's 3": TRAITS[:3],
        "the notch's 3": TRAITS[3:6],
        "the composite arch": TRAITS[6:7],
        "the ramus's 3": TRAITS[7:10],
        "the ischiopubic proportion": TRAITS[10:],
    }
    choices = {name: [people.with_keys(keys)] for name, keys in subsets.items()}
    choices["any 3"] = [people.with_keys(keys) for keys in combinations(TRAITS, 3)]
    choices |= _draw_subsets(people, (1, 2, 5, 8))
    return {name: _rate_left_out(models, samples, predict_uncalibrated) for name, samples in choices.items()}


def _draw_subsets(people: People, counts: Sequence[int]) -> dict[str, list[People]]:
    rng = np.random.default_rng(0)
    return {f"{n} at random": [keep_some_at_random(n, people, rng) for _ in range(DRAWS)] for n in counts}


def _rate_both_ways(models: Mapping[str, SexModel], choices: Mapping[str, list[People]]) -> dict[str, Figures]:
    return {
        name + suffix: _rate_left_out(models, samples, predict)
        for name, samples in choices.items()
        for suffix, predict in _SUFFIXES.items()
    }


def _rate_left_out(models: Mapping[str, SexModel], samples: list[People], predict: Predictor) -> Figures:
    """Predict each site of each sample by the model that was fitted without it."""
    rng, predictions, male = np.random.default_rng(0), [], []
    for sample in samples:
        for site, model in models.items():
            if len(people := sample[sample.site == site].with_values()):
                predictions.append(predict(model, people, rng))
                male.append(people.male)
    figures = summarise_accuracy(np.concatenate(predictions), np.concatenate(male))
    return figures | {"n": sum(map(len, male)) // len(samples)}
