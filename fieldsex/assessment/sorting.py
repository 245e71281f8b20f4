"""A proposed split of a burial into individuals."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from fieldsex.assessment.explanation import find_curve
from fieldsex.assessment.maturity import outgrown_flags
from fieldsex.assessment.note_flags import IMPLIED_CONDITION
from fieldsex.assessment.ranked_pairs import scored
from fieldsex.assessment.settings import load_references
from fieldsex.commingling.constraints import BoneGroup, count_landmark_use
from fieldsex.commingling.individuals import assign_individuals
from fieldsex.commingling.mni import Piece, build_pieces, count_minimum_number, list_fragments
from fieldsex.commingling.proposal import propose_split
from fieldsex.formatting import format_count
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Bools, Floats, Ints
from fieldsex.parsing.ages import ADULT, ANY_AGE, Span, age_span, format_age_classes, overlap
from fieldsex.records.burial import SCORED_STATUSES, Burial, Fragment, Individual, natural_order
from fieldsex.results import MIXED, Assessment

SURE_ENOUGH = 2 / 3  # above this, no two placings can break a rule together
DECIDED = 0.9  # for an unmeasured piece, which only the rules can make that probable
SIGNS = ("age_conflict", "condition_conflict", "pair_mismatch", "size_mismatch")  # flags of a second person
GROWN: Span = (ADULT[0] - 1, ADULT[1])  # who can have a bone of adult size


class Placement(NamedTuple):
    fragment: Fragment
    individual: str  # blank where the data cannot say, and for a stray
    probability: float  # that it is that individual's; where blank, that it is the likeliest one's (0 for a stray)


@dataclass(frozen=True)
class Sorting:
    burial: Burial
    placements: tuple[Placement, ...]  # in the order of the burial's fragments
    individuals: tuple[str, ...]
    likeliest: tuple[str, ...]  # for each placement, however unsure; blank for a stray, and where nothing leans
    notes: tuple[str, ...] = ()
    age: str = ""  # of the new individuals and of bone left over, where the whole burial is a non-adult's

    def applied(self) -> Burial:
        """The burial with these assignments made, and a record for each new individual."""
        recorded = {individual.label for individual in self.burial.individuals}
        new = tuple(Individual(label, self.age) for label in self.individuals if label not in recorded)
        aged = {individual.label for individual in self.burial.individuals + new if individual.age}
        fragments = []
        for fragment, label, _ in self.placements:
            # A non-adult's bone that lost its age here would be sexed as an adult's.
            age = fragment.age or ("" if fragment.stray or fragment.species or label in aged else self.age)
            fragments.append(replace(fragment, individual=label or fragment.individual, age=age))
        return replace(self.burial, fragments=tuple(fragments), individuals=self.burial.individuals + new)


def needs_sorting(assessment: Assessment) -> bool:
    """Whether anything points to a second person whose bones have not yet been told apart."""
    burial, people = assessment.burial, assessment.estimates
    loose = [one for one in burial.fragments if not (one.individual or one.stray or one.species)]
    several = (
        len(people) > 1
        or (burial.rite == "disarticulated" and len(loose) > 1)
        or any(flag.kind in SIGNS and flag.subject != IMPLIED_CONDITION for flag in assessment.open_flags)
    )
    return (several and bool(loose)) or any(person.sex == MIXED for person in people)


def sort_burial(burial: Burial, *, using: Sequence[Reference] = ()) -> Sorting:
    """The most probable split among the fewest people that the evidence needs. What is already assigned stays so.

    `using` replaces the shipped references, to check the method on people whom it has not seen.
    """
    copies = tuple(map(copy, burial.fragments))  # so that each is known by its identity, even if two are one object
    found, records, young = _to_sort(replace(burial, fragments=copies))
    measured = scored([burial] * len(found), found, using or load_references())
    values = sum((readings.counts() for _, readings in measured), np.zeros(len(found), dtype=np.intp))
    lots, lot_of = _lots(burial, found, values > 0, records)
    animal_note = ["Animal bone is not sorted."] if any(fragment.species for fragment in copies) else []
    if not lots:
        strays = tuple(Placement(stray, "", 0.0) for stray in burial.fragments)
        return Sorting(burial, strays, (), ("",) * len(copies), ("It has no fragment to sort.", *animal_note))
    measured = [(reference, rows.regrouped(lot_of[rows.person], len(lots))) for reference, rows in measured]
    probability, needed, people = propose_split(burial, lots, measured)

    sure = probability.max(axis=1) > [SURE_ENOUGH if lot.measured else DECIDED for lot in lots]
    if burial.rite == "disarticulated":  # sizeless pieces share a lot to save work, which does not make them one person
        sure &= [bool(lot.label) or len(lot.pieces) == 1 for lot in lots]
    labels = _labels(lots, probability, sure, people)
    leaning = sure | [bool(lot.measured) for lot in lots]  # with no size, the likeliest is only sampling noise
    likeliest = np.where(leaning, probability.argmax(axis=1), -1).tolist()
    best = {
        id(fragment): (fragment.individual or labels.get(person, ""), float(chances.max()), placed)
        for lot, person, chances, placed in zip(lots, likeliest, probability, sure, strict=True)
        for fragment in list_fragments(lot.pieces)
    }
    answers = [best.get(id(fragment), ("", 0.0, False)) for fragment in copies]
    return Sorting(
        burial,
        tuple(
            Placement(fragment, label if placed else "", p)
            for fragment, (label, p, placed) in zip(burial.fragments, answers, strict=True)
        ),
        tuple(sorted(labels.values(), key=natural_order)),
        tuple(label for label, _, _ in answers),
        (*_notes(lots, records, len(labels), needed), *_unplaced(list(compress(lots, ~leaning))), *animal_note),
        format_age_classes(young),
    )


def _to_sort(burial: Burial) -> tuple[list[Piece], list[Individual], Span]:
    """The pieces but for strays, the individuals known so far, and the age of all where that is a non-adult's."""
    found = sorted((piece for piece in build_pieces(burial) if not piece.is_stray), key=_content)
    records = {f.individual: Individual(f.individual) for f in list_fragments(found) if f.individual}
    records |= {individual.label: individual for individual in burial.individuals}
    ages = [age_span(record.age) or ANY_AGE for record in records.values()]
    common = overlap([*ages, *(piece.age for piece in found)])
    pooled = len(records) <= 1 and burial.rite != "disarticulated"
    young = common if pooled and common and common != ADULT else ANY_AGE
    if any(outgrown_flags(burial, [piece._replace(age=young) for piece in found if piece.age == ANY_AGE])):
        # An adult is there too, so the child's age holds only for the small bones.
        found = [piece._replace(age=young) if _is_small(burial, piece) else piece for piece in found]
        young = ANY_AGE
    elif young != ANY_AGE:
        found = [piece._replace(age=young) for piece in found]
    if common and len(records) == 1:  # a bone set apart as a second individual's implies a first
        records = {
            person.label: Individual(person.label) for person in assign_individuals(burial).people if person.label
        } | records
    return found, [records[label] for label in sorted(records, key=natural_order)], young


