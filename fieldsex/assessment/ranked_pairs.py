"""Rank each bone's likeliest partners from the other side, within a burial or across a site."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import exp, log
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from fieldsex.anatomy import ELEMENT_ORDER, ELEMENTS
from fieldsex.assessment.batch import exclude_from_scoring
from fieldsex.assessment.screening import screen_values
from fieldsex.assessment.settings import load_references
from fieldsex.assessment.value_table import tabulate_pieces
from fieldsex.commingling.individuals import assign_many
from fieldsex.commingling.mni import Piece
from fieldsex.commingling.pairs import find_partners
from fieldsex.commingling.skeleton_reference import build_skeleton_reference
from fieldsex.messages.flag_sentences import describe_bayes_factor
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import SIDE_NUMBER, UNSIDED, Ints, Readings
from fieldsex.parsing.ages import ANY_AGE, age_span
from fieldsex.progress import Progress, pause_garbage_collection
from fieldsex.records.burial import Burial, Fragment


class Pair(NamedTuple):
    """A bone and one of its possible partners."""

    burial: Burial
    fragment: Fragment
    partner_burial: Burial
    partner: Fragment
    rank: int  # among this fragment's partners, from 1
    bayes_factor: float  # how many times likelier the sizes are from one person than from two of that site

    @property
    def verdict(self) -> str:
        log_factor = log(self.bayes_factor)
        return (
            f"{describe_bayes_factor(abs(log_factor))} likelier from {'one person' if log_factor > 0 else 'two people'}"
        )


class _Bone(NamedTuple):
    burial_number: int
    burial: Burial
    piece: Piece


@pause_garbage_collection()
def rank_pairs(
    burials: Iterable[Burial],
    fragment: Fragment | None = None,
    *,
    among: Iterable[Burial] = (),
    top: int = 3,
    within_burials: bool = False,
    progress: Progress = None,
) -> list[Pair]:
    """The `top` partners of `fragment`, or of every left or unsided bone of `burials`.

    They are sought in `burials` and in `among`, whose bones are partners only; the right bones of `burials` are then
    ranked too. Two bones are compared if they share a site, a measurement and a condition, and are not assigned to
    two individuals of one burial. With `within_burials`, they must also share a burial.
    """
    own = list(burials)
    own_by_label = defaultdict(list)
    for burial in own:
        own_by_label[burial.label].append(burial)
    others = [burial for burial in among if not any(burial is same for same in own_by_label[burial.label])]
    bones: dict[tuple[str, str], list[_Bone]] = defaultdict(list)  # by site and element
    for number, (burial, assignment) in enumerate(assign_many(own + others)):
        for piece in (*(piece for person in assignment.people for piece in person.pieces), *assignment.strays):
            if ELEMENTS[piece.element].paired and piece.is_measured:
                bones[burial.site.code, piece.element].append(_Bone(number, burial, piece))

    # Two fragments can be equal, so the very object is preferred. A copy of it is found by its value.
    is_present = any(other is fragment for burial in own for other in burial.fragments)

    def needs_partner(bone: _Bone) -> bool:
        if not fragment:
            return bone.burial_number < len(own) and (bone.piece.side != "right" or bool(others))
        return any(other is fragment if is_present else other == fragment for other in bone.piece.fragments)

    found: list[tuple[int, Pair]] = []
    for done, (site, element) in enumerate(sorted(bones, key=lambda key: (key[0], ELEMENT_ORDER[key[1]])), 1):
        alike = bones[site, element]
        found += _rank_partners(alike, np.flatnonzero([needs_partner(bone) for bone in alike]), top, within_burials)
        if progress:
            progress(done, len(bones))
    return [pair for _, pair in (sorted(found, key=itemgetter(0)) if within_burials else found)]


def read_pieces(
    burials: Sequence[Burial], pieces: Sequence[Piece], using: Sequence[Reference]
) -> list[tuple[Reference, Readings]]:
    """Return a reference and the usable values for each condition that has any. Each piece is read as a person.

    `pieces[i]` is from `burials[i]`.
    """
    groups = [
        [exclude_from_scoring(piece) if _has_unreadable_age(burial, piece) else piece]
        for burial, piece in zip(burials, pieces, strict=True)
    ]
    measured = []
    for condition, readings in screen_values(burials, *tabulate_pieces(burials, groups)).sizes.items():
        reference = build_skeleton_reference([one for one in using if one.condition == condition], readings)
        measured.append((reference, reference.covered(readings)))
    return [(reference, readings) for reference, readings in measured if len(readings.key)]


def _has_unreadable_age(burial: Burial, piece: Piece) -> bool:
    if piece.age != ANY_AGE:
        return False
    ages = {individual.label: individual.age for individual in burial.individuals}
    return any(age_span(own.age or ages.get(own.individual, "")) is None for own in piece.fragments)


def _rank_partners(bones: Sequence[_Bone], seekers: Ints, top: int, within_burials: bool) -> Iterator[tuple[int, Pair]]:
    """Rank the partners of the `seekers`, which are places among these bones of one site and element.

    Each pair comes with the number of its seeker's burial.
    """
    burial_numbers, burials, pieces = zip(*bones, strict=True)
    side = np.array([SIDE_NUMBER[piece.side] for piece in pieces])
    if not len(seekers) or len(bones) == 1:
        return
    allowed = (side[seekers, None] != side) | (side == UNSIDED)
    allowed[np.arange(len(seekers)), seekers] = False
    grave = np.array(burial_numbers)
    label = np.unique(["", *(piece.individual for piece in pieces)], return_inverse=True)[1][1:]
    named = (label[seekers, None] > 0) & (label > 0)
    allowed &= ~(named & (grave[seekers, None] == grave) & (label[seekers, None] != label))
    if within_burials:
        allowed &= grave[seekers, None] == grave
    for reference, readings in read_pieces(burials, pieces, load_references()):
        for bone, others, factors in find_partners(reference, readings, seekers, allowed):
            for rank, (other, log_factor) in enumerate(zip(others[:top].tolist(), factors, strict=False), 1):
                own, theirs = pieces[bone].fragments[0], pieces[other].fragments[0]
                factor = exp(min(max(log_factor, -200), 200))
                yield burial_numbers[bone], Pair(burials[bone], own, burials[other], theirs, rank, factor)
