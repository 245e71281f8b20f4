"""How strong the evidence must be for a statistical flag.

One person's bones give high Bayes factors more often in some burials than in others, so the threshold follows the
number of fragments and the kind of comparison.
"""

import json
from functools import cache

import numpy as np

from fieldsex.cards import read_model_file
from fieldsex.commingling.evidence import Evidence
from fieldsex.readings import Bools, Floats, Ints

CARD, FILE = "commingling", "commingling.json"
FRAGMENTS = (2, 3, 4, 5, 6, 8, 11, 15, 20)  # between these a threshold is interpolated
INFORMATION = (0.4, 0.8)  # nats: bones that predict one another poorly, fairly or well
KINDS = 3 * (len(INFORMATION) + 1)


def kinds(evidence: Evidence) -> Ints:
    """For each person: how well the fragments predict one another, and whether any has its other side there."""
    return 3 * np.digitize(-evidence.log_mean(-evidence.information), INFORMATION) + evidence.paired


def flagged(evidence: Evidence, thresholds: Floats) -> Bools:
    """For each person. `thresholds` (KINDS, FRAGMENTS) are log Bayes factors."""
    by_kind = [np.interp(evidence.counts(), FRAGMENTS, row) for row in thresholds]
    return evidence.overall() > np.choose(kinds(evidence), by_kind)


@cache
def shipped_thresholds(condition: str) -> Floats:
    return np.array(json.loads(read_model_file(CARD, FILE))[condition])
