"""Add each individual's age and stature, once their sex is known."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.anatomy.stature_sets import EQUATION_SETS
from fieldsex.assessment.batch import Batch
from fieldsex.assessment.method_results import estimate_ranges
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
from fieldsex.methods.age_model.shaft_growth import SiteScale
from fieldsex.methods.published import stature_equations
from fieldsex.methods.published.age_phases import list_published_ranges
from fieldsex.methods.readings import Floats
from fieldsex.progress import checkpoint, with_checkpoints
from fieldsex.range_estimates import RangeEstimate
from fieldsex.records.site import Site
from fieldsex.results import Estimate

# For each of a site's children who has both teeth and shafts, by `Batch.names`: what they say of the site's growth.
Growth = Mapping[Hashable, Floats]

_RECORDED_P_MALE = {"M": 1.0, "M?": 0.85, "M??": 0.72, "F??": 0.28, "F?": 0.15, "F": 0.0}  # mid-range for each word
_WIDEST_SET = "sjovold_1990"  # it has equations for the most lengths
_MOST_LENGTH_DIFFERENCE = 0.05  # as a share, between sides or repeats of a flagged person
_AT_ONCE = 500  # people


def measure_growth(batch: Batch, sites: Iterable[Site]) -> dict[Site, Growth]:
    """Compare the shafts of each site's children with their teeth. Those with an age in doubt are left out."""
    growth: dict[Site, dict[Hashable, Floats]] = {site: {} for site in sites}
    children: dict[SiteScale, list[int]] = defaultdict(list)
    values = _collect_age_values(batch) if growth else {}
    for number, own in values.items():
        if has_child_values(own) and has_tooth_stage(own) and has_limb_shaft(key for key, _ in own):
            site, person = batch.group_sites[number], batch.groups[number].person
            scale = choose_site_scale(site.region)
            if scale.sd and site.calibrated and site in growth and person and not person.flags:
                children[scale].append(number)
    for scale, alike in children.items():
        for numbers in _cut_into_chunks(alike):
            evidence = build_child_evidence([values[number] for number in numbers])
            for number, weights in zip(numbers, load_child_age_model().weigh_site_scales(evidence, scale), strict=True):
                growth[batch.group_sites[number]][batch.names[number]] = weights
    return dict(growth)


def add_ages_and_statures(batch: Batch, estimates: list[Estimate], growth: Mapping[Site, Growth]) -> None:
    """Add ages and statures to the estimates of the batch's people. One that a registered method gives stands."""
    lengths, values = _collect_lengths(batch), _collect_age_values(batch)
    ages, statures = estimate_ranges(batch, "age"), estimate_ranges(batch, "stature")
    if not (numbers := {*lengths, *values, *ages, *statures}):
        return
    pooled = (place for place, person in enumerate(batch.people) if person.is_pooled)
    places = {
        n: place for n, place in zip(np.flatnonzero(batch.is_pooled).tolist(), pooled, strict=True) if n in numbers
    }
    ages = _estimate_ages(batch, values, {number: estimates[places[number]] for number in values}, growth) | ages
    for number, place in with_checkpoints(places.items()):
        estimate = estimates[place]
        stature, notes = statures.get(number), estimate.notes
        if number in lengths and not batch.pieces.is_group_adult[number]:
            if estimate.age not in ("", "adult"):  # or else they were held back from scoring, and a flag says why
                notes += (note_sentences.length_gives_no_age(),)
        elif number in lengths and not stature:
            found = _estimate_stature(lengths[number], estimate, batch.group_sites[number])
            if isinstance(found, Message):
                notes += (found,)
            else:
                stature = found
        estimates[place] = replace(estimate, age_estimate=ages.get(number), stature_cm=stature, notes=notes)


def _collect_age_values(batch: Batch) -> dict[int, AgeValues]:
    """Return the values that bear on age, for each group that is a whole person and has any."""
    return {n: g.person.age_values for n, g in enumerate(batch.groups) if g.pooled and g.person and g.person.age_values}


def _find_p_male(estimate: Estimate) -> float | None:
    """Return the probability of male that age and stature use: a recorded sex's, or else the estimate's."""
    if estimate.record and estimate.final_sex_basis != "estimate":
        return _RECORDED_P_MALE.get(estimate.final_sex)
    return estimate.p_male


