"""Score each group of a batch with the fieldsex model, under its site's settings."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from fieldsex.assessment.batch import Batch
from fieldsex.assessment.settings import load_references
from fieldsex.methods import correlated_scores as combine
from fieldsex.methods.normal_model.calibration import SiteOffset, estimate
from fieldsex.methods.normal_model.log_odds import score_people
from fieldsex.methods.normal_model.reference import REFERENCE_NAMES, Reference
from fieldsex.methods.readings import Bools, Floats, Readings, sigmoid
from fieldsex.records.burial import Condition
from fieldsex.records.site import Site

Offsets = Mapping[Site, Mapping[str, SiteOffset]]  # by site and reference name


@dataclass(frozen=True)
class ModelScores:
    """What each reference says of each group. Arrays are (groups, REFERENCE_NAMES), and zero where it read nothing."""

    evidence: Floats  # the log likelihood ratio
    separation: Floats
    prior: Floats  # log-odds
    misfit: Floats
    count: Floats
    calibrated: Bools

    @property
    def p_male(self) -> Floats:
        """Each group's probability, or NaN. The prior is that of the reference which tells the sexes apart best."""
        prior = np.take_along_axis(self.prior, self.separation.argmax(axis=1, keepdims=True), axis=1)[:, 0]
        odds = (combine.weigh_correlated_scores(self.separation) * self.evidence).sum(axis=1) + prior
        return np.where(self.count.any(axis=1), sigmoid(odds), np.nan)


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
    evidence, separation, prior, misfit, count = np.zeros((5, readings.people, len(REFERENCE_NAMES)))
    for site, groups in batch.sites.items():
        prior[groups] = math.log(site.prior_male / (1 - site.prior_male))
    for column, reference, covered in split_by_reference(batch, condition, readings):
        scores = score_people(reference, covered)
        evidence[:, column] += scores.log_odds
        separation[:, column] += scores.separation
        misfit[:, column] += scores.misfit
        count[:, column] += scores.count
    return ModelScores(evidence, separation, prior, misfit, count, np.zeros(count.shape, dtype=bool))


def apply_calibration(batch: Batch, readings: Readings, uncalibrated: ModelScores, offsets: Offsets) -> ModelScores:
    """Score again the groups whose site has an offset for a reference, and keep the other scores."""
    evidence, separation, prior = (
        uncalibrated.evidence.copy(),
        uncalibrated.separation.copy(),
        uncalibrated.prior.copy(),
    )
    done = uncalibrated.calibrated.copy()
    counts = uncalibrated.count.tolist()
    by_model: dict[tuple[str, str, int], list[tuple[SiteOffset, list[int]]]] = defaultdict(list)
    for site, groups in batch.sites.items():
        for name, offset in offsets.get(site, {}).items():
            column = REFERENCE_NAMES.index(name)
            if own := [n for n in groups.tolist() if counts[n][column] and offset.applies(batch.names[n])]:
                by_model[site.reference, site.region, column].append((offset, own))
    for (_, _, column), sites in by_model.items():
        fitted, people = [offset for offset, _ in sites], np.array([n for _, own in sites for n in own])
        numbers = np.repeat(np.arange(len(sites)), [len(own) for _, own in sites])
        rows, names = fitted[0].reference.covered(readings.of(people)), [batch.names[n] for n in people]
        evidence[people, column], prior[people, column], separation[people, column] = estimate(
            fitted, numbers, rows, names
        )
        done[people, column] = True
    return ModelScores(evidence, separation, prior, uncalibrated.misfit, uncalibrated.count, done)
