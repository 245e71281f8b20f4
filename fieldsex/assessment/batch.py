"""Cut a batch of burials into groups: the sets of bone that are each scored as one person."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from fieldsex.assessment.growth_signs import flag_growth_signs
from fieldsex.assessment.note_flags import flag_notes
from fieldsex.assessment.screening import ScreenedValues, screen_values, withhold_possible_children
from fieldsex.commingling.age_clues import collect_clues, has_age_evidence
from fieldsex.commingling.estimated_ages import prepare_ages
from fieldsex.commingling.individuals import Assignment, Person, assign_individuals
from fieldsex.commingling.mni import Piece
from fieldsex.methods.readings import Ints, Readings
from fieldsex.parsing.ages import NON_ADULT, age_span
from fieldsex.records.burial import SCORED_CONDITIONS, Burial, Condition
from fieldsex.records.site import Site


class Group(NamedTuple):
    """All of one person's pieces if `pooled`. Otherwise one measured piece that is mixed, unassigned or stray."""

    burial: int  # its place in the batch
    person: Person | None  # None for a stray
    pieces: Sequence[Piece]
    pooled: bool


@dataclass(frozen=True)
class Batch:
    """Burials that are ready to be scored. In its readings, each group is a person, numbered as in `groups`."""

    burials: Sequence[Burial]
    assignments: Sequence[Assignment]  # one for each burial
    groups: Sequence[Group]  # in the order of the burials and of their people
    screened: ScreenedValues

    @cached_property
    def readings(self) -> dict[Condition, Readings]:
        """The sizes that may be scored, for each condition that has any."""
        by_condition = {condition: self.screened.of(condition) for condition in SCORED_CONDITIONS}
        return {condition: readings for condition, readings in by_condition.items() if len(readings.key)}

    @cached_property
    def sites(self) -> dict[Site, Ints]:
        """The numbers of each site's groups. Sites that have none come first."""
        numbers: dict[Site, list[int]] = {}
        site, site_groups = None, []
        for number, group in enumerate(self.groups):
            if self.burials[group.burial].site is not site:  # a site is slow to hash, and seldom changes
                site = self.burials[group.burial].site
                site_groups = numbers.setdefault(site, [])
            site_groups.append(number)
        empty: dict[Site, list[int]] = {burial.site: [] for burial in self.burials if burial.site not in numbers}
        return {site: np.array(groups, dtype=np.intp) for site, groups in (empty | numbers).items()}

    @cached_property
    def thresholds(self) -> list[float]:
        """For each group, the lowest probability that names a sex."""
        return [self.burials[group.burial].site.threshold for group in self.groups]

    @cached_property
    def names(self) -> list[Hashable]:
        """What each pooled group is known by from one assessment to the next. Namesakes are told apart by order."""
        names: list[Hashable] = []
        seen: Counter[Hashable] = Counter()
        for number, person, _, pooled in self.groups:
            burial = self.burials[number]
            name = burial.site.code, burial.id or burial.label, person and person.label
            seen[name] += 1
            names.append((name, seen[name]) if pooled else None)
        return names


def build_batch(burials: Sequence[Burial], *, keep_small: bool = False) -> Batch:
    """Assign each burial's bone to people, and screen its values.

    With `keep_small`, nobody is taken for a child by size: a reference must be fitted to its smallest women too.
    """
    is_aged = [has_age_evidence(burial) for burial in burials]
    prepare_ages(compress(burials, is_aged))
    assignments = [assign_individuals(burial) for burial in burials]
    groups = [group for number, assignment in enumerate(assignments) for group in _list_groups(number, assignment)]
    note_flags = {}
    for number, group in enumerate(groups):
        burial, person = burials[group.burial], group.person
        flags = flag_notes(burial, person.record if person else None, group.pieces)
        if not flags and (burial.teeth or is_aged[group.burial]):
            flags = flag_growth_signs(burial, person.label if person and group.pooled else "", group.pieces)
        if flags:
            note_flags[number] = flags
            groups[number] = group._replace(pieces=tuple(map(exclude_from_scoring, group.pieces)))
    group_burials, group_pieces = [burials[group.burial] for group in groups], [group.pieces for group in groups]
    screened = screen_values(group_burials, group_pieces)
    if not keep_small:
        mature = [group.pooled and group.person is not None and group.person.is_mature for group in groups]
        screened = withhold_possible_children(screened, group_burials, group_pieces, mature)
    for number, flags in note_flags.items():
        screened.flags.setdefault(number, []).extend(flags)
    for number, (place, person, pieces, _) in enumerate(groups):
        # An individual's slips in children's measurements are among their own flags already.
        if is_aged[place] and not (person and person.label) and (slips := collect_clues(burials[place], pieces).flags):
            screened.flags.setdefault(number, []).extend(slips)
    return Batch(burials, assignments, groups, screened)


def exclude_from_scoring(piece: Piece) -> Piece:
    """Have a piece screened like a non-adult's: its cells are checked, and nothing is scored."""
    return piece._replace(age=NON_ADULT)


def find_unreadable_age(person: Person) -> str:
    """Return the text of an age of this person or their bones that cannot be read, or a blank."""
    ages = [fragment.age for piece in person.pieces for fragment in piece.fragments if fragment.age]
    if person.record and person.record.age:
        ages.insert(0, person.record.age)
    return next((age for age in ages if age_span(age) is None), "") if ages else ""


def _list_groups(burial: int, assignment: Assignment) -> list[Group]:
    """An unreadable age stops all of an individual's bone from being scored, but only itself of unassigned bone."""
    groups = []
    for person in assignment.people:
        pieces = person.pieces
        if find_unreadable_age(person):
            pieces = tuple(
                exclude_from_scoring(piece) if person.label or find_unreadable_age(Person("", (piece,))) else piece
                for piece in pieces
            )
        if person.label and not person.mixed:
            groups.append(Group(burial, person, pieces, True))
        else:
            groups += [Group(burial, person, (piece,), False) for piece in pieces if piece.is_measured]
    return groups + [Group(burial, None, (piece,), False) for piece in assignment.strays if piece.is_measured]
