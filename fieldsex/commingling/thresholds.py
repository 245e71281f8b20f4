"""How strong the evidence must be for a statistical flag.

One person's bones give high Bayes factors more often in some burials than in others, so the threshold follows the
number of fragments and the kind of comparison.
"""

import json
from functools import cache

import numpy as np

from fieldsex.commingling.bayes_factor import StrangerEvidence
from fieldsex.methods.cards import read_model_file
from fieldsex.methods.readings import Bools, Floats, Ints

THRESHOLDS_CARD, THRESHOLDS_FILE = "commingling", "commingling.json"
FRAGMENT_COUNTS = (2, 3, 4, 5, 6, 8, 11, 15, 20)  # between these a threshold is interpolated
INFORMATION = (0.4, 0.8)  # nats: bones that predict one another poorly, fairly or well
COMPARISON_KINDS = 3 * (len(INFORMATION) + 1)


def classify_comparisons(evidence: StrangerEvidence) -> Ints:
    """Return each person's kind of comparison: how well the bones predict one another, and whether any is paired."""
    return 3 * np.digitize(-evidence.log_mean(-evidence.information), INFORMATION) + evidence.paired


def exceeds_threshold(evidence: StrangerEvidence, thresholds: Floats) -> Bools:
    """Say who gets a flag. `thresholds` (COMPARISON_KINDS, FRAGMENT_COUNTS) are log Bayes factors."""
    overall, counts = evidence.overall(), evidence.counts()
    exceeds = overall > thresholds.min()  # so far, only those who might
    if exceeds.any():
        by_kind = [np.interp(counts[exceeds], FRAGMENT_COUNTS, row) for row in thresholds]
        exceeds[exceeds] = overall[exceeds] > np.choose(classify_comparisons(evidence)[exceeds], by_kind)
    return exceeds


@cache
def load_thresholds(condition: str) -> Floats:
    """Read the shipped thresholds for bone in this condition."""
    return np.array(json.loads(read_model_file(THRESHOLDS_CARD, THRESHOLDS_FILE))[condition])
