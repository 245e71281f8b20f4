"""Count the minimum number of individuals (MNI), from landmarks, sides, age classes and refits."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from fieldsex.anatomy import ELEMENTS, MIDLINE_LANDMARK
from fieldsex.anatomy.teeth import TEETH
from fieldsex.formatting import format_count
from fieldsex.frozen import frozen_dataclass
from fieldsex.parsing.ages import ANY_AGE, BABY, Span, age_span, find_baby_words, format_age_classes, overlap
from fieldsex.records.burial import Burial, Fragment, Side, natural_order
from fieldsex.results import MniEvidence

PERSON = "person"  # stands as the element and the landmark of a piece that is a recorded individual
_NO_REFIT = {"", "no", "n", "none", "false", "0", "?"}  # a column of these names no shared tag
_OTHER_SIDE = {"left": "right", "right": "left", "": "neither"}
# One person can have all of a left and all of a right one of these.
_TWO_SIDED = {
    name for name, element in ELEMENTS.items() if element.paired and MIDLINE_LANDMARK not in element.landmarks
}


@frozen_dataclass
class Piece:
    """One physical piece of bone: a fragment, or several that refit. The most measured fragment comes first.

    A ticked bone, a charted tooth and a recorded individual are pieces with no fragments.
    """

    fragments: tuple[Fragment, ...]
    element: str
    side: Side
    age: Span
    copies: int = 1  # more where one line records several such fragments
    charted: frozenset[str] = frozenset()  # the landmarks of a piece that has no fragments
    is_inferred: bool = False  # of an individual whom only the bones show, and no record names

    def with_age(self, age: Span) -> "Piece":
        return Piece(self.fragments, self.element, self.side, age, self.copies, self.charted, self.is_inferred)

    @property
    def landmarks(self) -> frozenset[str]:
        """Those that count toward MNI. They are worked out when asked for, which few pieces ever are."""
        if len(self.fragments) == 1:
            return self.fragments[0].proven_landmarks()
        return self.charted.union(*map(Fragment.proven_landmarks, self.fragments))

    @property
    def individual(self) -> str:
        """The individual that its fragments are assigned to, or a blank. They are never assigned to two."""
        for fragment in self.fragments:
            if fragment.individual:
                return fragment.individual
        return ""

    @property
    def is_stray(self) -> bool:
        return self.fragments[0].stray if len(self.fragments) == 1 else any(one.stray for one in self.fragments)

    @property
    def name(self) -> str:
        if self.fragments:
            return self.fragments[0].name
        return _describe_people([self]) if self.element == PERSON else _name_element(self.side, self.element)

    @property
    def is_measured(self) -> bool:
        return bool(self.fragments and self.fragments[0].measurements)


def list_fragments(pieces: Iterable[Piece]) -> tuple[Fragment, ...]:
    fragments: list[Fragment] = []
    for piece in pieces:
        fragments += piece.fragments
    return tuple(fragments)


def list_measured_fragments(pieces: Iterable[Piece]) -> tuple[Fragment, ...]:
    return keep_measured(list_fragments(pieces))


def keep_measured(fragments: Iterable[Fragment]) -> tuple[Fragment, ...]:
    return tuple(fragment for fragment in fragments if fragment.measurements)


class RepeatedLandmark(NamedTuple):
    """A landmark that takes more than one person to supply."""

    people: int
    landmark: str
    pieces: tuple[Piece, ...]
    bones: str  # "2 × left femur"

    @property
    def what(self) -> str:
        """The bones with the landmark, if they have several, as in "2 × left femur (head)"."""
        element = self.pieces[0].element
        if element not in ELEMENTS or len(ELEMENTS[element].landmarks) == 1:
            return self.bones
        return f"{self.bones} ({self.landmark.replace('_', ' ')})"

    @property
    def fragments(self) -> tuple[Fragment, ...]:
        return list_fragments(self.pieces)


def group_refits(fragments: Sequence[Fragment]) -> list[tuple[Fragment, ...]]:
    """Group the fragments that join one another. Only those of one element, side and individual can join."""
    refit_tags = {fragment.refit.strip().casefold() for fragment in fragments if fragment.refit} - _NO_REFIT
    if not refit_tags:
        return [(fragment,) for fragment in fragments]
    places_by_tag: dict[tuple[str, object], list[int]] = {}  # for each element and tag, the places of all that it joins
    for place, fragment in enumerate(fragments):
        own = {fragment.number.strip().casefold(), fragment.refit.strip().casefold()}
        tags = [(fragment.element, tag) for tag in own & refit_tags]
        joined = sorted({place}.union(*(places_by_tag.get(tag, ()) for tag in tags)))
        earlier = [tag for tag, places in places_by_tag.items() if places[0] in joined]
        for tag in (*earlier, *tags, ("", place)):  # the last keeps a fragment that has no tag
            places_by_tag[tag] = joined
    groups = [tuple(fragments[place] for place in places) for places in sorted(set(map(tuple, places_by_tag.values())))]
    for field in ("side", "individual"):
        groups = [part for group in groups for part in _split_by_field(group, field)]
    return groups


def _split_by_field(group: tuple[Fragment, ...], field: str) -> list[tuple[Fragment, ...]]:
    """Split fragments that disagree on a field. Those that leave it blank go with its first value."""
    first = min(filter(None, (getattr(fragment, field) for fragment in group)), default="")
    parts = defaultdict(list)
    for fragment in group:
        parts[getattr(fragment, field) or first].append(fragment)
    return [tuple(part) for part in parts.values()]


def build_pieces(burial: Burial) -> list[Piece]:
    """Return a burial's human bone as pieces. A fragment with no age takes that of its individual."""
    ages = {individual.label: individual.age for individual in burial.individuals}
    own_ages = [fragment.age for fragment in burial.fragments if fragment.age]
    baby_words = find_baby_words([*ages.values(), *own_ages]) if own_ages else ()

    def read_age(fragment: Fragment) -> Span:
        return age_span(fragment.age or ages.get(fragment.individual, "")) or ANY_AGE

    pieces, has_ages = [], bool(own_ages) or any(ages.values())
    for group in group_refits([fragment for fragment in burial.fragments if not fragment.species]):
        if len(group) > 1:
            group = tuple(sorted(group, key=lambda one: (-len(one.measurements), natural_order(one.number))))
        first = group[0]
        side, copies, age = first.side, first.count, read_age(first) if has_ages else ANY_AGE
        for other in group[1:]:
            side, copies, spans = side or other.side, max(copies, other.count), (age, read_age(other))
            age = overlap(spans) or (min(span[0] for span in spans), max(span[1] for span in spans))
        pieces.append(Piece(group, first.element, side, BABY if first.age in baby_words else age, copies))
    return pieces


