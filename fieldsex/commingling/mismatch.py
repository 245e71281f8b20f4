"""Find fragments whose size fits a second person better than the rest of the skeleton."""

from collections.abc import Sequence
from math import exp, log
from typing import NamedTuple

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.commingling.bayes_factor import StrangerEvidence, weigh_stranger_evidence
from fieldsex.commingling.skeleton_reference import build_skeleton_reference
from fieldsex.commingling.thresholds import exceeds_threshold, load_thresholds
from fieldsex.messages import Message, flag_sentences
from fieldsex.messages.flag_kinds import PAIR_MISMATCH, SIZE_MISMATCH, FlagKind
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import MEASUREMENT_KEYS, Floats, Ints, Readings

CLOSE_LOG_FACTOR = log(3)  # a second suspect within this of the first cannot be told from it
_AT_ONCE = 5000  # people, which bounds the memory


class Mismatch(NamedTuple):
    """One person's most suspect fragment. Fragments are numbered as in the readings."""

    person: int
    kind: FlagKind
    fragments: tuple[int, ...]  # the suspect, then its other side or the only other fragment
    reason: Message
    strength: Message
    either_may_be: bool  # the second of `fragments` is as suspect as the first
    rival: int | None  # a further fragment that is nearly as suspect


def find_mismatches(readings: Readings, references: Sequence[Reference]) -> list[Mismatch]:
    """Return at most one mismatch for each person. Of the condition's `references`, the calliper one is first."""
    reference = build_skeleton_reference(references, readings)
    return [
        mismatch._replace(person=first + mismatch.person)
        for first, some in readings.split(_AT_ONCE)
        for mismatch in _find_some_mismatches(reference, reference.covered(some))
    ]


def _find_some_mismatches(reference: Reference, readings: Readings) -> list[Mismatch]:
    evidence = weigh_stranger_evidence(reference, readings)
    people = np.flatnonzero(exceeds_threshold(evidence, load_thresholds(reference.condition)))
    if not len(people):
        return []

    suspects = _rank_suspects(evidence, people)
    own = _find_rows(readings, people, [ranked[0] for ranked in suspects])
    partner = [_find_partner_rows(readings, rows) for rows in own]
    pairs = [np.r_[rows, other] if len(other) else other for rows, other in zip(own, partner, strict=True)]
    pair = np.repeat(np.arange(len(pairs)), [len(rows) for rows in pairs])
    unlike = (
        weigh_stranger_evidence(reference, readings.where(np.concatenate(pairs)).regrouped(pair, len(pairs))).overall()
        > 0
    )

    found, counts, overall = [], evidence.counts(), evidence.overall()
    for person, ranked, rows, other, differ in zip(people.tolist(), suspects, own, partner, unlike, strict=True):
        if differ:
            fragments: tuple[int, ...] = (ranked[0], int(readings.fragment[other[0]]))
            why = _explain_pair(reference, readings, rows, other)
        else:
            fragments = ranked if counts[person] == 2 else ranked[:1]
            why = _explain_size(reference, readings, rows, evidence.excess[rows])
        rival = next((fragment for fragment in ranked if fragment not in fragments), None)
        strength = flag_sentences.strength_of_mismatch(float(overall[person]), reference.condition == "calcined")
        kind, either_may_be = PAIR_MISMATCH if differ else SIZE_MISMATCH, ranked == fragments and len(ranked) > 1
        found.append(Mismatch(person, kind, fragments, why, strength, either_may_be, rival))
    return found


def _rank_suspects(evidence: StrangerEvidence, people: Ints) -> list[tuple[int, ...]]:
    """Return each person's most suspect fragment, with the next if it comes close or is the only other one."""
    own = np.flatnonzero(np.isin(evidence.person, people))
    order = own[np.lexsort((-evidence.log_factor[own].round(9), evidence.person[own]))]
    first = np.searchsorted(evidence.person[own], people)
    best, second = order[first], order[first + 1]
    close = (evidence.log_factor[best] - evidence.log_factor[second] < CLOSE_LOG_FACTOR) | (
        evidence.counts()[people] == 2
    )
    ranked = np.stack([evidence.fragment[best], evidence.fragment[second]], axis=1).tolist()
    return [tuple(two if is_close else two[:1]) for two, is_close in zip(ranked, close.tolist(), strict=True)]


def _find_rows(readings: Readings, people: Ints, fragments: Sequence[int]) -> list[Ints]:
    """Return the rows of one fragment of each of these people."""
    starts, ends = np.searchsorted(readings.person, [people, people + 1])
    spans = zip(starts, ends, fragments, strict=True)
    return [start + np.flatnonzero(readings.fragment[start:end] == fragment) for start, end, fragment in spans]


def _find_partner_rows(readings: Readings, rows: Ints) -> Ints:
    """Return the rows of the person's other fragment that shares the most measurements with these, if any does."""
    person = readings.person[rows[0]]
    others = np.arange(*np.searchsorted(readings.person, [person, person + 1]))
    others = others[readings.fragment[others] != readings.fragment[rows[0]]]
    sharing = readings.fragment[others][(readings.key[others, None] == readings.key[rows]).any(axis=1)].tolist()
    return others[readings.fragment[others] == max(sharing, key=sharing.count)] if sharing else others[:0]


def _explain_pair(reference: Reference, readings: Readings, rows: Ints, other: Ints) -> Message:
    """Name the measurement in which two sides differ most."""
    keys, here, there = np.intersect1d(readings.key[rows], readings.key[other], return_indices=True)
    mine, theirs = readings.value[rows[here]], readings.value[other[there]]
    column = reference.columns[keys]
    usual = np.abs(reference.asymmetry[column]) + 2 * np.sqrt(2 * reference.side[column, column])
    worst = np.argmax(np.abs(np.log(mine / theirs)) / usual)
    measure = MEASUREMENT_TYPES[MEASUREMENT_KEYS[keys[worst]]]
    values = float(mine[worst]), float(theirs[worst])
    if abs(log(values[0] / values[1])) < usual[worst]:
        return flag_sentences.sides_differ_slightly(measure.name, values, measure.unit)
    return flag_sentences.sides_differ(measure.name, values, measure.unit, float(usual[worst] * values[1]))


def _explain_size(reference: Reference, readings: Readings, rows: Ints, excess: Floats) -> Message:
    """Name the measurement that lies furthest from what the rest of the skeleton predicts."""
    column = reference.columns[readings.key[rows]]
    worst = np.argmax(np.abs(excess) / np.sqrt(reference.within[column, column]))
    measure, value = MEASUREMENT_TYPES[MEASUREMENT_KEYS[readings.key[rows[worst]]]], readings.value[rows[worst]]
    return flag_sentences.size_differs(measure.name, float(value), measure.unit, float(value / exp(excess[worst])))
