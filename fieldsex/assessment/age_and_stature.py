"""Add each individual's age and stature, once their sex is known."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.anatomy.stature_sets import EQUATION_SETS
from fieldsex.assessment.batch import Batch
from fieldsex.messages import Message, note_sentences
from fieldsex.methods.age_model.age_estimates import (
    choose_age,
    choose_site_scale,
    estimate_adult_ages,
    estimate_child_ages,
)
from fieldsex.methods.age_model.age_values import (
    AgeValues,
    build_child_evidence,
    has_child_values,
    has_limb_shaft,
    has_tooth_stage,
)
from fieldsex.methods.age_model.child_age import calibrate_growth, load_child_age_model
from fieldsex.methods.published import stature_equations
from fieldsex.methods.published.age_phases import list_published_ranges
from fieldsex.methods.readings import Floats
from fieldsex.parsing.ages import ADULT, ANY_AGE
from fieldsex.range_estimates import RangeEstimate
from fieldsex.records.site import Site
from fieldsex.results import Assessment, Estimate

# For each of a site's children who has both teeth and shafts, by `Batch.names`: what they say of the site's growth.
Growth = Mapping[Hashable, Floats]

_RECORDED_P_MALE = {"M": 1.0, "M?": 0.85, "M??": 0.72, "F??": 0.28, "F?": 0.15, "F": 0.0}  # mid-range for each word
_WIDEST_SET = "sjovold_1990"  # it has equations for the most lengths
_MOST_LENGTH_DIFFERENCE = 0.05  # as a share, between sides or repeats of a flagged person
_AT_ONCE = 2000  # people


def measure_growth(batch: Batch, site: Site) -> Growth:
    """Compare the shafts of the site's children with their teeth. Those with an age in doubt are left out."""
    scale = choose_site_scale(site.region)
    if not (scale.sd and site.calibrated):
        return {}
    children = {}
    for number in batch.sites[site].tolist():
        _, person, _, pooled = batch.groups[number]
        if pooled and person and not person.flags:
            values = person.age_values
            if has_tooth_stage(values) and has_limb_shaft(key for key, _ in values):
                children[number] = values
    if not children:
        return {}
    weights = load_child_age_model().weigh_site_scales(build_child_evidence(list(children.values())), scale)
    return dict(zip((batch.names[number] for number in children), weights, strict=True))


def add_ages_and_statures(
    batch: Batch, assessments: Iterable[Assessment], growth: Mapping[Site, Growth]
) -> Iterator[Assessment]:
    """Yield the assessments with their ages and statures. One that a registered method has given stands."""
    lengths = _collect_lengths(batch)
    values = {
        n: g.person.age_values for n, g in enumerate(batch.groups) if g.pooled and g.person and g.person.age_values
    }
    if not lengths and not values:
        yield from assessments
        return
    assessments = list(assessments)
    estimates = {number: _find_estimate(batch, assessments, number) for number in lengths.keys() | values.keys()}
    ages = _estimate_ages(batch, values, estimates, growth)
    changed = {}
    for number, estimate in estimates.items():
        if number in lengths:
            estimate = _add_stature(estimate, lengths[number], batch, number)
        if number in ages and not estimate.age_estimate:
            estimate = replace(estimate, age_estimate=ages[number])
        changed[batch.groups[number].burial, estimate.individual] = estimate
    places = {place for place, _ in changed}
    for place, assessment in enumerate(assessments):
        if place in places:
            own = tuple(changed.get((place, estimate.individual), estimate) for estimate in assessment.estimates)
            assessment = replace(assessment, estimates=own)
        yield assessment


def _add_stature(estimate: Estimate, lengths: Mapping[str, float], batch: Batch, number: int) -> Estimate:
    """Return the estimate of a person who has a bone's length on record, with their stature or a note on why not."""
    group = batch.groups[number]
    if any(piece.age not in (ANY_AGE, ADULT) for piece in group.pieces):
        if estimate.age in ("", "adult"):  # they were held back from scoring, and a flag says why
            return estimate
        return replace(estimate, notes=(*estimate.notes, note_sentences.length_gives_no_age()))
    found = estimate.stature_cm or _estimate_stature(lengths, estimate, batch.burials[group.burial].site)
    if isinstance(found, Message):
        return replace(estimate, notes=(*estimate.notes, found))
    return replace(estimate, stature_cm=found)


def _find_estimate(batch: Batch, assessments: list[Assessment], number: int) -> Estimate:
    group = batch.groups[number]
    label = group.person.label if group.person else ""
    return next(estimate for estimate in assessments[group.burial].estimates if estimate.individual == label)