def find_repeats(pieces: Sequence[Piece]) -> list[RepeatedLandmark]:
    """Return the landmarks that one person cannot supply, those that need the most people first."""
    found = [repeat for same in _group_suspects(pieces) for repeat in _find_repeats_of_element(same)]
    return sorted(
        found, key=lambda repeat: (-repeat.people, -_count_copies(repeat.pieces), repeat.what, repeat.landmark)
    )


def has_repeats(pieces: Sequence[Piece]) -> bool:
    """Say whether `find_repeats` would find any."""
    for same in _group_suspects(pieces):
        for _ in _find_repeats_of_element(same):
            return True
    return False


def _group_suspects(pieces: Sequence[Piece]) -> Iterable[list[Piece]]:
    """Group by element, leaving out those that are there once, or once on each side. That is most of a skeleton."""
    sides: dict[str, Side | None] = {}  # of each element's first piece, or None once it has a second
    suspects: dict[str, list[Piece]] = {}
    for piece in pieces:
        element = piece.element
        if element in sides:
            if _OTHER_SIDE[piece.side] != sides[element] or element not in _TWO_SIDED:
                suspects[element] = []
            sides[element] = None
        else:
            sides[element] = piece.side
        if piece.copies > 1:
            suspects[element] = []
    for piece in pieces if suspects else ():
        if piece.element in suspects:
            suspects[piece.element].append(piece)
    return suspects.values()


