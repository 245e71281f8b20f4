"""Estimate the ages of many people at once, each from the values of one person."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, lru_cache

from fieldsex.formatting import format_count
from fieldsex.methods.age_model import adult_age, child_age
from fieldsex.methods.age_model.age_values import (
    FUSED,
    OPEN,
    AgeValues,
    build_child_evidence,
    has_adult_scores,
    has_child_values,
    has_limb_end,
    has_limb_shaft,
    has_tooth_stage,
    list_adult_score_keys,
    list_fusion_keys,
    list_shaft_keys,
    tabulate_values,
)
from fieldsex.methods.age_model.shaft_growth import EXCAVATED, MODERN, SiteScale
from fieldsex.range_estimates import RangeEstimate

# Each of these sums up a whole surface. A single trait is too often out of step with the rest to prove anything.
_PHASES = ("suchey_brooks_phase", "medial_clavicle_phase", "lovejoy_phase", "auricular_stage")
_FIRST_FUSION = 10.0  # years: below this, limb ends are open in everyone, and so set no limit
_CONTRADICTING_GAP = 5.0  # years between the intervals of two scores
_NAMED_ADULT_SCORES = {
    "suchey_brooks_phase": "pubic symphysis",
    "medial_clavicle_phase": "medial clavicle",
    **dict.fromkeys(("lovejoy_phase", "auricular_stage", *adult_age.AURICULAR_SCORES), "auricular surface"),
}


def choose_site_scale(region: str) -> SiteScale:
    """Children are taken to be as short as excavated ones usually are, unless the region is `modern`."""
    return MODERN if region == "modern" else EXCAVATED


def estimate_child_ages(people: Sequence[AgeValues], scale: SiteScale) -> list[RangeEstimate | None]:
    """Return each person's age from shafts, teeth and fusion. It is open above where those would fit an adult too."""
    if not any(map(has_child_values, people)):
        return [None] * len(people)
    found = child_age.load_child_age_model().estimate(build_child_evidence(people), scale)
    estimates: list[RangeEstimate | None] = []
    for values, (estimate, low, high, open_below, open_above) in zip(people, found.list_rows(), strict=True):
        if math.isnan(estimate):
            estimates.append(None)
            continue
        keys = [key for key, _ in values]
        open_below = open_below and list_shaft_keys().isdisjoint(keys)
        open_above = open_above and not (has_limb_shaft(keys) or has_limb_end(values, OPEN))
        if scale.delay and not open_above and high > _FIRST_FUSION and _rests_on_open_ends(values):
            high += scale.delay
        basis = _describe_child_values(keys)
        estimates.append(RangeEstimate(estimate, low, high, basis, open_below, open_above, (), child_age.MODEL))
    return estimates


def estimate_adult_ages(people: Sequence[AgeValues], p_male: Sequence[float]) -> list[RangeEstimate | None]:
    """Return each person's age from adults' scores. It is open below where those would fit a child too."""
    estimates: list[RangeEstimate | None] = [None] * len(people)
    if scored := [number for number, values in enumerate(people) if has_adult_scores(values)]:
        model = adult_age.load_adult_age_model()
        found = model.estimate(tabulate_values([people[n] for n in scored], model.keys), [p_male[n] for n in scored])
        for number, (estimate, low, high, open_below, _) in zip(scored, found.list_rows(), strict=True):
            if not math.isnan(estimate):  # it is never open above: the prior ends at 101, which is limit enough
                basis = _describe_adult_scores(list_adult_score_keys().intersection([key for key, _ in people[number]]))
                estimates[number] = RangeEstimate(estimate, low, high, basis, open_below, False, (), adult_age.MODEL)
    return estimates


def choose_age(as_child: RangeEstimate | None, as_adult: RangeEstimate | None) -> RangeEstimate | None:
    """Return the one age of a person. The two models are never summed, but one may close the other's open end."""
    if not as_child or not as_adult:
        return as_child or as_adult
    if not as_child.open_above:
        return as_child
    if as_adult.open_below and not as_child.open_below and as_child.low < as_adult.estimate:
        return replace(as_adult, low=as_child.low, open_below=False, basis=f"{as_adult.basis}, {as_child.basis}")
    return as_adult


def find_contradicting_phases(values: Iterable[tuple[str, float]]) -> list[tuple[str, RangeEstimate]]:
    """Return two phases whose own intervals lie far apart, each with its age, the younger first; or nothing."""
    ages = _tabulate_phase_ages()
    own = [(value[0], ages[value]) for value in values if value in ages]
    if not own:
        return []
    young = min(own, key=lambda score: score[1].high)
    old = max(own, key=lambda score: 0 if score[1].open_below else score[1].low)
    return [young, old] if not old[1].open_below and old[1].low - young[1].high > _CONTRADICTING_GAP else []


@cache
def _tabulate_phase_ages() -> dict[tuple[str, float], RangeEstimate]:
    """Return the age that each phase gives by itself."""
    counts = adult_age.load_adult_age_model().level_counts
    scores = [(key, float(level)) for key, count in counts.items() if key in _PHASES for level in range(count)]
    ages = estimate_adult_ages([(score,) for score in scores], [0.5] * len(scores))
    return {score: age for score, age in zip(scores, ages, strict=True) if age}


def _rests_on_open_ends(values: AgeValues) -> bool:
    """Say whether an adolescent's upper limit comes from fusion, with no teeth to check it.

    The ages of fusion are modern, so such a limit is raised by as much as excavated children's growth lags.
    """
    is_unfused = any(key in list_fusion_keys() and value != FUSED for key, value in values)
    return is_unfused and not has_tooth_stage(values)


def _describe_child_values(keys: Sequence[str]) -> str:
    shafts, unions = list_shaft_keys(), list_fusion_keys()
    counts = (
        (sum(key in shafts for key in keys), "bone measurement"),
        (sum(key.startswith(("tooth_", "resorption_")) for key in keys), "tooth stage"),
        (sum(key in unions for key in keys), "fusion score"),
    )
    basis = ", ".join(format_count(count, name) for count, name in counts if count)
    return f"{basis} (modern fusion ages)" if unions.intersection(keys) else basis


@lru_cache(maxsize=1024)
def _describe_adult_scores(keys: frozenset[str]) -> str:
    names = list(dict.fromkeys(name for key, name in _NAMED_ADULT_SCORES.items() if key in keys))
    if coimbra := len(keys - _NAMED_ADULT_SCORES.keys()):
        names.append(format_count(coimbra, "Coimbra trait"))
    return ", ".join(names)
