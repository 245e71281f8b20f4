"""Assign a burial's bone to individuals by certain evidence alone: the record, landmarks, ages and conditions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from fieldsex.commingling.adult_size import CHILD, narrow_age_by_size
from fieldsex.commingling.age_clues import AgeClues, collect_clues, has_age_evidence
from fieldsex.commingling.charted_pieces import build_ticked_pieces, build_tooth_pieces
from fieldsex.commingling.contradiction_flags import (
    flag_duplicates,
    flag_exclusive_ages,
    flag_large_beside_young,
    flag_two_conditions,
)
from fieldsex.commingling.estimated_ages import AgedBones, estimate_piece_age, examine_ages, prepare_ages
from fieldsex.commingling.mni import (
    PERSON,
    Piece,
    build_pieces,
    count_minimum_number,
    find_repeats,
    has_repeats,
    list_fragments,
)
from fieldsex.messages import flag_sentences
from fieldsex.messages.flag_kinds import AGE_CONFLICT
from fieldsex.methods.age_model.age_values import AgeValues
from fieldsex.parsing.ages import ADULT, ANY_AGE, Span, age_span, format_age_classes, overlap
from fieldsex.progress import with_checkpoints
from fieldsex.records.burial import FIRST_OF_SECOND, Burial, Fragment, Individual, natural_order
from fieldsex.records.owners import find_default_owner, list_named_people, map_ticks_by_key
from fieldsex.results import Flag, MniEvidence

_MOST_WAITING = 600  # burials


class Person(NamedTuple):
    """An individual or, with a blank label, the fragments that are assigned to nobody."""

    label: str
    pieces: tuple[Piece, ...]
    age: Span = ANY_AGE
    mixed: bool = False
    flags: tuple[Flag, ...] = ()
    record: Individual | None = None
    age_values: AgeValues = ()  # those from which an age in years may be estimated
    is_mature: bool = False  # the bones or teeth show that a small person is no young child
    other_ages: tuple[Span, ...] = ()  # of further people whose bone is assigned to this one, which makes it mixed

    @property
    def fragments(self) -> tuple[Fragment, ...]:
        return list_fragments(self.pieces)


class Assignment(NamedTuple):
    """A burial's people and stray bone, with its MNI."""

    people: tuple[Person, ...]  # at least one
    strays: tuple[Piece, ...]
    mni: int
    counts: tuple[MniEvidence, ...]
    has_age_evidence: bool = False

    @property
    def flags(self) -> tuple[Flag, ...]:
        return tuple(dict.fromkeys(flag for person in self.people for flag in person.flags))


class _Draft(NamedTuple):
    """A burial's bone as the record assigns it, before any age is estimated."""

    records: dict[str, Individual]
    assigned: dict[str, list[Piece]]  # by label
    loose: list[Piece]
    strays: list[Piece]
    age_flags: tuple[Flag, ...]
    clues: dict[str, AgeClues] | None  # by label; None if nothing in the burial bears on age


def assign_individuals(burial: Burial) -> Assignment:
    """Work out who is in a burial. Unassigned bone goes to the only individual, unless it is disarticulated."""
    return _assign_plain_burial(burial) or _finish_assignment(burial, _assign_by_record(burial))


def assign_many(burials: Iterable[Burial]) -> Iterator[tuple[Burial, Assignment]]:
    """Yield each burial with what `assign_individuals` gives. Ages are estimated many at a time, which is quicker."""
    waiting: list[tuple[Burial, Assignment | _Draft]] = []  # from the first whose ages are still to be estimated
    for burial in with_checkpoints(burials):
        found = _assign_plain_burial(burial) or _assign_by_record(burial)
        if isinstance(found, _Draft) and found.clues is None:
            found = _finish_assignment(burial, found)
        if isinstance(found, Assignment) and not waiting:
            yield burial, found
            continue
        waiting.append((burial, found))
        if len(waiting) == _MOST_WAITING:
            yield from _finish_drafts(waiting)
            waiting = []
    yield from _finish_drafts(waiting)


