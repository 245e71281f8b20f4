"""Ranked left-right partners, within a burial or across a site."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import exp
from typing import NamedTuple

import numpy as np

from fieldsex.anatomy import ELEMENT_ORDER, ELEMENTS
from fieldsex.assessment.screening import screen
from fieldsex.assessment.settings import load_references
from fieldsex.commingling.individuals import assign_individuals
from fieldsex.commingling.mismatch import describe_bayes_factor
from fieldsex.commingling.mni import Piece
from fieldsex.commingling.pairs import find_partners
from fieldsex.commingling.skeleton_reference import build_skeleton_reference
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import SIDE_NUMBER, UNSIDED, Ints, Readings
from fieldsex.parsing.ages import ANY_AGE, NON_ADULT, age_span
from fieldsex.records.burial import SCORED_CONDITIONS, Burial, Fragment


class Pair(NamedTuple):
    burial: Burial
    fragment: Fragment
    partner_burial: Burial
    partner: Fragment
    rank: int  # among this fragment's partners, from 1
    bayes_factor: float  # how many times likelier the sizes are from one person than from two of that site

    @property
    def verdict(self) -> str:
        log_factor = float(np.log(self.bayes_factor))
        return (
            f"{describe_bayes_factor(abs(log_factor))} likelier from {'one person' if log_factor > 0 else 'two people'}"
        )


def rank_pairs(
    burials: Iterable[Burial], fragment: Fragment | None = None, *, among: Iterable[Burial] = (), top: int = 3
) -> list[Pair]:
    """The `top` partners of `fragment`, or of every left or unsided bone of `burials`.

    They are sought in `burials` and in `among`, whose bones are partners only; the right bones of `burials` are then
    ranked too. Two bones are compared if they share a site, a measurement and a condition, and are not assigned to
    two individuals of one burial.
    """
    kinds: dict[tuple[str, str], list[tuple[Burial, Piece]]] = defaultdict(list)
    own = {id(burial): burial for burial in burials}
    everywhere = own | {id(burial): burial for burial in among}
    for burial in everywhere.values():
        parting = assign_individuals(burial)
        for piece in (*(piece for person in parting.people for piece in person.pieces), *parting.strays):
            if ELEMENTS[piece.element].paired and piece.is_measured:
                kinds[burial.site.code, piece.element].append((burial, piece))
    ordered = sorted(kinds.items(), key=lambda item: (item[0][0], ELEMENT_ORDER[item[0][1]]))

    def seeks(burial: Burial, piece: Piece) -> bool:
        if fragment:
            return any(other is fragment for other in piece.fragments) if present else fragment in piece.fragments
        return id(burial) in own and (piece.side != "right" or len(everywhere) > len(own))

    present = any(other is fragment for burial in own.values() for other in burial.fragments)
    return [pair for _, bones in ordered for pair in _ranked(bones, np.flatnonzero([seeks(*b) for b in bones]), top)]


def scored(
    burials: Sequence[Burial], found: Sequence[Piece], using: Sequence[Reference]
) -> list[tuple[Reference, Readings]]:
    """For each condition that has any, the usable values of `found[i]` from `burials[i]`, each piece as a person."""
    groups = [
        [piece._replace(age=NON_ADULT) if _age_unreadable(burial, piece) else piece]
        for burial, piece in zip(burials, found, strict=True)
    ]
    screened, measured = screen(burials, groups), []
    for condition in SCORED_CONDITIONS:
        readings = screened.of(condition)
        if len(readings.key):
            reference = build_skeleton_reference([one for one in using if one.condition == condition], readings)
            measured.append((reference, reference.covered(readings)))
    return [(reference, readings) for reference, readings in measured if len(readings.key)]


def _age_unreadable(burial: Burial, piece: Piece) -> bool:
    ages = {individual.label: individual.age for individual in burial.individuals}
    unknown = piece.age == ANY_AGE
    return unknown and any(age_span(own.age or ages.get(own.individual, "")) is None for own in piece.fragments)


def _ranked(bones: Sequence[tuple[Burial, Piece]], seekers: Ints, top: int) -> Iterator[Pair]:
    burials, found = zip(*bones, strict=True)
    side = np.array([SIDE_NUMBER[piece.side] for piece in found])
    if not len(seekers) or len(bones) == 1:
        return
    allowed = (side[seekers, None] != side) | (side == UNSIDED)
    allowed[np.arange(len(seekers)), seekers] = False
    grave = np.unique([id(burial) for burial in burials], return_inverse=True)[1]
    label = np.unique(["", *(piece.individual for piece in found)], return_inverse=True)[1][1:]
    named = (label[seekers, None] > 0) & (label > 0)
    allowed &= ~(named & (grave[seekers, None] == grave) & (label[seekers, None] != label))
    for reference, readings in scored(burials, found, load_references()):
        for bone, others, factors in find_partners(reference, readings, seekers, allowed):
            for rank, (other, factor) in enumerate(zip(others[:top], factors, strict=False), 1):
                own, theirs = found[bone].fragments[0], found[other].fragments[0]
                yield Pair(burials[bone], own, burials[other], theirs, rank, exp(np.clip(factor, -200, 200)))
