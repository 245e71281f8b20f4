"""Score each group of a batch with the fieldsex model, under its site's settings."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.batch import Batch
from fieldsex.assessment.settings import load_references
from fieldsex.methods.correlated_scores import weigh_correlated_scores
from fieldsex.methods.normal_model.calibration import OffsetBasis, SiteOffset, score_at_sites
from fieldsex.methods.normal_model.log_odds import Scores, score_people
from fieldsex.methods.normal_model.reference import REFERENCE_NAMES, Reference
from fieldsex.methods.readings import Bools, Floats, Ints, Readings, sigmoid
from fieldsex.methods.trait_sex import MODEL_NAMES
from fieldsex.records.burial import Condition
from fieldsex.records.site import Site

Offsets = Mapping[Site, Mapping[str, SiteOffset]]  # by site and reference name

_AT_ONCE = 5000  # people, which bounds the memory
_SPANS_PUBIS = np.array([kind.evidence == "pelvis" and not kind.is_score for kind in MEASUREMENT_TYPES.values()])


class ModelScore(NamedTuple):
    """What one model says of each group. The arrays are zero where it read nothing."""

    evidence: Floats  # the log likelihood ratio
    separation: Floats
    counts: Ints  # of values
    misfit: Floats | None = None  # of sizes, before any calibration
    prior: Floats | None = None  # the log-odds, where a calibration has moved them from the site's for any group
    calibrated: Bools | None = None


@dataclass(frozen=True)
class ModelScores:
    """The scores of those models that read anything, and what they say together."""

    by_model: Mapping[str, ModelScore]  # by names from MODEL_NAMES, in that order
    site_prior: Floats  # for each group, as log-odds
    has_pubis: Bools  # for each group: a measurement spans the pubis, so that the callipers see the shape of the hip

    @cached_property
    def weights(self) -> dict[str, Floats]:
        """How much of each model's evidence counts, given the others."""
        if not self.by_model:
            return {}
        separation = np.array([score.separation for score in self.by_model.values()])
        weights = weigh_correlated_scores(separation.T, self.has_pubis, tuple(self.by_model))
        return dict(zip(self.by_model, weights.T, strict=True))

    @property
    def counts(self) -> Ints:
        """How many values of each group were read."""
        return sum((score.counts for score in self.by_model.values()), np.zeros(len(self.site_prior), dtype=np.intp))

    @property
    def calibrated(self) -> Bools:
        """Whether any of each group's scores was calibrated."""
        marks = (score.calibrated for score in self.by_model.values() if score.calibrated is not None)
        return reduce(np.logical_or, marks, np.zeros(len(self.site_prior), dtype=bool))

    @cached_property
    def separation(self) -> Floats:
        """The distance between the sexes, in SDs, that each group's models give together."""
        return np.sqrt(self._add_weighted({name: score.separation**2 for name, score in self.by_model.items()}))

    @property
    def log_likelihood_ratio(self) -> Floats:
        """Each group's evidence from all of the models together."""
        return self._add_weighted({name: score.evidence for name, score in self.by_model.items()})

    @cached_property
    def log_prior(self) -> Floats:
        """Each group's prior log-odds. A calibration moves it, so it is taken from the best-separating reference."""
        prior, best = self.site_prior, np.zeros(len(self.site_prior))
        for name, score in self.by_model.items():
            if name in REFERENCE_NAMES:
                prior = np.where(
                    score.separation > best, self.site_prior if score.prior is None else score.prior, prior
                )
                best = np.maximum(best, score.separation)
        return prior

    @cached_property
    def p_male(self) -> Floats:
        """Each group's probability, or NaN where no model read anything."""
        return self.compute_p_male(self.log_prior)

    def compute_p_male(self, log_prior: Floats) -> Floats:
        """Return what `p_male` would be under another prior."""
        if not self.by_model:
            return np.full(len(log_prior), np.nan)
        return np.where(self.counts, sigmoid(self.log_likelihood_ratio + log_prior), np.nan)

    def keeping(self, names: Collection[str]) -> "ModelScores":
        """Return the scores of only these models."""
        kept = {name: score for name, score in self.by_model.items() if name in names}
        return self if len(kept) == len(self.by_model) else ModelScores(kept, self.site_prior, self.has_pubis)

    def joined(self, other: "ModelScores") -> "ModelScores":
        """Add the scores of other models."""
        return ModelScores(order_by_model({**self.by_model, **other.by_model}), self.site_prior, self.has_pubis)

    def _add_weighted(self, by_model: Mapping[str, Floats]) -> Floats:
        return sum((self.weights[name] * values for name, values in by_model.items()), np.zeros(len(self.site_prior)))


