"""Fit references to a user's own people of known sex, with the code that builds the shipped ones."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.settings import clear_reference_cache
from fieldsex.errors import FieldsexError
from fieldsex.methods.cards import SHIPPED_MODELS, Card, list_cards, write_model
from fieldsex.methods.trait_sex import TRAIT_MODEL_NAMES, load_trait_model
from fieldsex.progress import Progress, postpone_ctrl_c, track_stage
from fieldsex.records.burial import Burial
from fieldsex.results import describe_reference
from fieldsex.training.card_figures import summarise_accuracy
from fieldsex.training.folds import SexModel, assign_folds, cross_validate
from fieldsex.training.known_people import collect_known_people
from fieldsex.training.moments import compute_moments
from fieldsex.training.people import People
from fieldsex.training.reference_fit import fit_reference
from fieldsex.training.small_samples import shrink_for_small_sample
from fieldsex.training.trait_fit import fit_trait_model

MIN_PEOPLE = 20  # of each sex
MIN_VALUES = 10  # of each sex, for one measurement


def train(
    burials: Iterable[Burial], folder: Path, source: str, progress: Progress = None
) -> tuple[list[Card], list[str]]:
    """Write a reference for each kind of bone that the sample is large enough for. Returns cards and remarks."""
    if folder.resolve() == SHIPPED_MODELS.resolve():
        raise FieldsexError(f"{folder} holds the references that come with fieldsex.", "Name a new folder.")
    fitted, remarks = [], []
    samples = collect_known_people(burials)
    for number, (name, known) in enumerate(samples.items()):
        people = select_trainable(known)
        if people is None:
            remarks.append(f"Too few for {_name_reference(name)}: {_describe_sample(known)}.")
            continue
        if dropped := [MEASUREMENT_TYPES[key].title for key in known.keys if key not in people.keys]:
            remarks.append(f"Left out, with under {MIN_VALUES} values of a sex, or no spread: {', '.join(dropped)}.")
        if not _men_are_more_male(name, people):
            finding = (
                "scores are on average no more male" if name in TRAIT_MODEL_NAMES else "bones are on average no larger"
            )
            raise FieldsexError(
                f"In {source} the men's {finding} than the women's.", "Check the `sex` column: are M and F exchanged?"
            )
        advance = track_stage(progress, number, len(samples))
        p_male = cross_validate(partial(fit_own_reference, name), people, assign_folds(people), progress=advance)
        accuracy = summarise_accuracy(p_male, people.male)
        titles = ", ".join(MEASUREMENT_TYPES[key].title for key in people.keys)
        card = Card(
            name,
            f"Your own reference: {_name_reference(name)}",
            source,
            f"{_describe_sample(people)}; measurements: {titles}.",
            {"Cross-validated on this sample": accuracy},
            "It replaces the shipped reference of its kind, and scores only these measurements. "
            "Its accuracy is known only for people like this sample.",
        )
        fitted.append((fit_own_reference(name, people), card))
    if not fitted:
        raise FieldsexError(
            f"{source} is too small a sample. {' '.join(remarks) or 'It has no measured adult of known sex.'}",
            f"A reference needs a `sex` column, {MIN_PEOPLE} men and {MIN_PEOPLE} women, "
            f"and {MIN_VALUES} of each for a measurement, whose values must vary.",
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FieldsexError(f"Cannot make the folder {folder}: {error.strerror}.", "Name another.") from error
    if earlier := sorted(set(list_cards(folder)) - {card.name for _, card in fitted}):
        remarks.append(f"{folder} also holds earlier references, which stay in use: {', '.join(earlier)}.")
    with postpone_ctrl_c():  # a reference without its new card could not be read
        for reference, card in fitted:
            write_reference(reference, card, folder)
    clear_reference_cache()
    return [card for _, card in fitted], remarks


def select_trainable(people: People, values: int = MIN_VALUES, least: int = MIN_PEOPLE) -> People | None:
    """Drop the rare or constant measurements. Returns None if the sample that is left is too small."""
    measured = people.measured()
    enough = np.minimum(measured[people.male].sum(axis=0), measured[~people.male].sum(axis=0)) >= values
    for sex in (people.values[people.male], people.values[~people.male]):
        enough &= np.fmax.reduce(sex, (0, 1), initial=0) > np.fmin.reduce(sex, (0, 1), initial=np.inf)
    people = people.with_keys(np.array(people.keys)[enough].tolist()).with_values()
    return people if min(people.male.sum(), (~people.male).sum()) >= least else None


def fit_own_reference(name: str, part: People) -> SexModel:
    """Fit to a sample or to its training part, which may lack a measurement that the whole has."""
    people = select_trainable(part, values=4, least=4)
    if people is None:
        raise FieldsexError("With one fold left out, too few men or women remain.", "Check the `fold` column.")
    if name in TRAIT_MODEL_NAMES:
        return fit_trait_model(
            name, people, {trait.key: trait.structure for trait in load_trait_model(name).graded.traits}
        )
    reference = fit_reference(name, people)
    return (
        reference if name == "calcined" else shrink_for_small_sample(reference, people)
    )  # that one is shrunk as it is fitted


def _men_are_more_male(name: str, people: People) -> bool:
    """Return whether the men have the higher scores or, where men should be larger, the larger bones."""
    if name in TRAIT_MODEL_NAMES:
        women, men = (np.nanmean(people.values[people.male == male], axis=(0, 1)) for male in (False, True))
    else:
        women, men = compute_moments(people).mean
    signs = [-1 if MEASUREMENT_TYPES[key].larger_in_women else 1 for key in people.keys]
    return bool(np.mean(signs * (men - women)) > 0)


def _name_reference(name: str) -> str:
    return describe_reference(name) if name in TRAIT_MODEL_NAMES else name.replace("_", " of the ")


def _describe_sample(people: People) -> str:
    return f"{people.male.sum()} men and {(~people.male).sum()} women"


def write_reference(reference: SexModel, card: Card, folder: Path) -> None:
    """Write a reference as JSON, with its card."""
    write_model(card, {f"{reference.name}.json": reference.to_json()}, folder)