def _finish_drafts(waiting: Sequence[tuple[Burial, Assignment | _Draft]]) -> Iterator[tuple[Burial, Assignment]]:
    asked: list[tuple[Burial, AgeClues]] = []
    for burial, draft in waiting:
        if isinstance(draft, _Draft) and draft.clues is not None:
            asked += [(burial, clues) for clues in draft.clues.values()]
            asked += [(burial, collect_clues(burial, [piece])) for piece in draft.loose + draft.strays]
    prepare_ages(asked)
    for burial, found in with_checkpoints(waiting):
        yield burial, _finish_assignment(burial, found) if isinstance(found, _Draft) else found


def _assign_plain_burial(burial: Burial) -> Assignment | None:
    """Return the assignment of a plain burial, or None if it is not plain. It is only a shortcut.

    Most rows of a large table are plain: bone of one condition, with nothing said of whose it is, and no child's.
    """
    record = burial.individuals[0] if burial.individuals else None
    if burial.rite == "disarticulated" or burial.inventories or burial.teeth or burial.lesions or not burial.fragments:
        return None
    age = _read_recorded_age(record)
    if record and (len(burial.individuals) > 1 or record.label != "1" or age[1] <= CHILD):
        return None
    first, pieces = burial.fragments[0], []
    for one in burial.fragments:
        if one.individual or one.age or one.stray or one.species or one.refit or one.count != 1:
            return None
        if one.condition != first.condition or one.implied_condition != first.implied_condition:
            return None
        pieces.append(Piece((one,), one.element, one.side, age))
    if has_age_evidence(burial) or has_repeats(pieces):
        return None
    return Assignment((Person("1", tuple(pieces), age, False, (), record),), (), 1, ())


def _assign_by_record(burial: Burial) -> _Draft:
    """Assign bone by its labels, and by the ages on record."""
    records = {individual.label: individual for individual in burial.individuals}
    labels = list_named_people(burial) if _is_charted(burial) else records
    assigned: dict[str, list[Piece]] = {label: [] for label in labels}
    loose, strays = [], []
    for piece in build_pieces(burial):
        if piece.is_stray:
            strays.append(piece)
        elif label := piece.individual:
            assigned.setdefault(label, []).append(piece)
        else:
            loose.append(piece)
    age_flags: tuple[Flag, ...] = ()
    if burial.rite != "disarticulated" and len(assigned) <= 1 and (loose or not assigned or _has_charts(burial, "")):
        loose, age_flags = _assign_loose_pieces(burial, assigned, loose, records)
    clues = _collect_clues_by_label(burial, assigned) if has_age_evidence(burial) else None
    return _Draft(records, assigned, loose, strays, age_flags, clues)


def _collect_clues_by_label(burial: Burial, assigned: dict[str, list[Piece]]) -> dict[str, AgeClues]:
    return {label: collect_clues(burial, pieces, label) for label, pieces in assigned.items()}