def order_by_model(scores: Mapping[str, ModelScore]) -> dict[str, ModelScore]:
    return {name: scores[name] for name in MODEL_NAMES if name in scores}


def split_by_reference(batch: Batch, condition: Condition, readings: Readings) -> Iterator[tuple[Reference, Readings]]:
    """Yield each reference in use, with the rows that it scores."""
    models = defaultdict(list)
    for site, groups in batch.sites.items():
        models[site.reference, site.region].append(groups)
    for model, groups_of_sites in models.items():
        own = readings if len(models) == 1 else readings.where(np.isin(readings.person, np.hstack(groups_of_sites)))
        for reference in load_references(*model):
            if reference.condition == condition and (is_covered := (reference.columns >= 0)[own.key]).any():
                yield reference, own.where(is_covered)


def score_groups(batch: Batch, condition: Condition, readings: Readings) -> ModelScores:
    """Score without calibration. `readings` are the batch's rows of this condition, or some of them."""
    parts: dict[str, list[Scores]] = defaultdict(list)  # of sites with different settings, which share no group
    has_pubis = np.zeros(len(batch.groups), dtype=bool)
    for reference, covered in split_by_reference(batch, condition, readings):
        parts[reference.name].append(score_people(reference, covered))
        has_pubis[covered.person[_SPANS_PUBIS[covered.key]]] = True
    by_model = {}
    for name, own in parts.items():
        log_odds, separation, misfit, count = (reduce(np.add, arrays) for arrays in zip(*own, strict=True))
        by_model[name] = ModelScore(log_odds, separation, count, misfit)
    return ModelScores(order_by_model(by_model), batch.log_priors, has_pubis)


def apply_calibration(batch: Batch, readings: Readings, uncalibrated: ModelScores, offsets: Offsets) -> ModelScores:
    """Score again the groups whose site has an offset for a reference, and keep the other scores."""
    by_model = dict(uncalibrated.by_model)
    for name, score in uncalibrated.by_model.items():
        if not (by_basis := _find_calibrated_groups(batch, name, score.counts, offsets)):
            continue
        evidence, separation, prior = score.evidence.copy(), score.separation.copy(), batch.log_priors.copy()
        done = np.zeros(len(batch.groups), dtype=bool)
        for basis, sites in by_basis.items():
            fitted, people = [offset for offset, _ in sites], np.concatenate([own for _, own in sites])
            numbers = np.repeat(np.arange(len(sites)), [len(own) for _, own in sites])
            covered = basis.reference.covered(readings)
            for first in range(0, len(people), _AT_ONCE):
                some, site = people[first : first + _AT_ONCE], numbers[first : first + _AT_ONCE]
                names = [batch.names[number] for number in some.tolist()]
                evidence[some], prior[some], separation[some] = score_at_sites(
                    fitted[site[0] : site[-1] + 1], site - site[0], covered.of(some), names
                )
            done[people] = True
        by_model[name] = ModelScore(evidence, separation, score.counts, None, prior, done)
    return ModelScores(by_model, uncalibrated.site_prior, uncalibrated.has_pubis)


def _find_calibrated_groups(
    batch: Batch, name: str, counts: Ints, offsets: Offsets
) -> dict[OffsetBasis, list[tuple[SiteOffset, Ints]]]:
    """Return each site's offset for one reference with the groups that it applies to, by the fit that it is from."""
    by_basis = defaultdict(list)
    for site, by_name in offsets.items():
        if offset := by_name.get(name):
            own = batch.sites[site]
            own = own[counts[own] > 0]
            if offset.one_sex or offset.exceptions:
                own = own[np.array([offset.applies(batch.names[n]) for n in own.tolist()], dtype=bool)]
            if len(own):
                by_basis[offset.basis].append((offset, own))
    return by_basis
