"""Who is who in a burial, by certain evidence alone: assignments, landmarks, ages and conditions."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from fieldsex.commingling.adult_size import CHILD, aged_by_size
from fieldsex.commingling.mni import PERSON, Piece, build_pieces, count_minimum_number, list_fragments, repeats
from fieldsex.formatting import join_first_few
from fieldsex.parsing.ages import ANY_AGE, Span, age_span, format_age_classes, overlap
from fieldsex.records.burial import FIRST_OF_SECOND, Burial, Fragment, Individual, list_places, natural_order
from fieldsex.results import Flag, MniEvidence


class Person(NamedTuple):
    """An individual or, with a blank label, the fragments that are assigned to nobody."""

    label: str
    pieces: tuple[Piece, ...]
    age: Span = ANY_AGE
    mixed: bool = False
    flags: tuple[Flag, ...] = ()
    record: Individual | None = None

    @property
    def fragments(self) -> tuple[Fragment, ...]:
        return list_fragments(self.pieces)


class Assignment(NamedTuple):
    people: tuple[Person, ...]  # at least one
    strays: tuple[Piece, ...]
    mni: int
    counts: tuple[MniEvidence, ...]

    @property
    def flags(self) -> tuple[Flag, ...]:
        return tuple(dict.fromkeys(flag for person in self.people for flag in person.flags))


def assign_individuals(burial: Burial) -> Assignment:
    records = {individual.label: individual for individual in burial.individuals}
    assigned: dict[str, list[Piece]] = {label: [] for label in records}
    loose, strays, everything = [], [], build_pieces(burial)
    for piece in everything:
        if piece.is_stray:
            strays.append(piece)
        elif label := piece.individual:
            assigned.setdefault(label, []).append(piece)
        else:
            loose.append(piece)

    pooling = burial.rite != "disarticulated"
    parted: tuple[Flag, ...] = ()
    if pooling and len(assigned) <= 1 and (loose or not assigned):
        loose, parted = _pool(assigned, loose, records)
    people = [_person(burial, label, own, records.get(label), parted) for label, own in assigned.items()]
    has_young = any(person.age[1] <= CHILD for person in people) or any(piece.age[1] <= CHILD for piece in everything)
    if len(people) == 1 and not (people[0].mixed or loose or strays or has_young):
        only_animals = burial.fragments and not everything
        return Assignment(
            (people[0],), (), int(bool(everything or burial.weights or (records and not only_animals))), ()
        )

    counted = [piece for person in people for piece in person.pieces] + loose + strays
    if has_young:  # only then can a size rule anybody out
        counted = [aged_by_size(burial, piece) for piece in counted]
    present = [Piece((), PERSON, "", frozenset({PERSON}), person.age) for person in people]
    mni, counts = count_minimum_number(counted + present)
    people.sort(key=lambda person: natural_order(person.label))
    if loose or not people:
        flags = _beyond(people, [piece for piece in counted if not piece.is_stray]) if pooling else ()
        people.append(Person("", tuple(loose), flags=flags))
    return Assignment(tuple(people), tuple(strays), mni, counts)


def _pool(
    assigned: dict[str, list[Piece]], loose: list[Piece], records: dict[str, Individual]
) -> tuple[list[Piece], tuple[Flag, ...]]:
    """Give the loose pieces to the first individual, but for those of another age. Returns those left, and a flag."""
    first = next(iter(assigned), "1")
    first = FIRST_OF_SECOND.get(first, first)  # where the user has set only a second individual apart
    own = assigned.setdefault(first, [])
    stated = _stated_age(records.get(first))
    if overlap([stated, *(piece.age for piece in own + loose)]):
        own += loose
        return [], ()
    if len(assigned) > 1:  # any of these ages may be that second individual's, so they add nobody
        del assigned[first]
        return loose, (_age_conflict(loose, stated),)

    # Exclusive ages part by themselves, the oldest first. A piece that fits several of them belongs to none.
    anchor = overlap([stated, *(piece.age for piece in own)]) or ANY_AGE
    ages = [] if anchor == ANY_AGE else [anchor]
    for span in sorted({piece.age for piece in loose}, key=lambda span: (span[1] - span[0], -span[0])):
        if not any(overlap([span, age]) for age in ages):
            ages.append(span)
    fresh = (str(number) for number in count(2) if str(number) not in assigned)
    labels = [first, *(next(fresh) for _ in ages[1:])]
    left: list[Piece] = []
    flag = _age_conflict(own + loose, stated)
    for piece in loose:
        age = stated if piece.age == ANY_AGE else piece.age
        fitting = [label for label, span in zip(labels, ages, strict=False) if overlap([span, age])]
        if len(fitting) == 1:
            assigned.setdefault(fitting[0], []).append(piece)
        else:
            left.append(piece)
    return left, (flag,) if len(ages) > 1 else ()


def _person(burial: Burial, label: str, own: list[Piece], record: Individual | None, flags: tuple[Flag, ...]) -> Person:
    stated = _stated_age(record)
    age = overlap([stated, *(piece.age for piece in own)])
    impossible = _duplicates(own, 1) + (() if age else (_age_conflict(own, stated),))
    shared = age if age and not impossible else stated  # which the pieces with no age take
    if shared != ANY_AGE:
        own = [piece._replace(age=shared) if piece.age == ANY_AGE else piece for piece in own]
    flags += impossible + _condition_conflict(burial, own)
    return Person(label, tuple(own), age or ANY_AGE, bool(impossible), flags, record)


def _beyond(people: Sequence[Person], among: Sequence[Piece]) -> tuple[Flag, ...]:
    """Flags for pieces that the recorded individuals cannot supply: all of them together, or those of the right age."""
    known = {flag.subject for person in people for flag in person.flags}
    ages_flagged = any(flag.kind == "age_conflict" for person in people for flag in person.flags)
    flags: list[Flag] = []
    for age in dict.fromkeys([ANY_AGE, *sorted(piece.age for piece in among)]):
        inside = [piece for piece in among if overlap([age, piece.age]) == piece.age]
        if suppliers := sum(overlap([age, person.age]) is not None for person in people):
            found = [flag for flag in _duplicates(inside, suppliers) if flag.subject not in known]
            known.update(flag.subject for flag in found)
            if age != ANY_AGE:
                why = f" By size or age they are {format_age_classes(age)}, which fits only {suppliers} of those recorded."
                found = [replace(flag, message=flag.message + why) for flag in found]
            flags += found
        elif not ages_flagged and (unassigned := list_fragments(piece for piece in inside if not piece.individual)):
            message = (
                f"By its size or age the {unassigned[0].name} is {format_age_classes(age)}, which fits none of the recorded "
                "individuals. That takes one more person."
            )
            flags.append(Flag("age_conflict", message, unassigned, format_age_classes(age)))
            ages_flagged = True
    return tuple(flags)


def _duplicates(among: Sequence[Piece], people: int) -> tuple[Flag, ...]:
    """One flag for each landmark that `people` cannot supply. Landmarks repeated by the very same pieces share one."""
    flags: dict[tuple[int, ...], Flag] = {}
    for repeat in repeats(among):
        if repeat.people > people:
            fragments, element = repeat.fragments, repeat.pieces[0].element
            same = flags.get(key := tuple(map(id, fragments)))
            what = repeat.what.split(" (")[0] if same else repeat.what
            places = join_first_few(list_places(fragments))
            message = f"{what}{f': {places}' if places else ''}. That takes at least {repeat.people} people."
            flags[key] = Flag("duplicate", message, fragments[::-1], f"{element} {repeat.landmark}")
    return tuple(flags.values())


def _age_conflict(among: Sequence[Piece], stated: Span) -> Flag:
    shown = {piece.age: piece for piece in among if piece.age != ANY_AGE}
    facts = [f"the {shown[age].fragments[0].name} is recorded as {format_age_classes(age)}" for age in sorted(shown)]
    if stated != ANY_AGE and stated not in shown:
        facts.append(f"the individual is recorded as {format_age_classes(stated)}")
    message = f"One person cannot have these ages: {'; '.join(facts)}. That takes at least 2 people."
    return Flag(
        "age_conflict", message, list_fragments(shown[age] for age in sorted(shown)), format_age_classes(stated)
    )


def _condition_conflict(burial: Burial, among: Sequence[Piece]) -> tuple[Flag, ...]:
    fragments = list_fragments(among)
    if not {"calcined", "unburnt"} <= {burial.condition_of(fragment) for fragment in fragments}:
        return ()
    conditions = {name: [f for f in fragments if burial.condition_of(f) == name] for name in ("calcined", "unburnt")}
    (odd, few), (usual, _) = sorted(conditions.items(), key=lambda item: len(item[1]))
    message = (
        f"{odd.capitalize()} among {usual} bone: {join_first_few(fragment.name for fragment in few)}. "
        "That may be a second person, or a pyre that burnt unevenly. The two kinds are estimated apart."
    )
    return (Flag("condition_conflict", message, tuple(few)),)


def _stated_age(record: Individual | None) -> Span:
    return (record and age_span(record.age)) or ANY_AGE