def _finish_assignment(burial: Burial, draft: _Draft) -> Assignment:
    """Assign by landmarks and by estimated ages, and count the MNI."""
    records, assigned, loose, strays, age_flags, clues = draft
    pooling, is_charted, is_aged = burial.rite != "disarticulated", _is_charted(burial), clues is not None
    people = _build_people(burial, draft)
    if pooling and loose and len(assigned) > 1:
        left = _assign_by_age(burial, people, assigned, loose)
        if len(left) < len(loose):
            clues = _collect_clues_by_label(burial, assigned) if is_aged else None
            people, loose = _build_people(burial, draft._replace(clues=clues)), left
    if is_aged and (loose or strays):
        loose, strays = ([estimate_piece_age(burial, piece) for piece in some] for some in (loose, strays))
    counted = [piece for person in people for piece in person.pieces] + loose + strays
    ages = {piece.age for piece in counted}.union([person.age for person in people])
    has_young = any(oldest <= CHILD for _, oldest in ages)
    has_pooled_charts = is_charted and _has_charts(burial, "") and not find_default_owner(burial)
    if len(people) == 1 and not (
        people[0].mixed or loose or strays or has_young or has_pooled_charts or _has_second_teeth(burial)
    ):
        only_animals = burial.fragments and not counted
        has_bone = counted or burial.weights or is_charted or (records and not only_animals)
        return Assignment((people[0],), (), int(bool(has_bone)), (), is_aged)

    if has_young:  # only then can a size rule anybody out
        counted = [narrow_age_by_size(burial, piece) for piece in counted]
    if is_charted:
        counted += _list_charted_pieces(burial, people, loose, strays)
    named = list_named_people(burial)
    present = [
        Piece((), PERSON, "", age, charted=frozenset({PERSON}), is_inferred=place > 0 or person.label not in named)
        for person in people
        for place, age in enumerate((person.age, *person.other_ages))
    ]
    mni, counts = count_minimum_number(counted + present)
    people.sort(key=lambda person: natural_order(person.label))
    if loose or has_pooled_charts or not people:
        flags = _flag_surplus_pieces(people, [piece for piece in counted if not piece.is_stray]) if pooling else ()
        people.append(Person("", tuple(loose), flags=flags))
    return Assignment(tuple(people), tuple(strays), mni, counts, is_aged)


def _is_charted(burial: Burial) -> bool:
    return bool(burial.inventories or burial.teeth or burial.lesions)


def _has_second_teeth(burial: Burial) -> bool:
    return bool([tooth for tooth in burial.teeth if tooth.copy > 1])


def _assign_by_age(
    burial: Burial, people: Sequence[Person], assigned: dict[str, list[Piece]], loose: Sequence[Piece]
) -> list[Piece]:
    """Add to `assigned` each loose piece whose age or size fits only one of the people, and return the others.

    A piece stays loose if it would repeat a landmark of that person, or of another piece that fits only them.
    """
    fitting: dict[str, list[Piece]] = defaultdict(list)
    for piece in loose:
        age = narrow_age_by_size(burial, estimate_piece_age(burial, piece)).age
        labels = [person.label for person in people if overlap([age, person.age])]
        if len(labels) == 1 and labels[0] in assigned:
            fitting[labels[0]].append(piece)
    taken: set[Piece] = set()
    for label, pieces in fitting.items():
        repeated = {piece for repeat in find_repeats(assigned[label] + pieces) for piece in repeat.pieces}
        own = [piece for piece in pieces if piece not in repeated]
        assigned[label] += own
        taken.update(own)
    return [piece for piece in loose if piece not in taken]


def _build_people(burial: Burial, draft: _Draft) -> list[Person]:
    """Age each person by their bones and teeth. Unassigned bone of a clearly different age becomes a new person's."""
    records, assigned, _, _, age_flags, clues = draft
    people = [_build_person(burial, label, own, records.get(label), age_flags) for label, own in assigned.items()]
    if clues is None:
        return people
    fresh_labels = (str(number) for number in count(2) if str(number) not in assigned)
    aged = []
    for person in people:
        label = person.label
        (own, *others), flags, can_be_parted = examine_ages(burial, assigned[label], clues[label], person.record)
        if others and not can_be_parted:
            pieces = tuple(piece for bones in (own, *others) for piece in _fill_ages(bones.pieces, bones.classes))
            other_ages = tuple(bones.classes for bones in others)
            aged.append(person._replace(pieces=pieces, mixed=True, flags=person.flags + flags, other_ages=other_ages))
            continue
        if others:
            person = _build_person(burial, person.label, own.pieces, person.record, age_flags)
        aged.append(_give_estimated_age(person._replace(flags=person.flags + flags) if flags else person, own))
        for bones in others:
            shared = tuple(flag for flag in flags if flag.message.code == flag_sentences.different_ages.code)
            other = _build_person(burial, next(fresh_labels), bones.pieces, None, shared)
            aged.append(_give_estimated_age(other, bones))
    return aged


