"""Why an estimate is what it is, and what to measure next."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from fieldsex.assessment.batch import Batch, build_batch
from fieldsex.assessment.next_observation import build_survival_check, rank_next_observations
from fieldsex.assessment.scoring import score_groups
from fieldsex.assessment.settings import load_references, load_trait_models, validate_site
from fieldsex.assessment.trait_scores import score_traits
from fieldsex.methods.normal_model.log_odds import split_log_odds
from fieldsex.methods.normal_model.ranges import compute_curve
from fieldsex.methods.readings import MEASUREMENT_KEYS, Floats, Readings
from fieldsex.methods.trait_sex import TraitSexModel, tabulate_levels
from fieldsex.records.burial import SCORED_CONDITIONS, Burial, Condition, Fragment
from fieldsex.records.site import Site
from fieldsex.results import (
    MIXED,
    Assessment,
    Contribution,
    Curve,
    Estimate,
    Explanation,
    ScoreContribution,
    SiteFit,
    find_site_fit,
)

_NO_SITE = Site()


def find_curve(key: str, condition: Condition, site: Site = _NO_SITE) -> Curve | None:
    """Return a measurement's distribution in each sex, or None if it is not scored in this condition."""
    for reference in load_references(site.reference, validate_site(site).region):
        if reference.condition == condition and key in reference.keys:
            return compute_curve(reference, key)
    return None


def explain(assessment: Assessment, estimate: Estimate, sites: Mapping[str, SiteFit] | None = None) -> Explanation:
    """Say how much each value weighs in the fieldsex model's estimate, and what to measure next.

    Mixed and unassigned bones each stand alone, and nothing is proposed for them. `sites` are `Findings.sites`: with
    them, a calibrated site's curves are moved to its own size.
    """
    site, pooled = assessment.burial.site, bool(estimate.individual) and estimate.sex != MIXED
    # As a disarticulated context, only what is assigned to the individual is pooled.
    fragments = tuple(
        replace(fragment, individual=estimate.individual, condition=assessment.burial.condition_of(fragment))
        for fragment in estimate.fragments
    )
    original = dict(zip(fragments, estimate.fragments, strict=True))
    alone = Burial("", fragments, site, "disarticulated", (estimate.record,) if estimate.record else ())
    batch = build_batch([alone])
    fit = find_site_fit(site, sites) if estimate.calibrated and sites else None
    offsets = {name: offset for name, offset in fit.offsets.items() if not offset.one_sex} if fit else {}
    references = [
        offsets[r.name].fitted() if r.name in offsets else r for r in load_references(site.reference, site.region)
    ]

    adult_scores, trait_models = batch.screened.scores, load_trait_models(site.reference)
    sizes, traits, gains = [], [], []
    for condition in SCORED_CONDITIONS:
        if pooled and condition != estimate.condition:
            continue
        readings, own_scores = (
            batch.readings.get(condition, Readings.empty(len(batch.groups))),
            adult_scores.get(condition),
        )
        scores = score_groups(batch, condition, readings)
        if own_scores:
            scores = scores.joined(score_traits(batch, condition, own_scores))
        weights = scores.weights
        for reference in references:
            if reference.condition == condition and len((rows := reference.covered(readings)).key):
                shares = split_log_odds(reference, rows)[0] * weights[reference.name][rows.person]
                for fragment, key, value, share in _list_rows(batch, rows, shares):
                    sizes.append(Contribution(original[fragment], value, share, compute_curve(reference, key)))
        for model in trait_models:
            if own_scores and len((rows := model.covered(own_scores)).key):
                totals = weights[model.name] * scores.by_model[model.name].evidence
                for fragment, key, value, share in _list_rows(batch, rows, _split_among_traits(model, rows, totals)):
                    traits.append(ScoreContribution(original[fragment], key, value, share))
        if pooled and estimate.age in ("", "adult"):
            p = min(max(0.5 if estimate.p_male is None else estimate.p_male, 1e-9), 1 - 1e-9)
            models, survives = [*references, *trait_models], build_survival_check(assessment.burial, estimate)
            gains = rank_next_observations(
                condition, models, readings, own_scores, scores, math.log(p / (1 - p)), survives
            )
    sizes.sort(key=lambda contribution: -abs(contribution.log_odds))
    traits.sort(key=lambda contribution: -abs(contribution.log_odds))
    return Explanation(tuple(sizes), tuple(gains), tuple(traits))


def _list_rows(batch: Batch, rows: Readings, shares: Floats) -> Iterator[tuple[Fragment, str, float, float]]:
    """Yield each row's fragment, key, value and share."""
    columns = (column.tolist() for column in (rows.fragment, rows.key, rows.value, shares))
    for piece, number, value, share in zip(*columns, strict=True):
        key, fragments = MEASUREMENT_KEYS[number], batch.pieces.list_fragments(piece)
        yield next(one for one in fragments if any(taken.key == key for taken in one.measurements)), key, value, share


def _split_among_traits(model: TraitSexModel, rows: Readings, totals: Floats) -> Floats:
    """Share out each person's log-odds among their scores.

    Scores do not simply add up. Each gets what it says alone, and the difference is spread in proportion to that.
    """
    count = len(rows.key)
    alone = model.log_odds(tabulate_levels(replace(rows, people=count, person=np.arange(count)), model.keys))
    total_alone, total_size = (np.bincount(rows.person, values, rows.people) for values in (alone, np.abs(alone)))
    return alone + np.abs(alone) * ((totals - total_alone) / np.maximum(total_size, 1e-12))[rows.person]
