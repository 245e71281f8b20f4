"""Turn ticked bones and charted teeth into pieces, so that MNI counts them as it counts fragments."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from fieldsex.anatomy import MIDLINE_LANDMARK
from fieldsex.commingling.mni import Piece
from fieldsex.parsing.ages import Span, overlap
from fieldsex.records.burial import Burial
from fieldsex.records.inventory import FRAGMENTS, list_present_landmarks
from fieldsex.records.owners import list_teeth, map_ticks

# What each state takes of the one crown, root and socket that a person has for a tooth. A loose tooth fits an empty
# socket, and may be a crown broken off its root. A tooth that was lost in life leaves none of them to be found.
_ALL_PARTS = frozenset({"crown", "root", "socket"})
_PARTS_BY_STATE = {
    "": frozenset({"crown"}),
    "loose": frozenset({"crown"}),
    "root only": frozenset({"root"}),
    "lost after death": frozenset({"socket"}),
}


def build_tooth_pieces(burial: Burial, label: str, age: Span) -> list[Piece]:
    """Return a piece for each of a person's teeth. Its element is the tooth's number."""
    return [
        Piece((), tooth.number, "", age, charted=_PARTS_BY_STATE.get(tooth.state, _ALL_PARTS))
        for tooth in list_teeth(burial, label)
    ]


def build_ticked_pieces(
    burial: Burial,
    ages: Mapping[str, Span],
    recorded: Mapping[str, Sequence[Piece]],
    elements: Collection[str] | None = None,
) -> list[Piece]:
    """Return a piece for each ticked landmark that is not also recorded as a fragment.

    `ages` and `recorded` give each person's age and pieces, with a blank label for nobody's. Nobody's fragment may be
    anybody's ticked bone, and the other way round. Pass `elements` to look at only those.
    """
    ticked: dict[tuple[str, str], list[tuple[str, Piece]]] = defaultdict(list)  # owners and pieces, by landmark
    for label, age in ages.items():
        for piece in _list_ticked_landmarks(burial, label, age, elements):
            ticked[piece.element, min(piece.landmarks, default="")].append((label, piece))

    fragments = [(label, piece) for label, pieces in recorded.items() for piece in pieces]
    for label, piece in sorted(fragments, key=lambda found: (not found[0], not found[1].side)):  # the surest first
        for landmark in piece.landmarks:
            ticks = ticked[piece.element, landmark]
            same = [tick for tick in ticks if _may_be_same_bone(*tick, label, piece)]
            for tick in sorted(same, key=lambda tick: tick[0] != label)[: piece.copies]:
                ticks.remove(tick)
    return [piece for ticks in ticked.values() for _, piece in ticks]


def _list_ticked_landmarks(burial: Burial, label: str, age: Span, elements: Collection[str] | None) -> list[Piece]:
    pieces = []
    for bone, state in map_ticks(burial, label).items():
        if elements is None or bone.element in elements:
            if state == FRAGMENTS:
                pieces.append(Piece((), bone.element, bone.side, age))
            for landmark in list_present_landmarks(bone, state):
                side = "" if landmark == MIDLINE_LANDMARK else bone.side
                pieces.append(Piece((), bone.element, side, age, charted=frozenset({landmark})))
    return list(dict.fromkeys(pieces))  # both halves of a mandible have the one symphysis


def _may_be_same_bone(tick_owner: str, tick: Piece, fragment_owner: str, fragment: Piece) -> bool:
    if tick.side and fragment.side and tick.side != fragment.side:
        return False
    if tick_owner and fragment_owner:
        return tick_owner == fragment_owner
    return overlap([tick.age, fragment.age]) is not None