def _find_repeats_of_element(pieces: Sequence[Piece]) -> Iterator[RepeatedLandmark]:
    """L left, R right and U unsided copies of a paired landmark need max(L, R, ceil((L + R + U) / 2)) people."""
    element = pieces[0].element
    by_landmark: dict[str, list[Piece]] = {}
    for piece in pieces:
        for landmark in piece.landmarks:
            by_landmark.setdefault(landmark, []).append(piece)
    for landmark, same in by_landmark.items():
        if len(same) == 1 and same[0].copies == 1:
            continue
        total = _count_copies(same)
        options = [(total, "", same)]
        if element in ELEMENTS and ELEMENTS[element].paired and landmark != MIDLINE_LANDMARK:
            sided = {side: [piece for piece in same if piece.side == side] for side in ("left", "right")}
            options = [*((_count_copies(own), side, own) for side, own in sided.items()), ((total + 1) // 2, "", same)]
        people, side, counted = max(options, key=lambda option: option[0])
        if people > 1:
            yield RepeatedLandmark(people, landmark, tuple(counted), _describe_repeat(counted, side, element))


def count_minimum_number(pieces: Sequence[Piece]) -> tuple[int, tuple[MniEvidence, ...]]:
    """Return the MNI and, where it is above 1, the fragments that set it.

    Ages that exclude one another add up. A piece of vague age adds nobody if those already counted can supply it.
    """

    @cache
    def count_between(youngest: int, oldest: int) -> tuple[MniEvidence, ...]:
        """Count the pieces within these age classes together, or split by age if that needs more people."""
        inside = [piece for piece in pieces if youngest <= piece.age[0] and piece.age[1] <= oldest]
        if not inside:
            return ()
        ages = {piece.age for piece in inside}
        span = min(age[0] for age in ages), max(age[1] for age in ages)
        if span != (youngest, oldest):
            return count_between(*span)
        age = format_age_classes(span)
        if most := find_repeats(inside):
            together = MniEvidence(most[0].people, age, most[0].what, most[0].fragments)
        else:
            shown = min(inside, key=lambda piece: (not piece.fragments, piece.element != PERSON))
            together = MniEvidence(1, age, shown.name, shown.fragments)
        if overlap(ages):  # then no split can leave pieces on both sides
            return (together,)
        splits = (count_between(youngest, last) + count_between(last + 1, oldest) for last in range(youngest, oldest))
        return max((together,), *splits, key=_count_people)

    counts = count_between(*ANY_AGE)
    return _count_people(counts), counts if _count_people(counts) > 1 else ()


def _count_people(counts: tuple[MniEvidence, ...]) -> int:
    return sum(count.people for count in counts)


def _describe_repeat(pieces: Sequence[Piece], side: str, element: str) -> str:
    return (
        _describe_people(pieces) if element == PERSON else f"{_count_copies(pieces)} × {_name_element(side, element)}"
    )


def _describe_people(people: Sequence[Piece]) -> str:
    """Count individuals, as in "1 recorded individual and 1 individual shown by the bones"."""
    inferred = sum(person.is_inferred for person in people)
    parts = [format_count(len(people) - inferred, "recorded individual")] if inferred < len(people) else []
    if inferred:
        parts.append(f"{format_count(inferred, 'individual')} shown by the bones")
    return " and ".join(parts)


def _name_element(side: str, element: str) -> str:
    return f"{TEETH[element].name} ({element})" if element in TEETH else f"{side} {ELEMENTS[element].name}".strip()


def _count_copies(pieces: Iterable[Piece]) -> int:
    return sum([piece.copies for piece in pieces])
