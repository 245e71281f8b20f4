"""Propose how to split a burial's bone into individuals."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from fieldsex.assessment.explanation import find_curve
from fieldsex.assessment.maturity import flag_outgrown_bones
from fieldsex.assessment.ranked_pairs import read_pieces
from fieldsex.assessment.settings import load_references
from fieldsex.commingling.age_clues import has_age_evidence
from fieldsex.commingling.constraints import BoneGroup, count_landmark_use
from fieldsex.commingling.estimated_ages import estimate_piece_age
from fieldsex.commingling.individuals import assign_individuals
from fieldsex.commingling.mni import Piece, build_pieces, count_minimum_number, list_fragments
from fieldsex.commingling.proposal import propose_split
from fieldsex.messages import Message, note_sentences
from fieldsex.methods.normal_model.reference import Reference
from fieldsex.methods.readings import Bools, Floats, Ints
from fieldsex.parsing.ages import ADULT, ANY_AGE, Span, age_span, format_age_classes, overlap
from fieldsex.records.burial import SCORED_STATUSES, Burial, Fragment, Individual, natural_order
from fieldsex.results import MIXED, Assessment

MIN_PROBABILITY_MEASURED = 2 / 3  # above this, no two placings can break a rule together
MIN_PROBABILITY_UNMEASURED = 0.9  # for an unmeasured piece, which only the rules can make that probable
ADULT_SIZED: Span = (ADULT[0] - 1, ADULT[1])  # who can have a bone of adult size


class Placement(NamedTuple):
    """Where sorting puts one fragment."""

    fragment: Fragment
    individual: str  # blank where the data cannot say, and for a stray
    probability: float  # that it is that individual's; where blank, that it is the likeliest one's (0 for a stray)


@dataclass(frozen=True)
class Sorting:
    """A proposed split. It changes nothing until `applied` is saved."""

    burial: Burial
    placements: tuple[Placement, ...]  # in the order of the burial's fragments
    individuals: tuple[str, ...]
    likeliest: tuple[str, ...]  # for each placement, however unsure; blank for a stray, and where nothing leans
    notes: tuple[Message, ...] = ()
    age: str = ""  # of the new individuals and of bone left over, where the whole burial is a non-adult's

    def applied(self) -> Burial:
        """Return the burial with these assignments made, and with a record for each new individual."""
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
    """Say whether anything points to a second person whose bones have not yet been told apart."""
    burial, people = assessment.burial, assessment.estimates
    loose = [one for one in burial.fragments if not (one.individual or one.stray or one.species)]
    several = (
        len(people) > 1
        or (burial.rite == "disarticulated" and len(loose) > 1)
        or any(flag.suggests_second_person for flag in assessment.open_flags)
    )
    return (several and bool(loose)) or any(person.sex == MIXED for person in people)


def sort_burial(burial: Burial, *, using: Sequence[Reference] = ()) -> Sorting:
    """Find the most probable split among the fewest people that the evidence needs. Assigned bone stays assigned.

    `using` replaces the shipped references, to check the method on people whom it has not seen.
    """
    # Equal fragments may be different people's, so each copy gets an id of its own, which ends in its place.
    copies = tuple(replace(one, id=f"{one.id}\0{place:09}") for place, one in enumerate(burial.fragments))
    pieces, records, shared_age = _prepare_pieces(replace(burial, fragments=copies))
    # A line that counts several copies of a landmark is several people's, and so cannot be given to one.
    counted = [piece for piece in pieces if piece.copies > 1 and piece.landmarks and not piece.individual]
    pieces = [piece for piece in pieces if piece not in counted]
    measured = read_pieces([burial] * len(pieces), pieces, using or load_references())
    values = sum((readings.counts() for _, readings in measured), np.zeros(len(pieces), dtype=np.intp))
    groups, group_of_piece = _build_groups(burial, pieces, values > 0, records)
    animal_note = [note_sentences.animal_bone_not_sorted()] if any(fragment.species for fragment in copies) else []
    if not groups:
        strays = tuple(Placement(stray, "", 0.0) for stray in burial.fragments)
        return Sorting(burial, strays, (), ("",) * len(copies), (note_sentences.nothing_to_sort(), *animal_note))
    measured = [(reference, rows.regrouped(group_of_piece[rows.person], len(groups))) for reference, rows in measured]
    probability, needed, people = propose_split(burial, groups, measured)

    sure = probability.max(axis=1) > [
        MIN_PROBABILITY_MEASURED if group.measured else MIN_PROBABILITY_UNMEASURED for group in groups
    ]
    if (
        burial.rite == "disarticulated"
    ):  # sizeless pieces share a group to save work, which does not make them one person
        sure &= [bool(group.label) or len(group.pieces) == 1 for group in groups]
    labels = _label_people(groups, probability, sure, people)
    leaning = sure | [bool(group.measured) for group in groups]  # with no size, the likeliest is only sampling noise
    likeliest = np.where(leaning, probability.argmax(axis=1), -1).tolist()
    best = {
        fragment.id: (fragment.individual or labels.get(person, ""), float(chances.max()), placed)
        for group, person, chances, placed in zip(groups, likeliest, probability, sure, strict=True)
        for fragment in list_fragments(group.pieces)
    }
    answers = [best.get(fragment.id, ("", 0.0, False)) for fragment in copies]
    return Sorting(
        burial,
        tuple(
            Placement(fragment, label if placed else "", p)
            for fragment, (label, p, placed) in zip(burial.fragments, answers, strict=True)
        ),
        tuple(sorted(labels.values(), key=natural_order)),
        tuple(label for label, _, _ in answers),
        (
            *_list_notes(groups, counted, records, len(labels), needed),
            *_note_unplaced([*counted, *(piece for group in compress(groups, ~leaning) for piece in group.pieces)]),
            *animal_note,
        ),
        format_age_classes(shared_age),
    )


def _prepare_pieces(burial: Burial) -> tuple[list[Piece], list[Individual], Span]:
    """Return the pieces without strays, the individuals known so far, and the age that all share if non-adult."""
    pieces = sorted((piece for piece in build_pieces(burial) if not piece.is_stray), key=_order_by_content)
    records = {f.individual: Individual(f.individual) for f in list_fragments(pieces) if f.individual}
    records |= {individual.label: individual for individual in burial.individuals}
    ages = [age_span(record.age) or ANY_AGE for record in records.values()]
    common = overlap([*ages, *(piece.age for piece in pieces)])
    pooled = len(records) <= 1 and burial.rite != "disarticulated"
    shared_age = common if pooled and common and common != ADULT else ANY_AGE
    if any(flag_outgrown_bones(burial, [piece.with_age(shared_age) for piece in pieces if piece.age == ANY_AGE])):
        # An adult is there too, so the child's age holds only for the small bones.
        pieces = [piece.with_age(shared_age) if _is_small(burial, piece) else piece for piece in pieces]
        shared_age = ANY_AGE
    elif shared_age != ANY_AGE:
        pieces = [piece.with_age(shared_age) for piece in pieces]
    if common and len(records) == 1:  # a bone set apart as a second individual's implies a first
        records = {
            person.label: Individual(person.label) for person in assign_individuals(burial).people if person.label
        } | records
    if has_age_evidence(burial):  # last, so that no estimate is written down as a typed age
        pieces = [estimate_piece_age(burial, piece) for piece in pieces]
    return pieces, [records[label] for label in sorted(records, key=natural_order)], shared_age


def _is_small(burial: Burial, piece: Piece) -> bool:
    """Say whether the piece has values to judge by, all of which lie below the usual range of adults."""
    below = [
        measurement.value < usual.low
        for fragment in piece.fragments
        for measurement in fragment.measurements
        if measurement.value
        and measurement.status in SCORED_STATUSES
        and (usual := find_curve(measurement.key, burial.condition_of(fragment)))
    ]
    return bool(below) and all(below)


def _order_by_content(piece: Piece) -> tuple[object, ...]:
    """A sort key that does not depend on the order of entry. Like bones run from large to small: a good first split."""
    values = sorted(
        (measurement.key, -(measurement.value or 0))
        for fragment in piece.fragments
        for measurement in fragment.measurements
    )
    names = sorted((natural_order(f.number), f.condition, f.individual, f.source, f.id) for f in piece.fragments)
    return piece.element, piece.side, sorted(piece.landmarks), values, piece.age, names


def _build_groups(
    burial: Burial, pieces: Sequence[Piece], measured: Bools, records: Sequence[Individual]
) -> tuple[list[BoneGroup], Ints]:
    """Return the bone groups, recorded individuals first, and each piece's group.

    Pieces that nothing tells apart share a group.
    """
    landmark_use = count_landmark_use(pieces)
    members: dict[object, list[int]] = defaultdict(list, {record.label: [] for record in records})
    for at, piece in enumerate(pieces):
        is_unconstrained = not measured[at] and all(
            landmark_use[landmark] <= 2 for landmark in count_landmark_use([piece])
        )
        alike = piece.age, frozenset(map(burial.condition_of, piece.fragments))
        members[piece.individual or (alike if is_unconstrained else at)].append(at)

    groups, group_of_piece = [], np.zeros(len(pieces), dtype=np.intp)
    for number, places in enumerate(members.values()):
        record = records[number] if number < len(records) else Individual("")
        own, group_of_piece[places] = tuple(pieces[at] for at in places), number
        age = overlap([age_span(record.age) or ANY_AGE, *(piece.age for piece in own)]) or ANY_AGE
        size = int(measured[places].sum())
        conditions = frozenset(map(burial.condition_of, list_fragments(own)))
        age = ADULT_SIZED if size and age == ANY_AGE else age
        groups.append(BoneGroup(own, age, conditions, size, record.label, record.known_sex))
    return groups, group_of_piece


def _label_people(groups: Sequence[BoneGroup], probability: Floats, sure: Bools, people: int) -> dict[int, str]:
    """Label each proposed person. The one with the most bone comes first, and takes a record that could be anyone's."""
    owners = np.where(sure, probability.argmax(axis=1), -1)

    def rank(person: int) -> tuple[object, ...]:
        own = [f for group in compress(groups, owners == person) for f in list_fragments(group.pieces)]
        first = min((natural_order(fragment.place) for fragment in own), default=())
        return -len(own), -round(bone[person]), first

    bone = np.array([group.measured for group in groups]) @ probability
    waiting, labels = sorted(range(probability.shape[1]), key=rank), {}
    for at in sorted((at for at, group in enumerate(groups) if group.label), key=lambda at: not groups[at].pieces):
        fit = probability[at, waiting]
        labels[waiting.pop(int(np.argmax(fit >= fit.max() / 2)))] = groups[at].label
    fresh = (str(number) for number in count(1) if str(number) not in labels.values())
    for person in waiting:
        if len(labels) < people or person in owners:
            labels[person] = next(fresh)
    return labels


def _list_notes(
    groups: Sequence[BoneGroup], counted: Sequence[Piece], records: Sequence[Individual], people: int, needed: int
) -> Iterator[Message]:
    if people == 1 and count_minimum_number([*counted, *(piece for group in groups for piece in group.pieces)])[0] == 1:
        yield note_sentences.no_second_person()
    if people > needed:
        yield note_sentences.people_added_by_size(needed, people)
    for group, record in zip(groups, records, strict=False):
        if count_minimum_number(group.pieces)[0] > 1:
            yield note_sentences.assigned_bones_conflict(group.label)
        if people > 1 and not group.pieces and (record.known_sex or record.morphology or record.conclusion):
            yield note_sentences.sexed_without_bones(group.label)


def _note_unplaced(pieces: Sequence[Piece]) -> Iterator[Message]:
    if fragments := len(list_fragments(pieces)):
        yield note_sentences.not_placed_by_size(fragments)
