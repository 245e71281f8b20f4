"""Rules that stop two bones from belonging to one person."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from fieldsex.anatomy import ELEMENTS, MIDLINE_LANDMARK
from fieldsex.commingling.mni import Piece
from fieldsex.methods.readings import Bools, Floats, Ints
from fieldsex.parsing.ages import Span


class BoneGroup(NamedTuple):
    """Pieces that sorting keeps together. With a label, it is a recorded individual and their assigned bone."""

    pieces: tuple[Piece, ...]
    age: Span
    conditions: frozenset[str]
    measured: int  # how many of the pieces have a value that is scored
    label: str = ""
    sex: str = ""  # known, from other evidence


def count_landmark_use(pieces: Sequence[Piece]) -> Counter[tuple[str, str, str]]:
    """Count how much of one person's supply of each (element, landmark, side) these pieces use, in halves.

    A person has two halves of each. A paired bone uses one half of the unsided entry, and all of its own side's.
    """
    uses: Counter[tuple[str, str, str]] = Counter()
    for piece in pieces:
        for landmark in sorted(piece.landmarks):
            paired = ELEMENTS[piece.element].paired and landmark != MIDLINE_LANDMARK
            uses[piece.element, landmark, ""] += 1 if paired else 2
            if paired and piece.side:
                uses[piece.element, landmark, piece.side] += 2
    return uses


@dataclass(frozen=True)
class Constraints:
    """Which bone groups one person can have together."""

    load: Floats  # (groups, landmarks), from `count_landmark_use`: no person holds more than 2
    clash: Floats  # (groups, groups), 1 where ages, conditions or labels keep two groups apart

    @classmethod
    def from_groups(cls, groups: Sequence[BoneGroup]) -> Self:
        uses = [count_landmark_use(group.pieces) for group in groups]
        total: Counter[tuple[str, str, str]] = Counter()
        for use in uses:
            total.update(use)
        contested = {landmark: n for n, landmark in enumerate(name for name, halves in total.items() if halves > 2)}
        load = np.zeros((len(groups), len(contested)))
        for row, use in zip(load, uses, strict=True):
            for landmark in use.keys() & contested.keys():
                row[contested[landmark]] = min(use[landmark], 2)
        youngest, oldest = np.array([group.age for group in groups]).T
        calcined, unburnt = (
            np.array([name in group.conditions and other not in group.conditions for group in groups])
            for name, other in (("calcined", "unburnt"), ("unburnt", "calcined"))
        )
        named = np.array([bool(group.label) for group in groups])
        clash = (youngest[:, None] > oldest) | np.outer(calcined, unburnt) | np.outer(named, named)
        return cls(load, 1.0 * ((clash | clash.T) & ~np.eye(len(groups), dtype=bool)))

    def find_forbidden(self, moving: Ints, inside: Floats, outside: Floats) -> Bools:
        """Return (..., i, j): whether person i's groups among `moving` cannot join the groups that person j keeps.

        `inside` (..., people, moving) and `outside` (..., people, groups) are 1 where a person has a group.
        """
        load = self.load[:, self.load[moving].any(axis=0)]
        over = (inside @ load[moving])[..., :, None, :] + (outside @ load)[..., None, :, :] > 2
        return over.any(axis=-1) | (inside @ self.clash[moving] @ outside.mT > 0)

    def find_unable(self, group: int, member: Floats) -> Bools:
        """Return (..., people): who cannot take this group. `member` (..., people, groups) is 1 for what they have."""
        used = self.load[group] > 0
        held = member.reshape(-1, member.shape[-1])
        is_full = (self.load[:, used].T @ held.T + self.load[group, used, None] > 2).any(axis=0)
        return np.reshape(is_full | (held @ self.clash[group] > 0), member.shape[:-1])

    def find_first_split(self, groups: Sequence[BoneGroup]) -> Ints:
        """Give each group to the first person who can take it, and return each group's person."""
        person = np.full(len(groups), -1)
        held = np.zeros_like(self.load)
        for group in sorted(range(len(groups)), key=lambda group: _placing_order(groups[group])):
            free = (held[: person.max() + 2] + self.load[group] <= 2).all(axis=1)
            free[person[(self.clash[group] > 0) & (person >= 0)]] = False
            person[group] = free.argmax()
            held[person[group]] += self.load[group]
        return person


def _placing_order(group: BoneGroup) -> tuple[object, ...]:
    """A sort key that keeps the number of people low.

    Recorded individuals come first, then the groups that are hardest to place, and a bone's pieces from end to end.
    """
    if group.label:
        return (0,)
    piece = group.pieces[0]
    start = min(map(ELEMENTS[piece.element].landmarks.index, piece.landmarks), default=0)
    return (
        1,
        group.age[1] - group.age[0],
        group.age,
        not group.conditions & {"calcined", "unburnt"},
        not piece.side,
        start,
    )