def _give_estimated_age(person: Person, bones: AgedBones) -> Person:
    """Return the person with the age that their bones show, unless an age is recorded."""
    age, pieces = person.age, person.pieces
    if age == ANY_AGE and {piece.age for piece in pieces} <= {ANY_AGE}:
        age, pieces = bones.classes, tuple(_fill_ages(pieces, bones.classes))
    return Person(person.label, pieces, age, person.mixed, person.flags, person.record, bones.values, bones.is_mature)


def _fill_ages(pieces: Sequence[Piece], age: Span) -> list[Piece]:
    return [piece.with_age(age) if piece.age == ANY_AGE else piece for piece in pieces]


def _has_charts(burial: Burial, label: str) -> bool:
    """Say whether an inventory, a tooth or a lesion has this label."""
    return any(one.individual == label for some in (burial.inventories, burial.teeth, burial.lesions) for one in some)


def _list_charted_pieces(
    burial: Burial, people: Sequence[Person], loose: Sequence[Piece], strays: Sequence[Piece]
) -> list[Piece]:
    """Return the teeth, and those ticked bones that could raise the MNI above the number of people."""
    ages = {person.label: person.age for person in people} | {"": ANY_AGE}
    recorded = {person.label: person.pieces for person in people} | {"": loose}
    surplus = [*loose, *strays, *(piece for person in people if person.mixed for piece in person.pieces)]
    elements = None if map_ticks_by_key(burial, "") else {piece.element for piece in surplus}
    pieces = [] if elements == set() else build_ticked_pieces(burial, ages, recorded, elements)
    if (
        not loose
        and [person.label for person in people] == [find_default_owner(burial)]
        and not _has_second_teeth(burial)
    ):
        return pieces  # one set of teeth, of one person's age
    return pieces + [piece for label, age in ages.items() for piece in build_tooth_pieces(burial, label, age)]


def _assign_loose_pieces(
    burial: Burial, assigned: dict[str, list[Piece]], loose: list[Piece], records: dict[str, Individual]
) -> tuple[list[Piece], tuple[Flag, ...]]:
    """Add the unassigned pieces to `assigned`: to the first individual, or to a new one if their age differs.

    Return the pieces that are left over, and a flag if the ages show a second person.
    """
    first = next(iter(assigned), "1")
    first = FIRST_OF_SECOND.get(first, first)  # where the user has set only a second individual apart
    own = assigned.setdefault(first, [])
    recorded_age = _read_recorded_age(records.get(first))
    if len(assigned) > 1:
        loose = _give_aged_pieces_to_second(assigned, first, loose, records)
    if {piece.age for piece in own + loose} <= {ANY_AGE}:  # as in most burials
        own += loose
        return [], ()
    # An age on one bone is not spread over bones that are too large for it. An individual's own age is, with a flag.
    uses_size = recorded_age == ANY_AGE and any(piece.age[1] <= CHILD for piece in own + loose)
    sized_own, sized_loose = (
        [narrow_age_by_size(burial, piece) for piece in pieces] if uses_size else pieces for pieces in (own, loose)
    )
    if overlap([recorded_age, *(piece.age for piece in sized_own + sized_loose)]):
        own += loose
        return [], ()
    if overlap([recorded_age, *(piece.age for piece in own + loose)]):
        flag = flag_large_beside_young(own + loose, sized_own + sized_loose)
    else:
        flag = flag_exclusive_ages(own + loose, recorded_age)
    if len(assigned) > 1:  # any of these ages may be that second individual's, so they add nobody
        del assigned[first]
        return loose, (flag,)

    # Exclusive ages part by themselves, the oldest first. A piece that fits several of them belongs to none.
    anchor = overlap([recorded_age, *(piece.age for piece in sized_own)]) or ANY_AGE
    ages = [] if anchor == ANY_AGE else [anchor]
    for span in sorted({piece.age for piece in sized_loose}, key=lambda span: (span[1] - span[0], -span[0])):
        if not any(overlap([span, age]) for age in ages):
            ages.append(span)
    if anchor == ANY_AGE:
        ages.sort(reverse=True)
    fresh = (str(number) for number in count(2) if str(number) not in assigned)
    labels = [first, *(next(fresh) for _ in ages[1:])]
    left: list[Piece] = []
    for piece in loose:
        age = piece.age
        if age == ANY_AGE:  # it is taken to have the recorded age, unless it is too large for that
            by_size = narrow_age_by_size(burial, piece).age
            age = overlap([recorded_age, by_size]) or by_size
        fitting = [label for label, span in zip(labels, ages, strict=False) if overlap([span, age])]
        if len(fitting) == 1:
            assigned.setdefault(fitting[0], []).append(piece)
        else:
            left.append(piece)
    return left, (flag,) if len(ages) > 1 else ()


