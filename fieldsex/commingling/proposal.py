"""Decide how many people a burial's bone groups need, and how probably each group is each person's."""

from collections.abc import Sequence
from math import ceil, log

import numpy as np

from fieldsex.commingling.bayes_factor import weigh_stranger_evidence
from fieldsex.commingling.beam_search import draw_splits
from fieldsex.commingling.constraints import BoneGroup, Constraints
from fieldsex.commingling.gibbs_sampler import Sampler
from fieldsex.commingling.likelihood import JointLikelihood
from fieldsex.commingling.splits import choose_typical_split, compute_probabilities
from fieldsex.errors import FieldsexError
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Bools, Floats, Ints, Readings
from fieldsex.records.burial import Burial

MAX_PEOPLE = 50
MAX_GROUPS = 1000
FACTOR_FOR_ANOTHER_PERSON = 3  # the Bayes factor, per person already counted, at which sizes call for one more
MAX_ADDED_BY_SIZE = 3
UNCOUNTED_SHARE = 0.25  # where landmarks tend to undercount, room is left for this share more people


def propose_split(
    burial: Burial, groups: Sequence[BoneGroup], measured: Sequence[tuple[Reference, Readings]]
) -> tuple[Floats, int, int]:
    """Return the probabilities (groups, people), the people that the constraints need, and those needed with sizes.

    `measured` has a reference and its readings for each condition. Each person in those readings is a bone group.
    """
    if len(groups) > MAX_GROUPS:
        raise _make_size_error(burial, f"{len(groups):,} fragments to place", MAX_GROUPS)
    constraints = Constraints.from_groups(groups)
    split = constraints.find_first_split(groups)
    needed = int(split.max()) + 1
    if needed > MAX_PEOPLE:
        raise _make_size_error(burial, f"the bones of at least {needed} people", MAX_PEOPLE)
    likelihood = JointLikelihood.from_readings(measured, [group.sex for group in groups])
    crowded_urn = needed > 2 and any("calcined" in group.conditions for group in groups)
    room = ceil(UNCOUNTED_SHARE * needed) if burial.rite == "disarticulated" or crowded_urn else 0
    loose = np.array([not group.label for group in groups])
    for people in range(needed + room, needed + room + MAX_ADDED_BY_SIZE + 1):
        samples = split[None] if people == 1 else None
        if people == 2:
            samples = draw_splits(groups, constraints, likelihood, people)
        if samples is None:
            sampler = Sampler(groups, constraints, likelihood, split, people)
            split = sampler.burn_in()
        else:
            split = choose_typical_split(samples, groups, people)
        if _weigh_likeliest_stranger(measured, split, loose) < log(FACTOR_FOR_ANOTHER_PERSON * people):
            break
    samples = sampler.draw_splits() if samples is None else samples
    return compute_probabilities(samples, groups, people), needed, people - room


def _weigh_likeliest_stranger(measured: Sequence[tuple[Reference, Readings]], split: Ints, loose: Bools) -> float:
    """Return the greatest log Bayes factor for a stranger among any one person's unassigned bones."""
    found = [-np.inf]
    for reference, readings in measured:
        evidence = weigh_stranger_evidence(reference, readings.regrouped(split[readings.person], int(split.max()) + 1))
        free = np.isin(evidence.fragment, readings.fragment[loose[readings.person]])
        found.append(evidence.log_mean(np.where(free, evidence.log_factor, -np.inf)).max())
    return max(found)


def _make_size_error(burial: Burial, what: str, limit: int) -> FieldsexError:
    return FieldsexError(
        f"Burial {burial.label} has {what}, and sorting takes at most {limit:,}.",
        "Divide it by spit or by area, or rank its left-right pairs with `fieldsex sort --across`.",
    )
