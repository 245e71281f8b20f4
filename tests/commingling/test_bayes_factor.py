"""The Bayes factor, against the same thing written out with full covariance matrices."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from fieldsex.commingling import bayes_factor as evidence
from fieldsex.commingling import skeleton_reference as skeleton
from fieldsex.commingling.likelihood import JointLikelihood
from fieldsex.methods.normal_model.reference import load_reference
from fieldsex.methods.readings import Readings

REFERENCE = load_reference("unburnt")
KEYS = ("humerus_length", "humerus_head_vertical", "femur_length", "femur_head_diameter", "tibia_length")
BONES = np.array([[[310, 44, 440, 45, 365], [314, 45, 452, np.nan, np.nan]]])


@pytest.fixture(autouse=True)
def no_observer_error(monkeypatch):
    monkeypatch.setattr(skeleton, "OBSERVER_ERROR", 0)


def density(readings, owner, site):
    """Of the log values when row i is `owner[i]`'s, averaged over the sexes of two people."""
    column = REFERENCE.columns[readings.key]
    among, together = np.ix_(column, column), owner[:, None] == owner
    one_side = readings.side[:, None] == readings.side
    covariance = site * REFERENCE.between[among] + together * (
        REFERENCE.within[among] + one_side * REFERENCE.side[among]
    )
    centre = REFERENCE.mean[column] + (readings.side - 0.5) * REFERENCE.asymmetry[column]
    means = [centre + np.where(owner, a, b) * REFERENCE.difference[column] for a in (-0.5, 0.5) for b in (-0.5, 0.5)]
    return np.mean([multivariate_normal(mean, covariance).pdf(np.log(readings.value)) for mean in means])


def test_each_fragments_factor_is_the_ratio_of_two_joint_densities(monkeypatch):
    monkeypatch.setattr(evidence, "DEGREES_OF_FREEDOM", 1e8)
    readings = Readings.from_table(KEYS, BONES)
    found = evidence.weigh_stranger_evidence(REFERENCE, readings)
    one = density(readings, 0 * readings.key, 1)
    expected = [density(readings, 1 * (readings.fragment == fragment), 1) / one for fragment in found.fragment]
    assert len(expected) == 5
    assert found.log_factor == pytest.approx(np.log(expected), abs=1e-4)
    assert found.overall() == pytest.approx([np.log(np.mean(expected))], abs=1e-4)


def test_a_batch_gives_what_each_person_gives_alone():
    chance = np.random.default_rng(0)
    values = BONES * chance.normal(1, 0.02, (30, 2, 5))
    values[chance.random(values.shape) < 0.6] = np.nan
    alone = [
        evidence.weigh_stranger_evidence(REFERENCE, Readings.from_table(KEYS, one[None])).overall()[0] for one in values
    ]
    assert np.isinf(alone).any() and np.isfinite(alone).any()
    assert evidence.weigh_stranger_evidence(REFERENCE, Readings.from_table(KEYS, values)).overall() == pytest.approx(
        alone
    )


def test_sorting_scores_a_split_by_the_same_density():
    readings = Readings.from_table(KEYS, BONES)
    lot = np.unique(readings.fragment, return_inverse=True)[1]
    likelihood = JointLikelihood.from_readings([(REFERENCE, readings.regrouped(lot, 5))], [""] * 5)
    inside, outside = np.array([[[1.0], [0]]]), np.array([[[1.0, 1, 1, 0, 1], [0, 0, 0, 0, 0]]])
    (scores,) = likelihood.score_moves(likelihood.build_prior(np.zeros((1, 5))), np.array([3]), inside, outside)
    expected = density(readings, 1 * (lot == 3), 0) / density(readings, 0 * lot, 0)
    assert scores[0, 1] + scores[1, 0] - scores[0, 0] - scores[1, 1] == pytest.approx(np.log(expected), abs=0.02)
