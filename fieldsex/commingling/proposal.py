"""How many people a set of lots needs, and each lot's probability of being each one's."""

from collections.abc import Sequence
from math import ceil, log

import numpy as np

from fieldsex.commingling.bayes_factor import weigh_stranger_evidence
from fieldsex.commingling.constraints import BoneGroup, Constraints
from fieldsex.commingling.gibbs_sampler import Sampler
from fieldsex.commingling.likelihood import Likeness
from fieldsex.errors import FieldsexError
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Bools, Floats, Ints, Readings
from fieldsex.records.burial import Burial

MAX_PEOPLE = 50
MAX_LOTS = 1000
ANOTHER_PERSON = 3  # the Bayes factor, for each person already counted, at which sizes alone call for one more
MOST_BY_SIZE = 3  # people added in that way
UNCOUNTED = 0.25  # where landmarks tend to undercount, room is left for this share more people


def propose_split(
    burial: Burial, lots: Sequence[BoneGroup], measured: Sequence[tuple[Reference, Readings]]
) -> tuple[Floats, int, int]:
    """The probabilities (lots, people), how many of those people the certain rules need, and how many with sizes too.

    `measured` has one entry for each condition, in which each lot is a person.
    """
    if len(lots) > MAX_LOTS:
        raise _too_large(burial, f"{len(lots):,} fragments to place", MAX_LOTS)
    rules = Constraints.of(lots)
    split = rules.first_split(lots)
    needed = int(split.max()) + 1
    if needed > MAX_PEOPLE:
        raise _too_large(burial, f"the bones of at least {needed} people", MAX_PEOPLE)
    likeness = Likeness.of(measured, [lot.sex for lot in lots])
    crowded_urn = needed > 2 and any("calcined" in lot.conditions for lot in lots)
    room = ceil(UNCOUNTED * needed) if burial.rite == "disarticulated" or crowded_urn else 0
    loose = np.array([not lot.label for lot in lots])
    for people in range(needed + room, needed + room + MOST_BY_SIZE + 1):
        sampler = Sampler(lots, rules, likeness, split, people)
        split = sampler.settle() if people > 1 else split
        if _strangeness(measured, split, loose) < log(ANOTHER_PERSON * people):
            break
    return sampler.probabilities() if people > 1 else np.ones((len(lots), 1)), needed, people - room


def _strangeness(measured: Sequence[tuple[Reference, Readings]], split: Ints, loose: Bools) -> float:
    """The greatest log Bayes factor for a stranger among any one person's unassigned bones."""
    found = [-np.inf]
    for reference, readings in measured:
        evidence = weigh_stranger_evidence(reference, readings.regrouped(split[readings.person], int(split.max()) + 1))
        free = np.isin(evidence.fragment, readings.fragment[loose[readings.person]])
        found.append(evidence.log_mean(np.where(free, evidence.log_factor, -np.inf)).max())
    return max(found)


def _too_large(burial: Burial, what: str, limit: int) -> FieldsexError:
    return FieldsexError(
        f"Burial {burial.label} has {what}, and sorting takes at most {limit:,}.",
        "Divide it by spit or by area, or rank its left-right pairs with `fieldsex sort --across`.",
    )
