"""The minimum number of individuals, from landmarks, sides, age classes and refits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from fieldsex.anatomy import ELEMENTS, MIDLINE_LANDMARK
from fieldsex.parsing.ages import ANY_AGE, Span, age_span, format_age_classes, overlap
from fieldsex.records.burial import Burial, Fragment, Side, natural_order
from fieldsex.results import MniEvidence

PERSON = "person"  # stands as the element and the landmark of a piece that is a recorded individual
_NO_REFIT = {"", "no", "n", "none", "false", "0", "?"}  # a column of these names no shared tag


class Piece(NamedTuple):
    """A fragment, or several that refit, of which the most measured comes first and names the piece."""

    fragments: tuple[Fragment, ...]
    element: str
    side: Side
    landmarks: frozenset[str]
    age: Span

    @property
    def individual(self) -> str:
        """The label that any of its fragments has. They never have two."""
        for fragment in self.fragments:
            if fragment.individual:
                return fragment.individual
        return ""

    @property
    def is_stray(self) -> bool:
        return any(fragment.stray for fragment in self.fragments)

    @property
    def is_measured(self) -> bool:
        return any(fragment.measurements for fragment in self.fragments)


def list_fragments(among: Iterable[Piece]) -> tuple[Fragment, ...]:
    return tuple(fragment for piece in among for fragment in piece.fragments)


def list_measured_fragments(among: Iterable[Piece]) -> tuple[Fragment, ...]:
    return tuple(fragment for fragment in list_fragments(among) if fragment.measurements)


class Repeat(NamedTuple):
    """A landmark that takes more than one person to supply."""

    people: int
    landmark: str
    pieces: tuple[Piece, ...]
    what: str  # "2 × left femur (head)"

    @property
    def fragments(self) -> tuple[Fragment, ...]:
        return list_fragments(self.pieces)


def refitted(fragments: Sequence[Fragment]) -> list[tuple[Fragment, ...]]:
    """The fragments, with those that join one another together. Those are of one element, side and individual."""
    named = {fragment.refit.strip().casefold() for fragment in fragments if fragment.refit} - _NO_REFIT
    if not named:
        return [(fragment,) for fragment in fragments]
    tagged: dict[tuple[str, object], list[int]] = {}  # for each element and tag, the places of all that it joins
    for place, fragment in enumerate(fragments):
        own = {fragment.number.strip().casefold(), fragment.refit.strip().casefold()}
        tags = [(fragment.element, tag) for tag in own & named]
        joined = sorted({place}.union(*(tagged.get(tag, ()) for tag in tags)))
        earlier = [tag for tag, places in tagged.items() if places[0] in joined]
        for tag in (*earlier, *tags, ("", place)):  # the last keeps a fragment that has no tag
            tagged[tag] = joined
    groups = [tuple(fragments[place] for place in places) for places in sorted(set(map(tuple, tagged.values())))]
    for field in ("side", "individual"):
        groups = [part for group in groups for part in _apart(group, field)]
    return groups


def _apart(group: tuple[Fragment, ...], field: str) -> list[tuple[Fragment, ...]]:
    """Split fragments that disagree on a field. Those that leave it blank go with its first value."""
    first = min(filter(None, (getattr(fragment, field) for fragment in group)), default="")
    parts = defaultdict(list)
    for fragment in group:
        parts[getattr(fragment, field) or first].append(fragment)
    return [tuple(part) for part in parts.values()]


def build_pieces(burial: Burial) -> list[Piece]:
    """The human bone. A fragment with no age takes that of its individual."""
    ages = {individual.label: individual.age for individual in burial.individuals}
    found = []
    for group in refitted([fragment for fragment in burial.fragments if not fragment.species]):
        if len(group) > 1:
            group = tuple(sorted(group, key=lambda one: (-len(one.measurements), natural_order(one.number))))
        first = group[0]
        side, landmarks = first.side, first.proven_landmarks()
        age = age_span(first.age or ages.get(first.individual, "")) or ANY_AGE
        for other in group[1:]:
            side, landmarks = side or other.side, landmarks | other.proven_landmarks()
            spans = age, age_span(other.age or ages.get(other.individual, "")) or ANY_AGE
            age = overlap(spans) or (min(span[0] for span in spans), max(span[1] for span in spans))
        found.append(Piece(group, first.element, side, landmarks, age))
    return found


def repeats(among: Sequence[Piece]) -> list[Repeat]:
    """L left, R right and U unsided copies of a paired landmark need max(L, R, ceil((L + R + U) / 2)) people."""
    if len({piece.element for piece in among}) == len(among):
        return []
    copies = defaultdict(list)
    for piece in among:
        for landmark in piece.landmarks:
            copies[piece.element, landmark].append(piece)
    found = []
    for (element, landmark), same in copies.items():
        if len(same) == 1:
            continue
        options = [(len(same), "", same)]
        if element != PERSON and ELEMENTS[element].paired and landmark != MIDLINE_LANDMARK:
            sided = {side: [piece for piece in same if piece.side == side] for side in ("left", "right")}
            options = [*((len(own), side, own) for side, own in sided.items()), ((len(same) + 1) // 2, "", same)]
        people, side, counted = max(options, key=lambda option: option[0])
        if people > 1:
            found.append(Repeat(people, landmark, tuple(counted), _what(len(counted), side, element, landmark)))
    return sorted(found, key=lambda repeat: (-repeat.people, -len(repeat.pieces), repeat.what))


def count_minimum_number(among: Sequence[Piece]) -> tuple[int, tuple[MniEvidence, ...]]:
    """The MNI, with the fragments that set it where it is above 1.

    Exclusive ages add up. A piece whose age is vague adds nobody that the people already counted can supply.
    """
    if all(piece.age == ANY_AGE for piece in among) and not repeats(among):
        return min(len(among), 1), ()

    @cache
    def count(youngest: int, oldest: int) -> tuple[MniEvidence, ...]:
        inside = [piece for piece in among if youngest <= piece.age[0] and piece.age[1] <= oldest]
        if not inside:
            return ()
        age = format_age_classes((min(piece.age[0] for piece in inside), max(piece.age[1] for piece in inside)))
        if most := repeats(inside):
            together = MniEvidence(most[0].people, age, most[0].what, most[0].fragments)
        else:
            shown = next((piece.fragments for piece in inside if piece.fragments), ())
            together = MniEvidence(1, age, shown[0].name if shown else "1 recorded individual", shown)
        splits = (count(youngest, last) + count(last + 1, oldest) for last in range(youngest, oldest))
        return max((together,), *splits, key=_total) if youngest < oldest else (together,)

    counts = count(*ANY_AGE)
    return _total(counts), counts if _total(counts) > 1 else ()


def _total(counts: tuple[MniEvidence, ...]) -> int:
    return sum(count.people for count in counts)


def _what(copies: int, side: str, element: str, landmark: str) -> str:
    if element == PERSON:
        return f"{copies} recorded individuals"
    bone = f"{side} {ELEMENTS[element].name}".strip()
    part = bone if len(ELEMENTS[element].landmarks) == 1 else f"{bone} ({landmark.replace('_', ' ')})"
    return f"{copies} × {part}"
