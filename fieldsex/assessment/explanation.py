"""Why an estimate is what it is, and what to measure next."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fieldsex.assessment.batch import batch_of
from fieldsex.assessment.scoring import score
from fieldsex.assessment.settings import checked, references
from fieldsex.assessment.sites import fit_of
from fieldsex.bayes import combine
from fieldsex.bayes.estimate import shares
from fieldsex.bayes.gain import expected_gains
from fieldsex.bayes.ranges import curve_of
from fieldsex.bayes.reference import NAMES
from fieldsex.burial import Burial, Condition, Site
from fieldsex.readings import KEYS
from fieldsex.results import MIXED, Assessment, Contribution, Curve, Estimate, Explanation, SiteFit

_NO_SITE = Site()


def curve(key: str, condition: Condition, site: Site = _NO_SITE) -> Curve | None:
    """None where the measurement is not scored in this condition."""
    for reference in references(site.reference, checked(site).region):
        if reference.condition == condition and key in reference.keys:
            return curve_of(reference, key)
    return None


def explain(assessment: Assessment, estimate: Estimate, sites: Mapping[str, SiteFit] | None = None) -> Explanation:
    """In the fieldsex model. Mixed and unassigned bones each stand alone, and nothing is proposed for them.

    `sites` are `Findings.sites`; with them, a calibrated site's curves are moved to its own size.
    """
    site, pooled = assessment.burial.site, bool(estimate.individual) and estimate.sex != MIXED
    # As a disarticulated context, only what is assigned to the individual is pooled.
    fragments = tuple(
        replace(fragment, individual=estimate.individual, condition=assessment.burial.condition_of(fragment))
        for fragment in estimate.fragments
    )
    original = dict(zip(map(id, fragments), estimate.fragments, strict=True))
    alone = Burial("", fragments, site, "disarticulated", (estimate.record,) if estimate.record else ())
    batch = batch_of([alone])
    fit = fit_of(site, sites) if estimate.calibrated and sites else None
    offsets = {name: offset for name, offset in fit.offsets.items() if not offset.one_sex} if fit else {}
    models = [offsets[r.name].fitted() if r.name in offsets else r for r in references(site.reference, site.region)]

    contributions = []
    for condition, readings in batch.readings.items():
        if pooled and condition != estimate.condition:
            continue
        weights = combine.weights(score(batch, condition, readings).separation)
        for at, reference in enumerate(models):
            if reference.condition == condition and len((rows := reference.covered(readings)).key):
                odds = shares(reference, rows)[0] * weights[rows.person, at]
                curves = {key: curve_of(reference, KEYS[key]) for key in np.unique(rows.key).tolist()}
                columns = (column.tolist() for column in (rows.fragment, rows.key, rows.value, odds))
                for piece, key, value, share in zip(*columns, strict=True):
                    parts = batch.screened.pieces[piece].fragments
                    holder = next(part for part in parts if any(take.key == KEYS[key] for take in part.measurements))
                    contributions.append(Contribution(original[id(holder)], value, share, curves[key]))
    contributions.sort(key=lambda contribution: -abs(contribution.log_odds))

    gains = []
    if pooled and estimate.age in ("", "adult") and estimate.condition in NAMES:
        p = min(max(0.5 if estimate.p_male is None else estimate.p_male, 1e-9), 1 - 1e-9)
        reference, readings = models[NAMES.index(estimate.condition)], batch.screened.of(estimate.condition)
        gains = expected_gains(reference, readings, math.log(p / (1 - p)))
    return Explanation(tuple(contributions), tuple(gains))