def _is_small(burial: Burial, piece: Piece) -> bool:
    """Whether it has values to judge by, and all lie below the usual range of adults."""
    below = [
        take.value < usual.low
        for fragment in piece.fragments
        for take in fragment.measurements
        if take.value
        and take.status in SCORED_STATUSES
        and (usual := find_curve(take.key, burial.condition_of(fragment)))
    ]
    return bool(below) and all(below)


def _content(piece: Piece) -> tuple[object, ...]:
    """An order that owes nothing to the order of entry. Like bones run from large to small, which starts them well."""
    values = sorted((take.key, -(take.value or 0)) for fragment in piece.fragments for take in fragment.measurements)
    names = sorted((natural_order(f.number), f.condition, f.individual, f.source, f.id) for f in piece.fragments)
    return piece.element, piece.side, sorted(piece.landmarks), values, piece.age, names


def _lots(
    burial: Burial, found: Sequence[Piece], measured: Bools, records: Sequence[Individual]
) -> tuple[list[BoneGroup], Ints]:
    """The lots, recorded individuals first, and each piece's lot. Pieces that nothing tells apart share one."""
    stock = count_landmark_use(found)
    members: dict[object, list[int]] = defaultdict(list, {record.label: [] for record in records})
    for at, piece in enumerate(found):
        idle = not measured[at] and all(stock[landmark] <= 2 for landmark in count_landmark_use([piece]))
        alike = piece.age, frozenset(map(burial.condition_of, piece.fragments))
        members[piece.individual or (alike if idle else at)].append(at)

    lots, lot_of = [], np.zeros(len(found), dtype=np.intp)
    for number, places in enumerate(members.values()):
        record = records[number] if number < len(records) else Individual("")
        own, lot_of[places] = tuple(found[at] for at in places), number
        age = overlap([age_span(record.age) or ANY_AGE, *(piece.age for piece in own)]) or ANY_AGE
        size = int(measured[places].sum())
        conditions = frozenset(map(burial.condition_of, list_fragments(own)))
        age = GROWN if size and age == ANY_AGE else age
        lots.append(BoneGroup(own, age, conditions, size, record.label, record.known_sex))
    return lots, lot_of


