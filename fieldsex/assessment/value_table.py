"""The pieces of a batch and all their values as columns, so that the rest of the assessment can work on arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

from fieldsex.commingling.mni import Piece
from fieldsex.methods.readings import KEY_NUMBER, SIDE_NUMBER, Bools, Floats, Ints
from fieldsex.parsing.ages import ADULT, ANY_AGE
from fieldsex.records.burial import Burial, Condition, Fragment, Measurement, Status

Codes = NDArray[np.uint8]

CONDITION_NUMBER = {condition: number for number, condition in enumerate(get_args(Condition))}
STATUS_NUMBER = {status: number for number, status in enumerate(get_args(Status))}
_NO_AGE, _ADULT, _YOUNG = range(3)
_AGE_NUMBER = {ANY_AGE: _NO_AGE, ADULT: _ADULT}


@dataclass(frozen=True)
class PieceTable:
    """The pieces of many groups, numbered in order. It takes a tenth of the memory of the pieces themselves."""

    pieces_in_group: Ints
    side: Codes  # for each piece, as in SIDE_NUMBER
    age: Codes
    fragments_in_piece: NDArray[np.int32]
    fragments: list[Fragment]  # of all the pieces

    @property
    def group(self) -> Ints:
        """The group of each piece."""
        return np.repeat(np.arange(len(self.pieces_in_group)), self.pieces_in_group)

    @property
    def is_adult(self) -> Bools:
        """For each piece, whether it is an adult's or has no age."""
        return np.not_equal(self.age, _YOUNG)

    @cached_property
    def is_group_ageless(self) -> Bools:
        """For each group, whether none of its pieces has an age."""
        return self._mark_groups_without(self.age != _NO_AGE)

    @cached_property
    def is_group_adult(self) -> Bools:
        """For each group, whether all of its pieces are an adult's or have no age."""
        return self._mark_groups_without(self.age == _YOUNG)

    def list_fragments(self, piece: int) -> tuple[Fragment, ...]:
        end = self._ends[piece]
        return tuple(self.fragments[end - self.fragments_in_piece[piece] : end])

    @cached_property
    def _ends(self) -> NDArray[np.int32]:
        return np.cumsum(self.fragments_in_piece, dtype=np.int32)

    def _mark_groups_without(self, pieces: Bools) -> Bools:
        return np.equal(np.bincount(self.group[pieces], minlength=len(self.pieces_in_group)), 0)


@dataclass(frozen=True)
class ValueTable:
    """A row for each measurement and score on the fragments of a PieceTable, in order."""

    values_in_fragment: NDArray[np.int32]
    condition: Codes  # for each fragment that has values, as in CONDITION_NUMBER
    measurements: list[Measurement]  # this and the arrays below have an entry for each row
    key: NDArray[np.int16]  # as in KEY_NUMBER
    value: Floats  # NaN where it is unreadable
    status: Codes  # as in STATUS_NUMBER


Table = TypeVar("Table", PieceTable, ValueTable)


def tabulate_pieces(burials: Sequence[Burial], groups: Sequence[Sequence[Piece]]) -> tuple[PieceTable, ValueTable]:
    """Put groups of pieces into columns. `groups[i]` are pieces of `burials[i]`."""
    pieces = list(chain.from_iterable(groups))
    fragments = [fragment for piece in pieces for fragment in piece.fragments]
    measurements = [measurement for fragment in fragments for measurement in fragment.measurements]
    conditions = [
        CONDITION_NUMBER[burial.condition_of(fragment)] if fragment.measurements else 0
        for burial, group in zip(burials, groups, strict=True)
        for piece in group
        for fragment in piece.fragments
    ]
    piece_table = PieceTable(
        np.fromiter(map(len, groups), np.intp),
        _to_codes([SIDE_NUMBER[piece.side] for piece in pieces]),
        _to_codes([_AGE_NUMBER.get(piece.age, _YOUNG) for piece in pieces]),
        np.fromiter([len(piece.fragments) for piece in pieces], np.int32),
        fragments,
    )
    return piece_table, ValueTable(
        np.fromiter([len(fragment.measurements) for fragment in fragments], np.int32),
        _to_codes(conditions),
        measurements,
        np.fromiter([KEY_NUMBER[measurement.key] for measurement in measurements], np.int16),
        np.array([measurement.value for measurement in measurements], dtype=float),
        _to_codes([STATUS_NUMBER[measurement.status] for measurement in measurements]),
    )


def join_tables(tables: Sequence[Table]) -> Table:
    """Put one or more tables end to end."""
    if len(tables) == 1:
        return tables[0]
    columns: Iterable[list[Any]] = ([getattr(table, field.name) for table in tables] for field in fields(tables[0]))
    joined: list[Any] = [
        list(chain(*parts)) if isinstance(parts[0], list) else np.concatenate(parts) for parts in columns
    ]
    return type(tables[0])(*joined)


def _to_codes(numbers: list[int]) -> Codes:
    return np.frombuffer(bytes(numbers), np.uint8)
