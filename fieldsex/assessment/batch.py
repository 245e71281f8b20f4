"""Cut a batch of burials into groups: the sets of bone that are each scored as one person."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, islice
from operator import attrgetter

import numpy as np

from fieldsex.anatomy import MEASUREMENT_TYPES
from fieldsex.assessment.growth_signs import flag_growth_signs
from fieldsex.assessment.maturity import find_possible_children, flag_outgrown_bones
from fieldsex.assessment.note_flags import flag_notes
from fieldsex.assessment.screening import ScreenedValues, screen_values
from fieldsex.assessment.value_table import PieceTable, ValueTable, join_tables, tabulate_pieces
from fieldsex.commingling.age_clues import collect_clues
from fieldsex.commingling.individuals import Assignment, Person, assign_many
from fieldsex.commingling.mni import Piece, keep_measured, list_fragments
from fieldsex.frozen import frozen_dataclass
from fieldsex.messages import flag_sentences
from fieldsex.messages.flag_kinds import POSSIBLE_CHILD
from fieldsex.methods.age_model.age_values import AgeValues
from fieldsex.methods.readings import Bools, Floats, Ints, Readings
from fieldsex.parsing.ages import NON_ADULT, Span, age_span
from fieldsex.progress import Progress
from fieldsex.records.burial import Burial, Condition, Fragment, Individual
from fieldsex.records.site import Site
from fieldsex.results import Flag, MniEvidence

_AT_ONCE = 100  # burials: few enough to stay in the processor's cache from one step to the next


@frozen_dataclass
class PersonSummary:
    """What a batch keeps of a `Person`. Their pieces go into its PieceTable."""

    burial: int  # its place in the batch
    label: str
    fragments: tuple[Fragment, ...]
    age: Span
    mixed: bool
    flags: tuple[Flag, ...]
    record: Individual | None
    age_values: AgeValues
    is_mature: bool
    unreadable_age: str  # the text of an age of theirs or of their bones that cannot be read

    @property
    def is_pooled(self) -> bool:
        """Whether their bone is scored together, as one group."""
        return self.label != "" and not self.mixed


@frozen_dataclass
class Group:
    """All of one person's bone if `pooled`. Otherwise one measured piece that is mixed, unassigned or stray."""

    burial: int  # its place in the batch
    person: PersonSummary | None  # None for a stray
    fragments: tuple[Fragment, ...]
    pooled: bool


@dataclass(frozen=True)
class Batch:
    """Burials that are ready to be scored. In its readings, each group is a person, numbered as in `groups`."""

    burials: Sequence[Burial]
    mni: Sequence[int]  # this and `counts` are for each burial
    counts: Sequence[tuple[MniEvidence, ...]]
    people: Sequence[PersonSummary]  # in the order of the burials, which have at least one each
    groups: Sequence[Group]  # in the order of the people
    pieces: PieceTable
    screened: ScreenedValues
    possible_children: frozenset[int] = frozenset()  # the groups whose values were taken out for their size

    @property
    def readings(self) -> dict[Condition, Readings]:
        """The sizes that may be scored, for each condition that has any."""
        return self.screened.sizes

    @cached_property
    def is_pooled(self) -> Bools:
        """For each group, whether it is a whole person."""
        return np.fromiter([group.pooled for group in self.groups], bool)

    @cached_property
    def people_ends(self) -> list[int]:
        """For each burial, the place in `people` after its last person."""
        return np.bincount(np.fromiter([person.burial for person in self.people], np.intp)).cumsum().tolist()

    @cached_property
    def group_sites(self) -> list[Site]:
        return [self.burials[group.burial].site for group in self.groups]

    @cached_property
    def sites(self) -> dict[Site, Ints]:
        """The numbers of each site's groups. Sites that have none come first."""
        numbers: dict[Site, list[int]] = defaultdict(list)
        first = 0
        for site, run in groupby(self.group_sites):
            numbers[site] += range(first, first := first + len(list(run)))
        empty: dict[Site, list[int]] = {site: [] for site in list_sites(self.burials) if site not in numbers}
        return {site: np.array(groups, dtype=np.intp) for site, groups in (empty | numbers).items()}

    @cached_property
    def thresholds(self) -> list[float]:
        """For each group, the lowest probability that names a sex."""
        return [site.threshold for site in self.group_sites]

    @cached_property
    def log_priors(self) -> Floats:
        """For each group, the log-odds of male that its site expects."""
        shares = np.fromiter([site.prior_male for site in self.group_sites], float)
        return np.log(shares / (1 - shares))

    @cached_property
    def names(self) -> list[Hashable]:
        """What each pooled group is known by from one assessment to the next. Namesakes are told apart by order."""
        names: list[Hashable] = []
        seen: dict[tuple[str, str, str | None], int] = {}
        for group in self.groups:
            burial = self.burials[group.burial]
            name = burial.site.code, burial.id or burial.label, group.person.label if group.person else None
            seen[name] = count = seen.get(name, 0) + 1
            names.append((name if count == 1 else (name, count)) if group.pooled else None)
        return names


