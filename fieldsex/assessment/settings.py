"""A site's settings, checked, and the references that they select."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from fieldsex.anatomy import REGIONS
from fieldsex.bayes.ranges import Limits, limits
from fieldsex.bayes.reference import NAMES, Reference, load_reference
from fieldsex.burial import Site
from fieldsex.cards import card_names
from fieldsex.errors import FieldsexError


def checked(site: Site) -> Site:
    """The site with its region as the references spell it; an error where a setting cannot be used."""
    region = "_".join(site.region.casefold().replace("-", " ").split())
    if region and region not in REGIONS:
        raise FieldsexError(f"There is no region called {site.region!r}.", f"Use one of: {', '.join(REGIONS)}.")
    if not 0.5 <= site.threshold < 1:
        raise FieldsexError(f"A threshold of {site.threshold:g} cannot be used.", "Give one from 0.5 to 0.99.")
    if not 0 < site.prior_male < 1:
        raise FieldsexError(
            f"An expected share of men of {site.prior_male:g} cannot be used.", "Give one from 0.01 to 0.99."
        )
    references(site.reference, region)
    return site if region == site.region else replace(site, region=region)


@lru_cache(maxsize=64)
def references(folder: str = "", region: str = "") -> tuple[Reference, ...]:
    """One for each of NAMES: the user's own where `folder` has it, else the shipped one."""
    own = set(card_names(Path(folder))) & set(NAMES) if folder else set()
    if folder and not own:
        raise FieldsexError(
            f"The folder {folder} holds no reference.",
            "Name a folder that `fieldsex train` wrote; on another laptop, copy that folder there too.",
        )
    found = (load_reference(name, Path(folder)) if name in own else load_reference(name) for name in NAMES)
    return tuple(reference.in_region(region) for reference in found)


def forget_references() -> None:
    """Call this after writing a reference, which may replace one that has been read."""
    for remembered in (load_reference, references, plausible):
        remembered.cache_clear()


@lru_cache(maxsize=16)
def plausible(folder: str) -> dict[str, Limits]:
    """A value is plausible if it is so in the shipped references or in the user's own."""
    return limits(references() + (references(folder) if folder else ()))
