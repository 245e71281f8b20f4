"""Fit a model of sex to the scores of people of known sex."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.methods.trait_sex import SEXES, TraitSexModel, tabulate_levels
from fieldsex.training.graded_fit import HiddenDesign, TraitDesign, fit_graded_model, round_values
from fieldsex.training.people import People

OBSERVER_SD = 0.5  # assumed: how far another observer's reading of a structure may lie off. The sexes lie 2 apart

_HIDDEN = HiddenDesign(knots=SEXES, means=(-1.0, 1.0), sd=0.6, grid_range=(-6.0, 6.0), grid_size=61, one_sd=True)


def fit_trait_model(
    name: str, people: People, structures: Mapping[str, str], observer_sd: float = OBSERVER_SD
) -> TraitSexModel:
    """Fit the traits that `people` have, and then widen each structure's spread to allow for other observers.

    `structures` gives for each trait's key the part of the bone that it is read on.
    """
    keys = [key for key in structures if key in people.keys]
    traits = [TraitDesign(key, structures[key], len(MEASUREMENT_TYPES[key].levels)) for key in keys]
    graded = fit_graded_model(tabulate_levels(people.readings(), keys), people.male, traits, _HIDDEN)
    spreads = round_values(np.hypot(list(graded.spreads.values()), observer_sd))
    return TraitSexModel(name, replace(graded, spreads=dict(zip(graded.spreads, spreads, strict=True))))