def list_sites(burials: Sequence[Burial]) -> list[Site]:
    """Return each site once. A site is slow to hash and seldom changes, so runs of one site are looked up once."""
    return list(dict.fromkeys(site for site, _ in groupby(map(attrgetter("site"), burials))))


def build_batch(burials: Sequence[Burial], *, keep_small: bool = False, progress: Progress = None) -> Batch:
    """Assign each burial's bone to people, and screen its values.

    With `keep_small`, nobody is taken for a child by size: a reference must be fitted to its smallest women too.
    """
    builder, assigned = _BatchBuilder(), assign_many(burials)
    for _ in range(0, max(len(burials), 1), _AT_ONCE):
        builder.add_burials(islice(assigned, _AT_ONCE))
        if progress:
            progress(len(builder.mni), len(burials))
    batch = builder.screen(burials)
    if not keep_small:
        batch = _withhold_possible_children(batch)
    for number, flags in builder.flags.items():
        batch.screened.flags.setdefault(number, []).extend(flags)
    return batch


class _BatchBuilder:
    """Collects a batch, a run of burials at a time. Whatever needs whole pieces is done here, and they are let go."""

    def __init__(self) -> None:
        self.mni: list[int] = []
        self.counts: list[tuple[MniEvidence, ...]] = []
        self.people: list[PersonSummary] = []
        self.groups: list[Group] = []
        self.flags: dict[int, list[Flag]] = {}  # by group
        self._piece_tables: list[PieceTable] = []
        self._value_tables: list[ValueTable] = []

    def add_burials(self, assigned: Iterable[tuple[Burial, Assignment]]) -> None:
        owners, pieces_of_groups = [], []
        for burial, assignment in assigned:
            for group, pieces in self._cut_into_groups(burial, assignment):
                flags, pieces = _check_pieces(burial, group, pieces, assignment.has_age_evidence)
                if flags:
                    self.flags[len(self.groups)] = flags
                self.groups.append(group)
                owners.append(burial)
                pieces_of_groups.append(pieces)
            self.mni.append(assignment.mni)
            self.counts.append(assignment.counts)
        piece_table, value_table = tabulate_pieces(owners, pieces_of_groups)
        self._piece_tables.append(piece_table)
        self._value_tables.append(value_table)
        first = len(self.groups) - len(owners)
        for place in np.flatnonzero(~piece_table.is_group_adult).tolist():
            if outgrown := list(flag_outgrown_bones(owners[place], pieces_of_groups[place])):
                self.flags[first + place] = outgrown + self.flags.get(first + place, [])

    def screen(self, burials: Sequence[Burial]) -> Batch:
        pieces, values = join_tables(self._piece_tables), join_tables(self._value_tables)
        self._piece_tables, self._value_tables = [], []
        screened = screen_values([burials[group.burial] for group in self.groups], pieces, values)
        return Batch(burials, self.mni, self.counts, self.people, self.groups, pieces, screened)

    def _cut_into_groups(self, burial: Burial, assignment: Assignment) -> Iterator[tuple[Group, Sequence[Piece]]]:
        """Add the burial's people, and yield its groups with their pieces.

        An unreadable age stops all of an individual's bone from being scored, but only itself of unassigned bone.
        """
        place = len(self.mni)
        for person in assignment.people:
            summary, pieces = _summarise_person(place, burial, person), person.pieces
            self.people.append(summary)
            if summary.unreadable_age:
                pieces = tuple(
                    exclude_from_scoring(piece)
                    if person.label or _find_unreadable_age(None, piece.fragments)
                    else piece
                    for piece in pieces
                )
            if summary.is_pooled:
                yield Group(place, summary, summary.fragments, True), pieces
            else:
                yield from _list_lone_pieces(place, summary, pieces)
        if assignment.strays:
            yield from _list_lone_pieces(place, None, assignment.strays)