def _give_aged_pieces_to_second(
    assigned: dict[str, list[Piece]], first: str, loose: list[Piece], records: dict[str, Individual]
) -> list[Piece]:
    """Add to a recorded second individual who is a non-adult the loose pieces of that age, and return the others."""
    second = next(label for label in assigned if label != first)
    age = _read_recorded_age(records.get(second))
    theirs = [piece for piece in loose if piece.age != ANY_AGE and overlap([piece.age, age])]
    if age[1] == ADULT[1] or len(theirs) == len(loose) or has_repeats(assigned[second] + theirs):
        return loose
    assigned[second] += theirs
    taken = set(theirs)
    return [piece for piece in loose if piece not in taken]


def _build_person(
    burial: Burial, label: str, own: list[Piece], record: Individual | None, flags: tuple[Flag, ...]
) -> Person:
    """Check that one person can have these pieces, and give the person's age to those that have none."""
    recorded_age = _read_recorded_age(record)
    age = overlap([recorded_age, *[piece.age for piece in own]])
    impossible = flag_duplicates(own, 1) + (() if age else (flag_exclusive_ages(own, recorded_age),))
    shared = age if age and not impossible else recorded_age  # which the pieces with no age take
    if impossible and any(piece.age == ANY_AGE for piece in own):
        age = recorded_age  # one bone's age says nothing of the others among the bones of several people
    if shared != ANY_AGE:
        own = _fill_ages(own, shared)
    flags += impossible + flag_two_conditions(burial, own)
    if _has_second_teeth(burial):  # a spare tooth is flagged, but does not mix the bones
        flags += flag_duplicates(build_tooth_pieces(burial, label, ANY_AGE), 1)
    return Person(label, tuple(own), age or ANY_AGE, bool(impossible), flags, record)


def _flag_surplus_pieces(people: Sequence[Person], pieces: Sequence[Piece]) -> tuple[Flag, ...]:
    """Flag pieces that the recorded individuals cannot supply, either all together or those of the right age."""
    known = {flag.subject for person in people for flag in person.flags}
    ages_flagged = any(flag.kind == "age_conflict" for person in people for flag in person.flags)
    flags: list[Flag] = []
    for age in dict.fromkeys([ANY_AGE, *sorted(piece.age for piece in pieces)]):
        inside = [piece for piece in pieces if overlap([age, piece.age]) == piece.age]
        if suppliers := sum(overlap([age, person.age]) is not None for person in people):
            found = [flag for flag in flag_duplicates(inside, suppliers) if flag.subject not in known]
            known.update(flag.subject for flag in found)
            if age != ANY_AGE:
                reason = flag_sentences.too_few_of_that_age(format_age_classes(age), suppliers)
                found = [replace(flag, message=flag.message.followed_by(reason)) for flag in found]
            flags += found
        elif not ages_flagged and (unassigned := list_fragments(piece for piece in inside if not piece.individual)):
            message = flag_sentences.nobody_of_that_age(unassigned[0].name, format_age_classes(age))
            flags.append(Flag(AGE_CONFLICT, message, unassigned, format_age_classes(age)))
            ages_flagged = True
    return tuple(flags)


def _read_recorded_age(record: Individual | None) -> Span:
    return (record and age_span(record.age)) or ANY_AGE