def _labels(lots: Sequence[BoneGroup], probability: Floats, sure: Bools, people: int) -> dict[int, str]:
    """A label for each person proposed. The best represented comes first, and takes a record that could be anyone's."""
    owners = np.where(sure, probability.argmax(axis=1), -1)

    def rank(person: int) -> tuple[object, ...]:
        own = [f for lot in compress(lots, owners == person) for f in list_fragments(lot.pieces)]
        first = min((natural_order(fragment.place) for fragment in own), default=())
        return -len(own), -round(bone[person]), first

    bone = np.array([lot.measured for lot in lots]) @ probability
    waiting, labels = sorted(range(probability.shape[1]), key=rank), {}
    for at in sorted((at for at, lot in enumerate(lots) if lot.label), key=lambda at: not lots[at].pieces):
        fit = probability[at, waiting]
        labels[waiting.pop(int(np.argmax(fit >= fit.max() / 2)))] = lots[at].label
    fresh = (str(number) for number in count(1) if str(number) not in labels.values())
    for person in waiting:
        if len(labels) < people or person in owners:
            labels[person] = next(fresh)
    return labels


def _notes(lots: Sequence[BoneGroup], records: Sequence[Individual], people: int, needed: int) -> Iterator[str]:
    if people == 1 and count_minimum_number([piece for lot in lots for piece in lot.pieces])[0] == 1:
        yield "None of the sorted bones calls for a second person, though one of the same build cannot be ruled out."
    if people > needed:
        yield (
            f"Landmarks, ages and conditions need {needed}; it is the sizes that point to {people} people. "
            "That can be a false alarm, and accepting it raises the MNI."
        )
    for lot, record in zip(lots, records, strict=False):
        if count_minimum_number(lot.pieces)[0] > 1:
            yield f"The bones assigned to individual {lot.label} cannot be one person's. Unassign some, and sort again."
        if people > 1 and not lot.pieces and (record.known_sex or record.morphology or record.conclusion):
            yield f"Individual {lot.label} has a sex on record but had no bones assigned: check that these are theirs."


def _unplaced(lots: Sequence[BoneGroup]) -> Iterator[str]:
    if left := sum(len(list_fragments(lot.pieces)) for lot in lots):
        yield (
            f"No size can place {format_count(left, 'fragment')}: sorting uses adults' exact, plausible measurements of "
            "unburnt or calcined bone."
        )