def exclude_from_scoring(piece: Piece) -> Piece:
    """Have a piece screened like a non-adult's: its cells are checked, and nothing is scored."""
    return piece.with_age(NON_ADULT)


def _summarise_person(place: int, burial: Burial, person: Person) -> PersonSummary:
    label, pieces, age, mixed, flags, record, age_values, is_mature, _ = person
    fragments = list_fragments(pieces)
    if fragments == burial.fragments:  # as for most people, who then need no tuple of their own
        fragments = burial.fragments
    unreadable_age = _find_unreadable_age(record, fragments)
    return PersonSummary(place, label, fragments, age, mixed, flags, record, age_values, is_mature, unreadable_age)


def _find_unreadable_age(record: Individual | None, fragments: Sequence[Fragment]) -> str:
    if record and record.age and age_span(record.age) is None:
        return record.age
    for fragment in fragments:
        if fragment.age and age_span(fragment.age) is None:
            return fragment.age
    return ""


def _list_lone_pieces(
    place: int, person: PersonSummary | None, pieces: Sequence[Piece]
) -> list[tuple[Group, Sequence[Piece]]]:
    return [(Group(place, person, piece.fragments, False), (piece,)) for piece in pieces if piece.is_measured]


def _check_pieces(
    burial: Burial, group: Group, pieces: Sequence[Piece], has_age_evidence: bool
) -> tuple[list[Flag], Sequence[Piece]]:
    """Return a group's flags from notes and signs of growth, and its pieces. Such a flag stops them being scored."""
    person = group.person
    flags = flag_notes(burial, person.record if person else None, pieces)
    if not flags and (burial.teeth or has_age_evidence):
        flags = flag_growth_signs(burial, person.label if person and group.pooled else "", pieces)
    if flags:
        pieces = tuple(map(exclude_from_scoring, pieces))
    # An individual's slips in children's measurements are among their own flags already.
    if has_age_evidence and not (person and person.label):
        flags += collect_clues(burial, pieces).flags
    return flags, pieces


def _withhold_possible_children(batch: Batch) -> Batch:
    """Replace with a flag the values of each group with no age and no sign of maturity that may be a child's."""
    screened = batch.screened
    mature = [group.pooled and group.person is not None and group.person.is_mature for group in batch.groups]
    ageless = batch.pieces.is_group_ageless & ~np.fromiter(mature, bool)
    children = find_possible_children(batch.group_sites, screened.sizes, ageless, screened.undersized)
    sizes = sum(readings.counts() for readings in screened.sizes.values())
    for number in np.flatnonzero(ageless & screened.undersized & (sizes == 0)).tolist():
        # With no other size to judge by, the scores alone would give a sex.
        if any(MEASUREMENT_TYPES[m.key].is_score for f in batch.groups[number].fragments for m in f.measurements):
            children[number] = flag_sentences.only_size_too_small()
    if not children:
        return batch
    is_kept = np.ones(len(batch.groups), dtype=bool)
    for number, reason in children.items():
        flag = Flag(POSSIBLE_CHILD, reason, keep_measured(batch.groups[number].fragments), "size")
        screened.flags.setdefault(number, []).append(flag)
        is_kept[number] = False

    def drop_children(by_condition: dict[Condition, Readings]) -> dict[Condition, Readings]:
        kept = {condition: rows.where(is_kept[rows.person]) for condition, rows in by_condition.items()}
        return {condition: rows for condition, rows in kept.items() if len(rows.key)}

    screened = replace(screened, sizes=drop_children(screened.sizes), scores=drop_children(screened.scores))
    return replace(batch, screened=screened, possible_children=frozenset(children))
