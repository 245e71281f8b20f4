"""The statistical flags: a fragment that fits a second person better than the rest, said in words."""

from collections.abc import Sequence
from math import exp, floor, log, log10
from typing import Literal, NamedTuple

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.commingling.bayes_factor import StrangerEvidence, weigh_stranger_evidence
from fieldsex.commingling.skeleton_reference import build_skeleton_reference
from fieldsex.commingling.thresholds import exceeds_threshold, shipped_thresholds
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import MEASUREMENT_KEYS, Floats, Ints, Readings

CLOSE = log(3)  # a second suspect within this of the first cannot be told from it


class Mismatch(NamedTuple):
    person: int
    kind: Literal["pair_mismatch", "size_mismatch"]
    fragments: tuple[int, ...]  # the suspect, then its other side or the only other fragment
    why: str  # a sentence in which "its" is the suspect's
    strength: str
    rival: int | None  # a further fragment that is nearly as suspect


def find_mismatches(readings: Readings, references: Sequence[Reference]) -> list[Mismatch]:
    """At most one for each person. `references` are those of the readings' condition, the calliper one first."""
    reference = build_skeleton_reference(references, readings)
    readings = reference.covered(readings)
    evidence = weigh_stranger_evidence(reference, readings)
    overall = evidence.overall()
    people = np.flatnonzero(exceeds_threshold(evidence, shipped_thresholds(reference.condition)))
    if not len(people):
        return []

    suspects = _suspects(evidence, people)
    own = _rows(readings, people, [ranked[0] for ranked in suspects])
    partner = [_partner(readings, rows) for rows in own]
    pairs = [np.r_[rows, other] if len(other) else other for rows, other in zip(own, partner, strict=True)]
    pair = np.repeat(np.arange(len(pairs)), [len(rows) for rows in pairs])
    unlike = (
        weigh_stranger_evidence(reference, readings.where(np.concatenate(pairs)).regrouped(pair, len(pairs))).overall()
        > 0
    )

    found, counts = [], evidence.counts()
    for person, ranked, rows, other, differ in zip(people.tolist(), suspects, own, partner, unlike, strict=True):
        if differ:
            fragments: tuple[int, ...] = (ranked[0], int(readings.fragment[other[0]]))
            why = _pair_words(reference, readings, rows, other)
        else:
            fragments = ranked if counts[person] == 2 else ranked[:1]
            why = _size_words(reference, readings, rows, evidence.excess[rows])
        if ranked == fragments and len(ranked) > 1:
            why += " Either of the two may be the stranger."
        kind: Literal["pair_mismatch", "size_mismatch"] = "pair_mismatch" if differ else "size_mismatch"
        rival = next((fragment for fragment in ranked if fragment not in fragments), None)
        found.append(Mismatch(person, kind, fragments, why, _strength(overall[person], reference), rival))
    return found


def describe_bayes_factor(log_factor: float) -> str:
    """A Bayes factor above 1, to the one figure that it deserves: "about 30 times"."""
    if log_factor > log(1000):
        return "over 1,000 times"
    factor = exp(log_factor)
    return "slightly" if factor < 1.5 else f"about {round(factor, -floor(log10(factor))):,.0f} times"


def _suspects(evidence: StrangerEvidence, people: Ints) -> list[tuple[int, ...]]:
    """Each person's most suspect fragment, and the next where it comes close. Of only two, neither can be cleared."""
    order = np.lexsort((-evidence.log_factor.round(9), evidence.person))
    first = np.searchsorted(evidence.person, people)
    best, second = order[first], order[first + 1]
    close = (evidence.log_factor[best] - evidence.log_factor[second] < CLOSE) | (evidence.counts()[people] == 2)
    ranked = np.stack([evidence.fragment[best], evidence.fragment[second]], axis=1).tolist()
    return [tuple(two[: 1 + both]) for two, both in zip(ranked, close.tolist(), strict=True)]


def _rows(readings: Readings, people: Ints, fragments: Sequence[int]) -> list[Ints]:
    starts, ends = np.searchsorted(readings.person, [people, people + 1])
    spans = zip(starts, ends, fragments, strict=True)
    return [start + np.flatnonzero(readings.fragment[start:end] == fragment) for start, end, fragment in spans]


def _partner(readings: Readings, rows: Ints) -> Ints:
    """The rows of the person's other fragment that shares most measurements with these; none if none does."""
    person = readings.person[rows[0]]
    others = np.arange(*np.searchsorted(readings.person, [person, person + 1]))
    others = others[readings.fragment[others] != readings.fragment[rows[0]]]
    sharing = readings.fragment[others][(readings.key[others, None] == readings.key[rows]).any(axis=1)].tolist()
    return others[readings.fragment[others] == max(sharing, key=sharing.count)] if sharing else others[:0]


def _pair_words(reference: Reference, readings: Readings, rows: Ints, other: Ints) -> str:
    keys, here, there = np.intersect1d(readings.key[rows], readings.key[other], return_indices=True)
    mine, theirs = readings.value[rows[here]], readings.value[other[there]]
    column = reference.columns[keys]
    usual = np.abs(reference.asymmetry[column]) + 2 * np.sqrt(2 * reference.side[column, column])
    worst = np.argmax(np.abs(np.log(mine / theirs)) / usual)
    measure = MEASUREMENT_TYPES[MEASUREMENT_KEYS[keys[worst]]]
    values = f"{_amount(mine[worst])} against {_amount(theirs[worst])} {measure.unit}"
    seldom = f"one person's two sides seldom differ by more than {_amount(usual[worst] * theirs[worst])} {measure.unit}"
    if abs(log(mine[worst] / theirs[worst])) < usual[worst]:
        return f"The two differ a little in several ways at once, most in {measure.name}: {values}."
    return f"The two differ most in {measure.name}, {values}; {seldom}."


def _size_words(reference: Reference, readings: Readings, rows: Ints, excess: Floats) -> str:
    column = reference.columns[readings.key[rows]]
    worst = np.argmax(np.abs(excess) / np.sqrt(reference.within[column, column]))
    measure, value = MEASUREMENT_TYPES[MEASUREMENT_KEYS[readings.key[rows[worst]]]], readings.value[rows[worst]]
    expected = value / exp(excess[worst])
    return (
        f"Its {measure.name}, {_amount(value)} {measure.unit}, is {abs(value / expected - 1):.0%} "
        f"{'larger' if value > expected else 'smaller'} than the rest suggests (about {_amount(expected)})."
    )


def _strength(log_factor: float, reference: Reference) -> str:
    basis = " (checked by simulation only)" if reference.condition == "calcined" else ""
    grade = "Strong" if log_factor > log(30) else "Moderate" if log_factor > log(3) else "Weak"
    said = f"{grade} evidence{basis}: such sizes are {describe_bayes_factor(log_factor)} likelier from two people than from one."
    return said if grade == "Strong" else f"{said} About 1 single person in 20 gets such a flag."


def _amount(value: float) -> str:
    return f"{value:.1f}" if value < 100 else f"{value:.0f}"
