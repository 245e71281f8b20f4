"""Which of a person's bones are there."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import repeat
from typing import Annotated, ClassVar, Self

from fieldsex.anatomy import ELEMENTS, LANDMARKS, WHOLE
from fieldsex.anatomy.skeleton import BODY_PARTS, BONES, Bone
from fieldsex.frozen import frozen_dataclass
from fieldsex.records.fields import Field, Merge, RecordKind
from fieldsex.records.scales import LABEL, Categories, Entries, Text

# A bone's state is WHOLE, one of these, or the landmarks that are there, as in "head+midshaft".
FRAGMENTS, ABSENT, NOT_OBSERVABLE = "fragments", "absent", "not observable"
_STATES = frozenset({WHOLE, FRAGMENTS, ABSENT, NOT_OBSERVABLE})
_SHARE_OF_FRAGMENTS = 0.25  # of a bone, for completeness, where there are pieces of it and no landmark


@dataclass(frozen=True)
class _BoneState(Text):
    @property
    def expected(self) -> str:
        return "whole, fragments, absent, not observable, or landmarks such as head+midshaft"

    def read(self, text: str) -> str | None:
        state = text.strip().casefold()
        state = state if state in _STATES else "+".join(part.strip().replace(" ", "_") for part in state.split("+"))
        return state if self.accepts(state) else None

    def accepts(self, value: object) -> bool:
        return isinstance(value, str) and (value in _STATES or LANDMARKS.issuperset(value.split("+")))


_BONE_STATES = Entries(Categories(tuple(BONES), description="a bone, such as left femur"), _BoneState())


@frozen_dataclass
class Inventory:
    """The tick sheet of one person. A bone that is not in `bones` is not recorded, which differs from absent.

    A ticked bone and a fragment of the same bone of that person are one bone.
    """

    KIND: ClassVar = RecordKind("inventory", plural="inventories", key=("individual",))

    individual: Annotated[str, Field(LABEL)] = ""  # blank is the burial's only person
    bones: Annotated[tuple[tuple[str, str], ...], Field(_BONE_STATES, merge=Merge.BY_ENTRY)] = ()  # by `Bone.key`
    preservation: Annotated[
        str,
        Field(
            Categories(("0", "1", "2", "3", "4", "5", "5+")),
            help="How eroded the surfaces are: 0 is fresh, 3 is mostly eroded, and 5+ has lost its outline.",
            headers=("surface preservation", "preservation grade"),
        ),
    ] = ""
    id: str = ""

    def with_states(self, states: Mapping[Bone, str]) -> Self:
        """Return the inventory with these bones ticked anew. A blank state makes a bone not recorded."""
        merged = dict(self.bones) | {bone.key: state for bone, state in states.items()}
        return replace(self, bones=_BONE_STATES.from_json({key: state for key, state in merged.items() if state}))

    def map_states(self) -> dict[Bone, str]:
        """Return the state of each recorded bone."""
        return {BONES[key]: state for key, state in self.bones}


def list_present_landmarks(bone: Bone, state: str) -> tuple[str, ...]:
    """Return the landmarks that a bone in this state has."""
    landmarks = ELEMENTS[bone.element].landmarks
    return landmarks if state == WHOLE else tuple(mark for mark in landmarks if mark in state.split("+"))


def is_present(state: str) -> bool:
    """Say whether any of a bone in this state is there."""
    return state not in ("", ABSENT, NOT_OBSERVABLE)


def compute_completeness(states: Mapping[Bone, str]) -> float:
    """Return the share of the skeleton that is there. Each part of the body counts equally, and so each bone in it."""
    shares = (
        sum(map(_compute_share, bones, map(states.get, bones, repeat("")))) / len(bones)
        for bones in BODY_PARTS.values()
    )
    return sum(shares) / len(BODY_PARTS)


def format_completeness(share: float) -> str:
    """Write it in per cent. Only a whole skeleton reads 100%."""
    return "99%" if 0.99 < share < 1 - 1e-9 else f"{share:.0%}"


@lru_cache(maxsize=4096)
def _compute_share(bone: Bone, state: str) -> float:
    if state == FRAGMENTS:
        return _SHARE_OF_FRAGMENTS
    return len(list_present_landmarks(bone, state)) / len(ELEMENTS[bone.element].landmarks)
