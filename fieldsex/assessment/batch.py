"""A batch of burials cut into the groups of pieces that are each scored as one person."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fieldsex.assessment.note_flags import note_flags
from fieldsex.assessment.screening import Screened, screen, without_children
from fieldsex.commingling.individuals import Assignment, Person, assign_individuals
from fieldsex.commingling.mni import Piece
from fieldsex.methods.readings import Ints, Readings
from fieldsex.parsing.ages import NON_ADULT, age_span
from fieldsex.records.burial import SCORED_CONDITIONS, Burial, Condition
from fieldsex.records.site import Site


class Group(NamedTuple):
    """All of one person's pieces when `pooled`; else one measured piece that is mixed, unassigned or a stray."""

    burial: int
    person: Person | None  # None for a stray
    pieces: Sequence[Piece]
    pooled: bool


@dataclass(frozen=True)
class Batch:
    burials: Sequence[Burial]
    partings: Sequence[Assignment]
    groups: Sequence[Group]  # in the order of the burials and of their people
    screened: Screened

    @cached_property
    def readings(self) -> dict[Condition, Readings]:
        """For each condition that has any."""
        found = {condition: self.screened.of(condition) for condition in SCORED_CONDITIONS}
        return {condition: readings for condition, readings in found.items() if len(readings.key)}

    @cached_property
    def sites(self) -> dict[Site, Ints]:
        """Each site's groups."""
        places: dict[int, tuple[Site, list[int]]] = {}
        for number, group in enumerate(self.groups):
            site = self.burials[group.burial].site
            places.setdefault(id(site), (site, []))[1].append(number)
        merged: dict[Site, list[int]] = {burial.site: [] for burial in self.burials if id(burial.site) not in places}
        for site, numbers in places.values():
            merged.setdefault(site, []).extend(numbers)
        return {site: np.array(sorted(numbers), dtype=np.intp) for site, numbers in merged.items()}

    @cached_property
    def names(self) -> list[Hashable]:
        """What each pooled group is known by from one assessment to the next. Namesakes are told apart by order."""
        names: list[Hashable] = []
        seen: dict[Hashable, int] = {}
        for number, person, _, pooled in self.groups:
            burial = self.burials[number]
            name = burial.site.code, burial.id or burial.label, person and person.label
            seen[name] = seen.get(name, 0) + 1
            names.append((name, seen[name]) if pooled else None)
        return names


def build_batch(burials: Sequence[Burial], *, keep_small: bool = False) -> Batch:
    """With `keep_small`, nobody is taken for a child by size: a reference must be fitted to its smallest women too."""
    partings, groups = [assign_individuals(burial) for burial in burials], []
    for number, parting in enumerate(partings):
        for person in parting.people:
            pieces = person.pieces
            if unreadable_age(person):
                pieces = tuple(
                    _unscored(piece) if person.label or unreadable_age(Person("", (piece,))) else piece
                    for piece in pieces
                )
            if person.label and not person.mixed:
                groups.append(Group(number, person, pieces, True))
            else:
                groups += [Group(number, person, (piece,), False) for piece in pieces if piece.is_measured]
        groups += [Group(number, None, (piece,), False) for piece in parting.strays if piece.is_measured]
    noted = {}
    for number, group in enumerate(groups):
        if flags := note_flags(burials[group.burial], group.person.record if group.person else None, group.pieces):
            noted[number] = flags
            groups[number] = group._replace(pieces=tuple(map(_unscored, group.pieces)))
    owners, contents = [burials[group.burial] for group in groups], [group.pieces for group in groups]
    screened = screen(owners, contents)
    if not keep_small:
        screened = without_children(screened, owners, contents)
    for number, flags in noted.items():
        screened.flags.setdefault(number, []).extend(flags)
    return Batch(burials, partings, groups, screened)


def _unscored(piece: Piece) -> Piece:
    """To be screened as a non-adult's is: its cells are checked, and nothing is scored."""
    return piece._replace(age=NON_ADULT)


def unreadable_age(person: Person) -> str:
    """The text of an age of this person that cannot be read, if there is one."""
    ages = [fragment.age for piece in person.pieces for fragment in piece.fragments if fragment.age]
    return next((age for age in [person.record.age if person.record else "", *ages] if age_span(age) is None), "")
