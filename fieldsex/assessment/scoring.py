"""Score each group of a batch with the fieldsex model, under its site's settings."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.batch import Batch
from fieldsex.assessment.settings import load_references
from fieldsex.methods.correlated_scores import weigh_correlated_scores
from fieldsex.methods.normal_model.calibration import OffsetBasis, SiteOffset, score_at_sites
from fieldsex.methods.normal_model.log_odds import score_people
from fieldsex.methods.normal_model.reference import REFERENCE_NAMES, Reference
from fieldsex.methods.readings import Bools, Floats, Readings, sigmoid
from fieldsex.methods.trait_sex import MODEL_NAMES
from fieldsex.records.burial import Condition
from fieldsex.records.site import Site

Offsets = Mapping[Site, Mapping[str, SiteOffset]]  # by site and reference name

_SPANS_PUBIS = np.array([kind.evidence == "pelvis" and not kind.is_score for kind in MEASUREMENT_TYPES.values()])


@dataclass(frozen=True)
class ModelScores:
    """What each model says of each group. Arrays are (groups, MODEL_NAMES), and zero where it read nothing."""

    evidence: Floats  # the log likelihood ratio
    separation: Floats
    prior: Floats  # log-odds
    misfit: Floats
    count: Floats
    calibrated: Bools
    has_pubis: Bools  # (groups,): a measurement spans the pubis, so that the callipers see the shape of the hip

    @property
    def weights(self) -> Floats:
        """How much of each model's evidence counts, given the others."""
        return weigh_correlated_scores(self.separation, self.has_pubis)

    @property
    def log_likelihood_ratio(self) -> Floats:
        """Each group's evidence from all of the models together."""
        return (self.weights * self.evidence).sum(axis=1)

    @property
    def log_prior(self) -> Floats:
        """Each group's prior log-odds. A calibration moves it, so it is taken from the best-separating reference."""
        best = self.separation[:, : len(REFERENCE_NAMES)].argmax(axis=1, keepdims=True)
        return np.take_along_axis(self.prior, best, axis=1)[:, 0]

    @property
    def p_male(self) -> Floats:
        """Each group's probability, or NaN where no model read anything."""
        return np.where(self.count.any(axis=1), sigmoid(self.log_likelihood_ratio + self.log_prior), np.nan)

    def keeping(self, names: Collection[str]) -> "ModelScores":
        """Return the scores of only these models."""
        kept = np.array([name in names for name in MODEL_NAMES])
        return replace(self, evidence=self.evidence * kept, separation=self.separation * kept, count=self.count * kept)

    def joined(self, other: "ModelScores") -> "ModelScores":
        """Add the scores of models that have not read anything here. The priors stay."""
        evidence, separation = self.evidence + other.evidence, self.separation + other.separation
        return replace(self, evidence=evidence, separation=separation, count=self.count + other.count)


def start_scores(batch: Batch) -> ModelScores:
    """Return scores that hold only each site's prior, for a model to fill in."""
    evidence, separation, prior, misfit, count = np.zeros((5, len(batch.groups), len(MODEL_NAMES)))
    for site, groups in batch.sites.items():
        prior[groups] = math.log(site.prior_male / (1 - site.prior_male))
    calibrated, has_pubis = np.zeros(count.shape, dtype=bool), np.zeros(len(count), dtype=bool)
    return ModelScores(evidence, separation, prior, misfit, count, calibrated, has_pubis)


def split_by_reference(
    batch: Batch, condition: Condition, readings: Readings
) -> Iterator[tuple[int, Reference, Readings]]:
    """Yield each reference in use, with its place in REFERENCE_NAMES and the rows that it scores."""
    models = defaultdict(list)
    for site, groups in batch.sites.items():
        models[site.reference, site.region].append(groups)
    for model, groups_of_sites in models.items():
        own = readings if len(models) == 1 else readings.where(np.isin(readings.person, np.hstack(groups_of_sites)))
        for column, reference in enumerate(load_references(*model)):
            if reference.condition == condition and len((covered := reference.covered(own)).key):
                yield column, reference, covered


def score_groups(batch: Batch, condition: Condition, readings: Readings) -> ModelScores:
    """Score without calibration. `readings` are the batch's rows of this condition, or some of them."""
    scores = start_scores(batch)
    for column, reference, covered in split_by_reference(batch, condition, readings):
        own = score_people(reference, covered)
        scores.evidence[:, column] += own.log_odds
        scores.separation[:, column] += own.separation
        scores.misfit[:, column] += own.misfit
        scores.count[:, column] += own.count
        scores.has_pubis[covered.person[_SPANS_PUBIS[covered.key]]] = True
    return scores


def apply_calibration(batch: Batch, readings: Readings, uncalibrated: ModelScores, offsets: Offsets) -> ModelScores:
    """Score again the groups whose site has an offset for a reference, and keep the other scores."""
    evidence, separation, prior = (
        uncalibrated.evidence.copy(),
        uncalibrated.separation.copy(),
        uncalibrated.prior.copy(),
    )
    done = uncalibrated.calibrated.copy()
    counts = uncalibrated.count.tolist()
    by_model: dict[tuple[OffsetBasis, int], list[tuple[SiteOffset, list[int]]]] = defaultdict(list)
    for site, groups in batch.sites.items():
        for name, offset in offsets.get(site, {}).items():
            column = REFERENCE_NAMES.index(name)
            if own := [n for n in groups.tolist() if counts[n][column] and offset.applies(batch.names[n])]:
                by_model[offset.basis, column].append((offset, own))
    for (_, column), sites in by_model.items():
        fitted, people = [offset for offset, _ in sites], np.array([n for _, own in sites for n in own])
        numbers = np.repeat(np.arange(len(sites)), [len(own) for _, own in sites])
        rows, names = fitted[0].reference.covered(readings.of(people)), [batch.names[n] for n in people]
        evidence[people, column], prior[people, column], separation[people, column] = score_at_sites(
            fitted, numbers, rows, names
        )
        done[people, column] = True
    return replace(uncalibrated, evidence=evidence, separation=separation, prior=prior, calibrated=done)