def _find_p_male(estimate: Estimate) -> float | None:
    """Return the probability of male that age and stature use: a recorded sex's, or else the estimate's."""
    if estimate.record and estimate.final_sex_basis != "estimate":
        return _RECORDED_P_MALE.get(estimate.final_sex)
    return estimate.p_male


def _estimate_ages(
    batch: Batch, values: Mapping[int, AgeValues], estimates: Mapping[int, Estimate], growth: Mapping[Site, Growth]
) -> dict[int, RangeEstimate]:
    """Return each group's age, allowing for the person's sex and the site's growth."""
    as_child: dict[int, RangeEstimate | None] = {}
    for site, groups in batch.sites.items() if values else ():
        children = [number for number in groups.tolist() if has_child_values(values.get(number, ()))]
        for numbers in _cut_into_chunks(children):
            scale = choose_site_scale(site.region)
            if by_child := growth.get(site):
                # A child's own bones are left out of its site's scale, so that they do not count twice.
                total = np.sum(list(by_child.values()), axis=0)
                scale = calibrate_growth(np.array([total - by_child.get(batch.names[n], 0) for n in numbers]), scale)
            as_child.update(zip(numbers, estimate_child_ages([values[n] for n in numbers], scale), strict=True))
    ages = {}
    for numbers in _cut_into_chunks(list(values)):
        p_male = [0.5 if (p := _find_p_male(estimates[number])) is None else p for number in numbers]
        for number, as_adult in zip(numbers, estimate_adult_ages([values[n] for n in numbers], p_male), strict=True):
            if age := choose_age(as_child.get(number), as_adult):
                estimate = estimates[number]
                published = list_published_ranges(estimate.fragments, estimate.final_sex[0]) if as_adult else ()
                if as_adult and estimate.condition in ("calcined", "charred"):
                    age = replace(age, basis=f"{age.basis} (untested on burnt bone)")
                ages[number] = replace(age, published=published) if published else age
    return ages


def _cut_into_chunks(numbers: list[int]) -> Iterator[list[int]]:
    return (numbers[first : first + _AT_ONCE] for first in range(0, len(numbers), _AT_ONCE))


def _collect_lengths(batch: Batch) -> dict[int, dict[str, float]]:
    """Return the usable lengths of each individual who has any length on record, as the mean of both sides.

    Only adults' screened values of unburnt bone are usable, so that an adult may have none.
    """
    keys, lengths = list(stature_equations.ERROR_SD), {}
    if "unburnt" in batch.readings:
        table = batch.readings["unburnt"].table(keys)
        numbers = [n for n in np.flatnonzero(~np.isnan(table).all(axis=1)).tolist() if batch.groups[n].pooled]
        lengths = {
            n: dict(zip(keys, row, strict=True)) for n, row in zip(numbers, table[numbers].tolist(), strict=True)
        }
    for number in batch.screened.with_lengths - batch.screened.possible_children - lengths.keys():
        if batch.groups[number].pooled:
            lengths[number] = {}
    return lengths


def _estimate_stature(lengths: Mapping[str, float], estimate: Estimate, site: Site) -> RangeEstimate | Message:
    """Return the stature, or a note on why there is none. Unless the site chose its equations, others may stand in."""
    if not lengths:
        return note_sentences.no_stature_from_lengths()
    chosen, p_male = site.stature_equations or stature_equations.choose_default_set(site.region), _find_p_male(estimate)
    found = stature_equations.estimate_stature(lengths, p_male, chosen)
    if not found and not site.stature_equations:
        found = stature_equations.estimate_stature(lengths, p_male, _WIDEST_SET)
    if not found:
        titles = [MEASUREMENT_TYPES[key].title for key, length in lengths.items() if length > 0]
        return note_sentences.no_stature_equation(EQUATION_SETS[chosen].title, titles)
    if any(flag.dismissal is None for flag in estimate.flags):
        for key in found.keys:
            if _has_unlike_values(estimate, key):
                return note_sentences.stature_lengths_differ(MEASUREMENT_TYPES[key].title)
    basis = f"{' and '.join(MEASUREMENT_TYPES[key].title for key in found.keys)}, {found.source}"
    return RangeEstimate(found.estimate / 10, found.low / 10, found.high / 10, basis, model=stature_equations.MODEL)


def _has_unlike_values(estimate: Estimate, key: str) -> bool:
    """Say whether the sides or repeats of a length differ too much. One that is double the other was left out."""
    measurements = (one for fragment in estimate.fragments for one in fragment.measurements if one.key == key)
    values = [one.value for one in measurements if one.value and one.status == "exact"]
    return bool(values) and 1 + _MOST_LENGTH_DIFFERENCE < max(values) / min(values) < 2
