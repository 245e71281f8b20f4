"""Why an estimate is what it is, and what to measure next."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fieldsex.assessment.batch import build_batch
from fieldsex.assessment.scoring import score_groups
from fieldsex.assessment.settings import load_references, validate_site
from fieldsex.methods import correlated_scores as combine
from fieldsex.methods.normal_model.log_odds import split_log_odds
from fieldsex.methods.normal_model.measure_next import rank_missing_measurements
from fieldsex.methods.normal_model.ranges import compute_curve
from fieldsex.methods.normal_model.reference import REFERENCE_NAMES
from fieldsex.methods.readings import MEASUREMENT_KEYS
from fieldsex.records.burial import Burial, Condition
from fieldsex.records.site import Site
from fieldsex.results import MIXED, Assessment, Contribution, Curve, Estimate, Explanation, SiteFit, find_site_fit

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

    contributions = []
    for condition, readings in batch.readings.items():
        if pooled and condition != estimate.condition:
            continue
        weights = combine.weigh_correlated_scores(score_groups(batch, condition, readings).separation)
        for column, reference in enumerate(references):
            if reference.condition == condition and len((rows := reference.covered(readings)).key):
                odds = split_log_odds(reference, rows)[0] * weights[rows.person, column]
                curves = {key: compute_curve(reference, MEASUREMENT_KEYS[key]) for key in np.unique(rows.key).tolist()}
                columns = (column.tolist() for column in (rows.fragment, rows.key, rows.value, odds))
                for piece, key, value, share in zip(*columns, strict=True):
                    parts = batch.screened.pieces[piece].fragments
                    holder = next(
                        part
                        for part in parts
                        if any(measurement.key == MEASUREMENT_KEYS[key] for measurement in part.measurements)
                    )
                    contributions.append(Contribution(original[holder], value, share, curves[key]))
    contributions.sort(key=lambda contribution: -abs(contribution.log_odds))

    gains = []
    if pooled and estimate.age in ("", "adult") and estimate.condition in REFERENCE_NAMES:
        p = min(max(0.5 if estimate.p_male is None else estimate.p_male, 1e-9), 1 - 1e-9)
        reference, readings = (
            references[REFERENCE_NAMES.index(estimate.condition)],
            batch.screened.of(estimate.condition),
        )
        gains = rank_missing_measurements(reference, readings, math.log(p / (1 - p)))
    return Explanation(tuple(contributions), tuple(gains))
