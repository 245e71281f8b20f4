"""Check a site's settings, and load the references that they select."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import get_args

import numpy as np

from fieldsex.anatomy import REGIONS
from fieldsex.anatomy.stature_sets import EQUATION_SETS
from fieldsex.errors import FieldsexError
from fieldsex.methods.cards import list_cards
from fieldsex.methods.normal_model.ranges import ANY_SIZE, Limits, compute_plausible_limits
from fieldsex.methods.normal_model.reference import REFERENCE_NAMES, Reference, load_reference
from fieldsex.methods.readings import MEASUREMENT_KEYS, Floats
from fieldsex.methods.trait_sex import MODEL_NAMES, TRAIT_MODEL_NAMES, TraitSexModel, load_trait_model
from fieldsex.records.burial import Condition
from fieldsex.records.site import Site


def validate_site(site: Site) -> Site:
    """Return the site with its region spelled as in the references. Raise an error if a setting cannot be used."""
    region = "_".join(site.region.casefold().replace("-", " ").split())
    if region and region not in REGIONS:
        raise FieldsexError(f"There is no region called {site.region!r}.", f"Use one of: {', '.join(REGIONS)}.")
    if site.stature_equations and site.stature_equations not in EQUATION_SETS:
        raise FieldsexError(
            f"There are no stature equations called {site.stature_equations!r}.",
            f"Use one of: {', '.join(EQUATION_SETS)}.",
        )
    if not 0.5 <= site.threshold < 1:
        raise FieldsexError(f"A threshold of {site.threshold:g} cannot be used.", "Give one from 0.5 to 0.99.")
    if not 0 < site.prior_male < 1:
        raise FieldsexError(
            f"An expected share of men of {site.prior_male:g} cannot be used.", "Give one from 0.01 to 0.99."
        )
    load_references(site.reference, region)
    return site if region == site.region else replace(site, region=region)


@lru_cache(maxsize=64)
def load_references(folder: str = "", region: str = "") -> tuple[Reference, ...]:
    """Return a reference for each of REFERENCE_NAMES: the user's own if `folder` has it, else the shipped one."""
    own = set(list_cards(Path(folder))) & set(MODEL_NAMES) if folder else set()
    if folder and not own:
        raise FieldsexError(
            f"The folder {folder} holds no reference.",
            "Name a folder that `fieldsex train` wrote; on another laptop, copy that folder there too.",
        )
    found = (load_reference(name, Path(folder)) if name in own else load_reference(name) for name in REFERENCE_NAMES)
    return tuple(reference.in_region(region) for reference in found)


@lru_cache(maxsize=16)
def load_trait_models(folder: str = "") -> tuple[TraitSexModel, ...]:
    """Return a model for each of TRAIT_MODEL_NAMES: the user's own if `folder` has it, else the shipped one."""
    own = list_cards(Path(folder)) if folder else []
    return tuple(
        load_trait_model(name, Path(folder)) if name in own else load_trait_model(name) for name in TRAIT_MODEL_NAMES
    )


def clear_reference_cache() -> None:
    """Call this after writing a reference, which may replace one that has been read."""
    for remembered in (
        load_reference,
        load_references,
        load_trait_model,
        load_trait_models,
        load_plausible_limits,
        tabulate_plausible_limits,
    ):
        remembered.cache_clear()


@lru_cache(maxsize=16)
def load_plausible_limits(folder: str) -> dict[str, Limits]:
    """Return the limits by condition. A value is plausible if it is so in the shipped references or the user's own."""
    return compute_plausible_limits(load_references() + (load_references(folder) if folder else ()))


@lru_cache(maxsize=16)
def tabulate_plausible_limits(folder: str) -> Floats:
    """Return the same limits as an array (each Condition, MEASUREMENT_KEYS, 2)."""
    limits = load_plausible_limits(folder)
    return np.array([[limits[name].get(key, ANY_SIZE) for key in MEASUREMENT_KEYS] for name in get_args(Condition)])
