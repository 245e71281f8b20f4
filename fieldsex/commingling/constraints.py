"""What sorting moves about, and the certain rules on which of these lots one person can have."""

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
    """Pieces that stay together. With a label it is a recorded individual, and all that is assigned to them."""

    pieces: tuple[Piece, ...]
    age: Span
    conditions: frozenset[str]
    measured: int  # how many of the pieces have a value that is scored
    label: str = ""
    sex: str = ""  # known, from other evidence


def count_landmark_use(pieces: Sequence[Piece]) -> Counter[tuple[str, str, str]]:
    """How much of one person's stock of each landmark these pieces take, in halves."""
    taken: Counter[tuple[str, str, str]] = Counter()
    for piece in pieces:
        for landmark in sorted(piece.landmarks):
            paired = ELEMENTS[piece.element].paired and landmark != MIDLINE_LANDMARK
            taken[piece.element, landmark, ""] += 1 if paired else 2
            if paired and piece.side:
                taken[piece.element, landmark, piece.side] += 2
    return taken


@dataclass(frozen=True)
class Constraints:
    load: Floats  # (lots, landmarks), from `shares`: no person holds more than 2
    clash: Floats  # (lots, lots), 1 where ages, conditions or labels keep two lots apart

    @classmethod
    def of(cls, lots: Sequence[BoneGroup]) -> Self:
        taken = [count_landmark_use(lot.pieces) for lot in lots]
        total: Counter[tuple[str, str, str]] = Counter()
        for some in taken:
            total.update(some)
        contested = [landmark for landmark, halves in total.items() if halves > 2]
        load = np.array([[min(some[landmark], 2.0) for landmark in contested] for some in taken])
        youngest, oldest = np.array([lot.age for lot in lots]).T
        calcined, unburnt = (
            np.array([name in lot.conditions and other not in lot.conditions for lot in lots])
            for name, other in (("calcined", "unburnt"), ("unburnt", "calcined"))
        )
        named = np.array([bool(lot.label) for lot in lots])
        clash = (youngest[:, None] > oldest) | np.outer(calcined, unburnt) | np.outer(named, named)
        return cls(load, 1.0 * ((clash | clash.T) & ~np.eye(len(lots), dtype=bool)))

    def forbidden(self, moving: Ints, inside: Floats, outside: Floats) -> Bools:
        """(..., i, j): whether person i's lots among `moving` cannot join person j's others.

        `inside` (..., people, moving) and `outside` (..., people, lots) are 1 where a person has a lot.
        """
        load = self.load[:, self.load[moving].any(axis=0)]
        over = (inside @ load[moving])[..., :, None, :] + (outside @ load)[..., None, :, :] > 2
        return over.any(axis=-1) | (inside @ self.clash[moving] @ outside.mT > 0)

    def first_split(self, lots: Sequence[BoneGroup]) -> Ints:
        """A person for each lot, by giving it to the first who can take it. Recorded individuals come first."""
        person = np.full(len(lots), -1)
        held = np.zeros_like(self.load)
        for lot in sorted(range(len(lots)), key=lambda lot: _turn(lots[lot])):
            free = (held[: person.max() + 2] + self.load[lot] <= 2).all(axis=1)
            free[person[(self.clash[lot] > 0) & (person >= 0)]] = False
            person[lot] = free.argmax()
            held[person[lot]] += self.load[lot]
        return person


def _turn(lot: BoneGroup) -> tuple[object, ...]:
    """The hardest to place go first, and a bone's pieces from one end to the other, so that few people are needed."""
    if lot.label:
        return (0,)
    piece = lot.pieces[0]
    start = min(map(ELEMENTS[piece.element].landmarks.index, piece.landmarks), default=0)
    return 1, lot.age[1] - lot.age[0], lot.age, not lot.conditions & {"calcined", "unburnt"}, not piece.side, start
