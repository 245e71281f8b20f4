"""Draw a small skeleton in characters, shaded by which bones are there."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from textual.content import Content

from fieldsex.anatomy import WHOLE
from fieldsex.anatomy.skeleton import BONE_GROUPS, BONES, Bone
from fieldsex.records.inventory import ABSENT, NOT_OBSERVABLE, is_present
from fieldsex.tui.styled_text import make_line

# Seen from the front. A small letter is a bone of the person's right side, and a capital one of the left.
_FIGURE = """\
      @@@@@
      @@@@@
       mmM
  ssccc ! CCCSS
  h rrr $ RRR H
  h rrr # RRR H
  h  rr # RR  H
 au     %     UA
 au  ppp&PPP  UA
ddd  pp   PP  DDD
      f   F
      f   F
      k   K
     it   TI
     it   TI
   eeee   EEEE"""
_PARTS = {
    **{"@": "cranium", "m": "mandible", "!": "cervicals", "$": "sternum", "#": "thoracics", "%": "lumbars"},
    **{"&": "sacrum", "s": "scapula", "c": "clavicle", "r": "ribs", "h": "humerus", "a": "radius", "u": "ulna"},
    **{"d": "hands", "p": "os_coxae", "f": "femur", "k": "patella", "t": "tibia", "i": "fibula", "e": "feet"},
}
FIGURE_WIDTH = max(map(len, _FIGURE.splitlines()))


def mark_states(states: Sequence[str], whole_mark: str = "■") -> tuple[str, str]:
    """Return the mark and the tone for bones in these states, taken together."""
    if all(state == WHOLE for state in states):
        return whole_mark, ""
    if any(map(is_present, states)):
        return "▒", "key"
    if ABSENT in states:
        return "·", "warning"
    return ("?" if NOT_OBSERVABLE in states else "_"), "muted"


def _list_bones(symbol: str) -> list[Bone]:
    part = _PARTS[symbol.lower()]
    bones = BONE_GROUPS.get(part) or [bone for bone in BONES.values() if bone.element == part]
    side = "left" if symbol.isupper() else "right"
    return [bone for bone in bones if not symbol.isalpha() or bone.side == side]


_BONES_OF_SYMBOL = {symbol: _list_bones(symbol) for symbol in set(_FIGURE) if not symbol.isspace()}


def draw_skeleton(states: Mapping[Bone, str]) -> Iterator[Content]:
    marks = {
        symbol: mark_states([states.get(bone, "") for bone in bones], "█") for symbol, bones in _BONES_OF_SYMBOL.items()
    }
    for row in _FIGURE.splitlines():
        runs = groupby(marks.get(symbol, (" ", "")) for symbol in row)
        yield make_line(*((mark * len(list(run)), tone) for (mark, tone), run in runs))
