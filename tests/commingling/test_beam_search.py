from itertools import product
from math import lgamma

import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal

from fieldsex.assessment.ranked_pairs import read_pieces
from fieldsex.assessment.settings import load_references
from fieldsex.commingling.beam_search import draw_splits
from fieldsex.commingling.constraints import BoneGroup, Constraints
from fieldsex.commingling.likelihood import LIKELIHOOD_POWER, JointLikelihood
from fieldsex.commingling.mni import build_pieces
from fieldsex.parsing.ages import ADULT
from tests.builders import bone_with, grave

BURIAL = grave(
    bone_with("left", femur_length=455, femur_head_diameter=46),
    bone_with("left", femur_length=430, femur_head_diameter=43),
    bone_with("right", femur_length=441),
    bone_with("left", tibia_length=366),
    bone_with("left", humerus_length=312, humerus_head_vertical=43.5),
)


def compute_log_weight(likelihood, split, sexes):
    """The log posterior of one split, from the joint normal of all the values, with no filtering."""
    columns = [np.flatnonzero(form.diagonal()[:-2] > 0) for form in likelihood.forms]
    read = [likelihood.read_group(group, own) for group, own in enumerate(columns)]
    group, column = np.repeat(range(len(columns)), list(map(len, columns))), np.concatenate(columns)
    person, among = np.array(split)[group], np.ix_(column, column)
    covariance = likelihood.between[among] + likelihood.within[among] * (person[:, None] == person)
    for number, (_, noise) in enumerate(read):
        covariance[np.ix_(group == number, group == number)] += noise
    values = np.concatenate([values for values, _ in read])
    by_sexes = [
        multivariate_normal(likelihood.difference[column] * sex[person], covariance).logpdf(values)
        + likelihood.known_log_odds @ sex[list(split)]
        for sex in sexes
    ]
    return LIKELIHOOD_POWER * logsumexp(by_sexes) + sum(lgamma(1 + np.sum(person == one)) for one in (0, 1))


@pytest.mark.parametrize("known_sex", ["", "F"])
def test_splits_are_drawn_as_often_as_counting_them_all_says(known_sex):
    pieces = build_pieces(BURIAL)
    ((reference, readings),) = read_pieces([BURIAL] * len(pieces), pieces, load_references())
    counts = readings.counts().tolist()
    groups = [BoneGroup((piece,), ADULT, frozenset(), count) for piece, count in zip(pieces, counts, strict=True)]
    likelihood = JointLikelihood.from_readings([(reference, readings)], ["", "", "", known_sex, ""])
    splits = np.array([(0, 1, *rest) for rest in product((0, 1), repeat=3)])  # two left femora are two people's
    sexes = np.array(list(product((-0.5, 0.5), repeat=2)))
    exact = softmax([compute_log_weight(likelihood, split, sexes) for split in splits]) @ (splits == 0)
    samples = draw_splits(groups, Constraints.from_groups(groups), likelihood, 2)
    assert (samples == samples[:, :1]).mean(axis=0) == pytest.approx(exact, abs=0.01)