def _estimate_ages(
    batch: Batch, values: Mapping[int, AgeValues], estimates: Mapping[int, Estimate], growth: Mapping[Site, Growth]
) -> dict[int, RangeEstimate]:
    """Return each group's age, allowing for the person's sex and the site's growth."""
    as_child = _estimate_as_children(batch, values, growth)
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


def _estimate_as_children(
    batch: Batch, values: Mapping[int, AgeValues], growth: Mapping[Site, Growth]
) -> dict[int, RangeEstimate | None]:
    """Return the age by the model for children of each group that has anything for it to read."""
    # Children are estimated together if their sites start from one scale, and are all calibrated or all not.
    alike: dict[tuple[SiteScale, bool], list[int]] = defaultdict(list)
    totals: dict[Site, Floats] = {}
    others: dict[int, Floats] = {}  # what each child's site says without them, so that their bones do not count twice
    for number in (number for number, own in values.items() if has_child_values(own)):
        site = batch.group_sites[number]
        if by_child := growth.get(site):
            if site not in totals:
                totals[site] = np.sum(list(by_child.values()), axis=0)
            others[number] = totals[site] - by_child.get(batch.names[number], 0)
        alike[choose_site_scale(site.region), number in others].append(number)
    ages: dict[int, RangeEstimate | None] = {}
    for (prior, is_calibrated), children in alike.items():
        for numbers in _cut_into_chunks(children):
            scale = calibrate_growth(np.array([others[n] for n in numbers]), prior) if is_calibrated else prior
            ages.update(zip(numbers, estimate_child_ages([values[n] for n in numbers], scale), strict=True))
    return ages


def _cut_into_chunks(numbers: list[int]) -> Iterator[list[int]]:
    for first in range(0, len(numbers), _AT_ONCE):
        checkpoint()
        yield numbers[first : first + _AT_ONCE]


def _collect_lengths(batch: Batch) -> dict[int, dict[str, float]]:
    """Return the usable lengths of each individual who has any length on record, as the mean of both sides.

    Only adults' screened values of unburnt bone are usable, so that an adult may have none.
    """
    has_length = batch.screened.has_length & batch.is_pooled
    has_length[list(batch.possible_children)] = False
    numbers, keys = np.flatnonzero(has_length), list(stature_equations.ERROR_SD)
    lengths: dict[int, dict[str, float]] = {number: {} for number in numbers.tolist()}
    if lengths and "unburnt" in batch.readings:
        table = batch.readings["unburnt"].with_keys(keys).of(numbers).table(keys)
        rows, columns = np.nonzero(~np.isnan(table))
        for number, column, length in zip(
            numbers[rows].tolist(), columns.tolist(), table[rows, columns].tolist(), strict=True
        ):
            lengths[number][keys[column]] = length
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
        keys = [key for key, length in lengths.items() if length > 0]
        if keys == ["tibia_length"]:
            return note_sentences.no_stature_from_tibia_with_spines()
        titles = [MEASUREMENT_TYPES[key].title for key in keys]
        return note_sentences.no_stature_equation(EQUATION_SETS[chosen].title, titles)
    if any(flag.dismissal is None for flag in estimate.flags):
        for key in found.keys:
            if _has_unlike_values(estimate, key):
                return note_sentences.stature_lengths_differ(MEASUREMENT_TYPES[key].title)
    basis = _describe_lengths(found.keys, found.source)
    return RangeEstimate(found.estimate / 10, found.low / 10, found.high / 10, basis, model=stature_equations.MODEL)


@cache
def _describe_lengths(keys: tuple[str, ...], source: str) -> str:
    return f"{' and '.join(MEASUREMENT_TYPES[key].title for key in keys)}, {source}"


def _has_unlike_values(estimate: Estimate, key: str) -> bool:
    """Say whether the sides or repeats of a length differ too much. One that is double the other was left out."""
    measurements = (one for fragment in estimate.fragments for one in fragment.measurements if one.key == key)
    values = [one.value for one in measurements if one.value and one.status == "exact"]
    return bool(values) and 1 + _MOST_LENGTH_DIFFERENCE < max(values) / min(values) < 2
