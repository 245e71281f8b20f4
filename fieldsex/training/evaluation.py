"""Score every applicable method on a table of people of known sex."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fieldsex.assessment import assess
from fieldsex.errors import FieldsexError
from fieldsex.evaluation_results import REFITTED, ClassifierComparison, Evaluation, MethodEvaluation, TraitEvaluation
from fieldsex.methods import HEADLINE_METHOD
from fieldsex.methods.normal_model.reference import reference_condition
from fieldsex.methods.registry import list_headline_names, load_methods
from fieldsex.progress import Progress, split_progress, track_stage
from fieldsex.records.burial import Burial
from fieldsex.results import Estimate, describe_reference
from fieldsex.training import dimorphism
from fieldsex.training.folds import assign_folds, cross_validate, describe_folds
from fieldsex.training.known_people import collect_known_people
from fieldsex.training.own_reference import MIN_PEOPLE, fit_own_reference, select_trainable
from fieldsex.training.people import People
from fieldsex.training.rating import rate_predictions

_P_MALE_OF_CALL = {"M": 1.0, "F": 0.0}
_OVERLAP_NOTE = (
    "Only a refitted model is trained on this table. The others are scored as they ship: if this table is, or "
    "overlaps, the sample that one was fitted to (see “fieldsex methods”), its figures are not out of fold and will "
    "be too high. Each method is scored on the people whom it can sex, so compare their n."
)


def evaluate(burials: Sequence[Burial], table: str, *, compare: bool = False, progress: Progress = None) -> Evaluation:
    """Rate every method that applies to these burials.

    `table` names their source. With `compare`, the classifiers of the patella paper are trained on them too.
    """
    estimates: list[Estimate] = []
    known: list[tuple[Estimate, bool]] = []
    for burial, assessment in zip(burials, assess(map(_hide_sexes, burials)), strict=True):
        sexes = {person.label: person.known_sex for person in burial.individuals}
        estimates += assessment.estimates
        known += [
            (e, sexes[e.record.label] == "M") for e in assessment.estimates if e.record and sexes.get(e.record.label)
        ]
    samples = collect_known_people(burials) if known else {}
    if not samples:
        raise FieldsexError(
            f"{table} has no measured adult of known sex.",
            "It needs a `sex` column of plain M and F, and measurements or scores of unburnt or calcined bone.",
        )
    scored = [(estimate, male) for estimate, male in known if estimate.p_male is not None or estimate.published]
    notes = [_OVERLAP_NOTE, *_describe_exclusions(estimates, len(known), len(scored))]
    refitting, comparing = split_progress(progress, 1, 3 if compare else 0)
    evaluations = [*_evaluate_shipped(scored), *_evaluate_refitted(samples, notes, refitting)]
    evaluations.sort(key=lambda evaluation: evaluation.method not in (HEADLINE_METHOD, REFITTED))
    traits = tuple(_evaluate_traits(samples, notes))
    comparisons = tuple(_compare_classifiers(samples, notes, comparing)) if compare else ()
    men = sum(male for _, male in known)
    return Evaluation(table, men, len(known) - men, tuple(evaluations), traits, comparisons, tuple(notes))


def _hide_sexes(burial: Burial) -> Burial:
    """Blank the known sexes, which would anchor the calibration and so flatter the model."""
    people = tuple(replace(person, sex="", morphology="", molecular="") for person in burial.individuals)
    return replace(burial, individuals=people)


def _describe_bones(reference: str) -> str:
    return reference.replace("_", " of the ") if reference.startswith("sections_") else describe_reference(reference)


def _describe_exclusions(estimates: Sequence[Estimate], known: int, scored: int) -> Iterator[str]:
    if unknown := len(estimates) - known:
        yield f"People left out for want of a plain known sex: {unknown:,}."
    if known > scored:
        yield f"People of known sex who have no estimate (mixed, non-adult, or nothing to score): {known - scored:,}."
    if left_out := sum(flag.kind.leaves_value_out for estimate in estimates for flag in estimate.flags):
        yield f"Values left out as implausible or unreadable: {left_out:,}. “fieldsex sex” names them."


def _evaluate_shipped(known: Sequence[tuple[Estimate, bool]]) -> Iterator[MethodEvaluation]:
    """Rate the fieldsex model and each published method on the people for whom it gave a result."""
    predictions: dict[tuple[str, str], list[tuple[float, bool]]] = defaultdict(list)
    without_probability = set()
    for estimate, male in known:
        if estimate.p_male is not None:
            predictions[HEADLINE_METHOD, estimate.condition].append((estimate.p_male, male))
        for name, result in estimate.published.items():
            conditions, p = load_methods()[name].conditions, result.p_male
            if p is None:
                without_probability.add(name)
                p = _P_MALE_OF_CALL.get(result.sex.rstrip("?"), 0.5)
            condition = estimate.condition if estimate.condition in conditions else conditions[0]
            predictions[name, condition].append((p, male))
    order = list_headline_names()
    for name, bones in sorted(predictions, key=lambda key: (order.index(key[0]), key[1])):
        p_male, sexes = map(np.array, zip(*predictions[name, bones], strict=True))
        rating = rate_predictions(p_male, sexes, has_probabilities=name not in without_probability)
        yield MethodEvaluation(name, bones, "", rating)


def _evaluate_refitted(samples: dict[str, People], notes: list[str], progress: Progress) -> Iterator[MethodEvaluation]:
    """Cross-validate the fieldsex model on each sample. Where that cannot be done, add the reason to `notes`."""
    for number, (name, known) in enumerate(samples.items()):
        refusal = f"No model was refitted for {_describe_bones(name)}."
        if (people := select_trainable(known)) is None:
            notes.append(f"{refusal} That takes {MIN_PEOPLE} men and {MIN_PEOPLE} women with measurements in common.")
            continue
        folds, advance = assign_folds(people), track_stage(progress, number, len(samples))
        try:
            p_male = cross_validate(partial(fit_own_reference, name), people, folds, progress=advance)
        except FieldsexError as error:
            notes.append(f"{refusal} {error}")
        else:
            yield MethodEvaluation(REFITTED, name, describe_folds(people, folds), rate_predictions(p_male, people.male))


def _evaluate_traits(samples: dict[str, People], notes: list[str]) -> Iterator[TraitEvaluation]:
    """Rate each measurement by itself, and add to `notes` how many have too few values."""
    rare = 0
    for name, people in samples.items():
        for key, values in zip(people.keys, people.readings().table(people.keys).T, strict=True):
            if trait := dimorphism.evaluate_trait(key, reference_condition(name), values, people.male):
                yield trait
            else:
                rare += 1
    if rare:
        notes.append(f"Measurements with under {dimorphism.MIN_VALUES} values of a sex, or no spread: {rare}.")


def _compare_classifiers(
    samples: dict[str, People], notes: list[str], progress: Progress
) -> Iterator[ClassifierComparison]:
    """Run the patella paper's study on each sample. Where that cannot be done, add the reason to `notes`."""
    from fieldsex.training.comparison import compare_classifiers  # scikit-learn is slow to import

    for number, (name, people) in enumerate(samples.items()):
        if comparison := compare_classifiers(name, people, track_stage(progress, number, len(samples))):
            yield comparison
        else:
            notes.append(
                f"No classifiers were compared for {_describe_bones(name)}. That takes {MIN_PEOPLE} men and "
                f"{MIN_PEOPLE} women with a measurement in common, spread over the folds."
            )
